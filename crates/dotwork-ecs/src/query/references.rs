//! The query terms `&T` and `&mut T`.

use dotwork_math::kernel::Outputs;

use super::description::{Term, Usage};
use super::lending::{Footprint, ScratchRow, Shape};
use super::terms::{ColumnSource, No, QueryData, Terms, Versions, Yes, column_of, term};
use super::values::{CopyOf, Values};
use crate::component::Component;
use crate::component::kind::{self, Kind, Writable};
use crate::storage::Chunk;
use crate::util::Direction;

impl<T: Component> QueryData for &T {
    type Terms = &'static T;
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: its items reach only `T`, which `list` declares as read.
unsafe impl<T: Component> Terms for &'static T {
    type Item<'a> = &'a T;
    type Columns<'a> = <T::Kind as Kind<T>>::Column<'a>;
    type Cursor = Values<T, false>;
    type Writes = No;
    type Reading = Self;
    type Copies = CopyOf<T>;
    type IfSplit<A, B> = <T::Kind as Kind<T>>::IfSplit<A, B>;
    const UNUSED: Self::Cursor = Values::UNUSED;
    const FOOTPRINT: Footprint = Self::Cursor::FOOTPRINT;

    fn list(terms: &mut Vec<Term>) {
        terms.push(term::<T>(Usage::Read));
    }

    #[inline(always)]
    fn is_in<'a>(from: impl ColumnSource<'a>) -> bool {
        from.column::<T>().is_some()
    }

    #[inline(always)]
    fn open<'a>(from: impl ColumnSource<'a>, _: Versions) -> Self::Cursor {
        Values::first(column_of::<T>(from).1)
    }

    #[inline(always)]
    unsafe fn after(cursor: Self::Cursor, rows: usize) -> Self::Cursor {
        // SAFETY: the caller of `after` guarantees that the column has this many more rows.
        unsafe { cursor.after(rows) }
    }

    #[inline(always)]
    fn leads_into(cursor: Self::Cursor, len: usize, next: &Chunk) -> bool {
        cursor.leads_into(len, column_of::<T>(next).1)
    }

    #[inline(always)]
    unsafe fn item<'a>(cursor: Self::Cursor, row: usize) -> Self::Item<'a> {
        // SAFETY: the caller of `item` guarantees that the row exists, and that it may read it for
        // `'a`.
        unsafe { &*cursor.after(row).in_place() }
    }

    #[inline(always)]
    unsafe fn stage<H: Shape>(
        cursor: Self::Cursor,
        len: usize,
        scratch: ScratchRow,
        direction: Direction,
    ) {
        // SAFETY: the caller of `stage` meets the same requirements.
        unsafe { cursor.stage::<H>(len, scratch, direction) }
    }

    #[inline(always)]
    unsafe fn lend<'a, H: Shape>(cursor: Self::Cursor, copy: *mut CopyOf<T>) -> Self::Item<'a> {
        // SAFETY: the caller of `lend` may read the row for `'a`, and leaves the copy to the item.
        unsafe { &*cursor.lend::<H>(copy) }
    }

    #[inline(always)]
    unsafe fn copy<H: Shape>(
        cursor: Self::Cursor,
        scratch: ScratchRow,
        copy: *mut CopyOf<T>,
        direction: Direction,
    ) {
        // SAFETY: the caller of `copy` meets the same requirements.
        unsafe { cursor.copy::<H>(scratch, copy, direction) }
    }

    #[inline(always)]
    unsafe fn columns<'a>(cursor: Self::Cursor, len: usize) -> Self::Columns<'a> {
        // SAFETY: the caller of `columns` guarantees that the rows exist, and that it may read them
        // for `'a`.
        unsafe { T::Kind::column(cursor.start(), len) }
    }
}

impl<T: Component<Kind: Writable>> QueryData for &mut T {
    type Terms = &'static mut T;
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: its items reach only `T`, which `list` declares as written.
unsafe impl<T: Component<Kind: Writable>> Terms for &'static mut T {
    type Item<'a> = &'a mut T;
    type Columns<'a> = <T::Kind as Kind<T>>::ColumnMut<'a>;
    type Cursor = Values<T, true>;
    type Writes = Yes;
    type Reading = &'static T;
    type Copies = CopyOf<T>;
    type IfSplit<A, B> = <T::Kind as Kind<T>>::IfSplit<A, B>;
    const UNUSED: Self::Cursor = Values::UNUSED;
    const FOOTPRINT: Footprint = Self::Cursor::FOOTPRINT;
    const PER_ENTITY: bool = kind::is_per_row::<T>();

    fn list(terms: &mut Vec<Term>) {
        terms.push(term::<T>(Usage::Write));
    }

    #[inline(always)]
    fn is_in<'a>(from: impl ColumnSource<'a>) -> bool {
        <&T>::is_in(from)
    }

    #[inline(always)]
    fn open<'a>(from: impl ColumnSource<'a>, versions: Versions) -> Self::Cursor {
        let (column, values) = column_of::<T>(from);
        column.stamp(versions.now);
        // This is not `stamp_access`, which would skip the note if a spawn by the same system has
        // already stamped this version.
        column.note_access(versions.now);
        Values::first(values)
    }

    #[inline(always)]
    fn written(cursor: &mut Self::Cursor, len: usize, outputs: &mut Outputs) {
        cursor.register(len, outputs);
    }

    #[inline(always)]
    unsafe fn after(cursor: Self::Cursor, rows: usize) -> Self::Cursor {
        // SAFETY: the caller of `after` guarantees that the column has this many more rows.
        unsafe { cursor.after(rows) }
    }

    #[inline(always)]
    fn leads_into(cursor: Self::Cursor, len: usize, next: &Chunk) -> bool {
        cursor.leads_into(len, column_of::<T>(next).1)
    }

    #[inline(always)]
    unsafe fn item<'a>(cursor: Self::Cursor, row: usize) -> Self::Item<'a> {
        // SAFETY: the caller of `item` guarantees that the row exists, and that it may write it for
        // `'a`.
        unsafe { &mut *cursor.after(row).in_place() }
    }

    #[inline(always)]
    unsafe fn stage<H: Shape>(
        cursor: Self::Cursor,
        len: usize,
        scratch: ScratchRow,
        direction: Direction,
    ) {
        // SAFETY: the caller of `stage` meets the same requirements.
        unsafe { cursor.stage::<H>(len, scratch, direction) }
    }

    #[inline(always)]
    unsafe fn lend<'a, H: Shape>(cursor: Self::Cursor, copy: *mut CopyOf<T>) -> Self::Item<'a> {
        // SAFETY: the caller of `lend` may write the row for `'a`, and leaves the copy to the item.
        unsafe { &mut *cursor.lend::<H>(copy) }
    }

    #[inline(always)]
    unsafe fn copy<H: Shape>(
        cursor: Self::Cursor,
        scratch: ScratchRow,
        copy: *mut CopyOf<T>,
        direction: Direction,
    ) {
        // SAFETY: the caller of `copy` meets the same requirements.
        unsafe { cursor.copy::<H>(scratch, copy, direction) }
    }

    #[inline(always)]
    unsafe fn columns<'a>(cursor: Self::Cursor, len: usize) -> Self::Columns<'a> {
        // SAFETY: the caller of `columns` guarantees that the rows exist, and that it may write
        // them for `'a`.
        unsafe { T::Kind::column_mut(cursor.start(), len) }
    }
}
