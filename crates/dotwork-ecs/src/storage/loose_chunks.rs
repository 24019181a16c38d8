//! Chunks that belong to no world: read from a file, or on their way between worlds.
//!
//! A loose chunk has memory for its entities' handles, but no handles yet. Its shared values are
//! in no world's table.

use std::alloc::Layout;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::sync::Arc;
use std::{ptr, slice};

use dotwork_describe::{DecodeError, Decoder, Encoder, Entity};

use super::block::{Block, Slab};
use super::chunk::Column;
use super::drop_queue::DropQueue;
use super::shared::{SharedValue, SharedValues};
use crate::component::{
    CHUNK_ROWS, ComponentType, EntityMapper, Info, MAX_SHARED, OfSystem, StorageKind, info_of,
};
use crate::util::HashMap;

/// The values of one type for one chunk: a value for each entity, or the chunk's one value.
#[derive(Debug)]
pub struct LooseColumn {
    column: Column,
    /// The values that `column` points at. A shared one is owned by its `Arc`.
    count: usize,
}

impl LooseColumn {
    /// Reads what [`ChunkRef::encode`](crate::ChunkRef::encode) wrote for `rows` entities.
    ///
    /// # Panics
    /// If `rows` is above [`CHUNK_ROWS`].
    pub fn decode(
        component: ComponentType,
        rows: usize,
        input: &mut Decoder,
    ) -> Result<Self, DecodeError> {
        Self::decode_in(component.0, rows, input, |count| Block::of_component(component.0, count))
    }

    #[expect(unsafe_code, reason = "owns columns whose types are erased")]
    fn decode_in(
        info: &'static Info,
        rows: usize,
        input: &mut Decoder,
        memory: impl FnOnce(usize) -> Block,
    ) -> Result<Self, DecodeError> {
        assert!(rows <= CHUNK_ROWS, "a chunk cannot have {rows} entities");
        let count = if info.kind == StorageKind::Row { rows } else { 1 };
        let column = Column::new(info, memory(count));
        // SAFETY: the column has room for `count` values of the type, and `decode` writes them all.
        unsafe { column.init(count, |values| info.values.decode(input, values, count))? };
        if info.kind != StorageKind::Shared {
            return Ok(Self { column, count });
        }
        let values = column.data();
        // SAFETY: the value was just written, and the block does not drop it.
        let value =
            unsafe { SharedValues::default().intern(info, values, &mut DropQueue::default()) };
        Ok(Self { column: Column::of_shared(value), count })
    }

    /// Its type.
    pub fn component(&self) -> ComponentType {
        self.column.info.public()
    }

    /// Writes the values, as [`decode`](Self::decode) reads them.
    #[expect(unsafe_code, reason = "owns columns whose types are erased")]
    pub fn encode(&self, out: &mut Encoder) {
        let Self { column, count } = self;
        // SAFETY: the column points at this many values, which nothing writes while it is borrowed.
        unsafe { column.lend(0..*count, |values| column.info.values.encode(values, *count, out)) }
    }

    /// Replaces each entity reference in the values.
    #[expect(unsafe_code, reason = "owns columns whose types are erased")]
    pub fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        // SAFETY: the column holds this many values, and is borrowed exclusively.
        unsafe { remap(&mut self.column, self.count, map, &mut HashMap::default()) }
    }

    /// For a shared type, a column with the same value, for another chunk.
    pub fn share(&self) -> Option<Self> {
        Some(Self { column: Column::of_shared(self.column.shared.clone()?), count: 1 })
    }

    /// Switches the component off in one row.
    ///
    /// # Panics
    /// If the type is not enableable, or there is no such row.
    pub fn disable(&mut self, row: usize) {
        assert!(row < self.count, "there is no row {row} among {}", self.count);
        self.column.disabled.as_ref().expect("the type is enableable").set(row, true);
    }

    /// The caller takes over the values.
    #[expect(unsafe_code, reason = "owns columns whose types are erased")]
    fn into_column(self) -> Column {
        // SAFETY: `self` is never dropped, so the column has one owner.
        unsafe { ptr::read(&ManuallyDrop::new(self).column) }
    }
}

impl Drop for LooseColumn {
    #[expect(unsafe_code, reason = "owns columns whose types are erased")]
    fn drop(&mut self) {
        let Self { column, count } = self;
        if column.info.needs_drop {
            // SAFETY: the column owns these values, and is not used again.
            unsafe { column.info.values.destroy(column.at(0), column.owned(*count)) }
        }
    }
}

/// The memory of a column, into which its encoding can be read and then decoded in place.
#[derive(Debug)]
pub struct RawColumn {
    info: &'static Info,
    block: Block,
    rows: usize,
}

impl RawColumn {
    /// Where the encoding goes.
    #[expect(unsafe_code, reason = "owns columns whose types are erased")]
    pub fn bytes(&mut self) -> &mut [MaybeUninit<u8>] {
        let len = self.rows * self.info.layout.size();
        // SAFETY: the block has room for `rows` values, and is borrowed exclusively.
        unsafe { slice::from_raw_parts_mut(self.block.data().as_ptr().cast(), len) }
    }

    /// The values, unless one is invalid. [`LooseColumn::decode`] can say why.
    ///
    /// # Safety
    /// All of [`bytes`](Self::bytes) must be initialised.
    #[expect(unsafe_code, reason = "owns columns whose types are erased")]
    pub unsafe fn decode(self) -> Option<LooseColumn> {
        let Self { info, block, rows } = self;
        // SAFETY: the caller has initialised all the bytes, and `self` owned the block. The type
        // has no destructor, so a failure leaks nothing.
        let is_valid = unsafe { info.values.decode_in_place(block.data().as_ptr(), rows) };
        is_valid.then(|| LooseColumn { column: Column::new(info, block), count: rows })
    }
}

/// Maps each old shared value to its replacement. Keys compare by address, so the map keeps the old
/// values alive.
pub(super) type Replaced = HashMap<Arc<SharedValue>, Arc<SharedValue>>;

/// # Safety
/// The column must hold the values of a chunk of `rows` entities, and nothing else may be using
/// them.
#[expect(unsafe_code, reason = "owns columns whose types are erased")]
pub(super) unsafe fn remap(
    column: &mut Column,
    rows: usize,
    map: &mut EntityMapper<'_>,
    replaced: &mut Replaced,
) {
    match &column.shared {
        _ if !column.info.has_entities => {}
        Some(old) => {
            let new = replaced.entry(old.clone()).or_insert_with(|| {
                SharedValues::default().import(old, map, &mut DropQueue::default())
            });
            *column = Column::of_shared(new.clone());
        }
        // SAFETY: the caller guarantees that the column holds these values, and that nothing else
        // uses them.
        None => unsafe { column.map_entities(0..column.owned(rows), map) },
    }
}

/// The components of up to 512 entities, ready for [`World::attach_chunks`].
///
/// [`World::attach_chunks`]: crate::World::attach_chunks
#[derive(Debug)]
pub struct LooseChunk {
    /// From 1 to `capacity`, which is at most what the types allow.
    pub(super) len: u32,
    pub(super) capacity: u32,
    pub(super) handles: Block,
    /// Of the types of a valid archetype, in order. They own the values of `len` entities.
    pub(super) columns: Vec<Column>,
}

impl LooseChunk {
    /// How many entities it has.
    pub fn rows(&self) -> usize {
        self.len as usize
    }

    /// Replaces each entity reference in these chunks. A shared value is visited once.
    #[expect(unsafe_code, reason = "owns columns whose types are erased")]
    pub fn map_entities(chunks: &mut [Self], map: &mut dyn FnMut(Entity) -> Entity) {
        let mut replaced = Replaced::default();
        for chunk in chunks {
            for column in &mut chunk.columns {
                // SAFETY: the chunk owns its values, and is borrowed exclusively.
                unsafe { remap(column, chunk.len as usize, map, &mut replaced) }
            }
        }
    }
}

impl Drop for LooseChunk {
    fn drop(&mut self) {
        let count = self.rows();
        // They are dropped as a `Vec`, so that the others are dropped even if one destructor
        // panics.
        let columns = self.columns.drain(..).map(|column| LooseColumn { column, count });
        drop(columns.collect::<Vec<_>>());
    }
}

/// Makes loose chunks of one set of types, with consecutive chunks' columns consecutive in memory.
#[derive(Debug)]
pub struct ChunkMaker {
    types: Vec<(&'static Info, Slab)>,
    handles: Slab,
    capacity: usize,
    /// How many full chunks are known to be coming.
    expected: usize,
}

impl ChunkMaker {
    /// `None` unless the types are sorted and distinct, and an ordinary entity can have them all.
    pub fn new(types: &[ComponentType]) -> Option<Self> {
        let is_valid = types.is_sorted_by(|left, right| left < right)
            && types.iter().filter(|of| of.is_shared()).count() <= MAX_SHARED
            && types.iter().all(|of| of.0 != info_of::<OfSystem>() && !of.0.is_hidden());
        let capacity = types.iter().map(|of| of.0.options.chunk_rows).min().unwrap_or(CHUNK_ROWS);
        is_valid.then(|| Self {
            types: types.iter().map(|of| (of.0, Slab::of_component(of.0, capacity))).collect(),
            handles: Slab::new(Layout::new::<Entity>(), capacity),
            capacity,
            expected: 1,
        })
    }

    /// The most entities that such a chunk holds.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// [`LooseColumn::decode`] for the type at `index`.
    pub fn decode(
        &mut self,
        index: usize,
        rows: usize,
        input: &mut Decoder,
    ) -> Result<LooseColumn, DecodeError> {
        let (info, slab) = &mut self.types[index];
        LooseColumn::decode_in(info, rows, input, |count| slab.take(count, self.expected))
    }

    /// Says that about this many full chunks follow, so that their memory comes in large pieces.
    pub fn expect_chunks(&mut self, chunks: usize) {
        self.expected = chunks;
    }

    /// The length of one encoded value of the type at `index`, if all have the same.
    pub fn encoded_size(&self, index: usize) -> Option<usize> {
        self.types[index].0.values.encoded_size()
    }

    /// Whether the type at `index` can have a [`RawColumn`]: it is not split, and its values are as
    /// long as their encoding.
    pub fn decodes_in_place(&self, index: usize) -> bool {
        let (info, size) = (self.types[index].0, self.encoded_size(index));
        info.kind == StorageKind::Row
            && !info.needs_drop
            && info.transposer.is_none()
            && size.is_some_and(|size| size > 0 && size == info.layout.size())
    }

    /// Memory for a full chunk's values of the type at `index`.
    ///
    /// # Panics
    /// Unless the type [decodes in place](Self::decodes_in_place).
    pub fn raw_column(&mut self, index: usize) -> RawColumn {
        assert!(self.decodes_in_place(index), "the type must be decoded from a copy");
        let (info, slab) = &mut self.types[index];
        RawColumn { info, block: slab.take(self.capacity, self.expected), rows: self.capacity }
    }

    /// A chunk of `rows` entities.
    ///
    /// # Panics
    /// Unless `rows` is from 1 to the capacity, and there is a column of that length for each type.
    pub fn assemble(&mut self, rows: usize, columns: Vec<LooseColumn>) -> LooseChunk {
        assert!((1..=self.capacity).contains(&rows), "such a chunk cannot have {rows} entities");
        let wanted = self.types.iter().map(|&(info, _)| match info.kind {
            StorageKind::Row => (info, rows),
            _ => (info, 1),
        });
        let given = columns.iter().map(|loose| (loose.column.info, loose.count));
        assert!(wanted.eq(given), "the columns do not fit the chunk's types and length");
        LooseChunk {
            len: rows as u32,
            capacity: rows as u32,
            handles: self.handles.take(rows, self.expected),
            columns: columns.into_iter().map(LooseColumn::into_column).collect(),
        }
    }
}
