//! Values that are outside any chunk: new ones that are about to be stored, and old ones that wait
//! to be dropped.
//!
//! A user's `Clone`, `Default` or `Drop` may panic. So new values are made before the storage
//! changes, and old ones are dropped after it is consistent again.

use std::alloc::handle_alloc_error;
use std::ptr;

use bumpalo::Bump;

use super::chunk::Column;
use crate::component::Info;

/// Owned values of any component types.
#[derive(Debug, Default)]
pub(crate) struct ValueList {
    memory: Bump,
    values: Vec<OwnedValue>,
}

#[derive(Debug)]
struct OwnedValue(&'static Info, *mut u8);

#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: it owns the value that it points at, and every component is `Send`.
unsafe impl Send for OwnedValue {}

impl Drop for OwnedValue {
    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    fn drop(&mut self) {
        // SAFETY: an `OwnedValue` owns what it points at, and `ValueList` drops it before its
        // memory.
        unsafe { self.0.values.destroy(self.1, 1) }
    }
}

impl ValueList {
    /// Adds the value that `write` makes.
    ///
    /// # Safety
    /// If `write` returns, it must have written a value of the type `info`, which the list then
    /// owns.
    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    pub unsafe fn push(&mut self, info: &'static Info, write: impl FnOnce(*mut u8)) {
        // `alloc_layout` would panic when memory runs out, and this may be called while a row is
        // half moved.
        let place = self.memory.try_alloc_layout(info.layout);
        let place = place.unwrap_or_else(|_| handle_alloc_error(info.layout)).as_ptr();
        write(place);
        self.values.push(OwnedValue(info, place));
    }

    /// Adds the type's default. Panics if it has none.
    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    pub fn push_default(&mut self, info: &'static Info) {
        // SAFETY: `default` writes a value of the type to the place made for one.
        unsafe { self.push(info, |place| info.values.default(place)) }
    }

    /// The values, which the list still owns.
    pub fn iter(&self) -> impl Iterator<Item = (&'static Info, *mut u8)> + Clone {
        self.values.iter().map(|value| (value.0, value.1))
    }

    /// Passes the ownership of all values to `take`, which must move them out before it returns.
    pub fn hand_over<R>(&mut self, take: impl FnOnce(&[(&'static Info, *mut u8)]) -> R) -> R {
        let values = self.values.drain(..).map(std::mem::ManuallyDrop::new);
        let values = self.memory.alloc_slice_fill_iter(values.map(|value| (value.0, value.1)));
        let result = take(values);
        self.memory.reset();
        result
    }

    fn clear(&mut self) {
        self.values.clear();
        self.memory.reset();
    }
}

impl Drop for ValueList {
    fn drop(&mut self) {
        self.values.clear();
    }
}

/// A column that has left its chunk, with the number of values that it still owns.
#[derive(Debug)]
struct RemovedColumn(Column, usize);

impl Drop for RemovedColumn {
    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    fn drop(&mut self) {
        // SAFETY: the caller of `defer_column_drop` gave up this many values of the column.
        unsafe { self.0.info.values.destroy(self.0.data(), self.1) }
    }
}

#[derive(Debug, Default)]
pub(crate) struct DropQueue {
    values: ValueList,
    columns: Vec<RemovedColumn>,
}

impl DropQueue {
    /// # Safety
    /// `value` must be of the type `info`, and the caller must not use or drop it afterwards.
    #[inline]
    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    pub(super) unsafe fn defer_drop(&mut self, info: &'static Info, value: *mut u8) {
        if info.needs_drop {
            // SAFETY: the caller gives up a value of the type, and `push` gives room for one.
            unsafe {
                self.values
                    .push(info, |place| ptr::copy_nonoverlapping(value, place, info.layout.size()));
            }
        }
    }

    /// # Safety
    /// The column must hold the values of a chunk of `len` entities, and the caller must not use or
    /// drop them afterwards.
    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    pub(super) unsafe fn defer_column_drop(&mut self, column: Column, len: usize) {
        let count = column.owned(len);
        if column.info.needs_drop && count > 0 {
            self.columns.push(RemovedColumn(column, count));
        }
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.values.values.is_empty() && self.columns.is_empty()
    }

    /// Runs the destructors. If one panics, the others run during unwinding or next time.
    pub(super) fn clear(&mut self) {
        self.values.clear();
        self.columns.clear();
    }
}
