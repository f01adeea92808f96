//! Numbers that are one value or a vector of eight, so that the rasteriser's geometry is written once.
//!
//! A tile takes eight vertices or triangles at a time. A board takes one, since a core with no vectors would pay for
//! every lane. Both widths give the same bits.

use core::hint::cold_path;
use core::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Shr, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8};

/// Arithmetic with another of its kind, and with a plain number `E`.
pub(crate) trait Number<E>:
    Copy
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Add<E, Output = Self>
    + Sub<E, Output = Self>
    + Mul<E, Output = Self>
{
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitOr<Output = Self::Mask>;

    /// A value in as many lanes as this has.
    fn like(self, value: E) -> Self;
    fn is_below(self, other: Self) -> Self::Mask;
    fn is_at_most(self, other: Self) -> Self::Mask;
    fn choose(condition: Self::Mask, if_true: Self, if_false: Self) -> Self;
    /// CPUs disagree about what these two make of a NaN.
    fn lesser(self, other: Self) -> Self;
    fn greater(self, other: Self) -> Self;
}

pub(crate) trait Int: Number<i32> + Shr<u32, Output = Self> + BitAnd<i32, Output = Self> {
    type Float: Float<Int = Self, Mask = Self::Mask>;

    fn as_float(self) -> Self::Float;
    /// `self + a[0] * b[0] + a[1] * b[1]`, in wrapping arithmetic.
    fn plus_dot(self, a: [Self; 2], b: [Self; 2]) -> Self;
}

pub(crate) trait Float: Number<f32> + Div<Output = Self> {
    type Int: Int<Float = Self, Mask = Self::Mask>;

    /// Cuts toward zero. It must be within range.
    fn as_int(self) -> Self::Int;
    fn magnitude(self) -> Self;
    /// Halves go to the even side.
    fn rounded(self) -> Self;
    /// No further from zero than `limit`. It must not be NaN.
    fn within(self, limit: f32) -> Self;
}

macro_rules! numbers {
    ($($one:ident, $eight:ident;)*) => {$(
        impl Number<$one> for $one {
            type Mask = bool;

            #[inline(always)]
            fn like(self, value: $one) -> Self {
                value
            }

            #[inline(always)]
            fn is_below(self, other: Self) -> bool {
                self < other
            }

            #[inline(always)]
            fn is_at_most(self, other: Self) -> bool {
                self <= other
            }

            #[inline(always)]
            fn choose(condition: bool, if_true: Self, if_false: Self) -> Self {
                if condition { if_true } else { if_false }
            }

            #[inline(always)]
            fn lesser(self, other: Self) -> Self {
                if self < other { self } else { other }
            }

            #[inline(always)]
            fn greater(self, other: Self) -> Self {
                if self > other { self } else { other }
            }
        }

        impl<S: Simd> Number<$one> for $eight<S> {
            type Mask = mask32x8<S>;

            #[inline(always)]
            fn like(self, value: $one) -> Self {
                Self::splat(self.simd, value)
            }

            #[inline(always)]
            fn is_below(self, other: Self) -> mask32x8<S> {
                self.simd_lt(other)
            }

            #[inline(always)]
            fn is_at_most(self, other: Self) -> mask32x8<S> {
                self.simd_le(other)
            }

            #[inline(always)]
            fn choose(condition: mask32x8<S>, if_true: Self, if_false: Self) -> Self {
                condition.select(if_true, if_false)
            }

            #[inline(always)]
            fn lesser(self, other: Self) -> Self {
                self.min(other)
            }

            #[inline(always)]
            fn greater(self, other: Self) -> Self {
                self.max(other)
            }
        }
    )*};
}

numbers! { i32, i32x8; f32, f32x8; }

impl Int for i32 {
    type Float = f32;

    #[inline(always)]
    fn as_float(self) -> f32 {
        self as f32
    }

    #[inline(always)]
    fn plus_dot(self, a: [Self; 2], b: [Self; 2]) -> Self {
        self.wrapping_add(a[0].wrapping_mul(b[0])).wrapping_add(a[1].wrapping_mul(b[1]))
    }
}

impl<S: Simd> Int for i32x8<S> {
    type Float = f32x8<S>;

    #[inline(always)]
    fn as_float(self) -> f32x8<S> {
        self.to_float()
    }

    #[inline(always)]
    fn plus_dot(self, a: [Self; 2], b: [Self; 2]) -> Self {
        self + a[0] * b[0] + a[1] * b[1]
    }
}

// A microcontroller has no instruction that rounds or clamps a float.
impl Float for f32 {
    type Int = i32;

    #[inline(always)]
    fn as_int(self) -> i32 {
        self as i32
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn rounded(self) -> Self {
        // Floats near this one have no fraction, so adding it rounds.
        const WHOLE: f32 = (3 << 22) as f32;
        if is_smaller(self, WHOLE / 3.0) {
            return (self + WHOLE) - WHOLE;
        }
        cold_path();
        libm::roundevenf(self)
    }

    #[inline(always)]
    fn within(self, limit: f32) -> Self {
        if is_smaller(self, limit) {
            return self;
        }
        cold_path();
        limit.copysign(self)
    }
}

/// Whether a number is nearer to zero than a limit. A microcontroller compares bits faster than floats.
#[inline(always)]
fn is_smaller(number: f32, limit: f32) -> bool {
    number.to_bits() << 1 < limit.to_bits() << 1
}

impl<S: Simd> Float for f32x8<S> {
    type Int = i32x8<S>;

    #[inline(always)]
    fn as_int(self) -> i32x8<S> {
        self.to_int()
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn rounded(self) -> Self {
        self.round_ties_even()
    }

    #[inline(always)]
    fn within(self, limit: f32) -> Self {
        self.max(-limit).min(limit)
    }
}
