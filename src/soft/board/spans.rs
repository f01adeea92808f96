//! Finds the runs of pixels that a triangle covers. It is exact, by the same top-left rule as a tile's edge equations.

use core::num::NonZeroU32;

use bytemuck::Zeroable;

use super::triangle::{Corner, SHORT, Triangle};
use crate::soft::coverage::first_pixel;
use crate::soft::grid::Rect;
use crate::soft::project::SUBPIXELS;

const HALF: i32 = SUBPIXELS / 2;

/// Some pixels of one row. There is at least one.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Span {
    pub x: i32,
    pub y: i32,
    pub length: usize,
}

/// Visits a triangle's spans from the top down.
#[inline(always)]
pub(super) fn walk<E: Edge>(triangle: &Triangle<'_>, scissor: &Rect, mut visit: impl FnMut(Span)) {
    let [mut top, mut middle, mut bottom] = triangle.corners;
    let base = E::base(top);
    if middle.y < top.y {
        (top, middle) = (middle, top);
    }
    if bottom.y < middle.y {
        (middle, bottom) = (bottom, middle);
        if middle.y < top.y {
            (top, middle) = (middle, top);
        }
    }
    let (mut y, end) = (first_pixel(top.y).max(scissor.top), first_pixel(bottom.y).min(scissor.bottom));
    if y >= end {
        return;
    }
    let Some(mut long) = E::new(top, bottom, y, base) else { return };
    let bend = first_pixel(middle.y);
    let (mut from, mut to, mut stop) = if y < bend { (top, middle, bend.min(end)) } else { (middle, bottom, end) };
    loop {
        let Some(mut short) = E::new(from, to, y, base) else { return };
        loop {
            let (one, other) = (long.column(), short.column());
            if one != other {
                let (left, right) = if one < other { (one, other) } else { (other, one) };
                let (x, past) = ((base + left).max(0), (base + right).min(scissor.right));
                if x < past {
                    visit(Span { x, y, length: (past - x) as usize });
                }
            }
            long.advance();
            short.advance();
            y += 1;
            if y == stop {
                break;
            }
        }
        if y == end {
            return;
        }
        (from, to, stop) = (middle, bottom, end);
    }
}

/// The first column whose centre does not lie before an edge, for one row after another.
pub(super) trait Edge: Sized {
    /// The column that all of a triangle's edges count from, given its first corner.
    fn base(first: &Corner) -> i32;
    /// It runs down from one corner to the other, and must cross the centres of `row`; `None` if it is level.
    fn new(from: &Corner, to: &Corner, row: i32, base: i32) -> Option<Self>;
    fn column(&self) -> i32;
    fn advance(&mut self);
}

/// Costs next to nothing to set up, and one division for each row. Its triangle must be short.
pub(super) struct ShortEdge {
    numerator: u32,
    step: u32,
    denominator: NonZeroU32,
}

impl Edge for ShortEdge {
    /// It lies so far to the left that no fraction is negative.
    #[inline(always)]
    fn base(first: &Corner) -> i32 {
        (first.x >> SUBPIXELS.ilog2()) - SHORT / SUBPIXELS
    }

    #[inline(always)]
    fn new(from: &Corner, to: &Corner, row: i32, base: i32) -> Option<Self> {
        let (across, run, down) = (to.x - from.x, to.y - from.y, row * SUBPIXELS + HALF - from.y);
        Some(Self {
            numerator: ((from.x + HALF - base * SUBPIXELS) * run + across * down - 1) as u32,
            step: (across * SUBPIXELS) as u32,
            denominator: NonZeroU32::new((run * SUBPIXELS) as u32)?,
        })
    }

    #[inline(always)]
    fn column(&self) -> i32 {
        (self.numerator / self.denominator) as i32
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.numerator = self.numerator.wrapping_add(self.step);
    }
}

/// May have any length.
pub(super) struct LongEdge {
    column: i32,
    /// How far that column's centre lies past the edge, in units of which `run` make a pixel.
    excess: i32,
    run: i32,
    /// The whole pixels that the edge moves for a row, rounded down, and the units that are left.
    steps: [i32; 2],
}

impl Edge for LongEdge {
    #[inline(always)]
    fn base(_: &Corner) -> i32 {
        0
    }

    #[inline(never)]
    fn new(from: &Corner, to: &Corner, row: i32, base: i32) -> Option<Self> {
        let (across, run, down) = (to.x - from.x, to.y - from.y, row * SUBPIXELS + HALF - from.y);
        let steps = [across.checked_div_euclid(run)?, across.rem_euclid(run)];
        // Rounding up to a subpixel first changes no pixel, since centres lie on subpixels.
        let back = -i64::from(across) * i64::from(down);
        let offset =
            i32::try_from(back).map_or_else(|_| back.div_euclid(run.into()) as i32, |back| back.div_euclid(run));
        let (place, short_by) = (from.x - offset, (back as i32).wrapping_sub(offset.wrapping_mul(run)));
        let column = first_pixel(place);
        let excess = ((column * SUBPIXELS + HALF - place) as u32 * run as u32 + short_by as u32) >> SUBPIXELS.ilog2();
        Some(Self { column: column - base, excess: excess as i32, run, steps })
    }

    #[inline(always)]
    fn column(&self) -> i32 {
        self.column
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.excess -= self.steps[1];
        let carry = self.excess >> 31;
        (self.column, self.excess) = (self.column + self.steps[0] - carry, self.excess + (self.run & carry));
    }
}
