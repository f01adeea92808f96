//! Which pixels a triangle may cover. Tiles ask for eight triangles at a time, and a board's strips for one.

use core::ops::{Add, Mul, Shr, Sub};

use super::grid::Rect;
use super::project::SUBPIXELS;

/// The first pixel whose centre does not lie before a place. So a centre that is just on a left or a top edge is inside.
#[inline(always)]
pub(super) fn first_pixel<T: Add<i32, Output = T> + Shr<u32, Output = T>>(place: T) -> T {
    first_pixel_within(place, 0)
}

/// The same for samples that lie up to `reach` subpixels from their centres.
#[inline(always)]
pub(super) fn first_pixel_within<T: Add<i32, Output = T> + Shr<u32, Output = T>>(place: T, reach: i32) -> T {
    (place + (SUBPIXELS / 2 - 1 - reach)) >> SUBPIXELS.ilog2()
}

/// How far a point that needs clipping lies to the right of a scissor's left side, below its top, to the right of its
/// right side and below its bottom. Only the signs count. Behind the eye a point is mirrored, which its 1/w undoes.
#[inline(always)]
pub(super) fn past_sides<T>(x: T, y: T, inverse_w: T, Rect { left, top, right, bottom }: Rect) -> [T; 4]
where
    T: Copy + Sub<f32, Output = T> + Mul<Output = T>,
{
    [
        (x - ((left - 1) * SUBPIXELS) as f32) * inverse_w,
        (y - ((top - 1) * SUBPIXELS) as f32) * inverse_w,
        (x - ((right + 1) * SUBPIXELS) as f32) * inverse_w,
        (y - ((bottom + 1) * SUBPIXELS) as f32) * inverse_w,
    ]
}
