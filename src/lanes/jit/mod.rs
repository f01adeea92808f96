//! Compiles kernels to AVX2 machine code.

mod encode;
mod registers;
mod split;

use std::sync::OnceLock;

use fearless_simd::{Avx2, Level};
use memmap2::{Mmap, MmapMut};

use super::host::{BATCH, Row};
use super::program::{Active, Place, RowOp, VECTOR};
use encode::Assembler;

/// A program's kernels, compiled when they are first needed.
#[derive(Debug, Default)]
pub(super) struct Jit {
    kernels: Vec<Vec<RowOp>>,
    code: OnceLock<Option<Code>>,
}

#[derive(Debug)]
struct Code {
    /// Never writable once it is executable.
    memory: Mmap,
    entries: Vec<usize>,
    /// The code touches no row and no slot from these on.
    row_count: usize,
    slot_count: usize,
}

/// Machine code, with the proof that this CPU can run it.
#[derive(Clone, Copy)]
pub(super) struct Native<'a>(&'a Code, Avx2);

impl Jit {
    pub(super) fn new(kernels: Vec<Vec<RowOp>>) -> Self {
        Self { kernels, code: OnceLock::new() }
    }

    /// `None` below AVX2, and where the system refuses executable memory.
    #[inline]
    pub(super) fn native(&self, level: Level) -> Option<Native<'_>> {
        let proof = level.as_avx2()?;
        Some(Native(self.code.get_or_init(|| compile(&self.kernels)).as_ref()?, proof))
    }
}

fn compile(kernels: &[Vec<RowOp>]) -> Option<Code> {
    let (mut row_count, mut slot_count) = (0, 0);
    for operation in kernels.iter().flatten() {
        for &place in operation.reads().iter().chain([&Place::Row(operation.row)]) {
            match place {
                Place::Row(row) => row_count = row_count.max(row as usize + 1),
                Place::Slot(slot) => slot_count = slot_count.max(slot as usize + 1),
            }
        }
    }
    // Addresses are a base and 31 bits.
    i32::try_from(row_count.max(slot_count) * size_of::<Row>()).ok()?;

    let mut assembler = Assembler::default();
    let mut entries = Vec::new();
    for kernel in kernels {
        entries.push(assembler.begin_function());
        for piece in split::split(kernel) {
            registers::emit_loop(&mut assembler, &kernel[piece.clone()], piece.end);
        }
        assembler.end_function();
    }
    let memory = MmapMut::map_anon(assembler.bytes.len().max(1)).and_then(|mut memory| {
        memory[..assembler.bytes.len()].copy_from_slice(&assembler.bytes);
        memory.make_exec()
    });
    let memory = memory.inspect_err(|error| log::debug!("no executable memory, so shaders are interpreted: {error}"));
    Some(Code { memory: memory.ok()?, entries, row_count, slot_count })
}

impl Native<'_> {
    #[inline]
    #[expect(unsafe_code, reason = "calls generated code")]
    pub(super) fn run(self, kernel: usize, rows: &mut [Row], slots: &[u32], active: Active) {
        type Kernel = unsafe extern "sysv64" fn(rows: *mut Row, slots: *const u32, active: Active);
        let Self(code, _proof) = self;
        assert!(rows.len() >= code.row_count && slots.len() >= code.slot_count, "the program was not prepared");
        assert!(active != 0 && (active.ilog2() as usize) < BATCH / VECTOR);
        let entry = code.memory[code.entries[kernel]..].as_ptr();
        // SAFETY: `entry` starts a whole function of this signature in executable memory, and the CPU has the AVX2
        // and BMI1 that it uses. It changes only caller-saved registers and computes no address from data: it reads
        // slots below `slot_count`, and reads and writes the vectors that `active` names in rows below `row_count`.
        unsafe { std::mem::transmute::<*const u8, Kernel>(entry)(rows.as_mut_ptr(), slots.as_ptr(), active) }
    }
}
