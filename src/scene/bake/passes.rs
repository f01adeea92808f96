//! The passes that a baked file cannot hold, and that a board cannot run.

use std::path::Path;

use crate::Error;
use crate::frame::Input;
use crate::model::Filter;
use crate::world::{Item, PostStage, World};

/// Refuses the first of them by name. `who` lacks them.
pub(super) fn check_passes(world: &World, path: &Path, who: &str) -> Result<(), Error> {
    let of_posts = world.posts.iter().filter_map(|post| match post.stage {
        PostStage::Picture => None,
        PostStage::Light => Some(format!("{} has `stage = \"light\"`", post.item.label)),
        PostStage::Buffer(_) => Some(format!("{} is a `[[buffer]]`", post.item.label)),
    });
    let rate = world.step_rate.map(|_| "the scene has a `step_rate`".to_owned());
    match of_posts.chain(world.all_items().filter_map(scene_read)).chain(rate).next() {
        Some(what) => Err(Error::unusable(path, format!("{what}, which {who} cannot have"))),
        None => Ok(()),
    }
}

/// A board lacks a post's mip levels too.
pub(in crate::scene) fn check_board_passes(world: &World, path: &Path) -> Result<(), Error> {
    check_passes(world, path, "a board")?;
    let has_levels = |item: &&Item| item.parts.iter().any(|part| part.1.material.sampler.filter == Filter::Trilinear);
    world.posts.iter().map(|post| &post.item).find(has_levels).map_or(Ok(()), |item| {
        Err(Error::unusable(
            path,
            format!("{} reads a mip level of the picture, which a board cannot have", item.label),
        ))
    })
}

fn scene_read(item: &Item) -> Option<String> {
    let mut reads = item.parts.iter().flat_map(|(_, surface)| &surface.hook.reads);
    let name = reads.find_map(|read| match read.input {
        Input::SceneColor => Some("uSceneColor"),
        Input::SceneDepth => Some("uSceneDepth"),
        Input::SceneNormal => Some("uSceneNormal"),
        // Glass does without.
        Input::Backdrop | Input::Buffer(_) => None,
    })?;
    Some(format!("{} reads `{name}`", item.label))
}
