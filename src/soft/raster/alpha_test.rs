//! The alpha test. Blocks of a surface with a cutout or a `discard` wait until the shader says which pixels are there.

use alloc::vec::Vec;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, i32x16};
use fearless_simd_macros::simd;

use super::blocks::{Block, samples_of_mut};
use super::lane_sets::{PACKED_BITS, widen};
use super::{BlockWriter, Coverage, Sink};
use crate::soft::bin::piece::TriangleId;
use crate::soft::shade::fragments::{Fragments, Lister};

#[derive(Default)]
pub(crate) struct Waiting {
    /// Only the first `count` are real; the rest is room to write without a branch.
    blocks: Vec<WaitingBlock>,
    count: usize,
    /// The coverage of each of those, a `Block` for each sample.
    coverage: Vec<Block>,
    /// The shader's answers for each sample: a bit for each fragment, and some bytes to spare.
    kept: [Vec<u8>; 4],
    /// Whether those differ from sample to sample. If not, the first serve for all.
    pub is_by_sample: bool,
}

#[derive(Clone, Copy, Default)]
struct WaitingBlock {
    id: TriangleId,
    block: u32,
    /// A bit for each pixel that is among the fragments.
    lanes: u16,
}

/// Lists the pixels that might be nearest, and sets their blocks aside.
pub(crate) struct Candidates<'a> {
    pub depth: &'a [Block],
    pub fragments: &'a mut Fragments,
    pub waiting: &'a mut Waiting,
}

struct CandidatesWriter<'a> {
    depth: &'a [Block],
    lister: Lister<'a>,
    blocks: &'a mut [WaitingBlock],
    coverage: &'a mut [Block],
    count: &'a mut usize,
}

impl<const N: usize> Sink<N> for Candidates<'_> {
    #[inline(always)]
    fn writer(&mut self, block_count: usize) -> impl BlockWriter<N> {
        let Waiting { blocks, count, coverage, .. } = self.waiting;
        let room = *count + block_count;
        if blocks.len() < room || coverage.len() < room * N {
            blocks.resize(2 * room, WaitingBlock::default());
            coverage.resize(2 * room * N, Block::default());
        }
        CandidatesWriter { depth: self.depth, lister: self.fragments.lister(block_count), blocks, coverage, count }
    }
}

impl<const N: usize> BlockWriter<N> for CandidatesWriter<'_> {
    #[inline(always)]
    fn take<S: Simd>(&mut self, _: S, id: TriangleId, block: u32, coverage: Coverage<S, N>) {
        // One more lets ties pass too; they are settled with the other triangles' on release.
        let count = *self.count;
        let mut generous = coverage;
        let stored = samples_of_mut::<N>(self.coverage, count as u32);
        for sample in 0..N {
            stored[sample].0 = coverage[sample].to_array();
            generous[sample] += 1;
        }
        let lanes = self.lister.push_nearer(id, block, generous, self.depth);
        self.blocks[count] = WaitingBlock { id, block, lanes };
        *self.count = count + usize::from(lanes != 0);
    }
}

impl Waiting {
    pub fn clear(&mut self) {
        self.count = 0;
    }

    /// Each block with the set of its pixels that are among the fragments, and its depths, for one sample to a pixel.
    #[inline(always)]
    pub fn blocks(&self) -> impl Iterator<Item = (usize, u16, &Block)> {
        self.blocks[..self.count]
            .iter()
            .zip(&self.coverage)
            .map(|(own, depths)| (own.block as usize, own.lanes, depths))
    }

    /// Takes the answers for a batch of fragments, of which the first is a multiple of 8.
    #[inline(always)]
    pub fn answer<S: Simd>(&mut self, simd: S, first: usize, is_kept: &[[i32; 8]]) {
        for (bits, lanes) in room(&mut self.kept[0], first, is_kept.len()).iter_mut().zip(is_kept) {
            *bits = i32x8::load_array_ref(simd, lanes).simd_lt(0).to_bitmask() as u8;
        }
    }

    /// Alpha to coverage: the same from the shares of their pixels that they cover, which fill the samples in turn.
    #[inline(always)]
    pub fn answer_shares<S: Simd>(&mut self, simd: S, first: usize, shares: &[[f32; 8]]) {
        for (sample, kept) in self.kept.iter_mut().enumerate() {
            for (bits, lanes) in room(kept, first, shares.len()).iter_mut().zip(shares) {
                *bits = f32x8::load_array_ref(simd, lanes).simd_gt(sample as f32 / 4.0).to_bitmask() as u8;
            }
        }
    }
}

#[inline(always)]
fn room(kept: &mut Vec<u8>, first: usize, byte_count: usize) -> &mut [u8] {
    kept.resize(kept.len().max(first / 8 + byte_count + 4), 0);
    &mut kept[first / 8..]
}

/// All ones in a block's lanes that are not kept. `lanes` are those among the fragments, from `first` on.
#[inline(always)]
fn holes<S: Simd>(simd: S, kept: &[u8], first: usize, lanes: u16) -> i32x16<S> {
    let kept = i32::from_le_bytes(kept[first / 8..].as_chunks().0[0]) >> (first % 8);
    let upper = widen(simd, &PACKED_BITS[usize::from(lanes & 255)]) & kept;
    let lower = widen(simd, &PACKED_BITS[usize::from(lanes >> 8)]) & (kept >> (lanes & 255).count_ones());
    upper.combine(lower).simd_eq(0).to_vector()
}

/// Passes the waiting blocks on, without their holes.
#[simd]
pub(crate) fn release<S: Simd, const N: usize>(simd: S, waiting: &Waiting, sink: &mut impl Sink<N>) {
    let mut first = 0;
    let mut writer = sink.writer(waiting.count);
    let blocks = waiting.blocks[..waiting.count].iter().zip(waiting.coverage.as_chunks::<N>().0);
    for (&WaitingBlock { id, block, lanes }, stored) in blocks {
        let mut coverage = [holes(simd, &waiting.kept[0], first, lanes); N];
        for sample in 0..N {
            if sample > 0 && waiting.is_by_sample {
                coverage[sample] = holes(simd, &waiting.kept[sample], first, lanes);
            }
            coverage[sample] |= stored[sample].load(simd);
        }
        first += lanes.count_ones() as usize;
        writer.take(simd, id, block, coverage);
    }
}
