//! Messages on standard error.

use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use log::{Level, LevelFilter, Log, Metadata, Record};

struct Logger {
    is_verbose: bool,
}

pub fn start(is_verbose: bool) {
    if log::set_logger(if is_verbose { &Logger { is_verbose: true } } else { &Logger { is_verbose: false } }).is_ok() {
        log::set_max_level(if is_verbose { LevelFilter::Debug } else { LevelFilter::Info });
    }
}

/// From now on, warnings are kept for a report as well.
pub fn keep_warnings() {
    *kept() = Some(Vec::new());
}

/// Sorted, as threads give them in any order.
pub fn kept_warnings() -> Vec<String> {
    let mut warnings = kept().take().unwrap_or_default();
    warnings.sort();
    warnings
}

fn kept() -> MutexGuard<'static, Option<Vec<String>>> {
    static KEPT: Mutex<Option<Vec<String>>> = Mutex::new(None);
    KEPT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The studio starts two renderers, which would each say what draws.
fn repeats_last_note(note: &str) -> bool {
    static LAST: Mutex<String> = Mutex::new(String::new());
    let last = std::mem::replace(&mut *LAST.lock().unwrap_or_else(PoisonError::into_inner), note.to_owned());
    last.starts_with(note.trim_end())
}

fn is_ours(metadata: &Metadata<'_>) -> bool {
    metadata.target().starts_with("twinlight")
}

impl Log for Logger {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        is_ours(metadata) || (self.is_verbose && metadata.level() <= Level::Info)
    }

    fn log(&self, record: &Record<'_>) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let prefix = match record.level() {
            _ if !is_ours(record.metadata()) => record.target(),
            Level::Error => "error",
            Level::Warn => "warning",
            _ => "note",
        };
        if let Some(warnings) = kept().as_mut().filter(|_| prefix == "warning") {
            warnings.push(record.args().to_string());
        }
        let line = super::printable(&format!("{prefix}: {}\n", record.args()));
        if prefix == "note" && repeats_last_note(&line) {
            return;
        }
        // If standard error is closed, there is nowhere left to say so.
        io::stderr().write_all(line.as_bytes()).ok();
    }

    fn flush(&self) {}
}
