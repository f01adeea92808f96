//! Finds which nodes are needed, which differ between lanes, and which branches are worth a jump.

use super::graph::{BODY, Graph, Kind, Loop, Value};
use super::joins::{Join, find_joins};
use crate::ir::op::Op;

/// A branch is skipped only if that can save more operations than these, which is about what testing costs.
const VARYING_BRANCH_COST: usize = 24;
const UNIFORM_BRANCH_COST: usize = 4;
/// A select, with a load and a store.
const JOIN_COST: usize = 2;

pub(super) struct Analysis {
    /// For each node.
    pub is_needed: Vec<bool>,
    /// For each node.
    pub is_varying: Vec<bool>,
    /// For each region: whether it stays a loop or a branch. The needed nodes of any other simply run.
    pub is_kept: Vec<bool>,
    /// For each region.
    pub joins: Vec<Vec<Join>>,
}

impl Analysis {
    pub(super) fn varies(&self, value: Value) -> bool {
        value.node().is_some_and(|node| self.is_varying[node])
    }
}

pub(super) fn analyse(graph: &Graph, results: &[Option<Value>]) -> Analysis {
    let mut analysis = Analysis {
        is_needed: Vec::new(),
        is_varying: find_varying(graph),
        is_kept: vec![true; graph.regions.len()],
        joins: Vec::new(),
    };
    // The second round drops the conditions of the branches that were not worth keeping.
    find_needed(graph, results, &mut analysis);
    analysis.joins = find_joins(graph, &analysis, results);
    drop_cheap_branches(graph, &mut analysis);
    find_needed(graph, results, &mut analysis);
    analysis
}

fn find_varying(graph: &Graph) -> Vec<bool> {
    let mut users = vec![Vec::new(); graph.nodes.len()];
    let mut found = Vec::new();
    for (index, node) in graph.nodes.iter().enumerate() {
        node.operands.iter().filter_map(|operand| operand.node()).for_each(|operand| users[operand].push(index));
        if matches!(node.kind, Kind::Input(_) | Kind::Lookup(_)) {
            found.push(index);
        }
    }
    let mut is_varying = vec![false; graph.nodes.len()];
    while let Some(node) = found.pop() {
        is_varying[node] = true;
        found.append(&mut users[node]);
    }
    is_varying
}

/// Also stops keeping the regions with nothing needed in them.
fn find_needed(graph: &Graph, results: &[Option<Value>], analysis: &mut Analysis) {
    let mut is_needed = vec![false; graph.nodes.len()];
    let mut is_reached = vec![false; graph.regions.len()];
    let mut values: Vec<_> = results.iter().flatten().copied().collect();
    let mut reach = |mut region: usize, values: &mut Vec<Value>| {
        while !std::mem::replace(&mut is_reached[region], true) {
            values.extend(analysis.is_kept[region].then_some(graph.regions[region].condition));
            region = graph.regions[region].parent;
        }
    };
    for (index, region) in graph.regions.iter().enumerate() {
        // A loop that may never end has to run, so that it is reported.
        if region.repeats.as_ref().is_some_and(|repeats| !is_counted(graph, repeats, region.condition, 6)) {
            reach(index, &mut values);
        }
    }
    while let Some(value) = values.pop() {
        if let Some(node) = value.node().filter(|&node| !is_needed[node]) {
            is_needed[node] = true;
            values.extend(graph.operands(node));
            reach(graph.nodes[node].region, &mut values);
        }
    }
    analysis.is_needed = is_needed;
    analysis.is_kept.iter_mut().zip(is_reached).for_each(|(is_kept, is_reached)| *is_kept &= is_reached);
}

/// Whether the condition bounds an integer that the loop steps.
fn is_counted(graph: &Graph, repeats: &Loop, condition: Value, reach: u32) -> bool {
    let is_counter = |value: Value| {
        let stepped = graph.with_constant(Op::IntAdd, value).map_or(value, |(before, _)| before);
        stepped.node().filter(|node| repeats.carried.binary_search(node).is_ok()).is_some_and(|node| {
            graph.with_constant(Op::IntAdd, graph.nodes[node].operands[1]).is_some_and(|(before, _)| before == stepped)
        })
    };
    match graph.definition(condition) {
        Some((Op::And | Op::AndNot | Op::Xor | Op::IntGreater, [a, b, _])) if reach > 0 => {
            [a, b].into_iter().any(|operand| is_counter(operand) || is_counted(graph, repeats, operand, reach - 1))
        }
        _ => false,
    }
}

/// What is in a region and in those within it.
#[derive(Clone, Copy, Default)]
struct Contents {
    cost: usize,
    has_loop: bool,
    has_derivative: bool,
}

fn find_contents(graph: &Graph, analysis: &Analysis) -> Vec<Contents> {
    let mut contents = vec![Contents::default(); graph.regions.len()];
    for (index, node) in graph.nodes.iter().enumerate() {
        if analysis.is_needed[index] && analysis.is_varying[index] {
            contents[node.region].has_derivative |= matches!(node.kind, Kind::Op(Op::Quad(_)));
            contents[node.region].cost += match node.kind {
                Kind::Lookup(_) => 100,
                Kind::Read { .. } | Kind::Op(Op::Divide(_)) => 30,
                Kind::Op(Op::Div | Op::Sqrt) => 8,
                _ => 1,
            };
        }
    }
    for (index, region) in graph.regions.iter().enumerate().skip(BODY + 1).rev() {
        contents[index].has_loop |= region.repeats.is_some() && analysis.is_kept[index];
        contents[index].cost += JOIN_COST * analysis.joins[index].len();
        let inner = contents[index];
        let outer = &mut contents[region.parent];
        outer.cost += inner.cost - JOIN_COST * analysis.joins[index].len();
        outer.has_loop |= inner.has_loop;
        outer.has_derivative |= inner.has_derivative;
    }
    contents
}

fn drop_cheap_branches(graph: &Graph, analysis: &mut Analysis) {
    let contents = find_contents(graph, analysis);
    // Where a derivative reads lanes that are not on its path, their values must not depend on what was skipped.
    let mut reads_idle_lanes = vec![false; graph.regions.len()];
    for (index, region) in graph.regions.iter().enumerate().skip(BODY + 1) {
        let varies = analysis.varies(region.condition);
        reads_idle_lanes[index] = reads_idle_lanes[region.parent] || (varies && contents[index].has_derivative);
        let is_worth_a_jump = match varies {
            true => contents[index].cost > VARYING_BRANCH_COST && !reads_idle_lanes[region.parent],
            false => contents[index].cost > UNIFORM_BRANCH_COST,
        };
        // A loop must not run for lanes that are not meant to reach it.
        analysis.is_kept[index] &= contents[index].has_loop || is_worth_a_jump;
    }
}
