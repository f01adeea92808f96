//! The heap, and what a frame costs in instructions and memory.

use core::alloc::{GlobalAlloc, Layout};
use core::fmt;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

use cortex_m::peripheral::SYST;
use cortex_m::peripheral::syst::SystClkSource;
use embedded_alloc::LlffHeap;

/// Enough for shadow maps and post effects.
const HEAP_SIZE: usize = 3 << 20;
/// The clock runs at 25 MHz, and QEMU is told to take a nanosecond for each instruction.
const INSTRUCTIONS_PER_TICK: u64 = 40;
const TICKS_PER_TURN: u32 = 1 << 24;

#[global_allocator]
static HEAP: Heap = Heap { inner: LlffHeap::empty(), allocations: AtomicUsize::new(0), peak: AtomicUsize::new(0) };
static TURNS: AtomicUsize = AtomicUsize::new(0);

struct Heap {
    inner: LlffHeap,
    allocations: AtomicUsize,
    peak: AtomicUsize,
}

// SAFETY: every call is passed on as it is.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let block = unsafe { self.inner.alloc(layout) };
        self.allocations.fetch_add(1, Relaxed);
        self.peak.fetch_max(self.inner.used(), Relaxed);
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { self.inner.dealloc(block, layout) }
    }
}

#[cortex_m_rt::exception]
fn SysTick() {
    TURNS.fetch_add(1, Relaxed);
}

pub fn start() {
    let heap = &HEAP.inner;
    // SAFETY: this runs once, before anything is allocated.
    unsafe {
        embedded_alloc::init!(heap, HEAP_SIZE);
    }
    let mut clock = cortex_m::Peripherals::take().expect("it is started once").SYST;
    clock.set_clock_source(SystClkSource::Core);
    clock.set_reload(TICKS_PER_TURN - 1);
    clock.clear_current();
    clock.enable_interrupt();
    clock.enable_counter();
}

pub struct Cost {
    instructions: u64,
    allocations: usize,
    /// The most that was in use since the last measurement, setting up included.
    heap: usize,
    /// The most since the reset.
    stack: usize,
}

pub fn measure<E>(work: impl FnOnce() -> Result<(), E>) -> Result<Cost, E> {
    let start = ticks();
    let allocations = HEAP.allocations.load(Relaxed);
    work()?;
    Ok(Cost {
        instructions: (ticks() - start) * INSTRUCTIONS_PER_TICK,
        allocations: HEAP.allocations.load(Relaxed) - allocations,
        heap: HEAP.peak.swap(0, Relaxed),
        stack: stack_used(),
    })
}

fn ticks() -> u64 {
    u64::from(TICKS_PER_TURN) * (TURNS.load(Relaxed) as u64 + 1) - u64::from(SYST::get_current())
}

/// The start-up code paints the stack, so the lowest word that has changed is as deep as it has been.
fn stack_used() -> usize {
    unsafe extern "C" {
        static _stack_end: u32;
        static _stack_start: u32;
    }
    let mut word = &raw const _stack_end;
    let top = &raw const _stack_start;
    // SAFETY: the stack lies between these two, and the words in use are not all paint.
    while unsafe { word.read_volatile() } == cortex_m_rt::STACK_PAINT_VALUE {
        word = word.wrapping_add(1);
    }
    top.addr() - word.addr()
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { instructions, allocations, heap, stack } = self;
        write!(f, "instructions={instructions} allocations={allocations} heap={heap} stack={stack}")
    }
}
