//! The seam between the JIT and an instruction set.

use crate::host::Row;
use crate::ir::op::Op;
use crate::ir::program::{Read, RowOp};

/// A vector register, below [`Assembler::REGISTERS`].
pub(super) type Register = u8;

/// The one operand of an instruction that may be in memory.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    Register(Register),
    Row(u32),
    Slot(u32),
}

/// What a conditional jump tests.
#[derive(Clone, Copy)]
pub(super) enum Test {
    /// That a slot is true.
    Slot(u32),
    /// That any vector is active.
    Active,
}

/// Machine code so far, and how much memory it addresses.
#[derive(Default)]
pub(super) struct Buffer {
    pub bytes: Vec<u8>,
    /// One more than the highest row, and the highest slot, that any instruction names.
    pub row_count: usize,
    pub slot_count: usize,
}

impl Buffer {
    /// In bytes. Every slot's address must come from here, since the bounds check before a run counts on it.
    pub fn slot_offset(&mut self, slot: u32) -> u32 {
        self.slot_count = self.slot_count.max(slot as usize + 1);
        slot.wrapping_mul(4)
    }

    /// The same for a row.
    pub fn row_offset(&mut self, row: u32) -> u32 {
        self.row_count = self.row_count.max(row as usize + 1);
        row.wrapping_mul(size_of::<Row>() as u32)
    }
}

/// Encodes a program for one instruction set. Its results must be the bits that [`Op::apply`] gives.
///
/// The start of each step is called as an [`Entry`](super::Entry), so the code has no prologue, and may change only
/// caller-saved registers. A row is read and written at the current vector of a loop.
pub(super) trait Assembler: Default {
    /// How many vector registers the allocator may give out. Any others are the assembler's own.
    const REGISTERS: usize;
    /// Whether the last operand of an operation may be a row, and not only a register.
    const HAS_MEMORY_OPERANDS: bool;

    fn buffer(&mut self) -> &mut Buffer;

    /// Where the next instruction goes.
    fn position(&mut self) -> usize {
        self.buffer().bytes.len()
    }

    /// Whether a kernel is cut into two loops before this operation. Any choice gives the same results.
    fn cuts_before(operation: &RowOp) -> bool {
        operation.follows_cut
    }

    /// Jumps if the test gives `outcome`. Gives what [`Self::patch`] takes.
    fn jump_if(&mut self, test: Test, outcome: bool) -> usize;

    /// Points a jump at a position.
    fn patch(&mut self, jump: usize, destination: usize);

    /// Stores the active vectors and returns to the machine, which goes on at `step`.
    fn leave(&mut self, step: usize);

    /// Adds to the count of loop iterations. Any that would pass the budget are left to the machine, which reports them.
    fn spend_iterations_or_leave(&mut self, iterations: u32, step: usize);

    fn save_active(&mut self, slot: u32);

    fn restore_active(&mut self, slot: u32);

    /// Reads a word into a slot. `source` is an index into [`Shared::sources`](super::Shared). Past its end the word is 0.
    fn read_source(&mut self, source: usize, read: Read);

    /// Starts a loop over the active vectors, and gives the position to jump back to.
    fn begin_loop(&mut self) -> usize;

    /// First drops the current vector if it is all false in the `tested` row. That may overwrite register 0.
    fn end_loop(&mut self, top: usize, tested: Option<u32>);

    /// Fills a register from a row, or with copies of a slot.
    fn load(&mut self, to: Register, from: Operand);

    fn store(&mut self, row: u32, from: Register);

    /// Stores a register's first lane.
    fn store_slot(&mut self, slot: u32, from: Register);

    /// `to = op(first, last)`, or `op(last)` with `first` at 0. `last` is not a slot, nor a row for a constant shift.
    /// `to` may be either of them.
    fn operation(&mut self, op: Op, to: Register, first: Register, last: Operand);

    /// `to = condition ? yes : no` in each lane.
    fn select(&mut self, to: Register, condition: Register, yes: Operand, no: Register);
}
