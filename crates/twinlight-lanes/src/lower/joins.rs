//! Finds the selects after a branch that can be done in it, in place, so that skipping the branch skips them too.

use naga::FastHashMap;

use super::analysis::Analysis;
use super::graph::{Graph, Kind, Value};
use crate::ir::op::Op;

// Among a select's operands.
const IF_TRUE: usize = 1;
const IF_FALSE: usize = 2;

/// A select between what a branch has made and an earlier value, which nothing reads once the branch is over.
#[derive(Clone, Copy)]
pub(super) struct Join {
    pub select: usize,
    /// The node whose row it writes.
    pub earlier: usize,
}

/// For each region.
pub(super) fn find_joins(graph: &Graph, analysis: &Analysis, results: &[Option<Value>]) -> Vec<Vec<Join>> {
    // By their parents and their selects' conditions, with the operand that a lane keeps if it does not take them.
    let mut branches = FastHashMap::<_, Vec<_>>::default();
    for (index, region) in graph.regions.iter().enumerate() {
        if region.repeats.is_none() && analysis.is_kept[index] {
            let negated = graph.negated(region.condition);
            let (condition, untaken) = negated.map_or((region.condition, IF_FALSE), |other| (other, IF_TRUE));
            branches.entry((region.parent, condition)).or_default().push((index, untaken));
        }
    }
    let last_readers = last_readers(graph, analysis, results);
    let mut joins = vec![Vec::new(); graph.regions.len()];
    for (select, node) in graph.nodes.iter().enumerate() {
        let is_select = node.kind == Kind::Op(Op::Select) && analysis.is_needed[select];
        let Some(branches) = branches.get(&(node.region, node.operands[0])).filter(|_| is_select) else { continue };
        let ended = branches.partition_point(|&(region, _)| graph.regions[region].end <= select);
        // An `if` and its `else`.
        let found = branches[ended.saturating_sub(2)..ended].iter().find_map(|&(region, untaken)| {
            let end = graph.regions[region].end;
            let earlier = node.operands[untaken].node()?;
            let is_ready = node.operands.iter().filter_map(|operand| operand.node()).all(|operand| operand < end);
            let [last, before_last] = last_readers[earlier];
            let has_own_row = analysis.is_varying[earlier] && !matches!(graph.nodes[earlier].kind, Kind::Input(_));
            let is_made_afresh = graph.depth(node.operands[untaken]) == graph.depth(Value::Node(select as u32));
            (is_ready && has_own_row && is_made_afresh && last == select && before_last < end)
                .then_some((region, earlier))
        });
        if let Some((region, earlier)) = found {
            joins[region].push(Join { select, earlier });
        }
    }
    joins
}

/// For each node, the last two that read it. What is read in any other way is read to the end.
fn last_readers(graph: &Graph, analysis: &Analysis, results: &[Option<Value>]) -> Vec<[usize; 2]> {
    let mut readers = vec![[0; 2]; graph.nodes.len()];
    let mut others = Vec::from_iter(graph.regions.iter().map(|region| region.condition));
    others.extend(results.iter().flatten());
    for (index, node) in graph.nodes.iter().enumerate().filter(|&(index, _)| analysis.is_needed[index]) {
        for operand in graph.operands(index).iter().filter_map(|operand| operand.node()) {
            readers[operand] = [index, readers[operand][0]];
        }
        others.extend((node.kind == Kind::Carried).then_some(node.operands[1]));
    }
    others.into_iter().filter_map(Value::node).for_each(|node| readers[node] = [usize::MAX; 2]);
    readers
}
