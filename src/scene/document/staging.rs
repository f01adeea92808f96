//! Documents for what has no scene file: the demo, a Shadertoy export, and a model or a hook on its stage.

use std::path::Path;

use super::{Document, Entry, Kind, TextFile};
use crate::model::ToneMap;
use crate::scene::assemble::fitted;
use crate::scene::assets::Assets;
use crate::scene::file::{SceneFile, Shape};
use crate::scene::primitives::Primitive;
use crate::scene::shadertoy::ExportedScene;
use crate::scene::{Up, stages};
use crate::shader::{Hook, Showing};
use crate::{Error, files};

const SUBJECT: Entry = Kind::Object.at(0);

impl Document {
    /// The built-in demo as a new `demo.toml`, whose hooks are drafts.
    pub fn demo() -> Self {
        let mut document = Self::from_text("demo.toml", stages::DEMO);
        stages::DEMO_HOOKS.iter().for_each(|(name, text)| document.set_draft(name, text));
        document
    }

    /// The scene of [`Scene::open_model`](crate::Scene::open_model), as a new file beside the model.
    pub fn open_model(path: impl AsRef<Path>, up: Up) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::staged(path, stages::model_text(path), stages::model(path, up)?)
    }

    /// The scene of [`Scene::open_hook`](crate::Scene::open_hook), as a new file beside the hook. The hook need not
    /// compile.
    pub fn open_hook(path: impl AsRef<Path>, subject: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        files::open(path).map_err(files::unreadable(path))?;
        Self::hook_on(path, subject.as_ref())
    }

    /// The same for a hook that need have no file.
    pub(crate) fn hook_on(path: &Path, subject: &Path) -> Result<Self, Error> {
        let mut stage = stages::hook(path, subject)?;
        let is_on_screen = stage.posts.pop().is_some();
        stage.objects[0].hook.shader = None;
        let mut document = Self::staged(path, stages::HOOK, stage)?;
        let name = document.name_for(path);
        match is_on_screen {
            true => document.add(Kind::Post, [("shader", name.into())]).map(drop)?,
            false => document.set(SUBJECT, "shader", name)?,
        }
        Ok(document)
    }

    pub(super) fn open_lone_hook(path: &Path) -> Result<Self, Error> {
        files::open(path).map_err(files::unreadable(path))?;
        Self::hook_shown(path, Hook::showing_of(path))
    }

    /// The stage of a hook that need have no file.
    pub(crate) fn hook_shown(path: &Path, showing: Showing) -> Result<Self, Error> {
        match showing {
            Showing::OnObject => Self::hook_on(path, "sphere".as_ref()),
            Showing::OverPicture => Self::hook_on(path, "screen".as_ref()),
            Showing::AroundObjects => {
                let mut document = Self::hook_on(path, "screen".as_ref())?;
                document.set(Entry::RENDER, "background", "#00000000")?;
                document.set(Kind::Post.at(0), "alpha", "replace").map(|()| document)
            }
            Showing::Alone => {
                let mut document = Self::from_text(path.with_extension("toml"), "");
                document.add(Kind::Post, [("shader", document.name_for(path).into())]).map(|_| document)
            }
        }
    }

    /// Its passes are drafts.
    pub(super) fn open_export(path: &Path) -> Result<Self, Error> {
        let ExportedScene { text, files, warnings } = ExportedScene::load(path)?;
        warnings.iter().for_each(|warning| log::warn!("{warning}"));
        let mut document = Self::from_text(path.with_extension("toml"), &text);
        files.iter().for_each(|(pass, code)| document.set_draft(pass, code));
        Ok(document)
    }

    /// A stage's text, with what has been done to its first object written into it.
    fn staged(beside: &Path, text: &str, mut stage: SceneFile) -> Result<Self, Error> {
        let without_title = text.split_once("\n\n").map_or(text, |(_, rest)| rest);
        let mut document = Self::from_file(TextFile::new(beside.with_extension("toml"), without_title));
        let mut assets = {
            let mut cache = document.cache();
            cache.forget_stale_assets(&stage);
            let assets = Assets::load(&stage, &[], &cache.shared)?;
            cache.stamp_companions();
            assets
        };
        stages::suit_to_model(&mut stage, &mut assets);
        if let (None, Some(added)) = (&stage.environment, &assets.environment) {
            document.set(Entry::ENVIRONMENT, "intensity", added.intensity)?;
        }
        if stage.render.tone_map == ToneMap::None {
            document.unset(Entry::RENDER, "tone_map")?;
        }
        match &stage.objects[0].shape {
            Shape::Primitive(primitive) => {
                let name = Primitive::NAMES.into_iter().find(|(_, known)| known == primitive).map(|(name, _)| name);
                document.set(SUBJECT, "primitive", name.unwrap_or_default())?;
            }
            Shape::Model(model) | Shape::FittedModel(model) => {
                let pose = fitted(assets.models.get(model), stage.objects[0].pose);
                document.unset(SUBJECT, "primitive")?;
                document.set(SUBJECT, "model", document.name_for(&model.path))?;
                document.set(SUBJECT, "position", pose.position)?;
                document.set(SUBJECT, "rotation", pose.rotation)?;
                document.set(SUBJECT, "scale", pose.scale.x)?;
                if let Some(strength) = stage.objects[0].keys.lights {
                    document.set(SUBJECT, "lights", strength)?;
                }
            }
        }
        Ok(document)
    }
}
