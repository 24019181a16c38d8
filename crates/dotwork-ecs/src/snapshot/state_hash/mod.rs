//! One number for the state of a world.
//!
//! It is a hash of the hashes of the world's parts, most of which are kept from one call to the
//! next. How a part is hashed never depends on what was kept, nor on the number of threads.

mod chunks;
mod free_list;
mod shared;

use std::cell::Cell;

use dotwork_describe::{Digester, OpaqueField, StateHasher};
use dotwork_jobs::profile;

use self::chunks::ChunkHashes;
use self::free_list::FreeListHash;
use crate::component::Info;
use crate::error::Error;
use crate::util::LateField;
use crate::world::{HashCacheField, World};

/// The hashes of the storage's parts. Each resource keeps its own.
#[derive(Default)]
pub(crate) struct HashCache {
    chunks: ChunkHashes,
    free_list: FreeListHash,
    is_used: bool,
}

impl LateField for HashCacheField {
    /// A hash takes the cache out while it works, so a panic leaves an empty one.
    type Type = Cell<HashCache>;
}

impl HashCache {
    /// A restore gives new stamps to the chunks that it changes, so their hashes can stay.
    pub fn note_restore(&mut self) {
        self.free_list.clear();
    }
}

impl World {
    /// A hash of every entity's handle, location, values and enabled bits, of the handles that
    /// later entities will get, of which resources exist and their values, and of the state and
    /// switches of systems. It is the same for any thread count, SIMD level and platform.
    ///
    /// Time, rates, change versions, waiting commands and whatever is left out add nothing, and nor
    /// does the system that calls it.
    ///
    /// The world keeps the hash of each column and resource, and reads again only those that were
    /// written since. It shares that work among the threads of its pool.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// # #[derive(Component)] struct Gold(u32);
    /// let (mut ours, mut theirs) = (World::new(), World::new());
    /// ours.spawn(Gold(5));
    /// let chest = theirs.spawn(Gold(5));
    /// assert_eq!(ours.state_hash()?, theirs.state_hash()?);
    /// theirs.set(chest, Gold(6))?;
    /// assert_ne!(ours.state_hash()?, theirs.state_hash()?);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If a field has no description, or a resource is borrowed for writing.
    pub fn state_hash(&self) -> Result<u64, Error> {
        self.complete_jobs();
        self.flush_events();
        let _span = profile::marker("state hash");
        let mut cache = self.hash_cache.take();
        let hash = self.hash_with(&mut cache)?;
        self.hash_cache.set(cache);
        Ok(hash)
    }

    /// With an unused cache it reads everything, resources included.
    fn hash_with(&self, cache: &mut HashCache) -> Result<u64, Error> {
        let (storage, mut hasher) = (self.storage(), StateHasher::new());
        let digester = &mut Digester::new(self.pool().simd());
        hasher.write_u64(cache.chunks.update(storage, self.pool(), digester)?);
        hasher.write_u64(storage.entities.slot_count() as u64);
        hasher.write_u64(cache.free_list.update(storage));
        self.resources.hash_state(&mut hasher, digester, !cache.is_used)?;
        self.systems.hash_state(&mut hasher)?;
        cache.is_used = true;
        Ok(hasher.finish())
    }

    /// Panics if the hashes that were kept give another result than reading everything does.
    pub(crate) fn check_hash_cache(&self) {
        let mut cache = self.hash_cache.take();
        if cache.is_used
            && let Ok(hash) = self.hash_with(&mut cache)
        {
            let fresh = self.hash_with(&mut HashCache::default());
            assert_eq!(Ok(hash), fresh, "the state hash has kept a part that has changed");
            self.hash_cache.set(cache);
        }
    }
}

fn opaque(info: &'static Info, field: &OpaqueField) -> Error {
    Error::Opaque { component: info.public(), reason: field.to_string() }
}
