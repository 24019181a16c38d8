//! Finding the chunks of an archetype that have a shared value, without visiting the others.

use std::collections::BTreeSet;

use super::chunk::Chunk;
use super::shared::SharedValue;

/// An entry for each shared value of each listed chunk: the value's type, its hash, and the chunk's
/// position. Two values may have one hash, so a chunk that is found here must still be tested.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct ValueIndex(BTreeSet<(u32, u64, u32)>);

impl ValueIndex {
    pub(super) fn insert(&mut self, chunk: &Chunk) {
        self.0.extend(entries(chunk));
    }

    pub(super) fn remove(&mut self, chunk: &Chunk) {
        entries(chunk).for_each(|entry| _ = self.0.remove(&entry));
    }

    pub(super) fn reposition(&mut self, chunk: &mut Chunk, position: u32) {
        self.remove(chunk);
        chunk.position = position;
        self.insert(chunk);
    }

    /// The first position after `position` whose chunk may have the value.
    pub fn next_with(&self, value: &SharedValue, position: u32) -> Option<u32> {
        let later = entry(value, position + 1)..=entry(value, u32::MAX);
        self.0.range(later).next().map(|entry| entry.2)
    }
}

fn entry(value: &SharedValue, position: u32) -> (u32, u64, u32) {
    (value.info.id, value.hash, position)
}

fn entries(chunk: &Chunk) -> impl Iterator<Item = (u32, u64, u32)> {
    let values = chunk.columns.iter().filter_map(|column| column.shared.as_deref());
    values.map(|value| entry(value, chunk.position))
}
