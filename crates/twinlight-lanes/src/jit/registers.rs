//! Register allocation for one machine loop. The registers are a cache of the rows and slots, with Belady's eviction.

use std::cmp::Reverse;

use super::assembler::{Assembler, Operand, Register};
use crate::ir::op::Op;
use crate::ir::program::{Place, RowOp};

fn reads(operation: &RowOp) -> impl Iterator<Item = Place> {
    (0..operation.op.arity()).map(|number| operation.operand(number))
}

fn is_reading(operation: &RowOp, place: Place) -> bool {
    reads(operation).any(|read| read == place)
}

/// Emits all but the end of the loop, and gives its top. `end` is where in its kernel the segment ends.
pub(super) fn emit_segment<A: Assembler>(assembler: &mut A, segment: &[RowOp], end: usize) -> usize {
    // Slots are spread once, before the loop, into the registers that a dry run shows to be spare.
    let slots = slots_by_use(segment);
    let needed = Cache::new(&mut A::default(), segment, &slots, A::REGISTERS).emit(end).max(3);
    let spare = A::REGISTERS - needed;
    let pinned = &slots[..if slots.len() <= spare { slots.len() } else { spare.saturating_sub(1) }];
    let free = A::REGISTERS - pinned.len();
    for (register, &slot) in (free as Register..).zip(pinned) {
        assembler.load(register, Operand::Slot(slot));
    }
    let top = assembler.begin_loop();
    for part in 0..A::PARTS {
        assembler.begin_part(part);
        Cache::new(assembler, segment, pinned, free).emit(end);
    }
    top
}

/// The slots that the segment reads, the most used first.
fn slots_by_use(segment: &[RowOp]) -> Vec<u32> {
    let reads = segment.iter().flat_map(reads);
    let mut slots: Vec<_> =
        reads.filter_map(|place| if let Place::Slot(slot) = place { Some(slot) } else { None }).collect();
    slots.sort_unstable();
    let mut uses: Vec<_> = slots.chunk_by(u32::eq).collect();
    uses.sort_by_key(|uses| Reverse(uses.len()));
    uses.iter().map(|uses| uses[0]).collect()
}

#[derive(Clone, Copy)]
struct Entry {
    place: Place,
    /// Where in the segment it is next read.
    next_read: usize,
    /// Whether its row does not hold it yet.
    is_dirty: bool,
}

struct Cache<'a, A> {
    assembler: &'a mut A,
    segment: &'a [RowOp],
    /// The slots in the registers after `entries`.
    pinned: &'a [u32],
    entries: Vec<Option<Entry>>,
    position: usize,
    registers_used: usize,
}

impl<'a, A: Assembler> Cache<'a, A> {
    fn new(assembler: &'a mut A, segment: &'a [RowOp], pinned: &'a [u32], free: usize) -> Self {
        Self { assembler, segment, pinned, entries: vec![None; free], position: 0, registers_used: 0 }
    }

    /// Gives the number of registers that it used.
    fn emit(mut self, end: usize) -> usize {
        for (position, operation) in self.segment.iter().enumerate() {
            self.position = position;
            let row = operation.row;
            if operation.op == Op::Copy {
                let from = self.register(operation.operand(0));
                self.release(row);
                self.assembler.store(row, from);
                continue;
            }
            let result = self.compute(operation);
            let outlives_segment = operation.last_read as usize >= end;
            if outlives_segment {
                self.assembler.store(row, result);
            }
            let place = Place::Row(row);
            let is_dirty = !outlives_segment;
            let entry = self.next_read(place).map(|next_read| Entry { place, next_read, is_dirty });
            self.entries[usize::from(result)] = entry;
        }
        self.registers_used
    }

    fn compute(&mut self, operation: &RowOp) -> Register {
        let RowOp { op, row, .. } = *operation;
        let [a, b, c] = operation.operands();
        let (first, last, condition) = match op {
            Op::MulAdd => return self.multiply_add(operation),
            Op::Select => (self.register(c), self.operand(b), Some(self.register(a))),
            Op::ShiftBy(..) => (0, Operand::Register(self.register(a)), None),
            _ if op.arity() == 1 => (0, self.operand(a), None),
            _ if op.commutes() && self.can_stay_in_memory(a) => (self.register(b), self.operand(a), None),
            _ => (self.register(a), self.operand(b), None),
        };
        self.release(row);
        let result = self.vacate();
        match condition {
            Some(condition) => self.assembler.select(result, condition, last, first),
            None => self.assembler.operation(op, result, first, last),
        }
        result
    }

    /// The instruction overwrites an operand, so the result takes the register of one that is not needed again.
    fn multiply_add(&mut self, operation: &RowOp) -> Register {
        let [a, b, c] = operation.operands();
        let [a, b] = if self.can_stay_in_memory(a) { [b, a] } else { [a, b] };
        let first = self.register(a);
        let addend = self.operand(c);
        let second =
            if let Operand::Register(_) = addend { self.operand(b) } else { Operand::Register(self.register(b)) };
        self.release(operation.row);
        let spent = [addend, Operand::Register(first), second].into_iter().find_map(|operand| match operand {
            Operand::Register(register) => self.entries.get(usize::from(register))?.is_none().then_some(register),
            _ => None,
        });
        let result = spent.unwrap_or_else(|| self.vacate());
        self.assembler.multiply_add(result, first, second, addend);
        result
    }

    /// The next operation after the current one that reads what the place now holds.
    fn next_read(&self, place: Place) -> Option<usize> {
        let touches = |operation: &RowOp| is_reading(operation, place) || Place::Row(operation.row) == place;
        let next = (self.position + 1..self.segment.len()).find(|&next| touches(&self.segment[next]))?;
        is_reading(&self.segment[next], place).then_some(next)
    }

    fn find(&self, place: Place) -> Option<Register> {
        let cached = self.entries.iter().position(|entry| entry.is_some_and(|entry| entry.place == place));
        let pinned = || self.pinned.iter().position(|&slot| Place::Slot(slot) == place);
        cached.or_else(|| Some(self.entries.len() + pinned()?)).map(|register| register as Register)
    }

    fn can_stay_in_memory(&self, place: Place) -> bool {
        let is_last_read = || place == Place::Row(self.segment[self.position].row) || self.next_read(place).is_none();
        A::reads_from_memory(place) && self.find(place).is_none() && is_last_read()
    }

    fn operand(&mut self, place: Place) -> Operand {
        if self.can_stay_in_memory(place) { in_memory(place) } else { Operand::Register(self.register(place)) }
    }

    fn register(&mut self, place: Place) -> Register {
        self.find(place).unwrap_or_else(|| {
            let register = self.vacate();
            self.assembler.load(register, in_memory(place));
            self.entries[usize::from(register)] = Some(Entry { place, next_read: self.position, is_dirty: false });
            register
        })
    }

    /// Moves on the operands of the current operation, which is about to write `row`.
    fn release(&mut self, row: u32) {
        for register in 0..self.entries.len() {
            if let Some(entry) = self.entries[register].filter(|entry| entry.next_read == self.position) {
                let next_read = self.next_read(entry.place).filter(|_| entry.place != Place::Row(row));
                self.entries[register] = next_read.map(|next_read| Entry { next_read, ..entry });
            }
        }
    }

    /// A free register, or else the one that is needed last, which is never an operand still to be read.
    fn vacate(&mut self) -> Register {
        let next_read = |register: usize| self.entries[register].map_or(usize::MAX, |entry| entry.next_read);
        let register = (0..self.entries.len()).min_by_key(|&register| Reverse(next_read(register))).unwrap_or(0);
        if let Some(Entry { place: Place::Row(row), is_dirty: true, .. }) = self.entries[register].take() {
            self.assembler.store(row, register as Register);
        }
        self.registers_used = self.registers_used.max(register + 1);
        register as Register
    }
}

fn in_memory(place: Place) -> Operand {
    match place {
        Place::Row(row) => Operand::Row(row),
        Place::Slot(slot) => Operand::Slot(slot),
    }
}
