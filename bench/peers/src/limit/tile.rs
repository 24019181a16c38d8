//! Tiles: a few rows of structs, turned into a column for each float.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use dotwork_math::Simd;

/// Rows in a tile: enough to hide the cost of a call, and few enough to stay in the first cache.
pub(super) const ROWS: usize = 128;

/// [`ROWS`] structs of `FIELDS` floats each.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Tile<const FIELDS: usize>([[f32; ROWS]; FIELDS]);

#[expect(unsafe_code, reason = "the derive cannot prove that a generic struct has no padding")]
// SAFETY: a tile is only floats, and its size is a multiple of its alignment, so it has no padding.
unsafe impl<const FIELDS: usize> Pod for Tile<FIELDS> {}

#[expect(unsafe_code, reason = "as for `Pod`")]
// SAFETY: a tile is only floats, and zero bits are a float.
unsafe impl<const FIELDS: usize> Zeroable for Tile<FIELDS> {}

impl<const FIELDS: usize> Tile<FIELDS> {
    #[inline(always)]
    pub(super) fn get(&self, row: usize) -> [f32; FIELDS] {
        let mut floats = [0.0; FIELDS];
        for (float, column) in floats.iter_mut().zip(&self.0) {
            *float = column[row];
        }
        floats
    }

    #[inline(always)]
    pub(super) fn set(&mut self, row: usize, floats: [f32; FIELDS]) {
        for (column, float) in self.0.iter_mut().zip(floats) {
            column[row] = float;
        }
    }

    /// Fills the first rows of the tile from `rows`.
    #[cfg_attr(target_arch = "x86_64", expect(unsafe_code, reason = "needs AVX2"))]
    pub(super) fn load<T: Pod>(&mut self, simd: Simd, rows: &[T]) {
        let rows: &[[f32; FIELDS]] = cast_slice(rows).as_chunks().0;
        #[cfg(target_arch = "x86_64")]
        if let (true, Ok(rows)) = (has_avx2(simd), rows.try_into()) {
            // SAFETY: a `Simd` only names levels that the CPU has.
            return unsafe { super::shuffles::to_columns(rows, &mut self.0) };
        }
        rows.iter().enumerate().for_each(|(row, &floats)| self.set(row, floats));
    }

    /// Fills `rows` from the first rows of the tile.
    #[cfg_attr(target_arch = "x86_64", expect(unsafe_code, reason = "needs AVX2"))]
    pub(super) fn store<T: Pod>(&self, simd: Simd, rows: &mut [T]) {
        let rows: &mut [[f32; FIELDS]] = cast_slice_mut(rows).as_chunks_mut().0;
        #[cfg(target_arch = "x86_64")]
        if let (true, Ok(rows)) = (has_avx2(simd), (&mut *rows).try_into()) {
            // SAFETY: a `Simd` only names levels that the CPU has.
            return unsafe { super::shuffles::to_rows(&self.0, rows) };
        }
        rows.iter_mut().enumerate().for_each(|(row, floats)| *floats = self.get(row));
    }
}

/// Packs each 32 of `flags`, which are 0 or 255, into a word, with the first in the lowest bit.
#[cfg_attr(target_arch = "x86_64", expect(unsafe_code, reason = "needs AVX2"))]
pub(super) fn pack(simd: Simd, flags: &[[u8; 32]], words: &mut [u32]) {
    #[cfg(target_arch = "x86_64")]
    if has_avx2(simd) {
        // SAFETY: a `Simd` only names levels that the CPU has.
        return unsafe { super::shuffles::pack(flags, words) };
    }
    for (flags, word) in flags.iter().zip(words) {
        *word = flags.iter().rfold(0, |word, &flag| word << 1 | u32::from(flag != 0));
    }
}

#[cfg(target_arch = "x86_64")]
fn has_avx2(simd: Simd) -> bool {
    simd.level() >= dotwork_math::SimdLevel::Avx2
}
