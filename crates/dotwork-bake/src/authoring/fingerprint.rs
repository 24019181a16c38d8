//! Content hashes that are the same on every platform and in every run.

use std::fmt;

use dotwork_describe::{Shape, Value};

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

    pub(crate) fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(bytes)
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

    /// Adds a value. Unlike a state hash, it tells -0 from 0, because a baker can.
    pub(crate) fn value(&mut self, value: &Value) -> &mut Self {
        match value {
            Value::Bool(flag) => self.bytes(&[0, u8::from(*flag)]),
            Value::F32(number) => self.bytes(&[1]).bytes(&number.to_le_bytes()),
            Value::F64(number) => self.bytes(&[2]).bytes(&number.to_le_bytes()),
            Value::String(text) => self.bytes(&[3]).text(text),
            Value::Option(None) => self.bytes(&[4]),
            Value::Option(Some(inner)) => self.bytes(&[5]).value(inner),
            Value::List(items) | Value::Tuple(items) => {
                items.iter().fold(self.bytes(&[6]).count(items.len()), Self::value)
            }
            Value::Map(entries) => {
                let start = self.bytes(&[7]).count(entries.len());
                entries.iter().fold(start, |digest, (key, value)| digest.value(key).value(value))
            }
            Value::Struct(record) | Value::Variant(record) => {
                let start = self.bytes(&[8]).text(&record.name).count(record.fields.len());
                record.fields.iter().fold(start, |to, (name, value)| to.text(name).value(value))
            }
            other => match other.as_integer() {
                Some(number) => self.bytes(&[9]).bytes(&number.to_le_bytes()),
                None => self.bytes(&[10]).text(&other.to_string()),
            },
        }
    }

    /// Adds what decides the value that a given text is read as: names, types and defaults.
    pub(crate) fn shape(&mut self, shape: &Shape) -> &mut Self {
        self.bytes(&shape.fingerprint().to_le_bytes()).defaults(shape)
    }

    fn defaults(&mut self, shape: &Shape) -> &mut Self {
        for field in shape.records().iter().flat_map(|record| &record.fields) {
            self.value(&Value::Option(field.default_value().map(Box::new)));
        }
        shape.parts().fold(self, Self::defaults)
    }

    pub(crate) fn finish(&self) -> Fingerprint {
        Fingerprint::of(&self.0)
    }
}
