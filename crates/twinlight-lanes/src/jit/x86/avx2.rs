//! AVX2 with FMA: a vector to a register.

use super::X86;
use super::opcodes::{Fused, STORE, encoding, fields, load_opcode};
use crate::ir::op::Op;
use crate::ir::program::Place;
use crate::jit::assembler::{Assembler, Control, Operand, Register};

#[derive(Default)]
pub(super) struct Avx2 {
    x86: X86,
}

impl Assembler for Avx2 {
    const REGISTERS: usize = 16;

    fn control(&mut self) -> &mut impl Control {
        &mut self.x86
    }

    fn reads_from_memory(place: Place) -> bool {
        matches!(place, Place::Row(_))
    }

    fn begin_loop(&mut self) -> usize {
        self.x86.code.bytes.extend([0x41, 0x89, 0xd0]); // mov r8d, edx
        self.x86.pick_vector()
    }

    fn end_loop(&mut self, top: usize, tested: Option<u32>) {
        if let Some(row) = tested {
            self.load(0, Operand::Row(row));
            let bytes = &mut self.x86.code.bytes;
            bytes.extend([0xc5, 0xfc, 0x50, 0xc0]); // vmovmskps eax, ymm0
            bytes.extend([0xc4, 0xc2, 0x30, 0xf3, 0xd8]); // blsi r9d, r8d
            bytes.extend([0x41, 0x31, 0xd1]); // xor r9d, edx
            bytes.extend([0x85, 0xc0]); // test eax, eax
            bytes.extend([0x41, 0x0f, 0x44, 0xd1]); // cmovz edx, r9d
        }
        self.x86.repeat(top);
    }

    fn load(&mut self, to: Register, from: Operand) {
        self.x86.vex(load_opcode(from), to, 0, from);
    }

    fn store(&mut self, row: u32, from: Register) {
        self.x86.vex(STORE, from, 0, Operand::Row(row));
    }

    fn store_slot(&mut self, slot: u32, from: Register) {
        self.x86.store_slot(slot, from);
    }

    fn operation(&mut self, op: Op, to: Register, first: Register, last: Operand) {
        let (opcode, immediate) = encoding(op);
        let (reg, vvvv) = fields(op, to, first);
        self.x86.vex(opcode, reg, vvvv, last);
        self.x86.code.bytes.extend(immediate);
    }

    fn select(&mut self, to: Register, condition: Register, yes: Operand, no: Register) {
        self.operation(Op::Select, to, no, yes);
        self.x86.code.bytes.push(condition << 4);
    }

    fn multiply_add(&mut self, to: Register, a: Register, b: Operand, c: Operand) {
        let Fused { preload, opcode, vvvv, rm } = Fused::new(to, a, b, c);
        preload.into_iter().for_each(|from| self.load(to, from));
        self.x86.vex(opcode, to, vvvv, rm);
    }
}
