//! The threads that share out each stage.

use super::Error;
#[cfg(feature = "std")]
use super::helpers::Helpers;

/// The calling thread, and with `std` some helpers.
pub(crate) struct Workers {
    #[cfg(feature = "std")]
    helpers: Option<Helpers>,
}

#[cfg(feature = "std")]
impl Workers {
    /// More threads than this only cost memory.
    pub const MOST: usize = 1024;

    pub fn new(threads: Option<usize>) -> Result<Self, Error> {
        let threads = threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        Ok(Self { helpers: (threads > 1).then(|| Helpers::new(threads.min(Self::MOST) - 1)).transpose()? })
    }

    pub fn count(&self) -> usize {
        1 + self.helpers.as_ref().map_or(0, Helpers::count)
    }

    /// Calls `work` once on each thread that is ready in time.
    pub fn share(&mut self, work: &(dyn Fn() + Sync)) {
        match &mut self.helpers {
            Some(helpers) => helpers.join(Self::MOST, work, work),
            None => work(),
        }
    }

    /// Calls `work` on up to as many threads as there are jobs, each with a state of its own. `work` takes jobs until
    /// none is left.
    pub fn run<T: Send>(
        &mut self,
        states: &mut [T],
        job_count: usize,
        work: impl Fn(&mut T) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        let Some((own, others)) = states.split_first_mut() else { return Ok(()) };
        let Some(helpers) = self.helpers.as_mut().filter(|_| job_count > 1) else { return work(own) };
        let others = std::sync::Mutex::new(others.iter_mut());
        let failure = std::sync::OnceLock::new();
        let attempt = |state: Option<&mut T>| {
            if let Some(Err(error)) = state.map(&work) {
                failure.get_or_init(|| error);
            }
        };
        let next_state = || others.lock().ok()?.next();
        helpers.join(job_count - 1, &|| attempt(next_state()), || attempt(Some(own)));
        failure.into_inner().map_or(Ok(()), Err)
    }
}

#[cfg(not(feature = "std"))]
impl Workers {
    pub fn new(_threads: Option<usize>) -> Result<Self, Error> {
        Ok(Self {})
    }

    pub fn count(&self) -> usize {
        1
    }

    pub fn share(&mut self, work: &(dyn Fn() + Sync)) {
        work();
    }

    pub fn run<T>(
        &mut self,
        states: &mut [T],
        _: usize,
        work: impl Fn(&mut T) -> Result<(), Error>,
    ) -> Result<(), Error> {
        states.first_mut().map_or(Ok(()), work)
    }
}
