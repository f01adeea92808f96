//! When the next frame is wanted. Any thread may say so.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::task::Wake;
use std::time::{Duration, Instant};

#[derive(Default)]
pub(super) struct Alarm {
    due: Mutex<Option<Instant>>,
    /// Rouses a window's loop from its wait.
    pub bell: OnceLock<Box<dyn Fn() + Send + Sync>>,
}

impl Alarm {
    /// An earlier time that is set already stays.
    pub fn set(&self, delay: Duration) {
        let (Some(time), mut due) = (Instant::now().checked_add(delay), self.lock()) else { return };
        if due.is_none_or(|due| time < due) {
            *due = Some(time);
            self.bell.get().inspect(|ring| ring());
        }
    }

    pub fn due(&self) -> Option<Instant> {
        *self.lock()
    }

    /// A frame begins. If it is early, the alarm still goes off.
    pub fn answer(&self) {
        self.lock().take_if(|due| *due <= Instant::now());
    }

    fn lock(&self) -> MutexGuard<'_, Option<Instant>> {
        self.due.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        self.set(Duration::ZERO);
    }
}
