//! Where the values of a component type live.

use std::slice;

use super::info::StorageKind;
use super::{Component, PlainData};
use crate::util::overwrite_number;

mod sealed {
    use crate::component::info::StorageKind;

    pub trait Sealed {
        const STORAGE_KIND: StorageKind;
        const IS_SPLIT: bool = false;
    }
}

/// One of [`Plain`], [`Split`], [`Shared`] and [`Chunk`], as the kind of the component `T`.
///
/// In each hidden method, `column` must be where a chunk's column of `T` starts, and the caller must
/// have the access to the rows that the method needs.
#[expect(unsafe_code, reason = "declares what its callers must guarantee")]
pub trait Kind<T>: sealed::Sealed + 'static {
    /// How a chunk shows the type: as a slice, as a slice per field, or as its one value.
    type Column<'a>
    where
        T: 'a;
    /// The same, for writing.
    type ColumnMut<'a>
    where
        T: 'a;
    /// `A` for the kind [`Split`], and `B` for the others.
    #[doc(hidden)]
    type IfSplit<A, B>;

    /// # Safety
    /// The caller must be allowed to read the chunk's `len` rows for `'a`.
    #[doc(hidden)]
    unsafe fn column<'a>(column: *const T, len: usize) -> Self::Column<'a>;

    /// # Safety
    /// The caller must be allowed to write the chunk's `len` rows for `'a`.
    #[doc(hidden)]
    unsafe fn column_mut<'a>(column: *mut T, len: usize) -> Self::ColumnMut<'a>;

    /// Copies the bits of the value with this index, as `ptr::read` does.
    ///
    /// # Safety
    /// The value must exist, and the caller must be allowed to read it.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn read(column: *const T, index: usize) -> T {
        // SAFETY: the caller guarantees that the value exists and may be read.
        unsafe { column.add(index).read() }
    }

    /// Overwrites the value with this index, as `ptr::write` does.
    ///
    /// # Safety
    /// The column must have memory for the value, and the caller must be allowed to write it.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn write(column: *mut T, index: usize, value: T) {
        // SAFETY: the caller guarantees that the memory exists and may be written.
        unsafe { column.add(index).write(value) }
    }

    /// Does what `write` does, in a form that suits a vectorised loop.
    ///
    /// # Safety
    /// As for `write`. The column must hold a value there, and `all_bits` must be `u64::MAX`.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn overwrite(column: *mut T, index: usize, value: T, all_bits: u64)
    where
        T: Component,
    {
        // SAFETY: the caller may write the value. `is_number` proves that it is plain bits.
        unsafe {
            match const { matches!(T::PLAIN_DATA, Some(PlainData { is_number: true, .. })) } {
                true => overwrite_number(column.add(index), value, all_bits),
                false => Self::write(column, index, value),
            }
        }
    }
}

/// The kinds whose values can be changed in place.
#[diagnostic::on_unimplemented(
    message = "a shared component cannot be changed in place",
    note = "give the entity another value with `World::set` or a command"
)]
pub trait Writable: sealed::Sealed {}

/// The kinds with a value per entity.
#[diagnostic::on_unimplemented(message = "this needs a component that has a value per entity")]
pub trait PerEntity: Writable {}

/// A value per entity: plain, tag, managed and buffer components.
#[derive(Debug)]
pub enum Plain {}

/// A value per entity, stored as a column per field.
#[derive(Debug)]
pub enum Split {}

/// A value per chunk, by which entities are grouped.
#[derive(Debug)]
pub enum Shared {}

/// A value per chunk that belongs to the chunk. See [`PerChunk`](crate::PerChunk).
#[derive(Debug)]
pub enum Chunk {}

impl sealed::Sealed for Plain {
    const STORAGE_KIND: StorageKind = StorageKind::Row;
}

#[expect(unsafe_code, reason = "turns raw columns into references")]
impl<T: 'static> Kind<T> for Plain {
    type Column<'a> = &'a [T];
    type ColumnMut<'a> = &'a mut [T];
    type IfSplit<A, B> = B;

    #[inline(always)]
    unsafe fn column<'a>(column: *const T, len: usize) -> &'a [T] {
        // SAFETY: the caller may read these rows for `'a`.
        unsafe { slice::from_raw_parts(column, len) }
    }

    #[inline(always)]
    unsafe fn column_mut<'a>(column: *mut T, len: usize) -> &'a mut [T] {
        // SAFETY: the caller may write these rows for `'a`.
        unsafe { slice::from_raw_parts_mut(column, len) }
    }
}

impl sealed::Sealed for Split {
    const STORAGE_KIND: StorageKind = StorageKind::Row;
    const IS_SPLIT: bool = true;
}

#[expect(unsafe_code, reason = "turns raw columns into references")]
impl<T: super::Split> Kind<T> for Split {
    type Column<'a> = T::Slices<'a>;
    type ColumnMut<'a> = T::SlicesMut<'a>;
    type IfSplit<A, B> = A;

    #[inline(always)]
    unsafe fn column<'a>(column: *const T, len: usize) -> T::Slices<'a> {
        // SAFETY: the caller passes the start of the block, and may read these rows for `'a`.
        unsafe { T::slices(column.cast(), len) }
    }

    #[inline(always)]
    unsafe fn column_mut<'a>(column: *mut T, len: usize) -> T::SlicesMut<'a> {
        // SAFETY: the caller passes the start of the block, and may write these rows for `'a`.
        unsafe { T::slices_mut(column.cast(), len) }
    }

    #[inline(always)]
    unsafe fn read(column: *const T, row: usize) -> T {
        // SAFETY: the caller passes the start of the block, and may read the row.
        unsafe { T::load(column.cast(), row) }
    }

    #[inline(always)]
    unsafe fn write(column: *mut T, row: usize, value: T) {
        // SAFETY: the caller passes the start of the block, and may write the row.
        unsafe { value.store(column.cast(), row) }
    }

    #[inline(always)]
    unsafe fn overwrite(column: *mut T, row: usize, value: T, all_bits: u64) {
        // SAFETY: the caller passes the start of the block, and may write the row, which holds a value.
        unsafe { value.overwrite(column.cast(), row, all_bits) }
    }
}

macro_rules! one_value {
    ($kind:ident) => {
        impl sealed::Sealed for $kind {
            const STORAGE_KIND: StorageKind = StorageKind::$kind;
        }

        #[expect(unsafe_code, reason = "turns raw columns into references")]
        impl<T: 'static> Kind<T> for $kind {
            type Column<'a> = &'a T;
            type ColumnMut<'a> = &'a mut T;
            type IfSplit<A, B> = B;

            #[inline(always)]
            unsafe fn column<'a>(column: *const T, _: usize) -> &'a T {
                // SAFETY: the column holds one value, which the caller may read for `'a`.
                unsafe { &*column }
            }

            #[inline(always)]
            unsafe fn column_mut<'a>(column: *mut T, _: usize) -> &'a mut T {
                // SAFETY: the column holds one value, which the caller may write for `'a`.
                unsafe { &mut *column }
            }
        }
    };
}

one_value!(Shared);
one_value!(Chunk);

impl Writable for Plain {}
impl Writable for Split {}
impl Writable for Chunk {}

impl PerEntity for Plain {}
impl PerEntity for Split {}

/// Where the values of `T` live.
pub(crate) const fn storage_kind_of<T: Component>() -> StorageKind {
    <T::Kind as sealed::Sealed>::STORAGE_KIND
}

/// Whether `T` has a value per entity.
pub(crate) const fn is_per_row<T: Component>() -> bool {
    matches!(storage_kind_of::<T>(), StorageKind::Row)
}

/// Whether `T` is stored as a column per field.
pub(crate) const fn is_split<T: Component>() -> bool {
    <T::Kind as sealed::Sealed>::IS_SPLIT
}

/// Stops the build if `T` is split. Each public function that returns a reference to a stored value
/// calls it in a `const` block, so that the error points at the user's call.
pub(crate) const fn assert_not_split<T: Component>() {
    assert!(
        !is_split::<T>(),
        "a split component is stored as a column per field, so there is no reference to it\n\
         help: read it with `get_copy` or `try_get_copy`, and write it with `set`"
    );
}
