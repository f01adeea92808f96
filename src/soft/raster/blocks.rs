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
    let mut rows = render_target.rows();
    for (y, blocks) in (0..).step_by(4).zip(blocks.chunks_exact(columns)) {
        let Some(first) = rows.next() else { break };
        let mut band =
            [first, rows.next().unwrap_or_default(), rows.next().unwrap_or_default(), rows.next().unwrap_or_default()];
        let pairs = blocks.as_chunks::<2>().0;
        for column in cells_in_row(cells, y) {
            for (index, pair) in pairs.iter().enumerate().skip(2 * column).take(2) {
                for (row, eight) in band.iter_mut().zip(rows_of(simd, pair)) {
                    match row.get_mut(8 * index..8 * index + 8) {
                        Some(whole) => whole.copy_from_slice(&eight),
                        None => copy_what_fits(&eight, row.get_mut(8 * index..).unwrap_or_default()),
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn copy_what_fits(from: &[u32], to: &mut [u32]) {
    core::hint::cold_path();
    to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
}

/// The rows of two blocks that lie side by side. Two pixels of a row lie together, and move as one.
#[inline(always)]
fn rows_of<S: Simd>(simd: S, pair: &[Block; 2]) -> [[u32; 8]; 4] {
    let [left, right]: &[[[u64; 4]; 2]; 2] = bytemuck::cast_ref(pair);
    let (a, b) = u64x4::load_array_ref(simd, &left[0]).deinterleave(u64x4::load_array_ref(simd, &right[0]));
    let (c, d) = u64x4::load_array_ref(simd, &left[1]).deinterleave(u64x4::load_array_ref(simd, &right[1]));
    bytemuck::cast([a.to_array(), b.to_array(), c.to_array(), d.to_array()])
}

/// Fills some cells of a buffer with one sample for each pixel. What lies past the rows' ends is left.
#[inline(always)]
pub(crate) fn copy_from_rows<'a>(
    blocks: &mut [Block],
    columns: usize,
    rows: impl Iterator<Item = &'a [u32]>,
    cells: Cells,
) {
    for (y, row) in rows.enumerate() {
        let blocks = &mut blocks[y / 4 * columns..][..columns];
        let first = y % 4 / 2 * 8 + y % 2 * 2;
        for column in cells_in_row(cells, y) {
            for (block, pixels) in blocks.iter_mut().zip(row.chunks(4)).skip(4 * column).take(4) {
                let lanes: &mut [u32] = bytemuck::cast_slice_mut(&mut block.0[first..first + 6]);
                if let Some(four) = pixels.first_chunk::<4>() {
                    lanes[..2].copy_from_slice(&four[..2]);
                    lanes[4..].copy_from_slice(&four[2..]);
                } else {
                    pixels.iter().zip([0, 1, 4]).for_each(|(&pixel, lane)| lanes[lane] = pixel);
                }
            }
        }
    }
}
