//! Contraction: makes a product and a sum one fused multiply-add.
//!
//! The rule looks only at the two operations, and never at what else reads the product. So a formula gives the same
//! bits in every program that is lowered from it, whichever results are wanted.
//!
//! A difference is never fused. Shaders count on `r * r - x * x` and `x - y * floor(x / y)` not going below zero.

use super::graph::{Graph, Value};
use crate::ir::op::Op;

/// How a program rounds. Either way it gives the same bits on every CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    /// `a * b + c` is rounded once, as on a GPU. That is fastest with AVX2, AVX-512 and NEON.
    Fused,
    /// Each operation is rounded. That is fastest on a CPU with no fused multiply-add.
    Separate,
}

impl Graph {
    pub(super) fn contract(&mut self, op: Op, left: Value, right: Value) -> Option<Value> {
        let fused_with = |product, addend| match self.definition(product)? {
            (Op::Mul, [a, b, _]) => Some([a, b, addend]),
            _ => None,
        };
        let is_fused = op == Op::Add && self.arithmetic == Arithmetic::Fused;
        let operands = is_fused.then(|| fused_with(right, left).or(fused_with(left, right)))??;
        Some(self.op(Op::MulAdd, &operands))
    }
}
