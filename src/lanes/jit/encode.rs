//! The few x86-64 instructions that programs need.
//!
//! The code gets the rows in `rdi`, the slots in `rsi`, the active vectors in `edx` and a [`Shared`] in `rcx`. In a
//! loop over the vectors `r8d` holds those that are left, and `rax` points at the current one in row 0.

use std::mem::offset_of;

use super::{Shared, Words};
use crate::lanes::host::{LOOP_BUDGET, Row};
use crate::lanes::op::{Op, Shift};
use crate::lanes::program::Read;

/// One of the sixteen `ymm` registers.
pub(super) type Register = u8;

/// The one operand of an instruction that may be in memory.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    Register(Register),
    Row(u32),
    Slot(u32),
}

/// A VEX opcode: its map, its implied prefix and its byte.
#[derive(Clone, Copy)]
struct Opcode(u8, u8, u8);

const fn plain(byte: u8) -> Opcode {
    Opcode(1, 0, byte)
}

const fn x66_0f(byte: u8) -> Opcode {
    Opcode(1, 1, byte)
}

const fn x66_0f38(byte: u8) -> Opcode {
    Opcode(2, 1, byte)
}

const fn x66_0f3a(byte: u8) -> Opcode {
    Opcode(3, 1, byte)
}

/// The opcode and the immediate byte.
fn encoding(op: Op) -> (Opcode, Option<u8>) {
    let round = |mode: u8| (x66_0f3a(0x08), Some(8 | mode));
    let compare = |predicate| (plain(0xc2), Some(predicate));
    let opcode = match op {
        Op::Copy => plain(0x28),
        Op::Add => plain(0x58),
        Op::Sub => plain(0x5c),
        Op::Mul => plain(0x59),
        Op::Div => plain(0x5e),
        Op::Min => plain(0x5d),
        Op::Max => plain(0x5f),
        Op::Sqrt => plain(0x51),
        Op::Round => return round(0),
        Op::Floor => return round(1),
        Op::Ceil => return round(2),
        Op::Trunc => return round(3),
        Op::Equal => return compare(0),
        Op::Less => return compare(1),
        Op::LessEqual => return compare(2),
        Op::NotEqual => return compare(4),
        Op::ToInt => Opcode(1, 2, 0x5b),
        Op::ToFloat => plain(0x5b),
        Op::IntAdd => x66_0f(0xfe),
        Op::IntSub => x66_0f(0xfa),
        Op::IntMul => x66_0f38(0x40),
        Op::IntEqual => x66_0f(0x76),
        Op::IntGreater => x66_0f(0x66),
        Op::IntMin => x66_0f38(0x39),
        Op::IntMax => x66_0f38(0x3d),
        Op::UintMin => x66_0f38(0x3b),
        Op::UintMax => x66_0f38(0x3f),
        Op::And => plain(0x54),
        Op::AndNot => plain(0x55),
        Op::Or => plain(0x56),
        Op::Xor => plain(0x57),
        Op::Shift(Shift::Left) => x66_0f38(0x47),
        Op::Shift(Shift::Right) => x66_0f38(0x45),
        Op::Shift(Shift::RightSigned) => x66_0f38(0x46),
        Op::ShiftBy(_, count) => return (x66_0f(0x72), Some(count)),
        Op::Select => x66_0f3a(0x4a),
        Op::Quad(pattern) => return (x66_0f3a(0x04), Some(pattern as u8)),
        Op::Divide(_) => unreachable!("integer division is a step of its own"),
    };
    (opcode, None)
}

#[derive(Clone, Copy)]
pub(super) enum When {
    Zero = 0x84,
    NotZero = 0x85,
    NotAbove = 0x86,
    NotBelow = 0x83,
}

#[derive(Default)]
pub(super) struct Assembler {
    pub bytes: Vec<u8>,
    /// One more than the highest row, and the highest slot, that any instruction names.
    pub row_count: usize,
    pub slot_count: usize,
}

impl Assembler {
    fn with_word(&mut self, start: &[u8], word: u32) {
        self.bytes.extend(start);
        self.bytes.extend(word.to_le_bytes());
    }

    fn slot_offset(&mut self, slot: u32) -> u32 {
        self.slot_count = self.slot_count.max(slot as usize + 1);
        slot.wrapping_mul(4)
    }

    fn row_offset(&mut self, row: u32) -> u32 {
        self.row_count = self.row_count.max(row as usize + 1);
        row.wrapping_mul(size_of::<Row>() as u32)
    }

    fn with_slot(&mut self, start: &[u8], slot: u32) {
        let offset = self.slot_offset(slot);
        self.with_word(start, offset);
    }

    /// Gives what [`Self::aim`] takes.
    pub(super) fn jump(&mut self, when: When) -> usize {
        self.with_word(&[0x0f, when as u8], 0);
        self.bytes.len()
    }

    pub(super) fn aim(&mut self, jump: usize, target: usize) {
        self.bytes[jump - 4..jump].copy_from_slice(&(target.wrapping_sub(jump) as u32).to_le_bytes());
    }

    /// Returns to the machine, which goes on at `step`.
    pub(super) fn leave(&mut self, step: usize) {
        self.bytes.extend([0x89, 0x51, offset_of!(Shared, active) as u8]); // mov [rcx + active], edx
        self.with_word(&[0xb8], step as u32); // mov eax, step
        self.bytes.extend([0xc5, 0xf8, 0x77]); // vzeroupper
        self.bytes.push(0xc3); // ret
    }

    /// Turns that would pass the budget are left to the machine, which reports them.
    pub(super) fn spend_turns_or_leave(&mut self, turns: u32, step: usize) {
        self.bytes.extend([0x8b, 0x41, offset_of!(Shared, turns) as u8]); // mov eax, [rcx + turns]
        self.with_word(&[0x05], turns); // add eax, turns
        self.with_word(&[0x3d], LOOP_BUDGET); // cmp eax, LOOP_BUDGET
        let within_budget = self.jump(When::NotAbove);
        self.leave(step);
        self.aim(within_budget, self.bytes.len());
        self.bytes.extend([0x89, 0x41, offset_of!(Shared, turns) as u8]); // mov [rcx + turns], eax
    }

    pub(super) fn save_active(&mut self, slot: u32) {
        self.with_slot(&[0x89, 0x96], slot); // mov [rsi + slot], edx
    }

    pub(super) fn restore_active(&mut self, slot: u32) {
        self.with_slot(&[0x8b, 0x96], slot); // mov edx, [rsi + slot]
    }

    pub(super) fn test_active(&mut self) {
        self.bytes.extend([0x85, 0xd2]); // test edx, edx
    }

    pub(super) fn test_slot(&mut self, slot: u32) {
        self.with_slot(&[0x8b, 0x86], slot); // mov eax, [rsi + slot]
        self.bytes.extend([0x85, 0xc0]); // test eax, eax
    }

    /// `source` is an index into [`Shared::sources`]. Past its end the word is 0.
    pub(super) fn read_source(&mut self, source: usize, read: Read) {
        let words = offset_of!(Shared, sources) + source * size_of::<Words>();
        self.with_slot(&[0x8b, 0x86], read.index); // mov eax, [rsi + index]
        self.with_word(&[0x48, 0x05], read.offset); // add rax, offset
        self.bytes.extend([0x45, 0x31, 0xc0]); // xor r8d, r8d
        self.with_word(&[0x48, 0x3b, 0x81], (words + offset_of!(Words, length)) as u32); // cmp rax, [rcx + length]
        let past_the_end = self.jump(When::NotBelow);
        self.with_word(&[0x4c, 0x8b, 0x81], (words + offset_of!(Words, start)) as u32); // mov r8, [rcx + start]
        self.bytes.extend([0x45, 0x8b, 0x04, 0x80]); // mov r8d, [r8 + 4 * rax]
        self.aim(past_the_end, self.bytes.len());
        self.with_slot(&[0x44, 0x89, 0x86], read.to); // mov [rsi + to], r8d
    }

    /// Starts a loop over the active vectors, and gives the place to jump back to.
    pub(super) fn begin_loop(&mut self) -> usize {
        self.bytes.extend([0x41, 0x89, 0xd0]); // mov r8d, edx
        let top = self.bytes.len();
        self.bytes.extend([0xf3, 0x41, 0x0f, 0xbc, 0xc0]); // tzcnt eax, r8d
        self.bytes.extend([0xc1, 0xe0, 5]); // shl eax, 5
        self.bytes.extend([0x48, 0x01, 0xf8]); // add rax, rdi
        top
    }

    /// First drops the current vector if it is all false in the `tested` row. That overwrites register 0.
    pub(super) fn end_loop(&mut self, top: usize, tested: Option<u32>) {
        if let Some(row) = tested {
            self.load(0, Operand::Row(row));
            self.bytes.extend([0xc5, 0xfc, 0x50, 0xc0]); // vmovmskps eax, ymm0
            self.bytes.extend([0xc4, 0xc2, 0x30, 0xf3, 0xd8]); // blsi r9d, r8d
            self.bytes.extend([0x41, 0x31, 0xd1]); // xor r9d, edx
            self.bytes.extend([0x85, 0xc0]); // test eax, eax
            self.bytes.extend([0x41, 0x0f, 0x44, 0xd1]); // cmovz edx, r9d
        }
        self.bytes.extend([0xc4, 0xc2, 0x38, 0xf3, 0xc8]); // blsr r8d, r8d
        let again = self.jump(When::NotZero);
        self.aim(again, top);
    }

    pub(super) fn store_slot(&mut self, slot: u32, from: Register) {
        self.vex(Opcode(1, 2, 0x11), from, 0, Operand::Slot(slot)); // vmovss, which ignores the vector length
    }

    /// Fills a register from a row, or with copies of a slot.
    pub(super) fn load(&mut self, to: Register, from: Operand) {
        let opcode = if let Operand::Slot(_) = from { x66_0f38(0x18) } else { plain(0x28) };
        self.vex(opcode, to, 0, from);
    }

    pub(super) fn store(&mut self, row: u32, from: Register) {
        self.vex(plain(0x29), from, 0, Operand::Row(row));
    }

    /// `to = op(first, last)`, or `op(last)` with `first` at 0. `last` is not a slot, nor a row for a constant shift.
    pub(super) fn operation(&mut self, op: Op, to: Register, first: Register, last: Operand) {
        let (opcode, immediate) = encoding(op);
        match op {
            Op::ShiftBy(Shift::Left, _) => self.vex(opcode, 6, to, last),
            Op::ShiftBy(Shift::Right, _) => self.vex(opcode, 2, to, last),
            Op::ShiftBy(Shift::RightSigned, _) => self.vex(opcode, 4, to, last),
            _ => self.vex(opcode, to, first, last),
        }
        self.bytes.extend(immediate);
    }

    pub(super) fn select(&mut self, to: Register, condition: Register, yes: Operand, no: Register) {
        self.operation(Op::Select, to, no, yes);
        self.bytes.push(condition << 4);
    }

    /// A 256-bit instruction, from its `reg`, `vvvv` and `r/m` fields.
    fn vex(&mut self, Opcode(map, prefix, byte): Opcode, reg: u8, vvvv: u8, operand: Operand) {
        const RAX: u8 = 0;
        const RSI: u8 = 6;
        let (rm, displacement) = match operand {
            Operand::Register(register) => (register, None),
            Operand::Row(row) => (RAX, Some(self.row_offset(row))),
            Operand::Slot(slot) => (RSI, Some(self.slot_offset(slot))),
        };
        let (not_r, not_b, tail) = (!reg >> 3 & 1, !rm >> 3 & 1, (!vvvv & 15) << 3 | 4 | prefix);
        if map == 1 && not_b == 1 {
            self.bytes.extend([0xc5, not_r << 7 | tail]);
        } else {
            self.bytes.extend([0xc4, not_r << 7 | 0x40 | not_b << 5 | map, tail]);
        }
        let mode = if displacement.is_some() { 0b10 } else { 0b11 };
        self.bytes.extend([byte, mode << 6 | (reg & 7) << 3 | rm & 7]);
        self.bytes.extend(displacement.into_iter().flat_map(u32::to_le_bytes));
    }
}
