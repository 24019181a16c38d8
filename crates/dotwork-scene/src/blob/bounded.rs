//! The writer that blobs are laid out with.

use std::io;

use rkyv::rancor::Source;
use rkyv::ser::{Positional, Writer};
use rkyv::util::AlignedVec;

/// Links are 32-bit offsets, and rkyv panics at one that does not fit. This leaves room for the
/// value that holds the link, whose links are worked out before it is written.
const MAX_BYTES: usize = 2_000_000_000;

/// Bytes that refuse to grow beyond what a blob's links can span.
#[derive(Debug, Default)]
pub struct Bounded(AlignedVec);

impl Bounded {
    pub(super) fn into_bytes(self) -> AlignedVec {
        self.0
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
        if bytes.len() > MAX_BYTES - self.0.len() {
            let message = format!("it is too large: the limit is {MAX_BYTES} bytes");
            return Err(E::new(io::Error::other(message)));
        }
        self.0.extend_from_slice(bytes);
        Ok(())
    }
}
