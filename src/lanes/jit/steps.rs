//! Lays out the code of all the steps, with the jumps between them.

use super::encode::{Assembler, Operand, When};
use super::{MAX_SOURCES, registers};
use crate::lanes::op::Op;
use crate::lanes::program::{Place, Read, RowOp, Step};

/// Giving out registers takes time that grows with the square of a piece's length.
const MAX_PIECE: usize = 256;

pub(super) struct Compiled {
    pub assembler: Assembler,
    pub entries: Vec<Option<u32>>,
    pub sources: Vec<u32>,
}

pub(super) fn compile(steps: &[Step], operations: &[RowOp]) -> Compiled {
    let mut compiled = Compiled { assembler: Assembler::default(), entries: Vec::new(), sources: Vec::new() };
    let mut starts = Vec::new();
    let mut jumps = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let start = compiled.assembler.bytes.len();
        let assembler = &mut compiled.assembler;
        let mut is_native = true;
        match *step {
            Step::Kernel { start, end } => {
                emit_kernel(assembler, &operations[start as usize..end as usize], tested_row(&steps[index + 1..]))
            }
            Step::Scalar { op, slot, operands } if !matches!(op, Op::Divide(_)) => {
                emit_scalar(assembler, op, slot, operands)
            }
            Step::Load(read) => is_native = compiled.try_load(read),
            Step::SkipUnless { condition, target } => {
                emit_test(assembler, condition, &steps[..index]);
                jumps.push((assembler.jump(When::Zero), target));
            }
            Step::RepeatIf { condition, target, turns, .. } => {
                assembler.spend_turns_or_leave(turns, index);
                emit_test(assembler, condition, &steps[..index]);
                jumps.push((assembler.jump(When::NotZero), target));
            }
            Step::SaveActive { slot } => assembler.save_active(slot),
            Step::RestoreActive { slot } => assembler.restore_active(slot),
            _ => is_native = false,
        }
        if !is_native {
            compiled.assembler.leave(index);
        }
        starts.push(start);
        compiled.entries.push(is_native.then_some(start as u32));
    }
    starts.push(compiled.assembler.bytes.len());
    compiled.assembler.leave(steps.len());
    for (jump, target) in jumps {
        compiled.assembler.aim(jump, starts[target as usize]);
    }
    compiled
}

impl Compiled {
    fn try_load(&mut self, read: Read) -> bool {
        if self.sources.len() < MAX_SOURCES && !self.sources.contains(&read.source) {
            self.sources.push(read.source);
        }
        let source = self.sources.iter().position(|&source| source == read.source);
        source.map(|source| self.assembler.read_source(source, read)).is_some()
    }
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
fn emit_kernel(assembler: &mut Assembler, kernel: &[RowOp], tested: Option<u32>) {
    let mut end = 0;
    for piece in kernel.chunk_by(|_, next| !next.follows_cut).flat_map(|piece| piece.chunks(MAX_PIECE)) {
        end += piece.len();
        let top = registers::emit_piece(assembler, piece, end);
        assembler.end_loop(top, tested.filter(|_| end == kernel.len()));
    }
}

/// Sets the zero flag if the condition holds for no lane.
fn emit_test(assembler: &mut Assembler, condition: Place, before: &[Step]) {
    match condition {
        Place::Slot(slot) => assembler.test_slot(slot),
        Place::Row(row) => {
            // No jump lands between a kernel and such a test.
            if !matches!(before.iter().rfind(|step| is_on_rows(step)), Some(Step::Kernel { .. })) {
                let top = assembler.begin_loop();
                assembler.end_loop(top, Some(row));
            }
            assembler.test_active();
        }
    }
}

/// Uses the vector instruction, so that it needs no encodings of its own.
fn emit_scalar(assembler: &mut Assembler, op: Op, slot: u32, operands: [u32; 3]) {
    for (register, &operand) in (0..).zip(&operands[..op.arity()]) {
        assembler.load(register, Operand::Slot(operand));
    }
    match op.arity() {
        1 => assembler.operation(op, 0, 0, Operand::Register(0)),
        2 => assembler.operation(op, 0, 0, Operand::Register(1)),
        _ => assembler.select(0, 0, Operand::Register(1), 2),
    }
    assembler.store_slot(slot, 0);
}
