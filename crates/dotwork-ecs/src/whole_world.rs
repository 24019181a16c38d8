//! The few methods of a world that involve all of its parts.

use std::fmt;
use std::panic::{self, AssertUnwindSafe};

use crate::component::OfSystem;
use crate::storage::Storage;
use crate::util::keep_first;
use crate::world::World;

impl World {
    /// How many entities there are. It counts prefabs, disabled entities and destroyed ones that
    /// wait for cleanup, but not the hidden entities of systems.
    pub fn entity_count(&self) -> usize {
        let of_systems = self.systems.entities().filter(|&entity| self.has::<OfSystem>(entity));
        self.storage().entities.len() - of_systems.count()
    }

    /// Gives back the memory that no entity uses. No order changes.
    pub fn trim(&mut self) {
        self.restructure(Storage::trim);
        self.queues.trim();
        self.hash_cache.take();
        self.spawned = Vec::new();
    }

    /// Checks the storage's own bookkeeping, and that of the state hash, for tests.
    ///
    /// # Panics
    /// If it is inconsistent, which is a bug in this library.
    pub fn check_invariants(&self) {
        self.complete_jobs();
        self.storage().check();
        self.check_hash_cache();
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut world = f.debug_struct("World");
        world.field("entities", &self.entity_count()).field("version", &self.version);
        world.finish_non_exhaustive()
    }
}

impl Drop for World {
    fn drop(&mut self) {
        let mut first = self.jobs.complete_all_despite_panics();
        while let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| self.destroy_systems())) {
            keep_first(&mut first, payload);
        }
        let last = self.jobs.complete_all_despite_panics();
        if let Some(payload) = first.or(last).filter(|_| !std::thread::panicking()) {
            panic::resume_unwind(payload);
        }
    }
}
