//! Storing a number so that a vectorised loop does not turn the store into a masked one.
//!
//! Where a loop stores either a new value or the one that it just loaded from the same place, LLVM
//! emits a masked store. On AMD's CPUs that takes about ten cycles in AVX2, against one for a blend
//! and a plain store. Mixing the two values through a mask that LLVM cannot see hides the pattern,
//! and still lets it drop the store of a value that the loop never changes.

/// Writes `value` over the one at `place`.
///
/// # Safety
/// `place` must hold a value that the caller may write, and `all_bits` must be `u64::MAX`. No `T`
/// may have padding or a pointer in it.
#[inline(always)]
#[expect(unsafe_code, reason = "reads a number as its bits")]
pub(crate) unsafe fn overwrite_number<T>(place: *mut T, value: T, all_bits: u64) {
    macro_rules! as_bits {
        ($bits:ty) => {{
            let place = place.cast::<$bits>();
            let new: $bits = std::mem::transmute_copy(&std::mem::ManuallyDrop::new(value));
            *place = new & (*place | all_bits as $bits);
        }};
    }
    // SAFETY: the caller may write the place, and guarantees that both values are plain bits. The
    // integer has their size and alignment, and the bits that are stored are exactly those of `value`.
    unsafe {
        match (size_of::<T>(), align_of::<T>()) {
            (4, 4) => as_bits!(u32),
            (8, 8) => as_bits!(u64),
            _ => place.write(value),
        }
    }
}
