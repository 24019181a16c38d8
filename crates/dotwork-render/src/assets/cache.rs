//! A cache of shared values, which are evicted some time after their last use.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

pub struct Cache<K, V: ?Sized> {
    /// Each value, and whether it was in use at any time since the last sweep.
    entries: HashMap<K, (Arc<V>, bool)>,
}

impl<K, V: ?Sized> Default for Cache<K, V> {
    fn default() -> Self {
        Self { entries: HashMap::new() }
    }
}

impl<K: Eq + Hash, V: ?Sized> Cache<K, V> {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn get(&mut self, key: &K) -> Option<Arc<V>> {
        let (value, was_used) = self.entries.get_mut(key)?;
        *was_used = true;
        Some(Arc::clone(value))
    }

    pub fn get_or(&mut self, key: K, make: impl FnOnce() -> Arc<V>) -> Arc<V> {
        let (value, was_used) = self.entries.entry(key).or_insert_with(|| (make(), true));
        *was_used = true;
        Arc::clone(value)
    }

    /// Evicts the values that nobody holds and that nobody has asked for since the last sweep.
    pub fn sweep(&mut self) {
        self.entries.retain(|_, (value, was_used)| {
            std::mem::take(was_used) || Arc::strong_count(value) > 1
        });
    }
}
