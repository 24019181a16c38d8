//! Sharing equal blobs.

use std::any::TypeId;
use std::collections::HashMap;
use std::sync::{Arc, Weak};

use super::content::BlobContent;
use super::error::BlobError;
use super::handle::Blob;
use super::raw::RawBlob;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Key {
    Contents(u64),
    Custom(TypeId, u64),
}

/// Hands out one blob for equal contents, or for one custom hash.
///
/// It keeps no blob alive: one that nothing refers to is released, and built anew if asked for.
///
/// ```
/// # use dotwork_assets::*;
/// #[blob]
/// struct Table { steps: Vec<u32> }
///
/// let mut store = BlobStore::new();
/// let table = store.insert(&Table { steps: vec![1, 2] })?;
/// assert_eq!(store.insert(&Table { steps: vec![1, 2] })?, table);
///
/// // A hash of the inputs can save the work of building.
/// assert!(store.get::<Table>(7).is_none());
/// let slow = store.insert_with_hash(7, &Table { steps: (0..7).collect() })?;
/// assert_eq!(store.get(7), Some(slow));
/// # Ok::<(), BlobError>(())
/// ```
#[derive(Debug, Default)]
pub struct BlobStore {
    /// No order comes from it.
    blobs: HashMap<Key, Weak<RawBlob>>,
}

impl BlobStore {
    /// An empty store.
    pub fn new() -> Self {
        Self::default()
    }

    /// A blob of `value`: the one in use that has the same contents, or else a new one.
    ///
    /// # Errors
    /// If the value is beyond a blob's limits of size or depth.
    pub fn insert<T: BlobContent>(&mut self, value: &T) -> Result<Blob<T>, BlobError> {
        Blob::new(value).map(|blob| self.share(blob))
    }

    /// The blob in use that has the contents of `blob`, or else `blob`, which is remembered.
    pub fn share<T: BlobContent>(&mut self, blob: Blob<T>) -> Blob<T> {
        let key = Key::Contents(blob.content_hash());
        match self.find::<T>(key) {
            Some(known) if known.as_bytes() == blob.as_bytes() => known,
            _ => self.remember(key, blob),
        }
    }

    /// The blob of this type that was inserted with `hash`, if it is still in use.
    pub fn get<T: BlobContent>(&self, hash: u64) -> Option<Blob<T>> {
        self.find(Key::Custom(TypeId::of::<T>(), hash))
    }

    /// What [`get`](Self::get) finds, or else a blob of `value`, which it will find from now on.
    ///
    /// # Errors
    /// If the value is beyond a blob's limits of size or depth.
    pub fn insert_with_hash<T: BlobContent>(
        &mut self,
        hash: u64,
        value: &T,
    ) -> Result<Blob<T>, BlobError> {
        if let Some(known) = self.get(hash) {
            return Ok(known);
        }
        Ok(self.share_with_hash(hash, Blob::new(value)?))
    }

    /// What [`share`](Self::share) gives, which [`get`](Self::get) will find from now on.
    pub(crate) fn share_with_hash<T: BlobContent>(&mut self, hash: u64, blob: Blob<T>) -> Blob<T> {
        let blob = self.share(blob);
        self.remember(Key::Custom(TypeId::of::<T>(), hash), blob)
    }

    /// How many of its blobs are still in use.
    pub fn live_count(&self) -> usize {
        let distinct = self.blobs.iter().filter(|(key, _)| matches!(key, Key::Contents(_)));
        distinct.filter(|(_, blob)| blob.strong_count() > 0).count()
    }

    fn find<T: BlobContent>(&self, key: Key) -> Option<Blob<T>> {
        Blob::from_raw(self.blobs.get(&key)?.upgrade()?).ok()
    }

    fn remember<T>(&mut self, key: Key, blob: Blob<T>) -> Blob<T> {
        if self.blobs.len() == self.blobs.capacity() {
            self.blobs.retain(|_, blob| blob.strong_count() > 0);
            self.blobs.reserve(self.blobs.len());
        }
        self.blobs.insert(key, Arc::downgrade(blob.raw()));
        blob
    }
}
