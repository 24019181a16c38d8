//! The invariants of storage, spelled out as a check.

use std::sync::atomic::Ordering::Relaxed;

use super::Storage;
use super::archetype::Archetype;
use super::chunk::ChunkId;
use super::entities::Location;
use super::mask::RowMask;
use super::value_index::ValueIndex;
use crate::component::StorageKind;
use crate::util::HashMap;

impl Storage {
    /// Panics if anything is out of place.
    pub fn check(&self) {
        let (mut entities, mut chunks) = (0, self.vacant_chunks.len());
        let (mut users, mut with_memory) = (HashMap::default(), 0);
        for (index, archetype) in self.archetypes.iter().enumerate() {
            assert!(archetype.types.is_sorted_by(|a, b| a < b), "types are sorted and distinct");
            let mut with_room = 0;
            for (position, &id) in archetype.chunks.iter().enumerate() {
                let chunk = self.chunk(id);
                assert_eq!(chunk.archetype.0 as usize, index, "a chunk knows its archetype");
                assert_eq!(chunk.position as usize, position, "a chunk knows its position");
                assert!(!self.vanishes_in(chunk.archetype), "a remnant has a cleanup component");
                self.check_chunk(id, archetype);
                with_room += usize::from(chunk.len() < archetype.rows);
                entities += chunk.len();
                with_memory += chunk.columns.iter().filter(|column| column.stride != 0).count();
                for value in chunk.shared_key() {
                    *users.entry(value).or_insert(0) += 1;
                }
            }
            let listed = || archetype.chunks.iter().map(|&id| self.chunk(id));
            let population = listed().map(|chunk| chunk.len).sum();
            assert_eq!(self.populations[index], population, "rows are counted");
            let capacity = listed().map(|chunk| chunk.capacity as usize).sum();
            assert_eq!(archetype.allocated, capacity, "memory is counted");
            let mut index = ValueIndex::default();
            listed().for_each(|chunk| index.insert(chunk));
            assert_eq!(archetype.value_index, index, "each shared value's chunks are indexed");
            let by_value = archetype.open_by_value.values();
            assert!(by_value.clone().all(|open| !open.is_empty()), "no open list is empty");
            let open = archetype.open.len() + by_value.map(|open| open.len()).sum::<usize>();
            assert_eq!(open, with_room, "exactly the chunks with room are open");
            assert!(archetype.spare.is_none_or(|id| self.chunk(id).len == 0), "a spare is empty");
            chunks += archetype.chunks.len() + usize::from(archetype.spare.is_some());
        }
        assert_eq!(with_memory, self.column_index.entries(), "the column index has no stale entry");
        assert_eq!(chunks, self.chunks.len(), "each chunk is listed, spare or vacant");
        assert_eq!(entities, self.entities.len(), "each live entity is in one chunk");
        let free = self.entities.free_list().take(self.entities.slot_count() + 1);
        let free = free.inspect(|&entity| assert_eq!(self.entities.locate(entity), None)).count();
        assert!(entities + free <= self.entities.slot_count(), "the free list has no loop");
        for value in self.shared.iter() {
            let chunks = users.remove(value).unwrap_or(0);
            assert_eq!(value.chunks.load(Relaxed), chunks, "a shared value counts its chunks");
            assert!(chunks > 0 || !self.shared.is_settled(), "an unused shared value is released");
        }
        assert!(users.is_empty(), "each shared value in use is in the table");
        self.check_links();
        self.index.borrow().iter().for_each(|index| index.check(self));
    }

    fn check_chunk(&self, id: ChunkId, archetype: &Archetype) {
        let chunk = self.chunk(id);
        assert!(chunk.len > 0, "no listed chunk is empty");
        assert!(chunk.len <= chunk.capacity && chunk.capacity as usize <= archetype.rows);
        assert!(chunk.columns.iter().map(|column| &column.info).eq(archetype.types.iter()));
        for column in &chunk.columns {
            let info = column.info;
            assert!(chunk.column(info).is_some_and(|found| std::ptr::eq(found, column)));
            assert!(
                column.data().addr().is_multiple_of(info.layout.align()),
                "{info:?} is aligned"
            );
            let listed = self.column_table(info).get(id.0 as usize).copied().flatten();
            assert_eq!(listed, (column.stride != 0).then(|| column.block.data()), "{info:?}");
            assert!(column.version() <= archetype.newest(info), "{info:?} has a newest version");
            column.check_row_versions(chunk);
            assert_eq!(column.shared.is_some(), info.kind == StorageKind::Shared);
            assert_eq!(column.disabled.is_some(), info.enableable);
            let stray = column.disabled.iter().map(|bits| bits.load());
            assert!(
                stray.map(|bits| bits.minus(RowMask::first(chunk.len()))).all(|m| m.is_empty())
            );
        }
        for (row, &entity) in chunk.entities().iter().enumerate() {
            assert_eq!(self.entities.locate(entity), Some(Location::new(id, row)), "{entity}");
        }
        if chunk.len() < archetype.rows {
            let key = chunk.shared_key();
            let open = archetype.open_by_value.get(&key).unwrap_or(&archetype.open);
            assert_eq!(
                open.get(chunk.open_position as usize),
                Some(&id),
                "a chunk with room is open"
            );
        }
    }
}
