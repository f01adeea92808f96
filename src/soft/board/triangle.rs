//! A projected triangle, and its depth at each pixel, which depends on the triangle and the pixel alone.

use bytemuck::{Pod, Zeroable};

use super::integers::{mix, multiply_high, reciprocal, rough_size};
use super::spans::{LongEdge, ShortEdge, Span, walk};
use crate::soft::grid::Rect;
use crate::soft::project::{Point, SUBPIXELS};
use crate::soft::setup::{DEPTH_FRACTION_BITS, DEPTH_LIFT, STEEPEST};

/// A triangle whose corners lie within so many subpixels of its first, each way, needs only 32 bits.
pub(super) const SHORT: i32 = 1 << 14;
/// The bits below the point of an ordinary triangle's weights.
pub(super) const SLOPE_BITS: u32 = 30 - SUBPIXELS.ilog2();

/// A projected vertex that needs no clipping. Its x and y are subpixels.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Corner {
    pub x: i32,
    pub y: i32,
    pub depth: i32,
    pub inverse_w: f32,
}

impl Corner {
    pub fn of(&Point { x, y, depth, inverse_w }: &Point) -> Self {
        Self { x: x as i32, y: y as i32, depth: depth as i32, inverse_w }
    }

    /// The plane that has a value here, and these changes for a pixel to the right and down.
    #[inline(always)]
    pub fn plane(&self, value: i32, slopes @ [right, down]: [i32; 2]) -> Plane {
        let to_origin = mix(slopes, [SUBPIXELS / 2 - self.x, SUBPIXELS / 2 - self.y]) >> SUBPIXELS.ilog2();
        Plane { start: value.wrapping_add(to_origin as i32), right, down }
    }
}

/// A value at each pixel of the picture, in wrapping arithmetic.
#[repr(C)]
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

/// A triangle, or one part of a clipped one.
#[derive(Clone, Copy)]
pub(super) struct Triangle<'a> {
    pub corners: [&'a Corner; 3],
    /// Within its piece.
    pub number: u8,
    pub is_clipped: bool,
}

/// A triangle that is short, and no sliver. Nearly all are, and they are set up in integers.
pub(super) struct Ordinary {
    /// At least the way from its first corner to each of the others, in subpixels along the axes.
    pub size: u32,
    pub is_clockwise: bool,
    /// How the second and the third corner's weights change for a pixel to the right, and for one down.
    pub weights: [[i32; 2]; 2],
    pub depth: Plane,
}

impl Triangle<'_> {
    /// From the top down, each with a plane that gives its depths.
    #[inline(always)]
    pub fn for_each_span(&self, limits: &Limits, visit: &mut dyn FnMut(Span, &Plane)) {
        match self.is_short().then(|| self.ordinary(limits)).flatten() {
            Some(ordinary) => walk::<ShortEdge>(self, &limits.scissor, |span| visit(span, &ordinary.depth)),
            None => self.walk_carefully(limits, visit),
        }
    }

    /// From the first corner to each of the others.
    #[inline(always)]
    fn sides(&self) -> [[i32; 2]; 2] {
        let [a, b, c] = self.corners;
        [[b.x - a.x, b.y - a.y], [c.x - a.x, c.y - a.y]]
    }

    /// Twice its area, positive if the corners run clockwise.
    #[inline(always)]
    fn area(&self) -> i64 {
        let [a, b, c] = self.corners;
        mix([b.x - a.x, a.x - c.x], [c.y - a.y, b.y - a.y])
    }

    #[inline(always)]
    pub fn is_back(&self, is_mirrored: bool) -> bool {
        (self.area() >= 0) != is_mirrored
    }

    #[inline(always)]
    pub fn is_short(&self) -> bool {
        let [a, b, c] = self.corners;
        let (x, y) = (a.x - SHORT, a.y - SHORT);
        (((b.x - x) | (b.y - y) | (c.x - x) | (c.y - y)) as u32) < 2 * SHORT as u32
    }

    /// The depth of its nearest corner.
    #[inline(always)]
    pub fn nearest(&self) -> i32 {
        let [a, b, c] = self.corners;
        a.depth.max(b.depth).max(c.depth) + DEPTH_LIFT
    }

    /// It must be short.
    #[inline(always)]
    pub fn ordinary(&self, limits: &Limits) -> Option<Ordinary> {
        let ([second, third], area) = (self.sides(), self.area() as i32);
        let size = rough_size(second[0]) + rough_size(second[1]) + rough_size(third[0]) + rough_size(third[1]) + 4;
        if area.unsigned_abs() <= 2 * size {
            return None;
        }
        let shift = area.unsigned_abs().leading_zeros();
        let inverse = reciprocal(area.unsigned_abs() << shift) as i32;
        let inverse = if area < 0 { -inverse } else { inverse };
        let over_area = |side: i32, inverse: i32| multiply_high(side << shift, inverse);
        let weights = [
            [over_area(third[1], inverse), over_area(second[1], -inverse)],
            [over_area(third[0], -inverse), over_area(second[0], inverse)],
        ];
        let (right, down) = (mix(self.rises(), weights[0]), mix(self.rises(), weights[1]));
        const LIMIT: i32 = STEEPEST as i32 >> (32 - SLOPE_BITS);
        if ((((right >> 32) as i32 + LIMIT) | ((down >> 32) as i32 + LIMIT)) as u32) >= 2 * LIMIT as u32 {
            return None;
        }
        let depth = self.depth_plane(limits, [(right >> SLOPE_BITS) as i32, (down >> SLOPE_BITS) as i32]);
        Some(Ordinary { size, is_clockwise: area >= 0, weights, depth })
    }

    /// For a triangle that is not ordinary. Depth keeps the fractions of its slopes, and is held to its limits.
    #[inline(never)]
    pub fn walk_carefully(&self, limits: &Limits, visit: &mut dyn FnMut(Span, &Plane)) {
        let ([second, third], rises, area) = (self.sides(), self.rises(), self.area());
        if area == 0 {
            return;
        }
        let slopes = [[third[1], -second[1]], [-third[0], second[0]]].map(|across| {
            let slope = mix(rises, across) as f32 * SUBPIXELS as f32 / area as f32;
            slope.clamp(-STEEPEST, STEEPEST)
        });
        let whole = self.depth_plane(limits, slopes.map(|slope| slope as i32));
        let parts = slopes.map(|slope| ((slope - slope as i32 as f32) * (1 << DEPTH_FRACTION_BITS) as f32) as i32);
        let fraction = self.corners[0].plane(0, parts);
        walk::<LongEdge>(self, &limits.scissor, |span @ Span { x, y, length }| {
            let at =
                |x| whole.at(x, y).wrapping_add(fraction.at(x, y) >> DEPTH_FRACTION_BITS).min(limits.nearest).max(0);
            let (first, steps) = (at(x), length as i32 - 1);
            visit(span, &Plane::along(x, first, (at(x + steps) - first) / steps.max(1)));
        });
    }

    /// How much nearer the second and the third corner are than the first.
    #[inline(always)]
    fn rises(&self) -> [i32; 2] {
        let [a, b, c] = self.corners;
        [b.depth - a.depth, c.depth - a.depth]
    }

    #[inline(always)]
    fn depth_plane(&self, limits: &Limits, slopes @ [right, down]: [i32; 2]) -> Plane {
        let bias = limits.slope_bias.map_or(0, |bias| (bias * right.abs().max(down.abs()) as f32) as i32);
        self.corners[0].plane(self.corners[0].depth + DEPTH_LIFT - bias, slopes)
    }
}
