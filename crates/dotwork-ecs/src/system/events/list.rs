//! A list of events, made of shared batches.

use std::sync::Arc;
use std::{fmt, slice};

use dotwork_describe::{DecodeError, Decoder, Describe, Encoder, Entity, Shape};
use smallvec::SmallVec;

use super::batch::Batch;
use crate::world::World;

/// Some events, in the order that they were sent. An [`EventReader`](crate::EventReader)
/// dereferences to one. A clone shares the events, so a job can capture it.
pub struct Events<E> {
    pub(super) batches: SmallVec<[Arc<Batch<E>>; 4]>,
}

impl<E> Events<E> {
    /// Each event.
    #[inline]
    pub fn iter(&self) -> EventIter<'_, E> {
        EventIter { events: [].iter(), parts: [].iter(), batches: self.batches.iter() }
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.batches.iter().map(|batch| batch.len()).sum()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.batches.iter().all(|batch| batch.len() == 0)
    }

    /// Waits for the jobs that are still writing some of them.
    pub(super) fn wait(&self, world: &World) {
        if world.jobs.is_busy() {
            for batch in self.batches.iter().filter(|batch| batch.is_of_job) {
                world.jobs.wait(&batch.fence, dotwork_jobs::parts::Mode::Read);
            }
        }
    }

    pub(super) fn of(events: Vec<E>) -> Self {
        Self { batches: [Batch::of(events)].into_iter().collect() }
    }
}

impl<E: Describe + Clone> Events<E> {
    /// A copy that no reader of the original can change. It shares only events that are plain data,
    /// since a lock or an atomic may also be in a collection that an event owns.
    pub(super) fn detached(&self) -> Self {
        match E::HAS_INTERIOR_MUTABILITY || std::mem::needs_drop::<E>() {
            true => Self::of(self.iter().cloned().collect()),
            false => self.clone(),
        }
    }
}

impl<E> Default for Events<E> {
    fn default() -> Self {
        Self { batches: SmallVec::new() }
    }
}

impl<E> Clone for Events<E> {
    fn clone(&self) -> Self {
        Self { batches: self.batches.clone() }
    }
}

impl<E: fmt::Debug> fmt::Debug for Events<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self).finish()
    }
}

impl<'a, E> IntoIterator for &'a Events<E> {
    type Item = &'a E;
    type IntoIter = EventIter<'a, E>;

    #[inline]
    fn into_iter(self) -> EventIter<'a, E> {
        self.iter()
    }
}

/// It is stored as one list, whatever its batches are.
impl<E: Describe + Clone> Describe for Events<E> {
    const HAS_ENTITIES: bool = Vec::<E>::HAS_ENTITIES;
    const HAS_INTERIOR_MUTABILITY: bool = false;

    fn shape() -> Shape {
        Vec::<E>::shape()
    }

    fn encode(&self, out: &mut Encoder) {
        let parts = self.batches.iter().flat_map(|batch| batch.parts());
        out.list(&Vec::from_iter(parts.map(Vec::as_slice)));
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        Vec::decode(input).map(Self::of)
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        let mut events = Vec::from_iter(self.iter().cloned());
        events.map_entities(map);
        *self = Self::of(events);
    }
}

/// The iterator of [`Events`].
pub struct EventIter<'a, E> {
    events: slice::Iter<'a, E>,
    parts: slice::Iter<'a, Vec<E>>,
    batches: slice::Iter<'a, Arc<Batch<E>>>,
}

impl<'a, E> Iterator for EventIter<'a, E> {
    type Item = &'a E;

    #[inline]
    fn next(&mut self) -> Option<&'a E> {
        loop {
            if let Some(event) = self.events.next() {
                return Some(event);
            }
            match self.parts.next() {
                Some(part) => self.events = part.iter(),
                None => self.parts = self.batches.next()?.parts().iter(),
            }
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let later = self.batches.clone().map(|batch| batch.len());
        let len = self.events.len() + self.parts.clone().map(Vec::len).chain(later).sum::<usize>();
        (len, Some(len))
    }

    /// A plain loop over each part, which can be vectorised.
    #[inline]
    fn fold<B, F: FnMut(B, &'a E) -> B>(self, first: B, mut step: F) -> B {
        let parts = self.parts.chain(self.batches.flat_map(|batch| batch.parts()));
        let first = self.events.fold(first, &mut step);
        parts.fold(first, |so_far, part| part.iter().fold(so_far, &mut step))
    }
}

impl<E> ExactSizeIterator for EventIter<'_, E> {}

impl<E> Clone for EventIter<'_, E> {
    fn clone(&self) -> Self {
        let Self { events, parts, batches } = self;
        Self { events: events.clone(), parts: parts.clone(), batches: batches.clone() }
    }
}

impl<E> fmt::Debug for EventIter<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EventIter").field("len", &self.len()).finish()
    }
}
