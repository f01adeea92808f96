//! Cuts a kernel into pieces, each of which becomes a loop over the batch.
//!
//! The turns of such a loop are independent, so the processor overlaps them, but only as far as its queue of waiting
//! operations reaches. A long chain of dependent operations fills that queue and leaves the units idle; cut in
//! pieces it runs at full rate, for a store and a load of each value that crosses a cut.

use std::ops::Range;

use naga::FastHashMap;

use crate::lanes::op::Op;
use crate::lanes::program::{Place, RowOp};

/// The operations that start in a cycle.
const RATE: u32 = 3;

/// The mean wait of an operation, in cycles, at which that rate fills the queue.
const MAX_WAIT: u32 = 11;

const MAX_LENGTH: usize = 160;

/// In cycles, on recent x86 cores.
fn latency(op: Op) -> u32 {
    match op {
        Op::Sqrt => 14,
        Op::Div => 11,
        Op::IntMul | Op::ToInt | Op::ToFloat => 4,
        Op::Add | Op::Sub | Op::Mul | Op::Floor | Op::Ceil | Op::Trunc | Op::Round => 3,
        Op::Copy => 0,
        _ => 1,
    }
}

pub(super) fn split(kernel: &[RowOp]) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    let mut start = 0;
    while start < kernel.len() {
        let longest = longest_piece(&kernel[start..]);
        let crossing = |end: usize| kernel[start..end].iter().filter(|operation| operation.last_read >= end).count();
        let end = match kernel.len() - start {
            // A short tail costs less here than as a loop of its own.
            left if left <= longest + longest / 3 => kernel.len(),
            _ => (start + longest - longest / 3..=start + longest)
                .rev()
                .min_by_key(|&end| crossing(end) * 1000 / (end - start))
                .unwrap_or(start + 1),
        };
        pieces.push(start..end);
        start = end;
    }
    pieces
}

/// How many of the operations fit before their mean wait is too long.
fn longest_piece(operations: &[RowOp]) -> usize {
    let mut ready = FastHashMap::default();
    let mut total_wait = 0;
    let is_too_long = |(operation, index): (&RowOp, u32)| {
        let queued = index / RATE;
        let starts = operation.reads().iter().filter_map(|place| ready.get(place).copied()).fold(queued, u32::max);
        ready.insert(Place::Row(operation.row), starts + latency(operation.op));
        total_wait += starts - queued;
        total_wait > MAX_WAIT * (index + 1)
    };
    let operations = &operations[..operations.len().min(MAX_LENGTH)];
    operations.iter().zip(0..).position(is_too_long).unwrap_or(operations.len())
}
