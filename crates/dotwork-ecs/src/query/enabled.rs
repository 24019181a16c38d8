//! The query terms that test and switch enabled bits.
//!
//! A vectorised loop works on a byte for each row, which it unpacks from the chunk's bits beforehand
//! and packs again afterwards.

use std::marker::PhantomData;
use std::{ptr, slice};

use super::description::{Need, Term, Usage};
use super::lending::{Footprint, ScratchRow, Shape};
use super::terms::{
    ColumnSource, No, QueryData, StorageRef, Terms, Versions, Yes, column_of, term,
};
use super::tracked::ColumnCursor;
use crate::component::{Component, is_tracked};
use crate::storage::{Column, DisabledRows, RowMask};
use crate::util::Direction;
use crate::util::bit_bytes::{self, SET as DISABLED};

/// Set in a row's byte once the code has switched that row, even to what it was.
const SWITCHED: u8 = 1;

const ONE_BYTE: Footprint = Footprint { flag_bytes: 1, ..Footprint::NONE };

/// The words of a chunk's bits that cover `len` rows from `first`, which is a multiple of 64.
#[inline(always)]
fn words_of(first: usize, len: usize) -> std::ops::Range<usize> {
    debug_assert!(first.is_multiple_of(64));
    first / 64..(first + len).div_ceil(64)
}

/// Writes a byte for each of `len` rows from `first`, and for the rest of their last word.
///
/// # Safety
/// `scratch` must have a column with room for those bytes.
#[inline(always)]
#[expect(unsafe_code, reason = "fills a loop's scratch memory")]
unsafe fn unpack(bits: &DisabledRows, first: usize, len: usize, scratch: ScratchRow) {
    let words = words_of(first, len);
    // SAFETY: the caller gives up that much memory.
    let bytes = unsafe { slice::from_raw_parts_mut(scratch.flags.cast(), words.len()) };
    bit_bytes::unpack(&bits.load().as_words()[words], bytes);
}

/// Those of `len` rows from `first` whose byte has its lowest bit set, as that of a row that was
/// switched or written has.
///
/// # Safety
/// `scratch` must have a column with a byte for each of the rows, and for the rest of their last word.
#[inline]
#[expect(unsafe_code, reason = "reads a loop's scratch memory")]
pub(super) unsafe fn marked_rows(first: usize, len: usize, scratch: ScratchRow) -> RowMask {
    let (mut rows, words) = (RowMask::default(), words_of(first, len));
    // SAFETY: the caller has written that many bytes.
    let bytes = unsafe { slice::from_raw_parts(scratch.flags.cast(), words.len()) };
    bit_bytes::pack_lowest(bytes, &mut rows.as_words_mut()[words]);
    rows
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
    type Copies = u8;
    type IfSplit<A, B> = B;
    const UNUSED: Self::Cursor = (ptr::null(), 0);
    const FOOTPRINT: Footprint = ONE_BYTE;

    fn list(terms: &mut Vec<Term>) {
        terms.push(bit_term::<T>(Usage::Test));
    }

    #[inline(always)]
    fn is_in<'a>(from: impl ColumnSource<'a>) -> bool {
        <&T>::is_in(from)
    }

    #[inline(always)]
    fn open<'a>(from: impl ColumnSource<'a>, _: Versions, _: StorageRef<'_>) -> Self::Cursor {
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
    unsafe fn stage<H: Shape>(
        (disabled, first): Self::Cursor,
        len: usize,
        scratch: ScratchRow,
        direction: Direction,
    ) {
        if H::COPIES && direction == Direction::ToScratch {
            // SAFETY: the caller has access to the chunk, and passes a column of bytes for a whole chunk.
            unsafe { unpack(&*disabled, first, len, scratch) }
        }
    }

    #[inline(always)]
    unsafe fn copy<H: Shape>(
        _: Self::Cursor,
        scratch: ScratchRow,
        byte: *mut u8,
        direction: Direction,
    ) {
        if H::COPIES && direction == Direction::ToScratch {
            // SAFETY: the caller has staged the row, and passes room for its copy.
            unsafe { byte.write(*scratch.flags.add(scratch.row)) }
        }
    }

    #[inline(always)]
    unsafe fn lend<'a, H: Shape>(cursor: Self::Cursor, byte: *mut u8) -> Self::Item<'a> {
        // SAFETY: the caller has access to the row, and has copied its byte if the shape has bytes.
        unsafe {
            match H::COPIES {
                true => Self(*byte == 0, PhantomData),
                false => Self::item(cursor, 0),
            }
        }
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
    switch: Switch<'a>,
    of: PhantomData<T>,
}

#[derive(Debug)]
enum Switch<'a> {
    /// A row of the chunk's own bits.
    Bit(EnabledColumn<'a>, usize),
    Byte(&'a mut u8),
}

impl<T> EnabledMut<'_, T> {
    /// The bit.
    #[inline(always)]
    pub fn get(&self) -> bool {
        match &self.switch {
            Switch::Bit(column, row) => column.get(*row),
            Switch::Byte(byte) => **byte & DISABLED == 0,
        }
    }

    /// Switches the component on or off.
    #[inline(always)]
    pub fn set(&mut self, enabled: bool) {
        match &mut self.switch {
            Switch::Bit(column, row) => column.set(*row, enabled),
            Switch::Byte(byte) => **byte = if enabled { SWITCHED } else { SWITCHED | DISABLED },
        }
    }
}

/// The switches of one type for a whole chunk.
pub struct EnabledColumn<'a> {
    column: &'a Column,
    version: u64,
    len: usize,
    /// Whether the type is tracked by entity. In a loop, the compiler knows the answer.
    is_tracked: bool,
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
        if self.is_tracked {
            self.column.mark_row_shared(row, self.version);
        }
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
    type Copies = u8;
    type IfSplit<A, B> = B;
    const UNUSED: Self::Cursor = ((ptr::null(), 0), 0);
    const FOOTPRINT: Footprint = ONE_BYTE;

    fn list(terms: &mut Vec<Term>) {
        terms.push(bit_term::<T>(Usage::Toggle));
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
        let column = unsafe { Self::columns(cursor, row + 1) };
        EnabledMut { switch: Switch::Bit(column, row), of: PhantomData }
    }

    #[inline(always)]
    unsafe fn stage<H: Shape>(
        ((column, version), first): Self::Cursor,
        len: usize,
        scratch: ScratchRow,
        direction: Direction,
    ) {
        // SAFETY: the caller has access to the chunk, which keeps the column alive.
        let column = unsafe { &*column };
        if H::COPIES && direction == Direction::ToScratch {
            // SAFETY: the caller passes a column of bytes for a whole chunk.
            unsafe { unpack(bits(column), first, len, scratch) }
        } else if H::COPIES {
            let (mut disabled, words) = (bits(column).load(), words_of(first, len));
            // SAFETY: the caller has staged the same rows, so `unpack` wrote these bytes.
            let bytes = unsafe { slice::from_raw_parts(scratch.flags.cast(), words.len()) };
            if bit_bytes::pack(bytes, &mut disabled.as_words_mut()[words]) {
                bits(column).store(disabled);
                column.stamp_access(version);
                if is_tracked::<T>() {
                    // SAFETY: these are the bytes that were just packed.
                    column.mark_rows(unsafe { marked_rows(first, len, scratch) }, version);
                }
            }
        }
    }

    #[inline(always)]
    unsafe fn lend<'a, H: Shape>(cursor: Self::Cursor, byte: *mut u8) -> Self::Item<'a> {
        // SAFETY: the caller has access to the row, has copied its byte if the shape has bytes, and leaves
        // the copy to the item.
        unsafe {
            if !H::COPIES {
                return Self::item(cursor, 0);
            }
            EnabledMut { switch: Switch::Byte(&mut *byte), of: PhantomData }
        }
    }

    #[inline(always)]
    unsafe fn copy<H: Shape>(
        _: Self::Cursor,
        scratch: ScratchRow,
        byte: *mut u8,
        direction: Direction,
    ) {
        if H::COPIES {
            // SAFETY: the caller has staged the row, and makes the copy before it writes it back.
            unsafe {
                match direction {
                    Direction::ToScratch => byte.write(*scratch.flags.add(scratch.row)),
                    Direction::FromScratch => scratch.flags.add(scratch.row).write(*byte),
                }
            }
        }
    }

    #[inline(always)]
    unsafe fn columns<'a>(((column, version), _): Self::Cursor, len: usize) -> Self::Columns<'a> {
        // SAFETY: the caller of `columns` has access to the chunk for `'a`, which keeps the column
        // alive.
        let column = unsafe { &*column };
        EnabledColumn { column, version, len, is_tracked: is_tracked::<T>() }
    }
}
