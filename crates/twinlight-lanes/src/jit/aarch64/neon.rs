//! NEON: half a vector to a register.

use super::{ACTIVE, Aarch64, B_NE, CURRENT, LEFT, ROWS, Transfer, ZERO};
use crate::ir::op::{INT_LIMIT, Op, Shift};
use crate::ir::program::Place;
use crate::jit::assembler::{Assembler, Control, Operand, Register};

const LDR_Q: Transfer = Transfer(0x3dc0_0000, 16);
const STR_Q: Transfer = Transfer(0x3d80_0000, 16);
const LDR_S: Transfer = Transfer(0xbd40_0000, 4);
const STR_S: Transfer = Transfer(0xbd00_0000, 4);

// Each works on four words, or on all the bits.
const FCMEQ: u32 = 0x4e20_e400;
const FCMGE: u32 = 0x6e20_e400;
const FCMGT: u32 = 0x6ea0_e400;
const FCVTZS: u32 = 0x4ea1_b800;
const FMLA: u32 = 0x4e20_cc00;
const USHL: u32 = 0x6ea0_4400;
const SSHL: u32 = 0x4ea0_4400;
const NEG: u32 = 0x6ea0_b800;
const NOT: u32 = 0x6e20_5800;
const ORR: u32 = 0x4ea0_1c00;
const BIC: u32 = 0x4e60_1c00;
const BSL: u32 = 0x6e60_1c00;
const BIT: u32 = 0x6ea0_1c00;
const BIF: u32 = 0x6ee0_1c00;
/// Copies the first lane to all.
const DUP: u32 = 0x4e04_0400;
/// Copies the first lane to the first.
const INS: u32 = 0x6e04_0400;

const SCRATCH: u8 = 30;
const SECOND_SCRATCH: u8 = 31;

/// Passes over `v8` to `v15`, which a function must preserve.
fn physical(register: Register) -> u8 {
    if register < 8 { register } else { register + 8 }
}

fn in_register(operand: Operand) -> u8 {
    let Operand::Register(register) = operand else { unreachable!("NEON's operands are in registers") };
    physical(register)
}

/// For an operation that is one instruction, with its operands in order.
fn opcode(op: Op) -> u32 {
    match op {
        Op::Add => 0x4e20_d400,
        Op::Sub => 0x4ea0_d400,
        Op::Mul => 0x6e20_dc00,
        Op::Div => 0x6e20_fc00,
        Op::Sqrt => 0x6ea1_f800,
        Op::Floor => 0x4e21_9800,
        Op::Ceil => 0x4ea1_8800,
        Op::Trunc => 0x4ea1_9800,
        Op::Round => 0x4e21_8800,
        Op::Equal => FCMEQ,
        Op::ToFloat => 0x4e21_d800,
        Op::IntAdd => 0x4ea0_8400,
        Op::IntSub => 0x6ea0_8400,
        Op::IntMul => 0x4ea0_9c00,
        Op::IntEqual => 0x6ea0_8c00,
        Op::IntGreater => 0x4ea0_3400,
        Op::IntMin => 0x4ea0_6c00,
        Op::IntMax => 0x4ea0_6400,
        Op::UintMin => 0x6ea0_6c00,
        Op::UintMax => 0x6ea0_6400,
        Op::And => 0x4e20_1c00,
        Op::Or => ORR,
        Op::Xor => 0x6e20_1c00,
        Op::Shift(Shift::Left) => USHL,
        Op::ShiftBy(Shift::Left, count) => 0x4f00_5400 | (32 + u32::from(count)) << 16,
        Op::ShiftBy(Shift::Right, count) => 0x6f00_0400 | (64 - u32::from(count)) << 16,
        Op::ShiftBy(Shift::RightSigned, count) => 0x4f00_0400 | (64 - u32::from(count)) << 16,
        _ => unreachable!("{op:?} is not one instruction"),
    }
}

#[derive(Default)]
pub(super) struct Neon {
    cpu: Aarch64,
    /// Which half of the current vector rows are read and written at.
    half: u32,
}

/// These take physical registers.
impl Neon {
    fn with_row(&mut self, transfer: Transfer, register: u8, row: u32) {
        let offset = self.cpu.code.row_offset(row).wrapping_add(16 * self.half);
        self.cpu.transfer(transfer, register, CURRENT, offset);
    }

    fn copy(&mut self, to: u8, from: u8) {
        if to != from {
            self.cpu.emit(ORR, to, from, from);
        }
    }

    /// Fills a register with a word whose lower three bytes are 0.
    fn spread(&mut self, to: u8, word: u32) {
        self.cpu.emit(0x4f00_6400 | (word >> 29) << 16 | (word >> 24 & 31) << 5, to, 0, 0); // movi, lsl 24
    }

    /// Each of the three instructions overwrites a different input.
    fn blend(&mut self, to: u8, condition: u8, yes: u8, no: u8) {
        if to == no {
            self.cpu.emit(BIT, to, yes, condition);
        } else if to == yes {
            self.cpu.emit(BIF, to, no, condition);
        } else {
            self.copy(to, condition);
            self.cpu.emit(BSL, to, yes, no);
        }
    }

    /// `fmin` and `fmax` treat NaNs and zeros in a way of their own.
    fn pick_if_greater(&mut self, to: u8, [greater, lesser]: [u8; 2], yes: u8, no: u8) {
        let condition = if to == yes || to == no { SCRATCH } else { to };
        self.cpu.emit(FCMGT, condition, greater, lesser);
        self.blend(to, condition, yes, no);
    }

    /// `fcvtzs` alone would saturate upward, and make a NaN 0.
    fn convert_to_int(&mut self, to: u8, from: u8) {
        self.spread(SCRATCH, INT_LIMIT.to_bits());
        self.spread(SECOND_SCRATCH, i32::MIN.cast_unsigned());
        self.cpu.emit(FCMGT, SCRATCH, SCRATCH, from);
        self.cpu.emit(FCVTZS, to, from, 0);
        self.blend(to, SCRATCH, to, SECOND_SCRATCH);
    }

    fn shuffle(&mut self, to: u8, from: u8, pattern: u16) {
        let source = |lane: u32| u32::from(pattern) >> (2 * lane) & 3;
        let result = if to == from { SCRATCH } else { to };
        self.cpu.emit(DUP | source(0) << 19, result, from, 0);
        for lane in (1..4).filter(|&lane| source(lane) != source(0)) {
            self.cpu.emit(INS | lane << 19 | source(lane) << 13, result, from, 0);
        }
        self.copy(to, result);
    }
}

impl Assembler for Neon {
    const REGISTERS: usize = 22;
    const PARTS: u32 = 2;

    fn control(&mut self) -> &mut impl Control {
        &mut self.cpu
    }

    fn reads_from_memory(_: Place) -> bool {
        false
    }

    fn begin_loop(&mut self) -> usize {
        self.cpu.emit(0x2a00_0000, LEFT, ZERO, ACTIVE); // mov
        let top = self.cpu.position();
        self.cpu.emit(0x5ac0_0000, CURRENT, LEFT, 0); // rbit
        self.cpu.emit(0x5ac0_1000, CURRENT, CURRENT, 0); // clz
        self.cpu.emit(0x8b00_1400, CURRENT, ROWS, CURRENT); // add, lsl 5
        top
    }

    fn begin_part(&mut self, part: u32) {
        self.half = part;
    }

    fn end_loop(&mut self, top: usize, tested: Option<u32>) {
        self.cpu.emit(0x5100_0400, 11, LEFT, 0); // sub w11, w4, 1
        if let Some(row) = tested {
            for (half, register) in (0..).zip([SCRATCH, SECOND_SCRATCH]) {
                self.begin_part(half);
                self.with_row(LDR_Q, register, row);
            }
            self.cpu.emit(ORR, SCRATCH, SCRATCH, SECOND_SCRATCH);
            self.cpu.emit(0x6ea0_a400, SCRATCH, SCRATCH, SCRATCH); // umaxp
            self.cpu.emit(0x9e66_0000, 13, SCRATCH, 0); // fmov x13, d30
            self.cpu.emit(0x0a20_0000, 12, LEFT, 11); // bic w12, w4, w11
            self.cpu.emit(0x0a20_0000, 12, ACTIVE, 12); // bic w12, w2, w12
            self.cpu.emit(0xf100_0000, ZERO, 13, 0); // cmp x13, 0
            self.cpu.emit(0x1a80_0000, ACTIVE, 12, ACTIVE); // csel w2, w12, w2, eq
        }
        self.cpu.emit(0x6a00_0000, LEFT, LEFT, 11); // ands
        let again = self.cpu.jump(B_NE, 0);
        self.cpu.patch(again, top);
    }

    fn load(&mut self, to: Register, from: Operand) {
        let to = physical(to);
        match from {
            Operand::Register(from) => self.copy(to, physical(from)),
            Operand::Row(row) => self.with_row(LDR_Q, to, row),
            Operand::Slot(slot) => {
                self.cpu.with_slot(LDR_S, to, slot);
                self.cpu.emit(DUP, to, to, 0);
            }
        }
    }

    fn store(&mut self, row: u32, from: Register) {
        self.with_row(STR_Q, physical(from), row);
    }

    fn store_slot(&mut self, slot: u32, from: Register) {
        self.cpu.with_slot(STR_S, physical(from), slot);
    }

    fn operation(&mut self, op: Op, to: Register, first: Register, last: Operand) {
        let to = physical(to);
        let a = physical(first);
        let b = in_register(last);
        match op {
            // No instruction shifts right by 0.
            Op::Copy | Op::ShiftBy(_, 0) => self.copy(to, b),
            Op::Min => self.pick_if_greater(to, [b, a], a, b),
            Op::Max => self.pick_if_greater(to, [a, b], a, b),
            Op::Less => self.cpu.emit(FCMGT, to, b, a),
            Op::LessEqual => self.cpu.emit(FCMGE, to, b, a),
            Op::NotEqual => {
                self.cpu.emit(FCMEQ, to, a, b);
                self.cpu.emit(NOT, to, to, 0);
            }
            Op::AndNot => self.cpu.emit(BIC, to, b, a),
            Op::Shift(shift @ (Shift::Right | Shift::RightSigned)) => {
                self.cpu.emit(NEG, SCRATCH, b, 0);
                self.cpu.emit(if shift == Shift::Right { USHL } else { SSHL }, to, a, SCRATCH);
            }
            Op::ToInt => self.convert_to_int(to, b),
            Op::Quad(pattern) => self.shuffle(to, b, pattern),
            _ if op.arity() == 1 => self.cpu.emit(opcode(op), to, b, 0),
            _ => self.cpu.emit(opcode(op), to, a, b),
        }
    }

    fn select(&mut self, to: Register, condition: Register, yes: Operand, no: Register) {
        self.blend(physical(to), physical(condition), in_register(yes), physical(no));
    }

    /// The instruction overwrites the addend.
    fn multiply_add(&mut self, to: Register, a: Register, b: Operand, c: Operand) {
        let to = physical(to);
        let factors = [physical(a), in_register(b)];
        let addend = in_register(c);
        let sum = if to != addend && factors.contains(&to) { SCRATCH } else { to };
        self.copy(sum, addend);
        self.cpu.emit(FMLA, sum, factors[0], factors[1]);
        self.copy(to, sum);
    }
}
