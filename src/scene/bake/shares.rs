//! What each model and each image takes of a baked file.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use crate::baked::text::Font;
use crate::baked::write::Written;
use crate::model::Id;
use crate::target::Share;
use crate::world::World;

/// A mesh or a texture, and where it came from.
struct Stored<'a> {
    path: &'a Path,
    id: Id,
    triangles: usize,
}

/// `paths` says what each object is made of. A baked file holds no paths, so there the objects' names stand in.
pub(super) fn of_models(world: &World, paths: &[PathBuf], written: &Written) -> Vec<Share> {
    let objects = world.items.iter().filter(|item| item.instances().is_some());
    let meshes = objects.enumerate().flat_map(|(index, item)| {
        let path = paths.get(index).map_or(Path::new(item.label.name().unwrap_or_default()), PathBuf::as_path);
        item.parts.iter().map(move |(mesh, _)| Stored { path, id: mesh.id(), triangles: mesh.triangle_count() })
    });
    largest_first(meshes, written)
}

pub(super) fn of_images(world: &World, fonts: &[Font], written: &Written) -> Vec<Share> {
    let parts = world.all_items().flat_map(|item| &item.parts);
    let surfaces = parts.map(|(_, surface)| surface).chain(fonts.iter().map(|font| &font.surface));
    let textures = surfaces.flat_map(|surface| surface.hook.textures_with(&surface.material).flatten());
    let images = textures.map(|texture| {
        let path = texture.file.as_deref().unwrap_or(Path::new("(glyphs and other images with no file)"));
        Stored { path, id: texture.id(), triangles: 0 }
    });
    largest_first(images, written)
}

/// Each counts once, however often it is used.
fn largest_first<'a>(all: impl Iterator<Item = Stored<'a>>, written: &Written) -> Vec<Share> {
    let mut by_path = BTreeMap::new();
    let mut seen = HashSet::new();
    for Stored { path, id, triangles } in all {
        let Some(bytes) = written.sizes.get(&id).filter(|_| seen.insert(id)) else { continue };
        let share = by_path.entry(path).or_insert_with(|| Share { path: path.to_owned(), triangles: 0, bytes: 0 });
        share.triangles += triangles;
        share.bytes += bytes;
    }
    let mut shares = Vec::from_iter(by_path.into_values());
    shares.sort_by_key(|share| Reverse(share.bytes));
    shares
}
