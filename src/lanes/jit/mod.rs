//! Compiles a program's steps to AVX2 machine code.
//!
//! All state is in the rows, the slots and a [`Progress`], so the code can be entered at any step. It returns at each
//! step that needs the host or a lane at a time, and the machine takes that one.

mod encode;
mod registers;
mod steps;

use std::marker::PhantomData;

use fearless_simd::{Avx2, Level};
use memmap2::{Mmap, MmapMut};

use super::host::{BATCH, Resources, Row};
use super::machine::Progress;
use super::program::{Active, Program, VECTOR};

// Whatever bits are set, and even if none is, the vector that the code picks is within a row.
const _: () = assert!(BATCH == VECTOR * Active::BITS as usize && size_of::<Row>() >= 4 * (BATCH + VECTOR));

/// How many sources the code reads by itself.
const MAX_SOURCES: usize = 4;

#[derive(Debug)]
pub(super) struct MachineCode {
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
    turns: u32,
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
pub(super) struct Native<'a> {
    code: &'a MachineCode,
    shared: Shared,
    sources: PhantomData<&'a [u32]>,
    _proof: Avx2,
}

fn compile(program: &Program) -> Option<MachineCode> {
    let steps::Compiled { assembler, entries, sources } = steps::compile(&program.code.steps, &program.code.operations);
    let (row_count, slot_count) = (assembler.row_count, assembler.slot_count);
    // Addresses and jumps have 31 bits.
    i32::try_from((row_count * size_of::<Row>()).max(slot_count * 4).max(assembler.bytes.len())).ok()?;
    let memory = MmapMut::map_anon(assembler.bytes.len()).and_then(|mut memory| {
        memory.copy_from_slice(&assembler.bytes);
        memory.make_exec()
    });
    let memory = memory.inspect_err(|error| log::debug!("no executable memory, so shaders are interpreted: {error}"));
    Some(MachineCode { memory: memory.ok()?, entries, sources, row_count, slot_count })
}

impl<'a> Native<'a> {
    /// `None` below AVX2, and where the system refuses executable memory.
    #[inline]
    pub(super) fn new(level: Level, program: &'a Program, resources: &'a dyn Resources) -> Option<Self> {
        let _proof = level.as_avx2()?;
        let code = program.compiled.get_or_init(|| compile(program)).as_ref()?;
        let mut sources = [Words { start: std::ptr::null(), length: 0 }; MAX_SOURCES];
        for (words, &source) in sources.iter_mut().zip(&code.sources) {
            let slice = program.words(source, resources);
            *words = Words { start: slice.as_ptr(), length: slice.len() };
        }
        Some(Self { code, shared: Shared { active: 0, turns: 0, sources }, sources: PhantomData, _proof })
    }

    /// Runs up to the next step that is left to the machine, or to the end.
    #[inline]
    #[expect(unsafe_code, reason = "calls generated code")]
    pub(super) fn advance(&mut self, rows: &mut [Row], slots: &mut [u32], progress: &mut Progress) {
        type Entry = unsafe extern "sysv64" fn(*mut Row, *mut u32, Active, *mut Shared) -> u32;
        let Some(&Some(entry)) = self.code.entries.get(progress.next) else { return };
        assert!(
            rows.len() >= self.code.row_count && slots.len() >= self.code.slot_count,
            "not prepared for this program"
        );
        let entry = self.code.memory[entry as usize..].as_ptr();
        self.shared.turns = progress.turns;
        // SAFETY: `entry` starts a step in executable memory, every step is a function of this signature, and the
        // CPU has the AVX2 and BMI1 that it uses. The code changes only caller-saved registers. It touches `shared`,
        // slots below `slot_count`, vectors within rows below `row_count`, and words of the sources, which are
        // borrowed for `'a`, after checking their index against the length.
        let next = unsafe {
            let entry = std::mem::transmute::<*const u8, Entry>(entry);
            entry(rows.as_mut_ptr(), slots.as_mut_ptr(), progress.active, &raw mut self.shared)
        };
        *progress = Progress { next: next as usize, active: self.shared.active, turns: self.shared.turns };
    }
}
