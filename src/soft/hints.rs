//! Hints to the CPU and the compiler, which change no result.

/// Asks for memory ahead of its use, where the CPU cannot foresee the order.
#[inline(always)]
pub(super) fn prefetch<T>(values: &[T]) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of_val(values)).step_by(64) {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 CPU has SSE, and a prefetch neither reads nor faults.
        #[expect(unsafe_code, reason = "there is no safe prefetch")]
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(values.as_ptr().cast::<i8>().wrapping_add(offset));
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = values;
}

/// Makes the compiler align the caller's stack frame. It otherwise spills vectors across cache lines and, in some
/// runs, across a page, which costs a tenth of a frame.
#[inline(always)]
pub(super) fn align_stack() {
    #[repr(align(64))]
    struct Aligned(#[expect(dead_code, reason = "only its place matters")] u8);
    core::hint::black_box(&core::mem::MaybeUninit::<Aligned>::uninit());
}
