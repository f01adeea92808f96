//! Arithmetic on the picture's own bytes: blending, and the mean of a pixel's samples.

use fearless_simd::prelude::*;
use fearless_simd::u32x4;

use crate::frame::{Frame, Pass};
use crate::model::srgb;

const _: () = assert!(cfg!(target_endian = "little"), "red must be the lowest byte of a pixel's word");

#[derive(Clone, Copy, Default)]
pub(crate) struct Format {
    /// Present if the bytes are sRGB and colours are mixed in linear light.
    pub tables: Option<&'static srgb::Tables>,
    /// Whether every pixel's alpha is full, as it stays over an opaque background.
    pub is_opaque: bool,
}

impl Format {
    pub fn of(frame: &Frame, pass: &Pass) -> Self {
        Self { tables: frame.settings.linear.then(srgb::Tables::get), is_opaque: pass.is_opaque(frame) }
    }

    /// Lays colours with straight alpha over a whole number of vectors of pixels.
    #[inline(always)]
    pub fn over<S: Simd>(self, simd: S, source: [&[f32]; 4], pixels: &mut [u32]) {
        let source = [
            &source[0][..pixels.len()],
            &source[1][..pixels.len()],
            &source[2][..pixels.len()],
            &source[3][..pixels.len()],
        ];
        for at in (0..pixels.len() / S::f32s::LEN).map(|vector| vector * S::f32s::LEN) {
            let lanes = at..at + S::f32s::LEN;
            let below = S::u32s::from_slice(simd, &pixels[lanes.clone()]);
            let alpha = S::f32s::from_slice(simd, &source[3][lanes.clone()]);
            let mut result = self.unpack::<S>(below);
            result[3] = if self.is_opaque { S::f32s::splat(simd, 1.0) } else { alpha + result[3] * (-alpha + 1.0) };
            let share = if self.is_opaque { alpha } else { alpha / result[3] };
            for channel in 0..3 {
                result[channel] +=
                    (S::f32s::from_slice(simd, &source[channel][lanes.clone()]) - result[channel]) * share;
            }
            let result = self.pack::<S>(result);
            if self.is_opaque { result } else { alpha.simd_gt(0.0).select(result, below) }
                .store_slice(&mut pixels[lanes]);
        }
    }

    #[inline(always)]
    pub fn unpack<S: Simd>(self, pixels: S::u32s) -> [S::f32s; 4] {
        let mut channels = [S::f32s::splat(pixels.token(), 0.0); 4];
        for (channel, value) in channels.iter_mut().enumerate() {
            *value = crate::sample::unpack::<S>(pixels, channel, self.tables);
        }
        channels
    }

    #[inline(always)]
    pub fn pack<S: Simd>(self, channels: [S::f32s; 4]) -> S::u32s {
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

    /// The means of four pixels' samples.
    #[inline(always)]
    pub fn resolve<S: Simd>(self, simd: S, samples: &[u32; 16]) -> [u32; 4] {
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
    fn weighted_mean(self, samples: [u32; 4]) -> u32 {
        const OPAQUE: u32 = 4 * 255;
        let samples = samples.map(u32::to_le_bytes);
        let total_alpha: u32 = samples.iter().map(|sample| u32::from(sample[3])).sum();
        let mean = |channel: usize| {
            let widen = |byte: u8| self.tables.map_or(byte.into(), |tables| tables.decode(byte));
            let values = samples.map(|sample| u32::from(widen(sample[channel])));
            let weighted =
                || values.iter().zip(samples).map(|(value, sample)| value * u32::from(sample[3])).sum::<u32>();
            // The usual case needs no division, and gives the same.
            let mean = match total_alpha {
                OPAQUE => (values.iter().sum::<u32>() + 2) / 4,
                _ => (weighted() + total_alpha / 2) / total_alpha.max(1),
            };
            self.tables.map_or(mean as u8, |tables| tables.encode(mean as u16))
        };
        u32::from_le_bytes([mean(0), mean(1), mean(2), ((total_alpha + 2) / 4) as u8])
    }
}
