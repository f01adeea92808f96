//! Remembers what was made, for many threads at once.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hash};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// For keys that are our own small numbers.
pub(crate) type QuickMap<K, V> = HashMap<K, V, BuildHasherDefault<rustc_hash::FxHasher>>;

pub(crate) struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    /// Threads that ask at the same time may each make the value, and all get the first. Waiting instead could
    /// deadlock, since a thread that is making one runs other threads' jobs meanwhile. Errors are not remembered.
    pub fn get_or_make<E>(&self, key: K, make: impl FnOnce() -> Result<V, E>) -> Result<V, E> {
        if let Some(known) = self.lock().get(&key) {
            return Ok(known.clone());
        }
        let made = make()?;
        Ok(self.lock().entry(key).or_insert(made).clone())
    }

    pub fn retain(&self, mut keep: impl FnMut(&K, &V) -> bool) {
        self.lock().retain(|key, value| keep(key, value));
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<K, V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}
