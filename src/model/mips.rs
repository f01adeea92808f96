//! Box-filtered mip levels. Each is made from a 16-bit copy of the one above, so rounding does not add up.

use alloc::vec::Vec;

use super::srgb;

type Wide = [u16; 4];

fn half(side: u32) -> u32 {
    (side / 2).max(1)
}

/// Calls `take` with the number and the pixels of each level after the first. With `tables`, colour is averaged in
/// linear light.
pub(crate) fn for_each_level(
    mut size: [u32; 2],
    pixels: &[[u8; 4]],
    tables: Option<&srgb::Tables>,
    mut take: impl FnMut(usize, &[[u8; 4]]),
) {
    let widen = |byte: u8| u16::from(byte) * 257;
    let narrow = |wide: u16| ((u32::from(wide) + 128) / 257) as u8;
    let (mut above, mut narrowed) = (Vec::new(), Vec::new());
    for level in 1..=size[0].max(size[1]).ilog2() as usize {
        above = match tables {
            _ if level > 1 => halve(size, &above, |texel| texel),
            Some(to) => halve(size, pixels, |[r, g, b, a]| [to.decode(r), to.decode(g), to.decode(b), widen(a)]),
            None => halve(size, pixels, |texel| texel.map(widen)),
        };
        narrowed.clear();
        match tables {
            Some(to) => {
                narrowed.extend(above.iter().map(|&[r, g, b, a]| [to.encode(r), to.encode(g), to.encode(b), narrow(a)]))
            }
            None => narrowed.extend(above.iter().map(|texel| texel.map(narrow))),
        }
        take(level, &narrowed);
        size = size.map(half);
    }
}

/// The next level: each texel is the mean of the area that it covers.
fn halve<T: Copy>([width, height]: [u32; 2], texels: &[T], widen: impl Fn(T) -> Wide) -> Vec<Wide> {
    let mut level = Vec::with_capacity(half(width) as usize * half(height) as usize);
    if width.is_multiple_of(2) && height.is_multiple_of(2) {
        for rows in texels.chunks_exact(2 * width as usize) {
            let (upper, lower) = rows.as_chunks().0.split_at(width as usize / 2);
            level.extend(
                upper.iter().zip(lower).map(|(&[a, b], &[c, d])| mean_of([widen(a), widen(b), widen(c), widen(d)])),
            );
        }
        return level;
    }
    let columns = Vec::from_iter((0..half(width)).map(|x| box_weights(width, x)));
    // With room for the taps that have no weight.
    let mut sums = alloc::vec![[0.0f32; 4]; width as usize + 2];
    for y in 0..half(height) {
        let row = |tap: u32| &texels[(2 * y + tap).min(height - 1) as usize * width as usize..][..width as usize];
        let weights = box_weights(height, y);
        for (((sum, &a), &b), &c) in sums.iter_mut().zip(row(0)).zip(row(1)).zip(row(2)) {
            *sum = weighted_sum([to_floats(widen(a)), to_floats(widen(b)), to_floats(widen(c))], weights);
        }
        level.extend(columns.iter().enumerate().map(|(x, &weights)| {
            let mean = weighted_sum([sums[2 * x], sums[2 * x + 1], sums[2 * x + 2]], weights);
            // Adding 2^23 leaves the nearest whole number in the low bits.
            mean.map(|channel| (channel + 8_388_608.0).to_bits() as u16)
        }));
    }
    level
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
fn to_floats(texel: Wide) -> [f32; 4] {
    texel.map(f32::from)
}

#[inline(always)]
fn weighted_sum([a, b, c]: [[f32; 4]; 3], weights: [f32; 3]) -> [f32; 4] {
    core::array::from_fn(|at| a[at] * weights[0] + b[at] * weights[1] + c[at] * weights[2])
}

/// The shares that three texels along a side, from `2 * index` on, have of texel `index` of the next level.
fn box_weights(side: u32, index: u32) -> [f32; 3] {
    match side {
        1 => [1.0, 0.0, 0.0],
        _ if side.is_multiple_of(2) => [0.5, 0.5, 0.0],
        _ => [side / 2 - index, side / 2, index + 1].map(|share| share as f32 / side as f32),
    }
}
