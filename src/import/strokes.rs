//! What the importers share for points and lines.

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use crate::model::{Bounds, Material, Mesh, MeshError, Shading, Topology, Vertex};

/// Of a cell's place along each axis.
const BITS: u32 = 10;

/// Points are put in the order that draws fastest. It also says whether any vertex had a normal.
pub(super) fn mesh(
    topology: Topology,
    mut vertices: Vec<Vertex>,
    mut colors: Vec<Vec4>,
) -> Result<(Mesh, bool), MeshError> {
    if topology == Topology::Points {
        // In place, by following each cycle, since a cloud may take much of the memory.
        let mut order = spatial_order(vertices.len(), |index| vertices[index].position);
        for start in 0..order.len() {
            let mut place = start;
            loop {
                let source = std::mem::replace(&mut order[place], place as u32) as usize;
                if source == start || source == place {
                    break;
                }
                vertices.swap(place, source);
                if !colors.is_empty() {
                    colors.swap(place, source);
                }
                place = source;
            }
        }
    }
    let has_normals = fill_normals(&mut vertices);
    Mesh::strokes(topology, vertices, colors).map(|mesh| (mesh, has_normals))
}

/// The order of some points along a Hilbert curve, in which each run of them lies close together.
pub(super) fn spatial_order(count: usize, position: impl Fn(usize) -> Vec3 + Sync) -> Vec<u32> {
    let key = spatial_key(Bounds::around((0..count).map(&position)));
    let mut keys: Vec<u64> = (0..count).into_par_iter().map(|index| key(position(index)) | index as u64).collect();
    keys.par_sort_unstable();
    keys.iter().map(|&key| key as u32).collect()
}

/// Gives a point's place along a Hilbert curve through a box, in the upper half of a word.
pub(crate) fn spatial_key(bounds: Bounds) -> impl Fn(Vec3) -> u64 {
    const CELLS: f32 = ((1 << BITS) - 1) as f32;
    let scale = CELLS / (2.0 * bounds.half_size().max_element());
    let spread = |cell: u32| {
        let steps = [(16, 0x0300_00ff), (8, 0x0300_f00f), (4, 0x030c_30c3), (2, 0x0924_9249)];
        steps.into_iter().fold(u64::from(cell), |bits, (shift, mask)| (bits | bits << shift) & mask)
    };
    move |position| {
        let cell = ((position - bounds.min) * scale).to_array().map(|along| along.min(CELLS) as u32);
        let [x, y, z] = hilbert_transpose(cell).map(spread);
        (x << 2 | y << 1 | z) << 32
    }
}

/// Skilling's transform: the bits of the result, interleaved, are the cell's place along the curve.
fn hilbert_transpose(mut cell: [u32; 3]) -> [u32; 3] {
    for bit in (1..BITS).rev() {
        let below = (1 << bit) - 1;
        for axis in 0..3 {
            let is_set = (cell[axis] >> bit & 1).wrapping_neg();
            let exchanged = (cell[0] ^ cell[axis]) & below & !is_set;
            cell[0] ^= below & is_set | exchanged;
            cell[axis] ^= exchanged;
        }
    }
    cell[1] ^= cell[0];
    cell[2] ^= cell[1];
    let gray = (1..BITS).fold(0, |gray, bit| gray ^ cell[2] >> bit);
    cell.map(|along| along ^ gray)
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

#[test]
fn neighbours_in_the_order_are_neighbours_in_space() {
    let cell = |index: usize| Vec3::new((index % 8) as f32, (index / 8 % 8) as f32, (index / 64) as f32);
    let order = spatial_order(512, cell);
    assert!(order.windows(2).all(|pair| cell(pair[0] as usize).distance(cell(pair[1] as usize)) == 1.0));
}
