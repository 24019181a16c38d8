//! Hashing the parts of a large state separately, so that their hashes can be kept.

mod block;
mod stream;

use dotwork_math::Simd;

pub(crate) use self::stream::{PlainArray, Stream};
use crate::encoder::Encoder;
use crate::error::OpaqueField;

/// Hashes one part of a state after another, such as the columns of a world.
///
/// Like a [`StateHasher`](crate::StateHasher), it gives the same number on every platform, and for
/// all NaNs and both zeros. It is faster, and its numbers may change between releases, so do not
/// store them.
///
/// ```
/// use dotwork_describe::Digester;
///
/// let mut digester = Digester::default();
/// let heights = digester.digest(|out| out.values(&[0.0_f32, 1.5]))?;
/// assert_eq!(heights, digester.digest(|out| out.value(&(-0.0_f32, 1.5_f32)))?);
/// assert!(!heights.has_interior_mutability);
/// # Ok::<(), dotwork_describe::OpaqueField>(())
/// ```
#[derive(Debug)]
pub struct Digester(Encoder);

/// The hash of some values, from a [`Digester`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Digest {
    /// The hash.
    pub hash: u64,
    /// Whether one of the values [may change](crate::Describe::HAS_INTERIOR_MUTABILITY) without
    /// being borrowed mutably. If not, the hash holds until they are.
    pub has_interior_mutability: bool,
}

impl Digester {
    /// A digester that runs at the level of `simd`, which changes no hash. It reuses its memory from
    /// one part to the next.
    pub fn new(simd: Simd) -> Self {
        let mut out = Encoder::for_hashing();
        out.stream = Some(Box::new(Stream::new(simd)));
        Self(out)
    }

    /// The hash of what `write` encodes. It depends on the bytes alone, and not on how they are
    /// split among calls.
    ///
    /// # Errors
    /// If a field has no description.
    #[inline]
    pub fn digest(&mut self, write: impl FnOnce(&mut Encoder)) -> Result<Digest, OpaqueField> {
        self.restart();
        write(&mut self.0);
        self.finish()
    }

    fn restart(&mut self) {
        let out = &mut self.0;
        out.bytes.clear();
        out.stream.get_or_insert_default().restart();
        (out.opaque, out.has_interior_mutability) = (None, false);
    }

    fn finish(&mut self) -> Result<Digest, OpaqueField> {
        let out = &mut self.0;
        if let Some(field) = out.opaque.take() {
            return Err(*field);
        }
        let hash = out.stream.get_or_insert_default().finish(&mut out.bytes);
        Ok(Digest { hash, has_interior_mutability: out.has_interior_mutability })
    }
}

impl Default for Digester {
    fn default() -> Self {
        Self::new(Simd::auto())
    }
}
