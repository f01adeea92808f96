//! Exponentials, logarithms and trigonometry, from IEEE operations alone.
//!
//! Each reduces its argument and evaluates a minimax polynomial; the coefficients are those of SLEEF and Cephes.

use std::f32::consts::{FRAC_1_PI, FRAC_1_SQRT_2, FRAC_PI_2, LN_2, LOG2_E, PI};

use super::term::{SIGN, Term};
use crate::ir::op::Op;

/// Adding this to a small float rounds it, and leaves the whole number in the low bits.
const ROUNDER: f32 = 12_582_912.0;

/// They sum to π. The first two are short, so that their products with a count of half turns are exact.
const PI_PARTS: [f32; 3] = [3.140625, 0.000_967_502_6, 1.509_958e-7];

/// The greatest constant exponent that `pow` reaches by multiplying.
const MAX_WHOLE_POWER: f32 = 256.0;

impl Term<'_> {
    /// The highest power comes first.
    fn polynomial(self, coefficients: &[f32]) -> Self {
        coefficients[1..].iter().fold(self.of(coefficients[0]), |sum, &coefficient| sum * self + coefficient)
    }

    /// `x + x³·P(x²)`.
    fn odd_series(self, coefficients: &[f32]) -> Self {
        let square = self * self;
        square.polynomial(coefficients) * (square * self) + self
    }

    fn clamp_keeping_nan(self, low: f32, high: f32) -> Self {
        self.of(high).binary(Op::Min, self.of(low).binary(Op::Max, self))
    }

    /// Flips the sign where `other` is negative.
    fn times_sign_of(self, other: Self) -> Self {
        self ^ (other & SIGN)
    }

    /// The sine of `self - half_turns·π`, negated where the low bit of `parity` is set.
    fn reduced_sin(self, half_turns: Self, parity: Self) -> Self {
        let angle = PI_PARTS.iter().fold(self, |angle, &part| angle + half_turns * -part);
        let sine = angle.odd_series(&[2.608_316e-6, -0.000_198_106_9, 0.008_333_079, -0.166_666_6]);
        // Far from zero the reduction fails, but the result still has to be a sine.
        sine.clamp_keeping_nan(-1.0, 1.0) ^ (parity << 31)
    }

    pub(super) fn sin(self) -> Self {
        let rounded = self * FRAC_1_PI + ROUNDER;
        self.reduced_sin(rounded - ROUNDER, rounded)
    }

    pub(super) fn cos(self) -> Self {
        let rounded = self * FRAC_1_PI + 0.5 + ROUNDER;
        self.reduced_sin(rounded - ROUNDER - 0.5, rounded)
    }

    pub(super) fn atan2(self, x: Self) -> Self {
        let rise = self.abs();
        let run = x.abs();
        let is_steep = rise.greater(run);
        let small = is_steep.select(run, rise);
        let large = is_steep.select(rise, run);
        let slope = (small / large) & small.binary(Op::NotEqual, 0.0);
        let angle = slope.odd_series(&[
            0.002_823_639,
            -0.015_956_903,
            0.042_504_99,
            -0.074_890_09,
            0.106_347_93,
            -0.142_027_36,
            0.199_926_96,
            -0.333_331_02,
        ]);
        let angle = is_steep.select(self.of(FRAC_PI_2) - angle, angle);
        x.less(0.0).select(self.of(PI) - angle, angle).times_sign_of(self)
    }

    /// Abramowitz and Stegun's 4.4.46, which needs no division.
    pub(super) fn acos(self) -> Self {
        let series = [
            -0.001_262_491_1,
            0.006_670_09,
            -0.017_088_126,
            0.030_891_88,
            -0.050_174_303,
            0.088_978_99,
            -0.214_598_8,
            FRAC_PI_2,
        ];
        let angle = self.abs().polynomial(&series) * (self.of(1.0) - self.abs()).sqrt();
        self.less(0.0).select(self.of(PI) - angle, angle)
    }

    /// The other side of a right triangle whose hypotenuse is 1.
    pub(super) fn other_leg(self) -> Self {
        ((self.of(1.0) - self) * (self + 1.0)).sqrt()
    }

    pub(super) fn exp2(self) -> Self {
        const BIASED_ROUNDER: f32 = ROUNDER + 127.0;
        // At these ends the scale's bits are those of zero and of infinity.
        let x = self.clamp_keeping_nan(-127.0, 128.0);
        let rounded = x + BIASED_ROUNDER;
        let fraction = x - (rounded - BIASED_ROUNDER);
        let series = [0.000_153_533_62, 0.001_339_887_4, 0.009_618_437, 0.055_503_324, 0.240_226_48, LN_2, 1.0];
        fraction.polynomial(&series) * (rounded << 23)
    }

    pub(super) fn exp(self) -> Self {
        (self * LOG2_E).exp2()
    }

    /// Denormals count as zero, as on GPUs.
    pub(super) fn log2(self) -> Self {
        let exponent = self.int_sub(FRAC_1_SQRT_2.to_bits()).shift_signed(23);
        let mantissa = self.int_sub(exponent << 23);
        let ratio = (mantissa - 1.0) / (mantissa + 1.0);
        let series = (ratio * ratio).polynomial(&[0.437_408_83, 0.576_484_4, 0.961_802_4, 2.0 * LOG2_E]);
        let ordinary = self.less(f32::INFINITY).select(series * ratio + exponent.unary(Op::ToFloat), self);
        // A true comparison has the bits of a NaN.
        self.less(f32::MIN_POSITIVE).select(f32::NEG_INFINITY, ordinary) | self.less(0.0)
    }

    pub(super) fn log(self) -> Self {
        self.log2() * LN_2
    }

    pub(super) fn pow(self, exponent: Self) -> Self {
        match exponent.float() {
            Some(0.5) => self.sqrt(),
            Some(power @ 1.0..=MAX_WHOLE_POWER) if power.fract() == 0.0 => {
                // A negative base gives NaN, as on a GPU.
                self.whole_power(power as u32) | self.less(0.0)
            }
            Some(power) if power != 0.0 => (self.log2() * exponent).exp2(),
            // Mesa makes `pow(0, 0)` zero.
            _ => (self.log2() * exponent).exp2() & (self | exponent).binary(Op::NotEqual, 0.0),
        }
    }

    fn whole_power(self, power: u32) -> Self {
        // Powers of small numbers end among the denormals, where some CPUs are a hundred times slower.
        let least = self.of(-125.0 / power as f32).exp2();
        let base = if power > 8 { self & !self.abs().less(least) } else { self };
        (0..power.ilog2())
            .rev()
            .fold(base, |product, bit| if power >> bit & 1 == 0 { product * product } else { product * product * base })
    }

    /// Near zero the formula for large arguments would cancel, and the series takes over.
    fn odd_function(self, series: &[f32], of_magnitude: impl Fn(Self) -> Self) -> Self {
        self.abs().less(0.125).select(self.odd_series(series), of_magnitude(self.abs()).times_sign_of(self))
    }

    pub(super) fn sinh(self) -> Self {
        self.odd_function(&[1.0 / 120.0, 1.0 / 6.0], |x| (x.exp() - x.exp().reciprocal()) * 0.5)
    }

    pub(super) fn cosh(self) -> Self {
        let growing = self.abs().exp();
        (growing + growing.reciprocal()) * 0.5
    }

    pub(super) fn tanh(self) -> Self {
        self.odd_function(&[2.0 / 15.0, -1.0 / 3.0], |x| x.of(1.0) - x.of(2.0) / ((x + x).exp() + 1.0))
    }

    pub(super) fn asinh(self) -> Self {
        self.odd_function(&[3.0 / 40.0, -1.0 / 6.0], |x| (x + (x * x + 1.0).sqrt()).log())
    }

    pub(super) fn acosh(self) -> Self {
        (self + ((self - 1.0) * (self + 1.0)).sqrt()).log()
    }

    pub(super) fn atanh(self) -> Self {
        self.odd_function(&[1.0 / 5.0, 1.0 / 3.0], |x| ((x + 1.0) / (x.of(1.0) - x)).log() * 0.5)
    }

    pub(super) fn ldexp(self, exponent: Self) -> Self {
        // Two steps reach further than one float's exponent can.
        let exponent = exponent.binary(Op::IntMax, (-252i32).cast_unsigned()).binary(Op::IntMin, 254);
        let half = exponent.shift_signed(1);
        self * (half.int_add(127) << 23) * (exponent.int_sub(half).int_add(127) << 23)
    }

    /// The fraction and the exponent. Zeros, denormals, infinities and NaNs are their own fraction.
    pub(super) fn frexp(self) -> [Self; 2] {
        let is_normal = self.abs().less(f32::INFINITY) & !self.abs().less(f32::MIN_POSITIVE);
        [is_normal.select((self & 0x807f_ffff) | 0.5, self), (self.abs() >> 23).int_sub(126) & is_normal]
    }
}
