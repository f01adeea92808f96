//! Twin faces: a wall that is written once for each of its sides, as SketchUp does.
//!
//! Drawn double-sided, each would fight the other's back for the same pixels. They go into meshes of their own, which
//! stay single-sided.

use xxhash_rust::xxh3::xxh3_64;

use super::geometry::faces;
use crate::model::Vertex;
use crate::model::weld::Weld;

/// For each face, whether another goes round the same points the other way.
pub(super) fn find(vertices: &[Vertex], corners: &[u32], arities: &[u32]) -> Vec<bool> {
    // Adding zero turns -0 into 0.
    let points = Vec::from_iter(vertices.iter().map(|vertex| xxh3_64(bytemuck::bytes_of(&(vertex.position + 0.0)))));
    let (outlines, windings): (Vec<u64>, Vec<u8>) = faces(arities).map(|face| outline(&points, &corners[face])).unzip();
    let Weld { groups, firsts } = Weld::new(outlines.len(), |face| outlines[face]);
    let mut seen = vec![0; firsts.len()];
    groups.iter().zip(windings).for_each(|(&group, winding)| seen[group as usize] |= winding);
    groups.iter().map(|&group| seen[group as usize] == 0b11).collect()
}

/// A hash of a face's edges that is the same from any corner and either way round, and a bit for which way it goes.
fn outline(points: &[u64], face: &[u32]) -> (u64, u8) {
    let edge = |from: u64, to: u64| from.wrapping_mul(to.rotate_left(32) | 1);
    let mut forward = 0u64;
    let mut backward = 0u64;
    let mut from = face.last().map_or(0, |&last| points[last as usize]);
    for to in face.iter().map(|&index| points[index as usize]) {
        forward = forward.wrapping_add(edge(from, to));
        backward = backward.wrapping_add(edge(to, from));
        from = to;
    }
    (forward.min(backward), 1 << u8::from(forward < backward))
}
