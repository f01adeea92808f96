//! Walks triangles in blocks of 4x4 pixels.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, i32x16};
use fearless_simd_macros::simd;

use super::grid::{BLOCK, Tile};
use super::piece::TriangleId;
use super::setup::{DEPTH_FRACTION_BITS, Setups};

/// Where each lane's pixel lies in its block. Four lanes in a row make a 2x2 square, as derivatives need.
pub(super) const LANE_X: [i32; 16] = [0, 1, 0, 1, 2, 3, 2, 3, 0, 1, 0, 1, 2, 3, 2, 3];
pub(super) const LANE_Y: [i32; 16] = [0, 0, 1, 1, 0, 0, 1, 1, 2, 2, 3, 3, 2, 2, 3, 3];

/// The standard positions of four samples, in sixteenths of a pixel from its centre.
const SAMPLE_POSITIONS: [[i32; 2]; 4] = [[-2, -6], [6, -2], [-6, 2], [2, 6]];

/// Triangles that are at most this many blocks wide are walked over their whole box.
const NARROW: i32 = 3;
const MOST_ROWS: usize = 32;

/// For each of `N` samples, a triangle's depth at a block's pixels; negative where it does not cover the sample.
pub(super) type Coverage<S, const N: usize> = [i32x16<S>; N];

/// Takes the blocks that triangles may cover.
pub(super) trait Sink<const N: usize> {
    fn take<S: Simd>(&mut self, simd: S, id: TriangleId, block: u32, coverage: Coverage<S, N>);
}

#[simd]
pub(super) fn walk<S: Simd, const N: usize>(simd: S, tile: &Tile, setups: &Setups, sink: &mut impl Sink<N>) {
    let mut live = setups.live;
    while live != 0 {
        walk_one(simd, tile, setups, live.trailing_zeros() as usize % 8, sink);
        live &= live - 1;
    }
}

#[inline(always)]
fn walk_one<S: Simd, const N: usize>(simd: S, tile: &Tile, setups: &Setups, lane: usize, sink: &mut impl Sink<N>) {
    let (lane_x, lane_y) = (i32x16::load_array(simd, LANE_X), i32x16::load_array(simd, LANE_Y));
    let id = TriangleId::from_bits(setups.id[lane]);
    let (columns, rows) = (setups.columns[lane], setups.rows[lane] as usize);

    let mut row_edges = [lane_x; 3];
    let mut edge_steps = [[0; 2]; 3];
    let mut edge_offsets = [[0; 3]; N];
    for (index, edges) in setups.edges.iter().enumerate() {
        let (right, down) = (edges.right[lane], edges.down[lane]);
        row_edges[index] = lane_x * right + lane_y * down + edges.start[lane];
        edge_steps[index] = [right * BLOCK, down * BLOCK];
        for (offsets, [x, y]) in edge_offsets.iter_mut().zip(SAMPLE_POSITIONS).filter(|_| N > 1) {
            offsets[index] = (edges.remainder[lane] + (right * x + down * y) * 16) >> 8;
        }
    }

    // Depth is exact from block to block, and rounded to whole units only within one.
    let depth = &setups.depth;
    let slope = |axis: usize| {
        (i64::from(depth.slope[axis][lane]) << DEPTH_FRACTION_BITS) + i64::from(depth.slope_fraction[axis][lane])
    };
    let (depth_right, depth_down) = (slope(0), slope(1));
    let mut row_depth = (i64::from(depth.anchor[lane]) << DEPTH_FRACTION_BITS)
        + depth_right * i64::from(depth.offset[0][lane])
        + depth_down * i64::from(depth.offset[1][lane]);
    let lane_depths = lane_x * depth.slope[0][lane] + lane_y * depth.slope[1][lane];
    let mut depth_offsets = [0; N];
    for (offset, [x, y]) in depth_offsets.iter_mut().zip(SAMPLE_POSITIONS).filter(|_| N > 1) {
        *offset = ((depth_right * i64::from(x) + depth_down * i64::from(y)) >> (DEPTH_FRACTION_BITS + 4)) as i32;
    }

    let spans = if columns > NARROW { Some(row_spans(simd, setups, lane)) } else { None };
    let mut row_block = setups.first_block[lane] as u32;
    for row in 0..rows {
        let (mut edges, mut block_depth, mut blocks) = (row_edges, row_depth, row_block..row_block + columns as u32);
        if let Some([firsts, ends]) = &spans {
            let (first, end) = (firsts[row % MOST_ROWS], ends[row % MOST_ROWS]);
            for index in 0..3 {
                edges[index] += edge_steps[index][0].wrapping_mul(first);
            }
            block_depth += depth_right * i64::from(first * BLOCK);
            blocks = row_block + first as u32..row_block + end as u32;
        }
        for block in blocks {
            let depths = lane_depths + (block_depth >> DEPTH_FRACTION_BITS) as i32;
            let mut coverage = [depths; N];
            for sample in 0..N {
                let [a, b, c] = edge_offsets[sample];
                let outside = ((edges[0] + a) | (edges[1] + b) | (edges[2] + c)) & i32::MIN;
                coverage[sample] =
                    (depths + depth_offsets[sample]).max(depth.least[lane]).min(depth.most[lane]) | outside;
            }
            sink.take(simd, id, block, coverage);
            for index in 0..3 {
                edges[index] += edge_steps[index][0];
            }
            block_depth += depth_right * i64::from(BLOCK);
        }
        for index in 0..3 {
            row_edges[index] += edge_steps[index][1];
        }
        row_depth += depth_down * i64::from(BLOCK);
        row_block += tile.block_columns() as u32;
    }
}

/// For each row of a triangle's blocks, the first column that it may cover and the one after the last.
#[inline(always)]
fn row_spans<S: Simd>(simd: S, setups: &Setups, lane: usize) -> [[i32; MOST_ROWS]; 2] {
    let mut spans = [[0; MOST_ROWS]; 2];
    let columns = setups.columns[lane] as f32;
    for first_row in (0..setups.rows[lane] as usize).step_by(8) {
        let y = (f32x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]) + first_row as f32) * BLOCK as f32;
        let (mut first, mut end) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, columns));
        for edges in &setups.edges {
            let (start, right, down) = (edges.start[lane] as f32, edges.right[lane] as f32, edges.down[lane] as f32);
            // The edge function at the best corner of the row's first block. Half a pixel is more than samples and
            // rounding need.
            let best = y * down + (start + 1.5 * (right + down) + 2.0 * (right.abs() + down.abs()));
            let crossing = best / (right * -BLOCK as f32);
            let right = f32x8::splat(simd, right);
            first = right.simd_gt(0.0).select(crossing.ceil().max(first), first);
            end = right.simd_lt(0.0).select((crossing.floor() + 1.0).min(end), end);
        }
        let at = first_row % MOST_ROWS;
        first.min(columns).to_int::<i32x8<S>>().store_slice(&mut spans[0][at..at + 8]);
        end.max(0.0).to_int::<i32x8<S>>().store_slice(&mut spans[1][at..at + 8]);
    }
    spans
}
