//! The blobs of a file, which saves and baked scenes store in the same way.

use std::collections::HashMap;
use std::sync::Arc;

use dotwork_describe::{BlobData, Describe};

use super::layout::BlobType;
use super::raw::RawBlob;

/// Numbers the distinct blobs of a file that is being written, in the order of their first use.
#[derive(Debug, Default)]
pub struct BlobTable {
    blobs: Vec<Arc<RawBlob>>,
    /// Indices into `blobs`. This map is never iterated.
    by_hash: HashMap<u64, Vec<u32>>,
}

impl BlobTable {
    /// The index of the blob with the contents of `blob`, which is added if there is none.
    pub fn insert(&mut self, blob: Arc<RawBlob>) -> u32 {
        let candidates = self.by_hash.entry(blob.content_hash()).or_default();
        let equal = candidates.iter().find(|&&at| self.blobs[at as usize].has_contents_of(&blob));
        equal.copied().unwrap_or_else(|| {
            candidates.push(self.blobs.len() as u32);
            self.blobs.push(blob);
            self.blobs.len() as u32 - 1
        })
    }

    /// The blobs, by index.
    pub fn blobs(&self) -> &[Arc<RawBlob>] {
        &self.blobs
    }

    /// Their types, to be stored beside them.
    pub fn types(&self) -> BlobTypes {
        let mut distinct: Vec<Arc<BlobType>> = Vec::new();
        let indices = self.blobs.iter().map(|blob| {
            let own = blob.stored_type()?;
            let known = distinct.iter().position(|other| Arc::ptr_eq(other, own) || other == own);
            Some(known.unwrap_or_else(|| {
                distinct.push(own.clone());
                distinct.len() - 1
            }) as u32)
        });
        BlobTypes { indices: indices.collect(), distinct }
    }
}

/// The record in a file that says how to read each of its blobs. The default knows none of them.
#[derive(Describe, Clone, Debug, Default)]
pub struct BlobTypes {
    distinct: Vec<Arc<BlobType>>,
    /// For each blob, an index into `distinct`.
    indices: Vec<Option<u32>>,
}

impl BlobTypes {
    /// The file's blob at `index`, from its fingerprint and its bytes.
    pub fn blob(&self, index: usize, fingerprint: u64, bytes: &[u8]) -> RawBlob {
        let of = self.indices.get(index).and_then(|&at| self.distinct.get(at? as usize));
        RawBlob::copy(fingerprint, of.cloned(), bytes)
    }
}
