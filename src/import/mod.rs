//! Reads other people's formats: glTF, OBJ, STL and PLY models, images, colour tables and Shadertoy's exports.

pub(crate) mod arrange;
mod blocks;
mod budget;
mod cache;
mod color_space;
mod color_table;
mod colors;
mod decode;
mod file;
mod geometry;
mod gltf;
mod image_source;
mod images;
mod ktx2;
mod lookup;
mod normals;
mod obj;
mod packing;
mod ply;
mod polygons;
#[cfg_attr(not(feature = "cli"), path = "no_progress.rs")]
mod progress;
mod radiance;
mod recent;
mod rigged;
pub(crate) mod shadertoy;
mod statements;
mod stl;
mod strokes;
mod tangents;
mod twins;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Affine3, DVec3, Vec4};
use rayon::prelude::*;

pub(crate) use budget::check_total_size;
#[cfg(feature = "studio")]
pub(crate) use cache::folder::cache_folder;
pub(crate) use colors::reencoded;
pub(crate) use decode::{check_claimed_size, decode_image};
use file::ModelFile;
pub(crate) use image_source::{decode_displayed, load_displayed};
pub(crate) use images::{Images, environment_from_bytes, load_environment};
use lookup::Lookup;
pub(crate) use normals::with_normals_by_angle;
use progress::Progress;
pub(crate) use strokes::spatial_key;

use crate::files::Scope;
use crate::limits::Tally;
use crate::model::meshlet::Grouping;
use crate::model::{Bounds, Encoding, Material, Mesh, MeshError, Topology, Vertex};
use crate::world::rig::Rig;
use crate::{Error, files};

const EXTENSIONS: [&str; 6] = ["glb", "gltf", "obj", "ply", "stl", "vrm"];
const NO_FACES: &str = "the model has no faces, lines or points to draw";
const LFS_POINTER: &str = "it is a Git LFS pointer, not the file itself; fetch it with `git lfs pull`";
/// A colour with a channel above this is taken to run from 0 to 255.
const BRIGHTEST_FRACTION: f32 = 2.0;
/// More warnings than this about one model would bury the first.
const MOST_WARNINGS: usize = 20;

/// What a model file holds.
#[derive(Clone, Debug)]
pub struct Model {
    parts: Arc<[(Arc<Mesh>, Material)]>,
    /// For each part, whether all its faces have a twin that faces the other way. It may be shorter than `parts`.
    twinned: Arc<[bool]>,
    /// `None` if each part is drawn once, as it is.
    rig: Option<Arc<Rig>>,
    origin: DVec3,
    bounds: Bounds,
    /// What its colours were made ready for; `None` if they are an app's own.
    encoding: Option<Encoding>,
    image_count: usize,
    variant_names: Arc<[String]>,
    companions: Arc<[PathBuf]>,
    missing_files: Arc<[PathBuf]>,
}

impl Model {
    /// Reads a model file, with its colours ready for display. A material or an image that cannot be read is left
    /// out, with a warning in the log. [`files`] says where a model may read them from.
    ///
    /// A large model is kept in the user's cache folder, or in the one that the variable `TWINLIGHT_CACHE` names,
    /// unless that is `off`. Its progress is shown if standard error is a terminal.
    ///
    /// All the slow work is done here, so any thread may do it, and give the model to
    /// [`Engine::add_model`](crate::Engine::add_model).
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load_sharing(path.as_ref(), None, &Images::new(Encoding::Plain)).map(Self::prepared)
    }

    /// The same from a file's bytes. `name` stands in messages, its ending gives the format, and other files that the
    /// model names are found from there.
    pub fn from_bytes(name: impl AsRef<Path>, bytes: &[u8]) -> Result<Self, Error> {
        let file = ModelFile { path: name.as_ref(), bytes: Some(bytes) };
        Self::read(file, None, &Scope::new(file.path, None), &Images::new(Encoding::Plain)).map(Self::prepared)
    }

    /// Makes what its first frame would wait for: the meshlets, and the copies of textures whose alpha is used.
    pub(crate) fn prepared(self) -> Self {
        Material::drawn_textures(&Vec::from_iter(self.parts.iter().map(|(_, material)| material.clone())), 1.0);
        self.parts.par_iter().for_each(|(mesh, material)| {
            mesh.meshlets(if material.pbr.is_glass() { Grouping::InOrder } else { Grouping::of(material) });
        });
        self
    }

    /// For a model that no scene names.
    pub(crate) fn load_sharing(path: &Path, variant: Option<&str>, images: &Images) -> Result<Self, Error> {
        Self::load_within(path, variant, &Scope::new(path, None), images)
    }

    /// With its own materials, unless it has the variant.
    pub(crate) fn load_within(
        path: &Path,
        variant: Option<&str>,
        scope: &Scope,
        images: &Images,
    ) -> Result<Self, Error> {
        Self::read(ModelFile { path, bytes: None }, variant, scope, images)
    }

    fn read(file: ModelFile<'_>, variant: Option<&str>, scope: &Scope, images: &Images) -> Result<Self, Error> {
        let path = file.path;
        let start = file.first_bytes().map_err(files::unreadable(path))?;
        let lookup = Lookup::new(path, scope);
        let progress = Progress::new(file);
        let model = match files::extension(path).as_str() {
            _ if is_lfs_pointer(&start) => Err(Error::unusable(path, LFS_POINTER)),
            _ if start.is_empty() => Err(Error::unusable(path, "the file is empty")),
            _ if Self::is_gltf_path(path) => gltf::load(file, variant, &lookup, images, &progress),
            "obj" => obj::load(file, &lookup, images, &progress),
            "ply" => ply::load(file, &lookup, images, &progress),
            "stl" => stl::load(file, &progress),
            _ => Err(Error::unusable(path, format!("a model's name must end in .{}", EXTENSIONS.join(", .")))),
        }?;
        images.check().map_err(|cause| Error::unusable(path, cause))?;
        if model.bounds.min == model.bounds.max && model.parts.iter().all(|(mesh, _)| mesh.triangle_count() > 0) {
            progress::warn(path, "all of its faces lie at one point, so nothing can be seen of it");
        }
        let (companions, mut missing) = lookup.finish();
        let is_absent = |path: &&PathBuf| {
            ModelFile { path, bytes: None }.first_bytes().map_or(true, |start| is_lfs_pointer(&start))
        };
        missing.extend(companions.iter().filter(is_absent).cloned());
        let encoding = Some(images.encoding());
        Ok(Self { encoding, companions: Arc::from_iter(companions), missing_files: Arc::from_iter(missing), ..model })
    }

    pub(crate) fn is_model_path(path: &Path) -> bool {
        EXTENSIONS.contains(&files::extension(path).as_str())
    }

    pub(crate) fn is_gltf_path(path: &Path) -> bool {
        matches!(files::extension(path).as_str(), "gltf" | "glb" | "vrm")
    }

    pub(crate) fn from_mesh(mesh: Mesh) -> Self {
        Self::from_parts(vec![(Arc::new(mesh), Material::default())])
    }

    /// White points or lines, which are lit if a vertex has a normal.
    pub(crate) fn from_strokes(
        topology: Topology,
        vertices: Vec<Vertex>,
        colors: Vec<Vec4>,
    ) -> Result<Self, MeshError> {
        let (mesh, has_normals) = strokes::mesh(topology, vertices, colors)?;
        let material = if has_normals { Material::default() } else { strokes::unlit(Material::default()) };
        Ok(Self::from_parts(vec![(Arc::new(mesh), material)]))
    }

    fn from_parts(parts: Vec<(Arc<Mesh>, Material)>) -> Self {
        let bounds = parts.iter().map(|(mesh, _)| mesh.bounds()).fold(Bounds::EMPTY, Bounds::union);
        Self {
            parts: parts.into(),
            twinned: Arc::default(),
            rig: None,
            origin: DVec3::ZERO,
            bounds,
            encoding: None,
            image_count: 0,
            variant_names: Arc::default(),
            companions: Arc::default(),
            missing_files: Arc::default(),
        }
    }

    /// With another mesh for each part. Its bounds stay, so that it is framed as before.
    pub(crate) fn with_meshes(&self, meshes: Vec<Arc<Mesh>>) -> Self {
        let parts = meshes.into_iter().zip(&*self.parts).map(|(mesh, (_, material))| (mesh, material.clone()));
        Self { parts: parts.collect(), ..self.clone() }
    }

    /// Its meshes as they are stored, each with its material. [`Model::placed`] says where they are drawn.
    pub fn parts(&self) -> &[(Arc<Mesh>, Material)] {
        &self.parts
    }

    /// Whether other faces are the backs of this part's already, so that it must not be drawn double-sided.
    pub(crate) fn is_twinned(&self, part: usize) -> bool {
        self.twinned.get(part) == Some(&true)
    }

    /// Each copy of each part in the rest pose: the part's index, its mesh once it is skinned and morphed, and its
    /// transform. Only a glTF model has more to it than its parts.
    pub fn placed(&self) -> Vec<(usize, Arc<Mesh>, Affine3)> {
        match &self.rig {
            Some(rig) => rig.placed(&self.parts),
            None => {
                self.parts.iter().enumerate().map(|(at, (mesh, _))| (at, Arc::clone(mesh), Affine3::IDENTITY)).collect()
            }
        }
    }

    /// The names of its animation clips; a name may be empty.
    pub fn clip_names(&self) -> impl Iterator<Item = &str> {
        self.rig.iter().flat_map(|rig| rig.clip_names())
    }

    /// The names of its cameras; a name may be empty.
    pub fn camera_names(&self) -> impl Iterator<Item = &str> {
        self.rig.iter().flat_map(|rig| &rig.cameras).map(|camera| camera.name.as_str())
    }

    /// The names of the other sets of materials that it may be shown with.
    pub fn variant_names(&self) -> &[String] {
        &self.variant_names
    }

    pub(crate) fn check_variant(&self, wanted: Option<&str>) -> Result<(), String> {
        let chosen = wanted.map(|wanted| choose("variant", &self.variant_names, wanted));
        chosen.transpose().map(drop).map_err(|cause| format!("the model has {cause}"))
    }

    /// What one copy of it draws.
    pub(crate) fn tally(&self) -> Tally {
        let of = |parts: &[(Arc<Mesh>, Material)]| Tally {
            objects: parts.len() as u64,
            triangles: parts.iter().map(|(mesh, _)| mesh.primitive_count() as u64).sum(),
        };
        let Some(rig) = &self.rig else { return of(&self.parts) };
        let mut total = Tally::default();
        rig.groups.iter().for_each(|group| total.add(of(&self.parts[group.parts.clone()]), group.copy_count() as u64));
        total
    }

    pub(crate) fn rig(&self) -> Option<&Arc<Rig>> {
        self.rig.as_ref()
    }

    /// The point in the file's coordinates that the meshes are relative to. It is zero unless the model lies so far
    /// out that 32-bit positions would blur it.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// The box around the model in its rest pose, relative to [`Model::origin`].
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// How many distinct images were read for it.
    pub fn image_count(&self) -> usize {
        self.image_count
    }

    /// The other files that were read for it: material libraries, buffers and images.
    pub fn companions(&self) -> &[PathBuf] {
        &self.companions
    }

    /// The files that it names and is drawn without: those that are not found where it may read, those that cannot be
    /// opened or decoded, and Git LFS pointers.
    pub fn missing_files(&self) -> &[PathBuf] {
        &self.missing_files
    }
}

/// The index of the one of some things that is wanted by its name, or else by its number from 0.
pub(crate) fn choose(noun: &str, names: &[impl AsRef<str>], wanted: &str) -> Result<usize, String> {
    let named = names.iter().position(|name| name.as_ref() == wanted);
    let found = named.or(wanted.parse().ok().filter(|&index| index < names.len()));
    found.ok_or_else(|| format!("no {noun} `{wanted}`; it has {}", numbered(names)))
}

/// Some names with their numbers from 0, for a message.
pub(crate) fn numbered(names: &[impl AsRef<str>]) -> String {
    let each = Vec::from_iter(names.iter().enumerate().map(|(index, name)| format!("{index} `{}`", name.as_ref())));
    if each.is_empty() { "none".into() } else { each.join(", ") }
}

/// Whether these bytes are the few lines that Git leaves in place of a large file that it has not fetched.
fn is_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.starts_with(b"version https://git-lfs")
}

/// Says once what a model is drawn without.
fn warn_left_out<'a>(model: &Path, warnings: impl IntoIterator<Item = &'a String>) {
    let warnings = BTreeSet::from_iter(warnings);
    for warning in warnings.iter().take(MOST_WARNINGS) {
        progress::warn(model, format!("{warning}; the model is drawn without it"));
    }
    if warnings.len() > MOST_WARNINGS {
        progress::warn(model, format!("{} more materials or images are left out", warnings.len() - MOST_WARNINGS));
    }
}
