//! A tile's depth buffer.

use alloc::vec::Vec;

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use super::blocks::{Block, LANE_X, LANE_Y, samples_of_mut};
use super::{BlockWriter, Coverage, Sink};
use crate::soft::bin::grid::{BLOCK, CELL, Cells, Tile, cells_in_row};
use crate::soft::bin::piece::TriangleId;
use crate::soft::geometry::project::Footprint;

/// Blocks in rows. The greater depth is the nearer.
#[derive(Default)]
pub(crate) struct DepthBuffer(pub Vec<Block>);

impl DepthBuffer {
    /// Pixels past the picture's edge get a depth that nothing beats, so they are never shaded.
    #[inline(always)]
    pub fn clear<S: Simd>(&mut self, simd: S, tile: &Tile, samples: usize) {
        self.clear_cells(simd, tile, samples, Cells::MAX);
    }

    /// What the other cells then hold is unspecified.
    #[inline(always)]
    pub fn clear_cells<S: Simd>(&mut self, simd: S, tile: &Tile, samples: usize, cells: Cells) {
        let width = tile.area.width();
        let height = tile.area.height();
        let row_length = tile.block_columns() * samples;
        self.0.resize(row_length * height.div_ceil(BLOCK as usize), Block::default());
        if cells == Cells::MAX {
            self.0.fill(Block::default());
        } else {
            tile.blocks_in(cells, samples).for_each(|blocks| self.0[blocks].fill(Block::default()));
        }
        let whole_columns = width / BLOCK as usize;
        let whole_rows = height / BLOCK as usize;
        for (row, blocks) in self.0.chunks_exact_mut(row_length).enumerate() {
            let is_below = i32x16::load_array(simd, LANE_Y).simd_ge(height as i32 - row as i32 * BLOCK);
            for column in if row < whole_rows { whole_columns } else { 0 }..width.div_ceil(BLOCK as usize) {
                let is_beside = i32x16::load_array(simd, LANE_X).simd_ge(width as i32 - column as i32 * BLOCK);
                let depths = (is_below | is_beside).to_vector() & i32::MAX;
                blocks[column * samples..][..samples].fill(Block(depths.to_array()));
            }
        }
    }

    /// Occlusion culling: whether all of the tile that a footprint touches is nearer than it.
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

    /// Those of some cells that hold some depth, in a buffer of one sample for each pixel.
    #[inline(always)]
    pub fn drawn_cells<S: Simd>(&self, simd: S, tile: &Tile, among: Cells) -> Cells {
        const BLOCKS: usize = CELL / BLOCK as usize;
        let mut cells = 0;
        for (row, blocks) in self.0.chunks_exact(tile.block_columns()).enumerate() {
            for column in cells_in_row(among & !cells, row * BLOCK as usize) {
                let mut any = i32x16::splat(simd, 0);
                for block in blocks.iter().skip(column * BLOCKS).take(BLOCKS) {
                    any |= block.load(simd);
                }
                cells |= Cells::from(any.simd_gt(0).any_true()) << (row / BLOCKS * 8 + column);
            }
        }
        cells
    }
}

impl<const N: usize> Sink<N> for DepthBuffer {
    #[inline(always)]
    fn writer(&mut self, _: usize) -> impl BlockWriter<N> {
        &mut self.0[..]
    }
}

/// Keeps only depth, as a shadow map does.
impl<const N: usize> BlockWriter<N> for &mut [Block] {
    #[inline(always)]
    fn take<S: Simd>(&mut self, simd: S, _: TriangleId, block: u32, coverage: Coverage<S, N>) {
        let stored = samples_of_mut::<N>(self, block);
        for sample in 0..N {
            stored[sample].0 = stored[sample].load(simd).max(coverage[sample]).to_array();
        }
    }
}
