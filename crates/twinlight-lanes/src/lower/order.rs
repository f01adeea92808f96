//! Instruction scheduling and loop fission: orders a kernel's operations, and cuts them into segments to loop over.
//!
//! The iterations of such a loop are independent, so the processor overlaps them, but only as far as its scheduler's
//! queue reaches. A long chain of dependent operations fills that queue and leaves the units idle; cut in
//! segments it runs at full rate, for a store and a load of each value that crosses a cut.
//!
//! The order is part of a program, which must be the same wherever it is lowered, so it is made for one model of an
//! out-of-order core and never for the host. The cuts are hints, which each assembler may overrule.

use naga::{FastHashMap, FastHashSet};

use super::graph::{Graph, Kind, Value};
use crate::ir::timing::{self, MIN_LENGTH, RATE};

/// The cycles that an operation may wait for its operands.
const MAX_WAIT: usize = 19;
/// How many places an operation may move forward to join an earlier segment. Moving further keeps more rows alive.
const REACH: usize = 40;
const MAX_LENGTH: usize = 160;

fn latency(kind: Kind) -> usize {
    if let Kind::Op(op) = kind { timing::latency(op) } else { 1 }
}

fn operands(graph: &Graph, node: usize) -> impl Iterator<Item = usize> {
    graph.nodes[node].operands.into_iter().filter_map(Value::node)
}

/// Puts each node in the first segment where it does not wait too long.
pub(super) fn cut_into_segments(graph: &Graph, nodes: &[usize]) -> Vec<Vec<usize>> {
    let order = depth_first(graph, nodes);
    let mut segments: Vec<Vec<usize>> = Vec::new();
    // The segment of each node, and the cycle of that segment in which its result is ready.
    let mut placed: FastHashMap<usize, (usize, usize)> = FastHashMap::default();
    let mut first_open = 0;
    for (index, &node) in order.iter().enumerate() {
        if let Some(behind) = index.checked_sub(REACH) {
            first_open = first_open.max(placed[&order[behind]].0);
        }
        let inputs = operands(graph, node).filter_map(|operand| placed.get(&operand).copied());
        let (mut segment, mut ready) = inputs.fold((first_open, 0), Ord::max);
        while segments
            .get(segment)
            .is_some_and(|nodes| ready > nodes.len() / RATE + MAX_WAIT || nodes.len() >= MAX_LENGTH)
        {
            segment += 1;
            ready = 0;
        }
        segments.resize_with(segments.len().max(segment + 1), Vec::new);
        placed.insert(node, (segment, ready.max(segments[segment].len() / RATE) + latency(graph.nodes[node].kind)));
        segments[segment].push(node);
    }
    if let [.., before, last] = &mut segments[..]
        && last.len() < MIN_LENGTH
    {
        before.append(last);
    }
    segments
}

/// In this order most results are used at once, and few are alive together.
fn depth_first(graph: &Graph, nodes: &[usize]) -> Vec<usize> {
    let used: FastHashSet<_> = nodes.iter().flat_map(|&node| operands(graph, node)).collect();
    let mut stack: Vec<_> = nodes.iter().rev().copied().filter(|node| !used.contains(node)).collect();
    let mut left: FastHashSet<_> = nodes.iter().copied().collect();
    let mut order = Vec::with_capacity(nodes.len());
    while let Some(&node) = stack.last() {
        if let Some(operand) = operands(graph, node).filter(|operand| left.contains(operand)).min() {
            stack.push(operand);
        } else {
            order.extend(stack.pop());
            left.remove(&node);
        }
    }
    order
}
