//! How much each corner of a triangle counts at a pixel, with perspective.

use bytemuck::Zeroable;

use super::integers::{mix, reciprocal};
use crate::soft::bin::grid::Rect;
use crate::soft::geometry::project::{Point, SUBPIXELS};
use crate::soft::geometry::shape::{centre_of, weight_terms};

/// The bits below the point of a fixed-point weight.
pub(super) const WEIGHT_BITS: u32 = 30;

/// A triangle's [`weight_terms`].
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Terms<T> {
    /// The pixel of the picture that is nearest to the first corner.
    anchor: [i32; 2],
    /// Each one's value there, and its change for a pixel to the right and down.
    pub planes: [[T; 3]; 3],
}

impl Terms<f32> {
    /// Without perspective, they are linear across the screen.
    #[inline(always)]
    pub fn new([a, b, c]: [&Point; 3], whole: Rect, has_perspective: bool) -> Self {
        let pixel = |place: f32, end: i32| (place as i32 >> SUBPIXELS.ilog2()).min(end).max(0);
        let anchor = [pixel(a.x, whole.right), pixel(a.y, whole.bottom)];
        let x = centre_of(anchor[0]) as f32;
        let y = centre_of(anchor[1]) as f32;
        let corner = |own: &Point| [own.x, own.y, if has_perspective { own.inverse_w } else { 1.0 }];
        Self { anchor, planes: weight_terms([corner(a), corner(b), corner(c)], [x, y]) }
    }

    /// The second and third corners' weights, and what their terms were scaled by to get them.
    #[inline(always)]
    pub fn weights(&self, x: i32, y: i32) -> [f32; 3] {
        let x = (x - self.anchor[0]) as f32;
        let y = (y - self.anchor[1]) as f32;
        let at = |[start, right, down]: [f32; 3]| x * right + y * down + start;
        let scale = 1.0 / at(self.planes[2]);
        [at(self.planes[0]) * scale, at(self.planes[1]) * scale, scale]
    }

    /// Scales them as far as 32 bits allow within `reach` pixels of the anchor, across and down.
    #[inline(always)]
    pub fn to_fixed(self, reach: [f32; 2]) -> Terms<i32> {
        let total = |part: usize| self.planes[0][part].abs() + self.planes[1][part].abs() + self.planes[2][part].abs();
        let scale = (1 << 30) as f32 / (total(0) + total(1) * reach[0] + total(2) * reach[1]);
        let scaled =
            |[start, right, down]: [f32; 3]| [(start * scale) as i32, (right * scale) as i32, (down * scale) as i32];
        Terms { anchor: self.anchor, planes: [scaled(self.planes[0]), scaled(self.planes[1]), scaled(self.planes[2])] }
    }
}

impl Terms<i32> {
    /// The second and third corners' weights at a pixel within the triangle, with one 32-bit division.
    #[inline(always)]
    pub fn weights(&self, x: i32, y: i32) -> [i32; 2] {
        let x = x - self.anchor[0];
        let y = y - self.anchor[1];
        let at = |[start, right, down]: [i32; 3]| {
            start.wrapping_add(right.wrapping_mul(x)).wrapping_add(down.wrapping_mul(y))
        };
        let second = at(self.planes[0]);
        let third = at(self.planes[1]);
        let sum = at(self.planes[2]);
        let (second, third) = if sum < 0 { (second.wrapping_neg(), third.wrapping_neg()) } else { (second, third) };
        let sum = sum.unsigned_abs() | 1;
        let shift = sum.leading_zeros();
        let inverse = reciprocal(sum << shift);
        let weight =
            |term: i32| ((u64::from((term.max(0) as u32).min(sum) << shift) * u64::from(inverse)) >> 32) as i32;
        [weight(second), weight(third)]
    }
}

/// A value across a triangle.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Ramp {
    pub first: i32,
    /// How it differs at the second corner and at the third.
    pub changes: [i32; 2],
}

impl Ramp {
    #[inline(always)]
    pub fn new([first, second, third]: [i32; 3]) -> Self {
        Self { first, changes: [second.wrapping_sub(first), third.wrapping_sub(first)] }
    }

    pub fn is_zero(&self) -> bool {
        self.first == 0 && self.changes == [0; 2]
    }

    #[inline(always)]
    pub fn at(&self, weights: [i32; 2]) -> i32 {
        self.first.wrapping_add((mix(self.changes, weights) >> WEIGHT_BITS) as i32)
    }
}
