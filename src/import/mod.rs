//! Reads other people's formats: OBJ models with their materials, and images.

mod images;
mod lookup;
mod normals;
mod obj;
mod polygons;

use std::path::Path;
use std::sync::Arc;

use glam::DVec3;

pub(crate) use images::{Images, decode_image};

use crate::model::{Bounds, Encoding, Material, Mesh};
use crate::{Error, files};

/// What a model file holds.
#[derive(Clone, Debug)]
pub struct Model {
    parts: Vec<(Arc<Mesh>, Material)>,
    origin: DVec3,
    image_count: usize,
}

impl Model {
    /// Reads a model file. A material or an image that cannot be read is left out, with a warning in the log.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load_sharing(path.as_ref(), &Images::new(Encoding::Plain))
    }

    pub(crate) fn load_sharing(path: &Path, images: &Images) -> Result<Self, Error> {
        if !Self::is_model_path(path) {
            path.metadata().map_err(files::unreadable(path))?;
            return Err(Error::unusable(path, "this version reads only OBJ models, whose names end in `.obj`"));
        }
        let model = obj::load(path, images)?;
        if model.bounds().min == model.bounds().max {
            log::warn!("{}: all of its faces lie at one point, so nothing can be seen of it", path.display());
        }
        Ok(model)
    }

    pub(crate) fn is_model_path(path: &Path) -> bool {
        files::extension(path) == "obj"
    }

    pub(crate) fn from_mesh(mesh: Mesh) -> Self {
        Self { parts: vec![(Arc::new(mesh), Material::default())], origin: DVec3::ZERO, image_count: 0 }
    }

    /// One mesh for each material.
    pub fn parts(&self) -> &[(Arc<Mesh>, Material)] {
        &self.parts
    }

    /// The point in the file's coordinates that the meshes are relative to. It is zero unless the model lies so far
    /// out that 32-bit positions would blur it.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// The box around the meshes, relative to [`Model::origin`].
    pub fn bounds(&self) -> Bounds {
        self.parts.iter().map(|(mesh, _)| mesh.bounds()).fold(Bounds::EMPTY, Bounds::union)
    }

    /// How many distinct image files were read for it.
    pub fn image_count(&self) -> usize {
        self.image_count
    }
}

/// Whether these bytes are the few lines that Git leaves in place of a large file that it has not fetched.
fn is_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.starts_with(b"version https://git-lfs")
}

const LFS_POINTER: &str = "it is a Git LFS pointer, not the file itself; fetch it with `git lfs pull`";
