//! Indices that spare a visit to the chunk records, which are too large to stay in the CPU's cache.
//!
//! For each type there is a table of its columns by chunk, for lookups, and each archetype knows
//! the newest version of each type, for change filters. Both cover exactly the listed chunks.

use std::ptr::{self, NonNull};

use dotwork_describe::Entity;

use super::block::CACHE_LINE;
use super::chunk::ChunkId;
use super::entities::Locations;
use super::pages::{prefetch, prefetch_bytes, prefetch_line};
use super::{Storage, ValuePtr};
use crate::component::kind::is_per_row;
use crate::component::{Component, Info};

/// How many chunks, or entities, ahead of a loop their records are loaded.
pub(crate) const LOOKAHEAD: usize = 16;

/// Where each chunk has its values of one type, by the chunk's id.
type ColumnTable = [Option<NonNull<u8>>];

/// A table for each type that takes memory per entity, by the type's id.
#[derive(Debug, Default)]
pub(super) struct ColumnIndex(Vec<Vec<Option<NonNull<u8>>>>);

impl ColumnIndex {
    fn set(&mut self, info: &Info, chunk: ChunkId, data: Option<NonNull<u8>>) {
        let (of_type, of_chunk) = (info.id as usize, chunk.0 as usize);
        if of_type >= self.0.len() {
            self.0.resize(of_type + 1, Vec::new());
        }
        let table = &mut self.0[of_type];
        if of_chunk >= table.len() {
            table.resize(of_chunk + 1, None);
        }
        table[of_chunk] = data;
    }

    pub fn entries(&self) -> usize {
        self.0.iter().flatten().flatten().count()
    }

    pub fn trim(&mut self) {
        for table in &mut self.0 {
            table.truncate(table.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
            table.shrink_to_fit();
        }
    }
}

/// Finds the values of one type by entity. It holds all that this takes, so that a loop need not
/// load it from the storage again after each write.
#[derive(Clone, Copy)]
pub(crate) struct Finder<'a> {
    pub storage: &'a Storage,
    pub info: &'static Info,
    locations: Locations<'a>,
    table: &'a ColumnTable,
}

impl Finder<'_> {
    /// Where a live entity has its `T`, which must be the finder's type.
    #[inline(always)]
    pub fn find<T: Component>(&self, entity: Entity) -> Option<ValuePtr<T>> {
        self.find_if(entity, |_| true)
    }

    /// Like `find`, but only in a chunk that `accepts` does.
    #[inline(always)]
    pub fn find_if<T: Component>(
        &self,
        entity: Entity,
        accepts: impl FnOnce(ChunkId) -> bool,
    ) -> Option<ValuePtr<T>> {
        let at = self.locations.get(entity).filter(|at| accepts(at.chunk()))?;
        if const { is_per_row::<T>() && size_of::<T>() != 0 } {
            let values = (*self.table.get(at.chunk().0 as usize)?)?;
            Some(ValuePtr::new(values.as_ptr(), at.row()))
        } else {
            Some(self.storage.chunk(at.chunk()).column(self.info)?.value(at.row()))
        }
    }

    /// Starts to load what `find` will need for the entities that a loop will come to.
    #[inline(always)]
    pub fn prefetch<T: Component>(&self, upcoming: &[Entity]) {
        if let Some(&far) = upcoming.get(2 * LOOKAHEAD) {
            self.locations.prefetch(far);
        }
        if let Some(value) = upcoming.get(LOOKAHEAD).and_then(|&near| self.find::<T>(near)) {
            prefetch_line(value.as_ptr());
        }
    }
}

impl Storage {
    /// Adds the columns of a listed chunk to the indices. Call it when they are new or have moved.
    pub(super) fn index_chunk(&mut self, id: ChunkId) {
        self.invalidate_chunk_caches(id);
        if self.archetype(self.chunk(id).archetype).has_tracked_rows.get() {
            self.fit_row_versions(id);
        }
        let chunk = &mut self.chunks[id.0 as usize];
        chunk.id = id;
        let archetype = &self.archetypes[chunk.archetype.0 as usize];
        for (column, newest) in chunk.columns.iter_mut().zip(&*archetype.newest) {
            column.report_to(Some(newest));
            if self.listener.is_some() {
                column.accesses.get_or_insert_default();
            }
            if column.stride != 0 {
                self.column_index.set(column.info, id, Some(column.block.data()));
            }
        }
    }

    pub(super) fn unindex_chunk(&mut self, id: ChunkId) {
        self.invalidate_chunk_caches(id);
        for column in &mut self.chunks[id.0 as usize].columns {
            column.report_to(None);
            if column.stride != 0 {
                self.column_index.set(column.info, id, None);
            }
        }
    }

    fn invalidate_chunk_caches(&mut self, changed: ChunkId) {
        let of = self.chunk(changed).archetype;
        if self.archetype(of).is_cached.take()
            && let Some(index) = self.index.get_mut()
        {
            index.chunks_changed(of);
        }
    }

    #[inline(always)]
    pub(super) fn column_table(&self, info: &Info) -> &ColumnTable {
        self.column_index.0.get(info.id as usize).map_or(&[], |table| table)
    }

    #[inline(always)]
    pub fn finder(&self, info: &'static Info) -> Finder<'_> {
        let (locations, table) = (self.entities.locations(), self.column_table(info));
        Finder { storage: self, info, locations, table }
    }

    /// Starts to load one of `steps` equal slices of some of a chunk's columns.
    #[inline]
    pub fn prefetch_slice(&self, id: ChunkId, columns: &[u16], step: usize, steps: usize) {
        let chunk = self.chunk(id);
        let rows = chunk.len().div_ceil(steps);
        for column in columns.iter().map(|&column| &chunk.columns[usize::from(column)]) {
            // A job may want only a little of a large value, or of a split one.
            if column.stride <= CACHE_LINE {
                prefetch_bytes(column.at(step * rows), rows * column.stride);
            }
        }
    }

    /// Starts to load what moving the first [`LOOKAHEAD`] entities will touch, so that the waits
    /// overlap: the row of each, and the last row of its chunk, which will fill the gap.
    #[inline]
    pub fn prefetch_rows(&self, entities: &[Entity]) {
        let rows = entities.iter().take(LOOKAHEAD).filter_map(|&entity| self.find(entity));
        for (chunk, row) in rows {
            let last = chunk.len() - 1;
            prefetch_line(chunk.handles().wrapping_add(row));
            prefetch_line(chunk.handles().wrapping_add(last));
            // A split value has no address, and a stride that is larger than any.
            for column in chunk.columns.iter().filter(|column| column.stride <= CACHE_LINE) {
                prefetch_line(column.at(row));
                prefetch_line(column.at(last));
            }
        }
    }

    /// Starts to load the enabled bits of a chunk whose record `prefetch` has asked for.
    #[inline]
    pub fn prefetch_bits(&self, upcoming: &[ChunkId]) {
        let Some(&near) = upcoming.get(LOOKAHEAD / 2) else { return };
        for bits in self.chunk(near).columns.iter().filter_map(|column| column.disabled.as_ref()) {
            prefetch_line(ptr::from_ref(&**bits));
        }
    }

    /// Starts to load the records of the chunks that a loop will come to next.
    #[inline(always)]
    pub fn prefetch(&self, upcoming: &[ChunkId]) {
        if let Some(&near) = upcoming.get(LOOKAHEAD) {
            prefetch(ptr::from_ref(&self.chunk(near).columns[..]));
        }
        if let Some(&far) = upcoming.get(2 * LOOKAHEAD) {
            prefetch(ptr::from_ref(std::slice::from_ref(self.chunk(far))));
        }
    }
}
