//! Finds the runs of pixels that a triangle covers, and its depth along them.
//!
//! Coverage is exact, by the same top-left rule as a tile's edge equations. Depth is a function of the triangle and
//! the pixel alone.

use bytemuck::Zeroable;

use crate::model::cluster::Corners;
use crate::soft::grid::Rect;
use crate::soft::project::{Point, SUBPIXELS};
use crate::soft::setup::{DEPTH_FRACTION_BITS, DEPTH_LIFT, STEEPEST};

const HALF: i32 = SUBPIXELS / 2;
/// An edge that is shorter than this many subpixels each way is walked in 32 bits.
const SHORT: i32 = 1 << 15;

/// A projected vertex that needs no clipping. Its x and y are subpixels.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Corner {
    pub x: i32,
    pub y: i32,
    pub depth: f32,
    pub inverse_w: f32,
}

impl Corner {
    pub fn of(&Point { x, y, depth, inverse_w }: &Point) -> Self {
        Self { x: x as i32, y: y as i32, depth, inverse_w }
    }

    /// The first pixel whose centre does not lie before a place.
    #[inline(always)]
    pub fn first_pixel(place: i32) -> i32 {
        (place + HALF - 1) >> SUBPIXELS.ilog2()
    }
}

/// A triangle, or one part of a clipped one.
pub(super) struct Triangle<'a> {
    pub corners: [&'a Corner; 3],
    /// Twice its area, positive if the corners run clockwise, and never 0.
    pub area: i64,
    /// Those of the whole triangle, within its piece.
    pub vertices: Corners,
    pub is_back: bool,
    pub is_clipped: bool,
}

/// What holds for all the spans of a piece.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub scissor: Rect,
    /// No depth may be greater, or skipping a hidden piece could change a pixel.
    pub nearest: i32,
    /// Depth is lowered by this many pixels' worth of its slope.
    pub slope_bias: Option<f32>,
}

/// Some pixels of one row. There is at least one.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub x: i32,
    pub y: i32,
    pub length: usize,
    /// At the first pixel, and from one to the next.
    pub depth: i32,
    pub depth_step: i32,
}

impl Span {
    #[inline(always)]
    pub fn depths(&self) -> impl Iterator<Item = i32> + use<> {
        let (depth, step) = (self.depth, self.depth_step);
        (0..self.length as i32).map(move |pixel| depth.wrapping_add(step.wrapping_mul(pixel)))
    }
}

/// How a triangle lies in the picture, for whatever is linear across it.
#[derive(Clone, Copy, Default)]
pub(super) struct Slopes {
    /// The pixel that holds the first corner.
    pub anchor: [i32; 2],
    /// From that corner to the pixel's centre, in pixels.
    pub to_centre: [f32; 2],
    /// How the second and the third corner's weights change for a pixel to the right, and for one down.
    pub weights: [[f32; 2]; 2],
    /// Depth at the anchor, and its whole change for a pixel to the right and down; then the fractions of those two.
    depth: [i32; 5],
}

/// The first pixel that does not lie before an edge, for one row after another.
struct Edge {
    pixel: i32,
    /// How far that pixel's centre lies past the edge, in units of which `run` make a pixel.
    excess: i32,
    run: i32,
    /// The whole pixels that the edge moves for a row, rounded down, and the units that are left.
    steps: [i32; 2],
}

impl Edge {
    /// It runs down from one corner to the other, and must cross the centres of `row`.
    #[inline(always)]
    fn new(from: &Corner, to: &Corner, row: i32) -> Self {
        let (across, run, down) = (to.x - from.x, to.y - from.y, row * SUBPIXELS + HALF - from.y);
        // Rounding up to a subpixel first changes no pixel, since centres lie on subpixels.
        let (offset, short_by) = match (across.unsigned_abs() | run as u32) < SHORT as u32 {
            true => divide(-across * down, run),
            false => divide_wide(-i64::from(across) * i64::from(down), run),
        };
        let (place, (whole, rest)) = (from.x - offset, divide(across, run));
        let pixel = Corner::first_pixel(place);
        // The unit is 256 times the subpixel's, so that what a row adds is whole.
        let excess = ((pixel * SUBPIXELS + HALF - place) as u32 * run as u32 + short_by as u32) >> SUBPIXELS.ilog2();
        Self { pixel, excess: excess as i32, run, steps: [whole, rest] }
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.excess -= self.steps[1];
        let carry = self.excess >> 31;
        (self.pixel, self.excess) = (self.pixel + self.steps[0] - carry, self.excess + (self.run & carry));
    }
}

/// The quotient rounded down, and the remainder. The divisor is above 0.
#[inline(always)]
fn divide(number: i32, divisor: i32) -> (i32, i32) {
    let sign = number >> 31;
    let quotient = ((number ^ sign) as u32).checked_div(divisor as u32).unwrap_or(0) as i32 ^ sign;
    (quotient, number - quotient * divisor)
}

#[inline(never)]
fn divide_wide(number: i64, divisor: i32) -> (i32, i32) {
    (number.div_euclid(divisor.into()) as i32, number.rem_euclid(divisor.into()) as i32)
}

impl Triangle<'_> {
    /// From the top down. `slopes` is room for what the first span works out.
    #[inline(always)]
    pub fn for_each_span(&self, limits: &Limits, slopes: &mut Slopes, mut visit: impl FnMut(Span, &Slopes)) {
        let ([mut top, mut middle, mut bottom], mut is_clockwise) = (self.corners, self.area > 0);
        if middle.y < top.y {
            (top, middle, is_clockwise) = (middle, top, !is_clockwise);
        }
        if bottom.y < middle.y {
            (middle, bottom, is_clockwise) = (bottom, middle, !is_clockwise);
            if middle.y < top.y {
                (top, middle, is_clockwise) = (middle, top, !is_clockwise);
            }
        }
        let scissor = &limits.scissor;
        let (mut y, end) =
            (Corner::first_pixel(top.y).max(scissor.top), Corner::first_pixel(bottom.y).min(scissor.bottom));
        if y >= end {
            return;
        }
        let (mut long, bend, mut has_slopes) = (Edge::new(top, bottom, y), Corner::first_pixel(middle.y), false);
        while y < end {
            let (from, to, part_end) = if y < bend { (top, middle, bend.min(end)) } else { (middle, bottom, end) };
            let mut short = Edge::new(from, to, y);
            loop {
                let (left, right) = if is_clockwise { (long.pixel, short.pixel) } else { (short.pixel, long.pixel) };
                if left < right
                    && let (x, right) = (left.max(scissor.left), right.min(scissor.right))
                    && x < right
                {
                    if !core::mem::replace(&mut has_slopes, true) {
                        self.find_slopes(limits, slopes);
                    }
                    visit(slopes.span(x, y, right - x, limits.nearest), slopes);
                }
                y += 1;
                long.advance();
                if y == part_end {
                    break;
                }
                short.advance();
            }
        }
    }

    #[inline(always)]
    fn find_slopes(&self, limits: &Limits, slopes: &mut Slopes) {
        let [a, b, c] = self.corners;
        let area = i32::try_from(self.area).map_or_else(|_| wide_to_float(self.area), |area| area as f32);
        let scale = SUBPIXELS as f32 / area;
        let weights = [
            [(c.y - a.y) as f32 * scale, (a.y - b.y) as f32 * scale],
            [(a.x - c.x) as f32 * scale, (b.x - a.x) as f32 * scale],
        ];
        let to_centre = |place: i32| (HALF - (place & (SUBPIXELS - 1))) as f32 * (1.0 / SUBPIXELS as f32);
        let (to_centre, rises) = ([to_centre(a.x), to_centre(a.y)], [b.depth - a.depth, c.depth - a.depth]);
        let slope = |[second, third]: [f32; 2]| {
            let slope = rises[0] * second + rises[1] * third;
            if slope.abs() < STEEPEST { slope } else { STEEPEST.copysign(slope) }
        };
        let (right, down) = (slope(weights[0]), slope(weights[1]));
        let mut start = a.depth + right * to_centre[0] + down * to_centre[1];
        if let Some(bias) = limits.slope_bias {
            start -= bias * if right.abs() > down.abs() { right.abs() } else { down.abs() };
        }
        let fraction = |slope: f32| ((slope - slope as i32 as f32) * (1 << DEPTH_FRACTION_BITS) as f32) as i32;
        let depth =
            [(start as i32).wrapping_add(DEPTH_LIFT), right as i32, down as i32, fraction(right), fraction(down)];
        *slopes = Slopes { anchor: [a.x >> SUBPIXELS.ilog2(), a.y >> SUBPIXELS.ilog2()], to_centre, weights, depth };
    }
}

#[inline(never)]
fn wide_to_float(number: i64) -> f32 {
    number as f32
}

impl Slopes {
    #[inline(always)]
    fn span(&self, x: i32, y: i32, length: i32, nearest: i32) -> Span {
        let (across, down, [start, right, below, right_part, below_part]) =
            (x - self.anchor[0], y - self.anchor[1], self.depth);
        let whole = start.wrapping_add(right.wrapping_mul(across)).wrapping_add(below.wrapping_mul(down));
        let depth = whole.wrapping_add((right_part * across + below_part * down) >> DEPTH_FRACTION_BITS);
        let last = depth.wrapping_add(right.wrapping_mul(length - 1));
        let mut span = Span { x, y, length: length as usize, depth, depth_step: right };
        if depth as u32 > nearest as u32 || last as u32 > nearest as u32 {
            span.depth = depth.min(nearest).max(0);
            span.depth_step = (last.min(nearest).max(0) - span.depth) / (length - 1).max(1);
        }
        span
    }
}
