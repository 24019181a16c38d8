//! Writing values as bytes. The format is set out in the crate's documentation.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use crate::blob::BlobData;
use crate::describe::{Describe, MAX_DEPTH};
use crate::digest::{PlainArray, Stream};
use crate::error::{EncodeError, OpaqueField};
use crate::path;

/// Columns are worked through in pieces of this many bytes, which stay in the first-level cache.
pub(crate) const BLOCK_BYTES: usize = 8 * 1024;

/// A value with an encoding of up to this many bytes is put together on the stack.
const SMALL_BYTES: usize = 64;

/// A digester hashes an array of plain values in place if it has at least this many bytes.
const LARGE_BYTES: usize = 256;

/// Collects encoded values.
///
/// No write can fail. The encoder remembers the first thing that it could not write, and
/// [`finish`](Self::finish) reports it.
#[derive(Debug, Default)]
pub struct Encoder {
    pub(crate) bytes: Vec<u8>,
    pub(crate) opaque: Option<Box<OpaqueField>>,
    /// The bytes only feed a hash: floats are made canonical, and a blob is its content hash.
    hashing: bool,
    /// Only in a [`Digester`](crate::Digester), whose `bytes` are those that follow these.
    pub(crate) stream: Option<Box<Stream>>,
    /// Whether a type that was given to `value` or `values` may have interior mutability.
    pub(crate) has_interior_mutability: bool,
    depth: u32,
    pub(crate) too_deep: bool,
    blobs: Vec<Arc<dyn BlobData>>,
    /// Indices into `blobs`, by address. It is never iterated.
    blob_indices: HashMap<usize, u64>,
}

impl Encoder {
    /// An empty encoder.
    pub fn new() -> Self {
        Self::default()
    }

    pub(crate) fn for_hashing() -> Self {
        Self { hashing: true, ..Self::default() }
    }

    /// Whether the bytes only feed a hash. A type may then leave out what differs between machines.
    #[inline]
    pub fn is_hashing(&self) -> bool {
        self.hashing
    }

    /// How many bytes have been written.
    #[inline]
    pub fn position(&self) -> usize {
        self.stream.as_ref().map_or(0, |stream| stream.len) + self.bytes.len()
    }

    /// Writes bytes as they are, with no length.
    #[inline]
    pub fn write(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    /// Writes a value, as its [`encode`](Describe::encode) does, and notes whether it
    /// [has interior mutability](Describe::HAS_INTERIOR_MUTABILITY). Use it for the contents of a
    /// box or collection.
    #[inline]
    pub fn value<T: Describe>(&mut self, value: &T) {
        self.has_interior_mutability |= T::HAS_INTERIOR_MUTABILITY;
        if const { matches!(T::FIXED_SIZE, Some(9..=SMALL_BYTES)) } {
            // One write for all its fields is faster than one for each.
            let bytes = &mut [0; SMALL_BYTES][..T::FIXED_SIZE.unwrap_or(0)];
            match self.hashing {
                true => value.write_fixed::<true>(bytes),
                false => value.write_fixed::<false>(bytes),
            }
            self.write(bytes);
        } else {
            value.encode(self);
        }
    }

    /// Writes a column: the same bytes as encoding each value in turn, with no length. Types made
    /// of numbers and other fixed-size fields go at close to the speed of a copy.
    pub fn values<T: Describe>(&mut self, values: &[T]) {
        self.has_interior_mutability |= T::HAS_INTERIOR_MUTABILITY;
        // Constant conditions, so that only one way is compiled for each type.
        if const { T::FIXED_SIZE.is_none() } {
            for value in values {
                value.encode(self);
            }
        } else if const { matches!(T::FIXED_SIZE, Some(1..)) } {
            if !self.hashing {
                self.fixed_values::<T, false>(values);
            } else if size_of_val(values) < LARGE_BYTES || !self.plain_values(values) {
                self.fixed_values::<T, true>(values);
            }
        }
    }

    fn fixed_values<T: Describe, const HASHING: bool>(&mut self, values: &[T]) {
        let size = T::FIXED_SIZE.unwrap_or(1);
        if self.stream.is_none() {
            self.bytes.reserve(values.len() * size);
        }
        for block in values.chunks(BLOCK_BYTES.div_ceil(size)) {
            if HASHING && let Some(stream) = &mut self.stream {
                stream.drain(&mut self.bytes);
            }
            let start = self.bytes.len();
            self.bytes.resize(start + block.len() * size, 0);
            write_block::<T, HASHING>(block, &mut self.bytes[start..]);
        }
    }

    /// Takes a digester's short cut for plain types, and says whether there was one.
    fn plain_values<T: Describe>(&mut self, values: &[T]) -> bool {
        let (Some(plain), Some(stream)) = (T::PLAIN, &mut self.stream) else { return false };
        let array = PlainArray {
            count: values.len(),
            floats: plain.floats(),
            start: values.as_ptr().cast(),
            encoding: plain.encoding(values),
            write: &|range, out| write_block::<T, false>(&values[range], out),
        };
        stream.add(&mut self.bytes, &array)
    }

    /// Writes a reference to a blob, which [`Shape::Blob`](crate::Shape::Blob) describes.
    pub fn blob(&mut self, blob: &Arc<dyn BlobData>) {
        if self.hashing {
            return blob.content_hash().encode(self);
        }
        let index = *self.blob_indices.entry(Arc::as_ptr(blob).addr()).or_insert_with(|| {
            self.blobs.push(Arc::clone(blob));
            self.blobs.len() as u64 - 1
        });
        index.encode(self);
    }

    /// The blobs referred to so far, each once, in the order of their first use.
    pub fn blobs(&self) -> &[Arc<dyn BlobData>] {
        &self.blobs
    }

    /// The bytes.
    ///
    /// # Errors
    /// If a field was opaque, or a value was nested too deeply.
    pub fn finish(self) -> Result<Vec<u8>, EncodeError> {
        match self.opaque {
            Some(field) => Err(EncodeError::Opaque(*field)),
            None if self.too_deep => Err(EncodeError::TooDeep),
            None => Ok(self.bytes),
        }
    }

    #[inline]
    pub(crate) fn text(&mut self, text: &str) {
        text.len().encode(self);
        self.write(text.as_bytes());
    }

    /// Writes which of an enum's `count` variants follows.
    #[inline]
    pub fn variant(&mut self, index: u32, count: usize) {
        self.write(&index.to_le_bytes()[..crate::derive_support::tag_size(count)]);
    }

    /// Writes a field of `Owner` with `write`. If the first opaque value lies in it, the error of
    /// [`finish`](Self::finish) names the field.
    #[inline]
    pub fn field<Owner: Describe>(&mut self, name: &str, write: impl FnOnce(&mut Self)) {
        let clean = self.opaque.is_none();
        write(self);
        if clean && self.opaque.is_some() {
            self.name_opaque(Owner::stable_name(), name);
        }
    }

    #[cold]
    fn name_opaque(&mut self, owner: Cow<'static, str>, name: &str) {
        if let Some(field) = &mut self.opaque {
            field.owner = owner.into_owned();
            path::prepend(&mut field.path, name);
        }
    }

    pub(crate) fn meet_opaque(&mut self, field_type: fn() -> String) {
        self.opaque.get_or_insert_with(|| {
            let (owner, path) = Default::default();
            Box::new(OpaqueField { owner, path, field_type: field_type() })
        });
    }

    /// Writes the contents of a box or collection.
    #[inline]
    pub fn nested(&mut self, write: impl FnOnce(&mut Self)) {
        if self.depth >= MAX_DEPTH && !self.hashing {
            self.too_deep = true;
            return;
        }
        self.depth += 1;
        write(self);
        self.depth -= 1;
    }

    /// Writes one element of a collection. Each takes at least a byte, so that a reader can check
    /// any length against the size of its input.
    #[inline]
    pub(crate) fn element<R>(&mut self, write: impl FnOnce(&mut Self) -> R) -> R {
        let start = self.position();
        let result = write(self);
        if self.position() == start {
            self.bytes.push(0);
        }
        result
    }

    /// Writes a length and the elements.
    pub fn collection<I: ExactSizeIterator>(
        &mut self,
        items: I,
        mut write: impl FnMut(I::Item, &mut Self),
    ) {
        items.len().encode(self);
        self.nested(|out| items.for_each(|item| out.element(|out| write(item, out))));
    }

    /// Writes the elements of `parts`, one after another, as a `Vec` of them all would be written.
    pub fn list<T: Describe>(&mut self, parts: &[&[T]]) {
        parts.iter().map(|part| part.len()).sum::<usize>().encode(self);
        self.nested(|out| {
            for part in parts {
                if const { matches!(T::FIXED_SIZE, Some(1..)) } {
                    out.values(part);
                } else {
                    part.iter().for_each(|value| out.element(|out| out.value(value)));
                }
            }
        });
    }
}

/// A function of its own, so that the optimiser knows that the slices do not overlap.
#[inline(never)]
fn write_block<T: Describe, const HASHING: bool>(values: &[T], out: &mut [u8]) {
    for (value, out) in values.iter().zip(out.chunks_exact_mut(T::FIXED_SIZE.unwrap_or(1))) {
        value.write_fixed::<HASHING>(out);
    }
}
