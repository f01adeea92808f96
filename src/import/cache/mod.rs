//! Keeps the meshes and meshlets of large models in the user's cache folder.
//!
//! An entry is named by a hash of all that it was made from, so it cannot be stale. Materials and images are never
//! part of it. Whatever goes wrong here, the model is compiled as if there were no cache.

mod entry;
pub(super) mod folder;

use std::io::{self, Read};
use std::sync::Arc;

use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use super::file::ModelFile;
use super::geometry::Compiled;
use super::progress::Progress;
use crate::model::Mesh;
use crate::model::meshlet::{Grouping, Meshlets};
use crate::{Error, files};
use folder::Folder;

/// Must be raised with any change to what an importer or the meshlet builder gives, or to how an entry is laid out.
const FORMAT: u32 = 6;
/// Anything smaller is compiled in a few hundredths of a second.
const LEAST_BYTES: u64 = 2 << 20;
const LEAST_TRIANGLES: usize = 50_000;

/// The geometry of a model that lies in one file: from the cache, or else from `compile`.
pub(super) fn compiled(
    file: ModelFile<'_>,
    progress: &Progress,
    compile: impl FnOnce() -> Result<Compiled, Error>,
) -> Result<Compiled, Error> {
    let is_large = file.open().is_ok_and(|reader| reader.limit() >= LEAST_BYTES);
    let place = is_large.then(|| Some((Folder::users()?, file_key(file).ok()?))).flatten();
    let Some((folder, key)) = place else { return compile() };
    if let Some(compiled) = folder.read(key, entry::read_compiled) {
        return Ok(compiled);
    }
    let mut compiled = compile()?;
    progress.enter("building meshlets");
    compiled.meshlets = compiled.meshes.par_iter().map(build_meshlets).collect();
    // The file may have been saved again while it was read.
    if file_key(file).is_ok_and(|now| now == key) {
        folder.write(key, |entry| entry::write_compiled(entry, &compiled));
    }
    Ok(compiled)
}

/// Gives meshes their meshlets, if they are many. It is for formats that are as quick to read as an entry is.
pub(super) fn add_meshlets(meshes: &[&Arc<Mesh>], progress: &Progress) {
    let is_large = meshes.iter().map(|mesh| mesh.triangles().len()).sum::<usize>() >= LEAST_TRIANGLES;
    let Some(folder) = is_large.then(Folder::users).flatten() else { return };
    let mut hasher = hasher("meshlets");
    for mesh in meshes {
        hasher.update(bytemuck::cast_slice(&[mesh.vertices().len(), mesh.triangles().len()]));
        hasher.update(bytemuck::cast_slice(mesh.vertices()));
        hasher.update(bytemuck::cast_slice(mesh.triangles()));
    }
    let key = hasher.digest128();
    let cached = folder.read(key, |entry| meshes.iter().map(|_| entry::read_meshlets(entry)).collect());
    let meshlets: Vec<Meshlets> = cached.unwrap_or_else(|| {
        progress.enter("building meshlets");
        let meshlets: Vec<Meshlets> = meshes.par_iter().map(|mesh| build_meshlets(mesh)).collect();
        folder.write(key, |entry| meshlets.iter().try_for_each(|meshlets| entry::write_meshlets(entry, meshlets)));
        meshlets
    });
    meshes.iter().zip(meshlets).for_each(|(mesh, meshlets)| mesh.adopt(meshlets));
}

fn build_meshlets(mesh: &Mesh) -> Meshlets {
    // Those of points and lines are quicker to make than to read.
    if mesh.triangle_count() == 0 { Meshlets::default() } else { Meshlets::without_normals(mesh, Grouping::Spatial) }
}

fn hasher(kind: &str) -> Xxh3 {
    let mut hasher = Xxh3::new();
    hasher.update(format!("{} {kind} ", env!("CARGO_PKG_VERSION")).as_bytes());
    // In this machine's byte order, as the entry is.
    hasher.update(&FORMAT.to_ne_bytes());
    hasher
}

fn file_key(file: ModelFile<'_>) -> io::Result<u128> {
    let mut hasher = hasher(&files::extension(file.path));
    let mut file = file.open()?;
    let mut block = vec![0; 1 << 17];
    while let length @ 1.. = file.read(&mut block)? {
        hasher.update(&block[..length]);
    }
    Ok(hasher.digest128())
}
