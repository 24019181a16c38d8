//! Telling the [change log](super::log) and the journal what happens to entities.
//!
//! For an archetype that is not watched, each call here is a single branch. A change that takes
//! values away is recorded in two steps. The first clones the old values, which may panic, and the
//! second lists the entities once the change can no longer fail.

use std::any::Any;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use dotwork_describe::Entity;

use super::archetype::ArchetypeId;
use super::chunk::ChunkId;
use super::entities::Location;
use super::log::Changes;
use super::{NewValues, Storage};
use crate::component::{Info, StorageKind};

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
    /// Notes an event that only the journal wants.
    #[inline(always)]
    pub fn note(&self, entity: Entity, event: Event) {
        if self.listener.is_some() {
            self.tell_journal(&[entity], event);
        }
    }

    /// Notes that a type was switched on or off for a whole chunk.
    pub(super) fn note_switch(&self, id: ChunkId, info: &'static Info, enabled: bool) {
        self.tell_journal(self.chunk(id).entities(), Event::Switched(info, enabled));
    }

    /// Whether changes to an archetype's entities are recorded.
    #[inline(always)]
    pub fn is_watched(&self, of: ArchetypeId) -> bool {
        self.archetype(of).is_watched.get()
    }

    /// Notes that the entities of a chunk, from the row `first` on, have been created.
    #[inline(always)]
    pub(super) fn note_creation(&mut self, id: ChunkId, first: usize) {
        if self.is_watched(self.chunk(id).archetype) {
            self.record_creation(id, first);
        }
    }

    #[inline(never)]
    fn record_creation(&mut self, id: ChunkId, first: usize) {
        self.mark_new_values(id, first..self.chunk(id).len(), ArchetypeId::EMPTY, |_| false);
        let (chunk, population) = (&self.chunks[id.0 as usize], self.entities.len());
        let entities = &chunk.entities()[first..];
        self.log.get_mut().record(chunk.archetype, entities, population, |_| Changes::ADDED);
        if self.listener.is_some() {
            self.tell_journal(entities, Event::Created);
        }
    }

    /// Notes a chunk that came from outside, and forgets what happened to it there.
    pub(super) fn note_arrival(&mut self, id: ChunkId) {
        self.note_creation(id, 0);
        let is_on = self.listener.is_some();
        let columns = self.chunk_mut(id).columns.iter_mut();
        columns.for_each(|column| column.accesses = is_on.then(Box::default));
    }

    /// Notes the end of an entity. Call it while the entity is still there. A panic changes nothing.
    #[inline(always)]
    pub(super) fn note_end(&mut self, at: Location) {
        if self.is_watched(self.chunk(at.chunk()).archetype) {
            self.record_ends(&[(at.chunk(), at.row()..at.row() + 1)]);
            self.take_row_versions(at, None);
        }
    }

    /// Does what `note_end` does, for all entities of some chunks.
    pub(super) fn note_chunk_ends(&mut self, chunks: &[ChunkId]) {
        let watched = chunks.iter().filter(|&&id| self.is_watched(self.chunk(id).archetype));
        let spans: Vec<_> = watched.map(|&id| (id, 0..self.chunk(id).len())).collect();
        self.record_ends(&spans);
    }

    #[inline(never)]
    fn record_ends(&mut self, spans: &[(ChunkId, Range<usize>)]) {
        for (id, rows) in spans {
            self.close_gaps_before_loss(*id, rows.clone(), None);
            self.log.get_mut().drop_unrecorded(self.chunks[id.0 as usize].archetype);
        }
        for (id, rows) in spans {
            self.keep_old_values(*id, rows.clone(), |_| Changes::DESTROYED);
        }
        if self.listener.is_some() {
            spans.iter().for_each(|(id, rows)| self.tell_journal_of_end(*id, rows.clone()));
        }
        for (id, rows) in spans {
            let (chunk, population) = (&self.chunks[id.0 as usize], self.entities.len());
            let entities = &chunk.entities()[rows.clone()];
            self.log
                .get_mut()
                .record(chunk.archetype, entities, population, |_| Changes::DESTROYED);
        }
    }

    /// The first step of recording that some rows get the archetype `to` and the new `values`. Call
    /// it before the change. A panic changes nothing.
    #[inline(never)]
    pub(super) fn prepare_change(
        &mut self,
        id: ChunkId,
        rows: Range<usize>,
        to: ArchetypeId,
        values: impl NewValues,
    ) {
        let from = self.chunk(id).archetype;
        self.close_gaps_before_loss(id, rows.clone(), Some(to));
        self.log.get_mut().drop_unrecorded(from);
        self.keep_old_values(id, rows.clone(), self.change_of(from, to, values));
        if self.listener.is_some() && self.is_destruction(from, to) {
            self.tell_journal_of_end(id, rows);
        }
    }

    /// The second step. The entities are now in these rows, and had the archetype `from`.
    #[inline(never)]
    pub(super) fn record_change(
        &mut self,
        id: ChunkId,
        rows: Range<usize>,
        from: ArchetypeId,
        values: impl NewValues,
    ) {
        self.mark_new_values(id, rows.clone(), from, |info| values.clone().any(|it| it.0 == info));
        let (to, entities) = (self.chunk(id).archetype, &self.chunk(id).entities()[rows]);
        let (mut log, population) = (self.log.borrow_mut(), self.entities.len());
        log.record(from, entities, population, self.change_of(from, to, values.clone()));
        log.record(to, entities, population, |info| match self.archetype(from).has(info) {
            true => Changes::default(),
            false => Changes::ADDED,
        });
        if self.listener.is_none() || self.is_destruction(from, to) {
            return;
        }
        if from != to {
            self.tell_journal(entities, Event::Moved { from, to });
        }
        for (info, _) in values.filter(|value| self.archetype(from).has(value.0)) {
            self.tell_journal(entities, Event::Written(info));
        }
    }

    /// Notes that `set` has given an entity another value in place.
    #[inline(never)]
    pub fn record_set(&self, entity: Entity, of: ArchetypeId, set: &'static Info) {
        let change_of = |info| if info == set { Changes::REPLACED } else { Changes::default() };
        self.log.borrow_mut().record(of, &[entity], self.entities.len(), change_of);
    }

    fn is_destruction(&self, from: ArchetypeId, to: ArchetypeId) -> bool {
        self.archetype(to).is_remnant && !self.archetype(from).is_remnant
    }

    /// What a move to the archetype `to`, with new `values`, does to each type of `from`.
    #[inline(always)]
    pub(super) fn change_of(
        &self,
        from: ArchetypeId,
        to: ArchetypeId,
        values: impl NewValues,
    ) -> impl Fn(&'static Info) -> Changes {
        let loss =
            if self.is_destruction(from, to) { Changes::DESTROYED } else { Changes::REMOVED };
        let is_move = from != to || values.clone().any(|value| value.0.kind == StorageKind::Shared);
        move |info| match self.archetype(to).has(info) {
            false => loss,
            // A chunk's own value belongs to no one entity.
            true if info.kind == StorageKind::Chunk => Changes::default(),
            true if values.clone().any(|value| value.0 == info) => Changes::REPLACED,
            true if is_move => Changes::MOVED,
            true => Changes::default(),
        }
    }

    #[inline(always)]
    #[expect(unsafe_code, reason = "clones values out of raw columns")]
    fn keep_old_values(
        &self,
        id: ChunkId,
        rows: Range<usize>,
        change_of: impl Fn(&'static Info) -> Changes,
    ) {
        let chunk = self.chunk(id);
        assert!(rows.end <= chunk.len(), "only rows that exist change");
        self.log.borrow_mut().keep_old_values(chunk.archetype, change_of, |info, values| {
            let column = chunk.column(info).expect("the archetype has its watched types");
            // SAFETY: the rows exist, and every caller is part of a structural change, which has
            // waited for all jobs.
            unsafe { values.append_clones(column, rows.clone()) }
        });
    }

    #[cold]
    #[inline(never)]
    fn tell_journal(&self, entities: &[Entity], event: Event) {
        self.listener
            .iter()
            .for_each(|listener| listener.borrow_mut().record(entities, event, None));
    }

    #[cold]
    #[inline(never)]
    #[expect(unsafe_code, reason = "reads the name of an entity from a raw column")]
    fn tell_journal_of_end(&self, id: ChunkId, rows: Range<usize>) {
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
