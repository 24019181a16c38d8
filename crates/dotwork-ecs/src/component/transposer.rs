//! Moving values of a split type that storage cannot name into and out of their columns.

use std::ops::Range;

use super::Component;
use super::kind::{Kind, is_split};

/// The operations on the block of one split type.
///
/// Each takes the start of a block, and rows that the caller may read or write as the operation
/// needs. Whole values must be aligned and lie outside the block.
pub(crate) struct Transposer {
    /// Gathers rows into an array.
    pub load: unsafe fn(block: *const u8, rows: Range<usize>, to: *mut u8),
    /// Scatters an array into rows.
    pub store: unsafe fn(from: *const u8, block: *mut u8, rows: Range<usize>),
    /// Writes one value to each row.
    pub fill: unsafe fn(value: *const u8, block: *mut u8, rows: Range<usize>),
    /// Copies a row to another, of the same block or not.
    pub copy: unsafe fn(from: *const u8, row: usize, to: *mut u8, to_row: usize),
}

impl Transposer {
    /// That of `T`, if it is split and has any bytes. No code is generated for other types.
    pub(super) const fn of<T: Component>() -> Option<&'static Self> {
        const {
            if is_split::<T>() && size_of::<T>() != 0 {
                Some(&Self { load: load::<T>, store: store::<T>, fill: fill::<T>, copy: copy::<T> })
            } else {
                None
            }
        }
    }
}

#[expect(unsafe_code, reason = "erases the types of values")]
unsafe fn load<T: Component>(block: *const u8, rows: Range<usize>, to: *mut u8) {
    for index in 0..rows.len() {
        // SAFETY: the caller may read the rows, and passes room for a value of each.
        unsafe { to.cast::<T>().add(index).write(T::Kind::read(block.cast(), rows.start + index)) }
    }
}

#[expect(unsafe_code, reason = "erases the types of values")]
unsafe fn store<T: Component>(from: *const u8, block: *mut u8, rows: Range<usize>) {
    let from = from.cast::<T>();
    for index in 0..rows.len() {
        // SAFETY: the caller may write the rows, and passes a value for each.
        unsafe { T::Kind::write(block.cast(), rows.start + index, from.add(index).read()) }
    }
}

#[expect(unsafe_code, reason = "erases the types of values")]
unsafe fn fill<T: Component>(value: *const u8, block: *mut u8, rows: Range<usize>) {
    // SAFETY: the caller passes a value, and may write the rows. A split type is `Copy`, so it can
    // be read any number of times.
    unsafe {
        // The compiler knows that the stores below leave a local copy alone.
        let value = value.cast::<T>().read();
        for row in rows {
            T::Kind::write(block.cast(), row, (&raw const value).read());
        }
    }
}

#[expect(unsafe_code, reason = "erases the types of values")]
unsafe fn copy<T: Component>(from: *const u8, row: usize, to: *mut u8, to_row: usize) {
    // SAFETY: the caller may read the first row, and write the second.
    unsafe { T::Kind::write(to.cast(), to_row, T::Kind::read(from.cast(), row)) }
}
