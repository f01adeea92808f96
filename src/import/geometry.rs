//! Turns a file's polygons into meshes: for each material, its triangles, its lines and its points.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3, Vec4};

use super::normals::{NormalMaker, Smoothing};
use super::{Model, polygons, progress, strokes, twins};
use crate::model::meshlet::Meshlets;
use crate::model::weld::Weld;
use crate::model::{Material, Mesh, MeshError, Topology, Vertex};
use crate::{Error, files, limits};

/// A model that is this many times its own size away from the origin is stored relative to its centre.
const FAR_OUT: f64 = 256.0;
const NONE: u32 = u32::MAX;

type Triangles = Vec<[u32; 3]>;

/// Faces, lines of two corners and points of one, on vertices that may lack a normal or a finite position.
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
    /// For each mesh, whether it is points or lines with no normals.
    pub unlit: Vec<bool>,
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
        let primitive_count = self.arities.iter().map(|&arity| u64::from(arity.max(3) - 2)).sum();
        limits::check_model_triangles(primitive_count).map_err(|cause| Error::unusable(path, cause))?;
        let most_corners = self.arities.iter().copied().max().unwrap_or(0);
        limits::check(most_corners.into(), "corners", limits::CORNERS)
            .map_err(|excess| Error::unusable(path, format!("a face has {excess}")))?;
        check_memory(self.vertices.len(), self.corners.len()).map_err(files::unreadable(path))?;
        if self.has_copies {
            self.weld();
        }
        let mut compiled = Compiled::new(self.origin);
        let are_faces = Vec::from_iter(self.arities.iter().map(|&arity| arity > 2));
        let strokes = self.take_strokes(kinds().map(|(material, _)| material));
        let kinds = || kinds().zip(&are_faces).filter_map(|(kind, is_face)| is_face.then_some(kind));
        let strokes = Vec::from_iter(strokes.into_iter().map(|(kind, corners)| {
            let colors = corners.iter().filter_map(|&index| self.colors.get(index as usize).copied());
            (kind, Vec::from_iter(corners.iter().map(|&index| self.vertices[index as usize])), colors.collect())
        }));
        self.add_normals(kinds().map(|(_, smoothing)| smoothing));
        let (triangles, dropped_faces) = self.triangulate(kinds().map(|(material, _)| material), names.len());
        compiled.dropped_faces = dropped_faces;

        let mut new_indices = vec![NONE; self.vertices.len()];
        let lists = names.iter().flat_map(|name| [(name, false), (name, true)]).zip(triangles.into_iter().flatten());
        let unusable = |cause: MeshError| Error::unusable(path, cause);
        for ((name, is_twinned), triangles) in lists.filter(|(_, triangles)| !triangles.is_empty()) {
            compiled.add(name, self.mesh(triangles, &mut new_indices).map_err(unusable)?, is_twinned, false);
        }
        for ((material, topology), vertices, colors) in strokes {
            compiled.add_strokes(&names[material], topology, vertices, colors).map_err(unusable)?;
        }
        compiled.unless_empty(path)
    }

    /// Each vertex is a point, unless it lies at no finite place.
    pub fn compile_cloud(self, path: &Path, name: &str) -> Result<Compiled, Error> {
        let Self { origin, mut vertices, mut colors, .. } = self;
        limits::check_model_triangles(vertices.len() as u64).map_err(|cause| Error::unusable(path, cause))?;
        let mut are_finite = vertices.iter().map(|vertex| vertex.position.is_finite());
        colors.retain(|_| are_finite.next() == Some(true));
        vertices.retain(|vertex| vertex.position.is_finite());
        let mut compiled = Compiled::new(origin);
        if !vertices.is_empty() {
            compiled
                .add_strokes(name, Topology::Points, vertices, colors)
                .map_err(|cause| Error::unusable(path, cause))?;
        }
        compiled.unless_empty(path)
    }

    /// Leaves only the faces. Gives the corners of each material's lines and points, but for any at no finite place.
    fn take_strokes(&mut self, materials: impl Iterator<Item = usize>) -> BTreeMap<(usize, Topology), Vec<u32>> {
        let mut strokes = BTreeMap::<_, Vec<u32>>::new();
        if self.arities.iter().all(|&arity| arity > 2) {
            return strokes;
        }
        let corners = std::mem::take(&mut self.corners);
        for (places, material) in faces(&self.arities).zip(materials) {
            let topology = if places.len() == 1 { Topology::Points } else { Topology::Lines };
            match &corners[places] {
                face @ [_, _, _, ..] => self.corners.extend(face),
                stroke if self.is_finite(stroke) => strokes.entry((material, topology)).or_default().extend(stroke),
                _ => {}
            }
        }
        self.arities.retain(|&arity| arity > 2);
        strokes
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
    pub fn new(origin: DVec3) -> Self {
        let (named_files, names, twinned, unlit, meshes, meshlets) = Default::default();
        Self { origin, dropped_faces: 0, named_files, names, twinned, unlit, meshes, meshlets }
    }

    fn add(&mut self, name: &str, mesh: Mesh, is_twinned: bool, is_unlit: bool) {
        self.names.push(name.to_owned());
        self.meshes.push(mesh);
        self.twinned.push(is_twinned);
        self.unlit.push(is_unlit);
    }

    /// Their positions must be finite.
    fn add_strokes(
        &mut self,
        name: &str,
        topology: Topology,
        vertices: Vec<Vertex>,
        colors: Vec<Vec4>,
    ) -> Result<(), MeshError> {
        strokes::mesh(topology, vertices, colors).map(|(mesh, has_normals)| self.add(name, mesh, false, !has_normals))
    }

    fn unless_empty(self, path: &Path) -> Result<Self, Error> {
        let cause = "the model has no faces, lines or points whose positions are finite numbers";
        if self.meshes.is_empty() { Err(Error::unusable(path, cause)) } else { Ok(self) }
    }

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
        let parts = Vec::from_iter(parts.zip(self.unlit).map(|((mesh, (material, map_uv)), is_unlit)| {
            (Arc::new(mesh.with_uv(map_uv)), if is_unlit { strokes::unlit(material) } else { material })
        }));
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
