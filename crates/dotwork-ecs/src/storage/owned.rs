//! Values of one type that belong to no chunk: a snapshot's copy of a column, or a loaded value.

use std::mem;

use dotwork_describe::{DecodeError, Encoder};

use super::backup::memory::SavedMemory;
use super::block::Block;
use super::chunk::Column;
use super::copier::Copier;
use super::shared::SharedValue;
use crate::component::{Encoded, Info};

#[derive(Debug)]
pub(crate) struct OwnedValues {
    pub info: &'static Info,
    block: Block,
    capacity: usize,
    /// The first this many are initialised.
    count: usize,
}

impl OwnedValues {
    pub fn new(info: &'static Info) -> Self {
        Self { info, block: Block::new(info.layout, 0), capacity: 0, count: 0 }
    }

    /// Reads exactly `count` values.
    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    pub fn decode(info: &'static Info, from: &Encoded, count: usize) -> Result<Self, DecodeError> {
        let (mut values, mut input) = (Self::new(info), from.decoder());
        (values.block, values.capacity) = (Block::new(info.layout, count), count);
        // SAFETY: the block has room for `count` values of the type.
        unsafe { info.values.decode(&mut input, values.data(), count)? };
        values.count = count;
        input.finish().map(|()| values)
    }

    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    pub fn encode(&self, out: &mut Encoder) {
        // SAFETY: the first `count` values are initialised, and only change through `&mut self`.
        unsafe { self.info.values.encode(self.data(), self.count, out) }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn data(&self) -> *mut u8 {
        self.block.data().as_ptr()
    }

    pub fn at(&self, index: usize) -> *mut u8 {
        self.data().wrapping_add(index * self.info.layout.size())
    }

    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    pub fn clear(&mut self) {
        let count = mem::take(&mut self.count);
        if self.info.needs_drop {
            // SAFETY: it owned these values, and no longer counts them.
            unsafe { self.info.values.destroy(self.data(), count) }
        }
    }

    /// Replaces the values with clones of a column's. Panics if the type cannot be cloned.
    ///
    /// # Safety
    /// The column must have `count` values of the type, which nothing is writing. Nothing may use
    /// the copies until `copier` is dropped.
    #[inline]
    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    pub(super) unsafe fn copy_column(
        &mut self,
        column: &Column,
        count: usize,
        memory: &mut SavedMemory,
        copier: &mut Copier,
    ) {
        self.clear();
        if count > self.capacity {
            (self.block, self.capacity) = memory.take(self.info.layout, count);
        }
        // SAFETY: the caller passes `count` valid values, and the block has room for that many.
        unsafe {
            if self.info.is_copy {
                column.read_array(self.data(), count, copier);
                self.count = count;
            } else {
                self.copy_from(column.at(0), count, copier);
            }
        }
    }

    /// Replaces the values with clones. Panics if the type cannot be cloned.
    ///
    /// # Safety
    /// `from` must point at `count` values of the type, which nothing is writing. Nothing may use
    /// the copies until `copier` is dropped.
    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    pub unsafe fn copy_from(&mut self, from: *const u8, count: usize, copier: &mut Copier) {
        self.clear();
        if count > self.capacity {
            let capacity = count.next_power_of_two();
            (self.block, self.capacity) = (Block::new(self.info.layout, capacity), capacity);
        }
        let size = self.info.layout.size();
        // SAFETY: the caller passes `count` valid values, and the block has room for that many.
        // `self.count` only ever covers values that have been written.
        unsafe {
            if self.info.is_copy {
                copier.copy(from, self.data(), count * size);
                self.count = count;
            }
            while self.count < count {
                self.info.values.clone(from.add(self.count * size), self.at(self.count));
                self.count += 1;
            }
        }
    }

    /// Stops owning the values, without dropping them. Their bytes stay readable at
    /// [`data`](Self::data).
    pub fn disown(&mut self) {
        self.count = 0;
    }

    /// Its one value, as a shared value that is in no table.
    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    pub fn into_shared(mut self) -> SharedValue {
        assert_eq!(self.count, 1);
        // SAFETY: it holds one value of the type, and gives it up once the hash has returned.
        unsafe {
            let hash = self.info.values.hash(self.data());
            self.disown();
            SharedValue::take(self.info, self.data(), hash)
        }
    }
}

impl Drop for OwnedValues {
    fn drop(&mut self) {
        self.clear();
    }
}
