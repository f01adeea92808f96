//! The visibility buffer: which triangle is nearest at each sample of a tile.

use alloc::vec::Vec;
use core::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, mask32x16};

use super::blocks::{Block, samples_of_mut};
use super::{BlockWriter, Coverage, Sink};
use crate::soft::bin::piece::TriangleId;

/// Whether the first triangle wins over the second at the same depth.
type IsEarlier<'a> = &'a dyn Fn(TriangleId, TriangleId) -> bool;

/// A block in which a triangle was nearest somewhere, at the time.
#[derive(Clone, Copy, Default)]
pub(crate) struct Patch {
    pub id: TriangleId,
    pub block: u32,
}

#[derive(Default)]
pub(crate) struct Visibility {
    /// Laid out like the depth buffer. What earlier tiles left here is harmless, as ids are not reused.
    pub ids: Vec<Block>,
    /// Where to look for each triangle's samples. Only the first `patch_count` are real; the rest is room to write
    /// without a branch.
    pub patches: Vec<Patch>,
    pub patch_count: usize,
}

impl Visibility {
    #[inline(always)]
    pub fn patches_in(&self, range: &Range<u32>) -> &[Patch] {
        &self.patches[range.start as usize..range.end as usize]
    }
}

/// Keeps the nearest triangle of each sample.
pub(crate) struct Nearest<'a> {
    pub depth: &'a mut [Block],
    pub visibility: &'a mut Visibility,
    pub is_earlier: IsEarlier<'a>,
}

struct NearestWriter<'a> {
    depth: &'a mut [Block],
    ids: &'a mut [Block],
    patches: &'a mut [Patch],
    patch_count: usize,
    home: &'a mut usize,
    is_earlier: IsEarlier<'a>,
}

impl<const N: usize> Sink<N> for Nearest<'_> {
    #[inline(always)]
    fn writer(&mut self, block_count: usize) -> impl BlockWriter<N> {
        let Visibility { ids, patches, patch_count } = self.visibility;
        if patches.len() < *patch_count + block_count {
            patches.resize(2 * (*patch_count + block_count), Patch::default());
        }
        let ids = &mut ids[..self.depth.len()];
        let is_earlier = self.is_earlier;
        NearestWriter { depth: self.depth, ids, patches, patch_count: *patch_count, home: patch_count, is_earlier }
    }
}

impl Drop for NearestWriter<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.home = self.patch_count;
    }
}

impl<const N: usize> BlockWriter<N> for NearestWriter<'_> {
    #[inline(always)]
    fn take<S: Simd>(&mut self, simd: S, id: TriangleId, block: u32, coverage: Coverage<S, N>) {
        let stored_depths = samples_of_mut::<N>(self.depth, block);
        let stored_ids = samples_of_mut::<N>(self.ids, block);
        let mut any_tie = mask32x16::splat(simd, false);
        for sample in 0..N {
            any_tie |= coverage[sample].simd_eq(stored_depths[sample].load(simd));
        }
        if any_tie.any_true() {
            for sample in 0..N {
                let depths = coverage[sample].to_array();
                give_way(self.is_earlier, id, &depths, &mut stored_depths[sample], &stored_ids[sample]);
            }
        }
        let mut any_won = mask32x16::splat(simd, false);
        for sample in 0..N {
            let before = stored_depths[sample].load(simd);
            let won = coverage[sample].simd_gt(before);
            stored_depths[sample].0 = before.max(coverage[sample]).to_array();
            stored_ids[sample].0 = won.select(i32x16::splat(simd, id.bits()), stored_ids[sample].load(simd)).to_array();
            any_won |= won;
        }
        self.patches[self.patch_count] = Patch { id, block };
        self.patch_count += usize::from(any_won.any_true());
    }
}

/// Lowers the stored depths that tie with a triangle and lose to it.
#[cold]
#[inline(never)]
fn give_way(is_earlier: IsEarlier<'_>, id: TriangleId, depths: &[i32; 16], stored: &mut Block, rivals: &Block) {
    let mut last = None;
    for ((depth, stored), rival) in depths.iter().zip(&mut stored.0).zip(rivals.0.map(TriangleId::from_bits)) {
        if depth == stored && *depth > 0 {
            let wins =
                last.filter(|&(known, _)| known == rival).map_or_else(|| is_earlier(id, rival), |(_, wins)| wins);
            last = Some((rival, wins));
            *stored -= i32::from(wins);
        }
    }
}
