//! A map whose recent entries are found in a few instructions.

use std::any::TypeId;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::archetype::ArchetypeId;
use crate::util::HashMap;

const RECENT: usize = 16;

/// What comes of adding each bundle type to each archetype, or of removing it. Entries never change.
///
/// A structural change can do nothing until it has its entry, so the latency of a hash map would be
/// a large part of its time.
#[derive(Debug)]
pub(super) struct EdgeCache<T> {
    /// Each key can be in only one of these places.
    recent: [Option<(Key, T)>; RECENT],
    all: HashMap<Key, T>,
}

type Key = (ArchetypeId, TypeId);

impl<T: Copy> EdgeCache<T> {
    pub fn new() -> Self {
        Self { recent: [None; RECENT], all: HashMap::default() }
    }

    #[inline(always)]
    pub fn recent(&self, key: Key) -> Option<T> {
        match self.recent[place(key)] {
            Some((found, value)) if found == key => Some(value),
            _ => None,
        }
    }

    /// Finds any entry, and makes it a recent one.
    pub fn get(&mut self, key: Key) -> Option<T> {
        let value = *self.all.get(&key)?;
        self.recent[place(key)] = Some((key, value));
        Some(value)
    }

    pub fn insert(&mut self, key: Key, value: T) {
        self.all.insert(key, value);
    }
}

/// The hash is a constant wherever the bundle's type is known.
#[inline(always)]
fn place((from, bundle): Key) -> usize {
    (FixedState::default().hash_one(bundle) as usize ^ from.0 as usize) % RECENT
}
