//! Finds the triangles of a piece that may cover a sample of a tile, eight at a time.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8, u16x8};

use super::project::{Point, load_points};
use super::shape::{Shape, is_out_of_reach};
use crate::model::meshlet::{self, GROUP, MAX_TRIANGLES, MAX_VERTICES};
use crate::soft::bin::grid::{Rect, Tile};
use crate::soft::bin::piece::Piece;
use crate::soft::raster::lane_sets::LANES_IN_SET;

/// How far MSAA's samples lie from a pixel's centre along an axis, in subpixels.
const SAMPLE_REACH: i32 = 96;

/// What the triangles of one piece are set up for.
pub(crate) struct Rules {
    pub tile: Tile,
    /// The part of the tile that the piece may touch.
    pub scissor: Rect,
    pub nearest: i32,
    pub is_multisampled: bool,
    pub is_double_sided: bool,
    pub is_mirrored: bool,
    /// Slope-scaled depth bias: depth is lowered by this many pixels' worth of its slope.
    pub slope_bias: Option<f32>,
    /// Multiplies depth.
    pub depth_scale: f32,
    pub has_float_depth: bool,
}

/// The x, y, depth and 1/w of each of eight triangles' corners.
pub(crate) type Corners<S> = [[f32x8<S>; 4]; 3];

/// Lists the triangles that are worth setting up, so that the costly steps get full vectors, and counts them.
#[inline(always)]
pub(crate) fn cull<S: Simd>(
    simd: S,
    piece: &Piece<'_>,
    points: &[Point; MAX_VERTICES],
    rules: &Rules,
    survivors: &mut [u16; MAX_TRIANGLES + GROUP],
) -> usize {
    let total = piece.numbers.len();
    let mut count = 0;
    // The mesh's triangles run on, or are padded, so a whole group can always be read.
    for (group, indices) in piece.point_indices.as_chunks().0.iter().enumerate().take(total.div_ceil(GROUP)) {
        let corners = load_corners(simd, points, indices);
        let mut kept = Outline::of(simd, &corners, rules).may_show;
        let to_clip = needs_clipping(&corners);
        if to_clip != 0 {
            kept = (kept & !to_clip) | (to_clip & !(is_out_of_reach(&corners, &rules.scissor).to_bitmask() as u32));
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
pub(crate) fn lanes_below(count: usize) -> u32 {
    (1 << count.min(GROUP)) - 1
}

#[inline(always)]
pub(crate) fn load_corners<S: Simd>(
    simd: S,
    points: &[Point; MAX_VERTICES],
    indices: &[meshlet::Corners; GROUP],
) -> Corners<S> {
    [
        load_points(simd, |lane| &points[usize::from(indices[lane][0])]),
        load_points(simd, |lane| &points[usize::from(indices[lane][1])]),
        load_points(simd, |lane| &points[usize::from(indices[lane][2])]),
    ]
}

#[inline(always)]
pub(crate) fn needs_clipping<S: Simd>([a, b, c]: &Corners<S>) -> u32 {
    (a[2].simd_lt(0.0) | b[2].simd_lt(0.0) | c[2].simd_lt(0.0)).to_bitmask() as u32
}

/// Where eight triangles lie, and which way they face.
pub(crate) struct Outline<S: Simd> {
    pub shape: Shape<i32x8<S>>,
    pub pixels: [i32x8<S>; 4],
    pub area: f32x8<S>,
    pub is_back: mask32x8<S>,
    pub may_show: u32,
}

impl<S: Simd> Outline<S> {
    #[inline(always)]
    pub fn of(simd: S, [a, b, c]: &Corners<S>, rules: &Rules) -> Self {
        let shape: Shape<i32x8<S>> = Shape {
            x: [a[0].to_int(), b[0].to_int(), c[0].to_int()],
            y: [a[1].to_int(), b[1].to_int(), c[1].to_int()],
        };
        let reach = if rules.is_multisampled { SAMPLE_REACH } else { 0 };
        let pixels @ [left, top, right, bottom] = shape.pixels(&rules.scissor, reach);
        let area = shape.area();
        let is_back = (area * if rules.is_mirrored { -1.0 } else { 1.0 }).simd_gt(0.0);
        let has_pixels = left.simd_lt(right) & top.simd_lt(bottom);
        let is_dropped = area.simd_eq(0.0) | (is_back & mask32x8::splat(simd, !rules.is_double_sided));
        Self { shape, pixels, area, is_back, may_show: (has_pixels & !is_dropped).to_bitmask() as u32 }
    }
}
