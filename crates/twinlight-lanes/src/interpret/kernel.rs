//! Runs kernels on any CPU, an operation at a time over each stretch of active vectors.
//!
//! Choosing the operation then costs little beside doing it. Taking a few vectors through a whole kernel in
//! registers saves stores, but measured a fifth slower, because it has to choose far more often.

use core::cell::Cell;
use core::ops::Range;

use bytemuck::cast_slice_mut;
use fearless_simd::{Level, dispatch, f32x8, i32x8, mask32x8, prelude::*, u32x8};

use crate::host::Row;
use crate::ir::op::{INT_LIMIT, Op, Shift};
use crate::ir::program::{Active, Place, RowOp, VECTOR, stretches};

type Vector = Cell<[u32; VECTOR]>;

const ROW_VECTORS: usize = size_of::<Row>() / size_of::<Vector>();

pub(super) fn run(level: Level, kernel: &[RowOp], rows: &mut [Row], slots: &[u32], active: Active) {
    // Cells, because a result may take the place of an operand.
    let rows = Cell::from_mut(cast_slice_mut::<Row, [u32; VECTOR]>(rows)).as_slice_of_cells().as_chunks().0;
    dispatch!(level, simd => run_stretches(simd, kernel, rows, slots, active));
}

#[inline(always)]
fn run_stretches<S: Simd>(simd: S, kernel: &[RowOp], rows: &[[Vector; ROW_VECTORS]], slots: &[u32], active: Active) {
    // Running an idle vector changes nothing that is needed, and a few cost less than starting again.
    for vectors in stretches(active, 6) {
        let stretch = Stretch { simd, rows, slots, vectors };
        let mut operations = kernel.iter().enumerate().peekable();
        while let Some((index, operation)) = operations.next() {
            match operations
                .next_if(|(_, next)| adds_product(operation, next) && operation.last_read as usize == index + 1)
            {
                Some((_, sum)) => stretch.multiply_and_add(operation, sum),
                None => stretch.compute(operation),
            }
        }
    }
}

/// Without fused arithmetic this is the commonest pair of operations, and is worth doing in one pass.
#[inline(always)]
fn adds_product(product: &RowOp, sum: &RowOp) -> bool {
    let result = Place::Row(product.row);
    product.op == Op::Mul && sum.op == Op::Add && (sum.operand(0) == result) != (sum.operand(1) == result)
}

struct Stretch<'a, S: Simd> {
    simd: S,
    rows: &'a [[Vector; ROW_VECTORS]],
    slots: &'a [u32],
    vectors: Range<usize>,
}

/// Fills a row with an expression of some operands, with a loop for each mix of rows and slots.
///
/// Closures would do, but one that is not inlined loses the target features.
macro_rules! fill {
    ($this:ident, $row:expr, $kind:ident, [] [$($loaded:ident = $from:ident)*], $result:expr) => {{
        let results = $this.row($row);
        $(let $from = &$from[..results.len()];)*
        for (_index, result) in results.iter().enumerate() {
            $(let $loaded: $kind<S> = u32x8::load_array($this.simd, $from[_index].get()).bitcast();)*
            result.set($result.bitcast::<u32x8<S>>().to_array());
        }
    }};
    ($this:ident, $row:expr, $kind:ident, [$name:ident = $place:expr $(, $($rest:tt)*)?] [$($loaded:tt)*], $result:expr) => {
        match $place {
            Place::Slot(slot) => {
                let $name: $kind<S> = u32x8::splat($this.simd, $this.slots[slot as usize]).bitcast();
                fill!($this, $row, $kind, [$($($rest)*)?] [$($loaded)*], $result)
            }
            Place::Row(row) => {
                let vectors = $this.row(row);
                fill!($this, $row, $kind, [$($($rest)*)?] [$($loaded)* $name = vectors], $result)
            }
        }
    };
}

impl<'a, S: Simd> Stretch<'a, S> {
    #[inline(always)]
    fn row(&self, row: u32) -> &'a [Vector] {
        &self.rows[row as usize][self.vectors.clone()]
    }

    #[inline(always)]
    fn multiply_and_add(&self, product: &RowOp, sum: &RowOp) {
        let [first, second, _] = product.operands();
        let addend = sum.operand(usize::from(sum.operand(0) == Place::Row(product.row)));
        fill!(self, sum.row, f32x8, [a = first, b = second, c = addend] [], a * b + c);
    }

    #[inline(always)]
    fn compute(&self, operation @ &RowOp { op, row, .. }: &RowOp) {
        let [first, second, third] = operation.operands();
        macro_rules! apply {
            (|$a:ident: $kind:ident| $result:expr) => { fill!(self, row, $kind, [$a = first] [], $result) };
            (|$a:ident, $b:ident: $kind:ident| $result:expr) => {
                fill!(self, row, $kind, [$a = first, $b = second] [], $result)
            };
        }
        match op {
            Op::Copy => apply!(|a: u32x8| a),
            Op::Add => apply!(|a, b: f32x8| a + b),
            Op::Sub => apply!(|a, b: f32x8| a - b),
            Op::Mul => apply!(|a, b: f32x8| a * b),
            Op::Div => apply!(|a, b: f32x8| a / b),
            Op::Min => apply!(|a, b: f32x8| a.simd_lt(b).select(a, b)),
            Op::Max => apply!(|a, b: f32x8| a.simd_gt(b).select(a, b)),
            Op::Sqrt => apply!(|a: f32x8| a.sqrt()),
            Op::Floor => apply!(|a: f32x8| a.floor()),
            Op::Ceil => apply!(|a: f32x8| a.ceil()),
            Op::Trunc => apply!(|a: f32x8| a.trunc()),
            Op::Round => apply!(|a: f32x8| a.round_ties_even()),
            Op::Equal => apply!(|a, b: f32x8| a.simd_eq(b).to_vector()),
            Op::NotEqual => apply!(|a, b: f32x8| !a.simd_eq(b).to_vector()),
            Op::Less => apply!(|a, b: f32x8| a.simd_lt(b).to_vector()),
            Op::LessEqual => apply!(|a, b: f32x8| a.simd_le(b).to_vector()),
            Op::ToInt => apply!(|a: f32x8| to_int(a)),
            Op::ToFloat => apply!(|a: i32x8| a.to_float::<f32x8<S>>()),
            Op::IntAdd => apply!(|a, b: u32x8| a + b),
            Op::IntSub => apply!(|a, b: u32x8| a - b),
            Op::IntMul => apply!(|a, b: u32x8| a * b),
            Op::IntEqual => apply!(|a, b: i32x8| a.simd_eq(b).to_vector()),
            Op::IntGreater => apply!(|a, b: i32x8| a.simd_gt(b).to_vector()),
            Op::IntMin => apply!(|a, b: i32x8| a.min(b)),
            Op::IntMax => apply!(|a, b: i32x8| a.max(b)),
            Op::UintMin => apply!(|a, b: u32x8| a.min(b)),
            Op::UintMax => apply!(|a, b: u32x8| a.max(b)),
            Op::And => apply!(|a, b: u32x8| a & b),
            Op::AndNot => apply!(|a, b: u32x8| !a & b),
            Op::Or => apply!(|a, b: u32x8| a | b),
            Op::Xor => apply!(|a, b: u32x8| a ^ b),
            Op::Shift(Shift::Left) => apply!(|a, b: u32x8| a << b),
            Op::Shift(Shift::Right) => apply!(|a, b: u32x8| a >> b),
            Op::Shift(Shift::RightSigned) => apply!(|a, b: i32x8| a >> b),
            Op::ShiftBy(Shift::Left, count) => apply!(|a: u32x8| a << u32::from(count)),
            Op::ShiftBy(Shift::Right, count) => apply!(|a: u32x8| a >> u32::from(count)),
            Op::ShiftBy(Shift::RightSigned, count) => apply!(|a: i32x8| a >> u32::from(count)),
            Op::Quad(pattern) => apply!(|a: u32x8| shuffle_quads(a, pattern)),
            Op::Select => {
                fill!(self, row, i32x8, [a = first, b = second, c = third] [], mask32x8::from_vector(a).select(b, c));
            }
            // A CPU that has no such instruction gets the same bits by way of doubles.
            Op::MulAdd => fill!(self, row, f32x8, [a = first, b = second, c = third] [], a.mul_add_precise(b, c)),
            Op::Divide(_) => unreachable!("integer division is a step of its own"),
        }
    }
}

#[inline(always)]
fn to_int<S: Simd>(x: f32x8<S>) -> i32x8<S> {
    // CPUs disagree about numbers out of range, so none is converted.
    x.abs().simd_lt(INT_LIMIT).select(x, f32x8::splat(x.simd, -INT_LIMIT)).to_int()
}

#[inline(always)]
fn shuffle_quads<S: Simd>(lanes: u32x8<S>, pattern: u16) -> u32x8<S> {
    u32x8::from_fn(lanes.simd, |lane| lanes[(lane & 4) | usize::from(pattern >> (lane % 4 * 2) & 3)])
}
