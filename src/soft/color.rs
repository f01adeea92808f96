//! A tile's colours: storing, blending, and resolving samples into the picture.

use alloc::vec::Vec;

use fearless_simd::prelude::*;
use fearless_simd::{i32x4, u32x4};

use super::format::Format;
use super::fragments::{MISSES_SHIFT, PLACE_MASK};
use super::grid::Cells;
use super::target::{TilePixels, Upcoming};
use crate::frame::Settings;
use crate::lanes::BATCH;

/// How many of the picture's rows are fetched with each batch. A full tile has a batch for every two.
const ROWS_PER_BATCH: usize = 3;

/// The picture's own bytes for each sample, with a pixel's samples side by side and the pixels in rows.
#[derive(Default)]
pub(super) struct Colors {
    samples: Vec<u32>,
    is_multisampled: bool,
    format: Format,
    upcoming: Upcoming,
    /// Room for blending.
    indices: Vec<i32>,
    below: Vec<u32>,
}

impl Colors {
    #[inline(always)]
    pub fn clear(&mut self, target: &mut TilePixels<'_>, settings: &Settings, samples: usize) {
        let tile = target.tile();
        self.upcoming = target.upcoming(Cells::MAX);
        self.samples.clear();
        self.samples.resize(tile.side() * tile.area.height() * samples, u32::from_le_bytes(settings.background));
        self.is_multisampled = samples > 1;
        self.format = Format::of(settings);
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
        self.upcoming.prefetch_rows(ROWS_PER_BATCH);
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

    /// Lays colours with straight alpha over the pixels of one triangle, of which no two are the same. The channels
    /// run on to a whole number of vectors.
    #[inline(always)]
    pub fn blend<S: Simd>(&mut self, simd: S, fragments: &[i32], channels: [&[f32]; 4]) {
        self.upcoming.prefetch_rows(ROWS_PER_BATCH);
        if !self.is_multisampled {
            return self.blend_samples(simd, fragments, channels);
        }
        let mut indices = core::mem::take(&mut self.indices);
        for sample in 0..4 {
            // Out of range if the fragment misses the sample.
            let own_bits = PLACE_MASK | 1 << (MISSES_SHIFT as i32 + sample);
            indices.clear();
            indices.extend(fragments.iter().map(|fragment| (fragment & own_bits) * 4 + sample));
            self.blend_samples(simd, &indices, channels);
        }
        self.indices = indices;
    }

    #[inline(always)]
    fn blend_samples<S: Simd>(&mut self, simd: S, indices: &[i32], channels: [&[f32]; 4]) {
        let mut below = core::mem::take(&mut self.below);
        below.resize(BATCH, 0);
        gather(&self.samples, indices, &mut below);
        let lanes = &mut below[..indices.len().next_multiple_of(S::f32s::LEN)];
        // The usual picture gets a loop of its own, with no choices left in it.
        match self.format {
            Format { tables: None, is_opaque: true } => {
                Format { tables: None, is_opaque: true }.over(simd, channels, lanes)
            }
            format => format.over(simd, channels, lanes),
        }
        scatter(&mut self.samples, indices, &below);
        self.below = below;
    }

    #[inline(always)]
    pub fn resolve_to<S: Simd>(&mut self, simd: S, target: &mut TilePixels<'_>) {
        let side = target.tile().side();
        self.upcoming.prefetch_rows(side);
        if !self.is_multisampled {
            for (row, own) in target.rows().zip(self.samples.chunks_exact(side)) {
                row.copy_from_slice(&own[..row.len()]);
            }
            return;
        }
        for (row, own) in target.rows().zip(self.samples.chunks_exact(4 * side)) {
            for (pixels, samples) in row.chunks_mut(4).zip(own.as_chunks::<16>().0) {
                let resolved = self.format.resolve(simd, samples);
                match <&mut [u32; 4]>::try_from(&mut *pixels) {
                    Ok(four) => *four = resolved,
                    Err(_) => pixels.copy_from_slice(&resolved[..pixels.len()]),
                }
            }
        }
    }
}

/// An index that is out of range leaves its colour as it was.
#[inline(never)]
fn gather(pixels: &[u32], indices: &[i32], colors: &mut [u32]) {
    let load = |indices: &[i32], colors: &mut [u32]| {
        for (&index, color) in indices.iter().zip(colors) {
            if let Some(&pixel) = pixels.get(index as u32 as usize) {
                *color = pixel;
            }
        }
    };
    let (whole, rest) = indices.as_chunks::<8>();
    whole.iter().zip(colors.as_chunks_mut::<8>().0).for_each(|(indices, colors)| load(indices, colors));
    load(rest, &mut colors[8 * whole.len()..]);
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
