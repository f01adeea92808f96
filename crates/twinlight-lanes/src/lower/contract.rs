//! Contraction: makes a product and a sum one fused multiply-add.
//!
//! The rule looks only at the two operations, and never at what else reads the product. So a formula gives the same
//! bits in every program that is lowered from it, whichever results are wanted.

use super::graph::{Graph, Value};
use super::term::SIGN;
use crate::ir::op::Op;

/// How a program rounds. Either way it gives the same bits on every CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    /// `c + a * b` and `c - a * b` are rounded once, as on a GPU. That is fastest with AVX2, AVX-512 and NEON.
    Fused,
    /// Each operation is rounded. That is fastest on a CPU with no fused multiply-add.
    Separate,
}

impl Graph {
    pub(super) fn contract(&mut self, op: Op, left: Value, right: Value) -> Option<Value> {
        let factors = |value| self.definition(value).filter(|(op, _)| *op == Op::Mul).map(|(_, [a, b, _])| (a, b));
        let (fused, (a, b), addend) = match (op, factors(left), factors(right)) {
            _ if self.arithmetic == Arithmetic::Separate => return None,
            // Two equal products must cancel.
            (Op::Sub, ..) if left == right => return None,
            (Op::Add, _, Some(product)) => (Op::MulAdd, product, left),
            (Op::Add, Some(product), None) => (Op::MulAdd, product, right),
            (Op::Sub, _, Some(product)) => (Op::NegMulAdd, product, left),
            // Only with a constant, or `x - floor(x)` of a product could be negative.
            (Op::Sub, Some(product), None) => (Op::MulAdd, product, Value::Const(right.constant()? ^ SIGN)),
            _ => return None,
        };
        Some(self.op(fused, &[a, b, addend]))
    }
}
