//! Finds the triangles of a piece that may cover a sample of a tile, eight at a time.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8, u16x8};

use super::coverage::{first_pixel_within, past_sides};
use super::grid::{Rect, Tile};
use super::lane_sets::LANES_IN_SET;
use super::piece::Piece;
use super::project::{Point, SUBPIXELS, load_points};
use crate::model::cluster::{self, GROUP, MAX_TRIANGLES, MAX_VERTICES};

/// How far multisampling's samples lie from a pixel's centre along an axis, in subpixels.
const SAMPLE_REACH: i32 = 96;

/// What the triangles of one piece are set up for.
pub(super) struct Rules {
    pub tile: Tile,
    /// The part of the tile that the piece may touch.
    pub scissor: Rect,
    pub nearest: i32,
    pub is_multisampled: bool,
    pub is_double_sided: bool,
    pub is_mirrored: bool,
    /// Depth is lowered by this many pixels' worth of its slope.
    pub slope_bias: f32,
}

/// The x, y, depth and 1/w of each of eight triangles' corners.
pub(super) type Corners<S> = [[f32x8<S>; 4]; 3];

/// Lists the triangles that are worth setting up, so that the costly steps get full vectors, and counts them.
#[inline(always)]
pub(super) fn cull<S: Simd>(
    simd: S,
    piece: &Piece<'_>,
    points: &[Point; MAX_VERTICES],
    rules: &Rules,
    survivors: &mut [u16; MAX_TRIANGLES + GROUP],
) -> usize {
    let (total, mut count) = (piece.numbers.len(), 0);
    // The mesh's triangles run on, or are padded, so a whole group can always be read.
    for (group, indices) in piece.point_indices.as_chunks().0.iter().enumerate().take(total.div_ceil(GROUP)) {
        let corners = load_corners(simd, points, indices);
        let (mut kept, to_clip) = (Outline::of(simd, &corners, rules).may_show, needs_clipping(&corners));
        if to_clip != 0 {
            kept = (kept & !to_clip) | (to_clip & !out_of_reach(&corners, rules.scissor));
        }
        kept &= lanes_below(total - group * GROUP);
        let numbers = u16x8::load_array_ref(simd, &LANES_IN_SET[kept as usize % 256]) + (group * GROUP) as u16;
        numbers.store_slice(&mut survivors[count..count + GROUP]);
        count += kept.count_ones() as usize;
    }
    // Spare lanes must name some triangle.
    survivors[count..count + GROUP].fill(0);
    count
}

#[inline(always)]
pub(super) fn lanes_below(count: usize) -> u32 {
    (1 << count.min(GROUP)) - 1
}

#[inline(always)]
pub(super) fn load_corners<S: Simd>(
    simd: S,
    points: &[Point; MAX_VERTICES],
    indices: &[cluster::Corners; GROUP],
) -> Corners<S> {
    [
        load_points(simd, |lane| &points[usize::from(indices[lane][0])]),
        load_points(simd, |lane| &points[usize::from(indices[lane][1])]),
        load_points(simd, |lane| &points[usize::from(indices[lane][2])]),
    ]
}

#[inline(always)]
pub(super) fn needs_clipping<S: Simd>([a, b, c]: &Corners<S>) -> u32 {
    (a[2].simd_lt(0.0) | b[2].simd_lt(0.0) | c[2].simd_lt(0.0)).to_bitmask() as u32
}

/// A bit for each triangle that lies wholly behind the eye, beyond the far plane, or to one side of the scissor.
#[inline(always)]
fn out_of_reach<S: Simd>(corners: &Corners<S>, scissor: Rect) -> u32 {
    let mut sides = [mask32x8::splat(corners[0][0].simd, true); 6];
    for &[x, y, depth, inverse_w] in corners {
        sides[0] &= inverse_w.simd_lt(0.0);
        sides[1] &= depth.simd_eq(Point::TOO_FAR);
        let [left, top, right, bottom] = past_sides(x, y, inverse_w, scissor);
        sides[2] &= left.simd_lt(0.0);
        sides[3] &= right.simd_gt(0.0);
        sides[4] &= top.simd_lt(0.0);
        sides[5] &= bottom.simd_gt(0.0);
    }
    (sides[0] | sides[1] | sides[2] | sides[3] | sides[4] | sides[5]).to_bitmask() as u32
}

/// Where eight triangles lie, and which way they face.
pub(super) struct Outline<S: Simd> {
    pub x: [i32x8<S>; 3],
    pub y: [i32x8<S>; 3],
    /// The first and last pixel within the scissor that has a sample in each triangle's box: left, top, right, bottom.
    pub pixels: [i32x8<S>; 4],
    /// The longer side of that box, in subpixels.
    pub extent: i32x8<S>,
    /// From the first corner to the other two.
    pub sides: [[f32x8<S>; 2]; 2],
    /// Twice the area, positive if the corners run clockwise.
    pub area: f32x8<S>,
    pub is_back: mask32x8<S>,
    pub may_show: u32,
}

impl<S: Simd> Outline<S> {
    #[inline(always)]
    pub fn of(simd: S, [a, b, c]: &Corners<S>, rules: &Rules) -> Self {
        let x: [i32x8<S>; 3] = [a[0].to_int(), b[0].to_int(), c[0].to_int()];
        let y: [i32x8<S>; 3] = [a[1].to_int(), b[1].to_int(), c[1].to_int()];
        let reach = if rules.is_multisampled { SAMPLE_REACH } else { 0 };
        let (min_x, max_x) = (x[0].min(x[1]).min(x[2]), x[0].max(x[1]).max(x[2]));
        let (min_y, max_y) = (y[0].min(y[1]).min(y[2]), y[0].max(y[1]).max(y[2]));
        let left = first_pixel_within(min_x, reach).max(rules.scissor.left);
        let top = first_pixel_within(min_y, reach).max(rules.scissor.top);
        let right = ((max_x - (SUBPIXELS / 2 - reach)) >> 8).min(rules.scissor.right - 1);
        let bottom = ((max_y - (SUBPIXELS / 2 - reach)) >> 8).min(rules.scissor.bottom - 1);

        // Wrapped integers are exact where floats are too small to be sure of.
        let sides = [[b[0] - a[0], b[1] - a[1]], [c[0] - a[0], c[1] - a[1]]];
        let rough = sides[0][0] * sides[1][1] - sides[1][0] * sides[0][1];
        let exact = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]);
        let area = rough.abs().simd_lt((1 << 30) as f32).select(exact.to_float(), rough);
        let is_back = (area * if rules.is_mirrored { -1.0 } else { 1.0 }).simd_gt(0.0);
        let is_empty = left.simd_gt(right) | top.simd_gt(bottom) | area.simd_eq(0.0);
        let may_show = !((is_empty | (is_back & mask32x8::splat(simd, !rules.is_double_sided))).to_bitmask() as u32);
        let extent = (max_x - min_x).max(max_y - min_y);
        Self { x, y, pixels: [left, top, right, bottom], extent, sides, area, is_back, may_show }
    }
}
