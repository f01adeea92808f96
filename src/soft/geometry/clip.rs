//! Cuts a triangle down to the near and far planes and the guard band.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Vec3, Vec4};

use super::project::{GUARD_BAND, Point, Projector, load_positions};
use crate::model::meshlet::{GROUP, MAX_VERTICES};
use crate::sample::DEPTH_ONE;
use crate::soft::bin::piece::Piece;

/// Each of the six planes adds at most one corner.
const MOST_CORNERS: usize = 9;

/// Doubles, since a corner may lie millions of times further off than the cut.
type Corner = [f64; 4];

/// A convex polygon that needs no more clipping.
pub(crate) struct Polygon {
    /// With room to read a whole group from any of its first three.
    pub points: [Point; GROUP + 2],
    pub count: usize,
}

pub(crate) fn clip(projector: &Projector, positions: [Vec3; 3]) -> Polygon {
    // The same arithmetic as for unclipped triangles puts a shared corner on the same subpixel.
    let (corners, count) = cut_by_planes(positions.map(|position| projector.to_clip(position.to_array()).into()));
    let mut polygon = Polygon { points: Default::default(), count };
    // Rounding may leave a corner just past its plane.
    let confine = |value: f32, centre: f32| value.max(centre - GUARD_BAND).min(centre + GUARD_BAND);
    for (point, corner) in polygon.points.iter_mut().zip(&corners[..count]) {
        let [x, y, depth, inverse_w] = projector.divide(corner.map(|field| field as f32));
        let depth = if depth > 0.0 { depth.min(DEPTH_ONE) } else { 0.0 };
        *point = Point { x: confine(x, projector.centre[0]), y: confine(y, projector.centre[1]), depth, inverse_w };
    }
    polygon
}

/// Takes the rounding off the corners of the triangles that are clipped. Such corners may all be so far off that a
/// subpixel there is wider than what the picture shows of the triangle, as with a vast floor.
#[simd]
#[cold]
pub(crate) fn unround_clipped<S: Simd>(simd: S, projector: &Projector, piece: &Piece<'_>, points: &mut [Point]) {
    let mut wanted = [0u8; MAX_VERTICES / GROUP];
    for corners in &piece.point_indices[..piece.numbers.len()] {
        if corners[..3].iter().any(|&corner| points[usize::from(corner)].depth < 0.0) {
            corners[..3].iter().for_each(|&corner| wanted[usize::from(corner) / GROUP] |= 1 << (corner % GROUP as u8));
        }
    }
    for ((group, points), wanted) in piece.positions.iter().zip(points.chunks_mut(GROUP)).zip(wanted) {
        let [x, y, ..] = projector.to_clip(load_positions(simd, group));
        for (lane, point) in points.iter_mut().enumerate().filter(|(lane, _)| wanted >> lane & 1 != 0) {
            point.x = x[lane] * point.inverse_w + projector.centre[0];
            point.y = y[lane] * point.inverse_w + projector.centre[1];
        }
    }
}

fn cut_by_planes(triangle: [Vec4; 3]) -> ([Corner; MOST_CORNERS], usize) {
    const GUARD: f64 = GUARD_BAND as f64;
    const PLANES: [Corner; 6] = [
        [0.0, 0.0, -1.0, 1.0],
        [0.0, 0.0, 1.0, 0.0],
        [1.0, 0.0, 0.0, GUARD],
        [-1.0, 0.0, 0.0, GUARD],
        [0.0, 1.0, 0.0, GUARD],
        [0.0, -1.0, 0.0, GUARD],
    ];
    let mut corners = [[0.0; 4]; MOST_CORNERS];
    for (corner, given) in corners.iter_mut().zip(triangle) {
        *corner = given.to_array().map(f64::from);
    }
    let mut count = if triangle.iter().all(|corner| corner.is_finite()) { 3 } else { 0 };
    for plane in PLANES {
        let height = |corner: &Corner| (0..4).map(|field| plane[field] * corner[field]).sum::<f64>();
        if corners[..count].iter().all(|corner| height(corner) >= 0.0) {
            continue;
        }
        let before = corners;
        let before_count = core::mem::take(&mut count);
        let mut keep = |corner: Corner| {
            if let Some(place) = corners.get_mut(count) {
                *place = corner;
                count += 1;
            }
        };
        for index in 0..before_count {
            let from = before[index];
            let to = before[(index + 1) % before_count];
            let is_from_inside = height(&from) >= 0.0;
            let is_to_inside = height(&to) >= 0.0;
            if is_from_inside {
                keep(from);
            }
            if is_from_inside != is_to_inside {
                // Always from the inside out, so that the neighbour across this edge finds the same point.
                let (inside, outside) = if is_from_inside { (from, to) } else { (to, from) };
                let share = height(&inside) / (height(&inside) - height(&outside));
                keep(core::array::from_fn(|field| inside[field] + (outside[field] - inside[field]) * share));
            }
        }
    }
    (corners, count)
}
