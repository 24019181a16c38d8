//! Giving memory back, and packing half-empty chunks.

use super::Storage;
use super::chunk::ChunkId;
use super::entities::Location;
use crate::util::HashMap;

impl Storage {
    /// Frees what no entity uses. No order changes.
    pub fn trim(&mut self) {
        for index in 0..self.archetypes.len() {
            if let Some(spare) = self.archetypes[index].spare.take() {
                self.take_chunk(spare);
            }
            // Moving every block to new slabs frees the extents that a few blocks pinned, and puts
            // the columns back in iteration order.
            let archetype = &mut self.archetypes[index];
            archetype.slabs.handles.abandon();
            archetype.slabs.columns.iter_mut().for_each(|slab| slab.abandon());
            let rows = archetype.rows;
            let capacity = |len: usize| if len * 2 > rows { rows } else { len };
            let is_full =
                |id: &&ChunkId| capacity(self.chunks[id.0 as usize].len()) == archetype.rows;
            let mut full = archetype.chunks.iter().filter(is_full).count();
            archetype.chunks.shrink_to_fit();
            archetype.open.shrink_to_fit();
            archetype.open_by_value.shrink_to_fit();
            for at in 0..archetype.chunks.len() {
                let archetype = &mut self.archetypes[index];
                let id = archetype.chunks[at];
                let chunk = &mut self.chunks[id.0 as usize];
                let capacity = capacity(chunk.len());
                let before = chunk.capacity as usize;
                chunk.resize(capacity, &mut archetype.slabs, full);
                archetype.allocated = archetype.allocated + capacity - before;
                full -= usize::from(capacity == rows);
                self.index_chunk(id);
            }
        }
        while self.chunks.last().is_some_and(|chunk| chunk.len == 0) {
            self.chunks.pop();
        }
        self.chunks.shrink_to_fit();
        self.vacant_chunks.retain(|id| (id.0 as usize) < self.chunks.len());
        self.vacant_chunks.shrink_to_fit();
        self.entities.trim();
        self.shared.trim();
        self.log.get_mut().trim();
        self.trim_links();
        self.column_index.trim();
        self.restoring = Default::default();
        self.drop_queue = Default::default();
    }

    /// Moves entities from later chunks into the room in earlier ones.
    pub fn compact(&mut self) {
        for index in 0..self.archetypes.len() {
            let (archetype, mut group_of) = (&self.archetypes[index], HashMap::default());
            if archetype.is_remnant && archetype.has_chunk_values {
                // Merging these chunks would lose values that still wait to be cleaned up.
                continue;
            }
            let mut groups: Vec<Vec<ChunkId>> = Vec::new();
            for &id in archetype.chunks.iter().filter(|&&id| self.chunk(id).len() < archetype.rows)
            {
                let group = *group_of.entry(self.chunk(id).shared_key()).or_insert(groups.len());
                groups.resize_with(groups.len().max(group + 1), Vec::new);
                groups[group].push(id);
            }
            let rows = archetype.rows;
            groups.iter().for_each(|group| self.pack(group, rows));
        }
        self.log.get_mut().note_repacking();
        if self.listener.is_some() {
            self.reset_accesses();
        }
    }

    /// Packs chunks of one archetype and one set of shared values.
    #[expect(unsafe_code, reason = "moves rows between chunks")]
    fn pack(&mut self, mut chunks: &[ChunkId], rows: usize) {
        while let &[first, .., last] = chunks {
            let (room, left) = (rows - self.chunk(first).len(), self.chunk(last).len());
            let count = room.min(left);
            self.grow_to(first, rows - room + count);
            for row in (left - count..left).rev() {
                // SAFETY: `first` is another chunk of the same types, with memory for these rows.
                unsafe { self.move_row(Location::new(last, row), first) };
            }
            chunks = &chunks[usize::from(count == room)..chunks.len() - usize::from(count == left)];
        }
    }
}
