//! Keeps the GPU's copy of a thing for as long as frames use it.

use std::any::Any;
use std::hash::Hash;
use std::ops::Index;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use slotmap::SlotMap;

use super::Error;
use crate::memo::QuickMap;

/// How long a copy outlives its last use.
const LIFETIME: Duration = Duration::from_secs(10);

slotmap::new_key_type! {
    /// A place in a cache and the generation of what is there, so that it never finds a later tenant.
    pub(super) struct Handle;
}

pub(super) struct Cache<K, V> {
    handles: QuickMap<K, Handle>,
    entries: SlotMap<Handle, Entry<K, V>>,
}

struct Entry<K, V> {
    key: K,
    value: V,
    /// What this is a copy of. Once that is gone, no frame can ask for the copy again.
    original: Weak<dyn Any + Send + Sync>,
    last_use: Instant,
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self { handles: QuickMap::default(), entries: SlotMap::with_key() }
    }
}

impl<K: Copy + Eq + Hash, V> Cache<K, V> {
    /// Finds or makes the copy, and notes that it is in use.
    pub fn get<T: Any + Send + Sync>(
        &mut self,
        key: K,
        original: &Arc<T>,
        now: Instant,
        make: impl FnOnce() -> Result<V, Error>,
    ) -> Result<Handle, Error> {
        if let Some(&handle) = self.handles.get(&key) {
            self.entries[handle].last_use = now;
            return Ok(handle);
        }
        let original: Weak<T> = Arc::downgrade(original);
        let handle = self.entries.insert(Entry { key, value: make()?, original, last_use: now });
        self.handles.insert(key, handle);
        Ok(handle)
    }

    /// Drops the copies that are long unused or whose original is gone, showing each to `release` first.
    pub fn sweep(&mut self, now: Instant, mut release: impl FnMut(&V)) {
        self.entries.retain(|_, entry| {
            let is_kept = entry.original.strong_count() > 0 && now.duration_since(entry.last_use) < LIFETIME;
            if !is_kept {
                self.handles.remove(&entry.key);
                release(&entry.value);
            }
            is_kept
        });
    }
}

impl<K, V> Index<Handle> for Cache<K, V> {
    type Output = V;

    fn index(&self, handle: Handle) -> &V {
        &self.entries[handle].value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn swept(cache: &mut Cache<u8, u8>, now: Instant) -> Vec<u8> {
        let mut released = Vec::new();
        cache.sweep(now, |value| released.push(*value));
        released
    }

    #[test]
    fn a_copy_is_made_once_and_lasts_ten_seconds_past_its_last_use() {
        let mut cache = Cache::default();
        let original = Arc::new(());
        let start = Instant::now();
        let at = |seconds| start + Duration::from_secs(seconds);
        let handle = cache.get(1, &original, at(0), || Ok(7)).unwrap();
        assert_eq!(cache.get(1, &original, at(8), || Ok(8)).unwrap(), handle);
        assert_eq!((swept(&mut cache, at(17)), cache[handle]), (vec![], 7));
        assert_eq!(swept(&mut cache, at(18)), [7]);

        let next = cache.get(1, &original, at(19), || Ok(9)).unwrap();
        assert_eq!(cache[next], 9);
        assert!(!cache.entries.contains_key(handle), "a stale handle finds the next tenant");
    }

    #[test]
    fn a_copy_goes_with_its_original() {
        let mut cache = Cache::default();
        let now = Instant::now();
        cache.get(1, &Arc::new(()), now, || Ok(7)).unwrap();
        assert_eq!(swept(&mut cache, now), [7]);
    }
}
