//! Making and releasing chunks, and keeping the lists that they are in.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::Storage;
use super::archetype::ArchetypeId;
use super::chunk::{Chunk, ChunkId, Column};
use super::entities::MAX_CHUNKS;
use super::limits::TOO_MANY_CHUNKS;
use super::mask::RowMask;
use super::shared::SharedValue;
use crate::component::StorageKind;

/// A chunk that outgrows its memory gets this many times as much.
const GROWTH: usize = 4;

impl Storage {
    /// The chunk that the next entity goes to, with memory for as many of `wanted` more as fit.
    ///
    /// It may be new and empty, so the caller must add a row before any user code runs.
    #[inline(always)]
    pub(super) fn chunk_with_room(
        &mut self,
        archetype: ArchetypeId,
        key: &[Arc<SharedValue>],
        wanted: usize,
    ) -> ChunkId {
        let rows = self.archetype(archetype).rows;
        let id = match self.archetype(archetype).open_chunk(key) {
            Some(id) => id,
            None => self.new_chunk(archetype, key, wanted),
        };
        let chunk = self.chunk(id);
        let needed = chunk.len().saturating_add(wanted).min(rows);
        if needed > chunk.capacity as usize {
            self.grow(id, needed, wanted);
        }
        id
    }

    /// Makes sure that a chunk has memory for `needed` rows.
    pub(super) fn grow_to(&mut self, id: ChunkId, needed: usize) {
        if needed > self.chunk(id).capacity as usize {
            self.grow(id, needed, 1);
        }
    }

    #[cold]
    fn grow(&mut self, id: ChunkId, needed: usize, wanted: usize) {
        let chunk = &mut self.chunks[id.0 as usize];
        let archetype = &mut self.archetypes[chunk.archetype.0 as usize];
        let capacity = needed.max(chunk.capacity as usize * GROWTH).min(archetype.rows);
        let before = chunk.capacity as usize;
        chunk.resize(capacity, &mut archetype.slabs, wanted.div_ceil(archetype.rows));
        archetype.allocated += capacity - before;
        self.index_chunk(id);
    }

    /// Makes an empty chunk and lists it.
    #[inline(never)]
    pub(super) fn new_chunk(
        &mut self,
        of: ArchetypeId,
        key: &[Arc<SharedValue>],
        wanted: usize,
    ) -> ChunkId {
        let archetype = &mut self.archetypes[of.0 as usize];
        let id = archetype.spare.take().unwrap_or_else(|| {
            let archetype = &mut self.archetypes[of.0 as usize];
            // An archetype that has filled one chunk will probably fill the next, so that gets
            // full-sized memory. The first chunk starts small, and so does one with shared or chunk
            // values, since there may be many that stay nearly empty.
            let is_common = !(archetype.has_shared
                || archetype.has_chunk_values
                || archetype.chunks.is_empty());
            let capacity = if is_common { archetype.rows } else { wanted.min(archetype.rows) };
            let expected = wanted.div_ceil(archetype.rows);
            let mut shared = key.iter().cloned();
            let columns = archetype.types.iter().zip(&mut archetype.slabs.columns);
            let columns = columns.map(|(&info, slab)| match info.kind {
                StorageKind::Row => Column::new(info, slab.take(capacity, expected)),
                StorageKind::Shared => {
                    Column::of_shared(shared.next().expect("a value per shared type"))
                }
                StorageKind::Chunk => Column::of_chunk(info),
            });
            let chunk = Chunk {
                columns: columns.collect(),
                capacity: capacity as u32,
                archetype: of,
                handles: archetype.slabs.handles.take(capacity, expected),
                column_of: archetype.column_of.clone(),
                ..Chunk::vacant()
            };
            self.store_chunk(chunk)
        });
        self.list(id);
        id
    }

    pub(super) fn store_chunk(&mut self, chunk: Chunk) -> ChunkId {
        if let Some(id) = self.vacant_chunks.pop() {
            *self.chunk_mut(id) = chunk;
            return id;
        }
        assert!(self.chunks.len() < MAX_CHUNKS, "cannot make another chunk: {TOO_MANY_CHUNKS}");
        self.chunks.push(chunk);
        ChunkId(self.chunks.len() as u32 - 1)
    }

    /// Takes an unlisted chunk out of the table.
    pub(super) fn take_chunk(&mut self, id: ChunkId) -> Chunk {
        self.vacant_chunks.push(id);
        std::mem::replace(self.chunk_mut(id), Chunk::vacant())
    }

    /// Puts a chunk at the end of its archetype's order.
    pub(super) fn list(&mut self, id: ChunkId) {
        let chunk = &mut self.chunks[id.0 as usize];
        let archetype = &mut self.archetypes[chunk.archetype.0 as usize];
        chunk.position = archetype.chunks.len() as u32;
        archetype.chunks.push(id);
        self.populations[chunk.archetype.0 as usize] += chunk.len;
        archetype.allocated += chunk.capacity as usize;
        if archetype.has_shared {
            chunk.shared_key().iter().for_each(|value| value.add_chunk());
            archetype.value_index.insert(chunk);
        }
        if chunk.len() < archetype.rows {
            self.open(id);
        }
        self.reorder(id);
        self.index_chunk(id);
    }

    /// Takes a chunk out of its archetype's lists. The last chunk takes its place.
    pub(super) fn unlist(&mut self, id: ChunkId) {
        self.unindex_chunk(id);
        self.reorder(id);
        let chunk = self.chunk(id);
        let (of, position) = (chunk.archetype, chunk.position);
        if chunk.len() < self.archetype(of).rows {
            self.close(id);
        }
        let archetype = &mut self.archetypes[of.0 as usize];
        self.populations[of.0 as usize] -= self.chunks[id.0 as usize].len;
        archetype.allocated -= self.chunks[id.0 as usize].capacity as usize;
        archetype.chunks.swap_remove(position as usize);
        if archetype.has_shared {
            archetype.value_index.remove(&self.chunks[id.0 as usize]);
        }
        if let Some(moved) = archetype.chunks.get(position as usize) {
            let moved = &mut self.chunks[moved.0 as usize];
            match archetype.has_shared {
                true => archetype.value_index.reposition(moved, position),
                false => moved.position = position,
            }
        }
        if archetype.has_shared {
            self.chunk(id).shared_key().iter().for_each(|value| self.shared.remove_chunk(value));
        }
    }

    /// Notes that a chunk has room.
    #[inline(never)]
    pub(super) fn open(&mut self, id: ChunkId) {
        let chunk = &mut self.chunks[id.0 as usize];
        let archetype = &mut self.archetypes[chunk.archetype.0 as usize];
        let open = match archetype.has_shared {
            true => archetype.open_by_value.entry(chunk.shared_key()).or_default(),
            false => &mut archetype.open,
        };
        chunk.open_position = open.len() as u32;
        open.push(id);
    }

    /// Notes that a chunk takes no more entities.
    #[inline(never)]
    fn close(&mut self, id: ChunkId) {
        let chunk = &self.chunks[id.0 as usize];
        let archetype = &mut self.archetypes[chunk.archetype.0 as usize];
        let (position, key) =
            (chunk.open_position, archetype.has_shared.then(|| chunk.shared_key()));
        let open = match &key {
            Some(key) => archetype.open_by_value.get_mut(key).expect("the chunk is open"),
            None => &mut archetype.open,
        };
        open.swap_remove(position as usize);
        if let Some(moved) = open.get(position as usize) {
            self.chunks[moved.0 as usize].open_position = position;
        }
        if let Some(key) = key.filter(|_| open.is_empty()) {
            archetype.open_by_value.remove(&key);
        }
    }

    /// Records a structural change to a chunk.
    #[inline(always)]
    fn reorder(&mut self, id: ChunkId) {
        self.reorder_by(id, 0);
    }

    /// Records a structural change that adds `change` to a chunk's length. Returns the new length,
    /// and that of a full chunk.
    #[inline(always)]
    fn reorder_by(&mut self, id: ChunkId, change: i32) -> (usize, usize) {
        let chunk = &mut self.chunks[id.0 as usize];
        let archetype = &mut self.archetypes[chunk.archetype.0 as usize];
        let population = &mut self.populations[chunk.archetype.0 as usize];
        *population = population.wrapping_add_signed(change);
        chunk.len = chunk.len.wrapping_add_signed(change);
        self.order_clock += 1;
        chunk.note_reorder(archetype, self.now, self.order_clock);
        if archetype.has_shared {
            for value in chunk.columns.iter().filter_map(|column| column.shared.as_ref()) {
                value.order.store(self.order_clock, Relaxed);
            }
        }
        (chunk.len(), archetype.rows)
    }

    /// Updates versions as if an entity had entered an archetype and left it at once. The archetype
    /// must have no shared types.
    #[inline]
    pub fn pass_through(&mut self, of: ArchetypeId) {
        if let Some(id) = self.archetype(of).open_chunk(&[]) {
            self.chunk(id).columns.iter().for_each(|column| column.stamp_new_rows(self.now));
            self.reorder(id);
        }
    }

    /// Extends the chunk by `count` rows that have been written past its end.
    #[inline(always)]
    pub(super) fn lengthen(&mut self, id: ChunkId, count: usize) {
        let (len, full) = self.reorder_by(id, count as i32);
        if len == full {
            self.close(id);
        }
    }

    /// Shortens the chunk by its last row, whose values have been moved or dropped.
    #[inline(always)]
    pub(super) fn shorten(&mut self, id: ChunkId) {
        let (len, full) = self.reorder_by(id, -1);
        if len + 1 == full {
            self.open(id);
        }
        if len == 0 {
            self.release(id);
        }
    }

    /// Removes a chunk with the values still in it. The caller must free its entities' handles.
    #[inline(never)]
    #[expect(unsafe_code, reason = "gives up the values of released chunks")]
    pub(super) fn release(&mut self, id: ChunkId) {
        self.unlist(id);
        let chunk = &mut self.chunks[id.0 as usize];
        let archetype = &mut self.archetypes[chunk.archetype.0 as usize];
        let len = chunk.len();
        let is_plain = !archetype.has_shared && !archetype.has_chunk_values;
        let owns_nothing = len == 0 || chunk.columns.iter().all(|column| !column.info.needs_drop);
        if is_plain && owns_nothing && archetype.spare.is_none() {
            chunk.len = 0;
            for column in &chunk.columns {
                column.clear_versions();
                column.disabled.iter().for_each(|bits| bits.store(RowMask::default()));
            }
            archetype.spare = Some(id);
            return;
        }
        for column in self.take_chunk(id).columns {
            // SAFETY: the chunk is gone, so nothing else owns its values.
            unsafe { self.drop_queue.defer_column_drop(column, len) };
        }
    }
}
