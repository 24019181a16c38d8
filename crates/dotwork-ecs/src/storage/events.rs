//! Telling the journal of changes. Without one, each call here is a single branch.

use std::any::Any;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use dotwork_describe::Entity;

use super::archetype::ArchetypeId;
use super::chunk::ChunkId;
use super::entities::Location;
use super::{NewValues, Storage};
use crate::component::Info;

/// No names are kept for a batch larger than this, because each would need an entry of its own.
const MOST_NAMED: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    Created,
    Destroyed,
    CleanedUp,
    Moved { from: ArchetypeId, to: ArchetypeId },
    Written(&'static Info),
    Switched(&'static Info, bool),
}

/// Is told what happens to entities, while [`Storage::listener`] holds it.
pub(crate) trait Listener: Any + Send + fmt::Debug {
    /// `name` is that of a single entity which is being destroyed.
    fn record(&mut self, entities: &[Entity], event: Event, name: Option<Arc<str>>);
    /// How to read the names of destroyed entities, if they are wanted.
    fn namer(&self) -> Option<Namer>;
}

/// Reads the name of an entity from one of its components.
#[derive(Clone)]
pub(crate) struct Namer {
    pub info: &'static Info,
    pub read: Arc<dyn Fn(*const u8) -> Arc<str> + Send + Sync>,
}

impl Namer {
    /// # Safety
    /// `value` must be a valid value of the type `info`, which nothing is writing.
    #[expect(unsafe_code, reason = "reads the name of an entity from a raw column")]
    pub unsafe fn name(&self, value: *const u8) -> Arc<str> {
        (self.read)(value)
    }
}

impl Storage {
    #[inline(always)]
    pub fn note(&self, entity: Entity, event: Event) {
        if self.listener.is_some() {
            self.record(&[entity], event);
        }
    }

    /// Notes an event for each entity of a chunk, from the row `first` on.
    #[inline(always)]
    pub fn note_rows(&self, id: ChunkId, first: usize, event: Event) {
        if self.listener.is_some() {
            self.record(&self.chunk(id).entities()[first..], event);
        }
    }

    /// Notes a chunk that came from outside, and forgets what happened to it there.
    pub(super) fn note_arrival(&mut self, id: ChunkId) {
        self.note_rows(id, 0, Event::Created);
        let is_on = self.listener.is_some();
        let columns = self.chunk_mut(id).columns.iter_mut();
        columns.for_each(|column| column.accesses = is_on.then(Box::default));
    }

    /// Notes the end of an entity. Call it while the entity is still there.
    #[inline(always)]
    pub(super) fn note_end(&self, at: Location) {
        if self.listener.is_some() {
            self.record_end(at.chunk(), at.row()..at.row() + 1);
        }
    }

    pub(super) fn note_chunk_end(&self, id: ChunkId) {
        if self.listener.is_some() {
            self.record_end(id, 0..self.chunk(id).len());
        }
    }

    /// Notes that some rows get the archetype `to` and the new `values`. Call it before the change.
    #[cold]
    #[inline(never)]
    pub(super) fn record_change(
        &self,
        id: ChunkId,
        rows: Range<usize>,
        to: ArchetypeId,
        values: impl NewValues,
    ) {
        let (from, entities) = (self.chunk(id).archetype, &self.chunk(id).entities()[rows.clone()]);
        if self.archetype(to).is_remnant && !self.archetype(from).is_remnant {
            return self.record_end(id, rows);
        }
        if from != to {
            self.record(entities, Event::Moved { from, to });
        }
        for (info, _) in values.filter(|value| self.archetype(from).has(value.0)) {
            self.record(entities, Event::Written(info));
        }
    }

    #[cold]
    #[inline(never)]
    fn record(&self, entities: &[Entity], event: Event) {
        self.listener
            .iter()
            .for_each(|listener| listener.borrow_mut().record(entities, event, None));
    }

    #[cold]
    #[inline(never)]
    #[expect(unsafe_code, reason = "reads the name of an entity from a raw column")]
    fn record_end(&self, id: ChunkId, rows: Range<usize>) {
        let (Some(listener), chunk) = (&self.listener, self.chunk(id)) else { return };
        let is_remnant = self.archetype(chunk.archetype).is_remnant;
        let event = if is_remnant { Event::CleanedUp } else { Event::Destroyed };
        let mut listener = listener.borrow_mut();
        let namer = listener.namer().filter(|_| rows.len() <= MOST_NAMED);
        let names = namer.as_ref().and_then(|namer| chunk.column(namer.info));
        let Some((namer, names)) = namer.zip(names) else {
            return listener.record(&chunk.entities()[rows], event, None);
        };
        for row in rows {
            // SAFETY: the row holds a value of the namer's type, and a structural change has
            // waited for all jobs.
            let name = unsafe { names.lend(row..row + 1, |value| namer.name(value)) };
            listener.record(&chunk.entities()[row..=row], event, Some(name));
        }
    }

    /// Gives each column an empty list of accesses, or none if there is no listener.
    pub fn reset_accesses(&mut self) {
        let is_on = self.listener.is_some();
        for column in self.chunks.iter_mut().flat_map(|chunk| &mut chunk.columns) {
            match &mut column.accesses {
                Some(accesses) if is_on => **accesses = Default::default(),
                accesses => *accesses = is_on.then(Box::default),
            }
        }
        // The loop above borrowed each column exclusively, which invalidates the pointers to it in
        // chunk caches.
        let archetypes = (0..self.archetypes.len() as u32).map(ArchetypeId);
        if let Some(index) = self.index.get_mut() {
            archetypes.for_each(|id| index.chunks_changed(id));
        }
    }
}
