//! Keeps a share of a model's triangles. Vertices are only dropped, never moved.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use optimesh::simplifier::{self, Attributes, SimplifyTarget, VertexData};
use rayon::prelude::*;

use crate::model::weld::Weld;
use crate::model::{Detail, Mesh, Vertex};

/// How much a change of each of a normal's and a uv's numbers counts, beside a move by the model's size.
const WEIGHTS: [f32; 5] = [0.05, 0.05, 0.05, 0.1, 0.1];

/// As a share of the model's size. Where seams use up the triangles that were asked for, the rest would otherwise
/// collapse to a sheet.
const MOST_ERROR: f32 = 0.03;

/// `keeps_vertices` leaves each mesh all its vertices, for a rig that knows them by number.
pub(super) fn simplify(meshes: &[&Arc<Mesh>], share: f32, keeps_vertices: bool) -> Vec<Arc<Mesh>> {
    let simplify_part = |(mesh, locks): (&&Arc<Mesh>, Vec<u8>)| {
        let simplified =
            kept_indices(mesh, &locks, share).and_then(|indices| with_indices(mesh, indices, keeps_vertices));
        simplified.map_or_else(|| Arc::clone(mesh), Arc::new)
    };
    meshes.par_iter().zip(seams(meshes)).map(simplify_part).collect()
}

/// Locks each vertex of each mesh that lies on a seam: a point where the part, the uvs or the colour change.
fn seams(meshes: &[&Arc<Mesh>]) -> Vec<Vec<u8>> {
    let of_part = |(part, mesh): (u32, &&Arc<Mesh>)| (0..mesh.vertices().len() as u32).map(move |index| (part, index));
    let all = Vec::from_iter((0..).zip(meshes).flat_map(of_part));
    let locate = |item: usize| (meshes[all[item].0 as usize], all[item].1 as usize);
    let points = Weld::new(all.len(), |item| {
        let (mesh, index) = locate(item);
        point(&mesh.vertices()[index])
    });
    let side = |item: usize| {
        let (mesh, index) = locate(item);
        (all[item].0, uvs_and_color(mesh, index))
    };
    let mut is_seam = vec![false; points.firsts.len()];
    for (item, &point) in points.groups.iter().enumerate() {
        let first = points.first_equal(item) as usize;
        is_seam[point as usize] |= first != item && side(first) != side(item);
    }
    let mut locks =
        points.groups.iter().map(|&point| u8::from(is_seam[point as usize]) * simplifier::SIMPLIFY_VERTEX_LOCK);
    meshes.iter().map(|mesh| locks.by_ref().take(mesh.vertices().len()).collect()).collect()
}

/// Adding zero makes the two zeros one.
fn point(vertex: &Vertex) -> Vec3 {
    vertex.position + 0.0
}

fn uvs_and_color(mesh: &Mesh, index: usize) -> [u32; 8] {
    let second_uv = mesh.details().get(index).map(|detail| detail.second_uv).unwrap_or_default();
    let uvs = Vec4::from((mesh.vertices()[index].uv, second_uv));
    bytemuck::cast([uvs + 0.0, mesh.colors().get(index).copied().unwrap_or_default()])
}

/// `None` if nothing would be left.
fn kept_indices(mesh: &Mesh, locks: &[u8], share: f32) -> Option<Vec<u32>> {
    let vertices = Some(mesh.vertices()).filter(|_| mesh.triangle_count() > 0)?;
    // Equal vertices would pass for a seam.
    let weld = Weld::new(vertices.len(), |index| {
        let shape = [point(&vertices[index]), vertices[index].normal + 0.0].map(|vector| vector.extend(0.0));
        [bytemuck::cast(shape), uvs_and_color(mesh, index)]
    });
    let indices = Vec::from_iter(mesh.triangles().as_flattened().iter().map(|&index| weld.first_equal(index as usize)));
    let positions =
        VertexData { positions: bytemuck::cast_slice(vertices), count: vertices.len(), stride: size_of::<Vertex>() };
    let attributes = Vec::from_iter(vertices.iter().map(|Vertex { normal, uv, .. }| {
        [normal.x, normal.y, normal.z, uv.x, uv.y].map(|number| if number.is_finite() { number } else { 0.0 })
    }));
    let wanted = 3 * (mesh.triangle_count() as f64 * f64::from(share)).round().max(1.0) as usize;
    let attributes = Attributes {
        data: attributes.as_flattened(),
        stride: size_of_val(&WEIGHTS),
        weights: &WEIGHTS,
        count: WEIGHTS.len(),
    };
    let run = |options: u32| {
        let options = options | simplifier::SIMPLIFY_LOCK_BORDER | simplifier::SIMPLIFY_SPARSE;
        let target =
            SimplifyTarget { target_index_count: wanted.min(indices.len()), target_error: MOST_ERROR, options };
        let mut kept = vec![0; indices.len()];
        let (count, _) =
            simplifier::simplify_with_attributes(&mut kept, &indices, &positions, &attributes, Some(locks), &target);
        kept.truncate(count);
        kept
    };
    let kept = run(0);
    // Every edge of a faceted mesh is a crease, and nothing can go unless creases may.
    let is_faceted = kept.len() > wanted && kept.len() * 10 > indices.len() * 9;
    Some(if is_faceted { run(simplifier::SIMPLIFY_PERMISSIVE) } else { kept }).filter(|kept| !kept.is_empty())
}

fn with_indices(mesh: &Mesh, mut indices: Vec<u32>, keeps_vertices: bool) -> Option<Mesh> {
    let mut used = Vec::from_iter(0..mesh.vertices().len() as u32);
    if !keeps_vertices {
        let mut is_used = vec![false; used.len()];
        indices.iter().for_each(|&index| is_used[index as usize] = true);
        used.retain(|&index| is_used[index as usize]);
        let mut new_indices = vec![0; is_used.len()];
        used.iter().zip(0..).for_each(|(&index, new_index)| new_indices[index as usize] = new_index);
        indices.iter_mut().for_each(|index| *index = new_indices[*index as usize]);
    }
    fn pick<T: Copy>(all: &[T], used: &[u32]) -> Vec<T> {
        used.iter().filter_map(|&index| all.get(index as usize)).copied().collect()
    }
    let details: Vec<Detail> = pick(mesh.details(), &used);
    let triangles = indices.as_chunks().0.to_vec();
    Mesh::new(pick(mesh.vertices(), &used), pick(mesh.colors(), &used), triangles).ok()?.with_details(details).ok()
}
