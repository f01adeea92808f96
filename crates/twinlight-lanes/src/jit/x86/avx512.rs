//! AVX-512 F and DQ: two neighbouring vectors to a register, which run if either is active.
//!
//! A comparison writes a mask register, and its result stays there while only selects and logic read it. It is
//! expanded into the vector register that the allocator gave it when anything else does.

use super::X86;
use super::opcodes::{Fused, Opcode, STORE, encoding, fields, load_opcode, plain, x66_0f38};
use crate::ir::op::Op;
use crate::ir::program::Place;
use crate::jit::assembler::{Assembler, Control, Operand, Register};

const VBLENDMPS: Opcode = x66_0f38(0x65);
const VPTERNLOGD: Opcode = Opcode(3, 1, 0x25);
const VPMOVM2D: Opcode = Opcode(2, 2, 0x38);
const VPMOVD2M: Opcode = Opcode(2, 2, 0x39);

/// A mask register, from 1 to 7. As a write mask, 0 stands for all lanes.
type Mask = u8;

const UNMASKED: Mask = 0;
/// Beside a write mask, clears the other lanes.
const ZEROING: u8 = 0x80;

/// The vector register whose value a mask register holds.
#[derive(Clone, Copy)]
struct Condition {
    register: Register,
    /// Whether the vector register holds it too.
    is_expanded: bool,
}

#[derive(Default)]
pub(super) struct Avx512 {
    x86: X86,
    /// For each mask register but the first.
    conditions: [Option<Condition>; 7],
}

impl Avx512 {
    /// A 512-bit instruction, from its `reg`, `vvvv` and `r/m` fields. A slot is broadcast.
    fn evex(&mut self, opcode @ Opcode(map, prefix, byte): Opcode, reg: u8, vvvv: u8, operand: Operand, mask: u8) {
        let (rm, displacement) = self.x86.address(operand);
        let not = |register: u8, bit: u8| !register >> bit & 1;
        let broadcasts = matches!(operand, Operand::Slot(_)) && opcode != load_opcode(operand);
        self.x86.code.bytes.extend([
            0x62,
            not(reg, 3) << 7 | not(rm, 4) << 6 | not(rm, 3) << 5 | not(reg, 4) << 4 | map,
            (!vvvv & 15) << 3 | 4 | prefix,
            0x40 | u8::from(broadcasts) << 4 | not(vvvv, 4) << 3 | mask,
        ]);
        self.x86.after_prefix(byte, reg, rm, displacement);
    }

    fn mask_of(&self, operand: Operand) -> Option<Mask> {
        let holds = |condition: Condition| Operand::Register(condition.register) == operand;
        self.conditions.iter().position(|condition| condition.is_some_and(holds)).map(|index| index as Mask + 1)
    }

    /// Must come before an instruction that reads the operand as a vector.
    fn expand(&mut self, operand: Operand) {
        if let Some(mask) = self.mask_of(operand)
            && let Some(Condition { register, is_expanded }) = &mut self.conditions[usize::from(mask - 1)]
            && !std::mem::replace(is_expanded, true)
        {
            let register = *register;
            self.evex(VPMOVM2D, register, 0, Operand::Register(mask), UNMASKED);
        }
    }

    /// Notes that the register gets a new value.
    fn forget(&mut self, register: Register) {
        if let Some(mask) = self.mask_of(Operand::Register(register)) {
            self.conditions[usize::from(mask - 1)] = None;
        }
    }

    /// The mask register for a new value of `register`. It is unchanged so far, and so may still be read.
    fn new_mask(&mut self, register: Register) -> Mask {
        self.forget(register);
        let is_spare = |condition: &Option<Condition>| condition.is_none_or(|condition| condition.is_expanded);
        let free = self.conditions.iter().position(Option::is_none);
        let index = free.or_else(|| self.conditions.iter().position(is_spare)).unwrap_or(0);
        if let Some(evicted) = self.conditions[index] {
            self.expand(Operand::Register(evicted.register));
        }
        self.conditions[index] = Some(Condition { register, is_expanded: false });
        index as Mask + 1
    }

    /// Does logic without expanding a mask, if it can.
    fn try_logic(&mut self, op: Op, to: Register, first: Register, last: Operand) -> bool {
        let byte = match op {
            Op::And => 0x41,    // kandw
            Op::AndNot => 0x42, // kandnw
            Op::Or => 0x45,     // korw
            Op::Xor => 0x47,    // kxorw
            _ => return false,
        };
        let first = Operand::Register(first);
        match (self.mask_of(first), self.mask_of(last)) {
            (Some(first), Some(last)) => {
                let result = self.new_mask(to);
                self.x86.vex(plain(byte), result, first, Operand::Register(last));
            }
            (Some(mask), None) if op == Op::And => self.load_masked(to, last, mask | ZEROING),
            (None, Some(mask)) if op == Op::And => self.load_masked(to, first, mask | ZEROING),
            _ => return false,
        }
        true
    }

    fn load_masked(&mut self, to: Register, from: Operand, mask: u8) {
        self.expand(from);
        self.forget(to);
        self.evex(load_opcode(from), to, 0, from, mask);
    }

    /// `vpternlogd` overwrites its first input, so its truth table depends on which input `to` is.
    fn select_bitwise(&mut self, to: Register, condition: Register, yes: Operand, no: Register) {
        let (second, third, table) = if to == no {
            (condition, yes, 0xb8)
        } else if Operand::Register(to) == yes {
            (condition, Operand::Register(no), 0xe2)
        } else {
            if to != condition {
                self.load(to, Operand::Register(condition));
            }
            (no, yes, 0xac)
        };
        self.evex(VPTERNLOGD, to, second, third, UNMASKED);
        self.x86.code.bytes.push(table);
    }
}

impl Assembler for Avx512 {
    const REGISTERS: usize = 32;
    // A cut moves twice the bytes that it does with AVX2, and these cores look further ahead.
    const MAX_WAIT: Option<usize> = Some(28);

    fn control(&mut self) -> &mut impl Control {
        &mut self.x86
    }

    fn reads_from_memory(_: Place) -> bool {
        true
    }

    fn begin_loop(&mut self) -> usize {
        self.conditions = Default::default();
        self.x86.code.bytes.extend([0x41, 0x89, 0xd0]); // mov r8d, edx
        self.x86.code.bytes.extend([0x41, 0xd1, 0xe8]); // shr r8d, 1
        self.x86.code.bytes.extend([0x41, 0x09, 0xd0]); // or r8d, edx
        self.x86.with_word(&[0x41, 0x81, 0xe0], 0x5555_5555); // and r8d, the first of each pair
        self.x86.pick_vector()
    }

    fn end_loop(&mut self, top: usize, tested: Option<u32>) {
        self.conditions = Default::default();
        if let Some(row) = tested {
            self.load(0, Operand::Row(row));
            self.evex(VPMOVD2M, 1, 0, Operand::Register(0), UNMASKED);
            let bytes = &mut self.x86.code.bytes;
            bytes.extend([0xc5, 0xf8, 0x93, 0xc1]); // kmovw eax, k1
            bytes.extend([0xc4, 0xc2, 0x30, 0xf3, 0xd8]); // blsi r9d, r8d
            bytes.extend([0xc4, 0x62, 0x30, 0xf2, 0xd2]); // andn r10d, r9d, edx
            bytes.extend([0x84, 0xc0]); // test al, al
            bytes.extend([0x41, 0x0f, 0x44, 0xd2]); // cmovz edx, r10d
            bytes.extend([0x45, 0x01, 0xc9]); // add r9d, r9d
            bytes.extend([0xc4, 0x62, 0x30, 0xf2, 0xd2]); // andn r10d, r9d, edx
            bytes.extend([0xa9, 0, 0xff, 0, 0]); // test eax, 0xff00
            bytes.extend([0x41, 0x0f, 0x44, 0xd2]); // cmovz edx, r10d
        }
        self.x86.repeat(top);
    }

    fn load(&mut self, to: Register, from: Operand) {
        self.load_masked(to, from, UNMASKED);
    }

    fn store(&mut self, row: u32, from: Register) {
        self.expand(Operand::Register(from));
        self.evex(STORE, from, 0, Operand::Row(row), UNMASKED);
    }

    fn store_slot(&mut self, slot: u32, from: Register) {
        self.expand(Operand::Register(from));
        self.x86.store_slot(slot, from);
    }

    fn operation(&mut self, op: Op, to: Register, first: Register, last: Operand) {
        if self.try_logic(op, to, first, last) {
            return;
        }
        if op.arity() == 2 {
            self.expand(Operand::Register(first));
        }
        self.expand(last);
        self.forget(to);
        let compares =
            matches!(op, Op::Equal | Op::NotEqual | Op::Less | Op::LessEqual | Op::IntEqual | Op::IntGreater);
        let to = if compares { self.new_mask(to) } else { to };
        let (opcode, immediate) = encoding(op);
        let (reg, vvvv) = fields(op, to, first);
        self.evex(opcode, reg, vvvv, last, UNMASKED);
        self.x86.code.bytes.extend(immediate);
    }

    fn select(&mut self, to: Register, condition: Register, yes: Operand, no: Register) {
        self.expand(yes);
        self.expand(Operand::Register(no));
        match self.mask_of(Operand::Register(condition)) {
            Some(mask) => self.evex(VBLENDMPS, to, no, yes, mask),
            None => self.select_bitwise(to, condition, yes, no),
        }
        self.forget(to);
    }

    fn multiply_add(&mut self, to: Register, a: Register, b: Operand, c: Operand) {
        [Operand::Register(a), b, c].into_iter().for_each(|operand| self.expand(operand));
        self.forget(to);
        let Fused { preload, opcode, vvvv, rm } = Fused::new(to, a, b, c);
        preload.into_iter().for_each(|from| self.load(to, from));
        self.evex(opcode, to, vvvv, rm, UNMASKED);
    }
}
