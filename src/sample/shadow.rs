//! Shadow maps, and percentage-closer filtering (PCF) of them.

use alloc::vec::Vec;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;

use super::{Footprints, Occupancy, Scratch, confine, read, vectors, write};
use crate::hints::prefetch_line;
use crate::model::Picture;

/// The integer depth of the near plane. The far plane's is 0.
pub(crate) const DEPTH_ONE: f32 = (1 << 30) as f32;

/// In a layer of blended casters, the low bits of each depth hold their opacity.
pub(crate) const OPACITY_MASK: i32 = (1 << 10) - 1;

/// What a lookup gives.
#[derive(Clone, Copy)]
pub(crate) enum ShadowLookup {
    /// The share of the four texels around a point that is no nearer to the light than a depth.
    Compare,
    /// The same in a layer of blended casters, where a nearer texel counts by its transmittance.
    #[cfg(feature = "std")]
    Transmittance,
    /// The greatest depth of those four.
    #[cfg(feature = "std")]
    Depth,
}

/// The layers of the shadow texture: squares of depths, one below the other.
#[derive(Default)]
pub(crate) struct ShadowMaps {
    pub depths: Vec<u32>,
    pub layers: Vec<ShadowLayer>,
    /// From a texel to the one below it.
    pub pitch: usize,
    /// Of each layer. A board keeps none.
    pub occupancies: Vec<Occupancy>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ShadowLayer {
    pub first_row: u32,
    pub size: u32,
}

impl ShadowMaps {
    /// An odd number of cache lines, or the rows of a map of 2^n texels would all compete for one set of the cache.
    pub fn pitch_for(size: u32) -> usize {
        (size.div_ceil(16) as usize | 1) * 16
    }

    /// Black where nothing was drawn.
    pub fn picture(&self, ShadowLayer { first_row, size }: ShadowLayer) -> Picture {
        let rows = self.depths.chunks(self.pitch).skip(first_row as usize).take(size as usize);
        let depths = rows.flat_map(|row| &row[..size as usize]).copied();
        let drawn = depths.clone().filter(|&depth| depth > 0);
        let far = drawn.clone().min().unwrap_or(1);
        let near = drawn.max().unwrap_or(1);
        let mut picture = Picture::new(size, size);
        for (pixel, depth) in picture.pixels_mut().iter_mut().zip(depths) {
            let grey = depth.checked_sub(far).map_or(0, |rise| 64 + (rise as f32 / (near - far) as f32 * 191.0) as u8);
            *pixel = [grey, grey, grey, u8::MAX];
        }
        picture
    }
}

impl ShadowLookup {
    pub fn run(
        self,
        (level, scratch): (Level, &mut Scratch),
        maps: &ShadowMaps,
        texel: [&[f32]; 2],
        layers: &[i32],
        depth: &[f32],
        results: &mut [f32],
    ) {
        if cfg!(feature = "std") && dispatch!(level, simd => meets_no_caster(simd, maps, texel, layers)) {
            return results.fill(self.without_casters());
        }
        dispatch!(level, simd => locate(simd, scratch, maps, texel, layers));
        fetch(&mut scratch.footprints[0], maps, results.len());
        match self {
            Self::Compare => dispatch!(level, simd => mix::<_, false>(simd, scratch, depth, results)),
            #[cfg(feature = "std")]
            Self::Transmittance => dispatch!(level, simd => mix::<_, true>(simd, scratch, depth, results)),
            #[cfg(feature = "std")]
            Self::Depth => dispatch!(level, simd => nearest(simd, scratch, results)),
        }
    }

    fn without_casters(self) -> f32 {
        match self {
            #[cfg(feature = "std")]
            Self::Depth => 0.0,
            _ => 1.0,
        }
    }
}

/// Whether all lanes read one layer, within a box in which nothing was drawn.
#[simd]
fn meets_no_caster<S: Simd>(simd: S, maps: &ShadowMaps, [x, y]: [&[f32]; 2], layers: &[i32]) -> bool {
    let Some(&layer) = layers.first() else { return false };
    let Some(occupancy) = maps.occupancies.get(layer as usize) else { return false };
    let last = S::f32s::splat(simd, maps.layers[layer as usize].size as f32 - 1.0);
    let places = [&x[..layers.len()], &y[..layers.len()]];
    let mut least = [last; 2];
    let mut most = [S::f32s::splat(simd, 0.0); 2];
    let mut other_layers = S::i32s::splat(simd, 0);
    for at in vectors::<S>(layers.len()) {
        other_layers |= read::<S, S::i32s>(simd, layers, at) ^ layer;
        for axis in 0..2 {
            let place = confine::<S>(read(simd, places[axis], at), last);
            least[axis] = least[axis].min(place);
            most[axis] = most[axis].max(place);
        }
    }
    let across = (least[0].reduce_min() as u32).saturating_sub(1)..=most[0].reduce_max() as u32 + 1;
    let down = (least[1].reduce_min() as u32).saturating_sub(1)..=most[1].reduce_max() as u32 + 1;
    other_layers.simd_eq(0).all_true() && occupancy.is_free(&[across, down])
}

#[simd]
fn locate<S: Simd>(simd: S, scratch: &mut Scratch, maps: &ShadowMaps, [x, y]: [&[f32]; 2], layers: &[i32]) {
    let layer = |lane: usize| maps.layers[(layers[lane] as u32 as usize).min(maps.layers.len() - 1)];
    let x = &x[..layers.len()];
    let y = &y[..layers.len()];
    for at in vectors::<S>(layers.len()) {
        let (first_row, size) = if read::<S, S::i32s>(simd, layers, at).simd_eq(layers[at]).all_true() {
            (S::i32s::splat(simd, layer(at).first_row as i32), S::i32s::splat(simd, layer(at).size as i32))
        } else {
            let first_row = S::i32s::from_fn(simd, |lane| layer(at + lane).first_row as i32);
            (first_row, S::i32s::from_fn(simd, |lane| layer(at + lane).size as i32))
        };
        let last = size.to_float::<S::f32s>() - 1.01;
        let x = confine::<S>(read::<S, S::f32s>(simd, x, at) - 0.5, last);
        let y = confine::<S>(read::<S, S::f32s>(simd, y, at) - 0.5, last);
        let first = (first_row + y.to_int::<S::i32s>()) * maps.pitch as i32 + x.to_int::<S::i32s>();
        write(first, &mut scratch.footprints[0].first, at);
        // A map is far larger than the caches, and a vector's texels mostly lie on the lines of its two ends.
        for lane in [at, at + S::i32s::LEN - 1] {
            let address = maps.depths.as_ptr().addr().wrapping_add(scratch.footprints[0].first[lane] as usize * 4);
            prefetch_line(address);
            prefetch_line(address.wrapping_add(maps.pitch * 4));
        }
        write(x - x.floor(), &mut scratch.uv[0], at);
        write(y - y.floor(), &mut scratch.uv[1], at);
    }
}

#[inline(never)]
fn fetch(footprints: &mut Footprints, maps: &ShadowMaps, count: usize) {
    footprints.fetch::<4>(bytemuck::cast_slice(&maps.depths), maps.pitch, count);
}

#[simd]
fn mix<S: Simd, const IS_BLENDED: bool>(simd: S, scratch: &Scratch, depth: &[f32], lit: &mut [f32]) {
    let one = S::f32s::splat(simd, 1.0);
    let depth = &depth[..lit.len()];
    for at in vectors::<S>(lit.len()) {
        let depth: S::i32s = (confine::<S>(read(simd, depth, at), one) * DEPTH_ONE).to_int();
        let [a, b, c, d] = scratch.footprints[0].texels(simd, at, false);
        let a = passes::<S, IS_BLENDED>(depth, a);
        let b = passes::<S, IS_BLENDED>(depth, b);
        let c = passes::<S, IS_BLENDED>(depth, c);
        let d = passes::<S, IS_BLENDED>(depth, d);
        let right: S::f32s = read(simd, &scratch.uv[0], at);
        let down: S::f32s = read(simd, &scratch.uv[1], at);
        let top = a + (b - a) * right;
        let bottom = c + (d - c) * right;
        write(top + (bottom - top) * down, lit, at);
    }
}

#[inline(always)]
fn passes<S: Simd, const IS_BLENDED: bool>(depth: S::i32s, stored: S::u32s) -> S::f32s {
    let simd = depth.token();
    let stored: S::i32s = stored.bitcast();
    let one = S::f32s::splat(simd, 1.0);
    if IS_BLENDED {
        let opacity = (stored & OPACITY_MASK).to_float::<S::f32s>() * (1.0 / OPACITY_MASK as f32);
        return (stored & !OPACITY_MASK).simd_gt(depth).select(one - opacity, one);
    }
    stored.simd_gt(depth).select(S::f32s::splat(simd, 0.0), one)
}

#[cfg(feature = "std")]
#[simd]
fn nearest<S: Simd>(simd: S, scratch: &Scratch, depths: &mut [f32]) {
    for at in vectors::<S>(depths.len()) {
        let [a, b, c, d] = scratch.footprints[0].texels(simd, at, false);
        let nearest: S::i32s = a.max(b).max(c.max(d)).bitcast();
        write(nearest.to_float::<S::f32s>() * (1.0 / DEPTH_ONE), depths, at);
    }
}
