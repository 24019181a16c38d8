//! A blob's bytes, and the proof that they hold a value of a type.

use std::any::{Any, TypeId};
use std::marker::PhantomData;
use std::num::NonZeroUsize;
use std::sync::{Arc, OnceLock};

use dotwork_describe::BlobData;
use rkyv::rancor::BoxedError;
use rkyv::util::AlignedVec;
use rkyv::validation::Validator;
use rkyv::validation::archive::ArchiveValidator;
use rkyv::validation::shared::SharedValidator;
use twox_hash::XxHash3_64;

use super::bounded::Bounded;
use super::content::BlobContent;
use super::error::BlobError;
use super::layout::BlobType;

/// How many links may lead from the root to a value. It keeps the check from overflowing the stack.
const MAX_DEPTH: Option<NonZeroUsize> = NonZeroUsize::new(128);

/// The block of a blob as a file has it, before it has been checked against a Rust type.
#[derive(Debug)]
pub struct RawBlob(Storage);

#[derive(Debug)]
enum Storage {
    Own(Block),
    /// That of a blob which has its own.
    SharedWith(Arc<RawBlob>),
}

/// What duplicates of a blob share.
#[derive(Debug)]
struct Block {
    bytes: AlignedVec,
    fingerprint: u64,
    hash: u64,
    /// Files of format 1 do not store it. Their blobs get that of the first type that they pass as.
    stored_type: OnceLock<Arc<BlobType>>,
    /// A type that the bytes have passed the check for.
    checked_as: OnceLock<TypeId>,
}

impl RawBlob {
    pub(super) fn new(fingerprint: u64, of: Option<Arc<BlobType>>, mut bytes: AlignedVec) -> Self {
        bytes.shrink_to_fit();
        // Files hold the ids of meshes and materials, which come from this hash, so it cannot change.
        let hash = XxHash3_64::oneshot_with_seed(fingerprint, &bytes);
        let stored_type = of.map_or_else(OnceLock::new, OnceLock::from);
        let block = Block { bytes, fingerprint, hash, stored_type, checked_as: OnceLock::new() };
        Self(Storage::Own(block))
    }

    pub(super) fn copy(fingerprint: u64, of: Option<Arc<BlobType>>, bytes: &[u8]) -> Self {
        let mut aligned = AlignedVec::with_capacity(bytes.len());
        aligned.extend_from_slice(bytes);
        Self::new(fingerprint, of, aligned)
    }

    /// A copy of bytes whose type is known only by this fingerprint.
    pub fn untyped(fingerprint: u64, bytes: &[u8]) -> Self {
        Self::copy(fingerprint, None, bytes)
    }

    /// What an encoded value refers to, if that is a blob and not other shared data.
    pub fn downcast(data: &Arc<dyn BlobData>) -> Option<Arc<Self>> {
        (data.clone() as Arc<dyn Any + Send + Sync>).downcast().ok()
    }

    /// A blob that shares these bytes, but has an identity of its own.
    #[must_use]
    pub fn duplicate(self: &Arc<Self>) -> Self {
        match &self.0 {
            Storage::Own(_) => Self(Storage::SharedWith(self.clone())),
            Storage::SharedWith(owner) => owner.duplicate(),
        }
    }

    #[inline]
    fn block(&self) -> &Block {
        let mut blob = self;
        loop {
            match &blob.0 {
                Storage::Own(block) => return block,
                Storage::SharedWith(owner) => blob = owner,
            }
        }
    }

    /// The block, aligned to 16 bytes.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.block().bytes
    }

    /// The fingerprint of the shape of the type that wrote it.
    pub fn fingerprint(&self) -> u64 {
        self.block().fingerprint
    }

    pub(crate) fn stored_type(&self) -> Option<&Arc<BlobType>> {
        self.block().stored_type.get()
    }

    pub(super) fn has_contents_of(&self, other: &Self) -> bool {
        (self.fingerprint(), self.bytes(), self.stored_type())
            == (other.fingerprint(), other.bytes(), other.stored_type())
    }
}

impl BlobData for RawBlob {
    fn content_hash(&self) -> u64 {
        self.block().hash
    }
}

/// Checks that the block was written as a `T`, and that each of its values and links is valid.
fn check<T: BlobContent>(raw: &RawBlob) -> Result<(), BlobError> {
    let (current, stored, block) = (BlobType::of::<T>(), raw.stored_type(), raw.bytes());
    let is_other = |stored| !Arc::ptr_eq(stored, &current) && *stored != current;
    if raw.fingerprint() != current.fingerprint || stored.is_some_and(is_other) {
        return Err(BlobError::other_type::<T>());
    }
    let links = ArchiveValidator::with_max_depth(block, MAX_DEPTH);
    let validator = &mut Validator::new(links, SharedValidator::new());
    let root = rkyv::api::access_with_context::<T::Archived, _, BoxedError>(block, validator)
        .map_err(BlobError::invalid::<T>)?;
    // With no stored layout to compare, the value is laid out again. One that was misread, such as
    // a link taken for a number, gives other bytes.
    if stored.is_none()
        && !current.has_foreign_part()
        && let Some(value) = T::copy_out(root)
        && *Bounded::lay_out(&value)? != *block
    {
        return Err(BlobError::other_type::<T>());
    }
    raw.block().stored_type.get_or_init(|| current);
    Ok(())
}

/// Bytes that hold a `T`. Only `new` makes one, and the bytes never change.
pub(super) struct Checked<T>(Arc<RawBlob>, PhantomData<fn(T) -> T>);

impl<T: BlobContent> Checked<T> {
    pub fn new(raw: Arc<RawBlob>) -> Result<Self, BlobError> {
        if raw.block().checked_as.get() != Some(&TypeId::of::<T>()) {
            check::<T>(&raw)?;
            raw.block().checked_as.get_or_init(TypeId::of::<T>);
        }
        Ok(Self(raw, PhantomData))
    }

    #[inline]
    #[expect(unsafe_code, reason = "reads checked bytes in place")]
    pub fn root(&self) -> &T::Archived {
        // SAFETY: rkyv requires that the bytes hold a valid `T::Archived` at their end. `new`, the
        // only constructor, had rkyv check that at this address, and a `Block` is never changed.
        unsafe { rkyv::access_unchecked(self.0.bytes()) }
    }
}

impl<T> Checked<T> {
    pub fn raw(&self) -> &Arc<RawBlob> {
        &self.0
    }
}

impl<T> Clone for Checked<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}
