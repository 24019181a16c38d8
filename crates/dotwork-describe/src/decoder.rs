//! Reading values from bytes that may be corrupt.

use std::sync::Arc;

use crate::blob::BlobData;
use crate::derive_support::tag_size;
use crate::describe::{Describe, MAX_DEPTH};
use crate::encoder::BLOCK_BYTES;
use crate::error::{DecodeError, DecodeErrorKind};

/// Reads encoded values in order, and checks all that it reads.
///
/// After an error, its position is unspecified.
#[derive(Clone, Debug)]
pub struct Decoder<'a> {
    rest: &'a [u8],
    total: usize,
    depth: u32,
    blobs: &'a [Arc<dyn BlobData>],
}

impl<'a> Decoder<'a> {
    /// A decoder at the start of `bytes`.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, total: bytes.len(), depth: 0, blobs: &[] }
    }

    /// Supplies the table that blob references point into.
    #[must_use]
    pub fn with_blobs(self, blobs: &'a [Arc<dyn BlobData>]) -> Self {
        Self { blobs, ..self }
    }

    /// How many bytes have been read.
    #[inline]
    pub fn position(&self) -> usize {
        self.total - self.rest.len()
    }

    /// How many bytes are left.
    #[inline]
    pub fn remaining(&self) -> usize {
        self.rest.len()
    }

    /// The next `len` bytes, as they are.
    ///
    /// # Errors
    /// If fewer are left.
    #[inline]
    pub fn read(&mut self, len: usize) -> Result<&'a [u8], DecodeError> {
        self.rest.split_off(..len).ok_or_else(|| self.error(DecodeErrorKind::UnexpectedEnd))
    }

    /// Reads a column of `count` values, as [`Encoder::values`](crate::Encoder::values) wrote it.
    ///
    /// Memory grows only as values are read, whatever `count` is. But a type with no described
    /// fields takes no bytes, so for those the caller must bound a count that comes from a file.
    ///
    /// # Errors
    /// If the bytes are not that many values.
    pub fn values<T: Describe>(&mut self, count: usize) -> Result<Vec<T>, DecodeError> {
        if const { matches!(T::FIXED_SIZE, Some(1..)) }
            && let Some(values) = self.fixed_values(count)
        {
            return Ok(values);
        }
        let mut values = cautious_vec(count);
        for index in 0..count {
            values.push(T::decode(self).map_err(|error| error.in_element(index))?);
        }
        Ok(values)
    }

    /// Reads a column of a fixed-size type quickly. If it returns `None`, it has consumed nothing.
    fn fixed_values<T: Describe>(&mut self, count: usize) -> Option<Vec<T>> {
        let size = T::FIXED_SIZE.filter(|&size| size > 0)?;
        let (bytes, rest) = self.rest.split_at_checked(count.checked_mul(size)?)?;
        let mut values = Vec::with_capacity(count);
        for block in bytes.chunks(BLOCK_BYTES.div_ceil(size) * size) {
            // Checking first leaves the second loop with no exit, so both vectorise. For types
            // whose every bit pattern is valid, the check compiles to nothing.
            let rows = block.chunks_exact(size);
            if !rows.clone().fold(true, |valid, row| valid & T::read_fixed(row).is_some()) {
                return None;
            }
            values.extend(rows.map(|row| T::read_fixed(row).expect("the row was just checked")));
        }
        self.rest = rest;
        Some(values)
    }

    /// Reads what [`Encoder::blob`](crate::Encoder::blob) wrote.
    ///
    /// # Errors
    /// If the data ends, or the table has no such blob.
    pub fn blob(&mut self) -> Result<Arc<dyn BlobData>, DecodeError> {
        let start = self.position();
        let index = usize::decode(self)?;
        self.blobs.get(index).cloned().ok_or_else(|| {
            let count = self.blobs.len();
            DecodeError::invalid(format_args!("there is no blob {index} among {count}"), start)
        })
    }

    /// Checks that all of the input was read.
    ///
    /// # Errors
    /// If any is left.
    pub fn finish(self) -> Result<(), DecodeError> {
        match self.rest.len() {
            0 => Ok(()),
            count => Err(self.error(DecodeErrorKind::TrailingBytes(count))),
        }
    }

    #[inline]
    pub(crate) fn error(&self, kind: DecodeErrorKind) -> DecodeError {
        DecodeError::new(kind, self.position())
    }

    /// Reads a type that has a `FIXED_SIZE`, and that `expected` names, such as "a bool".
    #[inline]
    pub(crate) fn fixed<T: Describe>(&mut self, expected: &str) -> Result<T, DecodeError> {
        let start = self.position();
        let bytes = self.read(T::FIXED_SIZE.unwrap_or(0))?;
        T::read_fixed(bytes).ok_or_else(|| {
            DecodeError::invalid(format_args!("{bytes:02x?} is not {expected}"), start)
        })
    }

    /// Reads the length of something whose elements take at least a byte each.
    #[inline]
    pub(crate) fn length(&mut self) -> Result<usize, DecodeError> {
        let start = self.position();
        let len = u64::decode(self)?;
        usize::try_from(len)
            .ok()
            .filter(|&len| len <= self.rest.len())
            .ok_or_else(|| DecodeError::new(DecodeErrorKind::Length(len), start))
    }

    pub(crate) fn text(&mut self) -> Result<&'a str, DecodeError> {
        let start = self.position();
        let len = self.length()?;
        str::from_utf8(self.read(len)?)
            .map_err(|_| DecodeError::invalid("the text is not UTF-8", start))
    }

    /// Reads which of an enum's `count` variants follows. The result is below `count`.
    ///
    /// # Errors
    /// If the data ends, or names no variant.
    #[inline]
    pub fn variant(&mut self, count: usize) -> Result<usize, DecodeError> {
        let start = self.position();
        let index = crate::derive_support::read_tag(self.read(tag_size(count))?);
        if index < count {
            return Ok(index);
        }
        Err(DecodeError::invalid(format_args!("there is no variant {index} among {count}"), start))
    }

    /// Reads a field, and names it in any error.
    ///
    /// # Errors
    /// Those of `read`.
    #[inline]
    pub fn field<T>(
        &mut self,
        name: &str,
        read: impl FnOnce(&mut Self) -> Result<T, DecodeError>,
    ) -> Result<T, DecodeError> {
        read(self).map_err(|error| error.in_field(name))
    }

    /// Reads the contents of a box or collection.
    #[inline]
    pub(crate) fn nested<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, DecodeError>,
    ) -> Result<T, DecodeError> {
        if self.depth >= MAX_DEPTH {
            return Err(self.error(DecodeErrorKind::TooDeep));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Reads a length, and calls `read` for each element.
    pub(crate) fn collection(
        &mut self,
        read: impl FnMut(&mut Self) -> Result<(), DecodeError>,
    ) -> Result<(), DecodeError> {
        let len = self.length()?;
        self.nested(|input| input.elements(len, read))
    }

    /// Calls `read` for each element, and consumes the byte that stands for an empty one.
    pub(crate) fn elements(
        &mut self,
        len: usize,
        mut read: impl FnMut(&mut Self) -> Result<(), DecodeError>,
    ) -> Result<(), DecodeError> {
        for index in 0..len {
            let start = self.position();
            read(self).map_err(|error| error.in_element(index))?;
            if self.position() == start && self.read(1)? != [0] {
                let error = DecodeError::invalid("an empty element must be a zero byte", start);
                return Err(error.in_element(index));
            }
        }
        Ok(())
    }

    pub(crate) fn list<T: Describe>(&mut self) -> Result<Vec<T>, DecodeError> {
        let len = self.length()?;
        self.nested(|input| {
            if const { matches!(T::FIXED_SIZE, Some(1..)) } {
                return input.values(len);
            }
            let mut values = cautious_vec(len);
            input.elements(len, |input| T::decode(input).map(|value| values.push(value)))?;
            Ok(values)
        })
    }
}

/// Room for `count` values, up to a small limit: one byte of input can claim a large element.
fn cautious_vec<T>(count: usize) -> Vec<T> {
    Vec::with_capacity(count.min(BLOCK_BYTES / size_of::<T>().max(1)))
}
