//! The steps of AArch64 code that use no vector register. It keeps to what Linux, macOS and Windows ask of a function.
//!
//! The code gets the rows in `x0`, the slots in `x1`, the active vectors in `w2` and a [`Shared`] in `x3`. In a loop
//! over the vectors `w4` holds those that are left, and `x9` points at the current one in row 0. `x10` holds a far
//! address, and `x11` to `x13` are scratch.

#[cfg(test)]
mod disassembly;
mod neon;

use std::mem::offset_of;

use super::assembler::{Buffer, Control, Test};
#[cfg(target_arch = "aarch64")]
use super::{InstructionSet, steps::assemble};
use super::{Shared, Words};
use crate::host::LOOP_BUDGET;
use crate::ir::program::Read;

#[cfg(target_arch = "aarch64")]
pub(super) const INSTRUCTION_SETS: &[InstructionSet] =
    &[InstructionSet { is_supported: |level| level.as_neon().is_some(), assemble: assemble::<neon::Neon> }];

const ROWS: u8 = 0;
const SLOTS: u8 = 1;
const ACTIVE: u8 = 2;
const SHARED: u8 = 3;
const LEFT: u8 = 4;
const CURRENT: u8 = 9;
const FAR: u8 = 10;
const ZERO: u8 = 31;

/// A load or a store with an unsigned offset, and the bytes that it moves, which are the offset's unit.
#[derive(Clone, Copy)]
struct Transfer(u32, u32);

const LDR_W: Transfer = Transfer(0xb940_0000, 4);
const STR_W: Transfer = Transfer(0xb900_0000, 4);
const LDR_X: Transfer = Transfer(0xf940_0000, 8);

/// An unconditional jump, which reaches 128 MiB.
const B: u32 = 0x1400_0000;
// These reach 1 MiB, and so stay within a step.
const B_NE: u32 = 0x5400_0001;
const B_HS: u32 = 0x5400_0002;
const B_LS: u32 = 0x5400_0009;
const CBZ: u32 = 0x3400_0000;
const CBNZ: u32 = 0x3500_0000;

#[derive(Default)]
struct Aarch64 {
    code: Buffer,
}

impl Aarch64 {
    /// An instruction, from its `Rd`, `Rn` and `Rm` fields. One that it lacks is 0.
    fn emit(&mut self, opcode: u32, d: u8, n: u8, m: u8) {
        let word = opcode | u32::from(m) << 16 | u32::from(n) << 5 | u32::from(d);
        self.code.bytes.extend(word.to_le_bytes());
    }

    fn constant(&mut self, to: u8, word: u32) {
        self.emit(0x5280_0000 | (word & 0xffff) << 5, to, 0, 0); // movz
        if word > 0xffff {
            self.emit(0x72a0_0000 | (word >> 16) << 5, to, 0, 0); // movk, lsl 16
        }
    }

    fn transfer(&mut self, Transfer(opcode, unit): Transfer, register: u8, mut base: u8, mut offset: u32) {
        const MAX_IMMEDIATE: u32 = 0xfff;
        while offset / unit > MAX_IMMEDIATE {
            let pages = (offset >> 12).min(MAX_IMMEDIATE);
            self.emit(0x9140_0000 | pages << 10, FAR, base, 0); // add, lsl 12
            base = FAR;
            offset -= pages << 12;
        }
        self.emit(opcode | (offset / unit) << 10, register, base, 0);
    }

    fn with_slot(&mut self, transfer: Transfer, register: u8, slot: u32) {
        let offset = self.code.slot_offset(slot);
        self.transfer(transfer, register, SLOTS, offset);
    }

    fn with_shared(&mut self, transfer: Transfer, register: u8, offset: usize) {
        self.transfer(transfer, register, SHARED, offset as u32);
    }

    /// Gives what `patch` takes.
    fn jump(&mut self, opcode: u32, tested: u8) -> usize {
        self.emit(opcode, tested, 0, 0);
        self.position() - 4
    }

    fn land(&mut self, jump: usize) {
        self.patch(jump, self.code.bytes.len());
    }
}

impl Control for Aarch64 {
    fn buffer(&mut self) -> &mut Buffer {
        &mut self.code
    }

    fn jump_if(&mut self, test: Test, outcome: bool) -> usize {
        let tested = match test {
            Test::Active => ACTIVE,
            Test::Slot(slot) => {
                self.with_slot(LDR_W, 11, slot);
                11
            }
        };
        let otherwise = self.jump(if outcome { CBZ } else { CBNZ }, tested);
        let jump = self.jump(B, 0);
        self.land(otherwise);
        jump
    }

    fn patch(&mut self, jump: usize, destination: usize) {
        let bytes = &mut self.code.bytes.as_chunks_mut().0[jump / 4];
        let word = u32::from_le_bytes(*bytes);
        let distance = (destination / 4).wrapping_sub(jump / 4) as u32;
        let field = if word == B { distance & 0x3ff_ffff } else { (distance & 0x7_ffff) << 5 };
        *bytes = (word | field).to_le_bytes();
    }

    fn leave(&mut self, step: usize) {
        self.with_shared(STR_W, ACTIVE, offset_of!(Shared, active));
        self.constant(0, step as u32);
        self.emit(0xd65f_0000, 0, 30, 0); // ret
    }

    fn spend_iterations_or_leave(&mut self, iterations: u32, step: usize) {
        self.with_shared(LDR_W, 11, offset_of!(Shared, iterations));
        self.constant(12, iterations);
        self.emit(0x0b00_0000, 11, 11, 12); // add
        self.constant(12, LOOP_BUDGET);
        self.emit(0x6b00_0000, ZERO, 11, 12); // cmp
        let within_budget = self.jump(B_LS, 0);
        self.leave(step);
        self.land(within_budget);
        self.with_shared(STR_W, 11, offset_of!(Shared, iterations));
    }

    fn save_active(&mut self, slot: u32) {
        self.with_slot(STR_W, ACTIVE, slot);
    }

    fn restore_active(&mut self, slot: u32) {
        self.with_slot(LDR_W, ACTIVE, slot);
    }

    fn read_source(&mut self, source: usize, read: Read) {
        let words = offset_of!(Shared, sources) + source * size_of::<Words>();
        self.with_slot(LDR_W, 11, read.index);
        self.constant(12, read.offset);
        self.emit(0x8b00_0000, 11, 11, 12); // add, in 64 bits
        self.constant(13, 0);
        self.with_shared(LDR_X, 12, words + offset_of!(Words, length));
        self.emit(0xeb00_0000, ZERO, 11, 12); // cmp, in 64 bits
        let past_the_end = self.jump(B_HS, 0);
        self.with_shared(LDR_X, 12, words + offset_of!(Words, start));
        self.emit(0xb860_7800, 13, 12, 11); // ldr w13, [x12, x11, lsl 2]
        self.land(past_the_end);
        self.with_slot(STR_W, 13, read.to);
    }
}
