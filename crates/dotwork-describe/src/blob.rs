//! Shared data that travels beside the encoded bytes.

use std::any::Any;
use std::fmt;

/// Immutable data that many values refer to, such as a mesh.
///
/// A reference is encoded as an index into a table of `Arc<dyn BlobData>`, which the writer of a
/// file takes from [`Encoder::blobs`](crate::Encoder::blobs) and its reader gives to
/// [`Decoder::with_blobs`](crate::Decoder::with_blobs). Upcast to [`Any`] to get the real type.
pub trait BlobData: Any + Send + Sync {
    /// A hash of the contents, the same on every platform. It stands for the blob in state hashes
    /// and diffs, so compute it once and keep it.
    fn content_hash(&self) -> u64;
}

impl fmt::Debug for dyn BlobData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "blob:{:016x}", self.content_hash())
    }
}
