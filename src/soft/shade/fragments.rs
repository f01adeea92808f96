//! The pixels that are to be shaded, packed without gaps and grouped by triangle.

use alloc::vec::Vec;
use core::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{i32x8, i32x16, mask32x8, mask32x16};

use crate::lanes::BATCH;
use crate::soft::bin::grid::Tile;
use crate::soft::bin::piece::TriangleId;
use crate::soft::raster::blocks::{Block, LANE_X, LANE_Y, samples_of};
use crate::soft::raster::lane_sets::LANES_IN_SET;
use crate::soft::raster::{BlockWriter, Coverage, Sink};

/// From its low bits up, a fragment holds its pixel's place in the tile's buffers, a bit for each of four samples that
/// it misses, and its x and y in the tile.
pub(crate) const PLACE_MASK: i32 = (1 << MISSES_SHIFT) - 1;
pub(crate) const MISSES_SHIFT: u32 = 14;
pub(crate) const X_SHIFT: u32 = MISSES_SHIFT + 4;
pub(crate) const Y_SHIFT: u32 = X_SHIFT + 7;

/// The fragments of a tile's first block.
const FIRST_BLOCK: [i32; 16] = {
    let mut fragments = [0; 16];
    let mut lane = 0;
    while lane < 16 {
        fragments[lane] = lane as i32 | LANE_X[lane] << X_SHIFT | LANE_Y[lane] << Y_SHIFT;
        lane += 1;
    }
    fragments
};

/// For each set of the eight lanes in that block's upper half, the fragments of those that are in it.
static PACKED: Aligned = {
    let mut table = [[0; 8]; 256];
    let mut index = 0;
    while index < 256 * 8 {
        table[index / 8][index % 8] = FIRST_BLOCK[LANES_IN_SET[index / 8][index % 8] as usize];
        index += 1;
    }
    Aligned(table)
};

#[repr(align(32))]
struct Aligned([[i32; 8]; 256]);

/// Room after the last fragment, so that a whole batch can be read and written.
const SPARE: usize = BATCH + 16;

/// A triangle, and where its fragments end. They start where the span before ends.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    pub id: TriangleId,
    pub end: u32,
}

#[derive(Default)]
pub(crate) struct Fragments {
    pub tile: Tile,
    /// Whether whole 2x2 squares are listed, for a shader that takes derivatives.
    in_squares: bool,
    fragments: Vec<i32>,
    /// The first is an empty one, and those past the last are room to write in.
    spans: Vec<Span>,
    last_span: usize,
}

impl Fragments {
    pub fn begin(&mut self, tile: Tile, in_squares: bool) {
        self.spans.resize(self.spans.len().max(1), Span::default());
        self.tile = tile;
        self.in_squares = in_squares;
        self.last_span = 0;
    }

    pub fn len(&self) -> usize {
        self.spans[self.last_span].end as usize
    }

    /// Every fragment, and at least [`SPARE`] values that mean nothing.
    pub fn padded(&self) -> &[i32] {
        &self.fragments
    }

    pub fn spans(&self) -> &[Span] {
        &self.spans[1..=self.last_span]
    }

    /// The fragments of each triangle that has some within `range`.
    pub fn runs(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let first = self.spans().partition_point(|span| span.end as usize <= range.start);
        let runs = self.spans[first..=self.last_span].windows(2).map(|pair| pair[0].end as usize..pair[1].end as usize);
        runs.map(move |run| run.start.max(range.start)..run.end.min(range.end)).take_while(|run| !run.is_empty())
    }

    /// The pixel of the picture that a fragment lies on.
    pub fn pixel(&self, index: usize) -> [u32; 2] {
        let fragment = self.fragments[index].cast_unsigned();
        [self.tile.area.left as u32 + (fragment >> X_SHIFT & 127), self.tile.area.top as u32 + (fragment >> Y_SHIFT)]
    }

    /// A bit for each of its pixel's samples that a fragment does not cover.
    pub fn misses(&self, index: usize) -> u32 {
        self.fragments[index].cast_unsigned() >> MISSES_SHIFT & 15
    }

    pub fn triangle(&self, index: usize) -> TriangleId {
        self.spans()[self.spans().partition_point(|span| span.end as usize <= index)].id
    }

    /// Makes room for the pixels of some more blocks.
    #[inline(always)]
    pub fn lister(&mut self, block_count: usize) -> Lister<'_> {
        let fragment_count = self.len() + 16 * block_count + SPARE;
        let span_count = self.last_span + block_count + 1;
        if self.fragments.len() < fragment_count || self.spans.len() < span_count {
            self.grow(fragment_count, span_count);
        }
        Lister {
            tile: self.tile,
            in_squares: self.in_squares,
            last: self.spans[self.last_span],
            last_span: self.last_span,
            fragments: &mut self.fragments,
            spans: &mut self.spans,
            home: &mut self.last_span,
        }
    }

    #[cold]
    fn grow(&mut self, fragment_count: usize, span_count: usize) {
        self.fragments.resize(self.fragments.len().max(fragment_count.next_power_of_two()), 0);
        self.spans.resize(self.spans.len().max(span_count.next_power_of_two()), Span::default());
    }
}

/// Adds to a list of fragments.
pub(crate) struct Lister<'a> {
    tile: Tile,
    in_squares: bool,
    last: Span,
    last_span: usize,
    fragments: &'a mut [i32],
    spans: &'a mut [Span],
    home: &'a mut usize,
}

impl Lister<'_> {
    /// Adds the pixels of a block that have one of these samples, and returns a bit for each that was added.
    #[inline(always)]
    pub fn push<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        id: TriangleId,
        block: u32,
        samples: [mask32x16<S>; N],
    ) -> u16 {
        let mut covered = samples[0];
        for &has in &samples[1..] {
            covered |= has;
        }
        let mut lanes = covered.to_bitmask() as u16;
        let [x, y] = self.tile.corner_of(block);
        let first = (block << 4 | x << X_SHIFT | y << Y_SHIFT).cast_signed();
        let room = &mut self.fragments[self.last.end as usize..].as_chunks_mut::<16>().0[0];
        let packs_all_lanes = S::i32s::LEN == 16;
        if N == 1 && !self.in_squares && !packs_all_lanes {
            let upper = i32x8::load_array_ref(simd, &PACKED.0[usize::from(lanes & 255)]);
            let lower = i32x8::load_array_ref(simd, &PACKED.0[usize::from(lanes >> 8)]);
            store_halves([upper + first, lower + first + FIRST_BLOCK[8]], lanes, room);
        } else {
            let mut fragments = i32x16::load_array(simd, FIRST_BLOCK) + first;
            for (sample, &has) in samples.iter().enumerate().filter(|_| N > 1 || self.in_squares) {
                fragments = has.select(fragments, fragments | 1 << (MISSES_SHIFT + sample as u32));
            }
            if self.in_squares {
                lanes = ((lanes | lanes >> 1 | lanes >> 2 | lanes >> 3) & 0x1111) * 15;
            }
            if packs_all_lanes {
                *room = fragments.compress(mask32x16::from_bitmask(simd, lanes.into())).to_array();
            } else {
                let (upper, lower) = fragments.split();
                let upper = upper.compress(mask32x8::from_bitmask(simd, (lanes & 255).into()));
                let lower = lower.compress(mask32x8::from_bitmask(simd, (lanes >> 8).into()));
                store_halves([upper, lower], lanes, room);
            }
        }

        // No branch, as there is no telling which blocks are empty.
        let owner = core::hint::select_unpredictable(lanes != 0, id, self.last.id);
        self.last_span += usize::from(owner != self.last.id);
        self.last = Span { id: owner, end: self.last.end + lanes.count_ones() };
        self.spans[self.last_span] = self.last;
        lanes
    }

    /// Adds the pixels at which a triangle is nearer than the depth buffer.
    #[inline(always)]
    pub fn push_nearer<S: Simd, const N: usize>(
        &mut self,
        id: TriangleId,
        block: u32,
        coverage: Coverage<S, N>,
        depth: &[Block],
    ) -> u16 {
        let simd = coverage[0].simd;
        let mut passes = [mask32x16::splat(simd, false); N];
        for (sample, stored) in samples_of::<N>(depth, block).iter().enumerate() {
            passes[sample] = coverage[sample].simd_gt(stored.load(simd));
        }
        self.push(simd, id, block, passes)
    }
}

/// Joins a block's halves, each of which is packed.
#[inline(always)]
fn store_halves<S: Simd>([upper, lower]: [i32x8<S>; 2], lanes: u16, room: &mut [i32; 16]) {
    upper.store_slice(&mut room[..8]);
    lower.store_slice(&mut room[(lanes & 255).count_ones() as usize..][..8]);
}

impl Drop for Lister<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.home = self.last_span;
    }
}

/// Lists the pixels that pass the depth test, and leaves the depth buffer as it is.
pub(crate) struct Passing<'a, List> {
    pub depth: &'a [Block],
    pub list: List,
}

impl<const N: usize> Sink<N> for Passing<'_, &mut Fragments> {
    #[inline(always)]
    fn writer(&mut self, block_count: usize) -> impl BlockWriter<N> {
        Passing { depth: self.depth, list: self.list.lister(block_count) }
    }
}

impl<const N: usize> BlockWriter<N> for Passing<'_, Lister<'_>> {
    #[inline(always)]
    fn take<S: Simd>(&mut self, _: S, id: TriangleId, block: u32, coverage: Coverage<S, N>) {
        self.list.push_nearer(id, block, coverage, self.depth);
    }
}
