//! The files that a command has read, or that its models name, which none of its outputs may replace.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::{canonical, real_place};

/// Real paths. Unset in a program that has not asked for the protection.
static INPUTS: OnceLock<Mutex<HashSet<PathBuf>>> = OnceLock::new();

/// From now on, no picture, animation, baked file or report replaces a file that this process reads, or that one
/// of its models names. The `twinlight` command starts with this. Accepting a stored picture and saving a
/// [`TextFile`](crate::document::TextFile) are meant to replace what was read, and still do.
pub fn protect_inputs() {
    INPUTS.get_or_init(Mutex::default);
}

pub(crate) fn note(path: &Path) {
    if let Some(inputs) = INPUTS.get() {
        let real = real_place(path);
        inputs.lock().unwrap_or_else(PoisonError::into_inner).insert(real);
    }
}

pub(super) fn check_unread(path: &Path) -> io::Result<()> {
    let is_read = |inputs: &Mutex<HashSet<PathBuf>>| {
        canonical(path).is_ok_and(|real| inputs.lock().unwrap_or_else(PoisonError::into_inner).contains(&real))
    };
    if INPUTS.get().is_some_and(is_read) {
        return Err(io::Error::other("it would replace one of the files that this command reads"));
    }
    Ok(())
}
