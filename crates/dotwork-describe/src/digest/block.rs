//! The hash of one block of bytes, some of which are floats.
//!
//! It is the NH hash, which is also the inner loop of XXH3: mix each word with a key for its
//! position, multiply its halves, and add up the products. It is written out here so that it can
//! make floats canonical as it reads them. A pass of its own for that takes as long again.

use dotwork_math::Simd;

use crate::impls::canonical_f32;

pub(super) const BLOCK: usize = 2048;

pub(super) type Block = [u8; BLOCK];

/// Marks a float in a mask, which has four bytes for every four of the data. Others are zero.
pub(super) const FLOAT: [u8; 4] = [0xff; 4];

/// The mask of a block that is canonical already.
pub(super) static NO_FLOATS: Block = [0; BLOCK];

/// Arbitrary numbers, one for each word of a block.
static KEYS: [u64; BLOCK / 8] = {
    let (mut keys, mut index) = ([0; BLOCK / 8], 0);
    while index < keys.len() {
        keys[index] = mix((index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        index += 1;
    }
    keys
};

/// The last step of the generator SplitMix64, which maps numbers one to one and scatters them.
const fn mix(mut number: u64) -> u64 {
    number = (number ^ number >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    number = (number ^ number >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    number ^ number >> 31
}

/// The hash that `block` has after [`make_canonical`], when it follows the hash `earlier`.
/// Meanwhile the CPU may load the block at `next`, which need not be a valid address.
#[inline]
#[allow(unsafe_code, unused_variables, reason = "has a loop for AVX2, on x86-64 only")]
pub(super) fn hash(earlier: u64, block: &Block, mask: &Block, next: *const u8, simd: Simd) -> u64 {
    let sum = match simd.level() {
        #[cfg(target_arch = "x86_64")]
        level if level >= dotwork_math::SimdLevel::Avx2 => {
            // SAFETY: a `Simd` only names levels that the CPU has, and each includes those below.
            unsafe { sum_with_avx2(block, mask, next) }
        }
        _ => sum(block, mask),
    };
    mix(earlier ^ sum)
}

/// Makes each float that `mask` marks canonical.
pub(super) fn make_canonical(bytes: &mut [u8], mask: &Block) {
    for (word, &mark) in bytes.as_chunks_mut().0.iter_mut().zip(mask.as_chunks().0) {
        let (bits, mark) = (u32::from_le_bytes(*word), u32::from_le_bytes(mark));
        *word = (bits & !mark | canonical_f32(f32::from_bits(bits & mark))).to_le_bytes();
    }
}

fn sum(block: &Block, mask: &Block) -> u64 {
    let mut copy = *block;
    make_canonical(&mut copy, mask);
    copy.as_chunks().0.iter().zip(&KEYS).fold(0, |sum, (&word, key)| {
        let keyed = u64::from_le_bytes(word) ^ key;
        sum.wrapping_add((keyed & 0xffff_ffff) * (keyed >> 32))
    })
}

/// [`sum`] in one pass. The optimiser cannot make this loop, whose lanes change width halfway.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[expect(unsafe_code, reason = "moves bytes into and out of vectors")]
fn sum_with_avx2(block: &Block, mask: &Block, next: *const u8) -> u64 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    let (words, marks, keys) = (block.as_chunks().0, mask.as_chunks().0, KEYS.as_chunks().0);
    let mut sums = _mm256_setzero_si256();
    for line in 0..BLOCK / 64 {
        _mm_prefetch::<_MM_HINT_T0>(next.wrapping_add(line * 64).cast());
        for at in [2 * line, 2 * line + 1] {
            // SAFETY: each is 32 initialised bytes, and any bits are a valid vector.
            let (word, mark, key) = unsafe {
                (
                    transmute::<[u8; 32], __m256>(words[at]),
                    transmute::<[u8; 32], __m256>(marks[at]),
                    transmute::<[u64; 4], __m256i>(keys[at]),
                )
            };
            let is_nan = _mm256_cmp_ps::<_CMP_UNORD_Q>(word, word);
            let float = _mm256_or_ps(_mm256_add_ps(word, _mm256_setzero_ps()), is_nan);
            let keyed =
                _mm256_xor_si256(_mm256_castps_si256(_mm256_blendv_ps(word, float, mark)), key);
            sums = _mm256_add_epi64(sums, _mm256_mul_epu32(keyed, _mm256_srli_epi64::<32>(keyed)));
        }
    }
    // SAFETY: any 32 bytes are four valid numbers.
    unsafe { transmute::<__m256i, [u64; 4]>(sums) }.into_iter().fold(0, u64::wrapping_add)
}
