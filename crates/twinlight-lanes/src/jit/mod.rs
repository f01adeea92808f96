//! Compiles a program's steps to machine code.
//!
//! `steps` lays the code out, `segments` cuts kernels into loops and `registers` allocates registers, for any
//! [`Assembler`](assembler::Assembler). Each instruction set implements that trait, and has a line in its
//! architecture's [`INSTRUCTION_SETS`].
//!
//! All state is in the rows, the slots and a [`Progress`], so the code can be entered at any step. It returns at each
//! step that needs the host or a lane at a time, and the machine takes that one.

mod assembler;
mod registers;
mod segments;
mod steps;
mod x86;

use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};

use fearless_simd::Level;
use memmap2::{Mmap, MmapMut};

use crate::host::{BATCH, Resources, Row};
use crate::interpret::Progress;
use crate::ir::program::{Active, Program, RowOp, Step, VECTOR};
use x86::INSTRUCTION_SETS;

// Whatever bits are set, and even if none is, the one or two vectors that the code picks are within a row.
const _: () = assert!(BATCH == VECTOR * Active::BITS as usize && size_of::<Row>() >= 4 * (BATCH + 2 * VECTOR));

/// How many sources the code reads by itself.
const MAX_SOURCES: usize = 4;

/// Takes the rows, the slots and the active vectors, and gives the step at which the machine goes on.
type Entry = unsafe extern "sysv64" fn(*mut Row, *mut u32, Active, *mut Shared) -> u32;

struct InstructionSet {
    /// Whether the level proves that the CPU has all that the assembler uses.
    is_supported: fn(Level) -> bool,
    assemble: fn(&[Step], &[RowOp]) -> steps::Assembled,
}

/// A program's machine code for each instruction set, compiled when first run. Clones of the program share it.
#[derive(Clone, Debug)]
pub(crate) struct CodeCache(Option<Arc<[OnceLock<Option<MachineCode>>; INSTRUCTION_SETS.len()]>>);

impl Default for CodeCache {
    fn default() -> Self {
        Self(Some(Arc::default()))
    }
}

impl CodeCache {
    /// For a program that is never compiled.
    pub(crate) fn disabled() -> Self {
        Self(None)
    }
}

#[derive(Debug)]
struct MachineCode {
    /// Never writable once it is executable.
    memory: Mmap,
    /// Where each step starts, unless it is left to the machine.
    entries: Vec<Option<u32>>,
    /// The program's index for each of [`Shared::sources`].
    sources: Vec<u32>,
    /// The code touches no row and no slot from these on.
    row_count: usize,
    slot_count: usize,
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

/// Machine code that is ready for one run.
pub(crate) struct Native<'a> {
    code: &'a MachineCode,
    shared: Shared,
    sources: PhantomData<&'a [u32]>,
}

fn compile(set: &InstructionSet, program: &Program) -> Option<MachineCode> {
    let steps::Assembled { code, entries, sources } = (set.assemble)(&program.code.steps, &program.code.operations);
    let assembler::Buffer { bytes, row_count, slot_count } = code;
    // Addresses and jumps have 31 bits.
    i32::try_from((row_count * size_of::<Row>()).max(slot_count * 4).max(bytes.len())).ok()?;
    let memory = MmapMut::map_anon(bytes.len()).and_then(|mut memory| {
        memory.copy_from_slice(&bytes);
        memory.make_exec()
    });
    let memory = memory.inspect_err(|error| log::debug!("no executable memory, so shaders are interpreted: {error}"));
    Some(MachineCode { memory: memory.ok()?, entries, sources, row_count, slot_count })
}

impl<'a> Native<'a> {
    /// `None` at a level that has no instruction set, and where the system refuses executable memory.
    #[inline]
    pub(crate) fn new(level: Level, program: &'a Program, resources: &'a dyn Resources) -> Option<Self> {
        let set = INSTRUCTION_SETS.iter().position(|set| (set.is_supported)(level))?;
        let code =
            program.compiled.0.as_ref()?[set].get_or_init(|| compile(&INSTRUCTION_SETS[set], program)).as_ref()?;
        let mut sources = [Words { start: std::ptr::null(), length: 0 }; MAX_SOURCES];
        for (words, &source) in sources.iter_mut().zip(&code.sources) {
            let slice = program.words(source, resources);
            *words = Words { start: slice.as_ptr(), length: slice.len() };
        }
        Some(Self { code, shared: Shared { active: 0, iterations: 0, sources }, sources: PhantomData })
    }

    /// Runs up to the next step that is left to the machine, or to the end.
    #[inline]
    #[expect(unsafe_code, reason = "calls generated code")]
    pub(crate) fn advance(&mut self, rows: &mut [Row], slots: &mut [u32], progress: &mut Progress) {
        let Some(&Some(entry)) = self.code.entries.get(progress.next) else { return };
        assert!(
            rows.len() >= self.code.row_count && slots.len() >= self.code.slot_count,
            "not prepared for this program"
        );
        let entry = self.code.memory[entry as usize..].as_ptr();
        self.shared.iterations = progress.iterations;
        // SAFETY: `entry` starts a step in executable memory, every step is a function of this signature, and `new`
        // saw that the CPU has its instructions. The code changes only caller-saved registers. It touches `shared`,
        // slots below `slot_count`, vectors within rows below `row_count`, and words of the sources, which are
        // borrowed for `'a`, after checking their index against the length.
        let next = unsafe {
            let entry = std::mem::transmute::<*const u8, Entry>(entry);
            entry(rows.as_mut_ptr(), slots.as_mut_ptr(), progress.active, &raw mut self.shared)
        };
        *progress = Progress { next: next as usize, active: self.shared.active, iterations: self.shared.iterations };
    }
}
