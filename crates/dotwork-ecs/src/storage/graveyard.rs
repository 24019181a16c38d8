//! Values that are outside any chunk: on their way in, or waiting to be dropped.
//!
//! A user's `Clone`, `Default` or `Drop` may panic. So new values are made before the storage
//! changes, and old ones are dropped after it is whole again.
#![expect(unsafe_code, reason = "owns values whose types are erased")]

use std::alloc::handle_alloc_error;
use std::ptr;

use bumpalo::Bump;

use super::chunk::Column;
use crate::component::Info;

/// Owned values of any component types.
#[derive(Debug, Default)]
pub(crate) struct Loose {
    memory: Bump,
    values: Vec<Value>,
}

#[derive(Debug)]
struct Value(&'static Info, *mut u8);

// SAFETY: components are `Send`.
unsafe impl Send for Value {}

impl Drop for Value {
    fn drop(&mut self) {
        // SAFETY: a `Value` owns what it points at, and `Loose` drops it before its memory.
        unsafe { self.0.values.destroy(self.1, 1) }
    }
}

impl Loose {
    /// Adds the value that `write` makes.
    ///
    /// # Safety
    /// If `write` returns, it must have written a value of the type `info` that it gives up.
    pub unsafe fn push(&mut self, info: &'static Info, write: impl FnOnce(*mut u8)) {
        // `alloc_layout` would panic, and a value may be buried while its row is half moved.
        let place = self.memory.try_alloc_layout(info.layout);
        let place = place.unwrap_or_else(|_| handle_alloc_error(info.layout)).as_ptr();
        write(place);
        self.values.push(Value(info, place));
    }

    /// Adds the type's default. Panics if it has none.
    pub fn push_default(&mut self, info: &'static Info) {
        // SAFETY: `default` writes a value of the type to the place made for one.
        unsafe { self.push(info, |place| info.values.default(place)) }
    }

    /// Gives up all values to `take`, which may read them until it returns.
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

impl Drop for Loose {
    fn drop(&mut self) {
        self.values.clear();
    }
}

/// A column that has left its chunk, with the number of values that it still owns.
#[derive(Debug)]
struct Doomed(Column, usize);

impl Drop for Doomed {
    fn drop(&mut self) {
        // SAFETY: `bury_column` was promised that the column owns this many values.
        unsafe { self.0.info.values.destroy(self.0.data(), self.1) }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Graveyard {
    values: Loose,
    columns: Vec<Doomed>,
}

impl Graveyard {
    /// # Safety
    /// `value` is of the type `info`, and the caller gives it up.
    #[inline]
    pub(super) unsafe fn bury(&mut self, info: &'static Info, value: *mut u8) {
        if info.needs_drop {
            // SAFETY: the value moves to the place made for it.
            unsafe {
                self.values
                    .push(info, |place| ptr::copy_nonoverlapping(value, place, info.layout.size()));
            }
        }
    }

    /// # Safety
    /// The column holds the values of a chunk of `len` entities, which the caller gives up.
    pub(super) unsafe fn bury_column(&mut self, column: Column, len: usize) {
        let count = column.owned(len);
        if column.info.needs_drop && count > 0 {
            self.columns.push(Doomed(column, count));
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
