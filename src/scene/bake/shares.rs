//! What each model and each image takes of a baked file.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use crate::baked::records::Role;
use crate::baked::write::{Description, Written};
use crate::model::Id;
use crate::target::Share;

/// A mesh or a texture, and where it came from.
struct Stored<'a> {
    path: &'a Path,
    id: Id,
    triangles: usize,
}

/// `paths` says what each object is made of. A baked file holds no paths, so there the objects' names stand in.
pub(super) fn of_models(description: &Description, paths: &[PathBuf], written: &Written) -> Vec<Share> {
    let objects = description.contents.items.iter().filter(|item| matches!(item.role, Role::Object { .. }));
    let meshes = objects.enumerate().flat_map(|(index, item)| {
        let path = paths.get(index).map_or(Path::new(&item.name), PathBuf::as_path);
        item.groups.iter().flat_map(|group| group.parts.clone()).map(move |part| {
            let mesh = &description.parts[part as usize].0;
            Stored { path, id: mesh.id(), triangles: mesh.triangle_count() }
        })
    });
    largest_first(meshes, written)
}

pub(super) fn of_images(Description { parts, fonts, .. }: &Description, written: &Written) -> Vec<Share> {
    let surfaces = parts.iter().map(|(_, surface)| surface).chain(fonts.iter().map(|font| &font.surface));
    let textures = surfaces.flat_map(|surface| surface.hook.textures_with(&surface.material).flatten());
    let images = textures.map(|texture| {
        let path = texture.file.as_deref().unwrap_or(Path::new("(glyphs and other images with no file)"));
        Stored { path, id: texture.id(), triangles: 0 }
    });
    largest_first(images, written)
}

/// Each counts once, however often it is used.
fn largest_first<'a>(all: impl Iterator<Item = Stored<'a>>, written: &Written) -> Vec<Share> {
    let (mut by_path, mut seen) = (BTreeMap::new(), HashSet::new());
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
