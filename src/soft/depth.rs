//! A tile's depth buffer, and the record of which triangle is nearest at each sample.

use alloc::vec::Vec;

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, mask32x16};

use super::grid::{BLOCK, Tile};
use super::piece::TriangleId;
use super::project::Footprint;
use super::raster::{Coverage, LANE_X, LANE_Y, Sink};
use super::target::TilePixels;

/// One sample of each of a block's pixels: a cache line.
#[repr(align(64))]
#[derive(Clone, Copy, Default)]
pub(super) struct Block(pub [i32; 16]);

impl Block {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> i32x16<S> {
        i32x16::load_array_ref(simd, &self.0)
    }
}

/// The `N` samples of one block, in a buffer that holds `N` for each.
#[inline(always)]
pub(super) fn samples_of<const N: usize>(buffer: &mut [Block], block: u32) -> &mut [Block; N] {
    &mut buffer.as_chunks_mut().0[block as usize]
}

/// Blocks in rows. The greater depth is the nearer.
#[derive(Default)]
pub(super) struct DepthBuffer(pub Vec<Block>);

impl DepthBuffer {
    /// Pixels past the picture's edge get a depth that nothing beats, so they are never shaded.
    #[inline(always)]
    pub fn clear<S: Simd>(&mut self, simd: S, tile: &Tile, samples: usize) {
        let (width, height) = (tile.area.width(), tile.area.height());
        let row_length = tile.block_columns() * samples;
        self.0.clear();
        self.0.resize(row_length * height.div_ceil(BLOCK as usize), Block::default());
        let (whole_columns, whole_rows) = (width / BLOCK as usize, height / BLOCK as usize);
        for (row, blocks) in self.0.chunks_exact_mut(row_length).enumerate() {
            let is_below = i32x16::load_array(simd, LANE_Y).simd_ge(height as i32 - row as i32 * BLOCK);
            for column in if row < whole_rows { whole_columns } else { 0 }..width.div_ceil(BLOCK as usize) {
                let is_beside = i32x16::load_array(simd, LANE_X).simd_ge(width as i32 - column as i32 * BLOCK);
                let depths = (is_below | is_beside).to_vector() & i32::MAX;
                blocks[column * samples..][..samples].fill(Block(depths.to_array()));
            }
        }
    }

    /// Whether all of the tile that a footprint touches is nearer than it.
    #[inline(always)]
    pub fn hides<S: Simd>(&self, simd: S, tile: &Tile, samples: usize, footprint: &Footprint) -> bool {
        let rect = footprint.rect.intersection(tile.area);
        let blocks = |first: i32, end: i32| (first / BLOCK) as usize..((end + BLOCK - 1) / BLOCK) as usize;
        let columns = blocks(rect.left - tile.area.left, rect.right - tile.area.left);
        for row in blocks(rect.top - tile.area.top, rect.bottom - tile.area.top) {
            let first = row * tile.block_columns();
            let mut farthest = i32x16::splat(simd, i32::MAX);
            for block in &self.0[(first + columns.start) * samples..(first + columns.end) * samples] {
                farthest = farthest.min(block.load(simd));
            }
            if farthest.simd_le(footprint.nearest).any_true() {
                return false;
            }
        }
        true
    }

    /// Writes a buffer of one sample for each pixel out in rows.
    #[inline(always)]
    pub fn copy_to(&self, target: &mut TilePixels<'_>) {
        let columns = target.tile().block_columns();
        for (y, row) in target.rows().enumerate() {
            let blocks = &self.0[y / 4 * columns..][..columns];
            let first = (y & 2) * 4 + (y & 1) * 2;
            let pixels = |Block(lanes): &Block| [lanes[first], lanes[first + 1], lanes[first + 4], lanes[first + 5]];
            let (whole, rest) = bytemuck::cast_slice_mut::<u32, i32>(row).as_chunks_mut::<4>();
            for (four, block) in whole.iter_mut().zip(blocks) {
                *four = pixels(block);
            }
            if let Some(block) = blocks.get(whole.len()) {
                rest.copy_from_slice(&pixels(block)[..rest.len()]);
            }
        }
    }
}

/// Keeps only depth, as a shadow map does.
impl<const N: usize> Sink<N> for DepthBuffer {
    #[inline(always)]
    fn take<S: Simd>(&mut self, simd: S, _: TriangleId, block: u32, coverage: Coverage<S, N>) {
        for (stored, depths) in samples_of::<N>(&mut self.0, block).iter_mut().zip(coverage) {
            stored.0 = stored.load(simd).max(depths).to_array();
        }
    }
}

/// A block in which a triangle was nearest somewhere, at the time.
#[derive(Clone, Copy, Default)]
pub(super) struct Patch {
    pub id: TriangleId,
    pub block: u32,
}

/// Which triangle is nearest at each sample, and where to look for each triangle's samples.
#[derive(Default)]
pub(super) struct Visibility {
    /// Laid out like the depth buffer. What earlier tiles left here is harmless, as ids are not reused.
    pub ids: Vec<Block>,
    /// Only the first `patch_count` are real; the rest is room to write without a branch.
    pub patches: Vec<Patch>,
    pub patch_count: usize,
}

/// Keeps the nearest triangle of each sample.
pub(super) struct Nearest<'a> {
    pub depth: &'a mut [Block],
    pub visibility: &'a mut Visibility,
    /// Whether the first triangle wins over the second at the same depth.
    pub is_earlier: &'a dyn Fn(TriangleId, TriangleId) -> bool,
}

impl<const N: usize> Sink<N> for Nearest<'_> {
    #[inline(always)]
    fn take<S: Simd>(&mut self, simd: S, id: TriangleId, block: u32, coverage: Coverage<S, N>) {
        let Visibility { ids, patches, patch_count } = self.visibility;
        let (stored_depths, stored_ids) = (samples_of::<N>(self.depth, block), samples_of::<N>(ids, block));
        let mut any_won = mask32x16::splat(simd, false);
        for sample in 0..N {
            let (depths, stored) = (coverage[sample], stored_depths[sample].load(simd));
            let (mut won, tied) = (depths.simd_gt(stored), depths.simd_eq(stored));
            if tied.any_true() {
                won |= mask32x16::from_bitmask(
                    simd,
                    break_ties(self.is_earlier, id, &stored_ids[sample], tied.to_bitmask()),
                );
            }
            stored_depths[sample].0 = stored.max(depths).to_array();
            stored_ids[sample].0 = won.select(i32x16::splat(simd, id.bits()), stored_ids[sample].load(simd)).to_array();
            any_won |= won;
        }
        match patches.get_mut(*patch_count) {
            Some(patch) => *patch = Patch { id, block },
            None => patches.push(Patch { id, block }),
        }
        *patch_count += usize::from(any_won.any_true());
    }
}

/// Of the tied lanes, those that `id` wins.
#[cold]
fn break_ties(is_earlier: &dyn Fn(TriangleId, TriangleId) -> bool, id: TriangleId, rivals: &Block, tied: u64) -> u64 {
    let (mut won, mut last) = (0, None);
    for lane in (0..16).filter(|lane| tied >> lane & 1 != 0) {
        let rival = TriangleId::from_bits(rivals.0[lane]);
        let wins = last.filter(|&(known, _)| known == rival).map_or_else(|| is_earlier(id, rival), |(_, wins)| wins);
        last = Some((rival, wins));
        won |= u64::from(wins) << lane;
    }
    won
}
