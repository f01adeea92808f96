//! Counting, moving and packing bits.

use super::term::{SIGN, Term};
use crate::ir::op::{Op, Shift};

/// The difference between the exponent biases of a float and a half, in a float's bits.
const REBIAS: u32 = (127 - 15) << 23;
const LEAST_NORMAL_HALF: f32 = 1.0 / 16384.0;

impl Term<'_> {
    pub(super) fn count_ones(self) -> Self {
        let pairs = self.int_sub((self >> 1) & 0x5555_5555);
        let nibbles = (pairs & 0x3333_3333).int_add((pairs >> 2) & 0x3333_3333);
        (nibbles.int_add(nibbles >> 4) & 0x0f0f_0f0f).int_mul(0x0101_0101) >> 24
    }

    /// How many bits it takes to write the number.
    pub(super) fn bit_length(self) -> Self {
        [1, 2, 4, 8, 16].into_iter().fold(self, |x, count| x | (x >> count)).count_ones()
    }

    pub(super) fn trailing_zeros(self) -> Self {
        (!self & self.int_sub(1)).count_ones()
    }

    pub(super) fn reverse_bits(self) -> Self {
        let swaps = [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff), (16, 0xffff)];
        swaps.into_iter().fold(self, |x, (count, mask)| ((x >> count) & mask) | ((x & mask) << count))
    }

    /// The offset and the count of a field, cut to fit in a word.
    fn field(offset: Self, count: Self) -> (Self, Self) {
        let offset = offset.binary(Op::UintMin, 32);
        (offset, count.binary(Op::UintMin, offset.of(32).int_sub(offset)))
    }

    pub(super) fn extract_bits(self, offset: Self, count: Self, right: Shift) -> Self {
        let (offset, count) = Self::field(offset, count);
        let spare = self.of(32).int_sub(count);
        self.shift(Shift::Left, spare.int_sub(offset)).shift(right, spare) & !count.int_equal(0)
    }

    pub(super) fn insert_bits(self, bits: Self, offset: Self, count: Self) -> Self {
        let (offset, count) = Self::field(offset, count);
        let mask = self.of(!0).extract_bits(self.of(0), count, Shift::Right).shift(Shift::Left, offset);
        (bits.shift(Shift::Left, offset) & mask) | (self & !mask)
    }

    /// The bits of the nearest half; ties go to the even side.
    pub(super) fn to_half(self) -> Self {
        let x = self.canonical();
        let magnitude = x.abs();
        // The last place of one half is that of a denormal half, so the addition does the rounding.
        let denormal = (magnitude + 0.5).int_sub(0.5f32.to_bits());
        let normal = magnitude.int_sub(REBIAS).int_add(0xfff).int_add((magnitude >> 13) & 1) >> 13;
        let finite = magnitude.less(LEAST_NORMAL_HALF).select(denormal, normal.binary(Op::UintMin, 0x7c00));
        x.is_nan().select(0x7e00, finite) | ((x & SIGN) >> 16)
    }

    /// The float for the half in the low 16 bits.
    pub(super) fn widen_half(self) -> Self {
        let magnitude = self & 0x7fff;
        let normal = (magnitude << 13).int_add(REBIAS) | (magnitude.int_greater(0x7bff) & f32::INFINITY);
        let denormal = magnitude.unary(Op::ToFloat) * (LEAST_NORMAL_HALF / 1024.0);
        magnitude.int_greater(0x3ff).select(normal, denormal) | ((self & 0x8000) << 16)
    }
}

/// Packs equal fields into a word, the first at the low end.
pub(super) fn pack<'g>(fields: Vec<Term<'g>>) -> Vec<Term<'g>> {
    let width = 32 / fields.len() as u8;
    let placed = fields.into_iter().zip(0..).map(|(field, i)| (field & (u32::MAX >> (32 - width))) << (i * width));
    Vec::from_iter(placed.reduce(|word, field| word | field))
}

/// The `count` equal fields of a word, extended as the shift does.
pub(super) fn unpack(word: Term, count: u8, right: Shift) -> Vec<Term> {
    let width = 32 / count;
    let field = |i| match right {
        Shift::RightSigned => (word << (32 - width - i * width)).shift_signed(32 - width),
        _ => (word >> (i * width)) & (u32::MAX >> (32 - width)),
    };
    (0..count).map(field).collect()
}
