//! Builds frames from code, and holds the two back ends' pictures to each other.

use std::f32::consts::{PI, TAU};
use std::path::Path;
use std::sync::Arc;

use twinlight::frame::{Frame, Lighting, Object, Settings, Surface};
use twinlight::glam::{Affine3, Quat, Vec2, Vec3, Vec4};
use twinlight::model::{Camera, Encoding, Light, LightKind, Material, Mesh, Picture, Texture, Vertex};
use twinlight::shader::{Hook, Library, Style, SurfaceRequest, Usage};
use twinlight::{Backend, Options, Purpose, Renderer};

pub type Part = [(Arc<Mesh>, Arc<Surface>); 1];

/// The width is no multiple of a read-back's row alignment.
pub const SIZE: [u32; 2] = [150, 100];

/// `None`, with a message, where there is no adapter and none is required.
pub fn gpu() -> Option<Renderer> {
    let renderer = Renderer::new(&Options { backend: Backend::Gpu, ..Options::default() }, Purpose::Sequence);
    renderer
        .inspect_err(|error| {
            assert!(std::env::var_os("TWINLIGHT_REQUIRE_GPU").is_none(), "{error}");
            eprintln!("skipped: {error}");
        })
        .ok()
}

pub fn software() -> Renderer {
    Renderer::new(&Options { backend: Backend::Software, ..Options::default() }, Purpose::Still).unwrap()
}

/// Fails if the renderer has fallen back to software.
pub fn draw(gpu: &mut Renderer, frame: &Frame) -> Picture {
    let mut picture = Picture::default();
    gpu.draw(frame, &mut picture).unwrap();
    assert_eq!(gpu.description().backend, "gpu");
    picture
}

pub fn count(renderer: &Renderer, name: &str) -> u64 {
    renderer.stats().count(name).unwrap()
}

/// Leaves room for filtering with few bits, and for a few samples on edges.
pub fn assert_agree(gpu: &mut Renderer, frame: &Frame, case: &str) {
    let actual = draw(gpu, frame);
    let mut expected = Picture::default();
    software().draw(frame, &mut expected).unwrap();
    let covered = expected.pixels().iter().filter(|&&pixel| pixel != frame.settings().background).count();
    assert!(covered > 500, "{case}: only {covered} pixels are drawn");
    let differs = |(a, b): &(&[u8; 4], &[u8; 4])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 3);
    let wrong: Vec<_> = actual.pixels().iter().zip(expected.pixels()).filter(differs).collect();
    assert!(
        wrong.len() <= covered / 200,
        "{case}: {} of {covered} pixels differ, as {:?}",
        wrong.len(),
        wrong[wrong.len() / 2]
    );
}

pub struct Stage {
    pub frame: Frame,
    pub library: Library,
    pub camera: Camera,
    settings: Settings,
    lighting: Lighting,
}

pub fn settings() -> Settings {
    Settings { size: SIZE, background: [20, 30, 50, 255], time: 0.7, ..Settings::default() }
}

pub fn sun(shadows: bool) -> Light {
    Light { direction: Vec3::new(-0.5, -1.0, -0.4), shadows, shadow_size: 256, ..Light::new(LightKind::Directional) }
}

impl Stage {
    pub fn new(settings: Settings, lights: &[Light]) -> Self {
        let ambient = Light { color: Vec3::splat(0.2), ..Light::new(LightKind::Ambient) };
        let lighting = Lighting::new(&[lights, &[ambient]].concat());
        let mut style = Style::new(&lighting);
        style.linear = settings.linear;
        let camera = Camera { position: Vec3::new(0.3, 2.5, 5.0), near: Some(0.5), ..Camera::default() };
        let mut stage = Self { frame: Frame::default(), library: Library::new(style), camera, settings, lighting };
        stage.begin();
        stage
    }

    pub fn begin(&mut self) {
        self.frame.begin(self.settings, &self.lighting);
    }

    pub fn part(&mut self, mesh: &Arc<Mesh>, material: Material) -> Part {
        self.hooked(mesh, material, Usage::Object, None)
    }

    pub fn hooked(&mut self, mesh: &Arc<Mesh>, material: Material, usage: Usage, hook: Option<&str>) -> Part {
        let hook = hook.map(|text| Hook::from_text(Path::new("test.hlsl"), text).unwrap());
        let request = SurfaceRequest { usage, hook: hook.as_ref(), ..SurfaceRequest::new(mesh, &material) };
        [(Arc::clone(mesh), self.library.surface(&request).unwrap())]
    }

    pub fn add(&mut self, part: &Part, transform: Affine3) {
        self.frame.add_object(&Object::new(part), [transform]);
    }

    pub fn add_floor(&mut self) {
        let floor = self.part(&square(), Material::default());
        let turn = Quat::from_rotation_x(-PI / 2.0);
        self.add(&floor, Affine3::from_scale_rotation_translation(Vec3::splat(7.0), turn, Vec3::new(-3.5, -1.0, 3.5)));
    }

    pub fn finish(&mut self) -> &Frame {
        self.frame.finish(&self.camera);
        &self.frame
    }
}

pub fn at(x: f32, y: f32, z: f32) -> Affine3 {
    Affine3::from_translation(Vec3::new(x, y, z))
}

pub fn scaled(x: f32, y: f32, z: f32) -> Affine3 {
    Affine3::from_scale(Vec3::new(x, y, z))
}

/// Quads over uv from 0 to 1, `steps` each way.
fn sheet(steps: u32, has_colors: bool, place: impl Fn(Vec2) -> (Vec3, Vec3)) -> Arc<Mesh> {
    let side = steps + 1;
    let uvs = (0..side * side).map(|index| Vec2::new((index % side) as f32, (index / side) as f32) / steps as f32);
    let vertices = uvs.clone().map(|uv| Vertex { position: place(uv).0, normal: place(uv).1, uv }).collect();
    let colors = uvs.filter(|_| has_colors).map(|uv| Vec4::new(uv.x, uv.y, 0.5, 1.0)).collect();
    let corners = (0..steps * steps).map(|quad| quad + quad / steps);
    let triangles = corners.flat_map(|at| [[at, at + 1, at + side + 1], [at, at + side + 1, at + side]]).collect();
    Arc::new(Mesh::new(vertices, colors, triangles).unwrap())
}

/// From (0, 0) to (1, 1), facing +Z.
pub fn square() -> Arc<Mesh> {
    sheet(1, false, |uv| (uv.extend(0.0), Vec3::Z))
}

/// Of radius 1.
pub fn ball(steps: u32, has_colors: bool) -> Arc<Mesh> {
    sheet(steps, has_colors, |uv| {
        let point = Quat::from_rotation_y(uv.x * TAU) * Quat::from_rotation_x(-uv.y * PI) * Vec3::NEG_Y;
        (point, point)
    })
}

/// Smooth in colour, with stripes of high and low alpha.
pub fn texture(side: u32, blue: u8, encoding: Encoding) -> Option<Arc<Texture>> {
    let wave = |at: u32| (127.5 + 120.0 * (at as f32 / side as f32 * TAU).sin()) as u8;
    let texel = |index| [wave(index % side), wave(index / side), blue, wave(index / side * 3)];
    Some(Arc::new(Texture::new(side, side, &(0..side * side).map(texel).collect::<Vec<_>>(), encoding).unwrap()))
}
