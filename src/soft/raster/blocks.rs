//! How a tile's buffers hold pixels: in rows of 4x4 blocks, each of four 2x2 squares.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u64x4};

use crate::soft::bin::grid::{Cells, cells_in_row};
use crate::soft::output::render_target::TilePixels;

/// Where each lane's pixel lies in its block. Four lanes in a row make a 2x2 square, as derivatives need.
pub(crate) const LANE_X: [i32; 16] = [0, 1, 0, 1, 2, 3, 2, 3, 0, 1, 0, 1, 2, 3, 2, 3];
pub(crate) const LANE_Y: [i32; 16] = [0, 0, 1, 1, 0, 0, 1, 1, 2, 2, 3, 3, 2, 2, 3, 3];

/// One sample of each of a block's pixels: a cache line.
#[repr(C, align(64))]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Block(pub [i32; 16]);

impl Block {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> i32x16<S> {
        i32x16::load_array_ref(simd, &self.0)
    }
}

/// The `N` samples of one block, in a buffer that holds `N` for each.
#[inline(always)]
pub(crate) fn samples_of<const N: usize>(buffer: &[Block], block: u32) -> &[Block; N] {
    &buffer.as_chunks().0[block as usize]
}

#[inline(always)]
pub(crate) fn samples_of_mut<const N: usize>(buffer: &mut [Block], block: u32) -> &mut [Block; N] {
    &mut buffer.as_chunks_mut().0[block as usize]
}

/// Writes some cells of a buffer with one sample for each pixel out in rows.
#[inline(always)]
pub(crate) fn copy_to_rows<S: Simd>(simd: S, blocks: &[Block], render_target: &mut TilePixels<'_>, cells: Cells) {
    let columns = render_target.tile().block_columns();
    for (y, row) in render_target.rows().enumerate() {
        let (whole, rest) = bytemuck::cast_slice_mut::<u32, i32>(row).as_chunks_mut::<8>();
        let pairs = blocks[y / 4 * columns..][..columns].as_chunks::<2>().0;
        if cells == Cells::MAX {
            whole.iter_mut().zip(pairs).for_each(|(eight, pair)| *eight = row_of(simd, pair, y % 4));
        } else {
            for index in cells_in_row(cells, y).flat_map(|column| [2 * column, 2 * column + 1]) {
                if let (Some(eight), Some(pair)) = (whole.get_mut(index), pairs.get(index)) {
                    *eight = row_of(simd, pair, y % 4);
                }
            }
        }
        if let Some(pair) = pairs.get(whole.len()) {
            rest.copy_from_slice(&row_of(simd, pair, y % 4)[..rest.len()]);
        }
    }
}

/// One row of two blocks that lie side by side.
#[inline(always)]
fn row_of<S: Simd>(simd: S, [left, right]: &[Block; 2], y: usize) -> [i32; 8] {
    let half = |block: &Block| bytemuck::cast(block.0.as_chunks::<8>().0[y / 2]);
    let left = u64x4::load_array(simd, half(left));
    let right = u64x4::load_array(simd, half(right));
    bytemuck::cast(if y.is_multiple_of(2) { left.unzip_low(right) } else { left.unzip_high(right) }.to_array())
}

/// Fills a buffer with one sample for each pixel.
pub(crate) fn copy_from_rows<'a>(blocks: &mut [Block], columns: usize, rows: impl Iterator<Item = &'a [u32]>) {
    for (y, row) in rows.enumerate() {
        let blocks = &mut blocks[y / 4 * columns..][..columns];
        let first = y % 4 / 2 * 8 + y % 2 * 2;
        let mut store = |column: usize, pixels: &[u32]| {
            for (&pixel, lane) in pixels.iter().zip([0, 1, 4, 5]) {
                blocks[column].0[first + lane] = pixel.cast_signed();
            }
        };
        let (whole, rest) = row.as_chunks::<4>();
        whole.iter().enumerate().for_each(|(column, four)| store(column, four));
        store(whole.len(), rest);
    }
}
