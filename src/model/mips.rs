//! Box-filtered mip levels. Each is made from a 16-bit copy of the one above, so rounding does not add up.
//!
//! A row is passed down through the levels as soon as it is made, so the work stays in the cache whatever the size.

use alloc::vec;
use alloc::vec::Vec;

use super::srgb;

type Wide = [u16; 4];

fn half(side: u32) -> u32 {
    (side / 2).max(1)
}

/// Every level, from `pixels` on.
#[cfg(any(feature = "std", test))]
pub(crate) fn levels(size: [u32; 2], pixels: Vec<[u8; 4]>, tables: Option<&srgb::Tables>) -> Vec<Vec<[u8; 4]>> {
    let mut levels = vec![Vec::new(); size[0].max(size[1]).ilog2() as usize + 1];
    for_each_row(size, &pixels, tables, |level, _, row| levels[level].extend_from_slice(row));
    levels[0] = pixels;
    levels
}

/// Calls `take` with the level, the number and the pixels of each row of each level after the first. A level's rows
/// come in order. With `tables`, colour is averaged in linear light.
pub(super) fn for_each_row(
    size: [u32; 2],
    pixels: &[[u8; 4]],
    tables: Option<&srgb::Tables>,
    mut take: impl FnMut(usize, u32, &[[u8; 4]]),
) {
    let widen = |byte: u8| u16::from(byte) * 257;
    let sizes = core::iter::successors(Some(size), |&size| (size != [1, 1]).then(|| size.map(half)));
    let mut filters = Vec::from_iter(sizes.map(BoxFilter::new));
    // The last three rows of each level: as many as a row of the next one can cover.
    let ring = |filter: &BoxFilter| [(); 3].map(|()| vec![[0; 4]; filter.size[0] as usize]);
    let mut rings = Vec::from_iter(filters[1..].iter().map(ring));
    let mut narrowed = vec![[0; 4]; half(size[0]) as usize];
    let first_level = |y: u32| &pixels[y.min(size[1] - 1) as usize * size[0] as usize..][..size[0] as usize];
    for mut y in 0..size[1] {
        for (above, filter) in filters.iter_mut().enumerate().take(rings.len()) {
            let Some(completed) = filter.completed_by(y) else { break };
            y = completed;
            let taps = [2 * y, 2 * y + 1, 2 * y + 2];
            let (earlier, later) = rings.split_at_mut(above);
            let row = &mut later[0][y as usize % 3];
            match (earlier.last(), tables) {
                (Some(ring), _) => filter.halve(y, taps.map(|y| &ring[y as usize % 3][..]), |texel| texel, row),
                (None, None) => filter.halve(y, taps.map(first_level), |texel| texel.map(widen), row),
                (None, Some(to)) => {
                    let decode = |[r, g, b, a]: [u8; 4]| [to.decode(r), to.decode(g), to.decode(b), widen(a)];
                    filter.halve(y, taps.map(first_level), decode, row);
                }
            }
            narrow(row, tables, &mut narrowed);
            take(above + 1, y, &narrowed[..row.len()]);
        }
    }
}

fn narrow(wide: &[Wide], tables: Option<&srgb::Tables>, row: &mut [[u8; 4]]) {
    let narrow = |word: u16| ((u32::from(word) + 128) / 257) as u8;
    match tables {
        Some(to) => {
            let encode = |[r, g, b, a]: Wide| [to.encode(r), to.encode(g), to.encode(b), narrow(a)];
            row.iter_mut().zip(wide).for_each(|(texel, &wide)| *texel = encode(wide));
        }
        None => row.as_flattened_mut().iter_mut().zip(wide.as_flattened()).for_each(|(to, &word)| *to = narrow(word)),
    }
}

/// From a level of some size to the next.
struct BoxFilter {
    size: [u32; 2],
    /// For each column of the next level; empty if both sides are even.
    column_weights: Vec<[f32; 3]>,
    /// Scratch for the vertical pass, with zeros after it for the columns whose weight is zero.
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

    /// Row `y` of the next level, from three rows from `2 * y` on. Each texel is the mean of the area that it covers.
    #[inline(never)]
    fn halve<T: Copy>(&mut self, y: u32, rows: [&[T]; 3], widen: impl Fn(T) -> Wide, halved: &mut [Wide]) {
        let [upper, middle, lower] = rows;
        if self.column_weights.is_empty() {
            let squares = upper.as_chunks().0.iter().zip(middle.as_chunks().0);
            for (texel, (&[a, b], &[c, d])) in halved.iter_mut().zip(squares) {
                *texel = mean_of([widen(a), widen(b), widen(c), widen(d)]);
            }
            return;
        }
        let row_weights = box_weights(self.size[1], y);
        for (((sum, &a), &b), &c) in self.sums.iter_mut().zip(upper).zip(middle).zip(lower) {
            let [a, b, c] = [widen(a), widen(b), widen(c)];
            *sum = core::array::from_fn(|at| weighted([a[at].into(), b[at].into(), c[at].into()], row_weights));
        }
        for ((texel, sums), &weights) in
            halved.iter_mut().zip(self.sums.windows(3).step_by(2)).zip(&self.column_weights)
        {
            let mean = |channel: usize| weighted([sums[0][channel], sums[1][channel], sums[2][channel]], weights);
            // Adding 2^23 leaves the nearest whole number in the low bits.
            *texel = core::array::from_fn(|channel| (mean(channel) + 8_388_608.0).to_bits() as u16);
        }
    }
}

/// What the weights of even sides come to, halves going to the even side, without floats.
#[inline(always)]
fn mean_of([a, b, c, d]: [Wide; 4]) -> Wide {
    core::array::from_fn(|at| {
        let sum = u32::from(a[at]) + u32::from(b[at]) + u32::from(c[at]) + u32::from(d[at]);
        ((sum + 1 + (sum >> 2 & 1)) >> 2) as u16
    })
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
