//! A map from a key to many values.
//!
//! It has two forms. Filled all at once, as by a job's appender, it is [packed](packed), which is
//! quick to search. Its first `insert` or `remove` then gives each key a list of its own.

mod grid;
mod packed;

use std::borrow::Borrow;
use std::hash::Hash;
use std::{fmt, mem};

use self::packed::{MAX_VALUES, Packed};
use super::ordered_map::{OrderedMap, find, find_or_insert};
use super::store::Slots;

/// A hash map with any number of values for a key: the contents of a
/// [`JobMultiMap`](crate::JobMultiMap).
///
/// Keys keep the order in which they first came, and each key's values lie side by side in the
/// order in which they came.
///
/// Fill it with an appender or with `extend`, rather than one `insert` at a time. Keys made of
/// integers, such as the cells of a grid, are then found by their coordinates, and the values of
/// neighbouring cells lie together.
pub struct MultiMap<K, V> {
    /// This or `groups` is empty.
    packed: Packed<K, V>,
    groups: OrderedMap<K, Vec<V>>,
    /// Emptied groups, so that a map that is refilled each frame stops allocating.
    spare: Vec<Vec<V>>,
    /// The number of values in `groups`.
    len: usize,
}

impl<K, V> MultiMap<K, V> {
    /// The number of values.
    pub fn len(&self) -> usize {
        self.packed.len() + self.len
    }

    /// Whether there are no values.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Each key with its values.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&K, &[V])> {
        (0..self.packed.key_count() + self.groups.len()).map(|index| {
            let listed = || self.groups.get_index(index).map(|(key, values)| (key, &values[..]));
            self.packed.group(index).or_else(listed).expect("one of the forms has all the keys")
        })
    }

    pub(super) fn into_groups(mut self) -> impl Iterator<Item = (K, Vec<V>)> {
        self.packed.unpack(Vec::new).into_iter().chain(self.groups)
    }

    /// Removes everything and keeps the memory.
    pub fn clear(&mut self) {
        self.packed.clear();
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
        map.add_groups(groups);
        map
    }

    fn add_groups(&mut self, groups: impl IntoIterator<Item = (K, Vec<V>)>) {
        for (key, mut values) in groups.into_iter().filter(|(_, values)| !values.is_empty()) {
            let count = values.len();
            self.groups.entry(key).and_modify(|own| own.append(&mut values)).or_insert(values);
            self.len += count;
        }
    }

    /// Takes all of an appender's entries at once, so that they are sorted only once.
    pub(super) fn append(&mut self, buffers: &mut Slots<Vec<(K, V)>>) {
        let count = buffers.iter_mut().map(|buffer| buffer.len()).sum();
        self.add_all(count, buffers.iter_mut().flat_map(|buffer| buffer.drain(..)));
    }

    /// `count` is how many entries are known to come.
    fn add_all(&mut self, count: usize, mut entries: impl Iterator<Item = (K, V)>) {
        // Packing sorts the old values again, which a few new ones are not worth.
        if self.len == 0 && count >= self.packed.len() / 4 {
            self.packed.extend(&mut entries);
            if self.packed.len() < MAX_VALUES {
                return;
            }
        }
        entries.for_each(|(key, value)| self.insert(key, value));
    }

    /// Gives each key a list of its own, if the map is packed.
    #[inline]
    fn unpack(&mut self) {
        if self.packed.len() > 0 {
            let groups = self.packed.unpack(|| self.spare.pop().unwrap_or_default());
            self.add_groups(groups);
        }
    }

    /// Adds `value` after the other values of `key`.
    #[inline]
    pub fn insert(&mut self, key: K, value: V) {
        self.unpack();
        find_or_insert(&mut self.groups, key, || self.spare.pop().unwrap_or_default())
            .1
            .push(value);
        self.len += 1;
    }

    /// The values of `key`; none if it is absent.
    #[inline(always)]
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> &[V]
    where
        K: Borrow<Q>,
    {
        if self.len == 0 {
            self.packed.get(key)
        } else {
            find(&self.groups, key).map_or(&[], Vec::as_slice)
        }
    }

    /// The values of `key`, to change; none if it is absent.
    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> &mut [V]
    where
        K: Borrow<Q>,
    {
        if self.len == 0 {
            return self.packed.get_mut(key);
        }
        self.groups.get_mut(key).map_or(&mut [], Vec::as_mut_slice)
    }

    /// Removes `key` and returns its values. The last key takes its place in the order.
    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Vec<V>
    where
        K: Borrow<Q>,
    {
        self.unpack();
        let values = self.groups.swap_remove(key).unwrap_or_default();
        self.len -= values.len();
        values
    }
}

/// A copy has none of the original's spare memory.
impl<K: Clone, V: Clone> Clone for MultiMap<K, V> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        // If a clone panics, the map is left empty rather than half copied.
        let Self { packed, mut groups, spare, .. } = mem::take(self);
        groups.clone_from(&source.groups);
        *self =
            Self { packed: packed.into_clone_of(&source.packed), groups, spare, len: source.len };
    }
}

impl<K, V> Default for MultiMap<K, V> {
    fn default() -> Self {
        Self { packed: Packed::default(), groups: OrderedMap::default(), spare: Vec::new(), len: 0 }
    }
}

impl<K: Hash + Eq, V> Extend<(K, V)> for MultiMap<K, V> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        let entries = entries.into_iter();
        self.add_all(entries.size_hint().0, entries);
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
