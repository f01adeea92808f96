//! Keeps a share of a model's triangles. Vertices are only dropped, never moved.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec4;
use meshopt::{SimplifyOptions, VertexDataAdapter};
use rayon::prelude::*;

use crate::model::{Detail, Mesh, Vertex};

/// How much a change of each of a normal's and a uv's numbers counts, beside a move by the model's size.
const WEIGHTS: [f32; 5] = [0.05, 0.05, 0.05, 0.1, 0.1];

/// As a share of the model's size. Where seams use up the triangles that were asked for, the rest would otherwise
/// collapse to a sheet.
const MOST_ERROR: f32 = 0.03;

/// What must be the same on both sides of an edge, or it is a seam: the part, uvs and colour.
type Skin = (usize, [u32; 8]);

/// `keeps_vertices` leaves each mesh all its vertices, for a rig that knows them by number.
pub(super) fn simplify(meshes: &[&Arc<Mesh>], share: f32, keeps_vertices: bool) -> Vec<Arc<Mesh>> {
    // Each place's one skin, or `None` if it has several.
    let mut skins: HashMap<[u32; 3], Option<Skin>> = HashMap::new();
    for (part, mesh) in meshes.iter().enumerate() {
        for (index, vertex) in mesh.vertices().iter().enumerate() {
            let own = Some((part, skin(mesh, index)));
            skins.entry(place(vertex)).and_modify(|known| *known = known.filter(|_| *known == own)).or_insert(own);
        }
    }
    let simplify_part = |mesh: &&Arc<Mesh>| {
        let locks = Vec::from_iter(mesh.vertices().iter().map(|vertex| skins[&place(vertex)].is_none()));
        let simplified =
            kept_indices(mesh, &locks, share).and_then(|indices| with_indices(mesh, indices, keeps_vertices));
        simplified.map_or_else(|| Arc::clone(mesh), Arc::new)
    };
    meshes.par_iter().map(simplify_part).collect()
}

/// Adding zero makes the two zeros one.
fn place(vertex: &Vertex) -> [u32; 3] {
    (vertex.position + 0.0).to_array().map(f32::to_bits)
}

fn skin(mesh: &Mesh, index: usize) -> [u32; 8] {
    let second_uv = mesh.details().get(index).map(|detail| detail.second_uv).unwrap_or_default();
    let uvs = Vec4::from((mesh.vertices()[index].uv, second_uv));
    bytemuck::cast([uvs + 0.0, mesh.colors().get(index).copied().unwrap_or_default()])
}

/// `None` if nothing would be left.
fn kept_indices(mesh: &Mesh, locks: &[bool], share: f32) -> Option<Vec<u32>> {
    let (vertices, mut firsts) = (mesh.vertices(), HashMap::new());
    // Equal vertices would pass for a seam.
    let first_equal = |(vertex, index): (&Vertex, u32)| {
        *firsts
            .entry((place(vertex), (vertex.normal + 0.0).to_array().map(f32::to_bits), skin(mesh, index as usize)))
            .or_insert(index)
    };
    let welded = Vec::from_iter(vertices.iter().zip(0..).map(first_equal));
    let indices = Vec::from_iter(mesh.triangles().as_flattened().iter().map(|&index| welded[index as usize]));
    let positions = VertexDataAdapter::new(bytemuck::cast_slice(vertices), size_of::<Vertex>(), 0).ok()?;
    let attributes = Vec::from_iter(vertices.iter().map(|Vertex { normal, uv, .. }| {
        [normal.x, normal.y, normal.z, uv.x, uv.y].map(|number| if number.is_finite() { number } else { 0.0 })
    }));
    let wanted = 3 * (mesh.triangle_count() as f64 * f64::from(share)).round().max(1.0) as usize;
    let run = |options: SimplifyOptions| {
        let (attributes, stride) = (attributes.as_flattened(), size_of_val(&WEIGHTS));
        let options = options | SimplifyOptions::LockBorder | SimplifyOptions::Sparse;
        meshopt::simplify_with_attributes_and_locks(
            &indices,
            &positions,
            attributes,
            &WEIGHTS,
            stride,
            locks,
            wanted.min(indices.len()),
            MOST_ERROR,
            options,
            None,
        )
    };
    let kept = run(SimplifyOptions::None);
    // Every edge of a faceted mesh is a crease, and nothing can go unless creases may.
    let is_faceted = kept.len() > wanted && kept.len() * 10 > indices.len() * 9;
    Some(if is_faceted { run(SimplifyOptions::Permissive) } else { kept }).filter(|kept| !kept.is_empty())
}

fn with_indices(mesh: &Mesh, mut indices: Vec<u32>, keeps_vertices: bool) -> Option<Mesh> {
    let mut used = Vec::from_iter(0..mesh.vertices().len() as u32);
    if !keeps_vertices {
        used.clone_from(&indices);
        used.sort_unstable();
        used.dedup();
        indices.iter_mut().for_each(|index| *index = used.partition_point(|other| other < index) as u32);
    }
    fn pick<T: Copy>(all: &[T], used: &[u32]) -> Vec<T> {
        used.iter().filter_map(|&index| all.get(index as usize)).copied().collect()
    }
    let details: Vec<Detail> = pick(mesh.details(), &used);
    let triangles = indices.as_chunks().0.to_vec();
    Mesh::new(pick(mesh.vertices(), &used), pick(mesh.colors(), &used), triangles).ok()?.with_details(details).ok()
}
