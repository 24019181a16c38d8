//! When each entity's component was last written, and when the entity gained it.
//!
//! A column has the first of these if its type is `tracked`, and the second once a query of the
//! world has named `Added` of its type. An archetype with such a type is watched, so structural
//! changes reach this module through [`recording`](super::recording), and others pay one branch.
//!
//! A query is made through a shared borrow of the world, while jobs may be running. So a chunk gets
//! its versions of additions only at its next structural change. Until then all of its rows count as
//! added at the [first version](LONG_AGO).

use std::ops::Range;

use super::Storage;
use super::archetype::{Archetype, ArchetypeId};
use super::chunk::{Chunk, ChunkId, Column};
use super::entities::Location;
use super::mask::RowMask;
use super::row_versions::RowVersions;
use crate::component::Info;

/// The version of an addition from before the recording began. Only a first run counts it as new.
pub(crate) const LONG_AGO: u64 = 1;

/// The versions that one column keeps for each row.
#[derive(Debug, Default)]
pub(crate) struct TrackedRows {
    pub changed: Option<RowVersions>,
    pub added: Option<RowVersions>,
}

impl TrackedRows {
    fn both(&self) -> [Option<&RowVersions>; 2] {
        [self.changed.as_ref(), self.added.as_ref()]
    }

    /// Makes `place` a copy of `source`, reusing its memory.
    #[inline]
    pub fn assign(place: &mut Option<Box<Self>>, source: &Option<Box<Self>>) {
        let Some(source) = source else { return *place = None };
        let copy = place.get_or_insert_default();
        RowVersions::assign(&mut copy.changed, &source.changed);
        RowVersions::assign(&mut copy.added, &source.added);
    }
}

impl Column {
    /// When each row was last written, if the type is tracked by entity.
    #[inline(always)]
    pub(crate) fn changes(&self) -> Option<&RowVersions> {
        self.tracked.as_ref()?.changed.as_ref()
    }

    #[inline(always)]
    fn additions(&self) -> Option<&RowVersions> {
        self.tracked.as_ref()?.added.as_ref()
    }

    fn row_versions(&self) -> [Option<&RowVersions>; 2] {
        self.tracked.as_ref().map_or([None; 2], |tracked| tracked.both())
    }

    /// Notes which row a write has reached, if the type is tracked by entity. The column itself must
    /// be stamped too, and the caller must be its only writer.
    #[inline(always)]
    pub(crate) fn mark_row(&self, row: usize, version: u64) {
        if let Some(changes) = self.changes() {
            changes.mark_row(row, version);
        }
    }

    /// Like `mark_row`, while other threads may be marking other rows in this same way.
    #[inline(always)]
    pub(crate) fn mark_row_shared(&self, row: usize, version: u64) {
        if let Some(changes) = self.changes() {
            changes.mark_row_shared(row, version);
        }
    }

    /// Like `mark_row`, for many rows.
    #[inline]
    pub(crate) fn mark_rows(&self, rows: RowMask, version: u64) {
        if let Some(changes) = self.changes() {
            changes.mark_rows(rows, version);
        }
    }

    /// Stamps the column, and marks one of its rows.
    #[inline(always)]
    pub(crate) fn stamp_row(&self, row: usize, version: u64) {
        self.stamp(version);
        self.mark_row(row, version);
    }

    /// The rows that count as written after the version `since`. It may also hold rows that the chunk
    /// lacks. With `only`, it need be right for no other row.
    #[inline(always)]
    pub(crate) fn changed_rows(&self, since: u64, only: Option<usize>) -> RowMask {
        match self.changes() {
            _ if self.version() <= since => RowMask::default(),
            Some(changes) => changes.newer_than(since, only),
            None => RowMask::ALL,
        }
    }

    /// Like `changed_rows`, for the rows whose entities gained the type.
    #[inline]
    pub(crate) fn added_rows(&self, since: u64, only: Option<usize>) -> RowMask {
        match self.additions() {
            Some(additions) => additions.newer_than(since, only),
            None if LONG_AGO > since => RowMask::ALL,
            None => RowMask::default(),
        }
    }

    /// Takes the change versions of a copy that has the same rows, and so the same additions.
    pub(super) fn restore_changes(&self, saved: Option<&TrackedRows>) {
        if let (Some(own), Some(saved)) = (self.changes(), saved.and_then(|it| it.changed.as_ref()))
        {
            own.copy_from(saved);
        }
    }

    /// Forgets all versions, in a chunk that is kept empty for reuse.
    pub(super) fn clear_versions(&self) {
        self.stamp(0);
        self.row_versions().into_iter().flatten().for_each(RowVersions::clear);
    }

    /// Panics if the versions of the rows do not fit the column or its chunk.
    pub(super) fn check_row_versions(&self, chunk: &Chunk) {
        assert_eq!(self.changes().is_some(), self.info.is_tracked, "{:?} is tracked", self.info);
        let bounds = [self.version(), chunk.order_version.max(LONG_AGO)];
        for (versions, newest) in self.row_versions().into_iter().zip(bounds) {
            versions.inspect(|it| it.check(chunk.len(), chunk.capacity as usize, newest));
        }
    }
}

impl Storage {
    /// Starts to record when each entity gains a type. Only the world's own thread may call this.
    pub fn record_additions(&self, info: &'static Info) {
        if !self.recorded_additions.borrow().contains(&info) {
            self.recorded_additions.borrow_mut().push(info);
            self.find_watched();
        }
    }

    /// Works out whether any of an archetype's columns keeps versions by row, and says so.
    pub(super) fn check_tracked(&self, archetype: &Archetype) -> bool {
        let recorded = self.recorded_additions.borrow();
        let is_tracked = |info: &&'static Info| info.is_tracked || recorded.contains(info);
        archetype.has_tracked_rows.set(archetype.types.iter().any(is_tracked));
        archetype.has_tracked_rows.get()
    }

    /// Gives a chunk's columns the versions that they should have, with room for all rows.
    #[inline(never)]
    pub(super) fn fit_row_versions(&mut self, id: ChunkId) {
        let (chunk, recorded) =
            (&mut self.chunks[id.0 as usize], self.recorded_additions.get_mut());
        let (len, capacity) = (chunk.len(), chunk.capacity as usize);
        for column in &mut chunk.columns {
            let (info, version) = (column.info, column.version());
            let fit = |versions: &mut Option<RowVersions>, version| {
                let uniform = || RowVersions::uniform(version, len, capacity);
                versions.get_or_insert_with(uniform).resize(capacity);
            };
            if info.is_tracked {
                fit(&mut column.tracked.get_or_insert_default().changed, version);
            }
            if recorded.contains(&info) {
                fit(&mut column.tracked.get_or_insert_default().added, LONG_AGO);
            }
        }
    }

    /// Whether a chunk keeps versions by row. If it does, it now has all that it should.
    #[inline]
    fn prepare_row_versions(&mut self, id: ChunkId) -> bool {
        let chunk = &self.chunks[id.0 as usize];
        if !self.archetypes[chunk.archetype.0 as usize].has_tracked_rows.get() {
            return false;
        }
        let mut recorded = self.recorded_additions.get_mut().iter();
        if recorded.any(|info| chunk.column(info).is_some_and(|it| it.additions().is_none())) {
            self.index_chunk(id);
        }
        true
    }

    /// Notes that the entities in some rows had the archetype `from`, and so have gained the chunk's
    /// other types. `is_replaced` says which of their old types have got new values.
    #[inline]
    pub(super) fn mark_new_values(
        &mut self,
        id: ChunkId,
        rows: Range<usize>,
        from: ArchetypeId,
        is_replaced: impl Fn(&'static Info) -> bool,
    ) {
        if !self.prepare_row_versions(id) {
            return;
        }
        let mark = |versions: &RowVersions| match rows.len() {
            1 => versions.mark_row(rows.start, self.now),
            _ => versions
                .mark_rows(RowMask::first(rows.end).minus(RowMask::first(rows.start)), self.now),
        };
        for column in self.chunk(id).columns.iter().filter(|column| column.tracked.is_some()) {
            let is_new = !self.archetype(from).has(column.info);
            column.additions().filter(|_| is_new).map(mark);
            column.changes().filter(|_| is_new || is_replaced(column.info)).map(mark);
        }
    }

    /// Takes the versions of the row at `at` out of its chunk, as its values are about to be. If they
    /// are moving to the end of the chunk `to`, the versions go along.
    #[inline(never)]
    pub(super) fn take_row_versions(&mut self, at: Location, to: Option<ChunkId>) {
        if !self.prepare_row_versions(at.chunk()) {
            return;
        }
        let target = to.filter(|&to| self.prepare_row_versions(to)).map(|to| self.chunk(to));
        let source = self.chunk(at.chunk());
        for column in source.columns.iter().filter(|column| column.tracked.is_some()) {
            let kept = target.and_then(|target| target.column(column.info));
            let kept = kept.map_or([None; 2], Column::row_versions);
            for (old, new) in column.row_versions().into_iter().zip(kept) {
                let version = old.map(|old| old.swap_remove(at.row(), source.len() - 1));
                if let (Some(version), Some(new), Some(target)) = (version, new, target) {
                    new.raise(target.len(), version);
                }
            }
        }
    }
}
