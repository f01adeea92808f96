//! Keeps a command's words out of a file that it writes to standard output, as with `-o /dev/stdout`.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// If this output is standard output, results are printed to standard error from now on.
pub fn yield_to(output: impl AsRef<Path>) {
    IS_TAKEN.fetch_or(is_standard_output(output.as_ref()), Ordering::Relaxed);
}

pub fn is_taken() -> bool {
    IS_TAKEN.load(Ordering::Relaxed)
}

#[cfg(unix)]
fn is_standard_output(path: &Path) -> bool {
    use std::os::unix::fs::{FileTypeExt, MetadataExt};

    // A terminal or `/dev/null` has room for both.
    let identity = |path: &Path| {
        let file = path.metadata().ok().filter(|file| !file.file_type().is_char_device())?;
        Some((file.dev(), file.ino()))
    };
    identity(path).is_some_and(|own| identity(Path::new("/dev/stdout")) == Some(own))
}

#[cfg(not(unix))]
fn is_standard_output(_: &Path) -> bool {
    false
}
