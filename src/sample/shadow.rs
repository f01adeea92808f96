//! Shadow maps, and the filtered depth comparison.

use alloc::vec::Vec;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;

use super::{Scratch, confine, read, write};

/// The integer depth of the near plane. The far plane's is 0.
pub(crate) const DEPTH_ONE: f32 = (1 << 30) as f32;

/// The layers of the shadow texture, each a square of depths in rows.
#[derive(Default)]
pub(crate) struct ShadowMaps {
    pub depths: Vec<u32>,
    pub layers: Vec<ShadowLayer>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ShadowLayer {
    pub first_texel: u32,
    pub size: u32,
}

/// The share of the four texels around each point that is no nearer to the light than `depth`.
pub(crate) fn compare(
    level: Level,
    scratch: &mut Scratch,
    maps: &ShadowMaps,
    (texel, layer): ([&[f32]; 2], &[i32]),
    depth: &[f32],
    lit: &mut [f32],
) {
    dispatch!(level, simd => compare_with(simd, scratch, maps, (texel, layer), depth, lit));
}

#[simd]
fn compare_with<S: Simd>(
    simd: S,
    scratch: &mut Scratch,
    maps: &ShadowMaps,
    ([x, y], layers): ([&[f32]; 2], &[i32]),
    depth: &[f32],
    lit: &mut [f32],
) {
    let layer = |lane: usize| maps.layers[(layers[lane] as u32 as usize).min(maps.layers.len() - 1)];
    for at in (0..lit.len()).step_by(S::f32s::LEN) {
        let (first_texel, size) = if read::<S, S::i32s>(simd, layers, at).simd_eq(layers[at]).all_true() {
            (S::i32s::splat(simd, layer(at).first_texel as i32), S::i32s::splat(simd, layer(at).size as i32))
        } else {
            let first_texel = S::i32s::from_fn(simd, |lane| layer(at + lane).first_texel as i32);
            (first_texel, S::i32s::from_fn(simd, |lane| layer(at + lane).size as i32))
        };
        let last = size.to_float::<S::f32s>() - 1.01;
        let x = confine::<S>(read::<S, S::f32s>(simd, x, at) - 0.5, last);
        let y = confine::<S>(read::<S, S::f32s>(simd, y, at) - 0.5, last);
        let top = first_texel + y.to_int::<S::i32s>() * size + x.to_int::<S::i32s>();
        write(top, &mut scratch.footprints.top, at);
        write(top + size, &mut scratch.footprints.bottom, at);
        write(x - x.floor(), &mut scratch.uv[0], at);
        write(y - y.floor(), &mut scratch.uv[1], at);
    }
    scratch.footprints.fetch(&maps.depths, lit.len());

    let one = S::f32s::splat(simd, 1.0);
    for at in (0..lit.len()).step_by(S::f32s::LEN) {
        let depth: S::i32s = (confine::<S>(read(simd, depth, at), one) * DEPTH_ONE).to_int();
        let [a, b, c, d] = scratch.footprints.texels(simd, at);
        let (a, b, c, d) = (passes::<S>(depth, a), passes::<S>(depth, b), passes::<S>(depth, c), passes::<S>(depth, d));
        let (right, down): (S::f32s, S::f32s) = (read(simd, &scratch.uv[0], at), read(simd, &scratch.uv[1], at));
        let (top, bottom) = (a + (b - a) * right, c + (d - c) * right);
        write(top + (bottom - top) * down, lit, at);
    }
}

#[inline(always)]
fn passes<S: Simd>(depth: S::i32s, stored: S::u32s) -> S::f32s {
    let simd = depth.token();
    stored.bitcast::<S::i32s>().simd_gt(depth).select(S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0))
}
