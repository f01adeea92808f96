//! The threads that share out each stage.

use super::Error;

/// The calling thread, and with `std` a pool of helpers.
pub(super) struct Workers {
    #[cfg(feature = "std")]
    helpers: Option<rayon::ThreadPool>,
}

#[cfg(feature = "std")]
impl Workers {
    /// More threads than this only cost memory.
    const MOST: usize = 256;

    pub fn new(threads: Option<usize>) -> Result<Self, Error> {
        let threads = threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        let builder = rayon::ThreadPoolBuilder::new().thread_name(|index| format!("twinlight-{index}"));
        let helpers = (threads > 1).then(|| builder.num_threads(threads.min(Self::MOST) - 1).build());
        Ok(Self { helpers: helpers.transpose()? })
    }

    pub fn count(&self) -> usize {
        1 + self.helpers.as_ref().map_or(0, rayon::ThreadPool::current_num_threads)
    }

    /// Calls `work` on as many threads as there are jobs for, each with a state of its own. `work` takes jobs until
    /// none is left. The caller works too, so a short stage need not wait for a thread to wake.
    pub fn run<T: Send>(
        &self,
        states: &mut [T],
        job_count: usize,
        work: impl Fn(&mut T) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        let Some((own, others)) = states.split_first_mut() else { return Ok(()) };
        let Some(helpers) = self.helpers.as_ref().filter(|_| job_count > 1) else { return work(own) };
        let failure = std::sync::OnceLock::new();
        let attempt = |state: &mut T| {
            if let Err(error) = work(state) {
                failure.get_or_init(|| error);
            }
        };
        helpers.in_place_scope(|scope| {
            for state in others.iter_mut().take(job_count - 1) {
                scope.spawn(|_| attempt(state));
            }
            attempt(own);
        });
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

    pub fn run<T>(&self, states: &mut [T], _: usize, work: impl Fn(&mut T) -> Result<(), Error>) -> Result<(), Error> {
        states.first_mut().map_or(Ok(()), work)
    }
}
