//! Runs the library without the GIL, on threads that a forked child can do without.
//!
//! A child has none of its parent's threads. So no call uses rayon's global pool, and `fork` waits until no call is
//! running, which leaves every lock free.

use std::cell::OnceCell;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use twinlight::frame::Frame;
use twinlight::{Error, Options, Purpose, Renderer, Shot};

/// As much as a main thread has, for hooks that nest deeply.
const STACK_BYTES: usize = 8 << 20;
const POLL: Duration = Duration::from_millis(1);

static IDLE: Mutex<Vec<Worker>> = Mutex::new(Vec::new());
static RUNNING: AtomicUsize = AtomicUsize::new(0);
static IS_FORKING: AtomicBool = AtomicBool::new(false);

type Warnings = Arc<Mutex<Vec<String>>>;

thread_local! {
    /// Those of the worker that this thread belongs to.
    static WARNINGS: OnceCell<Warnings> = const { OnceCell::new() };
}

/// Each call has one to itself: in a shared pool, a thread that holds a scene's lock could pick up a call that needs it.
struct Worker {
    pool: ThreadPool,
    workspace: Workspace,
    warnings: Warnings,
}

/// What drawing keeps from call to call.
#[derive(Default)]
pub struct Workspace {
    renderer: Option<(Options, Renderer)>,
    frame: Frame,
    shot: Shot,
}

impl Workspace {
    pub fn ready(&mut self, options: Options) -> Result<(&mut Renderer, &mut Frame, &mut Shot), Error> {
        let kept = self.renderer.take().filter(|(kept, _)| *kept == options);
        let renderer = kept.map_or_else(|| Renderer::new(&options, Purpose::Still), |(_, renderer)| Ok(renderer))?;
        Ok((&mut self.renderer.insert((options, renderer)).1, &mut self.frame, &mut self.shot))
    }
}

/// Does some work, and then raises its warnings and its error.
pub fn run<T: Send>(py: Python<'_>, work: impl FnOnce(&mut Workspace) -> Result<T, Error> + Send) -> PyResult<T> {
    let (result, warnings) = py.detach(|| {
        let _running = Running::start();
        start_logger();
        let idle = locked(&IDLE).pop();
        let mut worker = match idle.map_or_else(Worker::new, Ok) {
            Ok(worker) => worker,
            Err(error) => return (Err(error), Vec::new()),
        };
        let result = worker.pool.install(|| work(&mut worker.workspace));
        let warnings = std::mem::take(&mut *locked(&worker.warnings));
        locked(&IDLE).push(worker);
        (result, warnings)
    });
    for warning in warnings {
        py.import("twinlight._checks")?.call_method1("warn", (warning,))?;
    }
    result.map_err(|error| crate::Error::new_err(error.to_string()))
}

impl Worker {
    fn new() -> Result<Self, Error> {
        let warnings = Warnings::default();
        let shared = Arc::clone(&warnings);
        let attach = move |_| WARNINGS.with(|own| _ = own.set(Arc::clone(&shared)));
        let pool = ThreadPoolBuilder::new().stack_size(STACK_BYTES).start_handler(attach).build();
        Ok(Self { pool: pool.map_err(Error::other)?, workspace: Workspace::default(), warnings })
    }
}

/// Counts a call for as long as it lives.
struct Running;

impl Running {
    fn start() -> Self {
        loop {
            RUNNING.fetch_add(1, SeqCst);
            let running = Self;
            if !IS_FORKING.load(SeqCst) {
                return running;
            }
            drop(running);
            std::thread::sleep(POLL);
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        RUNNING.fetch_sub(1, SeqCst);
    }
}

#[pyfunction]
pub fn before_fork() {
    IS_FORKING.store(true, SeqCst);
    while RUNNING.load(SeqCst) > 0 {
        std::thread::sleep(POLL);
    }
}

#[pyfunction]
pub fn after_fork_in_parent() {
    IS_FORKING.store(false, SeqCst);
}

#[pyfunction]
pub fn after_fork_in_child() {
    // Dropping a pool would signal threads that are not there.
    std::mem::forget(std::mem::take(&mut *locked(&IDLE)));
    RUNNING.store(0, SeqCst);
    IS_FORKING.store(false, SeqCst);
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Logger;

/// Not at import, since the command has a logger of its own.
fn start_logger() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        if log::set_logger(&Logger).is_ok() {
            log::set_max_level(log::LevelFilter::Warn);
        }
    });
}

impl log::Log for Logger {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.target().starts_with("twinlight")
    }

    fn log(&self, record: &log::Record<'_>) {
        if self.enabled(record.metadata()) {
            WARNINGS.with(|own| own.get().into_iter().for_each(|own| locked(own).push(record.args().to_string())));
        }
    }

    fn flush(&self) {}
}
