//! The few x86-64 instructions that kernels need.
//!
//! A kernel gets the rows in `rdi`, the slots in `rsi` and the active vectors in `edx`. In a loop `ecx` holds the
//! vectors that are left, and `rax` points at the current one in row 0.

use crate::lanes::host::Row;
use crate::lanes::op::{Op, Shift};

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
        Op::Quad(pattern) => return (x66_0f3a(0x04), Some(pattern)),
        Op::Divide(_) => unreachable!("integer division is a step of its own"),
    };
    (opcode, None)
}

#[derive(Default)]
pub(super) struct Assembler {
    pub bytes: Vec<u8>,
}

impl Assembler {
    pub(super) fn begin_function(&mut self) -> usize {
        self.bytes.resize(self.bytes.len().next_multiple_of(32), 0xcc); // int3
        self.bytes.len()
    }

    pub(super) fn end_function(&mut self) {
        self.bytes.extend([0xc5, 0xf8, 0x77]); // vzeroupper
        self.bytes.push(0xc3); // ret
    }

    /// Starts a loop over the active vectors, and gives the place to jump back to.
    pub(super) fn begin_loop(&mut self) -> usize {
        self.bytes.extend([0x89, 0xd1]); // mov ecx, edx
        let top = self.bytes.len();
        self.bytes.extend([0xf3, 0x0f, 0xbc, 0xc1]); // tzcnt eax, ecx
        self.bytes.extend([0xc1, 0xe0, 5]); // shl eax, 5
        self.bytes.extend([0x48, 0x01, 0xf8]); // add rax, rdi
        top
    }

    pub(super) fn end_loop(&mut self, top: usize) {
        self.bytes.extend([0xc4, 0xe2, 0x70, 0xf3, 0xc9]); // blsr ecx, ecx
        self.bytes.extend([0x0f, 0x85]); // jnz
        let distance = top as i32 - (self.bytes.len() as i32 + 4);
        self.bytes.extend(distance.to_le_bytes());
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
            Operand::Row(row) => (RAX, Some(row * size_of::<Row>() as u32)),
            Operand::Slot(slot) => (RSI, Some(slot * 4)),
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
