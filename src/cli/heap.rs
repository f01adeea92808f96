//! Trims the heap, which is the command's own to trim and never the library's.

/// Hands back what loading has freed. glibc otherwise keeps it for each thread that decoded an image.
pub fn release_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    rayon::spawn_broadcast(|_| {
        // Trimming leaves the free end of a thread's own heap. So that is first covered with blocks, untouched and too
        // small to be mapped apart, and only the last is kept meanwhile.
        let [blocks @ .., _last] = core::hint::black_box([(); 128].map(|()| Vec::<u8>::with_capacity(120 << 10)));
        drop(blocks);
        // SAFETY: the call has no conditions, and touches only memory that is free.
        #[expect(unsafe_code, reason = "there is no safe way to ask")]
        unsafe {
            libc::malloc_trim(0);
        }
    });
}
