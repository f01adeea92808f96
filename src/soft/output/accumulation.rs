//! A tile's accumulation buffer: four floats for each sample, laid out as its bytes are.
//!
//! Where colour is blended, a sample holds premultiplied colour and then its transmittance: the share that still shows
//! of what lies below the buffer. That is 1 where nothing was drawn, 0 where only a solid surface was, and between them
//! wherever something was blended. Only those last samples are composited, so the others keep the bytes that they
//! would have in a tile with no blending.

use alloc::boxed::Box;
use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, f32x16, i32x8, i32x16};
use fearless_simd_macros::simd;
use glam::Vec4;

use super::color::{Colors, place, run_of};
use super::composite::{Composite, ToneMapping};
use super::render_target::TilePixels;
use crate::frame::Blending;
use crate::soft::bin::grid::{CELL, Cells, Tile};
use crate::soft::shade::fragments::{MISSES_SHIFT, PLACE_MASK, X_SHIFT, Y_SHIFT};
use crate::transpose::{interleaved, to_elements, to_fields};

/// Added at each blend. It keeps many layers from decaying to denormals, which are slow, and transmittance above 0.
const RESIDUE: f32 = 1e-20;

pub(crate) type Sample = [f32; 4];

/// As many samples as a block of bytes has.
#[repr(C, align(64))]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Block([Sample; 16]);

#[derive(Default)]
pub(crate) struct Accumulator {
    blocks: Vec<Block>,
    pub blending: Blending,
    tile: Tile,
    /// For each pixel.
    sample_count: usize,
    /// What is stored outside these is never read.
    cells: Cells,
    /// Made when it is first needed.
    composite: Option<Box<Composite>>,
}

impl Accumulator {
    /// What the samples then hold is unspecified.
    pub fn begin(&mut self, tile: Tile, sample_count: usize) {
        self.tile = tile;
        self.sample_count = sample_count;
        self.cells = Cells::MAX;
        let count = tile.block_columns() * tile.block_columns() * sample_count;
        self.blocks.resize(count, Block::zeroed());
    }

    /// Only these cells are in use from then on.
    #[inline(always)]
    pub fn fill(&mut self, cells: Cells, sample: Sample) {
        self.cells = cells;
        for blocks in self.tile.blocks_in(cells, self.sample_count) {
            self.blocks[blocks].fill(Block([sample; 16]));
        }
    }

    /// For a buffer of one sample for each pixel.
    #[inline(always)]
    pub fn copy_from<'a>(&mut self, rows: impl Iterator<Item = &'a [Sample]>) {
        let samples: &mut [Sample] = bytemuck::cast_slice_mut(&mut self.blocks);
        for (y, row) in rows.enumerate() {
            let blocks = samples[pixel_place(self.tile, 0, y)..].chunks_mut(16);
            let (fours, rest) = row.as_chunks::<4>();
            for (four, block) in fours.iter().zip(blocks) {
                let [a, b, _, _, c, d, ..] = block else { continue };
                [*a, *b, *c, *d] = *four;
            }
            for (x, pixel) in (4 * fours.len()..).zip(rest) {
                samples[pixel_place(self.tile, x, y)] = *pixel;
            }
        }
    }

    /// The channels run on to a whole number of vectors.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, simd: S, fragments: &[i32], channels: [&[f32]; 4]) {
        for (group, fragments) in fragments.chunks(8).enumerate() {
            if let Some(whole) = fragments.first_chunk()
                && self.cells != Cells::MAX
                && !self.uses_any(simd, whole)
            {
                continue;
            }
            self.merge(simd, fragments, &elements(load_group(simd, channels, group)), None);
        }
    }

    #[inline(always)]
    fn uses_any<S: Simd>(&self, simd: S, fragments: &[i32; 8]) -> bool {
        let fragments = i32x8::load_array_ref(simd, fragments);
        let column = fragments >> (X_SHIFT + CELL.ilog2()) & 7;
        let row = fragments >> (Y_SHIFT + CELL.ilog2()) & 7;
        let [upper, lower] = bytemuck::cast::<_, [i32; 2]>(self.cells);
        let cells = row.simd_lt(4).select(i32x8::splat(simd, upper), i32x8::splat(simd, lower));
        (cells >> ((row & 3) << 3 | column) & 1).simd_ne(0).any_true()
    }

    /// Lays colours with straight alpha over their samples, in order.
    #[inline(always)]
    pub fn blend<S: Simd>(&mut self, simd: S, fragments: &[i32], channels: [&[f32]; 4]) {
        if self.blending != Blending::Over {
            return self.add(simd, fragments, channels);
        }
        for (pair, fragments) in fragments.chunks(16).enumerate() {
            let samples: &mut [Sample] = bytemuck::cast_slice_mut(&mut self.blocks);
            if let Some(whole) = fragments.first_chunk().filter(|_| self.sample_count == 1)
                && let Some(run) = run_of(simd, whole)
                && let Some(run) = samples.get_mut(run)
            {
                let (colors, kept) = premultiplied::<S, f32x16<S>>(load_group(simd, channels, pair));
                let shares = interleaved([kept; 4]);
                for (index, (four, color)) in run.as_chunks_mut::<4>().0.iter_mut().zip(interleaved(colors)).enumerate()
                {
                    let four: &mut [f32; 16] = bytemuck::cast_mut(four);
                    *four = (f32x16::load_array_ref(simd, four) * shares[index] + color).to_array();
                }
                continue;
            }
            for (half, fragments) in fragments.chunks(8).enumerate() {
                let (colors, kept) = premultiplied::<S, f32x8<S>>(load_group(simd, channels, 2 * pair + half));
                self.merge(simd, fragments, &elements(colors), Some(&kept.to_array()));
            }
        }
    }

    /// Additive blending. Transmittance falls by a hair at least, which marks the sample as blended.
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, fragments: &[i32], channels: [&[f32]; 4]) {
        let samples: &mut [Sample] = bytemuck::cast_slice_mut(&mut self.blocks);
        let one = f32x8::splat(simd, 1.0);
        for (group, fragments) in fragments.chunks(8).enumerate() {
            let [red, green, blue, alpha]: [f32x8<S>; 4] = load_group(simd, channels, group);
            let cover = if self.blending == Blending::AddAndCover { alpha } else { f32x8::splat(simd, 0.0) };
            let kept = elements([one, one, one, one - cover.max(f32::EPSILON)]);
            let added = elements([red * alpha, green * alpha, blue * alpha, f32x8::splat(simd, RESIDUE)]);
            for (lane, &fragment) in fragments.iter().enumerate().filter(|&(lane, _)| alpha[lane] > 0.0) {
                let first = (fragment & PLACE_MASK) as usize * self.sample_count;
                for (sample, index) in samples.iter_mut().skip(first).take(self.sample_count).zip(0..) {
                    if fragment >> (MISSES_SHIFT + index) & 1 == 0 {
                        let below = f32x4::load_array_ref(simd, sample) * f32x4::load_array(simd, kept[lane]);
                        *sample = (below + f32x4::load_array(simd, added[lane])).to_array();
                    }
                }
            }
        }
    }

    /// Puts up to eight fragments' colours in the samples that they cover, with the `kept` share of what is there.
    #[inline(always)]
    fn merge<S: Simd>(&mut self, simd: S, fragments: &[i32], colors: &[Sample; 8], kept: Option<&[f32; 8]>) {
        let lanes = (0..8).zip(fragments);
        if self.sample_count == 1 {
            let samples: &mut [Sample] = bytemuck::cast_slice_mut(&mut self.blocks);
            for (lane, &fragment) in lanes {
                let Some(sample) = samples.get_mut(place(fragment)) else { continue };
                let color = f32x4::load_array_ref(simd, &colors[lane]);
                *sample = over(color, f32x4::load_array_ref(simd, sample), kept, lane).to_array();
            }
            return;
        }
        let pixels: &mut [[f32; 16]] = bytemuck::cast_slice_mut(&mut self.blocks);
        let sample_bits = i32x16::from_fn(simd, |lane| 1 << (MISSES_SHIFT as usize + lane / 4));
        for (lane, &fragment) in lanes {
            let Some(pixel) = pixels.get_mut((fragment & PLACE_MASK) as usize) else { continue };
            let below = f32x16::load_array_ref(simd, pixel);
            let color = f32x16::block_splat(f32x4::load_array_ref(simd, &colors[lane]));
            *pixel = (sample_bits & fragment).simd_eq(0).select(over(color, below, kept, lane), below).to_array();
        }
    }

    /// Writes the tile out just as it is, from one sample for each pixel.
    #[inline(always)]
    pub fn copy_to(&self, render_target: &mut TilePixels<'_, Sample>) {
        self.write_out::<1>(render_target, |&[sample]| sample);
    }

    /// Writes out the light of a buffer that has nothing below it, with straight alpha. `white` is the least light
    /// that the tone map may show at full strength.
    #[inline(always)]
    pub fn resolve_to<const N: usize>(&self, render_target: &mut TilePixels<'_, Sample>, white: f32) {
        self.write_out::<N>(render_target, |own| {
            let is_even = own[1..].iter().all(|sample| *sample == own[0]);
            let mean = if is_even { Vec4::from(own[0]) } else { clamped_mean(own, white) };
            let alpha = 1.0 - mean.w;
            let color = if alpha > 0.0 && alpha < 1.0 { mean / alpha } else { mean };
            color.with_w(alpha).to_array()
        });
    }

    /// From blocks to rows.
    #[inline(always)]
    fn write_out<const N: usize>(
        &self,
        render_target: &mut TilePixels<'_, Sample>,
        resolve: impl Fn(&[Sample; N]) -> Sample,
    ) {
        let pixels = bytemuck::cast_slice::<_, Sample>(&self.blocks).as_chunks::<N>().0;
        for (y, row) in render_target.rows().enumerate() {
            let blocks = pixels[pixel_place(self.tile, 0, y)..].chunks(16);
            let (fours, rest) = row.as_chunks_mut::<4>();
            for (four, block) in fours.iter_mut().zip(blocks) {
                let [a, b, _, _, c, d, ..] = block else { continue };
                *four = [resolve(a), resolve(b), resolve(c), resolve(d)];
            }
            for (x, pixel) in (4 * fours.len()..).zip(rest) {
                *pixel = resolve(&pixels[pixel_place(self.tile, x, y)]);
            }
        }
    }

    pub fn composite_room(&mut self) -> &mut Composite {
        self.composite.get_or_insert_default()
    }
}

/// Lays what was blended in some cells over the tile's bytes.
#[simd]
pub(crate) fn composite<S: Simd>(
    simd: S,
    accumulator: &mut Accumulator,
    cells: Cells,
    colors: &mut Colors,
    tone_mapping: Option<ToneMapping>,
) {
    let batch = accumulator.composite.get_or_insert_default();
    for index in accumulator.tile.blocks_in(cells, accumulator.sample_count).flatten() {
        let samples = &accumulator.blocks[index].0;
        let halves = [to_fields(simd, |lane| &samples[lane]), to_fields(simd, |lane| &samples[8 + lane])];
        let transmittance = halves[0][3].combine(halves[1][3]);
        if (transmittance.simd_gt(0.0) & transmittance.simd_lt(1.0)).any_true()
            && batch.add_block(index, accumulator.sample_count, halves)
        {
            batch.lay_over(simd, colors, tone_mapping);
        }
    }
    batch.lay_over(simd, colors, tone_mapping);
}

#[inline(always)]
fn over<S: Simd, V: SimdFloat<S, Element = f32>>(color: V, below: V, kept: Option<&[f32; 8]>, lane: usize) -> V {
    match kept {
        Some(kept) => below * kept[lane] + color,
        None => color,
    }
}

/// The MSAA resolve of unclamped light. A plain mean would let one very bright sample fill its pixel, and so leave its
/// edge jagged. So each is first held to white, or to twice the dimmest. `shaders/screen.wgsl` does the same.
#[cold]
fn clamped_mean(samples: &[Sample], white: f32) -> Vec4 {
    let peaks = samples.iter().map(|&sample| Vec4::from(sample).truncate().max_element());
    let limit = Vec4::splat(white.max(2.0 * peaks.fold(f32::MAX, f32::min))).with_w(1.0);
    samples.iter().map(|&sample| Vec4::from(sample).min(limit)).sum::<Vec4>() / samples.len() as f32
}

/// Where a pixel lies among a tile's: in its block, in its 2x2 square.
#[inline(always)]
fn pixel_place(tile: Tile, x: usize, y: usize) -> usize {
    (y / 4 * tile.block_columns() + x / 4) * 16 + (y & 2) * 4 + (x & 2) * 2 + (y & 1) * 2 + (x & 1)
}

#[inline(always)]
fn load_group<S: Simd, V: SimdFloat<S, Element = f32>>(simd: S, channels: [&[f32]; 4], group: usize) -> [V; 4] {
    let load = |channel: usize| V::from_slice(simd, &channels[channel][V::LEN * group..][..V::LEN]);
    [load(0), load(1), load(2), load(3)]
}

/// What blending adds to a sample, and the share of it that is kept.
#[inline(always)]
fn premultiplied<S: Simd, V: SimdFloat<S, Element = f32>>([red, green, blue, alpha]: [V; 4]) -> ([V; 4], V) {
    let residue = V::splat(alpha.token(), RESIDUE);
    ([red * alpha + residue, green * alpha + residue, blue * alpha + residue, residue], -alpha + 1.0)
}

#[inline(always)]
fn elements<S: Simd>(fields: [f32x8<S>; 4]) -> [Sample; 8] {
    let mut elements = [[0.0; 4]; 8];
    to_elements(fields, |lane, element| elements[lane] = element);
    elements
}
