//! Messages on standard error.

use std::cell::RefCell;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use log::{Level, LevelFilter, Log, Metadata, Record};

static IS_QUIET: AtomicBool = AtomicBool::new(false);
/// For the threads that have none of their own.
static COMMON: Mutex<Option<Collector>> = Mutex::new(None);

thread_local! {
    static ATTACHED: RefCell<Option<Collector>> = const { RefCell::new(None) };
}

/// Gathers warnings.
#[derive(Clone, Default)]
pub struct Collector {
    warnings: Arc<Mutex<Vec<String>>>,
    /// Whether printing them is left to its owner.
    holds_back: bool,
}

struct Logger {
    is_verbose: bool,
}

pub fn start(is_verbose: bool) {
    if log::set_logger(if is_verbose { &Logger { is_verbose: true } } else { &Logger { is_verbose: false } }).is_ok() {
        log::set_max_level(if is_verbose { LevelFilter::Debug } else { LevelFilter::Info });
    }
}

/// Whether only errors are printed from now on.
pub fn set_quiet(is_quiet: bool) {
    IS_QUIET.store(is_quiet, Ordering::Relaxed);
}

pub fn is_quiet() -> bool {
    IS_QUIET.load(Ordering::Relaxed)
}

/// Does some work, and gives the warnings that it printed as well.
pub fn collect<T>(work: impl FnOnce() -> T) -> (T, Vec<String>) {
    let collector = Collector::default();
    *locked(&COMMON) = Some(collector.clone());
    let result = work();
    *locked(&COMMON) = None;
    (result, collector.take())
}

/// What this thread's collector holds so far.
pub fn collected() -> Vec<String> {
    Collector::current().map(|collector| locked(&collector.warnings).clone()).unwrap_or_default()
}

impl Collector {
    pub fn holding_back() -> Self {
        Self { holds_back: true, ..Self::default() }
    }

    /// Takes this thread's warnings from now on.
    pub fn attach(&self) {
        ATTACHED.set(Some(self.clone()));
    }

    /// Sorted, as threads give them in any order.
    pub fn take(&self) -> Vec<String> {
        let mut warnings = std::mem::take(&mut *locked(&self.warnings));
        warnings.sort();
        warnings
    }

    fn current() -> Option<Self> {
        ATTACHED.with_borrow(Clone::clone).or_else(|| locked(&COMMON).clone())
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The studio starts two renderers, which would each say what draws.
fn repeats_last_note(note: &str) -> bool {
    static LAST: Mutex<String> = Mutex::new(String::new());
    let last = std::mem::replace(&mut *locked(&LAST), note.to_owned());
    last.starts_with(note.trim_end())
}

fn is_ours(metadata: &Metadata<'_>) -> bool {
    metadata.target().starts_with("twinlight")
}

impl Log for Logger {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        // wgpu says only at the debug level why a back end did not start, or an adapter was passed over.
        let is_of_use = metadata.level() <= Level::Info || metadata.target() == "wgpu_core::instance";
        is_ours(metadata) || self.is_verbose && is_of_use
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
        let collector = (prefix == "warning").then(Collector::current).flatten();
        if let Some(collector) = &collector {
            locked(&collector.warnings).push(record.args().to_string());
        }
        if collector.is_some_and(|collector| collector.holds_back) || is_quiet() && prefix != "error" {
            return;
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
