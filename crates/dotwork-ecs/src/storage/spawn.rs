//! Creating entities from values.

use std::mem::ManuallyDrop;

use dotwork_describe::Entity;

use super::archetype::{ArchetypeId, Edge};
use super::chunk::ChunkId;
use super::entities::Location;
use super::events::Event;
use super::shared::SharedKey;
use super::{NewValues, Storage, ValuePtr};
use crate::bundle::{Bundle, PartVisitor};
use crate::component::{CHUNK_ROWS, Component, StorageKind};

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
        let entity = self.entities.create(Location::new(id, row));
        // SAFETY: the caller of `push_row` guarantees that the chunk has memory for the row.
        unsafe { chunk.handles().add(row).write(entity) };
        chunk.columns.iter().for_each(|column| column.stamp(self.now));
        self.lengthen(id, 1);
        self.note(entity, Event::Created);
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
        chunk.columns.iter().for_each(|column| column.stamp(self.now));
        self.lengthen(id, count);
        self.note_rows(id, first, Event::Created);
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
            let mut first = ManuallyDrop::new(first);
            // Next to a limit, entities go in one by one, up to the last that fits.
            if !edge.parts.per_row || self.entities.try_reserve(most).is_err() {
                let values = edge.parts.values((&raw mut *first).cast());
                // SAFETY: the bundle's parts are the archetype's types, and it is not dropped.
                out.push(unsafe { self.spawn(edge.to, values) });
                continue;
            }
            let id = self.chunk_with_room(edge.to, &[], wanted);
            let chunk = self.chunk(id);
            let room = (chunk.capacity as usize - chunk.len()).min(most);
            let column = |info| chunk.column(info).expect("the archetype has the type");
            let mut starts = edge.parts.types().map(|info| column(info).data());
            let first_few = std::array::from_fn(|_| starts.next().unwrap_or_default());
            let columns = Columns { first_few, others: starts.collect(), first_row: chunk.len() };

            let mut batch = Batch { storage: self, chunk: id, written: 0, out };
            // SAFETY: each of `columns` has memory for `room` values of its part, and each bundle
            // moves into the next unwritten row.
            unsafe {
                write_row(&columns, 0, &first);
                batch.written = 1;
                fill(&columns, &mut bundles, room, &mut batch.written);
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
    written: usize,
    out: &'a mut Vec<Entity>,
}

impl Drop for Batch<'_> {
    #[expect(unsafe_code, reason = "writes values into raw columns")]
    fn drop(&mut self) {
        // SAFETY: `written` counts whole rows, for which entities were reserved.
        unsafe { self.storage.adopt_rows(self.chunk, self.written, self.out) }
    }
}

/// Where each part of a bundle goes. The compiler can keep the first few in registers.
struct Columns {
    first_few: [*mut u8; 12],
    others: Vec<*mut u8>,
    /// The row of the chunk from which the batch counts its own.
    first_row: usize,
}

/// Writes bundles into the rows from `written` up to `room`. It is a function of its own so that the
/// compiler knows that the stores do not change its arguments.
///
/// # Safety
/// `columns` must have a pointer for each component of `B`, with memory for `room` rows.
#[inline(never)]
#[expect(unsafe_code, reason = "writes values into raw columns")]
unsafe fn fill<B: Bundle>(
    columns: &Columns,
    bundles: &mut impl Iterator<Item = B>,
    room: usize,
    written: &mut usize,
) {
    while *written < room {
        let Some(bundle) = bundles.next() else { break };
        // SAFETY: the caller of `fill` gave columns with memory for `room` rows, and the bundle is
        // never dropped.
        unsafe { write_row(columns, *written, &ManuallyDrop::new(bundle)) };
        *written += 1;
    }
}

/// # Safety
/// `columns` must have a pointer for each component of `B`, with memory at `row`. The caller must
/// not use or drop the bundle afterwards.
#[inline(always)]
#[expect(unsafe_code, reason = "writes values into raw columns")]
unsafe fn write_row<B: Bundle>(columns: &Columns, row: usize, bundle: &ManuallyDrop<B>) {
    struct Writer<'a>(&'a Columns, usize, usize, *const u8);
    impl PartVisitor for Writer<'_> {
        #[inline(always)]
        fn part<T: Component>(&mut self, offset: usize) {
            let Self(Columns { first_few, others, first_row }, part, row, bundle) = self;
            let column = first_few.get(*part).unwrap_or_else(|| &others[*part - first_few.len()]);
            // SAFETY: the caller of `write_row` gives up the bundle, which has a `T` at this
            // offset, and guarantees that this column has memory for the row.
            unsafe {
                ValuePtr::<T>::new(*column, first_row + *row).init(bundle.add(offset).cast())
            };
            *part += 1;
        }
    }
    B::visit_parts(0, &mut Writer(columns, 0, row, (&raw const **bundle).cast()));
}
