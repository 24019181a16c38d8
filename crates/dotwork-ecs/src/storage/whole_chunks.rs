//! Structural changes to all entities of a chunk at once, which move no rows.

use smallvec::SmallVec;

use super::archetype::ArchetypeId;
use super::block::Block;
use super::chunk::{ChunkId, Column};
use super::drop_queue::ValueList;
use super::entities::Location;
use super::mask::RowMask;
use super::{NewValues, Storage};
use crate::component::{Info, Remnant, Required, StorageKind, info_of};

impl Storage {
    /// Whether a chunk should change to the archetype `to` in place, and not row by row.
    ///
    /// A few entities are better moved. Otherwise a game that tags a handful each frame would be
    /// left with a nearly empty chunk for each frame.
    pub fn changes_in_place(&self, id: ChunkId, to: ArchetypeId) -> bool {
        let (chunk, target) = (self.chunk(id), self.archetype(to));
        let is_few = chunk.len() <= target.rows / 8 && !target.chunks.is_empty();
        self.archetype(chunk.archetype).rows == target.rows && (target.has_chunk_values || !is_few)
    }

    /// Gives all entities of a chunk the archetype `to`, and clones of `values`.
    ///
    /// # Safety
    /// `values` must be of distinct types of `to`, and cover each of its per-entity types that the
    /// chunk lacks. They are only read. A panic changes nothing.
    #[expect(unsafe_code, reason = "rebuilds chunks from raw columns")]
    pub unsafe fn change_chunk(&mut self, id: ChunkId, to: ArchetypeId, values: impl NewValues) {
        // SAFETY: the caller's values cover all that the chunk lacks.
        unsafe { self.change_chunk_with(id, to, values, &[]) }
    }

    /// Like `change_chunk`, and each entity gets a default of each `required` type.
    ///
    /// # Safety
    /// `values` and `required` together must meet what `change_chunk` requires of its values.
    #[expect(unsafe_code, reason = "rebuilds chunks from raw columns")]
    pub unsafe fn change_chunk_with(
        &mut self,
        id: ChunkId,
        to: ArchetypeId,
        values: impl NewValues,
        required: &[Required],
    ) {
        let (len, capacity) = (self.chunk(id).len(), self.chunk(id).capacity as usize);
        assert!(capacity <= self.archetype(to).rows, "the chunk must fit its new archetype");

        // All user code runs here, while the chunk is untouched.
        let mut fresh = SmallVec::<[Column; 4]>::new();
        for (info, value) in values.clone() {
            // SAFETY: the caller of `change_chunk` passes a valid value of this type.
            fresh.push(unsafe { self.column_of_clones(info, value, to, len, capacity) });
        }
        fresh.extend(required.iter().map(|it| self.column_of_defaults(it, to, len, capacity)));

        let from = self.chunk(id).archetype;
        let is_watched = self.is_watched(from) || self.is_watched(to);
        if is_watched {
            self.prepare_change(id, 0..len, to, values.clone());
        }

        let chunk = self.chunk(id);
        let keeps_shared =
            |new: &Column| chunk.column(new.info).is_some_and(|old| old.shared == new.shared);
        let is_move = chunk.archetype != to || !fresh.iter().all(keeps_shared);
        if is_move {
            self.unlist(id);
        }
        let (chunk, target) = (&mut self.chunks[id.0 as usize], &self.archetypes[to.0 as usize]);
        let mut defer_drop = |column| {
            // SAFETY: the column has left a chunk of `len` entities.
            unsafe { self.drop_queue.defer_column_drop(column, len) }
        };
        chunk.columns.extract_if(.., |column| !target.has(column.info)).for_each(&mut defer_drop);
        fresh.sort_unstable_by_key(|column| target.column(column.info));
        chunk.columns.reserve_exact(target.types.len() - chunk.columns.len());
        for mut column in fresh {
            column.stamp(self.now);
            // The columns before it are all in place by now.
            let index =
                usize::from(target.column(column.info).expect("the archetype has the type"));
            match chunk.columns.get_mut(index).filter(|old| old.info == column.info) {
                Some(old) => {
                    (column.disabled, column.tracked) = (old.disabled.take(), old.tracked.take());
                    defer_drop(std::mem::replace(old, column));
                }
                None => chunk.columns.insert(index, column),
            }
        }
        chunk.archetype = to;
        chunk.column_of = target.column_of.clone();
        if is_move {
            self.list(id)
        } else {
            self.index_chunk(id)
        }
        if is_watched {
            self.record_change(id, 0..len, from, values);
        }
    }

    /// A column for a chunk of `len` entities, full of clones of `value`. A panic leaks them.
    ///
    /// # Safety
    /// `value` must be a valid value of the type `info`, and `len` at most `capacity`.
    #[expect(unsafe_code, reason = "rebuilds chunks from raw columns")]
    unsafe fn column_of_clones(
        &mut self,
        info: &'static Info,
        value: *mut u8,
        of: ArchetypeId,
        len: usize,
        capacity: usize,
    ) -> Column {
        let column = self.empty_column(info, of, capacity);
        let count = column.owned(len).max(1);
        // SAFETY: the block has room for `count` values of the type, and `intern` takes the one
        // of a shared type.
        unsafe {
            if info.kind == StorageKind::Shared {
                info.values.clone(value, column.data());
                let stored = self.shared.intern(info, column.data(), &mut self.drop_queue);
                return Column::of_shared(stored);
            } else if info.is_copy {
                column.fill(0..count, value);
            } else {
                (0..count).for_each(|row| info.values.clone(value, column.at(row)));
            }
        }
        column
    }

    /// A column for a chunk of `len` entities, full of defaults. A panic leaks them.
    #[expect(unsafe_code, reason = "rebuilds chunks from raw columns")]
    fn column_of_defaults(
        &mut self,
        required: &Required,
        of: ArchetypeId,
        len: usize,
        capacity: usize,
    ) -> Column {
        let (info, column) = (required.info, self.empty_column(required.info, of, capacity));
        // SAFETY: the new column has room for `capacity` rows, or for the one value of a shared
        // type, which `intern` takes.
        unsafe {
            if info.kind == StorageKind::Shared {
                required.write_defaults(column.data(), 1);
                let stored = self.shared.intern(info, column.data(), &mut self.drop_queue);
                return Column::of_shared(stored);
            }
            column.write_defaults(0..len.min(capacity), required);
        }
        column
    }

    /// A column with memory for a chunk of the archetype `of`, and no values.
    fn empty_column(&mut self, info: &'static Info, of: ArchetypeId, capacity: usize) -> Column {
        let archetype = &mut self.archetypes[of.0 as usize];
        let index = usize::from(archetype.column(info).expect("the archetype has the type"));
        let block = match info.kind {
            StorageKind::Row => archetype.slabs.columns[index].take(capacity, 1),
            StorageKind::Shared | StorageKind::Chunk => Block::new(info.layout, 1),
        };
        Column::new(info, block)
    }

    /// Takes types from all entities of a chunk, leaving them those of `to`.
    ///
    /// # Safety
    /// The chunk must have every type of `to`.
    #[expect(unsafe_code, reason = "rebuilds chunks from raw columns")]
    pub unsafe fn narrow_chunk(&mut self, id: ChunkId, to: ArchetypeId) {
        if self.vanishes_in(to) {
            self.erase_chunk(id);
        } else {
            // SAFETY: no type is new, so none needs a value.
            unsafe { self.change_chunk(id, to, std::iter::empty()) }
        }
    }

    /// Destroys all entities of a chunk, as `destroy` does one.
    #[expect(unsafe_code, reason = "rebuilds chunks from raw columns")]
    pub fn destroy_chunk(&mut self, id: ChunkId) {
        let from = self.chunk(id).archetype;
        if !self.archetype(from).has_cleanup {
            self.erase_chunk(id);
        } else if !self.archetype(from).is_remnant {
            let to = self.after_destroy(from);
            if self.archetype(to).has_chunk_values || self.changes_in_place(id, to) {
                if let Some(new) = self.new_remnants.get_mut() {
                    new.extend(self.chunks[id.0 as usize].entities());
                }
                let tag = (info_of::<Remnant>(), std::ptr::dangling_mut());
                // SAFETY: the tag is the only new type, and has no bytes.
                unsafe { self.change_chunk(id, to, [tag].into_iter()) }
            } else {
                for entity in self.chunk(id).entities().to_vec() {
                    self.destroy(entity);
                }
            }
        }
    }

    fn erase_chunk(&mut self, id: ChunkId) {
        self.note_chunk_ends(&[id]);
        for &entity in self.chunks[id.0 as usize].entities() {
            self.entities.destroy(entity);
        }
        self.release(id);
    }

    /// Moves the entities in `rows` of the chunk `id` to a new chunk, in order, with clones of its
    /// chunk components. Returns that chunk, or `id` if there is nothing to split.
    #[expect(unsafe_code, reason = "rebuilds chunks from raw columns")]
    pub fn split_off(&mut self, id: ChunkId, rows: &[usize]) -> ChunkId {
        let chunk = self.chunk(id);
        if rows.len() == chunk.len() || rows.is_empty() {
            return id;
        }
        let (of, key) = (chunk.archetype, chunk.shared_key());
        let entities: Vec<_> = rows.iter().map(|&row| chunk.entities()[row]).collect();
        let mut values = ValueList::default();
        for column in &chunk.columns {
            if column.info.kind == StorageKind::Chunk && column.info.can_clone {
                let info = column.info;
                // SAFETY: the column holds a value of its type, of which this writes a clone.
                unsafe { values.push(info, |place| info.values.clone(column.data(), place)) };
            }
        }

        let new = self.new_chunk(of, &key, entities.len());
        self.grow_to(new, entities.len());
        for entity in entities {
            let at = self.entities.locate(entity).expect("it is in a chunk");
            assert_eq!(at.chunk(), id, "a row is listed twice");
            // SAFETY: the new chunk has the same types, and memory for all these rows.
            unsafe { self.move_row(at, new) };
        }
        // SAFETY: the values are of distinct types that the entity has already.
        values.hand_over(|values| unsafe {
            self.change(Location::new(new, 0), of, values.iter().copied());
        });
        new
    }

    /// Switches one type on or off for all entities of a chunk that has it.
    pub fn enable_chunk(&self, id: ChunkId, info: &Info, enabled: bool, version: u64) {
        let chunk = self.chunk(id);
        if let Some(column) = chunk.column(info)
            && let Some(bits) = &column.disabled
        {
            bits.store(RowMask::first(if enabled { 0 } else { chunk.len() }));
            column.stamp(version);
            column.mark_rows(RowMask::first(chunk.len()), version);
            self.note_switch(id, column.info, enabled);
        }
    }
}
