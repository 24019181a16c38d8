//! Turning bits into a byte each, and back. A loop over bytes can be vectorised, and one over bits
//! cannot.

/// The value of a byte whose bit is set. The other seven bits are free for other uses.
pub(crate) const SET: u8 = 0x80;

/// The bytes of one word of bits.
pub(crate) type Bytes = [u8; 64];

/// Writes [`SET`] or 0 for each bit of each word, lowest first.
pub(crate) fn unpack(words: &[u64], out: &mut [std::mem::MaybeUninit<Bytes>]) {
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    #[expect(unsafe_code, reason = "calls a function compiled for a CPU feature")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the CPU has AVX2.
        return unsafe { avx2::unpack(words, out) };
    }
    for (word, bytes) in words.iter().zip(out) {
        bytes.write(bytemuck::cast(word.to_le_bytes().map(spread)));
    }
}

/// The reverse of [`unpack`]. Returns whether any byte had a bit other than [`SET`].
pub(crate) fn pack(bytes: &[Bytes], out: &mut [u64]) -> bool {
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    #[expect(unsafe_code, reason = "calls a function compiled for a CPU feature")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the CPU has AVX2.
        return unsafe { avx2::pack(bytes, out) };
    }
    for (bytes, word) in bytes.iter().zip(out) {
        *word = u64::from_le_bytes(bytemuck::cast::<_, [[u8; 8]; 8]>(*bytes).map(gather));
    }
    bytes.as_flattened().iter().fold(0, |all, byte| all | byte) & !SET != 0
}

/// Like [`pack`], but takes the lowest bit of each byte.
pub(crate) fn pack_lowest(bytes: &[Bytes], out: &mut [u64]) {
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    #[expect(unsafe_code, reason = "calls a function compiled for a CPU feature")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the CPU has AVX2.
        return unsafe { avx2::pack_lowest(bytes, out) };
    }
    for (bytes, word) in bytes.iter().zip(out) {
        pack(&[bytes.map(|byte| byte << 7)], std::slice::from_mut(word));
    }
}

/// One bit in each byte of a word: bit 0 in the first, and bit 7 in the last.
const DIAGONAL: u64 = 0x8040_2010_0804_0201;
const EACH_BYTE: u64 = u64::MAX / 0xff;
const EACH_SET: u64 = EACH_BYTE * SET as u64;

fn spread(bits: u8) -> [u8; 8] {
    // Each byte keeps its own bit, and the sum carries that bit to the top of the byte.
    let own = (u64::from(bits) * EACH_BYTE) & DIAGONAL;
    ((own + !EACH_SET) & EACH_SET).to_le_bytes()
}

fn gather(bytes: [u8; 8]) -> u8 {
    // The product has a shifted copy for each byte, and the eight bits meet in its top byte.
    let bits = (u64::from_le_bytes(bytes) & EACH_SET) >> 7;
    (bits.wrapping_mul(DIAGONAL.swap_bytes()) >> 56) as u8
}

#[cfg(all(target_arch = "x86_64", not(miri)))]
mod avx2 {
    use std::arch::x86_64::*;
    use std::mem::MaybeUninit;

    use super::{Bytes, DIAGONAL, EACH_BYTE, SET};

    #[target_feature(enable = "avx2")]
    pub(super) fn unpack(words: &[u64], out: &mut [MaybeUninit<Bytes>]) {
        let (each, diagonal) = (EACH_BYTE as i64, _mm256_set1_epi64x(DIAGONAL as i64));
        for (&word, bytes) in words.iter().zip(out) {
            // Each byte of one half of the word is copied to eight places, and each place tests one
            // of its bits.
            let half = |first: i64| {
                let [a, b, c, d] = [0, 1, 2, 3].map(|byte| (first + byte) * each);
                let copies = _mm256_shuffle_epi8(
                    _mm256_set1_epi64x(word as i64),
                    _mm256_setr_epi64x(a, b, c, d),
                );
                let is_set = _mm256_cmpeq_epi8(_mm256_and_si256(copies, diagonal), diagonal);
                _mm256_and_si256(is_set, _mm256_set1_epi8(SET as i8))
            };
            bytes.write(bytemuck::cast([half(0), half(4)]));
        }
    }

    #[target_feature(enable = "avx2")]
    pub(super) fn pack(bytes: &[Bytes], out: &mut [u64]) -> bool {
        let mut all = _mm256_setzero_si256();
        for (&bytes, word) in bytes.iter().zip(out) {
            let [low, high]: [__m256i; 2] = bytemuck::cast(bytes);
            let tops = |half| u64::from(_mm256_movemask_epi8(half) as u32);
            *word = tops(low) | tops(high) << 32;
            all = _mm256_or_si256(all, _mm256_or_si256(low, high));
        }
        _mm256_testz_si256(all, _mm256_set1_epi8(!SET as i8)) == 0
    }

    #[target_feature(enable = "avx2")]
    pub(super) fn pack_lowest(bytes: &[Bytes], out: &mut [u64]) {
        for (&bytes, word) in bytes.iter().zip(out) {
            let [low, high]: [__m256i; 2] = bytemuck::cast(bytes);
            let lowest = |half| u64::from(_mm256_movemask_epi8(_mm256_slli_epi16(half, 7)) as u32);
            *word = lowest(low) | lowest(high) << 32;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_portable_conversions_keep_every_bit_in_its_place() {
        for bits in 0..=u8::MAX {
            let bytes = std::array::from_fn(|bit| (bits >> bit & 1) * SET);
            assert_eq!(spread(bits), bytes);
            assert_eq!(gather(bytes.map(|byte| byte | !SET)), bits);
        }
    }
}
