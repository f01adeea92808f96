//! What must hold whatever bytes a file has. The property tests and the fuzzer both use it.

use std::fs;
use std::path::{Path, PathBuf};

use twinlight::frame::Frame;
use twinlight::headless::{Calibration, Loader, Take};
use twinlight::import::Model;
use twinlight::model::Picture;
use twinlight::target::{Build, Project};
use twinlight::{Backend, Error, Moment, Options, Outputs, Purpose, Renderer, Scene, Shot};

/// A scene with more takes too long to draw.
const MOST_DRAWN: usize = 20_000;

/// A scratch copy of `samples/`.
pub struct Samples(tempfile::TempDir);

impl Samples {
    pub fn copied_from(folder: &Path) -> Self {
        let copy = Self(tempfile::tempdir().unwrap());
        for file in folder.read_dir().unwrap().map(Result::unwrap) {
            fs::copy(file.path(), copy.0.path().join(file.file_name())).unwrap();
        }
        copy
    }

    /// Adds `scene.twl`.
    pub fn bake(&self) {
        Build::of("mcu").open(self.path("scene.toml")).unwrap().bake().unwrap().save(self.path("scene.twl")).unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Gives one sample other bytes, and uses it. That must not panic, and an error must name a file.
    pub fn try_with(&self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        let path = self.path(name);
        fs::write(&path, bytes).unwrap();
        let outcome = match name.split_once('.').unwrap() {
            ("scene", "toml") => Scene::open(&path).map(|scene| draw(&scene)),
            ("scene", _) => fs::write(&path, resealed(bytes)).map(|()| Scene::open(&path).map(drop)).unwrap(),
            ("export", _) => Scene::open(&path).map(drop),
            ("camera", _) => Calibration::load(&path).map(look_through),
            ("grade", _) => self.grade(),
            ("twinlight", _) => Project::of(&path).map(|project| self.ask(&project)),
            ("paint", _) => Picture::load(&path).map(|picture| assert!(!picture.pixels().is_empty())),
            (_, "mtl") => Model::load(self.path("model.obj")).map(|model| check(&model)),
            (_, "bin") => Model::load(self.path("model.gltf")).map(|model| check(&model)),
            _ => Model::load(&path).map(|model| check(&model)),
        };
        outcome.inspect_err(|error| assert!(error.to_string().contains(self.0.path().to_str().unwrap()), "{error}"))
    }

    fn grade(&self) -> Result<(), Error> {
        let hook = "Texture3D table; float4 Shade(Fragment f) { return table.Sample(uTextureSampler, f.uv.xyx); }";
        fs::write(self.path("grade.hlsl"), hook).unwrap();
        let text = "post = [{ shader = 'grade.hlsl', uniforms.table = 'grade.cube' }]";
        Scene::from_text(self.path("grade.toml"), text).map(|scene| draw(&scene))
    }

    fn ask(&self, project: &Project) {
        for target in project.targets() {
            assert!(project.detail(self.path("model.obj"), target).is_none_or(|it| Build::DETAILS.contains(&it)));
            assert_ne!(project.image(self.path("paint.png"), target).max_size, Some(0));
        }
    }
}

pub fn draw(scene: &Scene) {
    let mut frame = Frame::default();
    let mut picture = Picture::default();
    scene.build_frame(&mut frame, &Moment { size: Some([24, 16]), ..Moment::at(0.7) });
    if frame.triangle_count() <= MOST_DRAWN {
        let options = Options { backend: Backend::Software, threads: Some(1), ..scene.options() };
        Renderer::new(&options, Purpose::Still).unwrap().draw(&frame, &mut picture).unwrap();
        assert_eq!(picture.size(), [24, 16]);
    }
}

fn look_through(camera: Calibration) {
    let subject = Loader::default().open_text("cube.toml", "object = [{ shading = 'unlit' }]").unwrap();
    let take = Take { size: Some([24, 16]), camera: Some(camera), ..Take::default() };
    let options = Options { backend: Backend::Software, threads: Some(1), ..Options::default() };
    let mut renderer = Renderer::new(&options, Purpose::Still).unwrap();
    let mut shot = Shot::default();
    subject.shoot(&mut renderer, &mut Frame::default(), &take, Outputs::ALL, &mut shot).unwrap();
    assert!(shot.depth.iter().all(|depth| depth.is_finite()));
}

fn check(model: &Model) {
    assert!(model.bounds().min.is_finite() && model.bounds().max.is_finite());
    for (mesh, _) in model.parts() {
        assert!(mesh.primitive_count() > 0 && mesh.vertices().iter().all(|vertex| vertex.normal.is_normalized()));
    }
}

/// A baked file with the right length and checksum, so that the rest of it is read. Such a file is only opened: what
/// was made to deceive may panic when it is drawn.
fn resealed(bytes: &[u8]) -> Vec<u8> {
    let Some((header, body)) = bytes.split_at_checked(16) else { return bytes.to_vec() };
    let seal = [bytes.len() as u32, xxhash_rust::xxh32::xxh32(body, 0)].map(u32::to_le_bytes);
    [&header[..8], seal.as_flattened(), body].concat()
}
