//! Puts generated code in executable memory, and calls it. All of the crate's `unsafe` is here.

use std::marker::PhantomData;

use fearless_simd::Level;

use super::{INSTRUCTION_SETS, InstructionSet, MAX_SOURCES, Shared, Words, assembler, steps};
use crate::host::{Resources, Row};
use crate::interpret::Progress;
use crate::ir::program::{Active, Program};

/// The bytes that an address or a jump may span, in every instruction set.
const REACH: usize = 1 << 27;

const NO_ENTRY: u32 = u32::MAX;
/// The code starts on a cache line.
const CODE_ALIGNMENT: usize = 64;

/// Takes the rows, the slots and the active vectors, and gives the step at which the machine goes on.
#[cfg(target_arch = "x86_64")]
type Entry = unsafe extern "sysv64" fn(*mut Row, *mut u32, Active, *mut Shared) -> u32;
#[cfg(target_arch = "aarch64")]
type Entry = unsafe extern "C" fn(*mut Row, *mut u32, Active, *mut Shared) -> u32;

#[derive(Debug)]
pub(super) struct MachineCode {
    /// First a word for each step: where it starts, or [`NO_ENTRY`] if it is left to the machine.
    memory: memory::Memory,
    step_count: usize,
    /// The program's index for each of [`Shared::sources`].
    sources: [Option<u32>; MAX_SOURCES],
    /// The code touches no row and no slot from these on.
    row_count: usize,
    slot_count: usize,
}

/// Machine code that is ready for one run.
pub(crate) struct Native<'a> {
    code: &'a MachineCode,
    shared: Shared,
    sources: PhantomData<&'a [u32]>,
}

fn compile(set: &InstructionSet, program: &Program) -> Option<MachineCode> {
    if !steps::can_assemble(&program.code.steps, &program.code.operations) {
        return None;
    }
    let steps::Assembled { code, entries, sources } = (set.assemble)(&program.code.steps, &program.code.operations);
    let assembler::Buffer { bytes, row_count, slot_count } = code;
    if (row_count * size_of::<Row>()).max(slot_count * 4).max(bytes.len()) >= REACH {
        return None;
    }
    let table_size = size_of::<u32>() * entries.len();
    let start = table_size.next_multiple_of(CODE_ALIGNMENT);
    let entries = entries.iter().map(|entry| entry.map_or(NO_ENTRY, |offset| start as u32 + offset));
    let mut image = Vec::from_iter(entries.flat_map(u32::to_ne_bytes));
    image.resize(start, 0);
    image.extend(bytes);
    let memory = memory::map(&image);
    let memory =
        memory.inspect_err(|error| log::debug!("no executable memory, so shaders are interpreted: {error}")).ok()?;
    #[cfg(target_arch = "aarch64")]
    flush_instruction_cache(&memory)?;
    let sources = std::array::from_fn(|index| sources.get(index).copied());
    Some(MachineCode { memory, step_count: program.code.steps.len(), sources, row_count, slot_count })
}

/// On ARM, instructions are not fetched through the cache that they were written to.
#[cfg(target_arch = "aarch64")]
#[expect(unsafe_code, reason = "maintains the caches")]
fn flush_instruction_cache(code: &[u8]) -> Option<()> {
    let range = code.as_ptr_range();
    // SAFETY: the range is mapped and readable, and its bytes do not change.
    unsafe { clear_cache::clear_cache(range.start, range.end) }.then_some(())
}

/// A core that did not itself flush the cache must drop what it has fetched ahead, before it runs new code.
#[cfg(target_arch = "aarch64")]
#[expect(unsafe_code, reason = "an instruction barrier")]
fn flush_pipeline() {
    // SAFETY: `isb` changes no register and no memory.
    unsafe { std::arch::asm!("isb", options(nostack, preserves_flags)) };
}

#[inline]
fn machine_code(level: Level, program: &Program) -> Option<&MachineCode> {
    let set = INSTRUCTION_SETS.iter().position(|set| (set.is_supported)(level))?;
    program.compiled.0[set].get_or_init(|| compile(&INSTRUCTION_SETS[set], program)).as_ref()
}

impl<'a> Native<'a> {
    /// Compiles a program for this CPU now, so that its first run allocates nothing.
    pub(crate) fn prepare(program: &Program) {
        machine_code(Level::new(), program);
    }

    /// `None` at a level that has no instruction set, where the system refuses executable memory, and for nonsense.
    #[inline]
    pub(crate) fn new(level: Level, program: &'a Program, resources: &'a dyn Resources) -> Option<Self> {
        let code = machine_code(level, program)?;
        #[cfg(target_arch = "aarch64")]
        flush_pipeline();
        let mut sources = [Words { start: std::ptr::null(), length: 0 }; MAX_SOURCES];
        for (words, &source) in sources.iter_mut().zip(code.sources.iter().flatten()) {
            let slice = program.words(source, resources);
            *words = Words { start: slice.as_ptr(), length: slice.len() };
        }
        Some(Self { code, shared: Shared { active: 0, iterations: 0, sources }, sources: PhantomData })
    }

    /// Runs up to the next step that is left to the machine, or to the end.
    #[inline]
    #[expect(unsafe_code, reason = "calls generated code")]
    pub(crate) fn advance(&mut self, rows: &mut [Row], slots: &mut [u32], progress: &mut Progress) {
        let entries = &self.code.memory.as_chunks().0[..self.code.step_count];
        let entry = entries.get(progress.next).map_or(NO_ENTRY, |&entry| u32::from_ne_bytes(entry));
        if entry == NO_ENTRY {
            return;
        }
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

#[cfg(not(all(target_arch = "aarch64", target_os = "macos")))]
mod memory {
    pub(super) use memmap2::Mmap as Memory;

    /// The pages are never writable once they are executable.
    pub(super) fn map(code: &[u8]) -> std::io::Result<Memory> {
        let mut memory = memmap2::MmapMut::map_anon(code.len())?;
        memory.copy_from_slice(code);
        memory.make_exec()
    }
}

/// Apple silicon asks for `MAP_JIT`, whose pages each thread may either write or run.
#[cfg(all(target_arch = "aarch64", target_os = "macos"))]
#[expect(unsafe_code, reason = "maps memory in a way that memmap2 cannot")]
mod memory {
    use libc::{MAP_ANON, MAP_JIT, MAP_PRIVATE, PROT_EXEC, PROT_READ, PROT_WRITE};

    #[derive(Debug)]
    pub(super) struct Memory {
        /// With its provenance exposed.
        address: usize,
        length: usize,
    }

    pub(super) fn map(code: &[u8]) -> std::io::Result<Memory> {
        let length = code.len();
        let protection = PROT_READ | PROT_WRITE | PROT_EXEC;
        // SAFETY: the system picks an unused address, and the copy fills just what it mapped. No generated code runs
        // on this thread while the thread may write.
        unsafe {
            let start = libc::mmap(std::ptr::null_mut(), length, protection, MAP_PRIVATE | MAP_ANON | MAP_JIT, -1, 0);
            if start == libc::MAP_FAILED {
                return Err(std::io::Error::last_os_error());
            }
            libc::pthread_jit_write_protect_np(0);
            std::ptr::copy_nonoverlapping(code.as_ptr(), start.cast(), length);
            libc::pthread_jit_write_protect_np(1);
            Ok(Memory { address: start.expose_provenance(), length })
        }
    }

    impl std::ops::Deref for Memory {
        type Target = [u8];

        fn deref(&self) -> &[u8] {
            // SAFETY: `map` filled these bytes, which stay mapped and unchanged until `drop`.
            unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(self.address), self.length) }
        }
    }

    impl Drop for Memory {
        fn drop(&mut self) {
            // SAFETY: this owns the mapping, and nothing borrows it any more.
            unsafe { libc::munmap(std::ptr::with_exposed_provenance_mut(self.address), self.length) };
        }
    }
}
