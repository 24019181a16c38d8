//! Migrating blobs.
//!
//! A value's shape only names the type of a blob that it refers to, so the current type is first known
//! when `Blob<T>` is decoded. That is where a blob is migrated. A decoder carries no context, so the
//! load's migrator is passed through a thread-local variable.

use std::any::TypeId;
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use dotwork_describe::{BlobData, Decoder, Shape};
use dotwork_ecs::image::{Encoded, Identity};

use super::migrator::Migrator;
use super::release;
use super::rules::Described;
use crate::blob::content::BlobContent;
use crate::blob::handle::Blob;
use crate::blob::layout::BlobType;
use crate::blob::raw::RawBlob;
use crate::blob::store::BlobStore;
use crate::blob::transcode::transcode;
use crate::error::{SceneErrorKind, quoted};
use crate::sync::lock;

type Result<T> = std::result::Result<T, SceneErrorKind>;

thread_local! {
    static CURRENT: RefCell<Option<Migrator>> = const { RefCell::new(None) };
}

/// What a load knows about its blobs. The maps are keyed by address, and are never iterated. Each
/// entry holds its blob, so that no other can get that address.
pub(super) struct MigratedBlobs {
    /// The results by the hashes of the old blobs, so that equal ones are migrated once.
    by_contents: Arc<Mutex<BlobStore>>,
    /// Each old blob with what it became, so that values which shared a blob still do.
    results: RefCell<HashMap<(usize, TypeId), [Arc<RawBlob>; 2]>>,
    /// The addresses of the results.
    taken: RefCell<HashSet<usize>>,
    /// The blobs that are converted even if their type is current.
    stored: RefCell<HashMap<usize, Arc<RawBlob>>>,
    /// Why a blob could not be migrated. A decoder could only pass that on as text.
    failure: RefCell<Option<SceneErrorKind>>,
}

impl MigratedBlobs {
    pub fn new(by_contents: Arc<Mutex<BlobStore>>) -> Self {
        let (results, taken, stored, failure) = Default::default();
        Self { by_contents, results, taken, stored, failure }
    }
}

fn address(blob: &Arc<RawBlob>) -> usize {
    Arc::as_ptr(blob).addr()
}

impl Migrator {
    /// Runs `load`, and migrates each [`Blob`] that it decodes on this thread.
    ///
    /// # Errors
    /// That of `load`, or the reason why a blob could not be migrated if that made it fail.
    pub fn with_blobs<T, E: From<SceneErrorKind>>(
        &self,
        load: impl FnOnce() -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        struct Restore(Option<Migrator>);
        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.set(self.0.take());
            }
        }
        let _restore = Restore(CURRENT.replace(Some(self.clone())));
        load().map_err(|error| self.0.blobs.failure.take().map_or(error, E::from))
    }

    /// Says that a blob came from the file, and not from a conversion. The load's own conversions then
    /// apply to it even if its fields are current, as when only their meaning has changed.
    pub fn note_stored_blob(&self, blob: &Arc<dyn BlobData>) {
        if self.conversions().any(|(_, is_standing)| !is_standing) {
            let raw = RawBlob::downcast(blob);
            self.0.blobs.stored.borrow_mut().extend(raw.map(|raw| (address(&raw), raw)));
        }
    }

    /// The migrator of the load that this thread is running.
    pub(crate) fn current() -> Option<Self> {
        CURRENT.with_borrow(Clone::clone)
    }

    /// Whether a blob that is a valid `T` must be converted all the same.
    pub(crate) fn converts_current<T: BlobContent>(&self, raw: &Arc<RawBlob>) -> bool {
        self.0.blobs.stored.borrow().contains_key(&address(raw)) && {
            let current = BlobType::of::<T>();
            self.conversions()
                .any(|(of, is_standing)| !is_standing && of.old.shape == current.shape)
        }
    }

    /// What an old blob becomes, or `None` if it is not known to be of an earlier version of `T`.
    pub(crate) fn blob<T: BlobContent>(&self, old: &Arc<RawBlob>) -> Result<Option<Arc<RawBlob>>> {
        self.blob_of_type(old, TypeId::of::<T>(), Self::shared_result::<T>)
    }

    fn blob_of_type(
        &self,
        old: &Arc<RawBlob>,
        target: TypeId,
        shared_result: fn(&Self, &RawBlob) -> Result<Option<Arc<RawBlob>>>,
    ) -> Result<Option<Arc<RawBlob>>> {
        let (blobs, key) = (&self.0.blobs, (address(old), target));
        if let Some([_, new]) = blobs.results.borrow().get(&key) {
            return Ok(Some(new.clone()));
        }
        let new = shared_result(self, old);
        let Some(new) = new.inspect_err(|why| _ = blobs.failure.replace(Some(why.clone())))? else {
            return Ok(None);
        };
        // Blobs compare by identity, so two that were distinct stay so.
        let is_first = blobs.taken.borrow_mut().insert(address(&new));
        let new = if is_first { new } else { Arc::new(new.duplicate()) };
        blobs.results.borrow_mut().insert(key, [old.clone(), new.clone()]);
        Ok(Some(new))
    }

    fn shared_result<T: BlobContent>(&self, old: &RawBlob) -> Result<Option<Arc<RawBlob>>> {
        let (store, hash) = (&self.0.blobs.by_contents, old.content_hash());
        let known = lock(store).get::<T>(hash);
        let new = match known {
            Some(known) => Some(known),
            None => self.migrate::<T>(old)?.map(|new| lock(store).share_with_hash(hash, new)),
        };
        Ok(new.map(|new| new.raw().clone()))
    }

    fn migrate<T: BlobContent>(&self, old: &RawBlob) -> Result<Option<Blob<T>>> {
        let mut new = None;
        self.convert_blob(old, &BlobType::of::<T>(), Described::of::<T>, &mut |mut input| {
            let value = T::decode(&mut input).and_then(|value| input.finish().map(|()| value));
            let value = value.map_err(|error| error.to_string())?;
            new = Some(Blob::new(&value).map_err(|error| error.to_string())?);
            Ok(())
        })?;
        Ok(new)
    }

    /// The part of [`migrate`](Self::migrate) that is compiled only once. If the blob is of an earlier
    /// version of `target`, this gives its value to `build`, encoded as the current type.
    fn convert_blob(
        &self,
        old: &RawBlob,
        target: &BlobType,
        describe: fn() -> Described,
        build: &mut dyn FnMut(Decoder) -> std::result::Result<(), String>,
    ) -> Result<()> {
        let stored = old.stored_type().cloned();
        let Some(stored) = stored.or_else(|| self.recover_type(old, target).map(Arc::new)) else {
            return Ok(());
        };
        let (name, current) = (stored.shape.to_string(), describe());
        let what = format!("the blob {}", quoted(&name));
        let changed = |why: String| SceneErrorKind::changed(&what, why);
        let claim =
            |of: &Identity, _: &Shape| current.stands_for(of).then(|| ((), target.shape.clone()));
        let from = (Identity::new(&name, ""), stored.shape.clone());
        let Some(upgrade) = self.find_upgrade(&what, from, claim)? else { return Ok(()) };

        let (bytes, skipped) = transcode(&stored, old.bytes()).map_err(changed)?;
        skipped.iter().try_for_each(|path| self.drop_field(path))?;
        let mut values = Encoded { bytes, blobs: Vec::new() };
        self.convert_in_place(&upgrade, 1, &mut values)?;
        build(values.decoder()).map_err(changed)
    }

    /// The type of a blob from a file of format 1, which stores only a fingerprint.
    fn recover_type(&self, old: &RawBlob, current: &BlobType) -> Option<BlobType> {
        match release::rewind(&current.shape, old.fingerprint()) {
            Some((shape, replaced)) if !replaced.is_empty() => {
                current.with_records(shape, &replaced)
            }
            _ => (self.recover_shape(old.fingerprint(), None))
                .filter(|shape| shape.skipped_field().is_none())
                .and_then(|shape| BlobType::plain(&shape)),
        }
    }
}
