//! The values of shared components, each stored once per world.

use std::hash::{Hash, Hasher};
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::sync::{Arc, OnceLock};

use dotwork_describe::{Encoder, Entity};
use hashbrown::HashTable;
use smallvec::SmallVec;

use super::block::Block;
use super::drop_queue::{DropQueue, ValueList};
use crate::component::{Component, EntityMapper, Info, info_of};

/// The values of a chunk's shared types, in column order. They compare by address.
pub(crate) type SharedKey = SmallVec<[Arc<SharedValue>; 2]>;

/// One value of a shared type. It never changes.
#[derive(Debug)]
pub(crate) struct SharedValue {
    pub info: &'static Info,
    block: Block,
    pub(super) hash: u64,
    /// How many chunks have it.
    pub(super) chunks: AtomicU32,
    /// The storage's `order_clock` when a chunk with this value last changed structurally.
    pub order: AtomicU64,
    /// Whether it holds any handle, once that has been asked.
    has_handles: OnceLock<bool>,
}

impl SharedValue {
    /// A value that is in no table, such as that of a filter.
    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    pub fn new<T: Component>(value: T) -> Self {
        let (info, mut value) = (info_of::<T>(), ManuallyDrop::new(value));
        let value = (&raw mut *value).cast();
        // SAFETY: `value` is a `T` that is never used again.
        unsafe { Self::take(info, value, info.values.hash(value)) }
    }

    /// # Safety
    /// `value` must be of the type `info`, and the caller must not use or drop it afterwards.
    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    pub(super) unsafe fn take(info: &'static Info, value: *mut u8, hash: u64) -> Self {
        let block = Block::new(info.layout, 1);
        // SAFETY: the new block has room for the value.
        unsafe { ptr::copy_nonoverlapping(value, block.data().as_ptr(), info.layout.size()) };
        let (chunks, order, has_handles) = Default::default();
        Self { info, block, hash, chunks, order, has_handles }
    }

    pub fn data(&self) -> NonNull<u8> {
        self.block.data()
    }

    /// Whether the values are equal according to their type's `Eq`.
    #[inline]
    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    pub fn equals(&self, other: &Self) -> bool {
        self.hash == other.hash
            && self.info == other.info
            // SAFETY: both hold a value of that type.
            && unsafe { self.info.values.equal(self.data().as_ptr(), other.data().as_ptr()) }
    }

    /// Whether it holds any handle. `Info::has_entities` is true for any deeply nested type, so the
    /// value must be searched. That clones it, which is slow for a large one such as a table of
    /// meshes, so the answer is cached.
    pub fn has_handles(&self) -> bool {
        self.info.has_entities && *self.has_handles.get_or_init(|| self.search(|_| true))
    }

    /// Whether it holds a handle for which `test` holds.
    pub(super) fn holds(&self, test: impl Fn(Entity) -> bool) -> bool {
        self.has_handles() && self.search(test)
    }

    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    fn search(&self, test: impl Fn(Entity) -> bool) -> bool {
        let (info, mut is_found) = (self.info, false);
        let mut look = |entity| {
            is_found |= test(entity);
            entity
        };
        // SAFETY: the place has room for a clone of the value, which the `ValueList` then owns.
        unsafe {
            ValueList::default().push(info, |copy| {
                info.values.clone(self.data().as_ptr(), copy);
                info.values.map_entities(copy, 1, &mut look);
            });
        }
        is_found
    }

    pub(super) fn add_chunk(&self) {
        self.chunks.fetch_add(1, Relaxed);
    }
}

impl Drop for SharedValue {
    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    fn drop(&mut self) {
        // SAFETY: the block holds one value of the type, which nothing else owns.
        unsafe { self.info.values.destroy(self.data().as_ptr(), 1) }
    }
}

impl PartialEq for SharedValue {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

impl Eq for SharedValue {}

impl Hash for SharedValue {
    fn hash<H: Hasher>(&self, state: &mut H) {
        ptr::hash(self, state);
    }
}

#[derive(Debug, Default)]
pub(crate) struct SharedValues {
    table: HashTable<Arc<SharedValue>>,
    /// Values that may no longer be used by any chunk. They stay until the current structural
    /// change has ended.
    maybe_unused: Vec<Arc<SharedValue>>,
}

impl SharedValues {
    /// The stored value that equals `value`.
    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    pub fn find(&self, value: &SharedValue) -> Option<&Arc<SharedValue>> {
        // SAFETY: a `SharedValue` holds a value of its type.
        unsafe { self.find_raw(value.info, value.data().as_ptr(), value.hash) }
    }

    /// # Safety
    /// `value` must be a valid value of the type `info`, which nothing is writing.
    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    unsafe fn find_raw(&self, info: &Info, value: *mut u8, hash: u64) -> Option<&Arc<SharedValue>> {
        self.table.find(hash, |stored| {
            // SAFETY: the stored value's type was just compared, and the caller passes a valid
            // value of the type `info`.
            stored.info == info && unsafe { info.values.equal(stored.data().as_ptr(), value) }
        })
    }

    /// Takes `value` and gives the stored value that equals it. A panic leaks it.
    ///
    /// # Safety
    /// `value` must be of the type `info`, and the caller must not use or drop it afterwards.
    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    pub(super) unsafe fn intern(
        &mut self,
        info: &'static Info,
        value: *mut u8,
        drop_queue: &mut DropQueue,
    ) -> Arc<SharedValue> {
        // SAFETY: the caller gives up a valid value of the type. It goes to exactly one place: the
        // drop queue or a new `SharedValue`.
        let stored = unsafe {
            let hash = info.values.hash(value);
            if let Some(stored) = self.find_raw(info, value, hash) {
                drop_queue.defer_drop(info, value);
                return stored.clone();
            }
            Arc::new(SharedValue::take(info, value, hash))
        };
        self.table.insert_unique(stored.hash, stored.clone(), |stored| stored.hash);
        self.maybe_unused.push(stored.clone());
        stored
    }

    /// Gives the stored value that equals another world's `value` after `map`.
    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    pub(super) fn import(
        &mut self,
        value: &SharedValue,
        map: &mut EntityMapper<'_>,
        drop_queue: &mut DropQueue,
    ) -> Arc<SharedValue> {
        let (info, has_handles, known) = (value.info, value.has_handles(), self.table.len());
        let copy = Block::new(info.layout, 1);
        let copy = copy.data().as_ptr();
        // SAFETY: the block has room for the clone, which `intern` then takes.
        let stored = unsafe {
            info.values.clone(value.data().as_ptr(), copy);
            if has_handles {
                info.values.map_entities(copy, 1, map);
            }
            self.intern(info, copy, drop_queue)
        };
        if self.table.len() > known {
            stored.has_handles.get_or_init(|| has_handles);
        }
        stored
    }

    /// Gives the stored value that equals one from a snapshot, which it stores if there is none.
    pub(super) fn reinsert(&mut self, value: &Arc<SharedValue>) -> Arc<SharedValue> {
        let itself = self.table.find(value.hash, |stored| stored == value);
        if let Some(stored) = itself.or_else(|| self.find(value)) {
            return stored.clone();
        }
        self.table.insert_unique(value.hash, value.clone(), |stored| stored.hash);
        self.maybe_unused.push(value.clone());
        value.clone()
    }

    pub(super) fn remove_chunk(&mut self, value: &Arc<SharedValue>) {
        if value.chunks.fetch_sub(1, Relaxed) == 1 {
            self.maybe_unused.push(value.clone());
        }
    }

    #[inline]
    pub(super) fn is_settled(&self) -> bool {
        self.maybe_unused.is_empty()
    }

    /// Drops the values that no chunk has.
    pub(super) fn release_unused(&mut self) {
        while let Some(value) = self.maybe_unused.pop() {
            if value.chunks.load(Relaxed) == 0
                && let Ok(entry) = self.table.find_entry(value.hash, |stored| **stored == *value)
            {
                entry.remove();
            }
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Arc<SharedValue>> {
        self.table.iter()
    }

    pub(super) fn trim(&mut self) {
        self.table.shrink_to_fit(|stored| stored.hash);
        self.maybe_unused.shrink_to_fit();
    }
}

impl SharedValue {
    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    pub fn encode(&self, out: &mut Encoder) {
        // SAFETY: it holds one value of its type, which never changes.
        unsafe { self.info.values.encode(self.data().as_ptr(), 1, out) }
    }
}
