//! Blobs: immutable blocks that are read in place, in rkyv's layout.

mod bounded;
mod error;
mod in_place;
mod layout;
mod raw;
mod store;

use std::any::Any;
use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use bounded::Bounded;
use dotwork_describe::{BlobData, DecodeError, DecodeErrorKind, Decoder, Describe, Encoder};
use dotwork_describe::{Entity, Shape};
pub use error::BlobError;
pub use in_place::{BlobArray, InPlace};
use layout::{Identity, Layout};
pub use raw::RawBlob;
use raw::{Checked, header_for};
use rkyv::api::high::{HighDeserializer, HighSerializer, HighValidator};
use rkyv::bytecheck::CheckBytes;
use rkyv::rancor::BoxedError;
use rkyv::ser::allocator::ArenaHandle;
pub use store::BlobStore;
use twox_hash::XxHash3_64;

/// What `#[blob]` generates code against.
pub mod macro_support {
    pub use dotwork_macros::BlobLayout;
    pub use rkyv;

    pub use super::in_place::{AsArray, AsInPlace};
    pub use super::layout::{Foreign, LaidOut, Layout, Probe};
}

/// A type that a [`Blob`] can hold. Put [`#[blob]`](macro@crate::blob) on it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be stored in a blob",
    note = "put `#[blob]` on it"
)]
pub trait BlobContent:
    Describe
    + rkyv::Archive<Archived: for<'a> CheckBytes<HighValidator<'a, BoxedError>> + Sync>
    + for<'a> rkyv::Serialize<HighSerializer<Bounded, ArenaHandle<'a>, BoxedError>>
{
    /// Says how the type is laid out.
    #[doc(hidden)]
    fn layout(_out: &mut Layout) {}

    /// The value that a blob holds, unless it cannot be copied out.
    #[doc(hidden)]
    fn copy_out(_stored: &Self::Archived) -> Option<Self> {
        None
    }
}

/// A reference to an immutable `T`, laid out as one relocatable block and read in place.
///
/// Clones share the block, which is released with the last of them. References compare by identity.
///
/// ```
/// # use dotwork_assets::*;
/// # use dotwork_math::Vec3;
/// #[blob]
/// struct Path { name: String, points: Vec<Vec3> }
///
/// let path = Blob::new(&Path { name: "ridge".into(), points: vec![Vec3::ZERO, Vec3::X] })?;
/// assert_eq!(path.name, "ridge");
/// assert_eq!(path.points[1] - path.points[0], Vec3::X);
/// # Ok::<(), BlobError>(())
/// ```
///
/// A value that holds a link cannot be copied out of its blob (BLB-02):
///
/// ```compile_fail,E0507
/// # use dotwork_assets::*;
/// #[blob]
/// struct Curve { heights: Vec<f32> }
///
/// fn blb_02_a_link_cannot_leave_its_blob(curve: Blob<Curve>) {
///     let heights = curve.heights;
/// }
/// ```
///
/// An entity handle cannot go in, since it could not be rewritten on load (BLB-07):
///
/// ```compile_fail
/// # use dotwork_assets::*;
/// #[blob]
/// struct Wave { enemies: Vec<dotwork_ecs::Entity> }
/// ```
///
/// Nor can a hash table, whose bytes would differ from run to run, or a `usize`, which would be cut
/// to 32 bits:
///
/// ```compile_fail
/// # use dotwork_assets::*;
/// #[blob]
/// struct Prices { by_item: std::collections::HashMap<String, u32> }
/// ```
///
/// ```compile_fail
/// # use dotwork_assets::*;
/// #[blob]
/// struct Offsets { starts: Vec<usize> }
/// ```
///
/// An alias does not hide them:
///
/// ```compile_fail,E0080
/// # use dotwork_assets::*;
/// type Offset = usize;
///
/// #[blob]
/// struct Offsets { starts: Vec<(u8, Offset)> }
/// ```
pub struct Blob<T>(Checked<T>);

/// The start of a blob that is written by itself.
const MAGIC: &[u8; 8] = b"DOTWBLOB";

impl<T: BlobContent> Blob<T> {
    /// Lays out a copy of `value`. To share equal blobs, use a [`BlobStore`].
    ///
    /// # Errors
    /// If the value is beyond a blob's limits of size or depth.
    pub fn new(value: &T) -> Result<Self, BlobError> {
        let identity = Identity::of::<T>();
        let bytes = Bounded::lay_out(header_for(identity.layout).as_flattened(), value)?;
        Self::from_raw(Arc::new(RawBlob::new(identity.fingerprint, bytes)))
    }

    fn from_raw(raw: Arc<RawBlob>) -> Result<Self, BlobError> {
        Checked::new(raw).map(Self)
    }

    /// Copies the contents out, as an ordinary value.
    ///
    /// # Errors
    /// If its links form a loop.
    pub fn to_value(&self) -> Result<T, BlobError>
    where
        T::Archived: rkyv::Deserialize<T, HighDeserializer<BoxedError>>,
    {
        rkyv::deserialize(&**self).map_err(BlobError::invalid::<T>)
    }

    /// The blob as the contents of a file, marked with the caller's `version`.
    pub fn to_bytes(&self, version: u32) -> Vec<u8> {
        let raw = self.0.raw();
        let (version, fingerprint) = (version.to_le_bytes(), raw.fingerprint().to_le_bytes());
        let mut bytes = [&MAGIC[..], &version, &fingerprint, raw.bytes()].concat();
        bytes.extend(XxHash3_64::oneshot(&bytes).to_le_bytes());
        bytes
    }

    /// Reads and checks what [`to_bytes`](Self::to_bytes) gave for this `version`.
    ///
    /// # Errors
    /// If the bytes are damaged, or are of another version or type.
    pub fn from_bytes(bytes: &[u8], version: u32) -> Result<Self, BlobError> {
        let short = || BlobError::invalid::<T>("the data ends too soon");
        let (body, checksum) = bytes.split_last_chunk().ok_or_else(short)?;
        let rest = body.strip_prefix(MAGIC).ok_or_else(|| BlobError::invalid::<T>("not a blob"))?;
        if XxHash3_64::oneshot(body) != u64::from_le_bytes(*checksum) {
            return Err(BlobError::invalid::<T>("the checksum does not match"));
        }
        let (found, rest) = rest.split_first_chunk().ok_or_else(short)?;
        let (fingerprint, rest) = rest.split_first_chunk().ok_or_else(short)?;
        match u32::from_le_bytes(*found) {
            found if found != version => Err(BlobError::Version { found, expected: version }),
            _ => Self::from_raw(Arc::new(RawBlob::copy(u64::from_le_bytes(*fingerprint), rest))),
        }
    }
}

impl<T> Blob<T> {
    /// The block itself, aligned to 16 bytes.
    pub fn as_bytes(&self) -> &[u8] {
        self.0.raw().block()
    }

    /// A hash of the type and contents, the same on every platform.
    pub fn content_hash(&self) -> u64 {
        self.0.raw().content_hash()
    }

    /// How many references share the block, this one included.
    pub fn reference_count(&self) -> usize {
        Arc::strong_count(self.0.raw())
    }
}

impl<T: BlobContent> Deref for Blob<T> {
    type Target = T::Archived;

    #[inline]
    fn deref(&self) -> &T::Archived {
        self.0.root()
    }
}

impl<T> Clone for Blob<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Blob<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(self.0.raw(), other.0.raw())
    }
}

impl<T> Eq for Blob<T> {}

/// By contents, so that no address reaches a hash table.
impl<T> Hash for Blob<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.content_hash());
    }
}

impl<T> fmt::Debug for Blob<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Blob({:016x}, {} bytes)", self.content_hash(), self.as_bytes().len())
    }
}

impl<T: BlobContent> Describe for Blob<T> {
    const HAS_ENTITIES: bool = false;

    fn stable_name() -> Cow<'static, str> {
        format!("Blob<{}>", T::stable_name()).into()
    }

    fn shape() -> Shape {
        Shape::Blob(T::stable_name().into())
    }

    fn encode(&self, out: &mut Encoder) {
        out.blob(&(self.0.raw().clone() as Arc<dyn BlobData>));
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        let start = input.position();
        let raw = (input.blob()? as Arc<dyn Any + Send + Sync>).downcast();
        (raw.map_err(|_| BlobError::invalid::<T>("not a blob")).and_then(Self::from_raw))
            .map_err(|error| DecodeError::new(DecodeErrorKind::Invalid(error.to_string()), start))
    }

    fn map_entities(&mut self, _: &mut dyn FnMut(Entity) -> Entity) {}
}
