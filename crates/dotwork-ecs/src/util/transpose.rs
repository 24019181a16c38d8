//! Turning an array of values into a column for each of their 32-bit words, and back.
//!
//! The words may be padding or parts of pointers, so they move as `MaybeUninit` or through inline
//! assembly. The vector intrinsics would claim that they are initialised integers.

use std::mem::MaybeUninit;

/// Four bytes of any value.
pub(crate) type Word = MaybeUninit<u32>;

/// The most rows that a tile holds.
pub(crate) const TILE_ROWS: usize = 128;
/// The words from one column of a tile to the next. The spare ones let its rows start at an offset.
pub(crate) const TILE_STRIDE: usize = TILE_ROWS + 16;

/// Which way data moves between a chunk and a loop's scratch memory or copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    ToScratch,
    FromScratch,
}

/// Copies `len` values of `words` words each between `values` and the columns of `tile`.
///
/// # Safety
/// `len` must be at most [`TILE_ROWS`]. `values` must be valid for `len * words` words, which need
/// not be aligned, and `tile` for `len` aligned ones in each of `words` columns. The two must not
/// overlap, and the caller must be allowed to write the one that `direction` leads to.
#[expect(unsafe_code, reason = "moves the bytes of values whose type it does not know")]
pub(crate) unsafe fn transpose(
    values: *mut Word,
    tile: *mut Word,
    words: usize,
    len: usize,
    direction: Direction,
) {
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the CPU has AVX2, and the caller of `transpose` guarantees the rest.
        return unsafe { avx2::transpose(values, tile, words, len, direction) };
    }
    // SAFETY: the caller of `transpose` guarantees the same.
    unsafe { word_by_word(values, tile, words, 0..len, direction) }
}

/// # Safety
/// The caller must meet the requirements of [`transpose`] for the end of `rows`.
#[inline(always)]
#[expect(unsafe_code, reason = "moves the bytes of values whose type it does not know")]
unsafe fn word_by_word(
    values: *mut Word,
    tile: *mut Word,
    words: usize,
    rows: std::ops::Range<usize>,
    direction: Direction,
) {
    for row in rows {
        for word in 0..words {
            // SAFETY: the caller guarantees that both arrays have this row.
            unsafe {
                let (value, cell) =
                    (values.add(row * words + word), tile.add(word * TILE_STRIDE + row));
                match direction {
                    Direction::ToScratch => cell.write(value.read_unaligned()),
                    Direction::FromScratch => value.write_unaligned(cell.read()),
                }
            }
        }
    }
}

#[cfg(all(target_arch = "x86_64", not(miri)))]
#[expect(unsafe_code, reason = "moves the bytes of values whose type it does not know")]
mod avx2 {
    use std::arch::asm;

    use super::Direction::{self, FromScratch, ToScratch};
    use super::{TILE_STRIDE, Word, word_by_word};

    /// The bytes from one column of a tile to the next.
    const COLUMN: usize = TILE_STRIDE * size_of::<Word>();

    /// # Safety
    /// As for [`super::transpose`].
    #[target_feature(enable = "avx2")]
    pub(super) unsafe fn transpose(
        values: *mut Word,
        tile: *mut Word,
        words: usize,
        len: usize,
        direction: Direction,
    ) {
        let whole = len / 8 * 8;
        // These are plain loops, because an iterator's methods lack the CPU feature, and so could not
        // have their closures inlined.
        macro_rules! for_each_eight {
            ($row:ident => $step:expr) => {
                for eight in 0..len / 8 {
                    let $row = eight * 8;
                    $step;
                }
            };
        }
        // SAFETY: the caller guarantees that both arrays have `len` rows. Each call covers rows
        // below `whole`, and words below `words`.
        unsafe {
            match (words, direction) {
                (..2, _) => word_by_word(values, tile, words, 0..whole, direction),
                (2, ToScratch) => word_by_word(values, tile, 2, 0..whole, ToScratch),
                (2, FromScratch) => word_by_word(values, tile, 2, 0..whole, FromScratch),
                (3, ToScratch) => {
                    for_each_eight!(row => load_3(values.add(row * 3), tile.add(row)))
                }
                (3, FromScratch) => {
                    for_each_eight!(row => store_3(values.add(row * 3), tile.add(row)))
                }
                // Where the words do not fill the last group, it overlaps the one before.
                (_, ToScratch) => {
                    for group in 0..words.div_ceil(4) {
                        let first = (4 * group).min(words - 4);
                        let (values, tile) = (values.add(first), tile.add(first * TILE_STRIDE));
                        for_each_eight!(row => {
                            transpose_8_by_4(values.add(row * words), words, tile.add(row), TILE_STRIDE)
                        });
                    }
                }
                (_, FromScratch) => {
                    let mut done = 0;
                    while done < words {
                        // A group of eight words needs half as many stores for each.
                        let width = if words >= 8 && words - done > 4 { 8 } else { 4 };
                        let first = done.min(words - width);
                        let (values, tile) = (values.add(first), tile.add(first * TILE_STRIDE));
                        match width {
                            8 => for_each_eight!(row => for row in [row, row + 4] {
                                transpose_8_by_4(tile.add(row), TILE_STRIDE, values.add(row * words), words);
                            }),
                            _ => {
                                for_each_eight!(row => store_4(values.add(row * words), words, tile.add(row)))
                            }
                        }
                        done += width;
                    }
                }
            }
            word_by_word(values, tile, words, whole..len, direction);
        }
    }

    /// Runs the instructions with `ymm0` to `ymm5` as scratch registers.
    macro_rules! shuffle {
        ([$($line:expr),* $(,)?], $($operands:tt)*) => {
            asm!(
                $($line,)*
                $($operands)*
                out("ymm0") _, out("ymm1") _, out("ymm2") _, out("ymm3") _, out("ymm4") _, out("ymm5") _,
                options(nostack, preserves_flags),
            )
        };
    }

    /// Transposes the 4 by 4 matrix in each half of `ymm0` to `ymm3`.
    macro_rules! transpose_4 {
        () => {
            "vunpcklps ymm4, ymm0, ymm1
            vunpckhps ymm1, ymm0, ymm1
            vunpcklps ymm5, ymm2, ymm3
            vunpckhps ymm3, ymm2, ymm3
            vshufps ymm2, ymm1, ymm3, 0x44
            vshufps ymm3, ymm1, ymm3, 0xee
            vshufps ymm0, ymm4, ymm5, 0x44
            vshufps ymm1, ymm4, ymm5, 0xee"
        };
    }

    /// Copies a matrix of eight lines of four words to one of four lines of eight. Each stride is the
    /// number of words from one line to the next.
    ///
    /// # Safety
    /// The caller must be allowed to read the first matrix and to write the second.
    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn transpose_8_by_4(
        from: *const Word,
        from_stride: usize,
        to: *mut Word,
        to_stride: usize,
    ) {
        // SAFETY: the instructions touch exactly what the caller allows.
        unsafe {
            shuffle!(
                [
                    "vmovups xmm0, [{low}]",
                    "vmovups xmm1, [{low} + {one}]",
                    "vmovups xmm2, [{low} + 2 * {one}]",
                    "vmovups xmm3, [{low} + {three}]",
                    "vinsertf128 ymm0, ymm0, [{high}], 1",
                    "vinsertf128 ymm1, ymm1, [{high} + {one}], 1",
                    "vinsertf128 ymm2, ymm2, [{high} + 2 * {one}], 1",
                    "vinsertf128 ymm3, ymm3, [{high} + {three}], 1",
                    transpose_4!(),
                    "vmovups [{to}], ymm0",
                    "vmovups [{to} + {to_one}], ymm1",
                    "vmovups [{to} + 2 * {to_one}], ymm2",
                    "vmovups [{to} + {to_three}], ymm3",
                ],
                low = in(reg) from,
                high = in(reg) from.add(4 * from_stride),
                one = in(reg) 4 * from_stride,
                three = in(reg) 12 * from_stride,
                to = in(reg) to,
                to_one = in(reg) 4 * to_stride,
                to_three = in(reg) 12 * to_stride,
            );
        }
    }

    /// Copies eight rows of four columns into four words of each of eight values, which are `words`
    /// apart.
    ///
    /// # Safety
    /// The caller must be allowed to write the words and to read eight rows of the columns.
    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn store_4(values: *mut Word, words: usize, tile: *const Word) {
        // SAFETY: the instructions touch exactly what the caller allows.
        unsafe {
            shuffle!(
                [
                    "vmovups ymm0, [{tile}]",
                    "vmovups ymm1, [{tile} + {column}]",
                    "vmovups ymm2, [{tile} + 2 * {column}]",
                    "vmovups ymm3, [{tile} + 3 * {column}]",
                    transpose_4!(),
                    "vmovups [{low}], xmm0",
                    "vmovups [{low} + {one}], xmm1",
                    "vmovups [{low} + 2 * {one}], xmm2",
                    "vmovups [{low} + {three}], xmm3",
                    "vextractf128 [{high}], ymm0, 1",
                    "vextractf128 [{high} + {one}], ymm1, 1",
                    "vextractf128 [{high} + 2 * {one}], ymm2, 1",
                    "vextractf128 [{high} + {three}], ymm3, 1",
                ],
                low = in(reg) values,
                high = in(reg) values.add(4 * words),
                one = in(reg) 4 * words,
                three = in(reg) 12 * words,
                tile = in(reg) tile,
                column = const COLUMN,
            );
        }
    }

    /// Copies eight values of three words, x, y and z, into three columns.
    ///
    /// # Safety
    /// The caller must be allowed to read the values and to write eight rows of the columns.
    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn load_3(values: *const Word, tile: *mut Word) {
        // SAFETY: the instructions touch exactly what the caller allows.
        unsafe {
            shuffle!(
                [
                    // Each half gets four values, as x0 y0 z0 x1, y1 z1 x2 y2 and z2 x3 y3 z3.
                    "vmovups xmm0, [{values}]",
                    "vmovups xmm1, [{values} + 16]",
                    "vmovups xmm2, [{values} + 32]",
                    "vinsertf128 ymm0, ymm0, [{values} + 48], 1",
                    "vinsertf128 ymm1, ymm1, [{values} + 64], 1",
                    "vinsertf128 ymm2, ymm2, [{values} + 80], 1",
                    // These make x2 y2 x3 y3 and y0 z0 y1 z1.
                    "vshufps ymm3, ymm1, ymm2, 0x9e",
                    "vshufps ymm4, ymm0, ymm1, 0x49",
                    "vshufps ymm0, ymm0, ymm3, 0x8c",
                    "vshufps ymm1, ymm4, ymm3, 0xd8",
                    "vshufps ymm2, ymm4, ymm2, 0xcd",
                    "vmovups [{tile}], ymm0",
                    "vmovups [{tile} + {column}], ymm1",
                    "vmovups [{tile} + 2 * {column}], ymm2",
                ],
                values = in(reg) values,
                tile = in(reg) tile,
                column = const COLUMN,
            );
        }
    }

    /// The reverse of [`load_3`].
    ///
    /// # Safety
    /// The caller must be allowed to write the values and to read eight rows of the columns.
    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn store_3(values: *mut Word, tile: *const Word) {
        // SAFETY: the instructions touch exactly what the caller allows.
        unsafe {
            shuffle!(
                [
                    "vmovups ymm0, [{tile}]",
                    "vmovups ymm1, [{tile} + {column}]",
                    "vmovups ymm2, [{tile} + 2 * {column}]",
                    // These make x0 x2 y0 y2, y1 y3 z1 z3 and z0 z2 x1 x3.
                    "vshufps ymm3, ymm0, ymm1, 0x88",
                    "vshufps ymm4, ymm1, ymm2, 0xdd",
                    "vshufps ymm5, ymm2, ymm0, 0xd8",
                    "vshufps ymm0, ymm3, ymm5, 0x88",
                    "vshufps ymm1, ymm4, ymm3, 0xd8",
                    "vshufps ymm2, ymm5, ymm4, 0xdd",
                    "vmovups [{values}], xmm0",
                    "vmovups [{values} + 16], xmm1",
                    "vmovups [{values} + 32], xmm2",
                    "vextractf128 [{values} + 48], ymm0, 1",
                    "vextractf128 [{values} + 64], ymm1, 1",
                    "vextractf128 [{values} + 80], ymm2, 1",
                ],
                values = in(reg) values,
                tile = in(reg) tile,
                column = const COLUMN,
            );
        }
    }
}
