//! Structural changes to one entity.

use std::ptr;
use std::sync::Arc;

use dotwork_describe::Entity;

use super::archetype::ArchetypeId;
use super::chunk::{ChunkId, Column};
use super::entities::Location;
use super::shared::{SharedKey, SharedValue};
use super::{NewValues, Storage};
use crate::component::{Remnant, StorageKind, info_of};

impl Storage {
    /// Gives the entity at `at` the archetype `to`, and `values` in place of any that it has.
    ///
    /// # Safety
    /// `values` must be of distinct types of `to`, and cover each of its per-entity types that the
    /// entity lacks. The caller must not use or drop them afterwards. A panic leaks them and
    /// changes nothing.
    #[inline]
    #[expect(unsafe_code, reason = "moves values between raw columns")]
    pub unsafe fn change(&mut self, mut at: Location, to: ArchetypeId, values: impl NewValues) {
        let from = self.chunk(at.chunk()).archetype;
        let is_watched = self.is_watched(from) | self.is_watched(to);
        let is_repeated = is_watched && self.prepare_move(at, (from, to), values.clone());
        if self.archetype(to).has_shared {
            // SAFETY: the caller gives up the values, and the loop below skips the shared ones.
            let key = unsafe { self.shared_key(to, Some(at.chunk()), values.clone()) };
            if from != to || key != self.chunk(at.chunk()).shared_key() {
                at = self.move_to_archetype(at, to, &key);
            }
        } else if from != to {
            at = self.move_to_archetype(at, to, &[]);
        }

        let chunk = &self.chunks[at.chunk().0 as usize];
        for (info, value) in values.clone() {
            let column = chunk.column(info).expect("the archetype has the type");
            column.stamp(self.now);
            if info.kind == StorageKind::Shared {
                continue;
            }
            // SAFETY: a chunk always has its chunk components, and the row has a value exactly if
            // the old archetype had the type. That value is replaced with one of the same type.
            unsafe {
                if info.needs_drop
                    && (info.kind == StorageKind::Chunk
                        || self.archetypes[from.0 as usize].has(info))
                {
                    self.drop_queue.defer_drop(info, column.at(at.row()));
                }
                column.write(at.row(), value);
            }
        }
        if is_repeated {
            self.record_repeated_move(at);
        } else if is_watched {
            self.record_change(at.chunk(), at.row()..at.row() + 1, from, values);
        }
    }

    /// Takes types from the entity at `at`, leaving it those of `to`.
    ///
    /// # Safety
    /// The entity must have every type of `to`.
    #[inline]
    #[expect(unsafe_code, reason = "moves values between raw columns")]
    pub unsafe fn narrow(&mut self, at: Location, to: ArchetypeId) {
        if self.vanishes_in(to) {
            self.erase(at);
        } else {
            // SAFETY: no type is new, so none needs a value.
            unsafe { self.change(at, to, std::iter::empty()) }
        }
    }

    /// The shared values of a chunk of `to`: those among `values`, and otherwise those of `old`.
    ///
    /// # Safety
    /// Each of `values` must be valid for its type, and the caller must not use or drop the shared
    /// ones afterwards.
    #[expect(unsafe_code, reason = "moves values between raw columns")]
    pub(super) unsafe fn shared_key(
        &mut self,
        to: ArchetypeId,
        old: Option<ChunkId>,
        values: impl NewValues,
    ) -> SharedKey {
        let types = self.archetypes[to.0 as usize].types.iter();
        let shared = types.filter(|info| info.kind == StorageKind::Shared).map(|&info| {
            match values.clone().find(|value| value.0 == info) {
                // SAFETY: the caller of `shared_key` gives up its shared values, and each type
                // comes up once.
                Some((_, value)) => unsafe {
                    self.shared.intern(info, value, &mut self.drop_queue)
                },
                None => (old.and_then(|old| self.chunks[old.0 as usize].column(info)))
                    .and_then(|column| column.shared.clone())
                    .expect("a shared type has an old value or a new one"),
            }
        });
        shared.collect()
    }

    #[inline(always)]
    #[expect(unsafe_code, reason = "moves values between raw columns")]
    fn move_to_archetype(
        &mut self,
        at: Location,
        to: ArchetypeId,
        key: &[Arc<SharedValue>],
    ) -> Location {
        let chunk = self.chunk_with_room(to, key, 1);
        // SAFETY: the chunk has memory for a row, and has another archetype or other shared
        // values. `change` goes on to write the new types.
        unsafe { self.move_row(at, chunk) }
    }

    /// Moves the entity at `at` to the end of the chunk `to`, and queues for dropping the values
    /// that have no column there.
    ///
    /// # Safety
    /// `to` must be another chunk, with memory for one more row. The caller must write that row's
    /// values for the types that the entity lacked, before any user code runs.
    #[expect(unsafe_code, reason = "moves values between raw columns")]
    pub(super) unsafe fn move_row(&mut self, at: Location, to: ChunkId) -> Location {
        if self.is_watched(self.chunk(at.chunk()).archetype) {
            self.take_row_versions(at, Some(to));
        }
        let (source, target) = (&self.chunks[at.chunk().0 as usize], &self.chunks[to.0 as usize]);
        let (row, last, new_row) = (at.row(), source.len() - 1, target.len());
        let mut alongside = target.columns.iter();
        for column in &source.columns {
            // Both have their columns in the same order, so a guess saves most lookups.
            let guess = alongside.next().filter(|guess| ptr::eq(guess.info, column.info));
            // SAFETY: the row's value goes to exactly one place, and then its gap is filled.
            unsafe {
                match guess.or_else(|| target.column(column.info)) {
                    Some(kept) => {
                        column.copy_row(row, kept, new_row);
                        kept.stamp_moved_row(column);
                        if let Some(bits) = &kept.disabled {
                            bits.set(new_row, !column.is_enabled(row));
                        }
                    }
                    None if column.info.needs_drop && column.info.kind == StorageKind::Row => {
                        self.drop_queue.defer_drop(column.info, column.at(row));
                    }
                    None => {}
                }
                fill_gap(column, row, last);
            }
        }
        let entity = source.entities()[row];
        // SAFETY: the caller of `move_row` guarantees that the target has memory for one more row.
        unsafe { target.handles().add(new_row).write(entity) };
        let moved = Location::new(to, new_row);
        self.lengthen(to, 1);
        self.drop_handle_row(at);
        self.entities.relocate(entity, moved);
        moved
    }

    /// Removes the entity at `at` completely, even if it has cleanup components.
    #[inline]
    #[expect(unsafe_code, reason = "moves values between raw columns")]
    pub(super) fn erase(&mut self, at: Location) {
        self.note_end(at);
        let chunk = &self.chunks[at.chunk().0 as usize];
        let (row, last) = (at.row(), chunk.len() - 1);
        let entity = chunk.entities()[row];
        for column in &chunk.columns {
            // SAFETY: the row exists. Its value moves to the drop queue, and then its gap is
            // filled.
            unsafe {
                if column.info.needs_drop && column.info.kind == StorageKind::Row {
                    self.drop_queue.defer_drop(column.info, column.at(row));
                }
                fill_gap(column, row, last);
            }
        }
        self.drop_handle_row(at);
        self.entities.destroy(entity);
    }

    /// Erases an entity if that takes no more than moving bytes, which is the usual case. Says
    /// whether it did. The result is that of `erase`.
    #[inline(always)]
    #[expect(unsafe_code, reason = "moves values between raw columns")]
    pub fn erase_if_simple(&mut self, entity: Entity) -> bool {
        let Some(at) = self.entities.locate(entity) else { return false };
        let chunk = &mut self.chunks[at.chunk().0 as usize];
        let of = chunk.archetype.0 as usize;
        let (archetype, row, last) = (&mut self.archetypes[of], at.row(), chunk.len() - 1);
        // A chunk that will be empty must be released.
        if !archetype.is_bytes || archetype.is_watched.get() || last == 0 {
            return false;
        }
        let moved = chunk.entities()[last];
        if row != last {
            // SAFETY: they are distinct rows of the chunk, and the first has nothing to drop.
            unsafe {
                for column in &chunk.columns {
                    column.copy_row(last, column, row);
                }
                chunk.handles().add(row).write(moved);
            }
            self.entities.relocate(moved, at);
        }
        self.entities.destroy(entity);
        chunk.len -= 1;
        self.populations[of] -= 1;
        self.order_clock += 1;
        chunk.note_reorder(archetype, self.now, self.order_clock);
        if last + 1 == archetype.rows {
            self.open(at.chunk());
        }
        true
    }

    /// Does for the column of handles what `fill_gap` did for the others.
    #[inline(always)]
    #[expect(unsafe_code, reason = "moves values between raw columns")]
    fn drop_handle_row(&mut self, at: Location) {
        let chunk = &self.chunks[at.chunk().0 as usize];
        let last = chunk.entities()[chunk.len() - 1];
        // SAFETY: both callers, `move_row` and `erase`, have indexed the chunk's handles with this
        // row.
        unsafe { chunk.handles().add(at.row()).write(last) };
        self.entities.relocate(last, at);
        self.shorten(at.chunk());
    }

    /// Destroys one entity, leaving a remnant if it has cleanup components. Ignores its group.
    /// Returns whether the entity had not been destroyed before.
    #[inline]
    pub fn destroy(&mut self, entity: Entity) -> bool {
        let Some(at) = self.entities.locate(entity) else { return false };
        let from = self.chunk(at.chunk()).archetype;
        let archetype = self.archetype(from);
        if !archetype.has_cleanup {
            self.erase(at);
        } else if archetype.is_remnant {
            return false;
        } else {
            self.new_remnants.get_mut().iter_mut().for_each(|new| _ = new.insert(entity));
            self.leave_remnant(at, from);
        }
        true
    }

    #[inline(never)]
    #[expect(unsafe_code, reason = "moves values between raw columns")]
    fn leave_remnant(&mut self, at: Location, from: ArchetypeId) {
        let to = self.after_destroy(from);
        let tag = (info_of::<Remnant>(), ptr::dangling_mut());
        if self.archetype(to).has_chunk_values {
            // Cleanup values of the chunk must go along, so the remnant gets a chunk of its own.
            let chunk = self.split_off(at.chunk(), &[at.row()]);
            return self.destroy_chunk(chunk);
        }
        // SAFETY: the tag is the only new type, and has no bytes.
        unsafe { self.change(at, to, [tag].into_iter()) }
    }
}

/// Moves the last row of a column into `row`.
///
/// # Safety
/// `last` must be the chunk's last row, and the value at `row` must have been moved out.
#[inline(always)]
#[expect(unsafe_code, reason = "moves values between raw columns")]
unsafe fn fill_gap(column: &Column, row: usize, last: usize) {
    if row != last {
        // SAFETY: the caller of `fill_gap` passes two rows of the column, and they differ.
        unsafe { column.copy_row(last, column, row) };
    }
    if let Some(bits) = &column.disabled {
        bits.set(row, bits.get(last));
        bits.set(last, false);
    }
}
