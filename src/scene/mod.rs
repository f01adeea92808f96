//! A scene file, and its frame at a given time.
//!
//! Loading has three steps, which `load` takes: `file` checks the text, `assets` reads what it names, and `assemble`
//! compiles the surfaces. After that it is a `World`, and a frame costs only what moves.

mod assemble;
mod assets;
mod bake;
mod build;
mod cameras;
pub mod document;
mod file;
mod finish;
mod frames;
pub mod headless;
mod hook_values;
mod lights;
mod load;
mod materials;
mod outputs;
mod primitives;
pub(crate) mod schema;
mod shadertoy;
mod shared;
mod stages;
mod survey;
pub(crate) mod text;
mod wireframe;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Mutex;

use glam::{Vec2, Vec4};

use bake::Origin;
pub use build::Build;
use file::TestPlan;
pub(crate) use file::keys_of;
#[cfg(feature = "studio")]
pub(crate) use file::sections;
pub use outputs::Named;
pub use primitives::Primitive;
pub(crate) use primitives::{rectangles, unit_square};
pub(crate) use shared::Shared;
pub use survey::Survey;

use crate::frame::layer::Rect;
use crate::frame::{Frame, Settings};
use crate::model::{Camera, Picture};
use crate::world::framing::Framing;
pub use crate::world::viewpoint::{Up, Viewpoint};
use crate::world::{Label, World};
use crate::{Error, Options, Purpose, Renderer, files, shader};

pub(crate) const BLANK_PICTURE: &str = "the picture is blank: its objects may be out of view, unlit, unexposed, in fog, transparent, without \
    area, or seen from behind; `twinlight inspect` says what is at a pixel";

pub(crate) const HOOK_EXTENSIONS: &[&str] = &["hlsl", "shader", "glsl", "frag"];

/// Objects, lights, a camera and 2D content, loaded and ready to draw at any time.
pub struct Scene {
    settings: Settings,
    options: Options,
    framing: Framing,
    /// In place of the framing's own.
    model_camera: Option<cameras::ModelCamera>,
    camera_names: Vec<String>,
    /// By the index of their object.
    variant_names: HashMap<usize, Vec<String>>,
    /// Setting its time changes it, and a scene is shared between threads.
    world: Mutex<World>,
    clips: survey::Clips,
    text_areas: Vec<Rect>,
    is_animated: bool,
    test: TestPlan,
    warnings: Vec<String>,
    origin: Origin,
}

/// When and how a scene is seen. The default is time 0, as the scene's file says.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moment {
    /// In seconds.
    pub time: f32,
    /// The picture's size, in place of the scene's.
    pub size: Option<[u32; 2]>,
    /// A camera in place of the scene's.
    pub camera: Option<Camera>,
    /// The hooks' `uMouse`.
    pub mouse: Vec4,
    /// Whether the pointer's button is held: the hooks' `uMouseDown`.
    pub mouse_down: bool,
    /// Where the pointer last was with its button held, which GLSL's `iMouse` keeps once that is released.
    pub mouse_drag: Vec2,
}

impl Moment {
    /// The scene as its file says, at this many seconds.
    pub fn at(time: f32) -> Self {
        Self { time, ..Self::default() }
    }
}

impl Scene {
    /// Opens a scene (`.toml`), a model (`.gltf`, `.glb`, `.vrm`, `.obj`, `.stl` or `.ply`), which is framed and lit,
    /// a hook (`.hlsl`, `.shader`, `.glsl` or `.frag`), which is shown on a sphere unless it is a screen shader,
    /// a Shadertoy export (`.json`), or a baked scene (`.twl`).
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Shared::default().open(path.as_ref())
    }

    /// Shows a model on its own, framed and lit, with this axis of it pointing up.
    pub fn open_model(path: impl AsRef<Path>, up: Up) -> Result<Self, Error> {
        Shared::default().open_model(path.as_ref(), up)
    }

    /// Whether [`Scene::open`] takes a file of this name for a scene's text.
    pub fn is_scene_path(path: impl AsRef<Path>) -> bool {
        files::extension(path.as_ref()) == "toml"
    }

    /// Whether [`Scene::open`] takes a file of this name for a hook.
    pub fn is_hook_path(path: impl AsRef<Path>) -> bool {
        let path = path.as_ref();
        HOOK_EXTENSIONS.contains(&files::extension(path).as_str()) && !shader::is_common(path)
    }

    /// Shows a hook on a model file, on a primitive such as `torus`, or on `screen`: over the whole picture.
    pub fn open_hook(path: impl AsRef<Path>, subject: impl AsRef<Path>) -> Result<Self, Error> {
        Shared::default().open_hook(path.as_ref(), subject.as_ref())
    }

    /// Loads a scene file's text. `path` names it in messages, and the files that it names are found from there.
    pub fn from_text(path: impl AsRef<Path>, text: &str) -> Result<Self, Error> {
        Shared::default().open_text(path.as_ref(), text)
    }

    /// The built-in demo, which needs no files.
    pub fn demo() -> Result<Self, Error> {
        Shared::default().open_demo()
    }

    /// The picture's width and height.
    pub fn size(&self) -> [u32; 2] {
        self.settings.size
    }

    /// Changes the picture's size. Each side is held between 1 and [`Settings::MAX_SIDE`].
    pub fn set_size(&mut self, size: [u32; 2]) {
        self.settings.size = within_limits(size);
    }

    /// Changes the scene's own camera.
    pub fn set_viewpoint(&mut self, viewpoint: &Viewpoint) {
        self.model_camera.take_if(|_| viewpoint.azimuth.is_some() || viewpoint.elevation.is_some());
        self.model_camera.iter_mut().for_each(|own| own.fov = viewpoint.fov.or(own.fov));
        let was_measured = self.framing.is_fitted();
        self.framing.set_viewpoint(viewpoint);
        if self.framing.is_fitted() && !was_measured {
            self.measure();
        }
    }

    /// How the scene's file asks to be drawn.
    pub fn options(&self) -> Options {
        self.options
    }

    /// Whether the picture may change with time: something spins or plays a clip, the camera orbits, or a hook reads
    /// the time or the pointer.
    pub fn is_animated(&self) -> bool {
        self.is_animated
    }

    /// The times at which the scene's `[test]` table asks for a picture.
    pub fn test_times(&self) -> &[f32] {
        &self.test.times
    }

    /// What is probably a mistake in the scene's file, such as having no light. Each has been logged too.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub(crate) fn test_plan(&self) -> &TestPlan {
        &self.test
    }

    /// What the frame's object with this id is called.
    pub(crate) fn label(&self, id: u32) -> Label {
        if id == crate::frame::Object::UNPICKABLE {
            return Label::Numbered("ground", 1);
        }
        self.world().item_with_id(id).map_or(Label::Numbered("item", id as usize), |item| item.label.clone())
    }

    pub(crate) fn is_baked(&self) -> bool {
        self.origin.baked.is_some()
    }

    /// The scene's own camera, at this many seconds.
    pub fn camera(&self, time: f32) -> Camera {
        self.framing_at(time).camera(time, self.settings.size)
    }

    /// The same for a picture of another size, to which a fitted camera is fitted instead.
    pub fn camera_for(&self, time: f32, size: [u32; 2]) -> Camera {
        self.framing_at(time).camera(time, within_limits(size))
    }

    /// Draws one picture, at this many seconds. For many, keep a [`Renderer`] and use [`Scene::build_frame`].
    pub fn render(&self, time: f32, options: &Options) -> Result<Picture, Error> {
        self.render_with_progress(time, options, |_, _| {})
    }

    /// The same, saying how many of how many steps are done if the picture is refined.
    pub fn render_with_progress(
        &self,
        time: f32,
        options: &Options,
        progress: impl FnMut(usize, usize),
    ) -> Result<Picture, Error> {
        if !time.is_finite() {
            return Err(Error::Argument(format!("a scene needs a finite time, but this is {time}")));
        }
        let mut frame = Frame::default();
        let mut picture = Picture::default();
        self.build_frame(&mut frame, &Moment::at(time));
        Renderer::new(options, Purpose::Still)?.draw_refined(&mut frame, &mut picture, progress)?;
        if frame.object_count() > 0 && self.is_blank(&picture) {
            log::warn!("{BLANK_PICTURE}");
        }
        Ok(picture)
    }

    /// Whether a picture of it holds nothing but its background colour.
    pub(crate) fn is_blank(&self, picture: &Picture) -> bool {
        let background = self.settings.format.quantise(self.settings.background);
        picture.pixels().iter().all(|&pixel| pixel == background)
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Scene({} items)", self.world().all_items().count())
    }
}

/// For a file that is no scene, model or hook.
fn unknown_kind(path: &Path) -> Error {
    let cause = match shader::is_common(path) {
        true => "it is read before each GLSL shader beside it; open one of those",
        false => {
            "this version opens scenes (.toml), models (.gltf, .glb, .vrm, .obj, .stl, .ply), hooks (.hlsl, .shader, .glsl, \
             .frag), Shadertoy exports (.json) and baked scenes (.twl)"
        }
    };
    path.metadata().map_or_else(files::unreadable(path), |_| Error::unusable(path, cause))
}

fn within_limits(size: [u32; 2]) -> [u32; 2] {
    size.map(|side| side.clamp(1, Settings::MAX_SIDE))
}
