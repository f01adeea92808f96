//! Where a triangle's edges cross each row. It is exact, by the same top-left rule as a tile's edge equations.

use core::num::NonZeroU32;

use super::spans::Corner;
use crate::soft::project::SUBPIXELS;

const HALF: i32 = SUBPIXELS / 2;
/// An edge that is shorter than this many subpixels each way needs only 32 bits.
pub(super) const SHORT: i32 = 1 << 15;

/// The first pixel that does not lie before an edge, for one row after another.
pub(super) trait Edge: Sized {
    /// It runs down from one corner to the other, and must cross the centres of `row`; `None` if it is level.
    fn new(from: &Corner, to: &Corner, row: i32) -> Option<Self>;
    fn pixel(&self) -> i32;
    fn advance(&mut self);
}

/// Costs next to nothing to set up, and one division for each row. It must be [`SHORT`].
pub(super) struct ShortEdge {
    /// Lies so far to the left that the fraction is never negative.
    base: i32,
    numerator: u32,
    step: u32,
    denominator: NonZeroU32,
}

impl Edge for ShortEdge {
    #[inline(always)]
    fn new(from: &Corner, to: &Corner, row: i32) -> Option<Self> {
        let (across, run, down) = (to.x - from.x, (to.y - from.y) as u32, row * SUBPIXELS + HALF - from.y);
        let start = ((from.x & (SUBPIXELS - 1)) + SHORT + HALF) as u32;
        Some(Self {
            base: (from.x >> SUBPIXELS.ilog2()) - SHORT / SUBPIXELS,
            numerator: (start * run).wrapping_add_signed(across * down - 1),
            step: (across * SUBPIXELS) as u32,
            denominator: NonZeroU32::new(run * SUBPIXELS as u32)?,
        })
    }

    #[inline(always)]
    fn pixel(&self) -> i32 {
        self.base + (self.numerator / self.denominator) as i32
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.numerator = self.numerator.wrapping_add(self.step);
    }
}

/// May have any length.
pub(super) struct LongEdge {
    pixel: i32,
    /// How far that pixel's centre lies past the edge, in units of which `run` make a pixel.
    excess: i32,
    run: i32,
    /// The whole pixels that the edge moves for a row, rounded down, and the units that are left.
    steps: [i32; 2],
}

impl Edge for LongEdge {
    #[inline(never)]
    fn new(from: &Corner, to: &Corner, row: i32) -> Option<Self> {
        let (across, run, down) = (to.x - from.x, to.y - from.y, row * SUBPIXELS + HALF - from.y);
        // Rounding up to a subpixel first changes no pixel, since centres lie on subpixels.
        let back = -i64::from(across) * i64::from(down);
        let offset =
            i32::try_from(back).map_or_else(|_| back.div_euclid(run.into()) as i32, |back| back.div_euclid(run));
        let (place, short_by) = (from.x - offset, (back as i32).wrapping_sub(offset.wrapping_mul(run)));
        let pixel = Corner::first_pixel(place);
        let excess = ((pixel * SUBPIXELS + HALF - place) as u32 * run as u32 + short_by as u32) >> SUBPIXELS.ilog2();
        Some(Self {
            pixel,
            excess: excess as i32,
            run,
            steps: [across.checked_div_euclid(run)?, across.rem_euclid(run)],
        })
    }

    #[inline(always)]
    fn pixel(&self) -> i32 {
        self.pixel
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.excess -= self.steps[1];
        let carry = self.excess >> 31;
        (self.pixel, self.excess) = (self.pixel + self.steps[0] - carry, self.excess + (self.run & carry));
    }
}
