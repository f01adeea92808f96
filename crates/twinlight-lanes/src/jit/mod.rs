//! Compiles a program's steps to machine code.
//!
//! `steps` lays the code out, `segments` cuts kernels into loops and `registers` allocates registers, for any
//! [`Assembler`](assembler::Assembler). Each instruction set implements that trait, and has a line in its
//! architecture's [`INSTRUCTION_SETS`].
//!
//! All state is in the rows, the slots and a [`Shared`], so `executable` can enter the code at any step. It returns at
//! each step that needs the host or a lane at a time, and the machine takes that one.

#[cfg(any(target_arch = "aarch64", test))]
mod aarch64;
mod assembler;
mod executable;
mod registers;
mod segments;
mod steps;
#[cfg(any(target_arch = "x86_64", test))]
mod x86;

use std::sync::OnceLock;

use fearless_simd::Level;

use crate::host::{BATCH, Row};
use crate::ir::program::{Active, RowOp, Step, VECTOR};
#[cfg(target_arch = "aarch64")]
use aarch64::INSTRUCTION_SETS;
use executable::MachineCode;
pub(crate) use executable::Native;
#[cfg(target_arch = "x86_64")]
use x86::INSTRUCTION_SETS;

// Whatever bits are set, and even if none is, the one or two vectors that the code picks are within a row.
const _: () = assert!(BATCH == VECTOR * Active::BITS as usize && size_of::<Row>() >= 4 * (BATCH + 2 * VECTOR));

/// How many sources the code reads by itself.
const MAX_SOURCES: usize = 4;

struct InstructionSet {
    /// Whether the level proves that the CPU has all that the assembler uses.
    is_supported: fn(Level) -> bool,
    assemble: fn(&[Step], &[RowOp]) -> steps::Assembled,
}

/// A program's machine code for each instruction set, compiled when first needed. None of it is on the heap, whose use
/// a board counts.
#[derive(Debug, Default)]
pub(crate) struct CodeCache([OnceLock<Option<MachineCode>>; INSTRUCTION_SETS.len()]);

impl Clone for CodeCache {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// What the code reads and writes besides rows and slots.
#[repr(C)]
struct Shared {
    active: Active,
    iterations: u32,
    sources: [Words; MAX_SOURCES],
}

/// A slice with a known layout.
#[repr(C)]
#[derive(Clone, Copy)]
struct Words {
    start: *const u32,
    length: usize,
}
