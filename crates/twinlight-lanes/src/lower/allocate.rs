//! Linear-scan allocation: shares rows between values that are not alive together, and gathers arithmetic into kernels.

use std::ops::Range;

use naga::FastHashMap;

use super::schedule::{Line, Schedule};
use crate::Code;
use crate::ir::program::{Program, Step};

pub(super) fn allocate(Schedule { mut program, mut lines }: Schedule) -> Program {
    let last_uses = find_last_uses(&program, &mut lines);
    for line in &mut lines {
        if let Line::Row(operation) = line {
            operation.last_read = last_uses[operation.row as usize].try_into().unwrap_or(u32::MAX);
        }
    }
    share_rows(&mut program, &mut lines, &last_uses);
    assemble(&mut program.code, lines);
    program
}

/// The lines of each loop, in the order of their starts.
fn find_loops(lines: &[Line]) -> Vec<Range<usize>> {
    let mut labels = FastHashMap::default();
    let mut loops = Vec::new();
    for (position, line) in lines.iter().enumerate() {
        match line {
            Line::Label(label) => drop(labels.insert(label, position)),
            Line::Step(Step::RepeatIf { destination, .. }) => loops.push(labels[destination]..position),
            _ => {}
        }
    }
    loops.sort_by_key(|lines| lines.start);
    loops
}

/// For each row, the last line that needs it.
fn find_last_uses(program: &Program, lines: &mut [Line]) -> Vec<usize> {
    let mut first_uses = vec![usize::MAX; program.row_count];
    let mut last_uses = vec![0; program.row_count];
    let mut loops = find_loops(lines).into_iter().peekable();
    let mut open: Vec<Range<usize>> = Vec::new();
    for (position, line) in lines.iter_mut().enumerate() {
        open.retain(|lines| lines.end >= position);
        open.extend(loops.next_if(|lines| lines.start == position));
        line.visit_rows(|&mut row, _| {
            let first = first_uses[row as usize].min(position);
            // What comes into a loop from outside is needed again on the next iteration.
            let last = open.iter().find(|lines| lines.start > first).map_or(position, |lines| lines.end);
            first_uses[row as usize] = first;
            last_uses[row as usize] = last_uses[row as usize].max(last);
        });
    }
    // The machine runs a batch again, lane by lane, when its loops may have passed the budget.
    let kept_inputs = if program.has_loops { program.inputs.len() } else { 0 };
    for row in (0..kept_inputs).chain(program.outputs.iter().flatten().map(|&row| row as usize)) {
        last_uses[row] = usize::MAX;
    }
    last_uses
}

fn share_rows(program: &mut Program, lines: &mut [Line], last_uses: &[usize]) {
    let input_count = program.inputs.len() as u32;
    let mut assigned: Vec<_> = (0..program.row_count as u32).map(|row| (row < input_count).then_some(row)).collect();
    let mut by_last_use: Vec<_> = (0..program.row_count).collect();
    by_last_use.sort_by_key(|&row| last_uses[row]);
    let mut by_last_use = by_last_use.into_iter().peekable();
    let mut fresh = input_count..;
    // The row that was freed last is the likeliest to be in the cache.
    let mut free = Vec::new();
    for (position, line) in lines.iter_mut().enumerate() {
        // Only arithmetic may write over its own operands.
        let done_before = position + usize::from(matches!(line, Line::Row(_)));
        while let Some(row) = by_last_use.next_if(|&row| last_uses[row] < done_before) {
            free.extend(assigned[row]);
        }
        let mut born = Vec::new();
        line.visit_rows(|&mut row, _| born.extend(assigned[row as usize].is_none().then_some(row)));
        let mut rows: Vec<_> = born.iter().filter_map(|_| free.pop().or_else(|| fresh.next())).collect();
        rows.sort_unstable();
        born.into_iter().zip(rows).for_each(|(value, row)| assigned[value as usize] = Some(row));
        line.visit_rows(|row, _| *row = assigned[*row as usize].unwrap_or(0));
    }
    program.outputs.iter_mut().for_each(|output| *output = output.and_then(|row| assigned[row as usize]));
    program.row_count = fresh.start as usize;
}

/// Fills in the steps, with their operations and lookups.
fn assemble(code: &mut Code, lines: Vec<Line>) {
    let steps = code.steps.to_mut();
    let operations = code.operations.to_mut();
    let lookups = code.lookups.to_mut();
    let mut labels = FastHashMap::default();
    let mut lines = (0..).zip(lines).peekable();
    while let Some((position, line)) = lines.next() {
        match line {
            Line::Label(label) => drop(labels.insert(label, steps.len() as u32)),
            Line::Step(step) => steps.push(step),
            Line::Lookup(lookup) => {
                steps.push(Step::Lookup(lookups.len() as u32));
                lookups.push(*lookup);
            }
            Line::Row(first) => {
                let start = operations.len();
                operations.push(first);
                while let Some((_, Line::Row(operation))) = lines.next_if(|(_, line)| matches!(line, Line::Row(_))) {
                    operations.push(operation);
                }
                operations[start..].iter_mut().for_each(|operation| operation.last_read -= position);
                steps.push(Step::Kernel { start: start as u32, end: operations.len() as u32 });
            }
        }
    }
    for step in steps {
        if let Step::SkipUnless { destination, .. } | Step::RepeatIf { destination, .. } = step {
            *destination = labels[destination];
        }
    }
}
