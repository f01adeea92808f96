//! Works out a pixel program's inputs at a triangle's fragments.

use core::ops::Range;

use fearless_simd::prelude::*;

use super::fragments::{Fragments, PLACE_MASK};
use super::project::{Point, SUBPIXELS};
use crate::frame::Stages;
use crate::frame::signature::{INSTANCE, IS_FRONT, PIXEL_INSTANCE, PIXEL_X, PIXEL_Y};
use crate::lanes::Row;

/// What is the same for all triangles of a surface in a tile.
pub(super) struct Interpolator<'a> {
    pub stages: &'a Stages,
    pub fragments: &'a Fragments,
    /// The results of the vertex program.
    pub vertex_rows: &'a [Row],
    /// The picture's, in pixels: hooks count rows from the bottom.
    pub height: f32,
}

pub(super) struct Triangle<'a> {
    pub points: [Point; 3],
    /// Each corner's lane among the vertex program's results.
    pub lanes: [u8; 3],
    pub instance: &'a [u32; INSTANCE],
    pub is_back: bool,
}

impl Interpolator<'_> {
    /// Fills `rows` from `lane` on, for these fragments. Whole vectors are written, so some lanes past them too.
    #[inline(always)]
    pub fn fill<S: Simd>(
        &self,
        simd: S,
        triangle: &Triangle<'_>,
        range: Range<usize>,
        rows: &mut [Row],
        mut lane: usize,
    ) {
        let tile = &self.fragments.tile;
        let [values, rights, downs] = &self.stages.sources;
        let (value_rows, rows) = rows.split_at_mut(values.len());
        let (right_rows, rows) = rows.split_at_mut(rights.len());
        let (down_rows, rows) = rows.split_at_mut(downs.len());
        let other_inputs = &self.stages.pixel.inputs()[values.len() + rights.len() + downs.len()..];
        let [a, b, c] = triangle.points;

        let mut first = range.start;
        while first < range.end {
            let fragments = S::i32s::from_slice(simd, &self.fragments.padded()[first..first + S::i32s::LEN]);
            let column = (fragments & (tile.side() as i32 - 1)) + tile.area.left;
            let row = ((fragments & PLACE_MASK) >> tile.shift) + tile.area.top;
            let (x, y) = (column.to_float::<S::f32s>() + 0.5, row.to_float::<S::f32s>() + 0.5);

            // Each corner's weight is the area that the pixel makes with the other two, over its own w. That holds
            // for corners behind the eye too, so clipping has no part in it.
            let (centre_x, centre_y) = (x * SUBPIXELS as f32, y * SUBPIXELS as f32);
            let (ax, bx, cx) = (centre_x - a.x, centre_x - b.x, centre_x - c.x);
            let (ay, by, cy) = (centre_y - a.y, centre_y - b.y, centre_y - c.y);
            let of_b = (cx * ay - cy * ax) * b.inverse_w;
            let of_c = (ax * by - ay * bx) * c.inverse_w;
            let scale = ((bx * cy - by * cx) * a.inverse_w + of_b + of_c).recip();
            let weights = [of_b * scale, of_c * scale];
            self.mix::<S, true>(triangle, weights, values, value_rows, lane);

            if !rights.is_empty() {
                let slopes = [(b.y - c.y) * a.inverse_w, (c.y - a.y) * b.inverse_w, (a.y - b.y) * c.inverse_w];
                self.mix::<S, false>(triangle, weight_slopes::<S>(slopes, weights, scale), rights, right_rows, lane);
            }
            if !downs.is_empty() {
                let slopes = [(c.x - b.x) * a.inverse_w, (a.x - c.x) * b.inverse_w, (b.x - a.x) * c.inverse_w];
                self.mix::<S, false>(triangle, weight_slopes::<S>(slopes, weights, scale), downs, down_rows, lane);
            }

            for (row, &input) in rows.iter_mut().zip(other_inputs) {
                let value: S::u32s = match input {
                    ..PIXEL_X => S::u32s::splat(simd, triangle.instance[input - PIXEL_INSTANCE]),
                    PIXEL_X => x.bitcast(),
                    PIXEL_Y => (-y + self.height).bitcast(),
                    IS_FRONT.. => S::u32s::splat(simd, if triangle.is_back { 0 } else { !0 }),
                };
                value.store_slice(&mut row.0[lane..lane + S::u32s::LEN]);
            }
            first += S::i32s::LEN;
            lane += S::i32s::LEN;
        }
    }

    /// Weighs how the second and third corners differ from the first; a value, unlike a slope, starts from it.
    #[inline(always)]
    fn mix<S: Simd, const IS_VALUE: bool>(
        &self,
        triangle: &Triangle<'_>,
        weights: [S::f32s; 2],
        sources: &[usize],
        rows: &mut [Row],
        lane: usize,
    ) {
        let (simd, [first, second, third]) = (weights[0].token(), triangle.lanes);
        for (row, &source) in rows.iter_mut().zip(sources) {
            let corners = &self.vertex_rows[source].0;
            let a = S::f32s::splat(simd, f32::from_bits(corners[usize::from(first)]));
            let b = S::f32s::splat(simd, f32::from_bits(corners[usize::from(second)]));
            let c = S::f32s::splat(simd, f32::from_bits(corners[usize::from(third)]));
            let change = (b - a) * weights[0] + (c - a) * weights[1];
            let value = if IS_VALUE { a + change } else { change };
            value.bitcast::<S::u32s>().store_slice(&mut row.0[lane..lane + S::u32s::LEN]);
        }
    }
}

/// How the weights change from one pixel to the next, given how the three terms do for each subpixel.
#[inline(always)]
fn weight_slopes<S: Simd>(terms: [f32; 3], weights: [S::f32s; 2], scale: S::f32s) -> [S::f32s; 2] {
    let (total, scale) = (terms[0] + terms[1] + terms[2], scale * -SUBPIXELS as f32);
    [(weights[0] * total - terms[1]) * scale, (weights[1] * total - terms[2]) * scale]
}
