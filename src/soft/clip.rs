//! Cuts a triangle down to the near and far planes and the guard band.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec4;

use super::piece::Piece;
use super::project::{GUARD_BAND, Point, Projector, store_points};
use crate::model::cluster::{Corners, GROUP, MAX_VERTICES, PositionGroup, position_at};
use crate::sample::DEPTH_ONE;

/// Each of the six planes adds at most one corner.
const MOST_CORNERS: usize = 9;

/// Doubles, since a corner may lie millions of times further off than the cut.
type Corner = [f64; 4];

/// A convex polygon that needs no more clipping.
pub(super) struct Polygon {
    pub points: [[Point; GROUP]; 2],
    pub count: usize,
}

#[simd]
pub(super) fn clip<S: Simd>(
    simd: S,
    projector: &Projector,
    positions: &[PositionGroup],
    [a, b, c, _]: Corners,
) -> Polygon {
    // The same arithmetic as for unclipped triangles puts a shared corner on the same subpixel.
    let corners = [a, b, c].map(|corner| position_at(positions, corner));
    let group = core::array::from_fn(|axis| core::array::from_fn(|lane| corners[lane.min(2)][axis]));
    let clip = projector.to_clip(simd, &group);
    let triangle = [0, 1, 2].map(|lane| Vec4::from_array(clip.map(|field| field[lane])));
    let (corners, count) = cut_by_planes(triangle);

    let mut polygon = Polygon { points: Default::default(), count };
    for (points, corners) in polygon.points.iter_mut().zip(corners[..count].chunks(GROUP)) {
        let mut clip = [f32x8::splat(simd, 1.0); 4];
        for (lane, corner) in corners.iter().enumerate() {
            (0..4).for_each(|field| clip[field][lane] = corner[field] as f32);
        }
        store_points(projector.divide(clip), points);
    }
    // Rounding may leave a corner just past its plane.
    let confine = |value: f32, centre: f32| value.max(centre - GUARD_BAND).min(centre + GUARD_BAND);
    for point in &mut polygon.points.as_flattened_mut()[..count] {
        (point.x, point.y) = (confine(point.x, projector.centre[0]), confine(point.y, projector.centre[1]));
        point.depth = if point.depth > 0.0 { point.depth.min(DEPTH_ONE) } else { 0.0 };
    }
    polygon
}

/// Takes the rounding off the corners of the triangles that are clipped. Such corners may all be so far off that a
/// subpixel there is wider than what the picture shows of the triangle, as with a vast floor.
#[simd]
#[cold]
pub(super) fn unround_clipped<S: Simd>(simd: S, projector: &Projector, piece: &Piece<'_>, points: &mut [Point]) {
    let mut wanted = [0u8; MAX_VERTICES / GROUP];
    for corners in &piece.point_indices[..piece.numbers.len()] {
        if corners[..3].iter().any(|&corner| points[usize::from(corner)].depth < 0.0) {
            corners[..3].iter().for_each(|&corner| wanted[usize::from(corner) / GROUP] |= 1 << (corner % GROUP as u8));
        }
    }
    for ((group, points), wanted) in piece.positions.iter().zip(points.chunks_mut(GROUP)).zip(wanted) {
        let [x, y, ..] = projector.to_clip(simd, group);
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
        let (before, before_count) = (corners, core::mem::take(&mut count));
        let mut keep = |corner: Corner| {
            if let Some(place) = corners.get_mut(count) {
                *place = corner;
                count += 1;
            }
        };
        for index in 0..before_count {
            let (from, to) = (before[index], before[(index + 1) % before_count]);
            let (is_from_inside, is_to_inside) = (height(&from) >= 0.0, height(&to) >= 0.0);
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
