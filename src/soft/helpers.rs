//! Lends a stage's work to rayon's threads without waking them or allocating each time.
//!
//! A stage may last 50 microseconds, which is what it costs to wake a thread. So a helper stays awake for a moment
//! after its work and watches for more, and the caller never waits for one that has not started.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, PoisonError, RwLock, TryLockError};
use std::time::{Duration, Instant};

/// How long a thread with nothing to do stays awake.
const PATIENCE: Duration = Duration::from_millis(1);

type Work<'a> = &'a (dyn Fn() + Sync);

pub(super) struct Helpers {
    pool: rayon::ThreadPool,
    mailbox: Arc<Mailbox>,
}

#[derive(Default)]
struct Mailbox {
    /// A helper holds the lock for as long as it uses the work.
    work: RwLock<Option<Work<'static>>>,
    /// How many times work has been posted.
    posts: AtomicUsize,
    awake: AtomicUsize,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Helpers {
    pub fn new(count: usize) -> Result<Self, rayon::ThreadPoolBuildError> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).thread_name(|index| format!("twinlight-{index}"));
        Ok(Self { pool: pool.build()?, mailbox: Arc::default() })
    }

    pub fn count(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// Runs `own` here, while helpers that arrive in time each run `shared` once. Returns when all have finished.
    pub fn join(&mut self, wanted: usize, shared: Work<'_>, own: impl FnOnce()) {
        // SAFETY: only the lifetime changes. The reference is reached only under the lock's read guard, and `posted`
        // takes the write guard and removes it before this function returns or unwinds.
        #[expect(unsafe_code, reason = "rayon's scopes allocate, and wait for threads that have not woken yet")]
        let shared = unsafe { std::mem::transmute::<Work<'_>, Work<'static>>(shared) };
        let posted = Posted(&self.mailbox);
        self.mailbox.replace_work(Some(shared));
        self.mailbox.posts.fetch_add(1, SeqCst);
        for _ in self.mailbox.awake.load(SeqCst)..wanted.min(self.count()) {
            let mailbox = Arc::clone(&self.mailbox);
            mailbox.awake.fetch_add(1, SeqCst);
            self.pool.spawn(move || mailbox.watch());
        }
        own();
        drop(posted);
        if let Some(panic) = self.mailbox.panic.lock().unwrap_or_else(PoisonError::into_inner).take() {
            resume_unwind(panic);
        }
    }
}

struct Posted<'a>(&'a Mailbox);

impl Drop for Posted<'_> {
    fn drop(&mut self) {
        self.0.replace_work(None);
    }
}

impl Mailbox {
    /// Waits until no helper uses the old work.
    fn replace_work(&self, work: Option<Work<'static>>) {
        let start = Instant::now();
        while matches!(self.work.try_write(), Err(TryLockError::WouldBlock)) && start.elapsed() < PATIENCE {
            std::thread::yield_now();
        }
        *self.work.write().unwrap_or_else(PoisonError::into_inner) = work;
    }

    fn watch(&self) {
        let mut seen = 0;
        let mut idle_since = Instant::now();
        loop {
            let posts = self.posts.load(SeqCst);
            if posts != seen {
                let guard = self.work.read().unwrap_or_else(PoisonError::into_inner);
                if let Some(work) = *guard
                    && let Err(panic) = catch_unwind(AssertUnwindSafe(work))
                {
                    *self.panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(panic);
                }
                seen = posts;
                idle_since = Instant::now();
            } else if idle_since.elapsed() < PATIENCE {
                std::thread::yield_now();
            } else {
                self.awake.fetch_sub(1, SeqCst);
                // Work that was posted just now counted on this helper.
                if self.posts.load(SeqCst) == seen {
                    return;
                }
                self.awake.fetch_add(1, SeqCst);
            }
        }
    }
}
