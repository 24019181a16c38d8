//! Values in their encoded form.

use std::sync::Arc;

use dotwork_describe::{BlobData, Decoder, EncodeError, Encoder};

/// Encoded values, with the blobs that they refer to.
#[derive(Clone, Debug, Default)]
pub struct Encoded {
    /// What an [`Encoder`] wrote.
    pub bytes: Vec<u8>,
    /// What the blob references in the bytes index.
    pub blobs: Vec<Arc<dyn BlobData>>,
}

impl Encoded {
    /// All that an encoder has collected.
    pub fn of(encoder: Encoder) -> Result<Self, EncodeError> {
        let blobs = encoder.blobs().to_vec();
        Ok(Self { bytes: encoder.finish()?, blobs })
    }

    /// A decoder at the start of the values.
    pub fn decoder(&self) -> Decoder<'_> {
        Decoder::new(&self.bytes).with_blobs(&self.blobs)
    }
}
