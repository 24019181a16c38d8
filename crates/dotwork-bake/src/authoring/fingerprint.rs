//! Content hashes that are the same on every platform and in every run.

use std::fmt;

/// A hash of some content. Equal content gives equal fingerprints, however it was spelled.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Fingerprint([u8; 16]);

impl Fingerprint {
    /// The fingerprint of raw bytes, such as a file's.
    pub fn of(bytes: &[u8]) -> Self {
        Self(twox_hash::XxHash3_128::oneshot(bytes).to_le_bytes())
    }

    /// The hash itself.
    pub fn to_bytes(self) -> [u8; 16] {
        self.0
    }

    pub(crate) fn short(self) -> u64 {
        u128::from_le_bytes(self.0) as u64
    }
}

impl fmt::Debug for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_le_bytes(self.0))
    }
}

/// Gathers the parts of something to fingerprint.
pub(crate) struct Digest(Vec<u8>);

impl Digest {
    pub(crate) fn new() -> Self {
        Self(Vec::with_capacity(128))
    }

    /// Adds a part whose length its position implies.
    pub(crate) fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    pub(crate) fn count(&mut self, count: usize) -> &mut Self {
        self.bytes(&(count as u64).to_le_bytes())
    }

    pub(crate) fn text(&mut self, text: &str) -> &mut Self {
        self.count(text.len()).bytes(text.as_bytes())
    }

    pub(crate) fn floats(&mut self, floats: &[f32]) -> &mut Self {
        self.count(floats.len());
        self.0.extend(floats.iter().flat_map(|float| float.to_le_bytes()));
        self
    }

    pub(crate) fn part(&mut self, part: Option<Fingerprint>) -> &mut Self {
        match part {
            Some(part) => self.bytes(&[1]).bytes(&part.0),
            None => self.bytes(&[0]),
        }
    }

    pub(crate) fn finish(&self) -> Fingerprint {
        Fingerprint::of(&self.0)
    }
}
