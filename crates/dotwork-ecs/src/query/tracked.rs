//! The query terms that deal with change versions: `Mut` and `DidChange`.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::{ptr, slice};

use dotwork_math::kernel::Outputs;

use super::description::{Term, Usage};
use super::lending::{Footprint, ScratchRow, Shape};
use super::terms::{ColumnSource, No, QueryData, Terms, Versions, Yes, column_of, term};
use super::values::{CopyOf, Values};
use crate::component::Component;
use crate::component::kind::{self, Kind, PerEntity};
use crate::storage::Column;
use crate::util::Direction;

/// A column, and the version that writes to it stamp with.
pub(super) type ColumnCursor = (*const Column, u64);

/// Like `&mut T`, but stamps its chunk as changed only when it is written through.
pub struct Mut<'a, T: ?Sized> {
    value: &'a mut T,
    mark: WriteMark<'a>,
}

/// Where a [`Mut`] notes a write.
enum WriteMark<'a> {
    Column(&'a Column, u64),
    /// The row's own byte. The loop stamps the column afterwards if any row's is set.
    Byte(&'a mut u8),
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
            WriteMark::Column(column, version) => column.stamp_access(*version),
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
    type Cursor = (Values<T, true>, ColumnCursor);
    type Writes = Yes;
    type Reading = &'static T;
    type Copies = (CopyOf<T>, u8);
    type IfSplit<A, B> = <T::Kind as Kind<T>>::IfSplit<A, B>;
    const UNUSED: Self::Cursor = (Values::UNUSED, (ptr::null(), 0));
    const FOOTPRINT: Footprint = Footprint { flag_bytes: 1, ..<&mut T>::FOOTPRINT };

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
        (Values::first(values), (column, versions.now))
    }

    #[inline(always)]
    unsafe fn after((values, column): Self::Cursor, rows: usize) -> Self::Cursor {
        // SAFETY: the caller of `after` guarantees that the column has this many more rows.
        unsafe { (values.after(rows), column) }
    }

    #[inline(always)]
    fn written((values, _): &mut Self::Cursor, len: usize, outputs: &mut Outputs) {
        values.register(len, outputs);
    }

    #[inline(always)]
    unsafe fn item<'a>((values, (column, version)): Self::Cursor, row: usize) -> Self::Item<'a> {
        // SAFETY: the caller of `item` guarantees that the row exists and that it may write the
        // value for `'a`. The chunk, and so the column, stays for as long as that access does.
        unsafe {
            Mut { value: <&mut T>::item(values, row), mark: WriteMark::Column(&*column, version) }
        }
    }

    #[inline(always)]
    unsafe fn stage<H: Shape>(
        (values, (column, version)): Self::Cursor,
        len: usize,
        scratch: ScratchRow,
        direction: Direction,
    ) {
        // SAFETY: the caller has access to the chunk, and passes memory for the values and `len`
        // bytes. Those are zeroed before they are read.
        unsafe {
            values.stage::<H>(len, scratch, direction);
            if H::COPIES && direction == Direction::ToScratch {
                scratch.flags.write_bytes(0, len);
            } else if H::COPIES && slice::from_raw_parts(scratch.flags, len).contains(&1) {
                (*column).stamp_access(version);
            }
        }
    }

    #[inline(always)]
    unsafe fn lend<'a, H: Shape>(
        (values, (column, version)): Self::Cursor,
        copies: *mut Self::Copies,
    ) -> Self::Item<'a> {
        // SAFETY: the caller may write the row for `'a`, and leaves the copies to the item.
        unsafe {
            let value = <&mut T>::lend::<H>(values, &raw mut (*copies).0);
            let mark = if H::COPIES {
                WriteMark::Byte(&mut (*copies).1)
            } else {
                WriteMark::Column(&*column, version)
            };
            Mut { value, mark }
        }
    }

    #[inline(always)]
    unsafe fn copy<H: Shape>(
        (values, _): Self::Cursor,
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
    unsafe fn columns<'a>((values, (column, version)): Self::Cursor, len: usize) -> Mut<'a, [T]> {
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
            Mut { value, mark: WriteMark::Column(&*column, version) }
        }
    }
}

/// Whether the chunk's `T` was written since the system last ran. It is false where there is no
/// `T`. In a tuple, put it before a `&mut T`, which is itself such a write.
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
// SAFETY: `open` reads only the version of `T`, which `list` declares as tested.
unsafe impl<T: Component> Terms for DidChange<T> {
    type Item<'a> = Self;
    type Columns<'a> = Self;
    type Cursor = bool;
    type Writes = No;
    type Reading = Self;
    type Copies = ();
    type IfSplit<A, B> = B;
    const UNUSED: bool = false;

    fn list(terms: &mut Vec<Term>) {
        terms.push(Term { need: None, ..term::<T>(Usage::Test) });
    }

    fn is_in<'a>(_: impl ColumnSource<'a>) -> bool {
        true
    }

    #[inline(always)]
    fn open<'a>(from: impl ColumnSource<'a>, versions: Versions) -> bool {
        from.column::<T>().is_some_and(|(column, _)| column.version() > versions.since)
    }

    #[inline(always)]
    unsafe fn after(changed: bool, _: usize) -> bool {
        changed
    }

    #[inline(always)]
    unsafe fn item<'a>(changed: bool, _: usize) -> Self::Item<'a> {
        Self(changed, PhantomData)
    }

    #[inline(always)]
    unsafe fn columns<'a>(changed: bool, _: usize) -> Self::Columns<'a> {
        Self(changed, PhantomData)
    }
}
