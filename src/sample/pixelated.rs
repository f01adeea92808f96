//! The nearest texel where an image is magnified, and trilinear filtering where it is not.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;

use super::address::squared_length;
use super::filter::filter_evenly;
use super::{Channels, Lanes, Sampled, Scratch, read, vectors, write};
use crate::lanes::{BATCH, MipLevel};

pub(super) fn filter(
    level: Level,
    scratch: &mut Scratch,
    sampled: Sampled<'_>,
    uv: [&[f32]; 2],
    wanted: MipLevel<'_>,
    rgba: Channels<'_>,
) {
    let size = sampled.texture.size(0).map(|side| side as f32);
    let mut snapped = [[0.0; BATCH]; 2];
    dispatch!(level, simd => snap(simd, size, uv, wanted, &mut snapped));
    filter_evenly(level, scratch, sampled, snapped.each_ref().map(|lanes| &lanes[..uv[0].len()]), wanted, rgba);
}

/// Moves each magnified lane to the centre of its texel, where a bilinear lookup reads no other.
#[simd]
fn snap<S: Simd>(simd: S, size: [f32; 2], uv: [&[f32]; 2], wanted: MipLevel<'_>, snapped: &mut [Lanes<f32>; 2]) {
    let [width, height] = size;
    for at in vectors::<S>(uv[0].len()) {
        let is_minified = match wanted {
            MipLevel::Zero => S::mask32s::splat(simd, false),
            MipLevel::Exact(levels) => read::<S, S::f32s>(simd, levels, at).simd_gt(0.0),
            MipLevel::Gradients { dx, dy } => {
                squared_length::<S>(simd, dx, at, width, height).simd_gt(1.0)
                    | squared_length::<S>(simd, dy, at, width, height).simd_gt(1.0)
            }
        };
        for ((given, snapped), side) in uv.into_iter().zip(&mut *snapped).zip(size) {
            let given: S::f32s = read(simd, given, at);
            write(is_minified.select(given, ((given * side).floor() + 0.5) / side), snapped, at);
        }
    }
}
