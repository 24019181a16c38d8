//! Restoring the storage from a [copy](super::take).
//!
//! All of the user's code runs first, while the storage is untouched. Then only bytes move.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::{mem, slice};

use super::take::{SavedChunk, SavedColumn, SavedStorage};
use crate::component::{Info, StorageKind};
use crate::storage::Storage;
use crate::storage::archetype::ArchetypeId;
use crate::storage::block::Block;
use crate::storage::chunk::{Chunk, ChunkId, Column};
use crate::storage::copier::Copier;
use crate::storage::drop_queue::ValueList;
use crate::storage::mask::RowMask;
use crate::storage::row_tracking::TrackedRows;
use crate::storage::shared::SharedValue;
use crate::storage::stamps::{Stamps, UNSTAMPED};

/// The work list of a restore. The storage keeps it between restores to reuse its memory.
#[derive(Debug, Default)]
pub(crate) struct RestoreWork {
    /// The slots whose entities differ.
    chunks: Vec<ChunkId>,
    /// The columns that differ in other slots.
    columns: Vec<(ChunkId, usize)>,
    /// The new values that are not plain bytes: those of `chunks`, and then those of `columns`.
    values: ValueList,
    /// The shared values of `chunks`, as the world's table has them.
    shared: Vec<Arc<SharedValue>>,
    archetypes: Vec<ArchetypeId>,
    open: Vec<(u32, u32, ChunkId)>,
}

type Staged<'a> = slice::Iter<'a, (&'static Info, *mut u8)>;

impl SavedStorage {
    fn chunk(&self, id: ChunkId) -> Option<&SavedChunk> {
        self.chunks.get(id.0 as usize).filter(|chunk| !chunk.entities.is_empty())
    }
}

impl SavedColumn {
    fn is_bytes(&self) -> bool {
        self.values.info.is_copy && self.values.count() > 0
    }

    #[expect(unsafe_code, reason = "overwrites raw columns")]
    fn stage(&self, rows: usize, out: &mut ValueList) {
        let info = self.values.info;
        if self.is_bytes() || info.kind == StorageKind::Shared {
            return;
        }
        for index in 0..if info.kind == StorageKind::Row { rows } else { 1 } {
            if index < self.values.count() {
                // SAFETY: the copy holds a value there, of which this writes a clone.
                unsafe { out.push(info, |place| info.values.clone(self.values.at(index), place)) }
            } else {
                out.push_default(info);
            }
        }
    }

    /// # Safety
    /// The column must be of this type, have memory for `rows` values, and own none. The next items
    /// of `staged` must be what `stage` made for it, and the column takes those over. Nothing may
    /// use the values until `copier` is dropped.
    #[expect(unsafe_code, reason = "overwrites raw columns")]
    unsafe fn write(&self, column: &Column, rows: usize, staged: &mut Staged, copier: &mut Copier) {
        let count = column.owned(rows);
        // SAFETY: the caller guarantees that the column has room and owns no values, and gives up
        // the staged ones. The bytes of a `Copy` type are a valid copy.
        unsafe {
            if self.is_bytes() {
                column.write_array(self.values.data(), count, copier);
            } else {
                for (row, &(_, value)) in staged.take(count).enumerate() {
                    column.write(row, value);
                }
            }
        }
        if let (Some(bits), Some(saved)) = (&column.disabled, &self.disabled) {
            bits.store(**saved);
        }
        column.stamp(self.version);
        self.stamp.set(column.write_stamp(&mut copier.stamps));
    }
}

impl Storage {
    /// Makes the storage equal to `saved`. A panic changes nothing. Call `finish_change`
    /// afterwards.
    ///
    /// # Safety
    /// `saved` must be consistent, as the module `take` defines, and its archetype ids must be this
    /// storage's.
    #[expect(unsafe_code, reason = "overwrites raw columns")]
    pub unsafe fn restore(&mut self, saved: &SavedStorage) {
        let mut work = mem::take(&mut self.restoring);
        // The copier's writes are not visible until it is dropped, so nothing below reads a value
        // or a handle that it has written.
        let mut copier = Copier::for_use();
        self.compare(saved, &mut work, &mut copier.stamps);
        self.stage(saved, &mut work);
        self.reread_restored_lists(&work, false);
        saved.recorded_additions.iter().for_each(|info| self.record_additions(info));

        let slots = work.chunks.last().map_or(0, |last| last.0 as usize + 1);
        self.chunks.resize_with(self.chunks.len().max(slots), Chunk::vacant);
        work.values.hand_over(|values| {
            let (staged, mut shared) = (&mut values.iter(), work.shared.drain(..));
            for &id in &work.chunks {
                work.archetypes.push(self.chunk(id).archetype);
                self.empty(id, saved.chunk(id));
                if let Some(copy) = saved.chunk(id) {
                    work.archetypes.push(copy.archetype);
                    // SAFETY: `empty` has just prepared the slot for this copy, and `stage` made
                    // the values in this same order.
                    unsafe { self.refill(id, copy, staged, &mut shared, &mut copier) };
                }
            }
            for &(id, index) in &work.columns {
                let rows = self.chunk(id).len();
                // SAFETY: the row stamps are equal, so the chunk has the copy's types and length.
                // Its old values are given up first, and `stage` made the new ones in this same
                // order.
                unsafe {
                    self.defer_value_drops(id, index);
                    let copy = &saved.chunks[id.0 as usize].columns[index];
                    copy.write(&self.chunk(id).columns[index], rows, staged, &mut copier);
                    self.chunk(id).columns[index].restore_changes(copy.tracked.as_deref());
                }
            }
        });
        self.relist(saved, &mut work);
        self.entities.restore(&saved.entities, &mut copier);
        drop(copier);
        self.reread_restored_lists(&work, true);
        self.links.written_since.set(saved.links_written_since);
        self.raise_orders(saved);
        self.restoring = work;
        self.log.get_mut().rewind();
        if self.listener.is_some() {
            self.recount_versions();
            self.reset_accesses();
        }
    }

    /// Passes each column of reverse lists that the restore overwrites to `reread_lists`.
    fn reread_restored_lists(&mut self, work: &RestoreWork, is_new: bool) {
        for &id in &work.chunks {
            let columns = self.chunks.get(id.0 as usize).map_or(0, |chunk| chunk.columns.len());
            (0..columns).for_each(|column| self.reread_lists(id, column, is_new));
        }
        work.columns.iter().for_each(|&(id, column)| self.reread_lists(id, column, is_new));
    }

    fn compare(&self, saved: &SavedStorage, work: &mut RestoreWork, stamps: &mut Stamps) {
        work.chunks.clear();
        work.columns.clear();
        for id in (0..self.chunks.len().max(saved.chunks.len()) as u32).map(ChunkId) {
            let live = self.chunks.get(id.0 as usize).filter(|chunk| chunk.len > 0);
            match (live, saved.chunk(id)) {
                (None, None) => {}
                (Some(chunk), Some(copy)) if chunk.row_stamp(stamps) == copy.row_stamp.get() => {
                    for (index, (column, copy)) in
                        chunk.columns.iter().zip(&copy.columns).enumerate()
                    {
                        if column.write_stamp(stamps) != copy.stamp.get() {
                            work.columns.push((id, index));
                        }
                    }
                }
                _ => work.chunks.push(id),
            }
        }
    }

    fn stage(&mut self, saved: &SavedStorage, work: &mut RestoreWork) {
        for copy in work.chunks.iter().filter_map(|&id| saved.chunk(id)) {
            for column in &copy.columns {
                column.stage(copy.entities.len(), &mut work.values);
                work.shared.extend(column.shared.as_ref().map(|value| self.shared.reinsert(value)));
            }
        }
        for &(id, index) in &work.columns {
            let copy = &saved.chunks[id.0 as usize];
            copy.columns[index].stage(copy.entities.len(), &mut work.values);
        }
    }

    /// # Safety
    /// The chunk must have entities. The caller must then overwrite the column's values or empty
    /// the chunk.
    #[expect(unsafe_code, reason = "overwrites raw columns")]
    unsafe fn defer_value_drops(&mut self, id: ChunkId, index: usize) {
        let chunk = &self.chunks[id.0 as usize];
        let column = &chunk.columns[index];
        if column.info.needs_drop {
            for row in 0..column.owned(chunk.len()) {
                // SAFETY: the column owns the value, and the caller gives it up.
                unsafe { self.drop_queue.defer_drop(column.info, column.at(row)) };
            }
        }
    }

    /// Leaves a slot with no values: vacant, spare, or with memory of the archetype of `next`.
    #[expect(unsafe_code, reason = "overwrites raw columns")]
    fn empty(&mut self, id: ChunkId, next: Option<&SavedChunk>) {
        if self.chunk(id).len > 0 {
            self.unindex_chunk(id);
            for index in 0..self.chunk(id).columns.len() {
                // SAFETY: the chunk has entities, and its length is set to 0 below.
                unsafe { self.defer_value_drops(id, index) };
                if let Some(value) = &self.chunks[id.0 as usize].columns[index].shared {
                    self.shared.remove_chunk(value);
                }
            }
        }
        let chunk = &mut self.chunks[id.0 as usize];
        let archetype = &mut self.archetypes[chunk.archetype.0 as usize];
        (chunk.len, *chunk.row_stamp.get_mut()) = (0, UNSTAMPED);
        archetype.spare.take_if(|spare| *spare == id);
        let is_plain = !archetype.has_shared && !archetype.has_chunk_values;
        match next {
            Some(next) if next.archetype == chunk.archetype => {}
            None if is_plain && archetype.spare.is_none() => {
                for column in &chunk.columns {
                    column.clear_versions();
                    column.disabled.iter().for_each(|bits| bits.store(RowMask::default()));
                }
                archetype.spare = Some(id);
            }
            _ => *chunk = Chunk::vacant(),
        }
    }

    /// # Safety
    /// `empty` must have prepared the slot for `copy`, and the next items of `staged` and `shared`
    /// must be those of `copy`.
    #[expect(unsafe_code, reason = "overwrites raw columns")]
    unsafe fn refill(
        &mut self,
        id: ChunkId,
        copy: &SavedChunk,
        staged: &mut Staged,
        shared: &mut impl Iterator<Item = Arc<SharedValue>>,
        copier: &mut Copier,
    ) {
        let chunk = &mut self.chunks[id.0 as usize];
        let archetype = &mut self.archetypes[copy.archetype.0 as usize];
        let rows = copy.entities.len();
        if chunk.capacity == 0 {
            let columns = archetype.types.iter().map(|&info| {
                Column::new(
                    info,
                    Block::new(info.layout, usize::from(info.kind == StorageKind::Chunk)),
                )
            });
            chunk.columns = columns.collect();
            (chunk.archetype, chunk.column_of) = (copy.archetype, archetype.column_of.clone());
        }
        if (chunk.capacity as usize) < rows {
            let capacity = if rows * 2 > archetype.rows { archetype.rows } else { rows };
            chunk.resize(capacity, &mut archetype.slabs, 1);
        }
        for (column, saved) in chunk.columns.iter_mut().zip(&copy.columns) {
            if column.info.kind == StorageKind::Shared {
                let value = shared.next().expect("each shared value was staged");
                value.add_chunk();
                *column = Column::of_shared(value);
            }
            TrackedRows::assign(&mut column.tracked, &saved.tracked);
            // SAFETY: the column is the copy's, was emptied, and now has memory for the rows.
            unsafe { saved.write(column, rows, staged, copier) };
        }
        // SAFETY: the chunk was resized above to hold the rows, and `restore` reads no handle
        // before it drops the copier.
        unsafe { copier.copy(copy.entities.as_ptr(), chunk.handles(), rows) };
        (chunk.len, chunk.order_version) = (rows as u32, copy.order_version);
        copy.row_stamp.set(chunk.row_stamp(&mut copier.stamps));
        self.index_chunk(id);
    }

    /// Rebuilds the lists of the archetypes whose chunks changed. The others are equal already.
    fn relist(&mut self, saved: &SavedStorage, work: &mut RestoreWork) {
        work.archetypes.sort_unstable();
        work.archetypes.dedup();
        for of in work.archetypes.drain(..) {
            let archetype = &mut self.archetypes[of.0 as usize];
            archetype.chunks.clear();
            let population = &mut self.populations[of.0 as usize];
            (*population, archetype.allocated) = (0, 0);
            archetype.open.clear();
            archetype.open_by_value.clear();
            archetype.value_index = Default::default();
            archetype
                .chunks
                .extend(saved.archetypes.get(of.0 as usize).iter().flat_map(|of| &of.chunks));
            for (position, &id) in (0..).zip(&archetype.chunks) {
                let chunk = &mut self.chunks[id.0 as usize];
                chunk.position = position;
                if archetype.has_shared {
                    archetype.value_index.insert(chunk);
                }
                *population += chunk.len;
                archetype.allocated += chunk.capacity as usize;
                if chunk.len() < archetype.rows {
                    work.open.push((saved.chunks[id.0 as usize].open_position, position, id));
                }
            }
            work.open.sort_unstable_by_key(|open| (open.0, open.1));
            work.open.drain(..).for_each(|(.., id)| self.open(id));
        }
        if !work.chunks.is_empty() {
            let ids = (0..self.chunks.len() as u32).rev().map(ChunkId);
            self.vacant_chunks.clear();
            self.vacant_chunks.extend(ids.filter(|id| self.chunks[id.0 as usize].capacity == 0));
        }
    }

    /// Raises every order version, so that caches of entities know that they are out of date.
    fn raise_orders(&mut self, saved: &SavedStorage) {
        self.order_clock += 1;
        for (index, archetype) in self.archetypes.iter_mut().enumerate() {
            archetype.order = self.order_clock;
            archetype.order_version = saved.archetypes.get(index).map_or(0, |of| of.order_version);
        }
        self.shared.iter().for_each(|value| value.order.store(self.order_clock, Relaxed));
    }

    /// Recomputes each archetype's upper bounds on its versions, so that change filters can skip
    /// unchanged archetypes again.
    pub fn recount_versions(&mut self) {
        for index in 0..self.archetypes.len() {
            self.archetypes[index].newest.iter().for_each(|newest| newest.store(0, Relaxed));
            for position in 0..self.archetypes[index].chunks.len() {
                self.index_chunk(self.archetypes[index].chunks[position]);
            }
        }
    }
}
