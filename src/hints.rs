//! Hints to the CPU, the compiler and the system, which change no result.

use alloc::vec::Vec;

use fearless_simd::Level;

/// The widest vectors that the CPU has.
pub(crate) fn best_simd_level() -> Level {
    Level::try_detect().unwrap_or(Level::baseline())
}

/// Asks for memory ahead of its use, where the CPU cannot foresee the order.
#[inline(always)]
pub(crate) fn prefetch<T>(values: &[T]) {
    for offset in (0..size_of_val(values)).step_by(CACHE_LINE) {
        prefetch_line(values.as_ptr().addr() + offset);
    }
}

pub(crate) const CACHE_LINE: usize = 64;

/// Any address will do.
#[inline(always)]
pub(crate) fn prefetch_line(address: usize) {
    #[cfg(target_arch = "x86_64")]
    {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 CPU has SSE, and a prefetch neither reads nor faults.
        #[expect(unsafe_code, reason = "there is no safe prefetch")]
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(core::ptr::without_provenance(address));
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Makes the compiler align the caller's stack frame. It otherwise spills vectors across cache lines and, in some
/// runs, across a page, which costs a tenth of a frame.
#[inline(always)]
pub(crate) fn align_stack() {
    #[repr(align(64))]
    struct Aligned(#[expect(dead_code, reason = "only its place matters")] u8);
    core::hint::black_box(&core::mem::MaybeUninit::<Aligned>::uninit());
}

/// Zeroes that will be read all over. Large pages make fewer misses in the address cache, and fewer page faults.
///
/// An error is the number of bytes that the system refused.
pub(crate) fn try_zeroed_on_large_pages<T: bytemuck::Zeroable>(count: usize) -> Result<Vec<T>, usize> {
    let values = bytemuck::try_zeroed_vec(count).map_err(|()| count.saturating_mul(size_of::<T>()))?;
    advise_large_pages(&values);
    Ok(values)
}

/// The same where a refusal may end the program.
pub(crate) fn zeroed_on_large_pages(count: usize) -> Vec<u32> {
    let words = alloc::vec![0; count];
    advise_large_pages(&words);
    words
}

/// For memory that has not been touched yet.
pub(crate) fn advise_large_pages<T>(values: &[T]) {
    #[cfg(not(all(feature = "std", target_os = "linux")))]
    let _ = values;
    #[cfg(all(feature = "std", target_os = "linux"))]
    {
        const LARGE_PAGE: usize = 2 << 20;
        let bytes = values.as_ptr_range();
        let first = bytes.start.addr().next_multiple_of(LARGE_PAGE);
        let end = bytes.end.addr() / LARGE_PAGE * LARGE_PAGE;
        if first < end {
            // SAFETY: the range lies within the slice, and this advice does not change what memory holds.
            #[expect(unsafe_code, reason = "there is no safe way to give advice on a vector")]
            unsafe {
                libc::madvise(bytes.start.with_addr(first).cast_mut().cast(), end - first, libc::MADV_HUGEPAGE);
            }
        }
    }
}
