//! Which pixels a triangle covers, how near it is at each, and how much each corner counts there.
//!
//! Coverage is exact, and depth is a function of the triangle and the pixel alone, so neither depends on the tile or
//! the strip. Tiles and strips only differ in how they step through these equations.

use super::project::{Point, SUBPIXELS};
use super::width::{Float, Int, Number};
use crate::soft::bin::grid::Rect;

/// The bits of a depth slope that lie below one unit.
pub(crate) const DEPTH_FRACTION_BITS: u32 = 14;
/// An empty depth buffer holds 0, which even a surface on the far plane must beat, however its depth is rounded.
const DEPTH_LIFT: i32 = 8;
/// The most that depth changes from one pixel to the next.
pub(crate) const STEEPEST: i32 = 1 << 29;
/// A triangle of fewer subpixels across than this has an area and edge functions that fit 32 bits anywhere near it.
pub(crate) const SMALL: i32 = 1 << 15;
/// The edge functions of any triangle fit 32 bits across a square of this many pixels.
pub(crate) const WIDEST_WINDOW: i32 = 128;
/// An edge function beyond this in the middle of such a square has one sign all over it.
const SETTLED: f32 = (1 << 30) as f32;

const SUBPIXEL_BITS: u32 = SUBPIXELS.ilog2();
const HALF: i32 = SUBPIXELS / 2;

/// `start + right * x + down * y` for x and y in pixels, in wrapping arithmetic.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub(crate) struct Plane<T> {
    pub start: T,
    pub right: T,
    pub down: T,
}

impl Plane<i32> {
    /// For one row.
    #[inline(always)]
    pub fn along(start: i32, right: i32) -> Self {
        Self { start, right, down: 0 }
    }

    /// In its first row.
    #[inline(always)]
    pub fn at(&self, column: i32) -> i32 {
        self.start.wrapping_add(self.right.wrapping_mul(column))
    }

    /// Counted from another of its pixels.
    #[inline(always)]
    pub fn moved(&self, way: [i32; 2]) -> Self {
        Self { start: self.start.plus_dot([self.right, self.down], way), ..*self }
    }
}

/// A pixel's centre is inside where the plane is not negative.
#[derive(Clone, Copy)]
pub(crate) struct Edge<I> {
    pub plane: Plane<I>,
    /// The 256ths that its `start` was rounded down by, which samples off the centre need.
    pub remainder: I,
}

/// A triangle's corners, in subpixels.
#[derive(Clone, Copy)]
pub(crate) struct Shape<I> {
    pub x: [I; 3],
    pub y: [I; 3],
}

/// A pixel's centre, in subpixels.
#[inline(always)]
pub(crate) fn centre_of<I: Int>(pixel: I) -> I {
    pixel * SUBPIXELS + HALF
}

/// The first pixel whose centre does not lie before a place. So a centre that is just on a left or a top edge is inside.
#[inline(always)]
pub(crate) fn first_pixel<I: Int>(place: I) -> I {
    (place + (HALF - 1)) >> SUBPIXEL_BITS
}

#[inline(always)]
fn ends<I: Int>([a, b, c]: [I; 3]) -> [I; 2] {
    [a.lesser(b).lesser(c), a.greater(b).greater(c)]
}

impl<I: Int> Shape<I> {
    /// The pixels of a scissor that have a sample in its box, if samples lie up to `reach` subpixels from their
    /// centres. Left, top, right and bottom, as in a [`Rect`].
    #[inline(always)]
    pub fn pixels(&self, scissor: &Rect, reach: i32) -> [I; 4] {
        let [left, right] = ends(self.x);
        let [top, bottom] = ends(self.y);
        [
            first_pixel(left - reach).greater(left.like(scissor.left)),
            first_pixel(top - reach).greater(top.like(scissor.top)),
            first_pixel(right + reach).lesser(right.like(scissor.right)),
            first_pixel(bottom + reach).lesser(bottom.like(scissor.bottom)),
        ]
    }

    /// The longer side of its box.
    #[inline(always)]
    pub fn extent(&self) -> I {
        let [left, right] = ends(self.x);
        let [top, bottom] = ends(self.y);
        (right - left).greater(bottom - top)
    }

    /// From the first corner to each of the others.
    #[inline(always)]
    pub fn sides(&self) -> [[I::Float; 2]; 2] {
        let Self { x, y } = *self;
        [[(x[1] - x[0]).as_float(), (y[1] - y[0]).as_float()], [(x[2] - x[0]).as_float(), (y[2] - y[0]).as_float()]]
    }

    /// Twice its area, positive if the corners run clockwise.
    #[inline(always)]
    pub fn area(&self) -> I::Float {
        // Wrapped integers are exact where floats are too small to be sure of.
        let [second, third] = self.sides();
        let rough = second[0] * third[1] - third[0] * second[1];
        Number::choose(rough.magnitude().is_below(rough.like((1 << 30) as f32)), self.small_area().as_float(), rough)
    }

    /// The same, if it is [`SMALL`].
    #[inline(always)]
    pub fn small_area(&self) -> I {
        let Self { x, y } = *self;
        x[0].like(0).plus_dot([x[1] - x[0], x[0] - x[2]], [y[2] - y[0], y[1] - y[0]])
    }

    /// With its last two corners swapped where the condition holds.
    #[inline(always)]
    pub fn reversed_if(&self, condition: I::Mask) -> Self {
        let Self { x, y } = *self;
        Self {
            x: [x[0], I::choose(condition, x[2], x[1]), I::choose(condition, x[1], x[2])],
            y: [y[0], I::choose(condition, y[2], y[1]), I::choose(condition, y[1], y[2])],
        }
    }

    /// From each corner to the next, which must run clockwise, with the planes counted from the pixel `start`.
    /// `middle` is how far from there the middle of the window lies; a [`SMALL`] triangle does without it.
    #[inline(always)]
    pub fn edges(&self, start: [I; 2], middle: Option<[I; 2]>) -> [Edge<I>; 3] {
        [self.edge(0, 1, start, middle), self.edge(1, 2, start, middle), self.edge(2, 0, start, middle)]
    }

    #[inline(always)]
    fn edge(&self, from: usize, to: usize, start: [I; 2], middle: Option<[I; 2]>) -> Edge<I> {
        let Self { x, y } = *self;
        let inward @ [right, down] = [y[from] - y[to], x[to] - x[from]];
        // The top-left rule: the neighbour has the opposite normal, so exactly one of the two takes a sample on the edge.
        let tie = (right + (down >> 31)) >> 31;
        // Steps are whole pixels, so a value keeps its sign if it is divided by 256 and rounded down.
        let way = [centre_of(start[0]) - x[from], centre_of(start[1]) - y[from]];
        let Some(middle) = middle else {
            let value = tie.plus_dot(inward, way);
            return Edge { plane: Plane { start: value >> SUBPIXEL_BITS, right, down }, remainder: value & 255 };
        };

        // The way is some whole pixels, and at most half of one.
        let way = [way[0] + HALF, way[1] + HALF];
        let zero = tie.like(0);
        let pixels = [way[0] >> SUBPIXEL_BITS, way[1] >> SUBPIXEL_BITS];
        let fine = tie.plus_dot(inward, [(way[0] & 255) - HALF, (way[1] & 255) - HALF]);
        let rough = right.as_float() * (pixels[0] + middle[0]).as_float()
            + down.as_float() * (pixels[1] + middle[1]).as_float();
        let is_open = rough.magnitude().is_below(rough.like(SETTLED));
        let settled = I::choose(rough.is_below(rough.like(0.0)), zero - 1, zero);
        let plane = Plane {
            start: I::choose(is_open, (fine >> SUBPIXEL_BITS).plus_dot(inward, pixels), settled),
            right: I::choose(is_open, right, zero),
            down: I::choose(is_open, down, zero),
        };
        Edge { plane, remainder: fine & 255 }
    }

    /// Depth in whole units, and the fraction that keeps it exact, counted from the pixel `start`. It is lowered by
    /// `slope_bias` pixels' worth of its slope.
    #[inline(always)]
    pub fn depth(&self, z: [I::Float; 3], area: I::Float, start: [I; 2], slope_bias: Option<f32>) -> [Plane<I>; 2] {
        let first = [self.x[0], self.y[0]];
        let [second, third] = self.sides();
        let rises = [z[1] - z[0], z[2] - z[0]];
        let scale = per_area(area);
        let zero = first[0].like(0);
        let mut slopes = [rises[0] * third[1] - rises[1] * second[1], rises[1] * second[0] - rises[0] * third[0]];
        // Both planes are anchored at the pixel that holds the first corner.
        let mut anchor = z[0];
        let mut wholes = [zero; 2];
        let mut fractions = [zero; 2];
        let mut offsets = [zero; 2];
        for axis in 0..2 {
            let slope = (slopes[axis] * scale).within(STEEPEST as f32);
            let whole = slope.rounded();
            anchor = anchor + slope * ((-(first[axis] & 255) + HALF).as_float() * (1.0 / SUBPIXELS as f32));
            slopes[axis] = slope;
            wholes[axis] = whole.as_int();
            fractions[axis] = ((slope - whole) * (1 << DEPTH_FRACTION_BITS) as f32).as_int();
            offsets[axis] = start[axis] - (first[axis] >> SUBPIXEL_BITS);
        }
        if let Some(bias) = slope_bias {
            anchor = anchor - slopes[0].magnitude().greater(slopes[1].magnitude()) * bias;
        }
        [
            Plane {
                start: (anchor.as_int() + DEPTH_LIFT).plus_dot(wholes, offsets),
                right: wholes[0],
                down: wholes[1],
            },
            Plane { start: zero.plus_dot(fractions, offsets), right: fractions[0], down: fractions[1] },
        ]
    }
}

/// Times a side, it gives how a corner's weight changes from one pixel to the next.
#[inline(always)]
pub(crate) fn per_area<F: Float>(area: F) -> F {
    area.like(SUBPIXELS as f32) / area
}

/// Whether a triangle that needs clipping lies wholly behind the eye, beyond the far plane, or to one side of a
/// scissor. A corner is the fields of a [`Point`].
#[inline(always)]
pub(crate) fn is_out_of_reach<F: Float>([a, b, c]: &[[F; 4]; 3], scissor: &Rect) -> F::Mask {
    let a = beyond(a, scissor);
    let b = beyond(b, scissor);
    let c = beyond(c, scissor);
    let mut any = a[0] & b[0] & c[0];
    for side in 1..a.len() {
        any = any | (a[side] & b[side] & c[side]);
    }
    any
}

#[inline(always)]
fn beyond<F: Float>(&[x, y, depth, inverse_w]: &[F; 4], scissor: &Rect) -> [F::Mask; 6] {
    // Behind the eye a point is mirrored, which its 1/w undoes.
    let zero = x.like(0.0);
    [
        inverse_w.is_below(zero),
        depth.is_at_most(x.like(Point::TOO_FAR)),
        ((x - ((scissor.left - 1) * SUBPIXELS) as f32) * inverse_w).is_below(zero),
        ((y - ((scissor.top - 1) * SUBPIXELS) as f32) * inverse_w).is_below(zero),
        zero.is_below((x - ((scissor.right + 1) * SUBPIXELS) as f32) * inverse_w),
        zero.is_below((y - ((scissor.bottom + 1) * SUBPIXELS) as f32) * inverse_w),
    ]
}

/// The terms of the second and third corners' weights, and the sum of all three: each one's value at `anchor`, and its
/// change for a pixel to the right and down. A corner is its x, y and 1/w.
///
/// A corner's term is the area that a point makes with the other two, over its own w. That holds behind the eye too,
/// so clipping has no part in it.
#[inline(always)]
pub(crate) fn weight_terms<F: Float>([a, b, c]: [[F; 3]; 3], [x, y]: [F; 2]) -> [[F; 3]; 3] {
    let ways = [[x - a[0], y - a[1]], [x - b[0], y - b[1]], [x - c[0], y - c[1]]];
    let first = term(ways[1], ways[2], a[2]);
    let second = term(ways[2], ways[0], b[2]);
    let third = term(ways[0], ways[1], c[2]);
    [second, third, [first[0] + second[0] + third[0], first[1] + second[1] + third[1], first[2] + second[2] + third[2]]]
}

/// From the ways that lead to the anchor from the other two corners.
#[inline(always)]
fn term<F: Float>(from: [F; 2], to: [F; 2], scale: F) -> [F; 3] {
    let per_pixel = scale * SUBPIXELS as f32;
    [(from[0] * to[1] - from[1] * to[0]) * scale, (to[1] - from[1]) * per_pixel, (from[0] - to[0]) * per_pixel]
}
