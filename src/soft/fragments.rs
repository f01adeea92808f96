//! The pixels that are to be shaded, packed without gaps and grouped by triangle.

use alloc::vec::Vec;
use core::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, mask32x8, mask32x16};

use super::depth::{Block, samples_of};
use super::grid::Tile;
use super::piece::TriangleId;
use super::raster::{Coverage, LANE_X, LANE_Y, Sink};

/// A fragment holds its pixel's place in the tile, and from this bit up a bit for each sample that it misses.
pub(super) const MISSES_SHIFT: u32 = 16;
pub(super) const PLACE_MASK: i32 = (1 << MISSES_SHIFT) - 1;
/// Room after the last fragment, so that whole vectors can be read and written.
pub(super) const SPARE: usize = 16;

/// A triangle, and where its fragments end. They start where the span before ends.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub id: TriangleId,
    pub end: u32,
}

#[derive(Default)]
pub(super) struct Fragments {
    pub tile: Tile,
    /// Whether whole 2x2 squares are listed, for a shader that takes derivatives.
    in_squares: bool,
    fragments: Vec<i32>,
    /// The first is an empty one, and those past `last_span` are room to write in.
    spans: Vec<Span>,
    last_span: usize,
    last: Span,
}

impl Fragments {
    pub fn begin(&mut self, tile: Tile, in_squares: bool) {
        (self.tile, self.in_squares, self.last_span, self.last) = (tile, in_squares, 0, Span::default());
        self.spans.resize(self.spans.len().max(2), Span::default());
        self.spans[0] = self.last;
    }

    pub fn len(&self) -> usize {
        self.last.end as usize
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
        let place = self.fragments[index] & PLACE_MASK;
        let (x, y) = (place & (self.tile.side() as i32 - 1), place >> self.tile.shift);
        [(self.tile.area.left + x) as u32, (self.tile.area.top + y) as u32]
    }

    /// Adds the pixels of a block that have one of these samples, and returns a bit for each that was added.
    #[inline(always)]
    pub fn push<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        id: TriangleId,
        block: u32,
        samples: [mask32x16<S>; N],
    ) -> u64 {
        let places = i32x16::load_array(simd, LANE_X) + (i32x16::load_array(simd, LANE_Y) << self.tile.shift);
        let (mut fragments, mut covered) =
            (places + self.tile.first_pixel_of(block) as i32, mask32x16::splat(simd, false));
        for (sample, &has) in samples.iter().enumerate() {
            fragments |= !has.to_vector() & (1 << (MISSES_SHIFT + sample as u32));
            covered |= has;
        }
        let mut lanes = covered.to_bitmask();
        if self.in_squares {
            lanes = ((lanes | lanes >> 1 | lanes >> 2 | lanes >> 3) & 0x1111) * 15;
        }

        if self.fragments.len() < self.len() + 16 + SPARE || self.spans.len() < self.last_span + 2 {
            self.grow();
        }
        let (mut end, (upper, lower)) = (self.len(), fragments.split());
        for (half, lanes) in [(upper, lanes & 255), (lower, lanes >> 8)] {
            half.compress(mask32x8::from_bitmask(simd, lanes)).store_slice(&mut self.fragments[end..end + 8]);
            end += lanes.count_ones() as usize;
        }
        // No branch, as there is no telling which blocks are empty.
        let starts_span = (lanes != 0) & (id != self.last.id);
        self.last_span += usize::from(starts_span);
        self.last = Span { id: core::hint::select_unpredictable(starts_span, id, self.last.id), end: end as u32 };
        self.spans[self.last_span] = self.last;
        lanes
    }

    #[cold]
    fn grow(&mut self) {
        self.fragments.resize(self.fragments.len().max(2 * (self.len() + 16 + SPARE)), 0);
        self.spans.resize(self.spans.len().max(2 * (self.last_span + 2)), Span::default());
    }
}

/// Lists the pixels that pass the depth test, and leaves the depth buffer as it is.
pub(super) struct Passing<'a> {
    pub depth: &'a mut [Block],
    pub fragments: &'a mut Fragments,
}

impl Passing<'_> {
    /// Returns a bit for each pixel that was listed.
    #[inline(always)]
    pub fn list<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        id: TriangleId,
        block: u32,
        coverage: Coverage<S, N>,
    ) -> u64 {
        let mut passes = [mask32x16::splat(simd, false); N];
        for (sample, stored) in samples_of::<N>(self.depth, block).iter().enumerate() {
            passes[sample] = coverage[sample].simd_gt(stored.load(simd));
        }
        self.fragments.push(simd, id, block, passes)
    }
}

impl<const N: usize> Sink<N> for Passing<'_> {
    #[inline(always)]
    fn take<S: Simd>(&mut self, simd: S, id: TriangleId, block: u32, coverage: Coverage<S, N>) {
        self.list(simd, id, block, coverage);
    }
}
