//! The built-in scenes: the demo, and the stages on which a model or a hook is shown alone.

use std::path::Path;

use glam::{Vec3, Vec4};

use super::Up;
use super::assets::{Assets, BuiltInHooks};
use super::file::{HookEntry, ObjectEntry, PostEntry, SceneFile, Shape};
use super::lights::dimming;
use super::primitives::Primitive;
use crate::Error;
use crate::import::Model;
use crate::model::{Environment, Shading, ToneMap};
use crate::shader::{Hook, Showing};
use crate::tables::{Reference, Source};

/// The intensity of an environment that joins a stage's own lights.
const AROUND_METAL: f32 = 0.5;

pub(super) const DEMO_HOOKS: BuiltInHooks = &[
    ("heart.hlsl", include_str!("../../../hlsl_hooks/demo/heart.hlsl")),
    ("brass.hlsl", include_str!("../../../hlsl_hooks/demo/brass.hlsl")),
    ("columns.hlsl", include_str!("../../../hlsl_hooks/demo/columns.hlsl")),
];

pub(super) const DEMO: &str = include_str!("../../../hlsl_hooks/demo/demo.toml");

pub(super) fn demo() -> Result<SceneFile, Error> {
    parse(Path::new("demo.toml"), DEMO)
}

pub(super) const HOOK: &str = include_str!("hook.toml");

pub(super) fn model_text(path: &Path) -> &'static str {
    if Model::is_gltf_path(path) { include_str!("pbr.toml") } else { include_str!("model.toml") }
}

pub(super) fn model(path: &Path, up: Up) -> Result<SceneFile, Error> {
    let mut stage = parse(path, model_text(path))?;
    stage.objects[0].pose.rotation = up.rotation();
    stage.objects[0].shape = Shape::FittedModel(given(path));
    Ok(stage)
}

/// A model that is shown alone keeps its exact colours if it has no `pbr` surface, and its metal gets something to mirror.
pub(super) fn suit_to_model(stage: &mut SceneFile, assets: &mut Assets) {
    let [ObjectEntry { shape: Shape::FittedModel(model), .. }] = &stage.objects[..] else { return };
    let model = assets.models.get(model);
    let parts = model.parts();
    // A stage has light of its own, and no exposure that a user could set.
    stage.objects[0].keys.lights = dimming(model, 1.0);
    if parts.iter().all(|(_, material)| material.shading != Shading::Pbr) {
        stage.render.tone_map = ToneMap::None;
    } else if assets.environment.is_none() && parts.iter().any(|(_, material)| material.pbr.metallic > 0.0) {
        assets.environment = Some(Environment { intensity: AROUND_METAL, ..Environment::studio(false) });
    }
}

/// The stage that suits a hook, when nobody names one.
pub(super) fn lone_hook(path: &Path) -> Result<SceneFile, Error> {
    match Hook::showing_of(path) {
        Showing::OnObject => hook(path, Path::new("sphere")),
        Showing::OverPicture => hook(path, Path::new("screen")),
        Showing::AroundObjects => hook(path, Path::new("screen")).map(|mut stage| {
            stage.render.settings.background = [0; 4];
            stage.posts[0].replaces_alpha = true;
            stage
        }),
        Showing::Alone => Ok(SceneFile { posts: vec![PostEntry::plain(hook_entry(path))], ..parse(path, "")? }),
    }
}

fn hook_entry(path: &Path) -> HookEntry {
    HookEntry { shader: Some(given(path)), params: Vec3::ZERO, color: Vec4::ONE, uniforms: Vec::new() }
}

/// `subject` is `screen`, a primitive's name or a model file.
pub(super) fn hook(path: &Path, subject: &Path) -> Result<SceneFile, Error> {
    let mut stage = parse(path, HOOK)?;
    let hook = hook_entry(path);
    let is_named = |name: &str| subject.as_os_str().eq_ignore_ascii_case(name);
    if is_named("screen") {
        stage.posts.push(PostEntry::plain(hook));
        return Ok(stage);
    }
    stage.objects[0].hook = hook;
    stage.objects[0].shape = match Primitive::NAMES.into_iter().find(|(name, _)| is_named(name)) {
        Some((_, primitive)) => Shape::Primitive(primitive),
        None if Model::is_model_path(subject) || subject.exists() => Shape::FittedModel(given(subject)),
        None => {
            let names = Primitive::NAMES.map(|(name, _)| name).join(", ");
            let cause = format!("a hook is shown on a model file, on `screen`, or on a primitive: {names}");
            return Err(Error::unusable(subject, cause));
        }
    };
    Ok(stage)
}

fn parse(path: &Path, text: &str) -> Result<SceneFile, Error> {
    SceneFile::parse(Source::new(path, text))
}

fn given(path: &Path) -> Reference {
    Reference { path: path.to_owned(), span: None, variant: None }
}
