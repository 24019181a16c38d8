//! The query terms that deal with change versions: `Mut` and `DidChange`.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::{ptr, slice};

use dotwork_math::kernel::Outputs;

use super::description::{Term, Usage};
use super::enabled::marked_rows;
use super::lending::{Footprint, ScratchRow, Shape};
use super::terms::{
    ColumnSource, No, QueryData, StorageRef, Terms, Versions, Yes, column_of, term,
};
use super::values::{CopyOf, Values};
use crate::component::kind::{self, Kind, PerEntity};
use crate::component::{Component, IfTracked, Room};
use crate::storage::{Column, RowMask};
use crate::util::Direction;

/// A column, and the version that writes to it stamp with.
pub(super) type ColumnCursor = (*const Column, u64);

/// Like `&mut T`, but counts as a change only when it is written through.
pub struct Mut<'a, T: ?Sized> {
    value: &'a mut T,
    mark: WriteMark<'a>,
}

/// Where a [`Mut`] notes a write.
enum WriteMark<'a> {
    /// The column, the version to stamp it with, and the rows to mark.
    Column(&'a Column, u64, Unmarked),
    /// The row's own byte. The loop stamps the column afterwards if any row's is set.
    Byte(&'a mut u8),
}

/// The rows that a write has yet to mark. There are none unless the type is tracked by entity.
#[derive(Clone, Copy, Default)]
struct Unmarked {
    first: u16,
    len: u16,
}

impl WriteMark<'_> {
    /// The mark of `len` rows. `first` is the first of them, if the type is tracked by entity.
    ///
    /// # Safety
    /// The column must stay alive for as long as the result does.
    #[inline(always)]
    #[expect(unsafe_code, reason = "turns the pointer to a column back into a reference")]
    unsafe fn new((column, version): ColumnCursor, first: Option<usize>, len: usize) -> Self {
        let rows = first.map(|first| Unmarked { first: first as u16, len: len as u16 });
        // SAFETY: the caller keeps the column alive.
        Self::Column(unsafe { &*column }, version, rows.unwrap_or_default())
    }
}

/// This stays out of line. The user's closure holds a copy of `deref_mut` for each write, and if it
/// grows too large to be inlined, its loop is not vectorised.
#[inline(never)]
fn note_write(column: &Column, version: u64, rows: Unmarked) {
    column.stamp_access(version);
    match rows.len {
        0 => {}
        // A `Mut` may have been sent to another thread, while others mark their own rows.
        1 => column.mark_row_shared(usize::from(rows.first), version),
        len => column.mark_rows(RowMask::first(usize::from(len)), version),
    }
}

impl<T: PartialEq> Mut<'_, T> {
    /// Writes `value` unless it equals the old one. Returns whether it did.
    #[inline(always)]
    pub fn set_if_different(&mut self, value: T) -> bool {
        let is_different = *self.value != value;
        if is_different {
            **self = value;
        }
        is_different
    }
}

impl<T: ?Sized + std::fmt::Debug> std::fmt::Debug for Mut<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.value.fmt(f)
    }
}

impl<T: ?Sized> Deref for Mut<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.value
    }
}

impl<T: ?Sized> DerefMut for Mut<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        match &mut self.mark {
            WriteMark::Column(column, version, rows) => {
                if rows.len != 0 || !column.is_stamped_with(*version) {
                    std::hint::cold_path();
                    note_write(column, *version, std::mem::take(rows));
                }
            }
            WriteMark::Byte(byte) => **byte = 1,
        }
        self.value
    }
}

impl<T: Component<Kind: PerEntity>> QueryData for Mut<'_, T> {
    type Terms = Mut<'static, T>;
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: its items reach only `T`, which `list` declares as written.
unsafe impl<T: Component<Kind: PerEntity>> Terms for Mut<'static, T> {
    type Item<'a> = Mut<'a, T>;
    type Columns<'a> = Mut<'a, [T]>;
    /// For a type that is tracked by entity, it also has the current row.
    type Cursor = (Values<T, true>, ColumnCursor, IfTracked<T, usize>);
    type Writes = Yes;
    type Reading = &'static T;
    type Copies = (CopyOf<T>, u8);
    type IfSplit<A, B> = <T::Kind as Kind<T>>::IfSplit<A, B>;
    const UNUSED: Self::Cursor = (Values::UNUSED, (ptr::null(), 0), Room::EMPTY);
    const FOOTPRINT: Footprint = Footprint { flag_bytes: 1, ..<&mut T>::FOOTPRINT };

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
        (Values::first(values), (column, versions.now), Room::with(|| 0))
    }

    #[inline(always)]
    unsafe fn after((values, column, row): Self::Cursor, rows: usize) -> Self::Cursor {
        // SAFETY: the caller of `after` guarantees that the column has this many more rows.
        (unsafe { values.after(rows) }, column, row.update(|row| row + rows))
    }

    #[inline(always)]
    fn written((values, ..): &mut Self::Cursor, len: usize, outputs: &mut Outputs) {
        values.register(len, outputs);
    }

    #[inline(always)]
    unsafe fn item<'a>(cursor: Self::Cursor, row: usize) -> Self::Item<'a> {
        // SAFETY: the caller of `item` guarantees that the row exists and that it may write the
        // value for `'a`. The chunk, and so the column, stays for as long as that access does.
        unsafe {
            let (values, column, row) = Self::after(cursor, row);
            Mut { value: &mut *values.in_place(), mark: WriteMark::new(column, row.get(), 1) }
        }
    }

    #[inline(always)]
    unsafe fn stage<H: Shape>(
        (values, (column, version), first): Self::Cursor,
        len: usize,
        scratch: ScratchRow,
        direction: Direction,
    ) {
        // SAFETY: the caller has access to the chunk, and passes memory for the values and a column
        // of bytes for a whole chunk. Those are zeroed before they are read.
        unsafe {
            values.stage::<H>(len, scratch, direction);
            if H::COPIES && direction == Direction::ToScratch {
                scratch.flags.write_bytes(0, first.get().map_or(len, |_| len.next_multiple_of(64)));
            } else if H::COPIES
                && let Some(first) = first.get()
            {
                let written = marked_rows(first, len, scratch);
                if !written.is_empty() {
                    (*column).stamp_access(version);
                    (*column).mark_rows(written, version);
                }
            } else if H::COPIES && slice::from_raw_parts(scratch.flags, len).contains(&1) {
                (*column).stamp_access(version);
            }
        }
    }

    #[inline(always)]
    unsafe fn lend<'a, H: Shape>(
        (values, column, row): Self::Cursor,
        copies: *mut Self::Copies,
    ) -> Self::Item<'a> {
        // SAFETY: the caller may write the row for `'a`, and leaves the copies to the item.
        unsafe {
            let value = &mut *values.lend::<H>(&raw mut (*copies).0);
            let mark = if H::COPIES {
                WriteMark::Byte(&mut (*copies).1)
            } else {
                WriteMark::new(column, row.get(), 1)
            };
            Mut { value, mark }
        }
    }

    #[inline(always)]
    unsafe fn copy<H: Shape>(
        (values, ..): Self::Cursor,
        scratch: ScratchRow,
        copies: *mut Self::Copies,
        direction: Direction,
    ) {
        // SAFETY: the caller has access to the row, has staged it, and makes the copies before it
        // writes them back.
        unsafe {
            values.copy::<H>(scratch, &raw mut (*copies).0, direction);
            match direction {
                Direction::ToScratch => (&raw mut (*copies).1).write(0),
                Direction::FromScratch if H::COPIES => {
                    scratch.flags.add(scratch.row).write((*copies).1)
                }
                Direction::FromScratch => {}
            }
        }
    }

    #[inline(always)]
    unsafe fn columns<'a>((values, column, row): Self::Cursor, len: usize) -> Mut<'a, [T]> {
        const {
            assert!(
                !kind::is_split::<T>(),
                "a chunk has no slice of whole values of a split component\n\
                 help: ask for `&mut T` in place of `Mut<T>`, which gives a slice per field"
            );
        }
        // SAFETY: the caller of `columns` guarantees that the chunk has `len` rows, and that it may
        // write them for `'a`. The column stays for as long as that access does.
        unsafe {
            let value = slice::from_raw_parts_mut(values.in_place(), len);
            Mut { value, mark: WriteMark::new(column, row.get(), len) }
        }
    }
}

/// Whether the entity would pass [`Changed<T>`](crate::Changed) or, for a chunk, whether any of its
/// entities would. It is false where there is no `T`. In a tuple, put it before a `&mut T`, which is
/// itself a change.
#[derive(Debug)]
pub struct DidChange<T>(bool, PhantomData<T>);

impl<T> DidChange<T> {
    /// The answer.
    #[inline(always)]
    pub fn get(&self) -> bool {
        self.0
    }
}

impl<T: Component> QueryData for DidChange<T> {
    type Terms = Self;
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: `open` reads only the versions of `T`, which `list` declares as tested.
unsafe impl<T: Component> Terms for DidChange<T> {
    type Item<'a> = Self;
    type Columns<'a> = Self;
    /// Whether the column has changed. For a type that is tracked by entity, it also has the rows
    /// that had changed when it was opened, and the current row.
    type Cursor = (bool, IfTracked<T, (RowMask, usize)>);
    type Writes = No;
    type Reading = Self;
    type Copies = ();
    type IfSplit<A, B> = B;
    const UNUSED: Self::Cursor = (false, Room::EMPTY);

    fn list(terms: &mut Vec<Term>) {
        terms.push(Term { need: None, ..term::<T>(Usage::Test) });
    }

    fn is_in<'a>(_: impl ColumnSource<'a>) -> bool {
        true
    }

    #[inline(always)]
    fn open<'a>(
        from: impl ColumnSource<'a>,
        versions: Versions,
        _: StorageRef<'_>,
    ) -> Self::Cursor {
        let Some((column, _)) = from.column::<T>() else { return Self::UNUSED };
        let rows = Room::with(|| (column.changed_rows(versions.since, None), 0));
        (column.version() > versions.since, rows)
    }

    #[inline(always)]
    unsafe fn after((changed, tracked): Self::Cursor, rows: usize) -> Self::Cursor {
        (changed, tracked.update(|(mask, first)| (mask, first + rows)))
    }

    #[inline(always)]
    unsafe fn item<'a>((changed, tracked): Self::Cursor, row: usize) -> Self::Item<'a> {
        Self(tracked.get().map_or(changed, |(mask, first)| mask.contains(first + row)), PhantomData)
    }

    #[inline(always)]
    unsafe fn columns<'a>((changed, tracked): Self::Cursor, _: usize) -> Self::Columns<'a> {
        Self(tracked.get().map_or(changed, |(mask, _)| !mask.is_empty()), PhantomData)
    }
}
