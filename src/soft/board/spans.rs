//! Finds the runs of pixels that a triangle covers, and its depth along them, which depends on the triangle and the
//! pixel alone.

use bytemuck::Zeroable;

use super::edges::{Edge, LongEdge, SHORT, ShortEdge};
use crate::soft::grid::Rect;
use crate::soft::project::{Point, SUBPIXELS};
use crate::soft::setup::{DEPTH_FRACTION_BITS, DEPTH_LIFT, STEEPEST};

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
        (place + SUBPIXELS / 2 - 1) >> SUBPIXELS.ilog2()
    }

    /// The plane that has a value here, and these changes for a pixel to the right and down.
    #[inline(always)]
    pub fn plane(&self, value: i32, [right, down]: [i32; 2]) -> Plane {
        let along = |slope: i32, place: i32| i64::from(slope) * i64::from(SUBPIXELS / 2 - place);
        Plane {
            start: value.wrapping_add(((along(right, self.x) + along(down, self.y)) >> SUBPIXELS.ilog2()) as i32),
            right,
            down,
        }
    }
}

/// A value at each pixel of the picture, in wrapping arithmetic.
#[derive(Clone, Copy, Default)]
pub(super) struct Plane {
    pub start: i32,
    pub right: i32,
    pub down: i32,
}

impl Plane {
    /// The same in every row.
    #[inline(always)]
    pub fn along(x: i32, value: i32, right: i32) -> Self {
        Self { start: value.wrapping_sub(right.wrapping_mul(x)), right, down: 0 }
    }

    #[inline(always)]
    pub fn at(&self, x: i32, y: i32) -> i32 {
        self.start.wrapping_add(self.right.wrapping_mul(x)).wrapping_add(self.down.wrapping_mul(y))
    }
}

/// A triangle, or one part of a clipped one.
pub(super) struct Triangle<'a> {
    pub corners: [&'a Corner; 3],
    /// Twice its area, positive if the corners run clockwise, and never 0.
    pub area: i64,
    /// Within its piece.
    pub number: usize,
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

impl Limits {
    /// A depth that no rounding takes an ordinary triangle past, given the nearest of its corners' depths.
    pub fn with_slack(nearest: i32) -> i32 {
        nearest.saturating_add(nearest / 32 + 2048)
    }
}

/// Some pixels of one row. There is at least one.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Span {
    pub x: i32,
    pub y: i32,
    pub length: usize,
}

/// A triangle that is small, and no sliver. Nearly all are, and they take the fewest steps.
pub(super) struct Ordinary {
    /// The way from its first corner to each of the others, in subpixels along the axes.
    pub size: u32,
    /// How the second and the third corner's weights change for a pixel to the right, and for one down. None is above 256.
    pub weights: [[f32; 2]; 2],
    pub depth: Plane,
}

impl Triangle<'_> {
    /// From the top down, each with a plane that gives its depths.
    #[inline(always)]
    pub fn for_each_span(&self, limits: &Limits, visit: &mut dyn FnMut(Span, &Plane)) {
        match self.ordinary(limits) {
            Some(ordinary) => self.walk::<ShortEdge>(&limits.scissor, |span| visit(span, &ordinary.depth)),
            None => self.walk_carefully(limits, visit),
        }
    }

    /// Whether it is sure that all its edges are [`SHORT`].
    #[inline(always)]
    pub fn is_short(&self) -> bool {
        let ([a, b, c], reach) = (self.corners, SHORT / 2);
        let (x, y) = (a.x - reach, a.y - reach);
        (((b.x - x) | (b.y - y) | (c.x - x) | (c.y - y)) as u32) < SHORT as u32
    }

    /// The depth of its nearest corner.
    #[inline(always)]
    pub fn nearest(&self) -> i32 {
        // Floats that are not negative order as their bits do.
        let bits = |corner: usize| self.corners[corner].depth.to_bits().cast_signed();
        f32::from_bits(bits(0).max(bits(1)).max(bits(2)).cast_unsigned()) as i32 + DEPTH_LIFT
    }

    #[inline(always)]
    pub fn ordinary(&self, limits: &Limits) -> Option<Ordinary> {
        let [a, b, c] = self.corners;
        let size = (b.x - a.x).unsigned_abs()
            + (b.y - a.y).unsigned_abs()
            + (c.x - a.x).unsigned_abs()
            + (c.y - a.y).unsigned_abs();
        if size >= SHORT as u32 || (self.area as i32).unsigned_abs() <= size {
            return None;
        }
        let weights = self.weights(self.area as i32 as f32);
        let [right, down] = self.depth_slopes(weights);
        let slopes = [right as i32, down as i32];
        let is_gentle =
            (slopes[0].wrapping_add(STEEPEST as i32) | slopes[1].wrapping_add(STEEPEST as i32)) as u32 >> 30 == 0;
        is_gentle.then(|| Ordinary { size, weights, depth: a.plane(self.first_depth(limits, [right, down]), slopes) })
    }

    /// For a triangle that is not ordinary. Depth keeps the fractions of its slopes, and is held to its limits.
    #[inline(never)]
    pub fn walk_carefully(&self, limits: &Limits, visit: &mut dyn FnMut(Span, &Plane)) {
        let area = i32::try_from(self.area).map_or_else(|_| self.area as f32, |area| area as f32);
        let slopes = self
            .depth_slopes(self.weights(area))
            .map(|slope| if slope.abs() < STEEPEST { slope } else { STEEPEST.copysign(slope) });
        let whole = self.corners[0].plane(self.first_depth(limits, slopes), slopes.map(|slope| slope as i32));
        let parts = slopes.map(|slope| ((slope - slope as i32 as f32) * (1 << DEPTH_FRACTION_BITS) as f32) as i32);
        let fraction = self.corners[0].plane(0, parts);
        self.walk::<LongEdge>(&limits.scissor, |span @ Span { x, y, length }| {
            let at =
                |x| whole.at(x, y).wrapping_add(fraction.at(x, y) >> DEPTH_FRACTION_BITS).min(limits.nearest).max(0);
            let (first, steps) = (at(x), length as i32 - 1);
            visit(span, &Plane::along(x, first, (at(x + steps) - first) / steps.max(1)));
        });
    }

    #[inline(always)]
    pub fn walk<E: Edge>(&self, scissor: &Rect, mut visit: impl FnMut(Span)) {
        let ([mut top, mut middle, mut bottom], mut is_clockwise) = (self.corners, self.area >= 0);
        if middle.y < top.y {
            (top, middle, is_clockwise) = (middle, top, !is_clockwise);
        }
        if bottom.y < middle.y {
            (middle, bottom, is_clockwise) = (bottom, middle, !is_clockwise);
            if middle.y < top.y {
                (top, middle, is_clockwise) = (middle, top, !is_clockwise);
            }
        }
        let (mut y, end) =
            (Corner::first_pixel(top.y).max(scissor.top), Corner::first_pixel(bottom.y).min(scissor.bottom));
        let bend = Corner::first_pixel(middle.y);
        while y < end {
            let (short, part_end) = if y < bend { ([top, middle], bend.min(end)) } else { ([middle, bottom], end) };
            let (left, right) = if is_clockwise { ([top, bottom], short) } else { (short, [top, bottom]) };
            let (Some(mut left), Some(mut right)) = (E::new(left[0], left[1], y), E::new(right[0], right[1], y)) else {
                return;
            };
            loop {
                let (x, past) = (left.pixel().max(0), right.pixel().min(scissor.right));
                if x < past {
                    visit(Span { x, y, length: (past - x) as usize });
                }
                y += 1;
                if y == part_end {
                    break;
                }
                left.advance();
                right.advance();
            }
        }
    }

    #[inline(always)]
    fn weights(&self, area: f32) -> [[f32; 2]; 2] {
        let ([a, b, c], scale) = (self.corners, SUBPIXELS as f32 / area);
        [
            [(c.y - a.y) as f32 * scale, (b.y - a.y) as f32 * -scale],
            [(c.x - a.x) as f32 * -scale, (b.x - a.x) as f32 * scale],
        ]
    }

    #[inline(always)]
    fn depth_slopes(&self, [right, down]: [[f32; 2]; 2]) -> [f32; 2] {
        let [a, b, c] = self.corners;
        let rises = [b.depth - a.depth, c.depth - a.depth];
        [rises[0] * right[0] + rises[1] * right[1], rises[0] * down[0] + rises[1] * down[1]]
    }

    #[inline(always)]
    fn first_depth(&self, limits: &Limits, [right, down]: [f32; 2]) -> i32 {
        let own = self.corners[0].depth as i32 + DEPTH_LIFT;
        let Some(bias) = limits.slope_bias else { return own };
        own - (bias * if right.abs() > down.abs() { right.abs() } else { down.abs() }) as i32
    }
}
