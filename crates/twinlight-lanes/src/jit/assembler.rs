//! The seam between the JIT and an instruction set.

use crate::host::Row;
use crate::ir::op::Op;
use crate::ir::program::{Place, Read};

/// A vector register, below [`Assembler::REGISTERS`].
pub(super) type Register = u8;

/// The one operand of an instruction that may be in memory.
#[derive(Clone, Copy, PartialEq)]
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

/// Encodes the steps that use no vector register, which are the same for all of an architecture's instruction sets.
///
/// The start of each step is called as a function, so the code has no prologue, and may change only
/// caller-saved registers.
pub(super) trait Control {
    fn buffer(&mut self) -> &mut Buffer;

    /// Where the next instruction goes.
    fn position(&mut self) -> usize {
        self.buffer().bytes.len()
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
}

/// Encodes a program for one instruction set. Its results must be the bits that [`Op::apply`] gives.
///
/// A row is read and written at the current vector of a loop. No register is read after the end of a loop or a step.
pub(super) trait Assembler: Default {
    /// How many vector registers the allocator may give out. Any others are the assembler's own.
    const REGISTERS: usize;
    /// How many registers a vector fills. A loop's body is emitted once for each such part.
    const PARTS: u32 = 1;
    /// The cycles that an operation may wait for its operands before its kernel is cut into two loops. `None` takes the
    /// cuts that lowering suggests. Any choice gives the same results.
    const MAX_WAIT: Option<usize> = None;

    fn control(&mut self) -> &mut impl Control;

    /// Whether the last operand of an operation may be this place itself, and not only a register.
    fn reads_from_memory(place: Place) -> bool;

    /// Starts a loop over the active vectors, and gives the position to jump back to.
    fn begin_loop(&mut self) -> usize;

    /// From here on, rows are read and written at this part of the current vector.
    fn begin_part(&mut self, _part: u32) {}

    /// First drops the current vector if it is all false in the `tested` row. That may overwrite register 0.
    fn end_loop(&mut self, top: usize, tested: Option<u32>);

    /// Fills a register from a row, or with copies of a slot.
    fn load(&mut self, to: Register, from: Operand);

    fn store(&mut self, row: u32, from: Register);

    /// Stores the first lane of one of the first three registers.
    fn store_slot(&mut self, slot: u32, from: Register);

    /// `to = op(first, last)`, or `op(last)` with `first` at 0. `last` is a register for a constant shift.
    /// `to` may be either of them.
    fn operation(&mut self, op: Op, to: Register, first: Register, last: Operand);

    /// `to = condition ? yes : no` in each lane.
    fn select(&mut self, to: Register, condition: Register, yes: Operand, no: Register);

    /// `to = a * b + c`, rounded once. At most one of `b` and `c` is in memory. `to` may be any of the
    /// three, which saves a copy.
    fn multiply_add(&mut self, to: Register, a: Register, b: Operand, c: Operand);
}
