//! One projected triangle, and its depth along its spans.

use bytemuck::{Pod, Zeroable};

use super::integers::{mix, multiply_high, rough_size};
use super::spans::{Span, SpanRoom, spans_of_any, spans_of_small};
use crate::soft::bin::grid::Rect;
use crate::soft::geometry::project::{Point, SUBPIXELS};
use crate::soft::geometry::shape::{self, DEPTH_FRACTION_BITS, SMALL, STEEPEST, Shape, centre_of, per_area};

/// The bits below the point of an ordinary triangle's weights.
pub(super) const SLOPE_BITS: u32 = 30 - SUBPIXELS.ilog2();

/// A projected vertex that needs no clipping. Its x and y are subpixels.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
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

    /// In subpixels, to a pixel's centre.
    #[inline(always)]
    pub fn way_to(&self, [x, y]: [i32; 2]) -> [i32; 2] {
        [centre_of(x) - self.x, centre_of(y) - self.y]
    }
}

pub(super) type Plane = shape::Plane<i32>;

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
    /// A depth that no rounding takes an ordinary triangle past, given its extent and the nearest of its corners' depths.
    #[inline(always)]
    pub fn with_slack(nearest: i32, extent: i32) -> i32 {
        // Its slopes are off by at most 2^-20 of its rise for each unit of extent squared over area.
        nearest + multiply_high(nearest, extent << 12) + 1024
    }
}

/// Takes the sign of a triangle's area, in fewer steps than the area itself does.
#[inline(always)]
pub(super) fn is_back([a, b, c]: [&Corner; 3], is_mirrored: bool) -> bool {
    (mix([b.x - a.x, a.x - c.x], [c.y - a.y, b.y - a.y]) >= 0) != is_mirrored
}

/// A triangle, or one part of a clipped one.
#[derive(Clone, Copy)]
pub(super) struct Triangle<'a> {
    pub corners: [&'a Corner; 3],
    /// Within its piece.
    pub number: u8,
    pub is_clipped: bool,
}

/// A triangle that is small, and no sliver, as nearly all are. Its depth needs no fraction and no limits.
pub(super) struct Ordinary {
    pub is_clockwise: bool,
    /// How the second and the third corner's weights change for a pixel to the right, and for one down.
    pub weights: [[i32; 2]; 2],
    pub depth: Plane,
}

impl Triangle<'_> {
    #[inline(always)]
    pub fn shape(&self) -> Shape<i32> {
        let [a, b, c] = self.corners;
        Shape { x: [a.x, b.x, c.x], y: [a.y, b.y, c.y] }
    }

    /// Each with its depths, counted from its first pixel.
    #[inline(always)]
    pub fn for_each_span(&self, limits: &Limits, room: &mut SpanRoom, visit: &mut dyn FnMut(Span, &Plane)) {
        let shape = self.shape();
        let extent = self.shape().extent();
        match (extent < SMALL).then(|| self.ordinary(extent, [0; 2], limits)).flatten() {
            Some(ordinary) => {
                let Some(spans) = spans_of_small(&shape, &limits.scissor, room) else { return };
                spans.iter().for_each(|span| visit(span, &ordinary.depth.moved([span.x, span.y])));
            }
            None => self.walk_carefully(limits, room, visit),
        }
    }

    #[inline(always)]
    pub fn is_back(&self, is_mirrored: bool) -> bool {
        is_back(self.corners, is_mirrored)
    }

    /// None of its depths is greater.
    #[inline(always)]
    pub fn nearest(&self, extent: i32) -> i32 {
        // No depth is negative, so their bits are in the same order.
        let [a, b, c] = self.depths().map(|depth| depth.to_bits().cast_signed());
        Limits::with_slack(f32::from_bits(a.max(b).max(c).cast_unsigned()) as i32, extent)
    }

    #[inline(always)]
    fn depths(&self) -> [f32; 3] {
        let [a, b, c] = self.corners;
        [a.depth, b.depth, c.depth]
    }

    /// Its extent must be small. Depth is counted from `origin`.
    #[inline(always)]
    pub fn ordinary(&self, extent: i32, origin: [i32; 2], limits: &Limits) -> Option<Ordinary> {
        let shape = self.shape();
        let area = self.shape().small_area();
        if area.abs() <= 2 * extent {
            return None;
        }
        let [depth, _] = shape.depth(self.depths(), area as f32, origin, limits.slope_bias);
        if (rough_size(depth.right) | rough_size(depth.down)) >= STEEPEST as u32 / 2 {
            return None;
        }
        let [second, third] = shape.sides();
        let scale = per_area(area as f32) * (1 << SLOPE_BITS) as f32;
        let weights = [
            [(third[1] * scale) as i32, (second[1] * -scale) as i32],
            [(third[0] * -scale) as i32, (second[0] * scale) as i32],
        ];
        Some(Ordinary { is_clockwise: area >= 0, weights, depth })
    }

    /// For a triangle that is not ordinary. Depth keeps the fractions of its slopes, and is held to its limits.
    #[inline(never)]
    pub fn walk_carefully(&self, limits: &Limits, room: &mut SpanRoom, visit: &mut dyn FnMut(Span, &Plane)) {
        let shape = self.shape();
        let area = self.shape().area();
        if area == 0.0 {
            return;
        }
        let [whole, fraction] = shape.depth(self.depths(), area, [0; 2], limits.slope_bias);
        let nearest = limits.nearest.min(self.nearest(shape.extent().min(SMALL)));
        let mut visit = |span @ Span { x, y, length }| {
            let whole = whole.moved([x, y]);
            let fraction = fraction.moved([x, y]);
            let last = length as i32 - 1;
            let at = |x| whole.at(x).wrapping_add(fraction.at(x) >> DEPTH_FRACTION_BITS).min(nearest).max(0);
            visit(span, &Plane::along(at(0), (at(last) - at(0)) / last.max(1)));
        };
        spans_of_any(&shape, &limits.scissor, room, &mut |spans| spans.iter().for_each(&mut visit));
    }
}
