//! What the assemblers for x86-64 share. It takes AVX and BMI1, and keeps to the System V calling convention.
//!
//! The code gets the rows in `rdi`, the slots in `rsi`, the active vectors in `edx` and a [`Shared`] in `rcx`. In a
//! loop over the vectors `r8d` holds those that are left, and `rax` points at the current one in row 0.

mod avx2;
mod avx512;
#[cfg(test)]
mod disassembly;
mod opcodes;

use std::mem::offset_of;

use super::assembler::{Buffer, Control, Operand, Register, Test};
#[cfg(target_arch = "x86_64")]
use super::{InstructionSet, steps::assemble};
use super::{Shared, Words};
use crate::host::LOOP_BUDGET;
use crate::ir::program::Read;
use opcodes::Opcode;

/// The best first.
#[cfg(target_arch = "x86_64")]
pub(super) const INSTRUCTION_SETS: &[InstructionSet] = &[
    InstructionSet { is_supported: |level| level.as_avx512().is_some(), assemble: assemble::<avx512::Avx512> },
    InstructionSet { is_supported: |level| level.as_avx2().is_some(), assemble: assemble::<avx2::Avx2> },
];

/// The second byte of a conditional jump.
#[derive(Clone, Copy)]
enum When {
    Zero = 0x84,
    NotZero = 0x85,
    NotAbove = 0x86,
    NotBelow = 0x83,
}

#[derive(Default)]
struct X86 {
    code: Buffer,
}

impl X86 {
    fn with_word(&mut self, start: &[u8], word: u32) {
        self.code.bytes.extend(start);
        self.code.bytes.extend(word.to_le_bytes());
    }

    fn with_slot(&mut self, start: &[u8], slot: u32) {
        let offset = self.code.slot_offset(slot);
        self.with_word(start, offset);
    }

    fn jump(&mut self, when: When) -> usize {
        self.with_word(&[0x0f, when as u8], 0);
        self.code.bytes.len()
    }

    /// The register in the `r/m` field, and the displacement from it if the operand is in memory.
    fn address(&mut self, operand: Operand) -> (u8, Option<u32>) {
        const RAX: u8 = 0;
        const RSI: u8 = 6;
        match operand {
            Operand::Register(register) => (register, None),
            Operand::Row(row) => (RAX, Some(self.code.row_offset(row))),
            Operand::Slot(slot) => (RSI, Some(self.code.slot_offset(slot))),
        }
    }

    /// What follows a prefix: the opcode's byte, ModR/M and any displacement.
    fn after_prefix(&mut self, byte: u8, reg: u8, rm: u8, displacement: Option<u32>) {
        let mode = if displacement.is_some() { 0b10 } else { 0b11 };
        self.code.bytes.extend([byte, mode << 6 | (reg & 7) << 3 | rm & 7]);
        self.code.bytes.extend(displacement.into_iter().flat_map(u32::to_le_bytes));
    }

    /// A 256-bit instruction, from its `reg`, `vvvv` and `r/m` fields.
    fn vex(&mut self, Opcode(map, prefix, byte): Opcode, reg: u8, vvvv: u8, operand: Operand) {
        let (rm, displacement) = self.address(operand);
        let not_r = !reg >> 3 & 1;
        let not_b = !rm >> 3 & 1;
        let tail = (!vvvv & 15) << 3 | 4 | prefix;
        if map == 1 && not_b == 1 {
            self.code.bytes.extend([0xc5, not_r << 7 | tail]);
        } else {
            self.code.bytes.extend([0xc4, not_r << 7 | 0x40 | not_b << 5 | map, tail]);
        }
        self.after_prefix(byte, reg, rm, displacement);
    }

    /// Points `rax` at the first vector in `r8d`, and gives the position to jump back to.
    fn pick_vector(&mut self) -> usize {
        let top = self.code.bytes.len();
        self.code.bytes.extend([0xf3, 0x41, 0x0f, 0xbc, 0xc0]); // tzcnt eax, r8d
        self.code.bytes.extend([0xc1, 0xe0, 5]); // shl eax, 5
        self.code.bytes.extend([0x48, 0x01, 0xf8]); // add rax, rdi
        top
    }

    /// Goes on to the next vector in `r8d`, if there is one.
    fn repeat(&mut self, top: usize) {
        self.code.bytes.extend([0xc4, 0xc2, 0x38, 0xf3, 0xc8]); // blsr r8d, r8d
        let again = self.jump(When::NotZero);
        self.patch(again, top);
    }

    /// `from` is below 16.
    fn store_slot(&mut self, slot: u32, from: Register) {
        self.vex(Opcode(1, 2, 0x11), from, 0, Operand::Slot(slot)); // vmovss, which ignores the vector length
    }
}

impl Control for X86 {
    fn buffer(&mut self) -> &mut Buffer {
        &mut self.code
    }

    fn jump_if(&mut self, test: Test, outcome: bool) -> usize {
        match test {
            Test::Active => self.code.bytes.extend([0x85, 0xd2]), // test edx, edx
            Test::Slot(slot) => {
                self.with_slot(&[0x8b, 0x86], slot); // mov eax, [rsi + slot]
                self.code.bytes.extend([0x85, 0xc0]); // test eax, eax
            }
        }
        self.jump(if outcome { When::NotZero } else { When::Zero })
    }

    fn patch(&mut self, jump: usize, destination: usize) {
        self.code.bytes[jump - 4..jump].copy_from_slice(&(destination.wrapping_sub(jump) as u32).to_le_bytes());
    }

    fn leave(&mut self, step: usize) {
        self.code.bytes.extend([0x89, 0x51, offset_of!(Shared, active) as u8]); // mov [rcx + active], edx
        self.with_word(&[0xb8], step as u32); // mov eax, step
        self.code.bytes.extend([0xc5, 0xf8, 0x77]); // vzeroupper
        self.code.bytes.push(0xc3); // ret
    }

    fn spend_iterations_or_leave(&mut self, iterations: u32, step: usize) {
        self.code.bytes.extend([0x8b, 0x41, offset_of!(Shared, iterations) as u8]); // mov eax, [rcx + iterations]
        self.with_word(&[0x05], iterations); // add eax, iterations
        self.with_word(&[0x3d], LOOP_BUDGET); // cmp eax, LOOP_BUDGET
        let within_budget = self.jump(When::NotAbove);
        self.leave(step);
        self.patch(within_budget, self.code.bytes.len());
        self.code.bytes.extend([0x89, 0x41, offset_of!(Shared, iterations) as u8]); // mov [rcx + iterations], eax
    }

    fn save_active(&mut self, slot: u32) {
        self.with_slot(&[0x89, 0x96], slot); // mov [rsi + slot], edx
    }

    fn restore_active(&mut self, slot: u32) {
        self.with_slot(&[0x8b, 0x96], slot); // mov edx, [rsi + slot]
    }

    fn read_source(&mut self, source: usize, read: Read) {
        let words = offset_of!(Shared, sources) + source * size_of::<Words>();
        self.with_slot(&[0x8b, 0x86], read.index); // mov eax, [rsi + index]
        self.with_word(&[0x48, 0x05], read.offset); // add rax, offset
        self.code.bytes.extend([0x45, 0x31, 0xc0]); // xor r8d, r8d
        self.with_word(&[0x48, 0x3b, 0x81], (words + offset_of!(Words, length)) as u32); // cmp rax, [rcx + length]
        let past_the_end = self.jump(When::NotBelow);
        self.with_word(&[0x4c, 0x8b, 0x81], (words + offset_of!(Words, start)) as u32); // mov r8, [rcx + start]
        self.code.bytes.extend([0x45, 0x8b, 0x04, 0x80]); // mov r8d, [r8 + 4 * rax]
        self.patch(past_the_end, self.code.bytes.len());
        self.with_slot(&[0x44, 0x89, 0x86], read.to); // mov [rsi + to], r8d
    }
}
