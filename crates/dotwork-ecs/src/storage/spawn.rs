//! Creating entities from values.

use std::mem::ManuallyDrop;

use dotwork_describe::Entity;

use super::archetype::{ArchetypeId, Edge};
use super::bundle_rows::{Cached, InChunk, fill, write_row};
use super::chunk::ChunkId;
use super::entities::Location;
use super::shared::SharedKey;
use super::{NewValues, Storage};
use crate::bundle::{Bundle, is_per_row};
use crate::component::{CHUNK_ROWS, Required, StorageKind};

impl Storage {
    /// Creates an entity of the archetype `of`.
    ///
    /// # Safety
    /// `values` must be of distinct types of `of`, and cover all but its chunk components. The
    /// caller must not use or drop them afterwards. A panic leaks them and changes nothing.
    #[inline]
    #[expect(unsafe_code, reason = "writes values into raw columns")]
    pub unsafe fn spawn(&mut self, of: ArchetypeId, values: impl NewValues) -> Entity {
        self.entities.reserve(1);
        let key = match self.archetype(of).has_shared {
            // SAFETY: the caller gives up the values, and the loop below skips the shared ones.
            true => unsafe { self.shared_key(of, None, values.clone()) },
            false => SharedKey::new(),
        };
        let id = self.chunk_with_room(of, &key, 1);
        // SAFETY: `chunk_with_room` gave a chunk with memory for the row, and the caller of `spawn`
        // gives up a value for each type.
        unsafe { self.push_row(id, values) }
    }

    /// Creates an entity from a bundle. Unless that has shared or chunk components, the size of
    /// each copy is known when it is compiled, which is several times as fast as `spawn`.
    ///
    /// # Safety
    /// `edge` must be that of adding `B` to the empty archetype.
    #[inline(always)]
    #[expect(unsafe_code, reason = "writes values into raw columns")]
    pub unsafe fn spawn_bundle<B: Bundle>(&mut self, edge: Edge, bundle: B) -> Entity {
        if !is_per_row::<B>() || edge.parts.requires_shared {
            let mut bundle = ManuallyDrop::new(bundle);
            // SAFETY: the caller passes the edge of `B`, and the bundle is not dropped.
            return unsafe { self.spawn_parts(edge, (&raw mut *bundle).cast()) };
        }
        let id = self.room_for_one(edge.to);
        if !edge.parts.required.is_empty() {
            let row = self.chunk(id).len();
            // SAFETY: the chunk has the required types, none of which is shared, and `room_for_one`
            // has made sure of memory for the row.
            unsafe { self.write_defaults(id, row..row + 1, &edge.parts.required) };
        }
        let chunk = self.chunk(id);
        let columns = InChunk { columns: &chunk.columns, parts: &edge.parts.list };
        // SAFETY: the chunk's other types are exactly the bundle's, and `room_for_one` has made sure
        // of memory for the row and of a handle.
        unsafe {
            write_row(&columns, chunk.len(), bundle);
            self.adopt_row(id)
        }
    }

    /// Like `spawn_bundle`, but slower, and compiled only once.
    ///
    /// # Safety
    /// `edge` must be that of adding the type of `bundle` to the empty archetype. The caller must
    /// not use or drop the bundle afterwards.
    #[expect(unsafe_code, reason = "writes values into raw columns")]
    unsafe fn spawn_parts(&mut self, edge: Edge, bundle: *mut u8) -> Entity {
        let values = edge.parts.values(bundle);
        if edge.parts.required.is_empty() {
            // SAFETY: the bundle's values are exactly the types of `edge.to`, and are given up.
            return unsafe { self.spawn(edge.to, values) };
        }
        // SAFETY: the values and the defaults are exactly the types of `edge.to`, and are given up.
        self.with_defaults(&edge.parts.required, |storage, defaults| unsafe {
            storage.spawn(edge.to, values.chain(defaults.iter().copied()))
        })
    }

    /// Reserves a handle, and gives the chunk for an entity of an archetype with no shared types.
    fn room_for_one(&mut self, of: ArchetypeId) -> ChunkId {
        self.entities.reserve(1);
        self.chunk_with_room(of, &[], 1)
    }

    /// # Safety
    /// `values` must meet the requirements of `spawn`, except that shared ones are ignored. The
    /// chunk must have memory for one more row.
    #[inline(always)]
    #[expect(unsafe_code, reason = "writes values into raw columns")]
    pub(super) unsafe fn push_row(&mut self, id: ChunkId, values: impl NewValues) -> Entity {
        let chunk = &self.chunks[id.0 as usize];
        let row = chunk.len();
        for (info, value) in values {
            let column = chunk.column(info).expect("the archetype has the type");
            // SAFETY: the new row has no values yet, and a chunk component's old one moves to the
            // drop queue.
            unsafe {
                match info.kind {
                    StorageKind::Row => {}
                    StorageKind::Chunk => self.drop_queue.defer_drop(info, column.data()),
                    StorageKind::Shared => continue,
                }
                column.write(row, value);
            }
        }
        // SAFETY: the caller of `push_row` guarantees that the chunk has memory for the row, and
        // the loop has written it.
        unsafe { self.adopt_row(id) }
    }

    /// Gives a handle to the row past the chunk's end, and extends the chunk over it.
    ///
    /// # Safety
    /// The row's values must be written, and an entity reserved.
    #[expect(unsafe_code, reason = "writes values into raw columns")]
    unsafe fn adopt_row(&mut self, id: ChunkId) -> Entity {
        let chunk = &self.chunks[id.0 as usize];
        let row = chunk.len();
        let entity = self.entities.create(Location::new(id, row));
        // SAFETY: the caller has written the row's values, so the chunk has memory for it.
        unsafe { chunk.handles().add(row).write(entity) };
        chunk.columns.iter().for_each(|column| column.stamp_new_rows(self.now));
        self.lengthen(id, 1);
        self.note_creation(id, row);
        entity
    }

    /// Gives handles to `count` rows that were written past the chunk's end, and extends the chunk
    /// over them.
    ///
    /// # Safety
    /// The rows' values must be written, and `count` entities reserved.
    #[expect(unsafe_code, reason = "writes values into raw columns")]
    pub(super) unsafe fn adopt_rows(&mut self, id: ChunkId, count: usize, out: &mut Vec<Entity>) {
        let chunk = &self.chunks[id.0 as usize];
        let first = chunk.len();
        let handles = chunk.handles().wrapping_add(first);
        self.entities.create_run(Location::new(id, first), count, |offset, entity| {
            // SAFETY: the caller of `adopt_rows` has written these rows' values, so the chunk has
            // memory for them.
            unsafe { handles.add(offset).write(entity) }
        });
        chunk.columns.iter().for_each(|column| column.stamp_new_rows(self.now));
        self.lengthen(id, count);
        self.note_creation(id, first);
        out.extend_from_slice(&self.chunk(id).entities()[first..]);
    }

    /// Creates an entity for each bundle. If the iterator panics, the earlier ones stay.
    ///
    /// # Safety
    /// `edge` must be that of adding `B` to the empty archetype.
    #[expect(unsafe_code, reason = "writes values into raw columns")]
    pub unsafe fn spawn_batch<B: Bundle>(
        &mut self,
        edge: Edge,
        mut bundles: impl Iterator<Item = B>,
        out: &mut Vec<Entity>,
    ) {
        // The size hint may be wrong, so safety does not depend on it.
        if let Err(error) = self.reserve_entities([edge.to].into_iter(), bundles.size_hint().0, out)
        {
            panic!("{error}");
        }
        while let Some(first) = bundles.next() {
            let wanted = bundles.size_hint().0.saturating_add(1);
            let most = wanted.clamp(MIN_BATCH, CHUNK_ROWS);
            // Next to a limit, entities go in one by one, up to the last that fits.
            let has_only_rows = is_per_row::<B>() && !edge.parts.requires_shared;
            if !has_only_rows || self.entities.try_reserve(most).is_err() {
                let mut first = ManuallyDrop::new(first);
                // SAFETY: the caller passes the edge of `B`, and the bundle is not dropped.
                out.push(unsafe { self.spawn_parts(edge, (&raw mut *first).cast()) });
                continue;
            }
            let id = self.chunk_with_room(edge.to, &[], wanted);
            let (len, capacity) = (self.chunk(id).len(), self.chunk(id).capacity as usize);
            let mut batch =
                Batch { storage: self, chunk: id, end: len, required: &edge.parts.required, out };
            let columns = &batch.storage.chunks[id.0 as usize].columns;
            let columns = Cached::new(InChunk { columns, parts: &edge.parts.list });
            // SAFETY: the chunk is of the edge's archetype, with memory for `capacity` rows,
            // and each bundle moves into the next unwritten one.
            unsafe {
                write_row(&columns, len, first);
                batch.end += 1;
                bundles = fill(&columns, bundles, capacity.min(len + most), &mut batch.end);
            }
        }
    }
}

/// How many rows to try at once for an iterator that does not say how long it is.
const MIN_BATCH: usize = 64;

/// When dropped, makes entities of the rows written so far, even if the user's iterator has
/// panicked.
struct Batch<'a> {
    storage: &'a mut Storage,
    chunk: ChunkId,
    /// The row after the last that is written.
    end: usize,
    /// The chunk's types that the bundles lack. Each has a value per entity.
    required: &'a [Required],
    out: &'a mut Vec<Entity>,
}

impl Drop for Batch<'_> {
    #[expect(unsafe_code, reason = "writes values into raw columns")]
    fn drop(&mut self) {
        let rows = self.storage.chunk(self.chunk).len()..self.end;
        // SAFETY: bundles were written to these rows, so the chunk has memory for them, and entities
        // were reserved. The defaults complete them.
        unsafe {
            self.storage.write_defaults(self.chunk, rows.clone(), self.required);
            self.storage.adopt_rows(self.chunk, rows.len(), self.out);
        }
    }
}
