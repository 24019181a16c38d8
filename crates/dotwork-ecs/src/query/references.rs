//! The query terms `&T` and `&mut T`.

use std::ptr;

use dotwork_math::kernel::Outputs;

use super::description::{Term, Usage};
use super::lending::{Footprint, ScratchRow, Shape};
use super::terms::{
    ColumnSource, Lent, No, QueryData, StorageRef, Terms, Versions, Yes, column_of, term,
};
use super::tracked::ColumnCursor;
use super::values::{CopyOf, Values};
use crate::component::kind::{self, Kind, Writable};
use crate::component::{Component, IfTracked, Room};
use crate::storage::{Chunk, RowMask};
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
    fn open<'a>(from: impl ColumnSource<'a>, _: Versions, _: StorageRef<'_>) -> Self::Cursor {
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
    /// For a type that is tracked by entity, it also has the column and the current row.
    type Cursor = (Values<T, true>, IfTracked<T, (ColumnCursor, usize)>);
    type Writes = Yes;
    type Reading = &'static T;
    type Copies = CopyOf<T>;
    type IfSplit<A, B> = <T::Kind as Kind<T>>::IfSplit<A, B>;
    const UNUSED: Self::Cursor = (Values::UNUSED, Room::EMPTY);
    const FOOTPRINT: Footprint = Values::<T, true>::FOOTPRINT;
    const PER_ENTITY: bool = kind::is_per_row::<T>();

    fn list(terms: &mut Vec<Term>) {
        terms.push(term::<T>(Usage::Write));
    }

    #[inline(always)]
    fn is_in<'a>(from: impl ColumnSource<'a>) -> bool {
        <&T>::is_in(from)
    }

    #[inline(always)]
    fn open<'a>(
        from: impl ColumnSource<'a>,
        versions: Versions,
        _: StorageRef<'_>,
    ) -> Self::Cursor {
        let (column, values) = column_of::<T>(from);
        column.stamp(versions.now);
        // This is not `stamp_access`, which would skip the note if a spawn by the same system has
        // already stamped this version.
        column.note_access(versions.now);
        (Values::first(values), Room::with(|| ((ptr::from_ref(column), versions.now), 0)))
    }

    #[inline(always)]
    unsafe fn mark_lent((_, tracked): Self::Cursor, rows: Lent<'_>) {
        let Some(((column, version), row)) = tracked.get() else { return };
        // SAFETY: the caller has access to the chunk, which keeps the column alive.
        let column = unsafe { &*column };
        match rows {
            Lent::Row => column.mark_row(row, version),
            Lent::Chunk(len, None) => column.mark_rows(RowMask::first(len), version),
            Lent::Chunk(_, Some(&mask)) => column.mark_rows(mask, version),
        }
    }

    #[inline(always)]
    fn written((cursor, _): &mut Self::Cursor, len: usize, outputs: &mut Outputs) {
        cursor.register(len, outputs);
    }

    #[inline(always)]
    unsafe fn after((cursor, tracked): Self::Cursor, rows: usize) -> Self::Cursor {
        // SAFETY: the caller of `after` guarantees that the column has this many more rows.
        (unsafe { cursor.after(rows) }, tracked.update(|(column, row)| (column, row + rows)))
    }

    #[inline(always)]
    fn leads_into((cursor, _): Self::Cursor, len: usize, next: &Chunk) -> bool {
        cursor.leads_into(len, column_of::<T>(next).1)
    }

    #[inline(always)]
    unsafe fn item<'a>(cursor: Self::Cursor, row: usize) -> Self::Item<'a> {
        // SAFETY: the caller of `item` guarantees that the row exists, and that it may write it for
        // `'a`.
        unsafe {
            let cursor = Self::after(cursor, row);
            Self::mark_lent(cursor, Lent::Row);
            &mut *cursor.0.in_place()
        }
    }

    #[inline(always)]
    unsafe fn stage<H: Shape>(
        (cursor, _): Self::Cursor,
        len: usize,
        scratch: ScratchRow,
        direction: Direction,
    ) {
        // SAFETY: the caller of `stage` meets the same requirements.
        unsafe { cursor.stage::<H>(len, scratch, direction) }
    }

    #[inline(always)]
    unsafe fn lend<'a, H: Shape>(
        (cursor, _): Self::Cursor,
        copy: *mut CopyOf<T>,
    ) -> Self::Item<'a> {
        // SAFETY: the caller of `lend` may write the row for `'a`, and leaves the copy to the item.
        unsafe { &mut *cursor.lend::<H>(copy) }
    }

    #[inline(always)]
    unsafe fn copy<H: Shape>(
        (cursor, _): Self::Cursor,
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
        unsafe {
            Self::mark_lent(cursor, Lent::Chunk(len, None));
            T::Kind::column_mut(cursor.0.start(), len)
        }
    }
}
