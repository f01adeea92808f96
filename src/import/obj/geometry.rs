//! Turns tobj's one mesh of polygons into a mesh of triangles for each material.

use glam::{DVec3, Vec2, Vec3, Vec4};

use super::outline::{FaceKind, Outline};
use crate::import::normals::NormalMaker;
use crate::import::polygons;
use crate::model::{Mesh, MeshError, Vertex};

/// A model that is this many times its own size away from the origin is stored relative to its centre.
const FAR_OUT: f64 = 256.0;
const NONE: u32 = u32::MAX;

/// All of a file's triangles, on shared vertices whose `uv` is still as written.
pub(super) struct Geometry {
    pub origin: DVec3,
    /// How many faces were left out because a position is not a finite number.
    pub dropped_faces: usize,
    /// For each of the outline's material names.
    pub triangles: Vec<Vec<[u32; 3]>>,
    vertices: Vec<Vertex>,
    colors: Vec<Vec4>,
    /// Scratch: where each vertex went in the mesh that is being made.
    new_indices: Vec<u32>,
}

impl Geometry {
    pub fn new(mut parsed: tobj::Mesh, outline: &Outline) -> Self {
        let origin = origin_of(parsed.positions.as_chunks().0);
        let mut vertices = vertices_of(&parsed, outline, origin);
        let mut colors = colors_of(parsed.vertex_color.as_chunks().0);
        let (mut corners, arities) = (std::mem::take(&mut parsed.indices), std::mem::take(&mut parsed.face_arities));
        drop(parsed);

        let is_finite =
            |vertices: &[Vertex], face: &[u32]| face.iter().all(|&i| vertices[i as usize].position.is_finite());
        let mut normals = NormalMaker::default();
        for (face, kind) in faces(&arities, outline).filter(|(face, _)| is_finite(&vertices, &corners[face.clone()])) {
            normals.add_face(&vertices, face.start, &corners[face], kind.smoothing);
        }
        let originals = normals.apply(&mut vertices, &mut corners);
        if !colors.is_empty() {
            originals.into_iter().for_each(|original| colors.push(colors[original as usize]));
        }

        let (mut triangles, mut dropped_faces) = (vec![Vec::new(); outline.material_names.len()], 0);
        for (face, kind) in faces(&arities, outline) {
            if is_finite(&vertices, &corners[face.clone()]) {
                polygons::triangulate(&vertices, &corners[face], &mut triangles[kind.material]);
            } else {
                dropped_faces += 1;
            }
        }
        Self { origin, dropped_faces, triangles, new_indices: vec![NONE; vertices.len()], vertices, colors }
    }

    /// Takes out one material's triangles, with just the vertices that they use.
    pub fn take_mesh(&mut self, material: usize, map_uv: impl Fn(Vec2) -> Vec2) -> Result<Mesh, MeshError> {
        let (mut triangles, mut used) = (std::mem::take(&mut self.triangles[material]), Vec::new());
        for index in triangles.as_flattened_mut() {
            let new_index = &mut self.new_indices[*index as usize];
            if *new_index == NONE {
                *new_index = used.len() as u32;
                used.push(*index as usize);
            }
            *index = *new_index;
        }
        used.iter().for_each(|&index| self.new_indices[index] = NONE);
        let vertices = used.iter().map(|&index| Vertex { uv: map_uv(self.vertices[index].uv), ..self.vertices[index] });
        let colors = used.iter().filter_map(|&index| self.colors.get(index).copied());
        Mesh::new(vertices.collect(), colors.collect(), triangles)
    }
}

/// Each face's places among the corners. tobj gives no arities if all are triangles.
fn faces(arities: &[u32], outline: &Outline) -> impl Iterator<Item = (std::ops::Range<usize>, FaceKind)> {
    let arities = arities.iter().map(|&arity| arity as usize).chain(std::iter::repeat(3));
    let places = arities.scan(0, |end, arity| {
        *end += arity;
        Some(*end - arity..*end)
    });
    places.zip(outline.face_kinds())
}

fn origin_of(positions: &[[f64; 3]]) -> DVec3 {
    let finite = positions.iter().map(|&position| DVec3::from(position)).filter(|position| position.is_finite());
    let (min, max) =
        finite.fold((DVec3::MAX, DVec3::MIN), |(min, max), position| (min.min(position), max.max(position)));
    let centre = min * 0.5 + max * 0.5;
    if centre.abs().max_element() > FAR_OUT * (max - min).max_element() { centre } else { DVec3::ZERO }
}

/// tobj numbers vertices in the order of first use, and lists a uv or a normal only for those that have one.
fn vertices_of(parsed: &tobj::Mesh, outline: &Outline, origin: DVec3) -> Vec<Vertex> {
    let positions: &[[f64; 3]] = parsed.positions.as_chunks().0;
    let mut uvs = parsed.texcoords.as_chunks().0.iter().map(|uv: &[f64; 2]| Vec2::from(uv.map(|value| value as f32)));
    let mut normals = parsed.normals.as_chunks().0.iter().map(|&normal| DVec3::from(normal).normalize_or_zero());
    let mut vertices = Vec::with_capacity(positions.len());
    for (face, kind) in faces(&parsed.face_arities, outline) {
        for &index in &parsed.indices[face] {
            if index as usize == vertices.len() {
                let uv = kind.has_uv.then(|| uvs.next()).flatten().filter(|uv| uv.is_finite());
                let normal = kind.has_normal.then(|| normals.next()).flatten();
                vertices.push(Vertex {
                    position: (DVec3::from(positions[index as usize]) - origin).as_vec3(),
                    normal: normal.map_or(Vec3::ZERO, |normal| normal.as_vec3()),
                    uv: uv.unwrap_or_default(),
                });
            }
        }
    }
    vertices
}

/// A vertex that has no colour of its own comes as NaN.
fn colors_of(written: &[[f64; 3]]) -> Vec<Vec4> {
    // Colours a little above 1 are overbright, not a nearly black model.
    let full = if written.as_flattened().iter().any(|&channel| channel > 2.0) { 255.0 } else { 1.0 };
    let colors = written.iter().map(|&color| (DVec3::from(color) / full).as_vec3());
    colors.map(|color| if color.is_finite() { color.extend(1.0) } else { Vec4::ONE }).collect()
}
