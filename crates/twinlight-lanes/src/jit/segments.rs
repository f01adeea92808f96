//! Loop fission: cuts a kernel into the segments that each become a loop. `lower/order.rs` says why.

use naga::FastHashMap;

use crate::ir::program::{Place, RowOp};
use crate::ir::timing::{MIN_LENGTH, RATE, latency};

/// Giving out registers takes time that grows with the square of a segment's length.
const MAX_LENGTH: usize = 256;

/// Takes the first segment off the kernel. `max_wait` is [`Assembler::MAX_WAIT`](super::assembler::Assembler::MAX_WAIT).
pub(super) fn split_first<'a>(kernel: &mut &'a [RowOp], max_wait: Option<usize>) -> Option<&'a [RowOp]> {
    let longest = &kernel[..kernel.len().min(MAX_LENGTH)];
    let cut = match max_wait {
        None => (1..longest.len()).find(|&index| longest[index].follows_cut),
        Some(max_wait) => first_to_stall(longest, max_wait).filter(|index| kernel.len() - index >= MIN_LENGTH),
    };
    kernel.split_off(..cut.unwrap_or(longest.len())).filter(|segment| !segment.is_empty())
}

/// The first operation that waits too long for its operands.
fn first_to_stall(operations: &[RowOp], max_wait: usize) -> Option<usize> {
    // The cycle in which each result is ready.
    let mut ready = FastHashMap::default();
    operations.iter().enumerate().position(|(index, operation)| {
        let issue = index / RATE;
        let operands = (0..operation.op.arity()).filter_map(|number| ready.get(&operation.operand(number)).copied());
        let start = operands.fold(issue, Ord::max);
        ready.insert(Place::Row(operation.row), start + latency(operation.op));
        start > issue + max_wait
    })
}
