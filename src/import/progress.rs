//! Shows how far the load of a large model has come, if standard error is a terminal.

use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use super::file::ModelFile;

/// A smaller file is loaded before anyone wonders.
const LEAST_BYTES: u64 = 16 << 20;

/// Models load at the same time, and each gets a line.
static LINES: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Its line is cleared when it is dropped.
pub(super) struct Progress {
    bar: ProgressBar,
    name: String,
}

impl Progress {
    pub fn new(file: ModelFile<'_>) -> Self {
        let name = file.path.file_name().unwrap_or_default().display().to_string();
        let progress = Self { bar: ProgressBar::hidden().with_finish(ProgressFinish::AndClear), name };
        progress.enter("reading");
        progress.expect(file.open().map_or(0, |reader| reader.limit()));
        progress
    }

    /// Adds to the bytes that there are to read.
    pub fn expect(&self, bytes: u64) {
        let before = self.bar.length().unwrap_or(0);
        self.bar.set_length(before.saturating_add(bytes));
        if before < LEAST_BYTES && bytes >= LEAST_BYTES - before {
            let style = ProgressStyle::with_template("{spinner} {msg} {wide_bar} {bytes}/{total_bytes} {elapsed}");
            self.bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
            LINES.add(self.bar.clone()).enable_steady_tick(Duration::from_millis(100));
        }
    }

    pub fn enter(&self, stage: &str) {
        self.bar.set_message(format!("{stage} {}", self.name));
    }

    pub fn advance(&self, bytes: usize) {
        self.bar.inc(bytes as u64);
    }

    pub fn reach(&self, bytes: usize) {
        self.bar.set_position(bytes as u64);
    }

    /// Starts again from nothing, and follows the reader.
    pub fn follow<R: Read>(&self, reader: R) -> impl Read + use<R> {
        self.reach(0);
        self.bar.wrap_read(reader)
    }
}

/// Logs a warning without writing it into the middle of a bar.
pub(super) fn warn(path: &Path, message: impl std::fmt::Display) {
    LINES.suspend(|| log::warn!("{}: {message}", path.display()));
}
