//! Finds the 4x4 blocks that triangles may cover, and each triangle's depth in them.
//!
//! Blocks are first tested a vector at a time, which leaves a table of their starting values and a bit for each one that
//! counts. One flat loop over those bits then does the pixels, so no branch depends on a triangle's shape.

pub(crate) mod alpha_test;
pub(crate) mod blocks;
pub(crate) mod depth;
pub(crate) mod lane_sets;
pub(crate) mod layers;
pub(crate) mod opacity;
pub(crate) mod opened;
pub(crate) mod slots;
pub(crate) mod splats;
pub(crate) mod visibility;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x8, i32x16};
use fearless_simd_macros::simd;

use crate::hints::align_stack;
use crate::soft::bin::grid::{BLOCK, Tile};
use crate::soft::bin::piece::TriangleId;
use crate::soft::geometry::setup::{DEPTH, DEPTH_FRACTION, PLANES, Setups};
use crate::soft::geometry::shape::DEPTH_FRACTION_BITS;
use blocks::{Block, LANE_X, LANE_Y};

/// The standard positions of four samples, in sixteenths of a pixel from its centre.
const SAMPLE_POSITIONS: [[i32; 2]; 4] = [[-2, -6], [6, -2], [-6, 2], [2, 6]];

/// Triangles of at most this many blocks each way are tested side by side; a larger one has all the lanes to itself.
const SMALL: i32 = 4;

/// For each of `N` samples, a triangle's depth at a block's pixels; not above 0 where it does not cover the sample.
pub(crate) type Coverage<S, const N: usize> = [i32x16<S>; N];

/// Where blocks go.
pub(crate) trait Sink<const N: usize> {
    /// Makes room for some blocks. What the loop over them changes lives in the writer, and so in registers.
    fn writer(&mut self, block_count: usize) -> impl BlockWriter<N>;
}

pub(crate) trait BlockWriter<const N: usize> {
    /// The triangle of the next block.
    #[inline(always)]
    fn note_triangle(&mut self, _: &Setups, _lane: usize) {}

    fn take<S: Simd>(&mut self, simd: S, id: TriangleId, block: u32, coverage: Coverage<S, N>);
}

/// Working memory.
#[repr(C, align(64))]
#[derive(Default)]
pub(crate) struct Walker {
    /// For each triangle: how its three edges and its depth change from a block's first pixel to each of the others.
    lanes: [[Block; 4]; 8],
    /// Tested blocks, eight to a line: the three edges and the depth at each one's first pixel, and its index.
    tested: [[[i32; 8]; 16]; 5],
    /// For each sample: how the edges and depth there differ from the pixel's centre, for each triangle.
    samples: [[[i32; 8]; 4]; 4],
}

/// The planes of eight blocks, and last their indices.
type Line<S> = [i32x8<S>; PLANES + 1];

#[simd]
pub(crate) fn walk<S: Simd, const N: usize>(
    simd: S,
    walker: &mut Walker,
    tile: &Tile,
    setups: &Setups,
    sink: &mut impl Sink<N>,
) {
    align_stack();
    let mut live = setups.live;
    let columns = i32x8::load_array(simd, setups.columns);
    let rows = i32x8::load_array(simd, setups.rows);
    let large = columns.max(rows).simd_gt(SMALL).to_bitmask() as u32 & live;
    walker.spread::<S, N>(simd, setups);
    // Runs of small triangles and single large ones take turns, which keeps their order.
    while live != 0 {
        let next_large = live & large & (live & large).wrapping_neg();
        let small = live & next_large.wrapping_sub(1);
        if small != 0 {
            let mut bits = walker.test_small(simd, tile, setups, small, N > 1);
            let mut writer = sink.writer(bits.count_ones() as usize);
            while bits != 0 {
                let bit = bits.trailing_zeros() as usize;
                walker.emit::<S, N>(simd, setups, bit / 16 % 8, [bit % 16, bit / 16 % 8], &mut writer);
                bits &= bits - 1;
            }
        }
        if next_large != 0 {
            walk_large::<S, N>(simd, walker, tile, setups, next_large.trailing_zeros() as usize % 8, sink);
        }
        live &= !(small | next_large);
    }
}

/// Goes over a triangle's box in windows of 8x8 blocks.
#[inline(always)]
fn walk_large<S: Simd, const N: usize>(
    simd: S,
    walker: &mut Walker,
    tile: &Tile,
    setups: &Setups,
    triangle: usize,
    sink: &mut impl Sink<N>,
) {
    let columns = setups.columns[triangle];
    let rows = setups.rows[triangle];
    let mut writer = sink.writer((columns * rows) as usize);
    let mut start = [i32x8::splat(simd, setups.first_block[triangle]); PLANES + 1];
    let mut right = [i32x8::splat(simd, 1); PLANES + 1];
    let mut down = [i32x8::splat(simd, tile.block_columns() as i32); PLANES + 1];
    for (index, plane) in setups.planes.iter().enumerate() {
        start[index] = i32x8::splat(simd, plane.start[triangle]);
        right[index] = i32x8::splat(simd, plane.right[triangle]) * BLOCK;
        down[index] = i32x8::splat(simd, plane.down[triangle]) * BLOCK;
    }
    let reach = reach(&right, &down, N > 1);
    for first_column in (0..columns).step_by(8) {
        let column = i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]) + first_column;
        let is_in_box = column.simd_lt(columns).to_bitmask();
        let mut line = start;
        for index in 0..=PLANES {
            line[index] += right[index] * column;
        }
        for first_row in (0..rows).step_by(8) {
            let row_count = (rows - first_row).min(8) as usize;
            let mut bits = match S::i32s::LEN {
                16 => walker.test_window::<S, i32x16<S>>(&line, &down, &reach, row_count),
                _ => walker.test_window::<S, i32x8<S>>(&line, &down, &reach, row_count),
            };
            bits &= (is_in_box * (u64::MAX / 255)) >> (64 - 8 * row_count);
            for index in 0..=PLANES {
                line[index] += down[index] << 3;
            }
            while bits != 0 {
                let bit = bits.trailing_zeros() as usize;
                walker.emit::<S, N>(simd, setups, triangle, [bit / 8 % 8, bit % 8], &mut writer);
                bits &= bits - 1;
            }
        }
    }
}

#[inline(always)]
fn advance<S: Simd, V: SimdInt<S, Element = i32>>(line: &mut [V; PLANES + 1], step: &[V; PLANES + 1]) {
    for index in 0..=PLANES {
        line[index] += step[index];
    }
}

/// As many lines as the vector holds: `first`, and then that plus `step`.
#[inline(always)]
fn stacked<S: Simd, V: SimdInt<S, Element = i32>>(first: i32x8<S>, step: i32x8<S>) -> V {
    V::from_slice(first.simd, &first.combine(first + step).as_slice()[..V::LEN])
}

/// The most that each edge gains from a block's first pixel to any of its samples, given its steps for a block.
#[inline(always)]
fn reach<S: Simd>(right: &Line<S>, down: &Line<S>, is_multisampled: bool) -> [i32x8<S>; 3] {
    let mut reach = [right[0]; 3];
    for edge in 0..3 {
        let gain = (right[edge] >> 2).max(0) + (down[edge] >> 2).max(0);
        reach[edge] = gain + gain + gain;
        if is_multisampled {
            reach[edge] += ((right[edge].abs() + down[edge].abs()) >> 3) + 1;
        }
    }
    reach
}

impl Walker {
    /// Fills in `lanes` and `samples` for the live triangles.
    #[inline(always)]
    fn spread<S: Simd, const N: usize>(&mut self, simd: S, setups: &Setups) {
        let x = i32x16::load_array(simd, LANE_X).split().0;
        let y = i32x16::load_array(simd, LANE_Y).split().0;
        let mut live = setups.live;
        while live != 0 {
            let triangle = live.trailing_zeros() as usize % 8;
            for (lanes, plane) in self.lanes[triangle].iter_mut().zip(&setups.planes) {
                let down = i32x8::splat(simd, plane.down[triangle]);
                let upper = x * plane.right[triangle] + (down & -y);
                lanes.0 = upper.combine(upper + down + down).to_array();
            }
            live &= live - 1;
        }
        for (offsets, [x, y]) in self.samples.iter_mut().zip(SAMPLE_POSITIONS).filter(|_| N > 1) {
            for (index, (offset, plane)) in offsets.iter_mut().zip(&setups.planes).enumerate() {
                let right = i32x8::load_array(simd, plane.right);
                let down = i32x8::load_array(simd, plane.down);
                // A depth slope has no room to be multiplied whole.
                let coarse = (right >> 4) * x + (down >> 4) * y;
                let fine = (right & 15) * x + (down & 15) * y;
                let remainder = setups.edge_remainders.get(index).copied().unwrap_or([128; 8]);
                *offset = (coarse + (((fine << 4) + i32x8::load_array(simd, remainder)) >> 8)).to_array();
            }
        }
    }

    /// Tests some rows of blocks, as many at a time as a vector holds. Each has a byte of the result, and any bytes
    /// past them mean nothing.
    #[inline(always)]
    fn test_window<S: Simd, V: SimdInt<S, Element = i32>>(
        &mut self,
        first: &Line<S>,
        down: &Line<S>,
        reach: &[i32x8<S>; 3],
        row_count: usize,
    ) -> u64 {
        let zero = i32x8::splat(first[0].simd, 0);
        let reach = [stacked(reach[0], zero), stacked(reach[1], zero), stacked(reach[2], zero)];
        let mut lines: [V; PLANES + 1] = [reach[0]; _];
        let mut step = lines;
        for index in 0..=PLANES {
            lines[index] = stacked(first[index], down[index]);
            step[index] = stacked(down[index] << (V::LEN / 8).ilog2(), zero);
        }
        let mut bits = 0;
        for index in 0..(8 * row_count).div_ceil(V::LEN) {
            bits |= self.test(index, &lines, &reach).simd_ge(0).to_bitmask() << (V::LEN * index);
            advance(&mut lines, &step);
        }
        bits
    }

    /// Notes a vector of blocks. The result is negative in the lanes whose block lies outside an edge.
    #[inline(always)]
    fn test<S: Simd, V: SimdInt<S, Element = i32>>(
        &mut self,
        index: usize,
        line: &[V; PLANES + 1],
        reach: &[V; 3],
    ) -> V {
        let depth = line[DEPTH] + (line[DEPTH_FRACTION] >> DEPTH_FRACTION_BITS);
        for (tested, values) in self.tested.iter_mut().zip([line[0], line[1], line[2], depth, line[PLANES]]) {
            values.store_slice(&mut tested.as_flattened_mut()[index * V::LEN % 128..][..V::LEN]);
        }
        (line[0] + reach[0]) | (line[1] + reach[1]) | (line[2] + reach[2])
    }

    /// Tests the boxes of some small triangles. Each has 16 bits of the result, one for each line.
    #[inline(always)]
    fn test_small<S: Simd>(
        &mut self,
        simd: S,
        tile: &Tile,
        setups: &Setups,
        triangles: u32,
        is_multisampled: bool,
    ) -> u128 {
        let is_wanted = fearless_simd::mask32x8::from_bitmask(simd, triangles.into()).to_vector();
        let columns = i32x8::load_array(simd, setups.columns) & is_wanted;
        let rows = i32x8::load_array(simd, setups.rows) & is_wanted;
        let mut row_line = [i32x8::load_array(simd, setups.first_block); PLANES + 1];
        let mut right = [i32x8::splat(simd, 1); PLANES + 1];
        let mut down = [i32x8::splat(simd, tile.block_columns() as i32); PLANES + 1];
        for (index, plane) in setups.planes.iter().enumerate() {
            row_line[index] = i32x8::load_array(simd, plane.start);
            right[index] = i32x8::load_array(simd, plane.right) * BLOCK;
            down[index] = i32x8::load_array(simd, plane.down) * BLOCK;
        }
        let reach = reach(&right, &down, is_multisampled);

        // At least 2x2, which nearly every group of tiny triangles needs, makes the loops easy to predict.
        let most_columns = columns.reduce_max().max(2);
        let most_rows = rows.reduce_max().max(2);
        let mut bits = i32x8::splat(simd, 0);
        let mut bit = i32x8::splat(simd, 1);
        let mut index = 0;
        let mut rows_left = rows - 1;
        for _ in 0..most_rows {
            let mut line = row_line;
            let mut columns_left = columns - 1;
            for _ in 0..most_columns {
                bits |= bit & !((self.test(index, &line, &reach) | columns_left | rows_left) >> 31);
                advance(&mut line, &right);
                bit = bit + bit;
                index += 1;
                columns_left -= 1;
            }
            advance(&mut row_line, &down);
            rows_left -= 1;
        }
        let (low, high) = bits.cast_unsigned().split();
        bytemuck::cast(low.relaxed_narrow(high).to_array())
    }

    #[inline(always)]
    fn emit<S: Simd, const N: usize>(
        &self,
        simd: S,
        setups: &Setups,
        triangle: usize,
        [line, lane]: [usize; 2],
        writer: &mut impl BlockWriter<N>,
    ) {
        let mut centres = [i32x16::splat(simd, 0); 4];
        for (plane, centre) in centres.iter_mut().enumerate() {
            *centre = self.lanes[triangle][plane].load(simd) + self.tested[plane][line][lane];
        }
        let mut coverage = [centres[DEPTH]; N];
        for (sample, depth) in coverage.iter_mut().enumerate().filter(|_| N > 1) {
            *depth += self.samples[sample][DEPTH][triangle];
        }
        if setups.has_float_depth {
            for depth in &mut coverage {
                *depth = (depth.to_float::<f32x16<S>>() * setups.depth_units[triangle]).bitcast();
            }
        }
        for (sample, depth) in coverage.iter_mut().enumerate() {
            let [mut a, mut b, mut c, _] = centres;
            if N > 1 {
                a += self.samples[sample][0][triangle];
                b += self.samples[sample][1][triangle];
                c += self.samples[sample][2][triangle];
            }
            *depth = depth.min(setups.nearest) | ((a | b | c) & i32::MIN);
        }
        writer.note_triangle(setups, triangle);
        writer.take(simd, TriangleId::from_bits(setups.id[triangle]), self.tested[4][line][lane] as u32, coverage);
    }
}
