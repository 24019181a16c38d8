//! A map from a key to many values.

use std::borrow::Borrow;
use std::fmt;
use std::hash::Hash;

use super::OrderedMap;

/// A hash map with any number of values for a key: the contents of a
/// [`JobMultiMap`](crate::JobMultiMap).
///
/// Keys keep the order in which they first came, and each key's values lie side by side in the
/// order in which they came.
pub struct MultiMap<K, V> {
    groups: OrderedMap<K, Vec<V>>,
    /// Emptied groups, so that a map that is refilled each frame stops allocating.
    spare: Vec<Vec<V>>,
    len: usize,
}

impl<K, V> MultiMap<K, V> {
    /// The number of values.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no values.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Each key with its values.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&K, &[V])> {
        self.groups.iter().map(|(key, values)| (key, values.as_slice()))
    }

    pub(super) fn into_groups(self) -> impl Iterator<Item = (K, Vec<V>)> {
        self.groups.into_iter()
    }

    /// Removes everything and keeps the memory.
    pub fn clear(&mut self) {
        self.len = 0;
        // Reversed, so that the same keys in the same order get the same groups back.
        for (_, mut values) in self.groups.drain(..).rev() {
            values.clear();
            self.spare.push(values);
        }
    }
}

impl<K: Hash + Eq, V> MultiMap<K, V> {
    /// A map of keys with their values. It joins groups with equal keys, and drops empty ones.
    pub(super) fn from_groups(groups: impl IntoIterator<Item = (K, Vec<V>)>) -> Self {
        let mut map = Self::default();
        for (key, values) in groups.into_iter().filter(|(_, values)| !values.is_empty()) {
            map.len += values.len();
            map.groups.entry(key).or_default().extend(values);
        }
        map
    }

    /// Adds `value` after the other values of `key`.
    pub fn insert(&mut self, key: K, value: V) {
        self.groups.entry(key).or_insert_with(|| self.spare.pop().unwrap_or_default()).push(value);
        self.len += 1;
    }

    /// The values of `key`; none if it is absent.
    #[inline]
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> &[V]
    where
        K: Borrow<Q>,
    {
        self.groups.get(key).map_or(&[], Vec::as_slice)
    }

    /// The values of `key`, to change; none if it is absent.
    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> &mut [V]
    where
        K: Borrow<Q>,
    {
        self.groups.get_mut(key).map_or(&mut [], Vec::as_mut_slice)
    }

    /// Removes `key` and returns its values. The last key takes its place in the order.
    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Vec<V>
    where
        K: Borrow<Q>,
    {
        let values = self.groups.swap_remove(key).unwrap_or_default();
        self.len -= values.len();
        values
    }
}

/// A copy has none of the original's spare memory.
impl<K: Clone, V: Clone> Clone for MultiMap<K, V> {
    fn clone(&self) -> Self {
        Self { groups: self.groups.clone(), spare: Vec::new(), len: self.len }
    }

    fn clone_from(&mut self, source: &Self) {
        self.groups.clone_from(&source.groups);
        self.len = source.len;
    }
}

impl<K, V> Default for MultiMap<K, V> {
    fn default() -> Self {
        Self { groups: OrderedMap::default(), spare: Vec::new(), len: 0 }
    }
}

impl<K: Hash + Eq, V> Extend<(K, V)> for MultiMap<K, V> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        entries.into_iter().for_each(|(key, value)| self.insert(key, value));
    }
}

impl<K: Hash + Eq, V> FromIterator<(K, V)> for MultiMap<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut map = Self::default();
        map.extend(entries);
        map
    }
}

impl<K: fmt::Debug, V: fmt::Debug> fmt::Debug for MultiMap<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
