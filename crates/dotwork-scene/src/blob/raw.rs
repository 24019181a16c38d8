//! A blob's bytes, and the proof that they hold a value of a type.
#![expect(unsafe_code, reason = "reads checked bytes in place")]

use std::any::TypeId;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use dotwork_describe::BlobData;
use rkyv::rancor::BoxedError;
use rkyv::util::AlignedVec;
use rkyv::validation::Validator;
use rkyv::validation::archive::ArchiveValidator;
use rkyv::validation::shared::SharedValidator;
use twox_hash::XxHash3_64;

use super::{BlobContent, BlobError};

/// How many links may lead from the root to a value. It keeps the check off the end of the stack.
const MAX_DEPTH: Option<NonZeroUsize> = NonZeroUsize::new(128);

/// Remembered, since describing a type takes far longer than making a small blob of it.
pub(super) fn fingerprint_of<T: BlobContent>() -> u64 {
    static KNOWN: Mutex<BTreeMap<TypeId, u64>> = Mutex::new(BTreeMap::new());
    let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(&fingerprint) = known().get(&TypeId::of::<T>()) {
        return fingerprint;
    }
    let fingerprint = T::shape().fingerprint();
    known().insert(TypeId::of::<T>(), fingerprint);
    fingerprint
}

/// A block whose type is known only by its fingerprint, as in a file.
#[derive(Debug)]
pub(crate) struct RawBlob {
    /// Empty in a twin.
    bytes: AlignedVec,
    /// For a twin, the blob whose bytes it uses.
    original: Option<Arc<RawBlob>>,
    fingerprint: u64,
    hash: u64,
    /// A type that the bytes have passed the check for.
    checked_as: OnceLock<TypeId>,
}

impl RawBlob {
    pub fn new(fingerprint: u64, mut bytes: AlignedVec) -> Self {
        bytes.shrink_to_fit();
        let hash = XxHash3_64::oneshot_with_seed(fingerprint, &bytes);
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

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.owner().bytes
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

/// Bytes that hold a `T`. Only `new` makes one, and the bytes never change.
pub(super) struct Checked<T>(Arc<RawBlob>, PhantomData<fn(T) -> T>);

impl<T: BlobContent> Checked<T> {
    pub fn new(raw: Arc<RawBlob>) -> Result<Self, BlobError> {
        if raw.owner().checked_as.get() != Some(&TypeId::of::<T>()) {
            if raw.fingerprint != fingerprint_of::<T>() {
                return Err(BlobError::OtherType { expected: T::stable_name().into() });
            }
            let links = ArchiveValidator::with_max_depth(raw.bytes(), MAX_DEPTH);
            let validator = &mut Validator::new(links, SharedValidator::new());
            rkyv::api::access_with_context::<T::Archived, _, BoxedError>(raw.bytes(), validator)
                .map_err(BlobError::invalid::<T>)?;
            raw.owner().checked_as.get_or_init(TypeId::of::<T>);
        }
        Ok(Self(raw, PhantomData))
    }

    #[inline]
    pub fn root(&self) -> &T::Archived {
        // SAFETY: `new` checked these bytes, at this address, for this type.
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
