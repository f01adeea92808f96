//! Order-independent transparency: depth peeling, far to near, over a list of rasterised blocks.
//!
//! Only depths are sorted. Each layer is then shaded and blended as any fragments are, so no colour is stored.

use alloc::vec::Vec;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16};
use fearless_simd_macros::simd;

use super::blocks::{Block, samples_of, samples_of_mut};
use super::depth::DepthBuffer;
use super::{BlockWriter, Coverage, Sink};
use crate::frame::SORTED_LAYERS;
use crate::soft::bin::piece::TriangleId;
use crate::soft::geometry::setup::{DEPTH, Setups};
use crate::soft::shade::fragments::Fragments;

/// In place of the depth of a sample that a patch misses, or has given up.
const ABSENT: i32 = i32::MAX;
/// How many patches are listed at a time, so that their fragments stay in the cache.
const PATCHES_AT_ONCE: usize = 512;

/// A triangle in a block.
#[derive(Clone, Copy, Default)]
struct Patch {
    id: TriangleId,
    block: u32,
    /// A draw with its surface. Neighbours with one surface name the same.
    draw: u32,
    /// How much rounding its corners to the grid may have changed its depth, in the depth buffer's format.
    slack: i32,
}

#[derive(Default)]
pub(crate) struct Layers {
    /// In the order of drawing. Only the first `count` are real; the rest is room to write without a branch.
    patches: Vec<Patch>,
    count: usize,
    /// For each of those, a `Block` for each sample.
    depths: Vec<Block>,
    /// Laid out like the depth buffer: the nearest depth that is blended next.
    pub limit: DepthBuffer,
    /// For each pixel, a byte for each sample that counts its layers.
    tallies: Vec<Block>,
    /// A k-buffer: the nearest depths at each sample, in order.
    nearest: Vec<[Block; SORTED_LAYERS]>,
}

/// How far a sweep has got through the patches.
pub(crate) struct Sweep {
    next: usize,
    /// How many of those before still have samples.
    kept: usize,
    comparison: Comparison,
}

/// How a depth is compared with the limit. Allowing for rounding keeps surfaces in one plane in the order of drawing.
#[derive(Clone, Copy)]
pub(crate) enum Comparison {
    Exact,
    RoundedIntegers,
    RoundedFloats,
}

impl Layers {
    pub fn len(&self) -> usize {
        self.count
    }

    pub fn clear(&mut self) {
        self.count = 0;
    }

    /// Sets the limit to the farthest layer, and says whether some sample has more layers than are sorted.
    #[inline(always)]
    pub fn find_farthest<S: Simd, const N: usize>(&mut self, simd: S, depth: &DepthBuffer) -> bool {
        self.limit.0.resize(depth.0.len(), Block::default());
        self.tallies.resize(depth.0.len() / N, Block::default());
        find_farthest::<S, N>(simd, self)
    }

    /// Empties the k-buffer. The limit is then the layer behind those that it holds, or the solid surface.
    pub fn begin_nearest(&mut self, depth: &DepthBuffer) {
        self.limit.0.clone_from(&depth.0);
        self.nearest.clear();
        self.nearest.extend(depth.0.iter().map(|&solid| [solid; SORTED_LAYERS]));
    }

    /// Puts the patches into the k-buffer, by an insertion sort.
    #[inline(always)]
    pub fn note_nearest<S: Simd, const N: usize>(&mut self, simd: S) {
        for (patch, depths) in self.patches[..self.count].iter().zip(self.depths.as_chunks::<N>().0) {
            for (place, depth) in (patch.block as usize * N..).zip(depths) {
                let mut depth = depth.load(simd);
                depth &= !depth.simd_eq(ABSENT).to_vector();
                for level in self.nearest[place].iter_mut().chain([&mut self.limit.0[place]]) {
                    let stored = level.load(simd);
                    level.0 = stored.max(depth).to_array();
                    depth = stored.min(depth);
                }
            }
        }
    }

    /// The draw whose surface the sweep's next patch has. At its end, drops the patches that it has emptied.
    pub fn next_draw(&mut self, sweep: &Sweep) -> Option<usize> {
        let draw = self.patches[..self.count].get(sweep.next).map(|patch| patch.draw as usize);
        if draw.is_none() {
            self.count = sweep.kept;
        }
        draw
    }
}

impl Sweep {
    pub fn new(comparison: Comparison) -> Self {
        Self { next: 0, kept: 0, comparison }
    }
}

impl Comparison {
    /// The farthest that a depth may truly be.
    #[inline(always)]
    fn farthest<S: Simd>(self, depth: i32x16<S>, slack: i32) -> i32x16<S> {
        const PRECISE_BITS: u32 = 20;
        match self {
            Self::Exact => depth,
            Self::RoundedIntegers => depth - (depth >> PRECISE_BITS) - slack,
            Self::RoundedFloats => {
                let lowered = (depth - (1 << (f32::MANTISSA_DIGITS - PRECISE_BITS))).max(0).bitcast::<f32x16<S>>();
                (lowered - f32::from_bits(slack.cast_unsigned())).bitcast()
            }
        }
    }
}

#[simd]
fn find_farthest<S: Simd, const N: usize>(simd: S, layers: &mut Layers) -> bool {
    // The top bit of a byte that starts at this is set by one layer too many.
    const NO_LAYERS: i32 = i32::from_le_bytes([127 - SORTED_LAYERS as u8; 4]);
    let Layers { patches, count, depths, limit, tallies, .. } = layers;
    for patch in &patches[..*count] {
        *samples_of_mut::<N>(&mut limit.0, patch.block) = [Block([ABSENT; 16]); N];
        tallies[patch.block as usize] = Block([NO_LAYERS; 16]);
    }
    let mut any = i32x16::splat(simd, 0);
    for (patch, depths) in patches[..*count].iter().zip(depths.as_chunks::<N>().0) {
        let farthest = samples_of_mut::<N>(&mut limit.0, patch.block);
        let mut tally = tallies[patch.block as usize].load(simd);
        for sample in 0..N {
            let depth = depths[sample].load(simd);
            farthest[sample].0 = farthest[sample].load(simd).min(depth).to_array();
            tally += depth.simd_lt(ABSENT).to_vector() & (1 << (8 * sample));
        }
        tallies[patch.block as usize].0 = tally.to_array();
        any |= tally;
    }
    !(any & i32::from_le_bytes([128; 4])).simd_eq(0).all_true()
}

/// Moves the samples that are no nearer than the limit to a list of fragments, from some patches of one surface.
#[simd]
pub(crate) fn peel<S: Simd, const N: usize>(simd: S, layers: &mut Layers, sweep: &mut Sweep, list: &mut Fragments) {
    let patches = &mut layers.patches[..layers.count.min(sweep.next + PATCHES_AT_ONCE)];
    let depths = layers.depths.as_chunks_mut::<N>().0;
    let Sweep { mut next, mut kept, comparison } = *sweep;
    let mut lister = list.lister(patches.len() - next);
    let draw = patches[next].draw;
    while let Some(&patch) = patches.get(next).filter(|patch| patch.draw == draw) {
        let limit = samples_of::<N>(&layers.limit.0, patch.block);
        let mut is_due = [mask32x16::splat(simd, false); N];
        let mut is_left = mask32x16::splat(simd, false);
        for sample in 0..N {
            let depth = depths[next][sample].load(simd);
            let is_there = depth.simd_lt(ABSENT);
            is_due[sample] = is_there & comparison.farthest(depth, patch.slack).simd_le(limit[sample].load(simd));
            is_left |= is_there & !is_due[sample];
            depths[kept][sample].0 = is_due[sample].select(i32x16::splat(simd, ABSENT), depth).to_array();
        }
        lister.push(simd, patch.id, patch.block, is_due);
        patches[kept] = patch;
        kept += usize::from(is_left.any_true());
        next += 1;
    }
    *sweep = Sweep { next, kept, comparison };
}

/// Keeps the samples that pass the depth test.
pub(crate) struct Collector<'a> {
    pub depth: &'a [Block],
    pub layers: &'a mut Layers,
    /// As a patch's.
    pub draw: u32,
}

struct CollectorWriter<'a> {
    depth: &'a [Block],
    patches: &'a mut [Patch],
    depths: &'a mut [Block],
    count: &'a mut usize,
    draw: u32,
    slack: i32,
}

impl<const N: usize> Sink<N> for Collector<'_> {
    #[inline(always)]
    fn writer(&mut self, block_count: usize) -> impl BlockWriter<N> {
        let Layers { patches, count, depths, .. } = self.layers;
        let room = *count + block_count;
        if patches.len() < room || depths.len() < room * N {
            patches.resize(room + room / 2, Patch::default());
            depths.resize(patches.len() * N, Block::default());
        }
        CollectorWriter { depth: self.depth, patches, depths, count, draw: self.draw, slack: 0 }
    }
}

impl<const N: usize> BlockWriter<N> for CollectorWriter<'_> {
    /// `shaders/peel.hlsl` allows as much.
    #[inline(always)]
    fn note_triangle(&mut self, setups: &Setups, lane: usize) {
        let plane = &setups.planes[DEPTH];
        let slack = (plane.right[lane] / 128).abs() + (plane.down[lane] / 128).abs() + 4;
        self.slack = match setups.has_float_depth {
            true => (slack as f32 * setups.depth_units[lane]).to_bits().cast_signed(),
            false => slack,
        };
    }

    #[inline(always)]
    fn take<S: Simd>(&mut self, simd: S, id: TriangleId, block: u32, coverage: Coverage<S, N>) {
        let count = *self.count;
        let solid = samples_of::<N>(self.depth, block);
        let stored = samples_of_mut::<N>(self.depths, count as u32);
        let mut any_passes = mask32x16::splat(simd, false);
        for sample in 0..N {
            let passes = coverage[sample].simd_gt(solid[sample].load(simd));
            stored[sample].0 = passes.select(coverage[sample], i32x16::splat(simd, ABSENT)).to_array();
            any_passes |= passes;
        }
        self.patches[count] = Patch { id, block, draw: self.draw, slack: self.slack };
        *self.count = count + usize::from(any_passes.any_true());
    }
}
