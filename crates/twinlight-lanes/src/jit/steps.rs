//! Lays out the code of all the steps, with the jumps between them.

use super::assembler::{Assembler, Buffer, Control, Operand, Test};
use super::{MAX_SOURCES, registers, segments};
use crate::ir::op::Op;
use crate::ir::program::{Place, Read, RowOp, Step};

pub(super) struct Assembled {
    pub code: Buffer,
    pub entries: Vec<Option<u32>>,
    pub sources: Vec<u32>,
}

/// Whether every jump lands on a step, and every operation has an encoding. A program from a file may hold anything;
/// its rows and slots are checked when it runs.
pub(super) fn can_assemble(steps: &[Step], operations: &[RowOp]) -> bool {
    let is_sound = |op: Op| !matches!(op, Op::ShiftBy(_, 32..));
    let mut next_operation = 0;
    let are_steps_sound = steps.iter().all(|step| match *step {
        Step::Kernel { start, end } => std::mem::replace(&mut next_operation, end) == start && start <= end,
        Step::Scalar { op, .. } => is_sound(op),
        Step::SkipUnless { destination, .. } | Step::RepeatIf { destination, .. } => {
            destination as usize <= steps.len()
        }
        _ => true,
    });
    are_steps_sound
        && next_operation as usize == operations.len()
        && operations.iter().all(|operation| is_sound(operation.op) && !matches!(operation.op, Op::Divide(_)))
}

pub(super) fn assemble<A: Assembler>(steps: &[Step], operations: &[RowOp]) -> Assembled {
    let assembler = &mut A::default();
    let mut entries = Vec::new();
    let mut sources = Vec::new();
    let mut starts = Vec::new();
    let mut jumps = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let start = assembler.control().position();
        let mut is_native = true;
        match *step {
            Step::Kernel { start, end } => {
                emit_kernel(assembler, &operations[start as usize..end as usize], tested_row(&steps[index + 1..]))
            }
            Step::Scalar { op, slot, operands } if !matches!(op, Op::Divide(_)) => {
                emit_scalar(assembler, op, slot, operands)
            }
            Step::Load(read) => is_native = try_load(assembler, &mut sources, read),
            Step::SkipUnless { condition, destination } => {
                let test = emit_test(assembler, condition, &steps[..index]);
                jumps.push((assembler.control().jump_if(test, false), destination));
            }
            Step::RepeatIf { condition, destination, iterations, .. } => {
                assembler.control().spend_iterations_or_leave(iterations, index);
                let test = emit_test(assembler, condition, &steps[..index]);
                jumps.push((assembler.control().jump_if(test, true), destination));
            }
            Step::SaveActive { slot } => assembler.control().save_active(slot),
            Step::RestoreActive { slot } => assembler.control().restore_active(slot),
            _ => is_native = false,
        }
        if !is_native {
            assembler.control().leave(index);
        }
        starts.push(start);
        entries.push(is_native.then_some(start as u32));
    }
    starts.push(assembler.control().position());
    assembler.control().leave(steps.len());
    for (jump, destination) in jumps {
        assembler.control().patch(jump, starts[destination as usize]);
    }
    Assembled { code: std::mem::take(assembler.control().buffer()), entries, sources }
}

fn try_load(assembler: &mut impl Assembler, sources: &mut Vec<u32>, read: Read) -> bool {
    if sources.len() < MAX_SOURCES && !sources.contains(&read.source) {
        sources.push(read.source);
    }
    let source = sources.iter().position(|&source| source == read.source);
    source.map(|source| assembler.control().read_source(source, read)).is_some()
}

fn is_on_rows(step: &Step) -> bool {
    !matches!(step, Step::Scalar { .. })
}

/// The row that the next step on rows tests, if that is what it does.
fn tested_row(after: &[Step]) -> Option<u32> {
    match *after.iter().find(|step| is_on_rows(step))? {
        Step::SkipUnless { condition: Place::Row(row), .. } | Step::RepeatIf { condition: Place::Row(row), .. } => {
            Some(row)
        }
        _ => None,
    }
}

/// Its last loop drops the vectors where `tested` is all false.
fn emit_kernel<A: Assembler>(assembler: &mut A, kernel: &[RowOp], tested: Option<u32>) {
    let mut rest = kernel;
    while let Some(segment) = segments::split_first(&mut rest, A::MAX_WAIT) {
        let top = registers::emit_segment(assembler, segment, kernel.len() - rest.len());
        assembler.end_loop(top, tested.filter(|_| rest.is_empty()));
    }
}

/// Gives the test of whether the condition holds for any lane.
fn emit_test(assembler: &mut impl Assembler, condition: Place, before: &[Step]) -> Test {
    match condition {
        Place::Slot(slot) => Test::Slot(slot),
        Place::Row(row) => {
            // No jump lands between a kernel and such a test.
            if !matches!(before.iter().rfind(|step| is_on_rows(step)), Some(Step::Kernel { .. })) {
                let top = assembler.begin_loop();
                assembler.end_loop(top, Some(row));
            }
            Test::Active
        }
    }
}

/// Uses the vector instruction, so that it needs no encodings of its own.
fn emit_scalar(assembler: &mut impl Assembler, op: Op, slot: u32, operands: [u32; 3]) {
    for (register, &operand) in (0..).zip(&operands[..op.arity()]) {
        assembler.load(register, Operand::Slot(operand));
    }
    match op.arity() {
        1 => assembler.operation(op, 0, 0, Operand::Register(0)),
        2 => assembler.operation(op, 0, 0, Operand::Register(1)),
        _ if op == Op::Select => assembler.select(0, 0, Operand::Register(1), 2),
        _ => assembler.multiply_add(0, 0, Operand::Register(1), Operand::Register(2)),
    }
    assembler.store_slot(slot, 0);
}
