//! Turns rows into columns and back with AVX2, eight rows at a time.
//!
//! Most shuffles stay within a half of a register. So the low half of each register takes four floats
//! of the first four rows, and the high half takes the same floats of the other four.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::tile::ROWS;

/// Four floats from `at` in each half of eight rows.
#[inline]
#[target_feature(enable = "avx2")]
fn read(eight: &[f32], at: usize) -> __m256 {
    let quad = |at: usize| cast::<[f32; 4], __m128>(*eight[at..].first_chunk().expect("it fits"));
    _mm256_set_m128(quad(eight.len() / 2 + at), quad(at))
}

/// The opposite of [`read`].
#[inline]
#[target_feature(enable = "avx2")]
fn write(eight: &mut [f32], at: usize, floats: __m256) {
    let (low, high) = eight.split_at_mut(eight.len() / 2);
    low[at..at + 4].copy_from_slice(&cast::<_, [f32; 4]>(_mm256_castps256_ps128(floats)));
    high[at..at + 4].copy_from_slice(&cast::<_, [f32; 4]>(_mm256_extractf128_ps::<1>(floats)));
}

/// Transposes the four by four floats in each half.
#[inline]
#[target_feature(enable = "avx2")]
fn transposed([a, b, c, d]: [__m256; 4]) -> [__m256; 4] {
    let (ab_low, ab_high) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
    let (cd_low, cd_high) = (_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
    [
        _mm256_shuffle_ps::<0b01_00_01_00>(ab_low, cd_low),
        _mm256_shuffle_ps::<0b11_10_11_10>(ab_low, cd_low),
        _mm256_shuffle_ps::<0b01_00_01_00>(ab_high, cd_high),
        _mm256_shuffle_ps::<0b11_10_11_10>(ab_high, cd_high),
    ]
}

/// In each half, the first and last floats of `outer`, the second of `second` and the third of `third`.
#[inline]
#[target_feature(enable = "avx2")]
fn blended(outer: __m256, second: __m256, third: __m256) -> __m256 {
    _mm256_blend_ps::<0b0100_0100>(_mm256_blend_ps::<0b0010_0010>(outer, second), third)
}

/// Blending `x y z x`, `y z x y` and `z x y z` gives each axis with its rows out of order. This
/// sorts them, and doing it again unsorts them.
#[inline]
#[target_feature(enable = "avx2")]
fn reordered([x, y, z]: [__m256; 3]) -> [__m256; 3] {
    [
        _mm256_permute_ps::<0b01_10_11_00>(x),
        _mm256_permute_ps::<0b10_11_00_01>(y),
        _mm256_permute_ps::<0b11_00_01_10>(z),
    ]
}

/// `FIELDS` must be three, or a multiple of four.
#[target_feature(enable = "avx2")]
pub(super) fn to_columns<const FIELDS: usize>(
    rows: &[[f32; FIELDS]; ROWS],
    columns: &mut [[f32; ROWS]; FIELDS],
) {
    for first in (0..ROWS).step_by(8) {
        let eight = rows[first..first + 8].as_flattened();
        prefetch_next_tile(eight);
        let mut put = |field: usize, vectors: &[__m256]| {
            for (column, &vector) in columns[field..].iter_mut().zip(vectors) {
                column[first..first + 8].copy_from_slice(&cast::<_, [f32; 8]>(vector));
            }
        };
        if FIELDS == 3 {
            let (a, b, c) = (read(eight, 0), read(eight, 4), read(eight, 8));
            put(0, &reordered([blended(a, c, b), blended(b, a, c), blended(c, b, a)]));
        }
        for field in (0..FIELDS / 4).map(|quad| quad * 4) {
            let row = |row: usize| read(eight, row * FIELDS + field);
            put(field, &transposed([row(0), row(1), row(2), row(3)]));
        }
    }
}

/// The opposite of [`to_columns`].
#[target_feature(enable = "avx2")]
pub(super) fn to_rows<const FIELDS: usize>(
    columns: &[[f32; ROWS]; FIELDS],
    rows: &mut [[f32; FIELDS]; ROWS],
) {
    for first in (0..ROWS).step_by(8) {
        let eight = rows[first..first + 8].as_flattened_mut();
        prefetch_next_tile(eight);
        let column =
            |field: usize| cast::<[f32; 8], __m256>(columns[field].as_chunks().0[first / 8]);
        if FIELDS == 3 {
            let [x, y, z] = reordered([column(0), column(1), column(2)]);
            write(eight, 0, blended(x, y, z));
            write(eight, 4, blended(y, z, x));
            write(eight, 8, blended(z, x, y));
        }
        for field in (0..FIELDS / 4).map(|quad| quad * 4) {
            let four = [column(field), column(field + 1), column(field + 2), column(field + 3)];
            for (row, floats) in transposed(four).into_iter().enumerate() {
                write(eight, row * FIELDS + field, floats);
            }
        }
    }
}

/// Asks for the same rows of the next tile, which then arrive during the arithmetic on this one.
#[inline]
#[target_feature(enable = "avx2")]
fn prefetch_next_tile(eight: &[f32]) {
    let next = eight.as_ptr().wrapping_add(eight.len() / 8 * ROWS);
    for line in 0..eight.len().div_ceil(16) {
        _mm_prefetch::<_MM_HINT_T0>(next.wrapping_add(line * 16).cast());
    }
}

/// Gathers the top bits of each 32 flags.
#[target_feature(enable = "avx2")]
pub(super) fn pack(flags: &[[u8; 32]], words: &mut [u32]) {
    for (&flags, word) in flags.iter().zip(words) {
        *word = _mm256_movemask_epi8(cast(flags)).cast_unsigned();
    }
}
