//! Turns a file's polygons into a mesh of triangles for each material.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3, Vec4};

use super::normals::{NormalMaker, Smoothing};
use super::{Model, polygons, progress, twins};
use crate::model::meshlet::Meshlets;
use crate::model::weld::Weld;
use crate::model::{Material, Mesh, MeshError, Vertex};
use crate::{Error, files, limits};

/// A model that is this many times its own size away from the origin is stored relative to its centre.
const FAR_OUT: f64 = 256.0;
const NONE: u32 = u32::MAX;

type Triangles = Vec<[u32; 3]>;

/// Faces of three or more corners, on vertices that may lack a normal or a finite position.
#[derive(Default)]
pub(super) struct Polygons {
    pub origin: DVec3,
    pub vertices: Vec<Vertex>,
    pub colors: Vec<Vec4>,
    pub corners: Vec<u32>,
    /// How many corners each face has.
    pub arities: Vec<u32>,
    /// Whether equal vertices are worth looking for.
    pub has_copies: bool,
}

/// All that comes of the model's own file, with `uv` still as written. The cache holds this.
pub(super) struct Compiled {
    pub origin: DVec3,
    /// How many faces were left out because a position is not a finite number.
    pub dropped_faces: u64,
    /// The other files that it names.
    pub named_files: Vec<String>,
    /// Of each mesh's material.
    pub names: Vec<String>,
    /// For each mesh, whether its faces have twins that face the other way.
    pub twinned: Vec<bool>,
    pub meshes: Vec<Mesh>,
    /// For each mesh, or empty if they are left until they are needed.
    pub meshlets: Vec<Meshlets>,
}

impl Polygons {
    /// For a file with one material and no smoothing groups.
    pub fn compile_plain(self, path: &Path) -> Result<Compiled, Error> {
        self.compile(path, || std::iter::repeat((0, Smoothing::ByAngle)), &[String::new()])
    }

    /// `kinds` gives each face's material, as an index into `names`, and its smoothing.
    pub fn compile<I>(mut self, path: &Path, kinds: impl Fn() -> I, names: &[String]) -> Result<Compiled, Error>
    where
        I: Iterator<Item = (usize, Smoothing)>,
    {
        if self.arities.is_empty() {
            return Err(Error::unusable(path, super::NO_FACES));
        }
        let triangle_count = self.corners.len() - 2 * self.arities.len();
        limits::check_model_triangles(triangle_count as u64).map_err(|cause| Error::unusable(path, cause))?;
        let most_corners = self.arities.iter().copied().max().unwrap_or(0);
        limits::check(most_corners.into(), "corners", limits::CORNERS)
            .map_err(|excess| Error::unusable(path, format!("a face has {excess}")))?;
        check_memory(self.vertices.len(), self.corners.len()).map_err(files::unreadable(path))?;
        if self.has_copies {
            self.weld();
        }
        self.add_normals(kinds().map(|(_, smoothing)| smoothing));
        let (triangles, dropped_faces) = self.triangulate(kinds().map(|(material, _)| material), names.len());

        let mut new_indices = vec![NONE; self.vertices.len()];
        let lists = names.iter().flat_map(|name| [(name, false), (name, true)]).zip(triangles.into_iter().flatten());
        let parts = lists.filter(|(_, triangles)| !triangles.is_empty()).map(|((name, is_twinned), triangles)| {
            Ok((name.clone(), is_twinned, self.mesh(triangles, &mut new_indices)?))
        });
        let (names, twinned, meshes): (Vec<_>, _, _) =
            parts.collect::<Result<_, MeshError>>().map_err(|cause| Error::unusable(path, cause))?;
        if names.is_empty() {
            return Err(Error::unusable(path, "the model has no faces whose positions are finite numbers"));
        }
        Ok(Compiled {
            origin: self.origin,
            dropped_faces,
            named_files: Vec::new(),
            names,
            twinned,
            meshes,
            meshlets: Vec::new(),
        })
    }

    /// Uses up the faces. Gives each material's triangles, those without twins and those with, and how many faces are
    /// left out.
    fn triangulate(
        &mut self,
        materials: impl Iterator<Item = usize>,
        material_count: usize,
    ) -> (Vec<[Triangles; 2]>, u64) {
        let corners = std::mem::take(&mut self.corners);
        let arities = std::mem::take(&mut self.arities);
        // Twins that look alike may as well fight.
        let may_differ =
            material_count > 1 || !self.colors.is_empty() || self.vertices.iter().any(|vertex| vertex.uv != Vec2::ZERO);
        let twinned = if may_differ { twins::find(&self.vertices, &corners, &arities) } else { Vec::new() };
        let mut triangles = vec![<[Triangles; 2]>::default(); material_count];
        let mut dropped_faces = 0;
        for (number, (face, material)) in faces(&arities).zip(materials).enumerate() {
            let list = &mut triangles[material][usize::from(twinned.get(number) == Some(&true))];
            if self.is_finite(&corners[face.clone()]) {
                polygons::triangulate(&self.vertices, &corners[face], list);
            } else {
                dropped_faces += 1;
            }
        }
        (triangles, dropped_faces)
    }

    fn is_finite(&self, face: &[u32]) -> bool {
        face.iter().all(|&index| self.vertices[index as usize].position.is_finite())
    }

    /// Keeps only the first of equal vertices.
    fn weld(&mut self) {
        let Self { vertices, colors, corners, .. } = self;
        let key = |index: usize| {
            let [first, second]: [Vec4; 2] = bytemuck::cast(vertices[index]);
            [first, second, colors.get(index).copied().unwrap_or_default()]
        };
        let Weld { groups, firsts } = Weld::new(vertices.len(), key);
        corners.iter_mut().for_each(|index| *index = groups[*index as usize]);
        keep_only(vertices, &firsts);
        if !colors.is_empty() {
            keep_only(colors, &firsts);
        }
    }

    fn add_normals(&mut self, smoothings: impl Iterator<Item = Smoothing>) {
        if self.vertices.iter().all(|vertex| vertex.normal != Vec3::ZERO) {
            return;
        }
        let mut normals = NormalMaker::new(&self.vertices, self.corners.len());
        for (face, smoothing) in faces(&self.arities).zip(smoothings) {
            if self.is_finite(&self.corners[face.clone()]) {
                normals.add_face(&self.vertices, face.start, &self.corners[face], smoothing);
            }
        }
        let originals = normals.apply(&mut self.vertices, &mut self.corners);
        if !self.colors.is_empty() {
            originals.into_iter().for_each(|original| self.colors.push(self.colors[original as usize]));
        }
    }

    /// Some triangles, with just the vertices that they use. `new_indices` is scratch, and is left as it was.
    fn mesh(&self, mut triangles: Triangles, new_indices: &mut [u32]) -> Result<Mesh, MeshError> {
        let mut used = Vec::new();
        for index in triangles.as_flattened_mut() {
            let new_index = &mut new_indices[*index as usize];
            if *new_index == NONE {
                *new_index = used.len() as u32;
                used.push(*index as usize);
            }
            *index = *new_index;
        }
        used.iter().for_each(|&index| new_indices[index] = NONE);
        let colors = used.iter().filter_map(|&index| self.colors.get(index).copied());
        Mesh::new(used.iter().map(|&index| self.vertices[index]).collect(), colors.collect(), triangles)
    }
}

impl Compiled {
    /// Takes each mesh's material, and what that does to its uv.
    pub fn into_model(
        self,
        path: &Path,
        materials: impl IntoIterator<Item = (Material, impl Fn(Vec2) -> Vec2)>,
        image_count: usize,
    ) -> Model {
        if let count @ 1.. = self.dropped_faces {
            progress::warn(path, format!("left out {count} of its faces, whose positions are not finite numbers"));
        }
        let parts = self.meshes.into_iter().zip(materials);
        let parts = Vec::from_iter(parts.map(|(mesh, (material, map_uv))| (Arc::new(mesh.with_uv(map_uv)), material)));
        parts.iter().zip(self.meshlets).for_each(|((mesh, _), meshlets)| mesh.adopt(meshlets));
        Model { origin: self.origin, image_count, twinned: self.twinned.into(), ..Model::from_parts(parts) }
    }
}

/// For about what it takes to make meshes of so many vertices and corners.
pub(super) fn check_memory(vertex_count: usize, corner_count: usize) -> std::io::Result<()> {
    let bytes = |count: usize, each: usize| (count as u64).saturating_mul(each as u64);
    limits::check_memory(bytes(vertex_count, 2 * size_of::<Vertex>()).saturating_add(bytes(corner_count, 12)))
}

/// In place, so `kept` must rise.
fn keep_only<T: Copy>(items: &mut Vec<T>, kept: &[u32]) {
    kept.iter().enumerate().for_each(|(place, &index)| items[place] = items[index as usize]);
    items.truncate(kept.len());
    items.shrink_to_fit();
}

/// Each face's places among the corners.
pub(super) fn faces(arities: &[u32]) -> impl Iterator<Item = Range<usize>> {
    arities.iter().scan(0, |end, &arity| Some(std::mem::replace(end, *end + arity as usize)..*end))
}

/// What some positions should be stored relative to.
pub(super) fn origin_of(positions: impl Iterator<Item = DVec3>) -> DVec3 {
    let finite = positions.filter(|position| position.is_finite());
    let (min, max) =
        finite.fold((DVec3::MAX, DVec3::MIN), |(min, max), position| (min.min(position), max.max(position)));
    let centre = min * 0.5 + max * 0.5;
    if centre.abs().max_element() > FAR_OUT * (max - min).max_element() { centre } else { DVec3::ZERO }
}
