//! Messages on standard error.

use std::io::{self, Write};

use log::{Level, LevelFilter, Log, Metadata, Record};

struct Logger {
    is_verbose: bool,
}

pub fn start(is_verbose: bool) {
    if log::set_logger(if is_verbose { &Logger { is_verbose: true } } else { &Logger { is_verbose: false } }).is_ok() {
        log::set_max_level(if is_verbose { LevelFilter::Debug } else { LevelFilter::Info });
    }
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
        let line = super::printable(&format!("{prefix}: {}\n", record.args()));
        // If standard error is closed, there is nowhere left to say so.
        io::stderr().write_all(line.as_bytes()).ok();
    }

    fn flush(&self) {}
}
