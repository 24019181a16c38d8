//! Plain types: those of a fixed size whose floats are at known places.
//!
//! Before a float is hashed it is made canonical: -0 becomes 0, and every NaN the same NaN. Done
//! field by field, that is several times as slow as the hash itself. So each type says where its
//! floats are, and one vectorised loop serves all types. Most need not even be encoded first.

use std::marker::PhantomData;
use std::slice;

/// Where the `f32`s are in the encoding of a `T`, which has a fixed size and no other kind of value
/// that hashes differently from how it is stored.
pub struct Plain<T> {
    floats: Floats,
    /// Whether the memory of each `T` is its encoding. If so it has no padding and no cell.
    is_verbatim: bool,
    /// It is invariant, so that an implementation cannot take over another type's promise.
    of: PhantomData<fn(T) -> T>,
}

/// The places of the `f32`s among some bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Floats {
    pub bytes: usize,
    /// A bit for each four bytes, which is set if they are a float.
    pub words: u64,
}

/// A field of a plain type, with its type erased.
#[derive(Clone, Copy)]
pub struct PlainField {
    floats: Floats,
    /// Its offset in memory, if its memory is its encoding.
    verbatim_at: Option<usize>,
}

#[expect(unsafe_code, reason = "reads values as bytes")]
impl<T> Plain<T> {
    /// A type that is encoded in `bytes` bytes, with no floats.
    pub const fn without_floats(bytes: usize) -> Option<Self> {
        Some(Self { floats: Floats { bytes, words: 0 }, is_verbatim: false, of: PhantomData })
    }

    /// # Safety
    /// `T` must have no padding and no cell. It must be encoded as a little-endian CPU stores it,
    /// and `is_float` must say whether it is `f32`.
    pub(crate) const unsafe fn number(is_float: bool) -> Option<Self> {
        let floats = Floats { bytes: size_of::<T>(), words: is_float as u64 };
        Some(Self { floats, is_verbatim: cfg!(target_endian = "little"), of: PhantomData })
    }

    /// A type that is encoded as `fields`, `repeats` times over. It is `None` if one of them is
    /// not plain, or if a float does not lie on one of the first 64 words.
    ///
    /// # Safety
    /// Each field must be made from the type and the offset of a real field of `T`. A later repeat
    /// must lie right after the one before.
    pub const unsafe fn of_fields(fields: &[Option<PlainField>], repeats: usize) -> Option<Self> {
        let (mut all, mut is_verbatim, mut index) = (Floats { bytes: 0, words: 0 }, true, 0);
        while index < fields.len() {
            let Some(field) = fields[index] else { return None };
            is_verbatim &= field.floats.bytes == 0
                || matches!(field.verbatim_at, Some(offset) if offset == all.bytes);
            let Some(longer) = all.followed_by(field.floats) else { return None };
            (all, index) = (longer, index + 1);
        }
        let (once, mut floats) = (all, Floats { bytes: 0, words: 0 });
        while once.words != 0 && floats.bytes < once.bytes * repeats {
            let Some(longer) = floats.followed_by(once) else { return None };
            floats = longer;
        }
        floats.bytes = once.bytes * repeats;
        is_verbatim &= floats.bytes == size_of::<T>();
        Some(Self { floats, is_verbatim, of: PhantomData })
    }

    /// The type as a field, at `offset` in its owner's memory if that is known.
    pub const fn field(plain: Option<Self>, offset: Option<usize>) -> Option<PlainField> {
        let Some(Self { floats, is_verbatim, .. }) = plain else { return None };
        Some(PlainField { floats, verbatim_at: if is_verbatim { offset } else { None } })
    }

    #[inline]
    pub(crate) fn floats(&self) -> Floats {
        self.floats
    }

    /// The encoding of `values`, if it is their memory.
    #[inline]
    pub(crate) fn encoding<'a>(&self, values: &'a [T]) -> Option<&'a [u8]> {
        self.is_verbatim.then(|| {
            // SAFETY: the callers of `number` and `of_fields` promise that numbers cover each byte
            // of a verbatim type. So all are initialised, and none changes while it is borrowed.
            unsafe { slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
        })
    }
}

impl Floats {
    const fn followed_by(self, next: Self) -> Option<Self> {
        let (bytes, shift) = (self.bytes + next.bytes, self.bytes / 4);
        if next.words == 0 {
            Some(Self { bytes, words: self.words })
        } else if self.bytes.is_multiple_of(4) && shift <= next.words.leading_zeros() as usize {
            Some(Self { bytes, words: self.words | next.words << shift })
        } else {
            None
        }
    }

    /// Those of the shortest type whose arrays have floats in the same places, where that is plain
    /// to see.
    pub fn shortest_pattern(self) -> Self {
        if self.words == 0 || self.words.count_ones() as usize * 4 == self.bytes {
            Self { bytes: 4, words: self.words & 1 }
        } else {
            self
        }
    }
}
