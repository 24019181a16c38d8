//! A blob's bytes, and the proof that they hold a value of a type.
#![expect(unsafe_code, reason = "reads checked bytes in place")]

use std::any::TypeId;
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

use super::{BlobContent, BlobError, Bounded, Identity};

/// How many links may lead from the root to a value. It keeps the check off the end of the stack.
const MAX_DEPTH: Option<NonZeroUsize> = NonZeroUsize::new(128);

/// Marks the header that precedes a block. Blobs from the first release have none.
const MARK: [u8; 8] = *b"\x89LAYOUT\xff";

/// The header of a block with this layout. Its 16 bytes keep the block aligned.
pub(super) fn header_for(layout: u64) -> [[u8; 8]; 2] {
    [MARK, layout.to_le_bytes()]
}

/// The layout in the header of `bytes`, if they have one, and their block.
fn split_header(bytes: &[u8]) -> (Option<u64>, &[u8]) {
    match bytes.strip_prefix(&MARK).and_then(<[u8]>::split_first_chunk) {
        Some((layout, block)) => (Some(u64::from_le_bytes(*layout)), block),
        None => (None, bytes),
    }
}

/// A block whose type is known only by its fingerprint, as in a file.
#[derive(Debug)]
pub struct RawBlob {
    /// The header and the block. Empty in a twin.
    bytes: AlignedVec,
    /// For a twin, the blob whose bytes it uses.
    original: Option<Arc<RawBlob>>,
    fingerprint: u64,
    hash: u64,
    /// A type that the bytes have passed the check for.
    checked_as: OnceLock<TypeId>,
}

#[expect(missing_docs, reason = "the seam is being designed")]
impl RawBlob {
    pub fn new(fingerprint: u64, mut bytes: AlignedVec) -> Self {
        bytes.shrink_to_fit();
        // Files hold ids that come from this hash, so it is the same with or without a header.
        let hash = XxHash3_64::oneshot_with_seed(fingerprint, split_header(&bytes).1);
        Self { bytes, original: None, fingerprint, hash, checked_as: OnceLock::new() }
    }

    pub fn copy(fingerprint: u64, bytes: &[u8]) -> Self {
        let mut aligned = AlignedVec::with_capacity(bytes.len());
        aligned.extend_from_slice(bytes);
        Self::new(fingerprint, aligned)
    }

    /// A blob with the bytes of `original`, which are not copied, and an identity of its own.
    pub fn twin(original: &Arc<Self>) -> Self {
        let (fingerprint, hash) = (original.fingerprint, original.hash);
        let original = Some(original.original.as_ref().unwrap_or(original).clone());
        Self { bytes: AlignedVec::new(), original, fingerprint, hash, checked_as: OnceLock::new() }
    }

    #[inline]
    fn owner(&self) -> &Self {
        self.original.as_deref().unwrap_or(self)
    }

    /// What a file holds: the header and the block.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.owner().bytes
    }

    pub fn block(&self) -> &[u8] {
        split_header(self.bytes()).1
    }

    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    pub fn has_contents_of(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint && self.bytes() == other.bytes()
    }
}

impl BlobData for RawBlob {
    fn content_hash(&self) -> u64 {
        self.hash
    }
}

/// Checks that the block was written as a `T`, and that each of its values and links is valid.
fn check<T: BlobContent>(raw: &RawBlob) -> Result<(), BlobError> {
    let (identity, (layout, block)) = (Identity::of::<T>(), split_header(raw.bytes()));
    let other_type = || BlobError::OtherType { expected: T::stable_name().into() };
    if raw.fingerprint != identity.fingerprint || layout.is_some_and(|it| it != identity.layout) {
        return Err(other_type());
    }
    let links = ArchiveValidator::with_max_depth(block, MAX_DEPTH);
    let validator = &mut Validator::new(links, SharedValidator::new());
    let root = rkyv::api::access_with_context::<T::Archived, _, BoxedError>(block, validator)
        .map_err(BlobError::invalid::<T>)?;
    // With no header to go by, the value is laid out again. One that was misread, such as a link
    // taken for a number, gives other bytes.
    if layout.is_none()
        && identity.is_repeatable
        && let Some(value) = T::copy_out(root)
        && *Bounded::lay_out(&[], &value)? != *block
    {
        return Err(other_type());
    }
    Ok(())
}

/// Bytes that hold a `T`. Only `new` makes one, and the bytes never change.
pub(super) struct Checked<T>(Arc<RawBlob>, PhantomData<fn(T) -> T>);

impl<T: BlobContent> Checked<T> {
    pub fn new(raw: Arc<RawBlob>) -> Result<Self, BlobError> {
        if raw.owner().checked_as.get() != Some(&TypeId::of::<T>()) {
            check::<T>(&raw)?;
            raw.owner().checked_as.get_or_init(TypeId::of::<T>);
        }
        Ok(Self(raw, PhantomData))
    }

    #[inline]
    pub fn root(&self) -> &T::Archived {
        // SAFETY: `new` checked the block, at this address, for this type. The root is found from
        // the end of the bytes, which is the end of the block.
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
