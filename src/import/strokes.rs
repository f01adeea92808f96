//! What the importers share for points and lines.

use glam::Vec3;
use rayon::prelude::*;

use crate::model::{Bounds, Material, Shading, Vertex};

/// The order of some points along a Morton curve, in which each run of them lies close together.
pub(super) fn spatial_order(count: usize, position: impl Fn(usize) -> Vec3 + Sync) -> Vec<u32> {
    const CELLS: f32 = 1023.0;
    let bounds = Bounds::around((0..count).map(&position));
    let scale = CELLS / (2.0 * bounds.half_size().max_element());
    let spread = |cell: f32| {
        let steps = [(16, 0x0300_00ff), (8, 0x0300_f00f), (4, 0x030c_30c3), (2, 0x0924_9249)];
        steps.into_iter().fold(cell.min(CELLS) as u64, |bits, (shift, mask)| (bits | bits << shift) & mask)
    };
    let key = |index: usize| {
        let [x, y, z] = ((position(index) - bounds.min) * scale).to_array().map(spread);
        (x | y << 1 | z << 2) << 32 | index as u64
    };
    let mut keys: Vec<u64> = (0..count).into_par_iter().map(key).collect();
    keys.par_sort_unstable();
    keys.iter().map(|&key| key as u32).collect()
}

/// Gives a normal to the vertices that lack one, and says whether any had its own.
pub(super) fn fill_normals(vertices: &mut [Vertex]) -> bool {
    let has_normals = vertices.iter().any(|vertex| vertex.normal != Vec3::ZERO);
    vertices.iter_mut().filter(|vertex| vertex.normal == Vec3::ZERO).for_each(|vertex| vertex.normal = Vec3::Y);
    has_normals
}

/// For points or lines that have no normals to be lit by. As glTF asks, they show their colour and what they emit.
pub(super) fn unlit(material: Material) -> Material {
    let emitted = if material.pbr.maps.emissive.is_none() { material.pbr.emissive } else { Vec3::ZERO };
    Material {
        shading: Shading::Unlit,
        color: material.color + emitted.extend(0.0),
        pbr: Default::default(),
        ..material
    }
}
