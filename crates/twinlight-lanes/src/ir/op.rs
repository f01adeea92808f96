//! The operations of a program, and what each means for one lane.

use bytemuck::CheckedBitPattern;
use serde::Serialize;

/// An operation on 32-bit words. Comparisons give 0 or `!0`.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, CheckedBitPattern)]
pub(crate) enum Op {
    Copy,
    Add,
    Sub,
    Mul,
    Div,
    /// `if a < b { a } else { b }`, so a NaN on either side gives `b`.
    Min,
    /// `if a > b { a } else { b }`.
    Max,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    /// Halves go to the even side.
    Round,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    /// Cuts toward zero. A NaN, or a number out of range, gives `i32::MIN`.
    ToInt,
    ToFloat,
    IntAdd,
    IntSub,
    IntMul,
    IntEqual,
    IntGreater,
    IntMin,
    IntMax,
    UintMin,
    UintMax,
    And,
    /// `!a & b`.
    AndNot,
    Or,
    Xor,
    /// Shifts `a` by `b`, which must be below 32.
    Shift(Shift),
    /// Shifts `a` by a constant below 32.
    ShiftBy(Shift, u8),
    /// `b` where `a` is `!0`, and `c` where it is 0.
    Select,
    /// Lane `i` of each 2x2 block takes the lane that bits `2i` and `2i + 1` name.
    Quad(u16),
    /// Never in a kernel, because no vector unit divides integers.
    Divide(Division),
    /// `a * b + c`, rounded once.
    MulAdd,
}

#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, CheckedBitPattern)]
pub(crate) enum Shift {
    Left,
    Right,
    RightSigned,
}

/// As in WGSL, `x / 0` is `x` and `x % 0` is 0.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, CheckedBitPattern)]
pub(crate) enum Division {
    IntQuotient,
    IntRemainder,
    UintQuotient,
    UintRemainder,
}

/// The least float that is too large for an `i32`.
pub(crate) const INT_LIMIT: f32 = 2_147_483_648.0;

impl Op {
    /// How many operands it reads.
    #[cfg(feature = "std")]
    pub(crate) fn arity(self) -> usize {
        use Op::*;
        match self {
            Copy | Sqrt | Floor | Ceil | Trunc | Round | ToInt | ToFloat | ShiftBy(..) | Quad(_) => 1,
            Select | MulAdd => 3,
            _ => 2,
        }
    }

    #[cfg(feature = "std")]
    pub(crate) fn commutes(self) -> bool {
        use Op::*;
        matches!(self, Add | Mul | Equal | NotEqual | And | Or | Xor)
            || matches!(self, IntAdd | IntMul | IntEqual | IntMin | IntMax | UintMin | UintMax)
    }

    /// The result when every lane holds the same operands.
    #[inline(always)]
    pub(crate) fn apply(self, [a, b, c]: [u32; 3]) -> u32 {
        let x = f32::from_bits(a);
        let y = f32::from_bits(b);
        let i = a.cast_signed();
        let j = b.cast_signed();
        let mask = |holds: bool| u32::from(holds).wrapping_neg();
        match self {
            Op::Copy | Op::Quad(_) => a,
            Op::Add => (x + y).to_bits(),
            Op::Sub => (x - y).to_bits(),
            Op::Mul => (x * y).to_bits(),
            Op::Div => (x / y).to_bits(),
            Op::Min => (if x < y { x } else { y }).to_bits(),
            Op::Max => (if x > y { x } else { y }).to_bits(),
            Op::Sqrt => libm::sqrtf(x).to_bits(),
            Op::Floor => libm::floorf(x).to_bits(),
            Op::Ceil => libm::ceilf(x).to_bits(),
            Op::Trunc => libm::truncf(x).to_bits(),
            Op::Round => libm::roundevenf(x).to_bits(),
            Op::Equal => mask(x == y),
            Op::NotEqual => mask(x != y),
            Op::Less => mask(x < y),
            Op::LessEqual => mask(x <= y),
            Op::ToInt => (if x < INT_LIMIT { x as i32 } else { i32::MIN }).cast_unsigned(),
            Op::ToFloat => (i as f32).to_bits(),
            Op::IntAdd => a.wrapping_add(b),
            Op::IntSub => a.wrapping_sub(b),
            Op::IntMul => a.wrapping_mul(b),
            Op::IntEqual => mask(a == b),
            Op::IntGreater => mask(i > j),
            Op::IntMin => i.min(j).cast_unsigned(),
            Op::IntMax => i.max(j).cast_unsigned(),
            Op::UintMin => a.min(b),
            Op::UintMax => a.max(b),
            Op::And => a & b,
            Op::AndNot => !a & b,
            Op::Or => a | b,
            Op::Xor => a ^ b,
            Op::Shift(shift) => shift.apply(a, b),
            Op::ShiftBy(shift, count) => shift.apply(a, count.into()),
            Op::Select => (a & b) | (!a & c),
            Op::Divide(division) => division.apply(a, b),
            Op::MulAdd => libm::fmaf(x, y, f32::from_bits(c)).to_bits(),
        }
    }
}

impl Shift {
    #[inline]
    fn apply(self, word: u32, count: u32) -> u32 {
        match self {
            Shift::Left => word.wrapping_shl(count),
            Shift::Right => word.wrapping_shr(count),
            Shift::RightSigned => word.cast_signed().wrapping_shr(count).cast_unsigned(),
        }
    }
}

impl Division {
    #[inline]
    pub(crate) fn apply(self, a: u32, b: u32) -> u32 {
        let i = a.cast_signed();
        let j = b.cast_signed();
        match self {
            Division::IntQuotient => i.checked_div(j).unwrap_or(i).cast_unsigned(),
            Division::IntRemainder => i.checked_rem(j).unwrap_or(0).cast_unsigned(),
            Division::UintQuotient => a.checked_div(b).unwrap_or(a),
            Division::UintRemainder => a.checked_rem(b).unwrap_or(0),
        }
    }
}
