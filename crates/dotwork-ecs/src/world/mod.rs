//! The world, which owns entities, systems and time, and guards them against its own jobs.
//!
//! Jobs point at the storage and never at the [`World`], so the world may move while they run.

mod by_type;
mod captured;
mod change_log;
mod chunks;
mod columns;
mod journal;
mod links;
mod prefabs;
mod refresh;
mod report;
mod resources;
mod running;
mod structure;
mod time;
mod time_scale;
mod timer;
mod values;

use std::panic::{self, AssertUnwindSafe};
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub use captured::Captured;
pub(crate) use captured::{hash_value, store_at};
pub use change_log::ChangeLog;
pub use chunks::ChunkRef;
use dotwork_describe::Entity;
use dotwork_jobs::parts::{Fence, Mode};
use dotwork_jobs::{BorrowedThread, Pool, Scratch};
pub use journal::Journal;
pub(crate) use journal::{Mark, Record};
pub(crate) use links::{ancestors, descendants, sources_in};
use report::Reports;
pub use report::{ErrorPolicy, Report};
pub use resources::{Res, ResMut};
pub(crate) use resources::{ResourceType, ResourceValue, Resources};
use running::Stage;
pub(crate) use running::{Inserter, LOCAL_WORLD_HELP, Running};
pub(crate) use structure::locate;
pub use time::Time;
pub(crate) use time::{Clock, TOLERANCE};
pub use time_scale::TimeScale;
pub use timer::Timer;

use crate::scheduler::Scheduler;
use crate::storage::Storage;
use crate::util::{FieldType, Outlined};

/// Tells worlds apart. No order comes from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct WorldId(u64);

/// A set of entities, with the systems that update them and a time of its own.
///
/// Reading or writing a component first waits for the jobs that use its type. A structural change
/// (creating, destroying, adding, removing, or setting a shared value) waits for all jobs.
///
/// ```
/// # use dotwork_ecs::*;
/// #[derive(Component)]
/// struct Health(u32);
/// #[derive(Component)]
/// struct Poisoned;
///
/// let mut world = World::new();
/// let orc = world.spawn(Health(10));
/// world.add(orc, Poisoned)?;
/// for health in world.query_filtered::<&mut Health, With<Poisoned>>() {
///     health.0 -= 1;
/// }
/// assert_eq!(world.get::<Health>(orc)?.0, 9);
/// world.despawn(orc);
/// assert!(!world.contains(orc));
/// # Ok::<(), Error>(())
/// ```
pub struct World {
    pub(crate) id: WorldId,
    pub(crate) jobs: Outlined<Scheduler>,
    pub(crate) running: Running,
    pub(crate) systems: Outlined<FieldType<SystemsField>>,
    /// The fence that each system's jobs read. Jobs that are held back point at these, so none is
    /// freed before the world is.
    pub(crate) system_fences: Vec<Arc<Fence>>,
    pub(crate) stage: Stage,
    pub(crate) clock: Clock,
    pub(crate) queues: Outlined<FieldType<QueuesField>>,
    pub(crate) accepted_commands: Outlined<FieldType<AcceptedCommandsField>>,
    pub(crate) hash_cache: Outlined<FieldType<HashCacheField>>,
    /// Memory that playback reuses, for the handles of a batch of new entities.
    pub(crate) spawned: Vec<Entity>,
    pub(crate) version: u64,
    storage: OwnedStorage,
    pub(crate) queries: Outlined<FieldType<QueriesField>>,
    pub(crate) resources: Outlined<Resources>,
    pub(crate) reports: Outlined<Reports>,
    scratch: Scratch,
}

/// The typed queries that were used so far. The module `query` supplies the type.
pub(crate) enum QueriesField {}
/// The table of systems. The module `system` supplies the type.
pub(crate) enum SystemsField {}
/// The command buffers that wait for playback systems. The module `system` supplies the type.
pub(crate) enum QueuesField {}
/// The custom commands that an image may hold. The module `snapshot` supplies the type.
pub(crate) enum AcceptedCommandsField {}
/// The parts of the last state hash. The module `snapshot` supplies the type.
pub(crate) enum HashCacheField {}

// `World` has no `unsafe impl Send`, so this checks every field, including any that is added later.
const _: () = {
    const fn is_send<T: Send>() {}
    is_send::<World>();
};

/// Owns the storage. It is not a `Box`, because moving a `Box` asserts that no other pointer to its
/// contents exists, and jobs have such pointers.
struct OwnedStorage(NonNull<Storage>);

#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: components are `Send`, and the storage's raw pointers lead only to memory that it owns.
unsafe impl Send for OwnedStorage {}

impl Drop for OwnedStorage {
    #[expect(unsafe_code, reason = "lends the storage that jobs point at")]
    fn drop(&mut self) {
        // SAFETY: it came from a box, and the world's own `drop` has waited for all jobs.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

impl World {
    /// An empty world. Its jobs run on [`Pool::shared`], which has a thread for each core.
    pub fn new() -> Self {
        static WORLDS: AtomicU64 = AtomicU64::new(0);
        Self {
            id: WorldId(WORLDS.fetch_add(1, Relaxed)),
            jobs: Outlined::default(),
            running: Running::default(),
            systems: Default::default(),
            system_fences: Vec::new(),
            stage: Stage::default(),
            clock: Clock::default(),
            queues: Default::default(),
            accepted_commands: Default::default(),
            hash_cache: Default::default(),
            spawned: Vec::new(),
            version: 1,
            storage: OwnedStorage(Box::leak(Box::new(Storage::new())).into()),
            queries: Default::default(),
            resources: Outlined::default(),
            reports: Outlined::default(),
            scratch: Scratch::new(),
        }
    }

    /// An empty world whose jobs run on `pool`.
    pub fn with_pool(pool: Pool) -> Self {
        let mut world = Self::new();
        world.set_pool(pool);
        world
    }

    /// The pool that runs the world's jobs.
    pub fn pool(&self) -> &Pool {
        self.jobs.pool()
    }

    /// Waits for all jobs, and runs later ones on `pool`.
    pub fn set_pool(&mut self, pool: Pool) {
        self.jobs.set_pool(pool);
    }

    /// Memory for containers that last a frame or two.
    pub fn scratch(&self) -> &Scratch {
        &self.scratch
    }

    /// Switches job fusion, which is on at first. Results are the same either way.
    pub fn set_fusion(&mut self, is_on: bool) {
        self.jobs.release();
        self.jobs.fusion_is_off = !is_on;
    }

    /// Lets the jobs start that are being held back to be fused. It does not wait.
    pub fn flush_jobs(&self) {
        self.jobs.release();
    }

    /// Waits for all of the world's jobs.
    ///
    /// # Panics
    /// If one of them panicked.
    pub fn complete_jobs(&self) {
        self.jobs.complete_all();
    }

    /// Takes up to `most` idle workers out of the world's pool, after helping to finish the world's
    /// parallel jobs. Serial jobs go on meanwhile. See [`Pool::borrow_threads`].
    pub fn borrow_threads(&self, most: usize) -> Vec<BorrowedThread> {
        self.jobs.release();
        let mut earlier = Vec::new();
        self.jobs.structure().dependencies(Mode::Write, &mut earlier);
        self.pool().borrow_threads(most, &earlier)
    }

    /// The version that writes are stamped with. It starts at 1, and rises before and after each
    /// update of a system that is not left out. A restore takes it back.
    #[inline(always)]
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Packs entities into fewer chunks. This changes their order, so a simulation that must
    /// repeat has to do it on the same frame in each run.
    pub fn compact(&mut self) {
        self.restructure(Storage::compact);
    }

    /// The storage. Jobs may be using its component values, so wait before reading those.
    #[inline(always)]
    #[expect(unsafe_code, reason = "lends the storage that jobs point at")]
    pub(crate) fn storage(&self) -> &Storage {
        // SAFETY: the world owns the storage, and only `storage_mut` borrows it mutably, which
        // needs `&mut self`.
        unsafe { self.storage.0.as_ref() }
    }

    /// Waits for all jobs, and lends the storage. Call `finish_change` after changing it.
    #[inline(always)]
    #[expect(unsafe_code, reason = "lends the storage that jobs point at")]
    pub(crate) fn storage_mut(&mut self) -> &mut Storage {
        self.check_not_left_out();
        self.jobs.complete_all();
        self.resources.borrow_period.end_period();
        // SAFETY: no job is left, and `self` is borrowed exclusively.
        let storage = unsafe { self.storage.0.as_mut() };
        storage.now = self.version;
        storage
    }

    /// Panics in a left-out system. A structural change there would alter the handles and the order
    /// of the simulation's entities.
    #[inline(always)]
    pub(crate) fn check_not_left_out(&self) {
        assert!(
            !self.running.is_left_out,
            "a left-out system cannot change the structure of the world\n{LOCAL_WORLD_HELP}"
        );
    }

    /// Makes one structural change.
    #[inline(always)]
    pub(crate) fn restructure<R>(&mut self, change: impl FnOnce(&mut Storage) -> R) -> R {
        let storage = self.storage_mut();
        let result = change(storage);
        storage.finish_change();
        result
    }

    /// Makes a structural change to many entities, which a panic may cut short. The links of those
    /// that it did change are settled all the same.
    pub(crate) fn restructure_many<R>(&mut self, change: impl FnOnce(&mut Storage) -> R) -> R {
        let storage = self.storage_mut();
        let result = panic::catch_unwind(AssertUnwindSafe(|| change(storage)));
        storage.finish_change();
        result.unwrap_or_else(|payload| panic::resume_unwind(payload))
    }

    /// Visits the fences that every new job must claim for reading: that of the structure, and that
    /// of the running system.
    #[inline]
    pub(crate) fn common_fences(&self, mut visit: impl FnMut(&Fence)) {
        visit(self.jobs.structure());
        if let Some(fence) = self.running.fence {
            visit(&self.system_fences[fence]);
        }
    }

    /// Declares the common fences for a job's argument, so that the world waits for that job even
    /// if it was scheduled directly on a pool.
    pub(crate) fn declare_common_fences(&self, visit: &mut dyn FnMut(&Fence, Mode)) {
        self.jobs.mark_busy();
        self.common_fences(|fence| visit(fence, Mode::Read));
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}
