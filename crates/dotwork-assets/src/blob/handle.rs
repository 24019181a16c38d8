//! The reference to a blob, and the file that holds one blob by itself.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use dotwork_describe::{BlobData, DecodeError, DecodeErrorKind, Decoder, Describe, Encoder};
use dotwork_describe::{Entity, Shape};
use rkyv::api::high::HighDeserializer;
use rkyv::rancor::BoxedError;
use twox_hash::XxHash3_64;

use super::bounded::Bounded;
use super::content::BlobContent;
use super::error::BlobError;
use super::layout::BlobType;
use super::raw::{Checked, RawBlob};
use crate::migration::migrator::Migrator;
use crate::migration::rules::Migrations;
use crate::types::ComponentTypes;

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
/// It precedes the blob's type in such a file. The first release stored neither.
const TYPE_MARK: &[u8; 8] = b"\x89LAYOUT\xff";

impl<T: BlobContent> Blob<T> {
    /// Lays out a copy of `value`. To share equal blobs, use a [`BlobStore`](crate::BlobStore).
    ///
    /// # Errors
    /// If the value is beyond a blob's limits of size or depth.
    pub fn new(value: &T) -> Result<Self, BlobError> {
        let (of, bytes) = (BlobType::of::<T>(), Bounded::lay_out(value)?);
        Self::from_raw(Arc::new(RawBlob::new(of.fingerprint, Some(of), bytes)))
    }

    pub(super) fn from_raw(raw: Arc<RawBlob>) -> Result<Self, BlobError> {
        Checked::new(raw).map(Self)
    }

    /// A blob from a file. With no `migrator`, only the migrations of layers apply to it.
    fn from_stored(raw: Arc<RawBlob>, migrator: Option<Migrator>) -> Result<Self, BlobError> {
        match Self::from_raw(raw.clone()) {
            Err(BlobError::OtherType { .. }) => {}
            Ok(_) if migrator.as_ref().is_some_and(|it| it.converts_current::<T>(&raw)) => {}
            checked => return checked,
        }
        let of_layers = || Migrator::new(&ComponentTypes::new(), Migrations::new());
        let migrated = migrator.map_or_else(of_layers, Ok).and_then(|it| it.blob::<T>(&raw));
        let migrated = migrated.map_err(BlobError::changed::<T>)?;
        Self::from_raw(migrated.ok_or_else(BlobError::other_type::<T>)?)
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
        let mut out = Encoder::new();
        (*MAGIC, version, self.raw().fingerprint(), *TYPE_MARK).encode(&mut out);
        BlobType::of::<T>().encode(&mut out);
        out.write(self.as_bytes());
        let mut bytes = out.finish().expect("the type of a blob nests fewer than 128 deep");
        bytes.extend(XxHash3_64::oneshot(&bytes).to_le_bytes());
        bytes
    }

    /// Reads and checks what [`to_bytes`](Self::to_bytes) gave for this `version`. If the type has
    /// changed since, the blob is migrated as far as that needs no [`Migrations`] of yours.
    ///
    /// # Errors
    /// If the bytes are damaged, are of another version or type, or cannot be migrated.
    pub fn from_bytes(bytes: &[u8], version: u32) -> Result<Self, BlobError> {
        Self::from_stored(Self::read_file(bytes, version)?, None)
    }

    /// Like [`from_bytes`](Self::from_bytes), with conversions and fields to discard.
    ///
    /// # Errors
    /// The same as those of `from_bytes`.
    pub fn from_bytes_with(
        bytes: &[u8],
        version: u32,
        migrations: Migrations,
    ) -> Result<Self, BlobError> {
        let raw = Self::read_file(bytes, version)?;
        let migrator = Migrator::new(&ComponentTypes::new(), migrations);
        let migrator = migrator.map_err(BlobError::changed::<T>)?;
        migrator.note_stored_blob(&(raw.clone() as Arc<dyn BlobData>));
        Self::from_stored(raw, Some(migrator))
    }

    fn read_file(bytes: &[u8], version: u32) -> Result<Arc<RawBlob>, BlobError> {
        let invalid = BlobError::invalid::<T>;
        let (body, checksum) =
            bytes.split_last_chunk().ok_or_else(|| invalid("the data ends too soon"))?;
        let input =
            &mut Decoder::new(body.strip_prefix(MAGIC).ok_or_else(|| invalid("not a blob"))?);
        if XxHash3_64::oneshot(body) != u64::from_le_bytes(*checksum) {
            return Err(invalid("the checksum does not match"));
        }
        let (found, fingerprint) = Describe::decode(input).map_err(BlobError::invalid::<T>)?;
        if found != version {
            return Err(BlobError::Version { found, expected: version });
        }
        let has_type = input.clone().read(TYPE_MARK.len()).is_ok_and(|start| start == TYPE_MARK);
        let of = has_type.then(|| <([u8; 8], Arc<BlobType>)>::decode(input).map(|(_, of)| of));
        let of = of.transpose().map_err(BlobError::invalid::<T>)?;
        Ok(Arc::new(RawBlob::copy(fingerprint, of, &body[body.len() - input.remaining()..])))
    }
}

impl<T> Blob<T> {
    pub(crate) fn raw(&self) -> &Arc<RawBlob> {
        self.0.raw()
    }

    /// The block itself, aligned to 16 bytes.
    pub fn as_bytes(&self) -> &[u8] {
        self.0.raw().bytes()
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

/// It hashes the contents, so that the order of a hash table never depends on an address.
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
    const HAS_INTERIOR_MUTABILITY: bool = false;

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
        let raw = RawBlob::downcast(&input.blob()?);
        let raw = raw.ok_or_else(|| BlobError::invalid::<T>("not a blob"));
        raw.and_then(|raw| Self::from_stored(raw, Migrator::current()))
            .map_err(|error| DecodeError::new(DecodeErrorKind::Invalid(error.to_string()), start))
    }

    fn map_entities(&mut self, _: &mut dyn FnMut(Entity) -> Entity) {}
}
