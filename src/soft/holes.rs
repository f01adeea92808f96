//! Surfaces with a cutout or a `discard`, whose blocks wait until the shader has said which pixels are there.

use alloc::vec::Vec;

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, mask32x16};
use fearless_simd_macros::simd;

use super::depth::Block;
use super::fragments::Passing;
use super::piece::TriangleId;
use super::raster::{Coverage, Sink};

#[derive(Default)]
pub(super) struct Waiting {
    blocks: Vec<WaitingBlock>,
    /// The coverage of each of those, a `Block` for each sample.
    coverage: Vec<Block>,
    /// The shader's answer for each fragment.
    pub is_kept: Vec<i32>,
}

struct WaitingBlock {
    id: TriangleId,
    block: u32,
    /// A bit for each pixel that is among the fragments.
    lanes: u16,
}

/// Lists the pixels that might be nearest, and sets their blocks aside.
pub(super) struct Candidates<'a> {
    pub passing: Passing<'a>,
    pub waiting: &'a mut Waiting,
}

impl<const N: usize> Sink<N> for Candidates<'_> {
    #[inline(always)]
    fn take<S: Simd>(&mut self, simd: S, id: TriangleId, block: u32, coverage: Coverage<S, N>) {
        // One more lets ties pass too; they are settled with the other triangles' on release.
        let mut generous = coverage;
        for depths in &mut generous {
            *depths += 1;
        }
        let lanes = self.passing.list(simd, id, block, generous) as u16;
        if lanes != 0 {
            self.waiting.blocks.push(WaitingBlock { id, block, lanes });
            for depths in coverage {
                self.waiting.coverage.push(Block(depths.to_array()));
            }
        }
    }
}

impl Waiting {
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.coverage.clear();
    }
}

/// Passes the waiting blocks on, without their holes.
#[simd]
pub(super) fn release<S: Simd, const N: usize>(simd: S, waiting: &Waiting, sink: &mut impl Sink<N>) {
    let mut first = 0;
    for (&WaitingBlock { id, block, lanes }, stored) in waiting.blocks.iter().zip(waiting.coverage.as_chunks::<N>().0) {
        let answers = i32x16::from_slice(simd, &waiting.is_kept[first..first + 16]);
        let holes = !answers.expand(mask32x16::from_bitmask(simd, lanes.into()));
        let mut coverage = [holes; N];
        for sample in 0..N {
            coverage[sample] |= stored[sample].load(simd);
        }
        sink.take(simd, id, block, coverage);
        first += lanes.count_ones() as usize;
    }
}
