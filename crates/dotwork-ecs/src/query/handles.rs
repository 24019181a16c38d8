//! Query terms that are not plain references.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::{ptr, slice};

use super::description::{Need, Term, Usage};
use super::terms::{ColumnSource, No, QueryData, Terms, Versions, Yes, column_of, term};
use crate::component::{Component, kind};
use crate::storage::{Column, DisabledRows, RowMask};

/// A column, and the version that writes to it stamp with.
type ColumnCursor = (*const Column, u64);

/// Like `&mut T`, but stamps its chunk as changed only when it is written through.
///
/// A loop that writes through it is not vectorised.
pub struct Mut<'a, T: ?Sized> {
    value: &'a mut T,
    column: &'a Column,
    version: u64,
}

impl<T: PartialEq> Mut<'_, T> {
    /// Writes `value` unless it equals the old one. Returns whether it did.
    #[inline]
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
        self.column.stamp_access(self.version);
        self.value
    }
}

impl<T: Component<Kind = kind::Plain>> QueryData for Mut<'_, T> {
    type Terms = Mut<'static, T>;
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: its items reach only `T`, which `list` declares as written.
unsafe impl<T: Component<Kind = kind::Plain>> Terms for Mut<'static, T> {
    type Item<'a> = Mut<'a, T>;
    type Columns<'a> = Mut<'a, [T]>;
    type Cursor = (*mut T, ColumnCursor);
    type Writes = Yes;
    type Reading = &'static T;
    const UNUSED: Self::Cursor = (ptr::null_mut(), (ptr::null(), 0));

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
        (values.cast(), (column, versions.now))
    }

    #[inline(always)]
    unsafe fn after((values, column): Self::Cursor, rows: usize) -> Self::Cursor {
        // SAFETY: the caller of `after` guarantees that the column has this many more rows.
        unsafe { (values.add(rows), column) }
    }

    #[inline(always)]
    unsafe fn item<'a>((values, (column, version)): Self::Cursor, row: usize) -> Self::Item<'a> {
        // SAFETY: the caller of `item` guarantees that the row exists and that it may write the
        // value for `'a`. The chunk, and so the column, stays for as long as that access does.
        unsafe { Mut { value: &mut *values.add(row), column: &*column, version } }
    }

    #[inline(always)]
    unsafe fn columns<'a>((values, (column, version)): Self::Cursor, len: usize) -> Mut<'a, [T]> {
        // SAFETY: the caller of `columns` guarantees that the chunk has `len` rows, and that it may
        // write them for `'a`. The column stays for as long as that access does.
        unsafe { Mut { value: slice::from_raw_parts_mut(values, len), column: &*column, version } }
    }
}

fn bit_term<T: Component>(usage: Usage) -> Term {
    Term { need: Some(Need::Present), needs_bit: true, ..term::<T>(usage) }
}

#[inline(always)]
fn bits(column: &Column) -> &DisabledRows {
    column.disabled.as_ref().expect("a query for the bit of a type without one is refused")
}

/// Whether an entity's `T` is switched on. Alone, it matches the entity either way.
#[derive(Debug)]
pub struct Enabled<T>(bool, PhantomData<T>);

impl<T> Enabled<T> {
    /// The bit.
    #[inline(always)]
    pub fn get(&self) -> bool {
        self.0
    }
}

impl<T: Component> QueryData for Enabled<T> {
    type Terms = Self;
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: its items reach only the enabled bits of `T`, which `list` declares as tested.
unsafe impl<T: Component> Terms for Enabled<T> {
    type Item<'a> = Self;
    type Columns<'a> = RowMask;
    /// The enabled bits, and the row of the first item.
    type Cursor = (*const DisabledRows, usize);
    type Writes = No;
    type Reading = Self;
    const UNUSED: Self::Cursor = (ptr::null(), 0);

    fn list(terms: &mut Vec<Term>) {
        terms.push(bit_term::<T>(Usage::Test));
    }

    #[inline(always)]
    fn is_in<'a>(from: impl ColumnSource<'a>) -> bool {
        <&T>::is_in(from)
    }

    #[inline(always)]
    fn open<'a>(from: impl ColumnSource<'a>, _: Versions) -> Self::Cursor {
        (bits(column_of::<T>(from).0), 0)
    }

    #[inline(always)]
    unsafe fn after((disabled, first): Self::Cursor, rows: usize) -> Self::Cursor {
        (disabled, first + rows)
    }

    #[inline(always)]
    unsafe fn item<'a>((disabled, first): Self::Cursor, row: usize) -> Self::Item<'a> {
        // SAFETY: the caller of `item` has access to the chunk, which keeps its bits alive.
        Self(!unsafe { &*disabled }.get(first + row), PhantomData)
    }

    #[inline(always)]
    unsafe fn columns<'a>((disabled, _): Self::Cursor, len: usize) -> Self::Columns<'a> {
        // SAFETY: the caller of `columns` has access to the chunk, which keeps its bits alive.
        RowMask::first(len).minus(unsafe { &*disabled }.load())
    }
}

/// The switch of an entity's `T`. Alone, it matches the entity whether `T` is on or off.
///
/// Switching is not a structural change, and keeps the value.
#[derive(Debug)]
pub struct EnabledMut<'a, T> {
    column: EnabledColumn<'a>,
    row: usize,
    of: PhantomData<T>,
}

impl<T> EnabledMut<'_, T> {
    /// The bit.
    #[inline]
    pub fn get(&self) -> bool {
        self.column.get(self.row)
    }

    /// Switches the component on or off.
    #[inline]
    pub fn set(&mut self, enabled: bool) {
        self.column.set(self.row, enabled);
    }
}

/// The switches of one type for a whole chunk.
pub struct EnabledColumn<'a> {
    column: &'a Column,
    version: u64,
    len: usize,
}

impl std::fmt::Debug for EnabledColumn<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("EnabledColumn").field("len", &self.len).finish_non_exhaustive()
    }
}

impl EnabledColumn<'_> {
    /// The bit of a row.
    ///
    /// # Panics
    /// If the chunk has no such row.
    #[inline]
    #[track_caller]
    pub fn get(&self, row: usize) -> bool {
        !self.bits(row).get(row)
    }

    /// Switches a row's component on or off.
    ///
    /// # Panics
    /// If the chunk has no such row.
    #[inline]
    #[track_caller]
    pub fn set(&mut self, row: usize, enabled: bool) {
        self.bits(row).set_shared(row, !enabled);
        self.column.stamp_access(self.version);
    }

    #[inline]
    #[track_caller]
    fn bits(&self, row: usize) -> &DisabledRows {
        assert!(row < self.len, "row {row} is out of range for a chunk of {}", self.len);
        bits(self.column)
    }
}

impl<T: Component> QueryData for EnabledMut<'_, T> {
    type Terms = EnabledMut<'static, T>;
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: its items reach only the enabled bits of `T`, which `list` declares as toggled.
unsafe impl<T: Component> Terms for EnabledMut<'static, T> {
    type Item<'a> = EnabledMut<'a, T>;
    type Columns<'a> = EnabledColumn<'a>;
    /// The column, and the row of the first item.
    type Cursor = (ColumnCursor, usize);
    type Writes = Yes;
    type Reading = Enabled<T>;
    const UNUSED: Self::Cursor = ((ptr::null(), 0), 0);

    fn list(terms: &mut Vec<Term>) {
        terms.push(bit_term::<T>(Usage::Toggle));
    }

    #[inline(always)]
    fn is_in<'a>(from: impl ColumnSource<'a>) -> bool {
        <&T>::is_in(from)
    }

    #[inline(always)]
    fn open<'a>(from: impl ColumnSource<'a>, versions: Versions) -> Self::Cursor {
        ((column_of::<T>(from).0, versions.now), 0)
    }

    #[inline(always)]
    unsafe fn after((column, first): Self::Cursor, rows: usize) -> Self::Cursor {
        (column, first + rows)
    }

    #[inline(always)]
    unsafe fn item<'a>(cursor: Self::Cursor, row: usize) -> Self::Item<'a> {
        let row = cursor.1 + row;
        // SAFETY: the caller of `item` has access to the chunk and guarantees that the row exists.
        // The length only bounds the rows that the result can reach.
        EnabledMut { column: unsafe { Self::columns(cursor, row + 1) }, row, of: PhantomData }
    }

    #[inline(always)]
    unsafe fn columns<'a>(((column, version), _): Self::Cursor, len: usize) -> Self::Columns<'a> {
        // SAFETY: the caller of `columns` has access to the chunk for `'a`, which keeps the column
        // alive.
        EnabledColumn { column: unsafe { &*column }, version, len }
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
