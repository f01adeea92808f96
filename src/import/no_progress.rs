//! Stands in for `progress.rs` in a build with no command line, whose terminal is its app's.

use std::io::Read;
use std::path::Path;

use super::ModelFile;

pub(super) struct Progress;

impl Progress {
    pub fn new(_: ModelFile<'_>) -> Self {
        Self
    }

    pub fn expect(&self, _: u64) {}

    pub fn enter(&self, _: &str) {}

    pub fn advance(&self, _: usize) {}

    pub fn reach(&self, _: usize) {}

    pub fn follow<R: Read>(&self, reader: R) -> R {
        reader
    }
}

pub(super) fn warn(path: &Path, message: impl std::fmt::Display) {
    log::warn!("{}: {message}", path.display());
}
