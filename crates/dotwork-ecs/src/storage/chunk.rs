//! A chunk: up to 512 entities of one archetype, a column for each type.

use std::ptr::{self, NonNull};
use std::slice;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use dotwork_describe::Entity;

use super::accesses::Accesses;
use super::archetype::{Archetype, ArchetypeId, Slabs};
use super::block::Block;
use super::mask::DisabledRows;
use super::row_tracking::TrackedRows;
use super::shared::{SharedKey, SharedValue};
use super::stamps::{Stamps, UNSTAMPED};
use super::values::SPLIT;
use crate::component::{Info, StorageKind};

/// The index of a chunk in its world. It may differ between runs, so nothing observable may be
/// ordered by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ChunkId(pub u32);

/// In a column map: the archetype lacks the type.
pub(crate) const NO_COLUMN: u16 = u16::MAX;

/// Set in a column's version while its write stamp is up to date. Every write stores a new version,
/// and so clears this at no extra cost.
const IS_STAMPED: u64 = 1 << 63;
/// Set in a column's version while that is owed to new entities, and not to a write. A write clears
/// it in the same way.
const IS_OF_NEW_ROWS: u64 = 1 << 62;

/// The values of one type in one chunk. Dropping it frees the memory, but does not drop the values.
#[derive(Debug)]
#[repr(C)]
pub struct Column {
    write_stamp: AtomicU64,
    // From here to the block's address is what a move or a write by handle needs, in 64 bytes.
    version: AtomicU64,
    /// The version of the last write, while `version` has [`IS_OF_NEW_ROWS`].
    last_write: AtomicU64,
    /// Points at its archetype's upper bound on the versions of this type, while the chunk is in
    /// that archetype's list.
    newest: Option<NonNull<AtomicU64>>,
    pub(crate) disabled: Option<Box<DisabledRows>>,
    /// Its [versions by row](super::row_tracking), if it has any.
    pub(super) tracked: Option<Box<TrackedRows>>,
    /// The bytes from one row's value to the next. It is 0 if all rows share one value, and
    /// [`SPLIT`] if there is a column per field.
    pub(super) stride: usize,
    pub(crate) info: &'static Info,
    pub(super) block: Block,
    /// The recent versions at which it was written, while the world keeps a journal.
    pub(crate) accesses: Option<Box<Accesses>>,
    /// Owns the value of a shared type, at which `block` points.
    pub(crate) shared: Option<Arc<SharedValue>>,
}

#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: `newest` points at an atomic, and `unindex_chunk` clears it before the column can leave
// its archetype. All other fields are `Send`.
unsafe impl Send for Column {}
#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: `newest` is only used for atomic operations, and all other fields are `Sync`.
unsafe impl Sync for Column {}

impl Column {
    pub(super) fn new(info: &'static Info, block: Block) -> Self {
        let disabled = info.enableable.then(Box::default);
        let (version, write_stamp) = (AtomicU64::new(0), AtomicU64::new(UNSTAMPED));
        Self {
            block,
            stride: if info.transposer.is_some() { SPLIT } else { info.stride() },
            info,
            version,
            write_stamp,
            last_write: AtomicU64::new(0),
            newest: None,
            disabled,
            shared: None,
            accesses: None,
            tracked: None,
        }
    }

    pub(super) fn of_shared(value: Arc<SharedValue>) -> Self {
        let column = Self::new(value.info, Block::borrowed(value.data()));
        Self { shared: Some(value), ..column }
    }

    /// A column for a chunk component, holding its default.
    #[expect(unsafe_code, reason = "indexes raw columns")]
    pub(super) fn of_chunk(info: &'static Info) -> Self {
        let column = Self::new(info, Block::new(info.layout, 1));
        // SAFETY: the block has room for one value of the type.
        unsafe { info.values.default(column.data()) };
        column
    }

    /// Where the column starts. Unless the type is known not to be split, reach its values through
    /// the methods in [`values`](super::values).
    #[inline(always)]
    pub(crate) fn data(&self) -> *mut u8 {
        self.block.data().as_ptr()
    }

    #[inline(always)]
    pub(crate) fn version(&self) -> u64 {
        self.version.load(Relaxed) & !(IS_STAMPED | IS_OF_NEW_ROWS)
    }

    /// The version that it would have if no entity had been created with a value of the type.
    #[inline(always)]
    fn last_write(&self) -> u64 {
        match self.version.load(Relaxed) & IS_OF_NEW_ROWS {
            0 => self.version(),
            _ => self.last_write.load(Relaxed),
        }
    }

    #[inline(always)]
    pub(crate) fn was_written_after(&self, version: u64) -> bool {
        self.version() > version && self.last_write() > version
    }

    /// Like `stamp`, for entities that were created in the chunk. No job may be running.
    #[inline(always)]
    pub(super) fn stamp_new_rows(&self, version: u64) {
        if self.version.load(Relaxed) != version | IS_OF_NEW_ROWS {
            self.set_versions(version, self.last_write());
        }
    }

    /// Takes the newer of its own versions and those of a column that a row has come from. No job
    /// may be running.
    #[inline(always)]
    pub(super) fn stamp_moved_row(&self, from: &Self) {
        let (own, other) = (self.version.load(Relaxed), from.version.load(Relaxed));
        let is_as_new = self.last_write.load(Relaxed) >= from.last_write.load(Relaxed);
        if own == other && own & IS_STAMPED == 0 && is_as_new {
            return;
        }
        if (own | other) & IS_OF_NEW_ROWS == 0 {
            self.stamp(self.version().max(from.version()));
        } else {
            let version = self.version().max(from.version());
            self.set_versions(version, self.last_write().max(from.last_write()));
        }
    }

    #[inline(always)]
    fn set_versions(&self, version: u64, last_write: u64) {
        self.last_write.store(last_write, Relaxed);
        self.version.store(version | IS_OF_NEW_ROWS, Relaxed);
        self.raise_newest(version);
    }

    /// A number that rises with each write. Rows that move raise the chunk's row stamp instead. No
    /// job may be writing the column.
    #[inline]
    pub(crate) fn write_stamp(&self, stamps: &mut Stamps) -> u64 {
        let version = self.version.load(Relaxed);
        if version & IS_STAMPED == 0 {
            self.write_stamp.store(stamps.fresh(), Relaxed);
            self.version.store(version | IS_STAMPED, Relaxed);
        }
        self.write_stamp.load(Relaxed)
    }

    /// Marks the column as changed at `version`. Every change to its values or enabled bits must
    /// call this, and [mark its rows](Self::mark_row).
    #[inline(always)]
    pub(crate) fn stamp(&self, version: u64) {
        // Checking first also keeps threads that share a chunk from fighting over its cache line.
        if self.version.load(Relaxed) != version {
            self.version.store(version, Relaxed);
            self.raise_newest(version);
        }
    }

    /// Whether stamping the column with `version` would do nothing.
    #[inline(always)]
    pub(crate) fn is_stamped_with(&self, version: u64) -> bool {
        self.version.load(Relaxed) == version
    }

    /// Like `stamp`, for a write by a query or lookup. It also notes the version for the journal.
    #[inline(always)]
    pub(crate) fn stamp_access(&self, version: u64) {
        if self.version.load(Relaxed) != version {
            self.version.store(version, Relaxed);
            self.raise_newest(version);
            self.note_access(version);
        }
    }

    #[inline(always)]
    pub(crate) fn note_access(&self, version: u64) {
        if let Some(accesses) = &self.accesses {
            accesses.note(version);
        }
    }

    #[inline(always)]
    #[expect(unsafe_code, reason = "indexes raw columns")]
    fn raise_newest(&self, version: u64) {
        // SAFETY: `report_to` is given a bound of the chunk's own archetype, which lives as long as
        // the storage, and `unindex_chunk` clears the pointer when the chunk leaves.
        let newest = self.newest.map(|newest| unsafe { newest.as_ref() });
        if let Some(newest) = newest.filter(|newest| newest.load(Relaxed) < version) {
            newest.fetch_max(version, Relaxed);
        }
    }

    /// `newest` must be of the archetype that lists the chunk.
    pub(super) fn report_to(&mut self, newest: Option<&AtomicU64>) {
        self.newest = newest.map(NonNull::from);
        self.raise_newest(self.version());
    }

    #[inline(always)]
    pub(crate) fn is_enabled(&self, row: usize) -> bool {
        self.disabled.as_ref().is_none_or(|disabled| !disabled.get(row))
    }

    /// How many values the column owns in a chunk of `len` entities.
    pub(crate) fn owned(&self, len: usize) -> usize {
        match self.info.kind {
            StorageKind::Row => len,
            StorageKind::Chunk => 1,
            StorageKind::Shared => 0,
        }
    }
}

#[derive(Debug)]
pub struct Chunk {
    pub(super) len: u32,
    /// The rows that there is memory for. It never affects behaviour.
    pub(super) capacity: u32,
    pub(crate) archetype: ArchetypeId,
    /// Its own id, while it is listed.
    pub(crate) id: ChunkId,
    /// The chunk's index in its archetype's list.
    pub(crate) position: u32,
    /// Its index in the list of chunks with room, while it has room.
    pub(super) open_position: u32,
    pub(crate) order_version: u64,
    pub(super) row_stamp: AtomicU64,
    pub(super) handles: Block,
    /// The column of each type, by the type's id.
    pub(super) column_of: Arc<[u16]>,
    /// In the order of the archetype's types.
    pub(crate) columns: Vec<Column>,
}

impl Chunk {
    /// What an unused slot of the chunk table holds.
    pub(super) fn vacant() -> Self {
        Self {
            len: 0,
            capacity: 0,
            archetype: ArchetypeId::EMPTY,
            id: ChunkId(0),
            position: 0,
            open_position: 0,
            order_version: 0,
            row_stamp: AtomicU64::new(UNSTAMPED),
            handles: Block::new(std::alloc::Layout::new::<Entity>(), 0),
            column_of: Arc::default(),
            columns: Vec::new(),
        }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len as usize
    }

    #[inline(always)]
    pub(crate) fn column(&self, info: &Info) -> Option<&Column> {
        self.columns.get(usize::from(*self.column_of.get(info.id as usize)?))
    }

    /// A pointer to the handles. Unlike one made from `entities`, it may also reach later rows and
    /// adjacent blocks.
    #[inline(always)]
    pub(crate) fn handles(&self) -> *mut Entity {
        self.handles.data().as_ptr().cast()
    }

    #[inline(always)]
    #[expect(unsafe_code, reason = "indexes raw columns")]
    pub(crate) fn entities(&self) -> &[Entity] {
        // SAFETY: the first `len` handles are written, and change only through `&mut Storage`.
        unsafe { slice::from_raw_parts(self.handles(), self.len()) }
    }

    /// Rises with each structural change to the chunk.
    #[inline]
    pub(crate) fn row_stamp(&self, stamps: &mut Stamps) -> u64 {
        if self.row_stamp.load(Relaxed) == UNSTAMPED {
            self.row_stamp.store(stamps.fresh(), Relaxed);
        }
        self.row_stamp.load(Relaxed)
    }

    /// Updates the order versions of the chunk and its archetype after a structural change.
    #[inline(always)]
    pub(super) fn note_reorder(&mut self, archetype: &mut Archetype, version: u64, order: u64) {
        (self.order_version, archetype.order_version) = (version, version);
        *self.row_stamp.get_mut() = UNSTAMPED;
        archetype.order = order;
    }

    /// The chunk's shared values, in column order.
    pub(crate) fn shared_key(&self) -> SharedKey {
        self.columns.iter().filter_map(|column| column.shared.clone()).collect()
    }

    /// Moves the rows into new blocks that hold `capacity`.
    #[expect(unsafe_code, reason = "indexes raw columns")]
    pub(super) fn resize(&mut self, capacity: usize, slabs: &mut Slabs, expected: usize) {
        assert!(capacity >= self.len());
        let len = self.len();
        let handles = slabs.handles.take(capacity, expected);
        // SAFETY: both blocks hold at least `len` rows, and are distinct.
        unsafe { ptr::copy_nonoverlapping(self.handles(), handles.data().as_ptr().cast(), len) };
        self.handles = handles;
        for (column, slab) in self.columns.iter_mut().zip(&mut slabs.columns) {
            if column.stride != 0 {
                // SAFETY: the column has `len` values, and its own slab gives memory for as many.
                unsafe { column.move_into(slab.take(capacity, expected), len) };
            }
        }
        self.capacity = capacity as u32;
    }
}
