//! Simplifies operations as they are made. But for contraction, that keeps every bit of the result.

use std::ops::RangeInclusive;

use super::graph::Value::Const;
use super::graph::{Graph, Kind, TRUE, Value, ZERO};
use crate::ir::op::{Division, INT_LIMIT, Op, Shift};

const ONE: Value = Const(1f32.to_bits());
const MINUS_ZERO: Value = Const((-0f32).to_bits());

/// How many operations back a bound is looked for.
const REACH: u32 = 6;

impl Graph {
    pub(super) fn op(&mut self, op: Op, given: &[Value]) -> Value {
        let mut operands: [Value; 3] = std::array::from_fn(|i| given.get(i).copied().unwrap_or(ZERO));
        if let [Const(a), Const(b), Const(c)] = operands {
            return Const(op.apply([a, b, c]));
        }
        if let Some(fused) = self.contract(op, operands[0], operands[1]) {
            return fused;
        }
        if op.commutes() && operands[0] > operands[1] {
            operands.swap(0, 1);
        }
        let [a, b, c] = operands;
        let simpler = match op {
            Op::Select => self.fold_select(a, b, c),
            Op::And | Op::AndNot | Op::Or | Op::Xor => self.fold_logic(op, a, b),
            Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Min | Op::Max => self.fold_float(op, a, b),
            Op::ToInt => self.fold_to_int(a),
            _ => self.fold_integer(op, a, b),
        };
        simpler.unwrap_or_else(|| self.node(Kind::Op(op), &operands))
    }

    pub(super) fn not(&mut self, value: Value) -> Value {
        self.op(Op::Xor, &[value, TRUE])
    }

    /// `x`, if the value is `!x`.
    pub(super) fn negated(&self, value: Value) -> Option<Value> {
        self.with_constant(Op::Xor, value).filter(|&(_, word)| word == !0).map(|(x, _)| x)
    }

    /// `x` and `k`, if the value is `op(x, k)` for a constant `k`.
    pub(super) fn with_constant(&self, op: Op, value: Value) -> Option<(Value, u32)> {
        match self.definition(value)? {
            (found, [x, Const(word), _]) if found == op => Some((x, word)),
            _ => None,
        }
    }

    fn fold_select(&mut self, condition: Value, yes: Value, no: Value) -> Option<Value> {
        if let Some(opposite) = self.negated(condition) {
            return Some(self.op(Op::Select, &[opposite, no, yes]));
        }
        match self.definition(condition) {
            Some((Op::Less, [a, b, _])) if (a, b) == (yes, no) => return Some(self.op(Op::Min, &[yes, no])),
            Some((Op::Less, [a, b, _])) if (b, a) == (yes, no) => return Some(self.op(Op::Max, &[yes, no])),
            _ => {}
        }
        Some(match (condition, yes, no) {
            _ if yes == no => yes,
            (ZERO, ..) => no,
            (Const(_), ..) => yes,
            (_, _, ZERO) => self.op(Op::And, &[condition, yes]),
            (_, ZERO, _) => self.op(Op::AndNot, &[condition, no]),
            (_, TRUE, _) => self.op(Op::Or, &[condition, no]),
            _ => return None,
        })
    }

    fn fold_logic(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        Some(match (op, a, b) {
            (Op::And | Op::Or, ..) if a == b => a,
            (Op::AndNot | Op::Xor, ..) if a == b => ZERO,
            (Op::And, _, TRUE) | (Op::Or | Op::Xor, _, ZERO) => a,
            (Op::And | Op::AndNot, _, ZERO) | (Op::Or, _, TRUE) => b,
            (Op::AndNot, _, TRUE) => self.not(a),
            (Op::AndNot, Const(word), _) => self.op(Op::And, &[b, Const(!word)]),
            (Op::And, _, Const(word)) if covers(word, self.greatest(a)) => a,
            (Op::And | Op::Or | Op::Xor, _, Const(word)) => {
                let (x, inner) = self.with_constant(op, a)?;
                self.op(op, &[x, Const(op.apply([inner, word, 0]))])
            }
            (Op::AndNot, ..) => self.negated(a).map(|x| self.op(Op::And, &[x, b]))?,
            (Op::And, ..) => {
                let (x, other) = self.negated(a).map(|x| (x, b)).or(self.negated(b).map(|x| (x, a)))?;
                self.op(Op::AndNot, &[x, other])
            }
            _ => return None,
        })
    }

    fn fold_float(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        match (op, b) {
            (Op::Mul | Op::Div, ONE) | (Op::Add, MINUS_ZERO) | (Op::Sub, ZERO) => Some(a),
            (Op::Div, Const(word)) => {
                let reciprocal = 1.0 / f32::from_bits(word);
                let is_exact = word << 9 == 0 && reciprocal.is_normal();
                is_exact.then(|| self.op(Op::Mul, &[a, Const(reciprocal.to_bits())]))
            }
            (Op::Min, Const(word)) => {
                let limit = f32::from_bits(word);
                (limit != 0.0 && *self.bounds(a)?.end() <= limit).then_some(a)
            }
            (Op::Max, Const(word)) => (*self.bounds(a)?.start() > f32::from_bits(word)).then_some(a),
            _ => None,
        }
    }

    /// Drops the lower end of a clamp, where the conversion gives the same without it.
    fn fold_to_int(&mut self, clamped: Value) -> Option<Value> {
        let (raised, high) = self.with_constant(Op::Min, clamped)?;
        let (x, low) = self.with_constant(Op::Max, raised)?;
        (f32::from_bits(low) <= -INT_LIMIT && f32::from_bits(high) >= 0.0).then(|| {
            let lowered = self.op(Op::Min, &[Const(high), x]);
            self.op(Op::ToInt, &[lowered])
        })
    }

    fn fold_integer(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        let shift = |shift, power: u32| Op::ShiftBy(shift, power.trailing_zeros() as u8);
        Some(match (op, b) {
            (Op::IntAdd, ZERO) | (Op::ShiftBy(_, 0), _) => a,
            (Op::Quad(_), _) if self.depth(a) == 0 => a,
            (Op::IntAdd, _) => return self.gather_constants(a, b),
            (Op::IntSub, Const(word)) => self.op(Op::IntAdd, &[a, Const(word.wrapping_neg())]),
            (Op::IntMul, ZERO) => ZERO,
            (Op::IntMul, Const(word)) if word.is_power_of_two() => self.op(shift(Shift::Left, word), &[a]),
            // Hashes of neighbouring cells then share their products.
            (Op::IntMul, Const(word)) => {
                let (x, addend) = self.with_constant(Op::IntAdd, a)?;
                let product = self.op(Op::IntMul, &[x, b]);
                self.op(Op::IntAdd, &[product, Const(addend.wrapping_mul(word))])
            }
            (Op::UintMin, Const(word)) if self.greatest(a) <= word => a,
            (Op::Shift(kind), Const(count)) => self.op(Op::ShiftBy(kind, count as u8 % 32), &[a]),
            _ => return None,
        })
    }

    /// Moves the constants of an integer sum to its end, where they merge.
    fn gather_constants(&mut self, a: Value, b: Value) -> Option<Value> {
        let split = |value| self.with_constant(Op::IntAdd, value).map(|(x, word)| (x, Const(word)));
        let (x, addend, other) = split(a).map(|(x, k)| (x, k, b)).or(split(b).map(|(x, k)| (x, k, a)))?;
        let (first, last) = match other {
            Const(_) => (x, self.op(Op::IntAdd, &[addend, other])),
            Value::Node(_) => (self.op(Op::IntAdd, &[x, other]), addend),
        };
        Some(self.op(Op::IntAdd, &[first, last]))
    }

    /// A number that the value, read as unsigned, never exceeds.
    pub(super) fn greatest(&self, value: Value) -> u32 {
        self.greatest_within(value, REACH)
    }

    fn greatest_within(&self, value: Value, reach: u32) -> u32 {
        let Some((op, [a, b, c])) = self.definition(value).filter(|_| reach > 0) else {
            return value.constant().unwrap_or(u32::MAX);
        };
        let of = |operand| self.greatest_within(operand, reach - 1);
        match op {
            Op::And | Op::UintMin => of(a).min(of(b)),
            Op::Select => of(b).max(of(c)),
            Op::ShiftBy(Shift::Right, count) => of(a) >> count,
            Op::IntAdd => of(a).saturating_add(of(b)),
            Op::Divide(Division::UintRemainder) => of(b),
            Op::ToInt => match self.bounds(a) {
                Some(bounds) if *bounds.start() >= 0.0 && *bounds.end() < 1e9 => *bounds.end() as u32,
                _ => u32::MAX,
            },
            _ => u32::MAX,
        }
    }

    /// Bounds on a float, if it is known not to be NaN.
    pub(super) fn bounds(&self, value: Value) -> Option<RangeInclusive<f32>> {
        self.bounds_within(value, REACH).map(|(low, high)| low..=high)
    }

    fn bounds_within(&self, value: Value, reach: u32) -> Option<(f32, f32)> {
        if let Const(word) = value {
            return Some((f32::from_bits(word), f32::from_bits(word))).filter(|(x, _)| !x.is_nan());
        }
        let (op, [a, b, c]) = self.definition(value).filter(|_| reach > 0)?;
        let of = |operand| self.bounds_within(operand, reach - 1);
        let finite = |operand| of(operand).filter(|(low, high)| low.is_finite() && high.is_finite());
        // A NaN on the left of `Min` or `Max` gives the right operand, as an infinity would.
        let or_any = |operand| of(operand).unwrap_or((f32::NEG_INFINITY, f32::INFINITY));
        // Rounding never reverses an order, so an operation on the bounds gives bounds.
        match op {
            Op::Min => of(b).map(|y| (or_any(a), y)).map(|(x, y)| (x.0.min(y.0), x.1.min(y.1))),
            Op::Max => of(b).map(|y| (or_any(a), y)).map(|(x, y)| (x.0.max(y.0), x.1.max(y.1))),
            Op::Select => of(b).zip(of(c)).map(|(x, y)| (x.0.min(y.0), x.1.max(y.1))),
            Op::Add => finite(b).and_then(|y| finite(a).map(|x| (x.0 + y.0, x.1 + y.1))),
            Op::Mul | Op::MulAdd => {
                let y = finite(b)?;
                let x = finite(a)?;
                let z = if op == Op::Mul { (0.0, 0.0) } else { finite(c)? };
                let corners = |z| [(x.0, y.0), (x.0, y.1), (x.1, y.0), (x.1, y.1)].map(|(x, y)| libm::fmaf(x, y, z));
                corners(z.0).into_iter().reduce(f32::min).zip(corners(z.1).into_iter().reduce(f32::max))
            }
            Op::Floor | Op::Ceil | Op::Trunc | Op::Round => of(a).map(|(low, high)| (low.floor(), high.ceil())),
            _ => None,
        }
    }
}

/// Whether `mask` has every bit that a number up to `greatest` may have.
fn covers(mask: u32, greatest: u32) -> bool {
    mask.trailing_ones() + greatest.leading_zeros() >= 32
}
