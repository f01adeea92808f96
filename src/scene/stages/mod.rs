//! The built-in scenes: the demo, and the stages on which a model or a hook is shown alone.

use std::path::Path;

use glam::{Vec3, Vec4};

use super::Up;
use super::assets::{Assets, BuiltInHooks};
use super::file::{HookEntry, ObjectEntry, PostEntry, SceneFile, Shape};
use super::primitives::Primitive;
use crate::Error;
use crate::import::Model;
use crate::model::{Shading, ToneMap};
use crate::tables::{Reference, Source};

pub(super) const DEMO_HOOKS: BuiltInHooks = &[
    ("heart.hlsl", include_str!("../../../hlsl_hooks/demo/heart.hlsl")),
    ("brass.hlsl", include_str!("../../../hlsl_hooks/demo/brass.hlsl")),
    ("columns.hlsl", include_str!("../../../hlsl_hooks/demo/columns.hlsl")),
    ("halo.hlsl", include_str!("../../../hlsl_hooks/demo/halo.hlsl")),
];

pub(super) const DEMO: &str = include_str!("../../../hlsl_hooks/demo/demo.toml");

pub(super) fn demo() -> Result<SceneFile, Error> {
    parse(Path::new("demo.toml"), DEMO)
}

pub(super) const HOOK: &str = include_str!("hook.toml");

pub(super) fn model_text(path: &Path) -> &'static str {
    match Model::wants_environment(path) {
        true if Model::is_gltf_path(path) => include_str!("pbr.toml"),
        true => concat!(include_str!("pbr.toml"), "double_sided = true\n"),
        false => include_str!("model.toml"),
    }
}

pub(super) fn model(path: &Path, up: Up) -> Result<SceneFile, Error> {
    let mut stage = parse(path, model_text(path))?;
    stage.objects[0].pose.rotation = up.rotation();
    stage.objects[0].shape = Shape::FittedModel(given(path));
    Ok(stage)
}

/// A model that is shown alone and has no `pbr` surface keeps its exact colours.
pub(super) fn suit_to_model(stage: &mut SceneFile, assets: &Assets) {
    if let [ObjectEntry { shape: Shape::FittedModel(model), .. }] = &stage.objects[..]
        && assets.models.get(model).parts().iter().all(|(_, material)| material.shading != Shading::Pbr)
    {
        stage.render.tone_map = ToneMap::None;
    }
}

/// `subject` is `screen`, a primitive's name or a model file.
pub(super) fn hook(path: &Path, subject: &Path) -> Result<SceneFile, Error> {
    let mut stage = parse(path, HOOK)?;
    let hook = HookEntry { shader: Some(given(path)), params: Vec3::ZERO, color: Vec4::ONE, uniforms: Vec::new() };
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
