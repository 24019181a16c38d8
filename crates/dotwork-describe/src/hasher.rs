//! The state hash: XXH3 over the encoded bytes.

use std::fmt;
use std::hash::Hasher as _;

use twox_hash::XxHash3_64;

use crate::describe::Describe;
use crate::encoder::{BLOCK_BYTES, Encoder};
use crate::error::OpaqueField;

/// A 64-bit hash of values that is the same on every platform.
///
/// It hides the differences that CPUs are free to make: all NaNs hash alike, and so do the two
/// zeros. It depends on the sequence of values, not on how they are split among calls. It detects
/// accidents, and is no defence against forgery.
///
/// ```
/// use dotwork_describe::StateHasher;
///
/// let (mut whole, mut parts) = (StateHasher::new(), StateHasher::new());
/// whole.values(&[1.5, f32::NAN]);
/// parts.value(&1.5_f32);
/// parts.value(&-f32::NAN);
/// assert_eq!(whole.finish(), parts.finish());
/// assert!(whole.opaque().is_none());
/// ```
pub struct StateHasher {
    hasher: XxHash3_64,
    /// Bytes that `hasher` has yet to see. It is fastest on long runs.
    pending: Encoder,
}

impl StateHasher {
    /// A hasher that has seen nothing.
    pub fn new() -> Self {
        Self { hasher: XxHash3_64::new(), pending: Encoder::for_hashing() }
    }

    /// Adds bytes as they are, with no length.
    #[inline]
    pub fn write(&mut self, bytes: &[u8]) {
        if bytes.len() >= BLOCK_BYTES {
            self.flush();
            self.hasher.write(bytes);
        } else {
            self.pending.write(bytes);
            self.flush_if_full();
        }
    }

    /// Adds a number.
    #[inline]
    pub fn write_u64(&mut self, number: u64) {
        self.value(&number);
    }

    /// Adds a value.
    #[inline]
    pub fn value<T: Describe>(&mut self, value: &T) {
        value.encode(&mut self.pending);
        self.flush_if_full();
    }

    /// Adds each value, but not their number. For plain types it is much faster than a loop.
    pub fn values<T: Describe>(&mut self, values: &[T]) {
        let size = T::FIXED_SIZE.unwrap_or(size_of::<T>()).max(1);
        for block in values.chunks(BLOCK_BYTES.div_ceil(size)) {
            self.pending.values(block);
            self.flush_if_full();
        }
    }

    /// The hash of everything so far. Opaque fields add nothing to it: see [`Self::opaque`].
    pub fn finish(&self) -> u64 {
        let mut hasher = self.hasher.clone();
        hasher.write(&self.pending.bytes);
        hasher.finish()
    }

    /// The first field that the hasher could not see into.
    pub fn opaque(&self) -> Option<&OpaqueField> {
        self.pending.opaque.as_deref()
    }

    #[inline]
    fn flush_if_full(&mut self) {
        if self.pending.position() >= BLOCK_BYTES {
            self.flush();
        }
    }

    fn flush(&mut self) {
        self.hasher.write(&self.pending.bytes);
        self.pending.bytes.clear();
    }
}

impl Default for StateHasher {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for StateHasher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "StateHasher({:016x})", self.finish())
    }
}
