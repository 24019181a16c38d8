//! How a loop lends each row's values to the user's code.
//!
//! The code always sees references. They may point into the chunk, or at a local copy that the loop
//! writes back afterwards. A store behind a branch keeps a loop scalar, but a copy is always written
//! back, so the compiler can turn the branch into a select. All shapes give the same bits.

use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit, offset_of};
use std::ptr;

use dotwork_math::kernel::Outputs;

use super::terms::Terms;
use crate::component::CHUNK_ROWS;
use crate::util::{Direction, TILE_ROWS, TILE_STRIDE};

/// The most bytes that a tile takes. It must leave room in the CPU's first cache.
const TILE_BYTES: usize = 20 * 1024;
/// The most bytes that a loop's enabled bits and write marks take.
const FLAG_BYTES: usize = 6 * CHUNK_ROWS;

/// The shape of a loop.
pub trait Shape: 'static {
    /// Whether small values are lent as copies, and enabled bits and write marks as bytes in scratch
    /// memory.
    const COPIES: bool = true;
    /// Whether values of several words are transposed into a column per word in scratch memory.
    const TILES: bool = false;
    /// The memory of the tile. A shape without one keeps its stack frame small, and so quick to enter.
    type Tile;
}

/// Lends references into the chunk. Only split components, which have no place there, are copied.
pub(crate) struct InPlace;
/// Lends copies that are read straight from the chunk.
pub(crate) struct Copies;
/// Lends copies that are read from a tile: a few rows, transposed.
pub(crate) struct Tiles;

impl Shape for InPlace {
    const COPIES: bool = false;
    type Tile = ();
}

impl Shape for Copies {
    type Tile = ();
}

impl Shape for Tiles {
    const TILES: bool = true;
    type Tile = [u8; TILE_BYTES];
}

/// What the types of some terms say about the loops that suit them.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// The size of the widest value that a loop steps over.
    pub widest: usize,
    /// The bytes per row of the values that a tile holds.
    pub tile_bytes: usize,
    /// The bytes per row for enabled bits and write marks.
    pub flag_bytes: usize,
    /// Whether a value is too wide to be copied, but fits in a tile.
    pub has_wide_tile: bool,
    /// Whether a type is enableable, so that some of a chunk's rows may not match.
    pub may_skip_rows: bool,
    pub has_split: bool,
}

impl Footprint {
    pub(super) const NONE: Self = Self {
        widest: 0,
        tile_bytes: 0,
        flag_bytes: 0,
        has_wide_tile: false,
        may_skip_rows: false,
        has_split: false,
    };

    pub(super) const fn and(self, other: Self) -> Self {
        Self {
            widest: if self.widest > other.widest { self.widest } else { other.widest },
            tile_bytes: self.tile_bytes + other.tile_bytes,
            flag_bytes: self.flag_bytes + other.flag_bytes,
            has_wide_tile: self.has_wide_tile || other.has_wide_tile,
            may_skip_rows: self.may_skip_rows || other.may_skip_rows,
            has_split: self.has_split || other.has_split,
        }
    }

    /// Whether a loop must end where a chunk does, even in a chunk that lacks the optional terms.
    pub(crate) const fn ends_with_chunk(self) -> bool {
        self.flag_bytes > 0 || self.has_split
    }

    /// The most rows that can be staged at once for a loop of the shape `H`.
    pub(crate) const fn stretch<H: Shape>(self) -> usize {
        if H::TILES && self.tile_bytes > 0 { TILE_ROWS } else { CHUNK_ROWS }
    }

    /// Whether a [`Scratch`] has room for the terms in a loop of the shape `H`.
    pub(crate) const fn fits<H: Shape>(self) -> bool {
        CHUNK_ROWS * self.flag_bytes <= FLAG_BYTES
            && (!H::TILES || TILE_STRIDE * self.tile_bytes <= TILE_BYTES)
    }
}

/// The scratch memory of a loop.
#[repr(C, align(64))]
pub(crate) struct Scratch<H: Shape> {
    flags: [u8; FLAG_BYTES],
    tile: H::Tile,
}

/// A row of a [`Scratch`]. Each term's columns start at a multiple of 64 bytes.
#[derive(Clone, Copy, Debug)]
pub struct ScratchRow {
    /// Where the current term's columns of words start.
    pub(super) tile: *mut u8,
    /// Where its column of bytes starts.
    pub(super) flags: *mut u8,
    pub(super) row: usize,
    /// Always `u64::MAX`, which the compiler does not know inside a compiled loop. That keeps it from
    /// using [masked stores](crate::util::overwrite_number).
    pub(super) all_bits: u64,
}

impl ScratchRow {
    /// For a loop that stages nothing.
    pub(crate) const NONE: Self =
        Self { tile: ptr::dangling_mut(), flags: ptr::dangling_mut(), row: 0, all_bits: u64::MAX };

    #[inline(always)]
    pub(crate) fn first<H: Shape>(scratch: &mut MaybeUninit<Scratch<H>>) -> Self {
        let start = scratch.as_mut_ptr().cast::<u8>();
        let at = |offset| start.wrapping_add(offset);
        Self {
            tile: at(offset_of!(Scratch<H>, tile)),
            flags: at(offset_of!(Scratch<H>, flags)),
            ..Self::NONE
        }
    }

    #[inline(always)]
    pub(crate) fn at(self, row: usize) -> Self {
        Self { row, ..self }
    }

    /// Registers the memory that the terms `T` use as written.
    #[inline(always)]
    pub(crate) fn register<T: Terms, H: Shape>(&mut self, outputs: &mut Outputs) {
        if H::TILES && T::FOOTPRINT.tile_bytes > 0 {
            outputs.register(&mut self.tile, TILE_BYTES);
        }
        if H::COPIES && T::FOOTPRINT.flag_bytes > 0 {
            outputs.register(&mut self.flags, FLAG_BYTES);
        }
    }

    /// Returns the row for the terms `T`, and moves on to the columns after theirs.
    #[inline(always)]
    pub(super) fn take<T: Terms, H: Shape>(&mut self) -> Self {
        let own = *self;
        self.tile = own.tile.wrapping_add(TILE_STRIDE * T::FOOTPRINT.tile_bytes);
        self.flags = own.flags.wrapping_add(CHUNK_ROWS * T::FOOTPRINT.flag_bytes);
        own
    }
}

/// The copies of one row, while the user's code may use them. Dropping this writes them back, so that a
/// panic loses nothing that the code had written.
pub(crate) struct Loan<'a, T: Terms, H: Shape> {
    cursor: T::Cursor,
    scratch: ScratchRow,
    copies: *mut T::Copies,
    marker: PhantomData<(&'a mut T::Copies, H)>,
}

#[expect(unsafe_code, reason = "hands out each row's references once")]
impl<'a, T: Terms, H: Shape> Loan<'a, T, H> {
    /// Copies the cursor's first row.
    ///
    /// # Safety
    /// The caller must have the terms' access to the row until the loan ends, and `scratch` must be
    /// this row's, as it was staged.
    #[inline(always)]
    pub unsafe fn new(
        cursor: T::Cursor,
        scratch: ScratchRow,
        copies: &'a mut MaybeUninit<T::Copies>,
    ) -> Self {
        let copies = copies.as_mut_ptr();
        // SAFETY: the caller meets the requirements, and `copies` stays borrowed for `'a`.
        unsafe { T::copy::<H>(cursor, scratch, copies, Direction::ToScratch) };
        if H::COPIES {
            // The compiler moves no load past an assumption. It would otherwise move those that only
            // one branch of the user's code needs into that branch, and then not vectorise the loop.
            // SAFETY: no row is that large.
            unsafe { std::hint::assert_unchecked(scratch.row as u64 != scratch.all_bits) };
        }
        Self { cursor, scratch, copies, marker: PhantomData }
    }

    #[inline(always)]
    pub fn item(&mut self) -> T::Item<'_> {
        // SAFETY: the caller of `new` has access to the row, and the item borrows the only way to the
        // copies.
        unsafe { T::lend::<H>(self.cursor, self.copies) }
    }

    /// Does what dropping does. Unlike a destructor, it is sure to be inlined.
    #[inline(always)]
    pub fn end(self) {
        ManuallyDrop::new(self).take_back();
    }

    #[inline(always)]
    fn take_back(&self) {
        // SAFETY: `new` made the copies, and the loan is ending, so no item borrows it.
        unsafe { T::copy::<H>(self.cursor, self.scratch, self.copies, Direction::FromScratch) }
    }
}

impl<T: Terms, H: Shape> Drop for Loan<'_, T, H> {
    #[inline(always)]
    fn drop(&mut self) {
        self.take_back();
    }
}

/// Calls `code` with the item of one row, outside any vectorised loop.
///
/// # Safety
/// The row must exist, and the caller must have the terms' access to it.
#[inline(always)]
#[expect(unsafe_code, reason = "hands out each row's references once")]
pub(crate) unsafe fn with_item<T: Terms, R>(
    cursor: T::Cursor,
    row: usize,
    code: impl FnOnce(T::Item<'_>) -> R,
) -> R {
    let mut copies = MaybeUninit::uninit();
    // SAFETY: the caller has access to the row, and this shape needs no scratch memory.
    let mut loan =
        unsafe { Loan::<T, InPlace>::new(T::after(cursor, row), ScratchRow::NONE, &mut copies) };
    let result = code(loan.item());
    loan.end();
    result
}
