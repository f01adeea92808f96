//! A model of an out-of-order core, by which a kernel is ordered and cut into loops. It never changes a result.

use super::op::Op;

/// The operations that start in a cycle.
pub(crate) const RATE: usize = 3;
/// A last segment that is shorter costs less as part of the one before.
pub(crate) const MIN_LENGTH: usize = 8;

/// In cycles.
pub(crate) fn latency(op: Op) -> usize {
    match op {
        Op::Sqrt => 14,
        Op::Div => 11,
        Op::MulAdd | Op::IntMul | Op::ToInt | Op::ToFloat => 4,
        Op::Add | Op::Sub | Op::Mul | Op::Floor | Op::Ceil | Op::Trunc | Op::Round => 3,
        _ => 1,
    }
}
