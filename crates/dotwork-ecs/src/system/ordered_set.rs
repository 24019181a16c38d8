//! An ordered set of systems, with removal in constant time.

use crate::util::HashMap;

/// Distinct systems, by their indices, in the order that they were pushed.
#[derive(Debug, Default)]
pub(crate) struct OrderedSet {
    /// Removal leaves a `None`. The list is compacted when over half of it is those.
    slots: Vec<Option<usize>>,
    places: HashMap<usize, usize>,
}

impl OrderedSet {
    pub fn push(&mut self, system: usize) {
        self.places.insert(system, self.slots.len());
        self.slots.push(Some(system));
    }

    pub fn pop(&mut self) -> Option<usize> {
        let system = std::iter::from_fn(|| self.slots.pop()).flatten().next()?;
        self.places.remove(&system);
        Some(system)
    }

    /// Removes a system, and returns whether it was there.
    pub fn remove(&mut self, system: usize) -> bool {
        let Some(place) = self.places.remove(&system) else { return false };
        self.slots[place] = None;
        if self.slots.len() > 2 * self.places.len() {
            std::mem::take(&mut self.slots).into_iter().flatten().for_each(|kept| self.push(kept));
        }
        true
    }

    pub fn contains(&self, system: usize) -> bool {
        self.places.contains_key(&system)
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = usize> + '_ {
        self.slots.iter().flatten().copied()
    }
}
