//! The writer that blobs are laid out with.

use std::io;

use rkyv::rancor::{BoxedError, Source};
use rkyv::ser::{Positional, Writer};
use rkyv::util::AlignedVec;

use super::content::BlobContent;
use super::error::BlobError;

/// Links are 32-bit offsets, and rkyv panics at one that does not fit. This leaves room for the
/// value that holds the link, whose links are worked out before it is written.
const MAX_BYTES: usize = 2_000_000_000;

/// Bytes that refuse to grow beyond what a blob's links can span.
#[derive(Debug)]
pub struct Bounded(AlignedVec);

impl Bounded {
    /// The block of `value`.
    pub(super) fn lay_out<T: BlobContent>(value: &T) -> Result<AlignedVec, BlobError> {
        let written = rkyv::api::high::to_bytes_in::<_, BoxedError>(value, Self(AlignedVec::new()));
        Ok(written.map_err(BlobError::invalid::<T>)?.0)
    }
}

impl Positional for Bounded {
    fn pos(&self) -> usize {
        self.0.len()
    }
}

impl<E: Source> Writer<E> for Bounded {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> Result<(), E> {
        if bytes.len() > MAX_BYTES - self.pos() {
            let message = format!("it is too large: the limit is {MAX_BYTES} bytes");
            return Err(E::new(io::Error::other(message)));
        }
        self.0.extend_from_slice(bytes);
        Ok(())
    }
}
