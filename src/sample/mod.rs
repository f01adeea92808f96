//! Reads textures and shadow maps on the CPU, for a batch of lanes at a time.
//!
//! Every lookup has three passes: addresses in vectors, a plain loop that copies the texels, and filtering in vectors.
//! Hardware gathers are no faster than that loop, and it keeps many cache misses in flight at once.

mod address;
mod filter;
mod shadow;

pub(crate) use filter::{filter, gather, load, unpack};
pub(crate) use shadow::{DEPTH_ONE, ShadowLayer, ShadowMaps, compare};

use fearless_simd::prelude::*;

use crate::lanes::BATCH;

/// One value for each lane of a batch.
type Lanes<T> = [T; BATCH];

/// The vector that starts at lane `at`.
#[inline(always)]
fn read<S: Simd, V: SimdBase<S>>(simd: S, lanes: &[V::Element], at: usize) -> V {
    V::from_slice(simd, &lanes[at..at + V::LEN])
}

#[inline(always)]
fn write<S: Simd, V: SimdBase<S>>(vector: V, lanes: &mut [V::Element], at: usize) {
    vector.store_slice(&mut lanes[at..at + V::LEN]);
}

/// Holds each lane between 0 and `most`. NaN gives 0 on every CPU, which `max` does not promise.
#[inline(always)]
fn confine<S: Simd>(value: S::f32s, most: S::f32s) -> S::f32s {
    value.simd_gt(0.0).select(value, S::f32s::splat(value.token(), 0.0)).min(most)
}

/// The 2x2 texels around each lane's point.
struct Footprints {
    /// The index of the top left texel, and of the one below it.
    top: Lanes<i32>,
    bottom: Lanes<i32>,
    /// Each of those texels with its neighbour to the right.
    top_pairs: Lanes<[u32; 2]>,
    bottom_pairs: Lanes<[u32; 2]>,
}

impl Footprints {
    fn fetch(&mut self, texels: &[u32], count: usize) {
        let Some(last) = texels.len().checked_sub(2) else { return };
        let pair = |index: i32| {
            let index = index as u32 as usize;
            if index <= last { [texels[index], texels[index + 1]] } else { [0; 2] }
        };
        for lane in 0..count.min(BATCH) {
            self.top_pairs[lane] = pair(self.top[lane]);
            self.bottom_pairs[lane] = pair(self.bottom[lane]);
        }
    }

    /// Top left, top right, bottom left and bottom right.
    #[inline(always)]
    fn texels<S: Simd>(&self, simd: S, at: usize) -> [S::u32s; 4] {
        let (top, bottom) = (self.top_pairs.as_flattened(), self.bottom_pairs.as_flattened());
        let second = 2 * at + S::u32s::LEN;
        let top = read::<S, S::u32s>(simd, top, 2 * at).deinterleave(read::<S, S::u32s>(simd, top, second));
        let bottom = read::<S, S::u32s>(simd, bottom, 2 * at).deinterleave(read::<S, S::u32s>(simd, bottom, second));
        [top.0, top.1, bottom.0, bottom.1]
    }
}

/// Working memory for lookups, kept because clearing it for each would cost as much as a short one.
pub(crate) struct Scratch {
    footprints: Footprints,
    /// How far each point lies from its top left texel toward the next, across and down.
    fractions: [Lanes<i32>; 2],
    /// Wrapped into 0..=1.
    uv: [Lanes<f32>; 2],
    level: Lanes<i32>,
    /// The share of the next smaller mip level.
    level_fraction: Lanes<f32>,
}

impl Default for Scratch {
    fn default() -> Self {
        let (whole, pairs) = ([0; BATCH], [[0; 2]; BATCH]);
        Self {
            footprints: Footprints { top: whole, bottom: whole, top_pairs: pairs, bottom_pairs: pairs },
            fractions: [whole; 2],
            uv: [[0.0; BATCH]; 2],
            level: whole,
            level_fraction: [0.0; BATCH],
        }
    }
}
