//! Opens one input after another, and compiles each shader once for all of them.

use std::path::Path;
use std::sync::Arc;

use super::Subject;
use super::calibration::Fit;
use crate::app::MeshData;
use crate::files::Scope;
use crate::import::{Images, Model};
use crate::scene::{Build, Shared, stages};
use crate::shader::{Hook, Instrumentation};
use crate::{Error, Scene, Up, files, tables};

/// Opens subjects, and keeps all that it has read: a file is not read again, even if it changes.
/// [`Loader::fresh`] lets go of the files.
#[derive(Default)]
pub struct Loader(Shared);

impl Loader {
    /// The text of the scene in which a lone model of this name is shown. Its one object has no `model` yet.
    pub fn stage_for(model: impl AsRef<Path>) -> &'static str {
        stages::model_text(model.as_ref())
    }

    /// One whose subjects are of this build.
    pub fn new(build: &Build) -> Self {
        Self::instrumented(build, Instrumentation::None)
    }

    pub(crate) fn instrumented(build: &Build, instrumentation: Instrumentation) -> Self {
        Self(Shared::new(instrumentation).building(build))
    }

    /// Another, which has read no file, but shares the built-in shaders with this one, and the work of decoding
    /// images that are alike. The shaders of hooks are dropped from both.
    pub fn fresh(&self, build: &Build) -> Self {
        let mut next = Self::instrumented(build, self.0.instrumentation);
        self.0.shaders.keep_only(std::iter::empty());
        next.0.shaders = Arc::clone(&self.0.shaders);
        next.0.images = self.0.images.each_ref().map(Images::for_next_input);
        next
    }

    /// As [`Scene::open`].
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Subject, Error> {
        match path.as_ref() {
            path if Model::is_model_path(path) => self.open_model(path, Up::Y),
            path => self.0.open(path).map(|scene| self.subject(scene)),
        }
    }

    /// As [`Scene::open_model`].
    pub fn open_model(&self, path: impl AsRef<Path>, up: Up) -> Result<Subject, Error> {
        let scene = self.0.open_model(path.as_ref(), up)?;
        let place = scene.world_at(0.0).nodes.transforms()[0];
        Ok(Subject { scene, fit: Fit { scale: place.matrix3.x_axis.length(), offset: place.translation } })
    }

    /// As [`Scene::open_hook`].
    pub fn open_hook(&self, path: impl AsRef<Path>, subject: impl AsRef<Path>) -> Result<Subject, Error> {
        self.0.open_hook(path.as_ref(), subject.as_ref()).map(|scene| self.subject(scene))
    }

    /// As [`Scene::from_text`].
    pub fn open_text(&self, path: impl AsRef<Path>, text: &str) -> Result<Subject, Error> {
        self.0.open_text(path.as_ref(), text).map(|scene| self.subject(scene))
    }

    /// As [`Scene::demo`].
    pub fn demo(&self) -> Result<Subject, Error> {
        self.0.open_demo().map(|scene| self.subject(scene))
    }

    /// Lets the scene at a path name a mesh as its `model`, though there is no such file. With no triangles it is a cloud
    /// of points.
    pub fn add_mesh(&self, scene: impl AsRef<Path>, name: &str, mesh: &MeshData<'_>) -> Result<(), Error> {
        self.add_model(scene, name, mesh.model()?)
    }

    /// The same for a model that has been loaded or built.
    pub fn add_model(&self, scene: impl AsRef<Path>, name: &str, model: Model) -> Result<(), Error> {
        let scene = scene.as_ref().to_owned();
        let path = files::folder_of(&scene).join(name);
        let key = (files::place_in_folder(&path), Scope::new(&path, Some(&scene)), self.0.build.variant.clone());
        for (models, linear) in self.0.models.iter().zip([false, true]) {
            models.get_or_make(key.clone(), || model.clone().with_linear_colors(linear))?;
        }
        Ok(())
    }

    /// The same for the text of a hook, as a `shader`.
    pub fn add_hook(&self, scene: impl AsRef<Path>, name: &str, text: &str) -> Result<(), Error> {
        let path = files::folder_of(scene.as_ref()).join(name);
        Ok(self.0.hooks.get_or_make(files::place_in_folder(&path), || Hook::from_text(&path, text)).map(drop)?)
    }

    fn subject(&self, mut scene: Scene) -> Subject {
        // A baked scene is not built again.
        scene.settings.background = self.0.build.background.unwrap_or(scene.settings.background);
        Subject { scene, fit: Fit::NONE }
    }
}

/// Reads a colour for [`Build::background`]: `clear`, `black`, `white`, or hex digits with or without their `#`.
pub fn parse_background(text: &str) -> Result<[u8; 4], &'static str> {
    match text.to_lowercase().as_str() {
        "clear" | "transparent" => Ok([0; 4]),
        "black" => Ok([0, 0, 0, 255]),
        "white" => Ok([255; 4]),
        hex => tables::hex_color(&format!("#{}", hex.strip_prefix('#').unwrap_or(hex)))
            .map(|color| color.to_array().map(|channel| (channel * 255.0).round() as u8))
            .ok_or("expected `clear`, `black`, `white`, `#rgb`, `#rrggbb` or `#rrggbbaa`"),
    }
}
