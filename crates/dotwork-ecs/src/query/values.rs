//! A loop's position in one column of values, and the ways in which it lends them.

use std::mem::{MaybeUninit, needs_drop};
use std::ptr;

use dotwork_math::kernel::Outputs;

use super::lending::{Footprint, ScratchRow, Shape};
use crate::component::kind::{self, Kind};
use crate::component::{CHUNK_ROWS, Component};
use crate::util::{Direction, TILE_ROWS, TILE_STRIDE, Word, transpose};

/// The compiler vectorises a loop over values up to this size well, with shuffles of its own.
const WIDEST_COPY: usize = 16;
/// Code seldom uses enough of a value above this size to repay transposing it.
const WIDEST_TILED: usize = 64;

/// A loop reads a row this far into each column of a tile, and writes it back without the offset.
/// Were the two places the same, it would use [masked stores](crate::util::overwrite_number). So
/// only the rows that a loop has reached are in their place to be copied back to the chunk.
const READ_OFFSET: usize = TILE_STRIDE - TILE_ROWS;

/// Room for a copy of any value that is not split, and that a loop copies.
#[derive(Debug)]
#[repr(C, align(16))]
pub struct SmallValue([MaybeUninit<u8>; WIDEST_TILED]);

/// Room for the copy of a `T`. It is not the `T` itself, so that a large value, which is never copied,
/// takes no room on the stack.
pub(super) type CopyOf<T> = <<T as Component>::Kind as Kind<T>>::IfSplit<T, SmallValue>;

/// A position in a chunk's column of `T`. `WRITES` says whether the values are lent as `&mut T`.
#[derive(Debug)]
pub struct Values<T, const WRITES: bool> {
    /// The current value or, for a split component, the start of its columns.
    data: *mut T,
    /// The current row of a split component. Other columns advance the pointer, because with an index
    /// LLVM scatters their fields through 64-bit lanes, which is a fifth slower.
    row: usize,
}

impl<T, const WRITES: bool> Clone for Values<T, WRITES> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const WRITES: bool> Copy for Values<T, WRITES> {}

#[expect(unsafe_code, reason = "turns raw columns into references")]
impl<T: Component, const WRITES: bool> Values<T, WRITES> {
    pub(super) const UNUSED: Self = Self { data: ptr::dangling_mut(), row: 0 };

    const IS_SPLIT: bool = kind::is_split::<T>();
    /// Whether the column is an array with a `T` for each row.
    const IS_ARRAY: bool = kind::is_per_row::<T>() && !Self::IS_SPLIT;
    /// Whether a copy can stand in for a value. Any value may be moved out from behind a `&mut` and
    /// back, but one that owns memory gains nothing. Behind a `&`, it must have no cells.
    const CAN_COPY: bool = Self::IS_ARRAY
        && size_of::<T>() > 0
        && if WRITES { !needs_drop::<T>() } else { T::PLAIN_DATA.is_some() };
    const IS_SMALL: bool = Self::CAN_COPY && size_of::<T>() <= WIDEST_COPY;
    const WORDS: usize = size_of::<T>() / size_of::<Word>();
    /// Whether a tile holds it. Fields wider than a word would have to be pieced together.
    const IS_TILED: bool = Self::CAN_COPY
        && Self::WORDS >= 2
        && size_of::<T>() <= WIDEST_TILED
        && size_of::<T>().is_multiple_of(size_of::<Word>())
        && align_of::<T>() <= align_of::<Word>();

    pub(super) const FOOTPRINT: Footprint = Footprint {
        widest: if Self::IS_ARRAY { size_of::<T>() } else { 0 },
        tile_bytes: if Self::IS_TILED { size_of::<T>() } else { 0 },
        flag_bytes: 0,
        has_wide_tile: Self::IS_TILED && !Self::IS_SMALL,
        may_skip_rows: T::ENABLEABLE,
        has_split: Self::IS_SPLIT,
    };

    /// The first row of the column that starts at `data`.
    #[inline(always)]
    pub(super) fn first(data: *mut u8) -> Self {
        Self { data: data.cast(), row: 0 }
    }

    /// Where the column starts, as long as this is its first row.
    #[inline(always)]
    pub(super) fn start(self) -> *mut T {
        self.data
    }

    /// # Safety
    /// The column must have this many more rows.
    #[inline(always)]
    pub(super) unsafe fn after(self, rows: usize) -> Self {
        // SAFETY: the caller guarantees that the rows exist.
        unsafe {
            match (Self::IS_ARRAY, Self::IS_SPLIT) {
                (true, _) => Self { data: self.data.add(rows), row: self.row },
                (_, true) => Self { data: self.data, row: self.row.unchecked_add(rows) },
                _ => self,
            }
        }
    }

    /// Whether the column that starts at `next` can be reached as if it followed `len` rows.
    #[inline(always)]
    pub(super) fn leads_into(self, len: usize, next: *mut u8) -> bool {
        !Self::IS_SPLIT
            && self.data.wrapping_add(if Self::IS_ARRAY { len } else { 0 }) == next.cast()
    }

    /// Registers the memory of the next `len` rows as written.
    #[inline(always)]
    pub(super) fn register(&mut self, len: usize, outputs: &mut Outputs) {
        let values = match (Self::IS_ARRAY, Self::IS_SPLIT) {
            (true, _) => len,
            (_, true) => len.min(1) * CHUNK_ROWS,
            _ => len.min(1),
        };
        if size_of::<T>() != 0 {
            outputs.register(&mut self.data, values);
        }
    }

    /// The index of the current value from `data`.
    ///
    /// # Safety
    /// The current row must exist.
    #[inline(always)]
    unsafe fn index(self) -> usize {
        // Knowing this, the compiler sees that the columns of fields of different sizes do not overlap.
        // SAFETY: the caller guarantees that the row exists, and a chunk has no more rows than this.
        unsafe { std::hint::assert_unchecked(!Self::IS_SPLIT || self.row < CHUNK_ROWS) };
        if Self::IS_SPLIT { self.row } else { 0 }
    }

    /// The current value, in the chunk.
    #[inline(always)]
    pub(super) fn in_place(self) -> *mut T {
        assert!(!Self::IS_SPLIT, "a split component has no place in a chunk");
        self.data
    }

    /// # Safety
    /// As for [`Terms::stage`](super::Terms::stage).
    #[inline(always)]
    pub(super) unsafe fn stage<H: Shape>(
        self,
        len: usize,
        scratch: ScratchRow,
        direction: Direction,
    ) {
        if H::TILES && Self::IS_TILED && (WRITES || direction == Direction::ToScratch) {
            // SAFETY: the caller has access to `len` rows, which fit in a tile, and passes the scratch
            // memory that `FOOTPRINT` asks for. Only a term that writes copies back.
            unsafe {
                let offset = if direction == Direction::ToScratch { READ_OFFSET } else { 0 };
                let tile = scratch.tile.cast::<Word>().add(offset);
                transpose(self.data.cast(), tile, Self::WORDS, len, direction)
            }
        }
    }

    /// Whether a loop of the shape `H` lends a copy.
    const fn is_copied<H: Shape>() -> bool {
        Self::IS_SPLIT || H::COPIES && Self::IS_SMALL || H::TILES && Self::IS_TILED
    }

    /// The current value, or `copy` if that stands in for it.
    #[inline(always)]
    pub(super) fn lend<H: Shape>(self, copy: *mut CopyOf<T>) -> *mut T {
        if const { Self::is_copied::<H>() } { copy.cast() } else { self.data }
    }

    /// # Safety
    /// As for [`Terms::copy`](super::Terms::copy).
    #[inline(always)]
    pub(super) unsafe fn copy<H: Shape>(
        self,
        scratch: ScratchRow,
        copy: *mut CopyOf<T>,
        direction: Direction,
    ) {
        let (copy, is_read) = (copy.cast::<T>(), direction == Direction::ToScratch);
        // SAFETY: the caller has access to the row, and has staged it. `CopyOf<T>` has room for a `T`
        // that is split, small or tiled. `CAN_COPY` and `Split: Copy` let the copy stand in for the
        // value. Only a term that writes puts it back.
        unsafe {
            if const { H::TILES && Self::IS_TILED } {
                let (first, words) =
                    (scratch.tile.cast::<Word>().add(scratch.row), copy.cast::<Word>());
                for word in 0..Self::WORDS {
                    let cell = first.add(word * TILE_STRIDE);
                    if is_read {
                        words.add(word).write(cell.add(READ_OFFSET).read());
                    } else if WRITES {
                        cell.write(words.add(word).read());
                    }
                }
            } else if const { Self::is_copied::<H>() } {
                if is_read {
                    copy.write(T::Kind::read(self.data, self.index()));
                } else if const { WRITES && H::COPIES && cfg!(target_arch = "x86_64") } {
                    T::Kind::overwrite(self.data, self.index(), copy.read(), scratch.all_bits);
                } else if const { WRITES } {
                    T::Kind::write(self.data, self.index(), copy.read());
                }
            }
        }
    }
}
