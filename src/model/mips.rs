//! Box-filtered mip levels. Each is made from a 16-bit copy of the one above, so rounding does not add up.
//!
//! A row is passed down through the levels as soon as it is made, so the work stays in the cache whatever the size.

use alloc::vec;
use alloc::vec::Vec;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u16x32, u64x8};
use fearless_simd_macros::simd;

use super::srgb;
use crate::hints;

type Wide = [u16; 4];
/// Gets a row's level, its number and its pixels.
type TakeRow<'a> = &'a mut dyn FnMut(usize, u32, &[[u8; 4]]);

/// So many texels are halved at once, so rows are padded to a multiple.
const RUN: usize = 16;

fn half(side: u32) -> u32 {
    (side / 2).max(1)
}

/// Every level, from `pixels` on.
#[cfg(any(feature = "std", test))]
pub(crate) fn levels(size: [u32; 2], pixels: Vec<[u8; 4]>, tables: Option<&srgb::Tables>) -> Vec<Vec<[u8; 4]>> {
    let mut levels = vec![Vec::new(); size[0].max(size[1]).ilog2() as usize + 1];
    for_each_row(size, &pixels, tables, &mut |level, _, row| levels[level].extend_from_slice(row));
    levels[0] = pixels;
    levels
}

/// Calls `take` with each row of each level after the first. A level's rows come in order.
/// The pixels are RGB or RGBA. With `tables`, colour is averaged in linear light.
pub(super) fn for_each_row<const CHANNELS: usize>(
    size: [u32; 2],
    pixels: &[[u8; CHANNELS]],
    tables: Option<&srgb::Tables>,
    take: TakeRow<'_>,
) {
    let level = hints::best_simd_level();
    let sizes = core::iter::successors(Some(size), |&size| (size != [1, 1]).then(|| size.map(half)));
    let mut filters = Vec::from_iter(sizes.map(BoxFilter::new));
    // The last three rows of each level: as many as a row of the next one can cover.
    let ring = |filter: &BoxFilter| [(); 3].map(|()| vec![[0; 4]; (filter.size[0] as usize).next_multiple_of(RUN)]);
    let mut rings = Vec::from_iter(filters.iter().map(ring));
    let mut narrowed = vec![[0; 4]; half(size[0]) as usize];
    for (mut y, given) in (0..).zip(pixels.chunks_exact(size[0] as usize)) {
        dispatch!(level, simd => widen(simd, given, tables, &mut rings[0][y as usize % 3]));
        for (above, filter) in filters.iter_mut().enumerate().take(rings.len() - 1) {
            let Some(completed) = filter.completed_by(y) else { break };
            y = completed;
            let (earlier, later) = rings.split_at_mut(above + 1);
            let rows = [2 * y, 2 * y + 1, 2 * y + 2].map(|y| &earlier[above][y as usize % 3][..]);
            let row = &mut later[0][y as usize % 3];
            let narrowed = &mut narrowed[..half(filter.size[0]) as usize];
            dispatch!(level, simd => halve(simd, filter, y, rows, row));
            dispatch!(level, simd => narrow(simd, row, tables, narrowed));
            take(above + 1, y, narrowed);
        }
    }
}

#[simd]
fn widen<S: Simd, const CHANNELS: usize>(
    _simd: S,
    row: &[[u8; CHANNELS]],
    tables: Option<&srgb::Tables>,
    wide: &mut [Wide],
) {
    let widen = |byte: u8| u16::from(byte) * 257;
    let alpha = |pixel: &[u8; CHANNELS]| pixel.get(3).map_or(u16::MAX, |&alpha| widen(alpha));
    let texels = wide.iter_mut().zip(row);
    if let Some(to) = tables {
        for (texel, pixel) in texels {
            *texel = [to.decode(pixel[0]), to.decode(pixel[1]), to.decode(pixel[2]), alpha(pixel)];
        }
    } else {
        for (texel, pixel) in texels {
            *texel = [widen(pixel[0]), widen(pixel[1]), widen(pixel[2]), alpha(pixel)];
        }
    }
}

#[simd]
fn narrow<S: Simd>(_simd: S, wide: &[Wide], tables: Option<&srgb::Tables>, row: &mut [[u8; 4]]) {
    let narrow = |word: u16| word.saturating_add(128).div_euclid(257) as u8;
    if let Some(to) = tables {
        for (texel, &[r, g, b, a]) in row.iter_mut().zip(wide) {
            *texel = [to.encode(r), to.encode(g), to.encode(b), narrow(a)];
        }
    } else {
        for (byte, &word) in row.as_flattened_mut().iter_mut().zip(wide.as_flattened()) {
            *byte = narrow(word);
        }
    }
}

/// From a level of some size to the next.
struct BoxFilter {
    size: [u32; 2],
    /// For each column of the next level; empty if both sides are even.
    column_weights: Vec<[f32; 3]>,
    /// Scratch for the vertical pass, with room after it for the columns whose weight is zero.
    sums: Vec<[f32; 4]>,
}

impl BoxFilter {
    fn new(size @ [width, height]: [u32; 2]) -> Self {
        let weighted_columns = if width.is_multiple_of(2) && height.is_multiple_of(2) { 0 } else { half(width) };
        Self {
            size,
            column_weights: (0..weighted_columns).map(|x| box_weights(width, x)).collect(),
            sums: vec![[0.0; 4]; 2 * weighted_columns as usize + 1],
        }
    }

    /// The row of the next level whose area ends with row `y` of this one.
    fn completed_by(&self, y: u32) -> Option<u32> {
        let height = self.size[1];
        let first = y.checked_sub((1 + height % 2).min(height - 1))?;
        first.is_multiple_of(2).then_some(first / 2)
    }
}

/// Row `y` of the next level, from three rows from `2 * y` on. Each texel is the mean of the area that it covers.
#[simd]
fn halve<S: Simd>(simd: S, filter: &mut BoxFilter, y: u32, [upper, middle, lower]: [&[Wide]; 3], halved: &mut [Wide]) {
    let BoxFilter { size, column_weights, sums } = filter;
    if column_weights.is_empty() {
        let runs = upper.as_chunks().0.iter().zip(middle.as_chunks().0);
        for (means, (upper, middle)) in halved.as_chunks_mut::<{ RUN / 2 }>().0.iter_mut().zip(runs) {
            let [a, b] = lefts_and_rights(simd, upper);
            let [c, d] = lefts_and_rights(simd, middle);
            mean_of([a, b, c, d]).store_slice(means.as_flattened_mut());
        }
        return;
    }
    let row_weights = box_weights(size[1], y);
    let columns = upper.as_flattened().iter().zip(middle.as_flattened()).zip(lower.as_flattened());
    for (sum, ((&a, &b), &c)) in sums.as_flattened_mut().iter_mut().zip(columns) {
        *sum = weighted([a.into(), b.into(), c.into()], row_weights);
    }
    for ((texel, sums), &weights) in halved.iter_mut().zip(sums.windows(3).step_by(2)).zip(&*column_weights) {
        let mean = |channel: usize| weighted([sums[0][channel], sums[1][channel], sums[2][channel]], weights);
        // Adding 2^23 leaves the nearest whole number in the low bits.
        *texel = core::array::from_fn(|channel| (mean(channel) + 8_388_608.0).to_bits() as u16);
    }
}

#[inline(always)]
fn lefts_and_rights<S: Simd>(simd: S, run: &[Wide; RUN]) -> [u16x32<S>; 2] {
    let (first, second) = run.as_flattened().split_at(2 * RUN);
    let first: u64x8<S> = u16x32::from_slice(simd, first).bitcast();
    let (lefts, rights) = first.deinterleave(u16x32::from_slice(simd, second).bitcast::<u64x8<S>>());
    [lefts.bitcast(), rights.bitcast()]
}

/// What the weights of even sides come to, halves going to the even side. The low bits are summed apart, so none overflows.
#[inline(always)]
fn mean_of<S: Simd>([a, b, c, d]: [u16x32<S>; 4]) -> u16x32<S> {
    let low = (a & 3) + (b & 3) + (c & 3) + (d & 3);
    let floor = (a >> 2) + (b >> 2) + (c >> 2) + (d >> 2) + (low >> 2);
    floor + (((low & 3) + (floor & 1) + 1) >> 2)
}

#[inline(always)]
fn weighted([a, b, c]: [f32; 3], weights: [f32; 3]) -> f32 {
    a * weights[0] + b * weights[1] + c * weights[2]
}

/// The shares that three texels along a side, from `2 * index` on, have of texel `index` of the next level.
pub(crate) fn box_weights(side: u32, index: u32) -> [f32; 3] {
    match side {
        1 => [1.0, 0.0, 0.0],
        _ if side.is_multiple_of(2) => [0.5, 0.5, 0.0],
        _ => [side / 2 - index, side / 2, index + 1].map(|share| share as f32 / side as f32),
    }
}
