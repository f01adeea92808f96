//! A tile's colours: storing, blending, and resolving samples into the picture.

use alloc::vec::Vec;

use fearless_simd::prelude::*;
use fearless_simd::{i32x4, u32x4};

use super::fragments::{MISSES_SHIFT, PLACE_MASK};
use super::grid::Tile;
use super::target::TilePixels;
use crate::frame::Settings;
use crate::model::srgb;

const _: () = assert!(cfg!(target_endian = "little"), "red must be the lowest byte of a pixel's word");

/// The picture's own bytes for each sample, with a pixel's samples side by side and the pixels in rows.
#[derive(Default)]
pub(super) struct Colors {
    samples: Vec<u32>,
    is_multisampled: bool,
    /// Present if the bytes are sRGB and colours are mixed in linear light.
    tables: Option<&'static srgb::Tables>,
    is_opaque: bool,
}

impl Colors {
    #[inline(always)]
    pub fn clear(&mut self, tile: &Tile, settings: &Settings, samples: usize) {
        self.samples.clear();
        self.samples.resize(tile.side() * tile.area.height() * samples, u32::from_le_bytes(settings.background));
        self.is_multisampled = samples > 1;
        self.tables = settings.linear.then(srgb::Tables::get);
        self.is_opaque = settings.background[3] == 255;
    }

    /// Starts from the picture so far, in a buffer that was cleared for one sample.
    pub fn copy_from(&mut self, target: &mut TilePixels<'_>) {
        let rows = self.samples.chunks_exact_mut(target.tile().side());
        for (own, row) in rows.zip(target.rows()) {
            own[..row.len()].copy_from_slice(row);
        }
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, simd: S, fragments: &[i32], colors: &[u32]) {
        if self.is_multisampled {
            let pixels = self.samples.as_chunks_mut::<4>().0;
            let sample_bits = i32x4::load_array(simd, [1, 2, 4, 8]) << MISSES_SHIFT;
            for (&fragment, &color) in fragments.iter().zip(colors) {
                if let Some(pixel) = pixels.get_mut((fragment & PLACE_MASK) as usize) {
                    let is_hit = (sample_bits & fragment).simd_eq(0);
                    *pixel = is_hit.select(u32x4::splat(simd, color), u32x4::load_array(simd, *pixel)).to_array();
                }
            }
        } else {
            scatter(&mut self.samples, fragments, colors);
        }
    }

    /// Lays colours with straight alpha over the pixels of one triangle, of which no two are the same.
    #[inline(always)]
    pub fn blend<S: Simd>(&mut self, simd: S, fragments: &[i32], channels: [&[f32]; 4]) {
        let sample_count = if self.is_multisampled { 4 } else { 1 };
        for (chunk, fragments) in fragments.chunks(S::f32s::LEN).enumerate() {
            let mut source = [S::f32s::splat(simd, 0.0); 4];
            for (source, lanes) in source.iter_mut().zip(channels) {
                *source = S::f32s::from_slice(simd, &lanes[chunk * S::f32s::LEN..][..S::f32s::LEN]);
            }
            for sample in 0..sample_count {
                // Out of range if the fragment misses the sample.
                let own_bits = PLACE_MASK as usize | 1 << (MISSES_SHIFT as usize + sample);
                let index = |fragment: i32| (fragment as usize & own_bits) * sample_count + sample;
                let mut below = S::u32s::splat(simd, 0);
                for (below, &fragment) in below.as_mut_slice().iter_mut().zip(fragments) {
                    *below = self.samples.get(index(fragment)).copied().unwrap_or(0);
                }
                let blended = self.over::<S>(source, below);
                for (&blended, &fragment) in blended.as_slice().iter().zip(fragments) {
                    if let Some(stored) = self.samples.get_mut(index(fragment)) {
                        *stored = blended;
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn over<S: Simd>(&self, source: [S::f32s; 4], below: S::u32s) -> S::u32s {
        let mut result = self.unpack::<S>(below);
        let showing = result[3] * (-source[3] + 1.0);
        result[3] = source[3] + showing;
        let share = source[3] / result[3];
        for channel in 0..3 {
            result[channel] += (source[channel] - result[channel]) * share;
        }
        source[3].simd_gt(0.0).select(self.pack::<S>(result), below)
    }

    #[inline(always)]
    fn unpack<S: Simd>(&self, pixels: S::u32s) -> [S::f32s; 4] {
        let mut channels = [S::f32s::splat(pixels.token(), 0.0); 4];
        for (channel, value) in channels.iter_mut().enumerate() {
            *value = crate::sample::unpack::<S>(pixels, channel, self.tables);
        }
        channels
    }

    #[inline(always)]
    fn pack<S: Simd>(&self, channels: [S::f32s; 4]) -> S::u32s {
        let simd = channels[0].token();
        let mut pixels = S::i32s::splat(simd, 0);
        for (channel, &value) in channels.iter().enumerate() {
            let bytes = match self.tables {
                Some(tables) if channel < 3 => {
                    let wide = (value * 65535.0 + 0.5).to_int::<S::i32s>();
                    S::i32s::from_fn(simd, |lane| tables.encode(wide[lane] as u16).into())
                }
                _ => (value * 255.0 + 0.5).to_int::<S::i32s>(),
            };
            pixels |= bytes << (8 * channel as u32);
        }
        pixels.bitcast()
    }

    #[inline(always)]
    pub fn resolve_to<S: Simd>(&self, simd: S, target: &mut TilePixels<'_>) {
        let side = target.tile().side();
        if !self.is_multisampled {
            for (row, own) in target.rows().zip(self.samples.chunks_exact(side)) {
                row.copy_from_slice(&own[..row.len()]);
            }
            return;
        }
        for (row, own) in target.rows().zip(self.samples.chunks_exact(4 * side)) {
            for (pixels, samples) in row.chunks_mut(4).zip(own.as_chunks::<16>().0) {
                let resolved = self.resolve(simd, samples);
                match <&mut [u32; 4]>::try_from(&mut *pixels) {
                    Ok(four) => *four = resolved,
                    Err(_) => pixels.copy_from_slice(&resolved[..pixels.len()]),
                }
            }
        }
    }

    /// The means of four pixels' samples.
    #[inline(always)]
    fn resolve<S: Simd>(&self, simd: S, samples: &[u32; 16]) -> [u32; 4] {
        let [a, b, c, d] = u32x4::load_four_interleaved(simd, samples);
        if self.is_opaque && self.tables.is_none() {
            const EVEN: u32 = 0x00ff_00ff;
            let even = (a & EVEN) + (b & EVEN) + (c & EVEN) + (d & EVEN) + 0x0002_0002;
            let odd = (a >> 8 & EVEN) + (b >> 8 & EVEN) + (c >> 8 & EVEN) + (d >> 8 & EVEN) + 0x0002_0002;
            return ((even >> 2 & EVEN) | (odd << 6 & !EVEN)).to_array();
        }
        let mut pixels = a.to_array();
        let mut mixed = (a.simd_ne(b) | a.simd_ne(c) | a.simd_ne(d)).to_bitmask();
        while mixed != 0 {
            let pixel = mixed.trailing_zeros() as usize % 4;
            pixels[pixel] = self.weighted_mean(samples.as_chunks().0[pixel]);
            mixed &= mixed - 1;
        }
        pixels
    }

    /// Each sample counts by its alpha, in linear light if the picture has that.
    fn weighted_mean(&self, samples: [u32; 4]) -> u32 {
        let samples = samples.map(u32::to_le_bytes);
        let total_alpha: u32 = samples.iter().map(|sample| u32::from(sample[3])).sum();
        let mean = |channel: usize| {
            let widen = |byte: u8| self.tables.map_or(byte.into(), |tables| tables.decode(byte));
            let sum: u32 = samples.iter().map(|sample| u32::from(widen(sample[channel])) * u32::from(sample[3])).sum();
            let mean = (sum + total_alpha / 2) / total_alpha.max(1);
            self.tables.map_or(mean as u8, |tables| tables.encode(mean as u16))
        };
        u32::from_le_bytes([mean(0), mean(1), mean(2), ((total_alpha + 2) / 4) as u8])
    }
}

/// A fragment that misses its only sample is out of range.
#[inline(never)]
fn scatter(pixels: &mut [u32], fragments: &[i32], colors: &[u32]) {
    let mut store = |fragments: &[i32], colors: &[u32]| {
        for (&fragment, &color) in fragments.iter().zip(colors) {
            if let Some(pixel) = pixels.get_mut(fragment as u32 as usize) {
                *pixel = color;
            }
        }
    };
    // Eight at a time, which the compiler unrolls.
    let (whole, rest) = fragments.as_chunks::<8>();
    whole.iter().zip(colors.as_chunks::<8>().0).for_each(|(fragments, colors)| store(fragments, colors));
    store(rest, &colors[8 * whole.len()..]);
}
