//! The meshes of the wireframe view.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec2;

use crate::model::{Mesh, Vertex};
use crate::world::World;

/// Gives each triangle of each object its own vertices, whose uv are barycentric.
pub(super) fn unweld(world: &mut World) {
    let mut known = HashMap::new();
    for (mesh, _) in world.items.iter_mut().flat_map(|item| &mut item.parts) {
        *mesh = Arc::clone(known.entry(mesh.id()).or_insert_with(|| unwelded(mesh)));
    }
    // A rig deforms the vertices as they are stored.
    world.players.iter_mut().for_each(|player| player.set_remesh(unwelded));
}

fn unwelded(mesh: &Arc<Mesh>) -> Arc<Mesh> {
    if mesh.triangle_count() == 0 {
        return Arc::clone(mesh);
    }
    let indices = || mesh.triangles().as_flattened().iter().map(|&index| index as usize);
    let weights = [Vec2::ZERO, Vec2::X, Vec2::Y].into_iter().cycle();
    let vertices = indices().zip(weights).map(|(index, uv)| Vertex { uv, ..mesh.vertices()[index] }).collect();
    let colors = indices().filter_map(|index| mesh.colors().get(index).copied()).collect();
    let triangles = (0..mesh.triangles().len() as u32).map(|triangle| [0, 1, 2].map(|corner| triangle * 3 + corner));
    Mesh::new(vertices, colors, triangles.collect()).map_or_else(|_| Arc::clone(mesh), Arc::new)
}
