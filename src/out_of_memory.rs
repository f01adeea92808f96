//! Ends the command with an error and status 2, in place of an abort, when the system refuses memory.
//!
//! An allocator cannot tell whether its caller can do without. So on Linux a refusal is passed on, for a caller that
//! can name the file at fault, and only the abort that otherwise follows is caught. Elsewhere it ends the run at once.
#![expect(unsafe_code, reason = "an allocator and a signal handler have no safe form")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{Cursor, Write};

const STATUS: i32 = 2;

/// A thread's stack does not come from the allocator, and std and rayon panic if it is refused.
pub fn catch_refused_threads() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let message = panic.payload_as_str().unwrap_or_default();
        if ["failed to spawn thread", "ThreadPoolBuildError"].iter().any(|words| message.contains(words)) {
            let error = "error: out of memory or threads: the system refused a thread; allow the process more\n";
            std::io::stderr().write_all(error.as_bytes()).ok();
            std::process::exit(STATUS);
        }
        report(panic);
    }));
}

/// The system's, with one test of each result.
pub struct Allocator;

// SAFETY: every call goes to `System` as it came, and its result is returned as it is.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        checked(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        checked(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract, and the block is `System`'s.
        checked(unsafe { System.realloc(block, layout, size) }, size)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract, and the block is `System`'s.
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn checked(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        refused(size);
    }
    block
}

#[cfg(target_os = "linux")]
#[cold]
fn refused(size: usize) {
    use std::sync::atomic::{AtomicUsize, Ordering};

    static SIZE: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn on_abort(_: libc::c_int) {
        with_message(SIZE.load(Ordering::Relaxed), |message| {
            // SAFETY: the slice is valid for its length, and a signal handler may make both calls.
            unsafe {
                libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
                libc::_exit(STATUS);
            }
        });
    }
    SIZE.store(size, Ordering::Relaxed);
    // SAFETY: the handler takes no lock and no memory.
    unsafe { libc::signal(libc::SIGABRT, on_abort as *const () as libc::sighandler_t) };
}

#[cfg(not(target_os = "linux"))]
#[cold]
fn refused(size: usize) {
    with_message(size, |message| _ = std::io::stderr().write_all(message));
    std::process::exit(STATUS);
}

/// The message is on the stack, since the heap has no room.
fn with_message(size: usize, say: impl FnOnce(&[u8])) {
    let mut message = Cursor::new([0; 256]);
    let mebibytes = size.div_ceil(1 << 20);
    let advice = "use a smaller picture, `shadow_size`, image or model, or allow the process more";
    writeln!(message, "error: out of memory: the system refused {mebibytes} MiB more; {advice}").ok();
    say(&message.get_ref()[..message.position() as usize]);
}
