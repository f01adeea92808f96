//! The AVX2 instruction for each operation. AVX-512 has the same opcodes, but for `Select`.

use crate::ir::op::{Op, Shift};
use crate::jit::assembler::{Operand, Register};

/// A VEX or EVEX opcode: its map, its implied prefix and its byte.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Opcode(pub u8, pub u8, pub u8);

pub(super) const fn plain(byte: u8) -> Opcode {
    Opcode(1, 0, byte)
}

const fn x66_0f(byte: u8) -> Opcode {
    Opcode(1, 1, byte)
}

pub(super) const fn x66_0f38(byte: u8) -> Opcode {
    Opcode(2, 1, byte)
}

const fn x66_0f3a(byte: u8) -> Opcode {
    Opcode(3, 1, byte)
}

/// `vmovaps` to memory.
pub(super) const STORE: Opcode = plain(0x29);

/// `vbroadcastss` for a slot, and otherwise `vmovaps`.
pub(super) fn load_opcode(from: Operand) -> Opcode {
    if let Operand::Slot(_) = from { x66_0f38(0x18) } else { plain(0x28) }
}

/// The `reg` and `vvvv` fields. Shifts by a constant share an opcode, and `reg` tells them apart.
pub(super) fn fields(op: Op, to: Register, first: Register) -> (u8, u8) {
    match op {
        Op::ShiftBy(Shift::Left, _) => (6, to),
        Op::ShiftBy(Shift::Right, _) => (2, to),
        Op::ShiftBy(Shift::RightSigned, _) => (4, to),
        _ => (to, first),
    }
}

/// A fused multiply-add, which overwrites the register in its `reg` field.
pub(super) struct Fused {
    /// What must first be loaded into that register.
    pub preload: Option<Operand>,
    pub opcode: Opcode,
    pub vvvv: Register,
    pub rm: Operand,
}

impl Fused {
    /// Takes what [`Assembler::multiply_add`](crate::jit::assembler::Assembler::multiply_add) does.
    pub fn new(to: Register, a: Register, b: Operand, c: Operand) -> Self {
        // From the opcode of the form 132.
        const FORM_213: u8 = 0x10;
        const FORM_231: u8 = 0x20;
        let result = Operand::Register(to);
        let (preload, form, vvvv, rm) = match (b, c) {
            _ if c == result => (None, FORM_231, a, b),
            _ if b == result => (None, FORM_213, a, c),
            (Operand::Register(b), _) if a == to => (None, FORM_213, b, c),
            (_, Operand::Register(c)) if a == to => (None, 0, c, b),
            _ => (Some(c), FORM_231, a, b),
        };
        let (Opcode(map, prefix, byte), _) = encoding(Op::MulAdd);
        Self { preload, opcode: Opcode(map, prefix, byte + form), vvvv, rm }
    }
}

/// The opcode and the immediate byte.
pub(super) fn encoding(op: Op) -> (Opcode, Option<u8>) {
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
        Op::MulAdd => x66_0f38(0x98),
        Op::Divide(_) => unreachable!("integer division is a step of its own"),
    };
    (opcode, None)
}
