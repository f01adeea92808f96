//! Opens a target's build of a scene.

use std::path::Path;

use crate::scene::assets::Assets;
use crate::scene::file::{Animation, SceneFile, Shape};
use crate::scene::{Scene, Shared, Up, stages};
use crate::tables::Source;
use crate::target::{Build, Target};
use crate::{Backend, Error, Options};

impl Build {
    /// As [`Scene::open`].
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Scene, Error> {
        Scene::open_sharing(path.as_ref(), &self.shared())
    }

    /// As [`Scene::open_model`].
    pub fn open_model(&self, path: impl AsRef<Path>, up: Up) -> Result<Scene, Error> {
        Scene::open_model_sharing(path.as_ref(), up, &self.shared())
    }

    /// As [`Scene::open_hook`].
    pub fn open_hook(&self, path: impl AsRef<Path>, subject: impl AsRef<Path>) -> Result<Scene, Error> {
        Scene::open_hook_sharing(path.as_ref(), subject.as_ref(), &self.shared())
    }

    /// As [`Scene::from_text`].
    pub fn scene_from_text(&self, path: impl AsRef<Path>, text: &str) -> Result<Scene, Error> {
        Scene::load(SceneFile::parse(Source::new(path.as_ref(), text))?, &[], &self.shared())
    }

    /// As [`Scene::demo`].
    pub fn demo(&self) -> Result<Scene, Error> {
        Scene::load(stages::demo()?, stages::DEMO_HOOKS, &self.shared())
    }

    fn shared(&self) -> Shared {
        Shared::default().building(self)
    }
}

pub(super) fn options_for(target: &Target, own: Options) -> Options {
    Options {
        backend: if target.is_board() { Backend::Software } else { own.backend },
        threads: own.threads.or(target.threads.map(|threads| threads as usize)),
        tile_size: own.tile_size.or(target.tile_size),
        ..own
    }
}

/// Holds a file to its target's limits.
pub(in crate::scene) fn suit_to_target(file: &mut SceneFile, assets: &Assets) {
    let (target, settings, path) = (&assets.converter.target, &mut file.render.settings, file.source.path.display());
    (settings.size, settings.format) = (target.size.unwrap_or(settings.size), target.format);
    file.render.options = options_for(target, file.render.options);
    for light in &mut file.lights {
        light.shadow_size = light.shadow_size.min(target.shadow_size.unwrap_or(u32::MAX));
    }
    assets.converter.project.warnings().iter().for_each(|warning| file.source.warn(warning));
    if !target.is_board() {
        return;
    }
    // Only the built-in stages ask for it unbidden.
    if std::mem::take(&mut settings.multisample) && Scene::is_scene_path(&file.source.path) {
        file.source.warn(format!("{path}: a board has one sample for each pixel, so `samples` does nothing there"));
    }
    for object in file.objects.iter().filter(|object| !matches!(object.keys.animation, Animation::Rest)) {
        if let Shape::Model(model) | Shape::FittedModel(model) = &object.shape
            && assets.models.get(model).clip_names().next().is_some()
        {
            file.source.warn(format!("{}: a board plays no clips, so it holds the first pose", model.path.display()));
        }
    }
}
