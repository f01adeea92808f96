//! Anisotropic filtering by footprint assembly: a pixel's long footprint is covered by a row of bilinear taps.
//! They are shared out between the two nearest mip levels, which costs half as much as making each trilinear.
//!
//! The taps of a batch are queued a vector at a time and looked up together. A lane that needs fewer than its
//! neighbours gives the rest no weight, so its result does not depend on them, or on the width of a vector.
//! `shaders/anisotropic.hlsl` takes the same taps on a GPU.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;

use super::address::{WHOLE_LEVEL, level_of};
use super::filter::{filter_evenly, without_absent_alpha};
use super::{Channels, Lanes, Sampled, Scratch, read, vectors, write};
use crate::lanes::{BATCH, MipLevel};
use crate::model::{Filter, Texture};

/// A footprint that is up to this many times as long as it is wide takes one tap.
const ROUND: f32 = 2.0;
const MOST_RATIO: f32 = Filter::MOST_ANISOTROPY as f32;
/// A tap fades out over twice its width, so those of a row may lie further apart than that width.
const TAPS_PER_WIDTH: f32 = 2.0 / 3.0;

const LAST_LEVEL: f32 = Texture::MAX_SIDE.ilog2() as f32;

/// The change in u and v toward the right, and downward.
pub(super) type Gradients<'a> = [[&'a [f32]; 2]; 2];

pub(super) fn filter(
    level: Level,
    scratch: &mut Scratch,
    sampled: Sampled<'_>,
    uv: [&[f32]; 2],
    gradients: Gradients<'_>,
    rgba: Channels<'_>,
) {
    let mut levels = [0.0; BATCH];
    let levels = &mut levels[..uv[0].len()];
    if dispatch!(level, simd => choose_round_levels(simd, sampled.texture, gradients, levels)) {
        return filter_evenly(level, scratch, sampled, uv, MipLevel::Exact(levels), rgba);
    }
    let mut sums = without_absent_alpha(sampled.texture, rgba);
    sums.iter_mut().flatten().for_each(|lanes| lanes.fill(0.0));
    let mut queues = scratch.tap_queues.take().unwrap_or_else(|| Box::new([Queue::EMPTY; 2]));
    let mut lookup = Lookup { level, scratch, sampled, sums };
    dispatch!(level, simd => take_taps(simd, &mut lookup, &mut queues, uv, gradients));
    scratch.tap_queues = Some(queues);
}

/// The parallelogram of texels that each pixel of a vector covers.
struct Footprint<S: Simd> {
    /// The longer side, in uv.
    axis: [S::f32s; 2],
    length_squared: S::f32s,
    area: S::f32s,
    /// False wherever there is a NaN.
    is_long: S::mask32s,
}

impl<S: Simd> Footprint<S> {
    #[inline(always)]
    fn at(simd: S, [width, height]: [f32; 2], [dx, dy]: Gradients<'_>, at: usize) -> Self {
        let dx: [S::f32s; 2] = [read(simd, dx[0], at), read(simd, dx[1], at)];
        let dy: [S::f32s; 2] = [read(simd, dy[0], at), read(simd, dy[1], at)];
        let right = [dx[0] * width, dx[1] * height];
        let down = [dy[0] * width, dy[1] * height];
        let right_squared = right[0] * right[0] + right[1] * right[1];
        let down_squared = down[0] * down[0] + down[1] * down[1];
        let is_wide = right_squared.simd_gt(down_squared);
        let length_squared = is_wide.select(right_squared, down_squared);
        let area = (right[0] * down[1] - right[1] * down[0]).abs();
        // No tap is narrower than a texel, and those that are wider than the image are all alike.
        let longest = MOST_RATIO * width.max(height);
        let is_minified = length_squared.simd_gt(ROUND * ROUND) & length_squared.simd_lt(longest * longest);
        Self {
            axis: [is_wide.select(dx[0], dy[0]), is_wide.select(dx[1], dy[1])],
            length_squared,
            area,
            is_long: length_squared.simd_gt(area * ROUND) & is_minified,
        }
    }
}

/// For taps of this squared width.
#[inline(always)]
fn mip_level<S: Simd>(width_squared: S::f32s) -> S::f32s {
    level_of::<S>(width_squared.bitcast(), Texture::MAX_SIDE.ilog2()).to_float::<S::f32s>() * (1.0 / WHOLE_LEVEL as f32)
}

/// Gives up, with `false`, at the first footprint that is long.
#[simd]
fn choose_round_levels<S: Simd>(simd: S, texture: &Texture, gradients: Gradients<'_>, levels: &mut [f32]) -> bool {
    let size = texture.size(0).map(|side| side as f32);
    for at in vectors::<S>(levels.len()) {
        let footprint = Footprint::at(simd, size, gradients, at);
        if footprint.is_long.any_true() {
            return false;
        }
        write(mip_level::<S>(footprint.length_squared), levels, at);
    }
    true
}

/// The taps of a vector's pixels. A round footprint has none.
struct Row<S: Simd> {
    count: S::f32s,
    level: S::f32s,
    /// From one to the next, in uv.
    step: [S::f32s; 2],
}

impl<S: Simd> Row<S> {
    /// As a footprint grows long its taps part and narrow by degrees, so no seam shows where that starts.
    #[inline(always)]
    fn over(simd: S, Footprint { axis, length_squared, area, is_long }: Footprint<S>) -> Self {
        let zero = S::f32s::splat(simd, 0.0);
        let one = S::f32s::splat(simd, 1.0);
        let whole_ratio = (length_squared / area).min(length_squared.sqrt()).min(MOST_RATIO);
        let ratio = is_long.select(whole_ratio.min((whole_ratio - ROUND) * 2.0 + 1.0).max(1.0), one);
        let count = is_long.select((ratio * TAPS_PER_WIDTH).ceil().max(2.0), zero);
        let width = one / ratio;
        let spacing = (one / count).min((one - width) / (count - 1.0));
        Self {
            count,
            level: mip_level::<S>(length_squared * width * width),
            step: [is_long.select(axis[0] * spacing, zero), is_long.select(axis[1] * spacing, zero)],
        }
    }
}

struct Lookup<'a, 'b> {
    level: Level,
    scratch: &'a mut Scratch,
    sampled: Sampled<'a>,
    sums: Channels<'b>,
}

/// Taps that are yet to be looked up.
#[repr(C, align(64))]
pub(super) struct Queue {
    uv: [Lanes<f32>; 2],
    levels: Lanes<f32>,
    weights: Lanes<f32>,
    texels: [Lanes<f32>; 4],
    /// For each vector, the lane at which its pixels start.
    owners: [u8; BATCH / 4],
    length: usize,
}

#[simd]
fn take_taps<S: Simd>(
    simd: S,
    lookup: &mut Lookup<'_, '_>,
    queues: &mut [Queue; 2],
    uv: [&[f32]; 2],
    gradients: Gradients<'_>,
) {
    let size = lookup.sampled.texture.size(0).map(|side| side as f32);
    let zero = S::f32s::splat(simd, 0.0);
    // A batch reads two mip levels if any of its lanes does, so the two kinds of tap are kept apart.
    let [trilinear, bilinear] = queues;
    for at in vectors::<S>(uv[0].len()) {
        let centre: [S::f32s; 2] = [read(simd, uv[0], at), read(simd, uv[1], at)];
        let footprint = Footprint::at(simd, size, gradients, at);
        if !footprint.is_long.all_true() {
            let weight = footprint.is_long.select(zero, zero + 1.0);
            trilinear.push(simd, lookup, at, centre, mip_level::<S>(footprint.length_squared), weight);
        }
        if !footprint.is_long.any_true() {
            continue;
        }
        let Row { count, level, step } = Row::over(simd, footprint);
        let weight = (zero + 1.0) / count.max(1.0);
        let mut tap = zero;
        while count.simd_gt(tap).any_true() {
            let offset = tap - (count - 1.0) * 0.5;
            let place = [centre[0] + step[0] * offset, centre[1] + step[1] * offset];
            let whole_level = (level + (tap + 0.5) * weight).floor();
            bilinear.push(simd, lookup, at, place, whole_level, count.simd_gt(tap).select(weight, zero));
            tap += 1.0;
        }
    }
    trilinear.flush(lookup);
    bilinear.flush(lookup);
}

impl Queue {
    const EMPTY: Self = {
        let lanes = [0.0; BATCH];
        Self { uv: [lanes; 2], levels: lanes, weights: lanes, texels: [lanes; 4], owners: [0; BATCH / 4], length: 0 }
    };

    #[inline(always)]
    fn push<S: Simd>(
        &mut self,
        _: S,
        lookup: &mut Lookup<'_, '_>,
        owner: usize,
        uv: [S::f32s; 2],
        level: S::f32s,
        weight: S::f32s,
    ) {
        if self.length == BATCH {
            self.flush(lookup);
        }
        let at = self.length;
        write(uv[0], &mut self.uv[0], at);
        write(uv[1], &mut self.uv[1], at);
        // A tap with no weight reads the smallest level, which stays in the cache.
        write(weight.simd_gt(0.0).select(level, weight + LAST_LEVEL), &mut self.levels, at);
        write(weight, &mut self.weights, at);
        self.owners[at / S::f32s::LEN] = owner as u8;
        self.length += S::f32s::LEN;
    }

    #[inline(never)]
    fn flush(&mut self, Lookup { level, scratch, sampled, sums }: &mut Lookup<'_, '_>) {
        if self.length == 0 {
            return;
        }
        let padded = self.length.next_multiple_of(16);
        let mut texels = self.texels.each_mut().map(|lanes| Some(&mut lanes[..padded]));
        texels.iter_mut().zip(&*sums).filter(|(_, sum)| sum.is_none()).for_each(|(unwanted, _)| *unwanted = None);
        let uv = self.uv.each_ref().map(|lanes| &lanes[..padded]);
        filter_evenly(*level, scratch, *sampled, uv, MipLevel::Exact(&self.levels[..padded]), texels);
        dispatch!(*level, simd => accumulate(simd, self, sums));
        self.length = 0;
    }
}

#[simd]
fn accumulate<S: Simd>(simd: S, queue: &Queue, sums: &mut Channels<'_>) {
    for (sums, texels) in sums.iter_mut().zip(&queue.texels) {
        let Some(sums) = sums else { continue };
        for (at, &owner) in vectors::<S>(queue.length).zip(&queue.owners) {
            let weighted = read::<S, S::f32s>(simd, texels, at) * read::<S, S::f32s>(simd, &queue.weights, at);
            write(read::<S, S::f32s>(simd, sums, owner.into()) + weighted, sums, owner.into());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Encoding, Sampler};

    #[test]
    fn a_lane_does_not_depend_on_its_batch_or_the_vectors_width() {
        let mut random = fastrand::Rng::with_seed(1);
        let pixels = Vec::from_iter((0..64 * 32).map(|_| random.u32(..).to_le_bytes()));
        let texture = Texture::new(64, 32, &pixels, Encoding::Srgb).unwrap();
        let sampled =
            Sampled { texture: &texture, sampler: Sampler { filter: Filter::Anisotropic, ..Sampler::default() } };
        let mut number = || match random.u8(..40) {
            0 => f32::NAN,
            1 => f32::INFINITY,
            2 => 0.0,
            _ => (random.f32() - 0.5) * random.f32().powi(3),
        };
        let operands = [(); 6].map(|()| [(); BATCH].map(|()| number()));
        let look_up = |level, [u, v, a, b, c, d]: [&[f32]; 6]| {
            let mut red = vec![9.0; u.len()];
            filter(
                level,
                &mut Scratch::default(),
                sampled,
                [u, v],
                [[a, b], [c, d]],
                [Some(&mut red), None, None, None],
            );
            red
        };
        let together = look_up(Level::new(), operands.each_ref().map(|lanes| &lanes[..]));
        for (lane, expected) in together.into_iter().enumerate() {
            let alone = operands.each_ref().map(|lanes| [lanes[lane]; 16]);
            let actual = look_up(Level::baseline(), alone.each_ref().map(|lanes| &lanes[..]))[0];
            assert!((0.0..1.001).contains(&actual) && actual == expected, "lane {lane}: {actual} and {expected}");
        }
    }
}
