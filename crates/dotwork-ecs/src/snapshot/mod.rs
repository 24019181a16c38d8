//! Snapshots: a copy of all that decides a world's future.
//!
//! Each part of the world keeps its own copy in its own `saved` module. This one joins them.
#![expect(unsafe_code, reason = "vouches for the copy that the storage restores")]

mod accepted;
mod check;
mod command_images;
mod diff;
pub mod image;
mod import;
mod known_types;
mod loaded_command;
mod met;
mod query_images;
mod queues;
mod registered;
mod resources;
mod ring;
mod start_point;
mod state_hash;
mod storage_images;
mod system_images;
mod systems;

use std::fmt;

pub(crate) use accepted::Accepted;
pub use diff::Difference;
use image::Image;
use met::MetTypes;
use queues::SavedQueues;
pub use registered::{Registered, registered_components};
use resources::SavedResources;
pub use ring::SnapshotRing;
pub use start_point::StartPoint;
use systems::SavedSystems;

use crate::error::Error;
use crate::storage::SavedStorage;
use crate::world::{Clock, World, WorldId};

/// All that decides a world's future: entities and their order, the handles to come, change
/// versions, time, the state of systems, resources, and commands that wait for playback.
///
/// ```
/// # use dotwork_ecs::*;
/// #[derive(Component, Clone, Copy)]
/// struct Gold(u32);
///
/// let mut world = World::new();
/// let chest = world.spawn(Gold(5));
/// let before = world.snapshot()?;
///
/// world.despawn(chest);
/// world.restore(&before)?;
/// assert_eq!(world.get::<Gold>(chest)?.0, 5);
/// # Ok::<(), Error>(())
/// ```
#[derive(Default)]
pub struct Snapshot {
    /// `None` unless the rest is a whole copy of this world.
    world: Option<WorldId>,
    version: u64,
    clock: Clock,
    storage: SavedStorage,
    systems: SavedSystems,
    resources: SavedResources,
    queues: SavedQueues,
    met: MetTypes,
}

impl Snapshot {
    /// An empty one, for [`World::snapshot_into`] to fill.
    pub fn new() -> Self {
        Self::default()
    }

    /// Its contents as described, encoded data, which [`World::import`] takes in any process.
    ///
    /// A field with no description is an error, and so is a left-out component with no default.
    pub fn export(&self) -> Result<Image, Error> {
        let mut image = self.export_state()?;
        self.storage.check_defaults()?;
        self.queues.export(&mut image, self.whole()?)?;
        Ok(image)
    }

    /// All but the waiting commands.
    fn export_state(&self) -> Result<Image, Error> {
        self.whole()?;
        let mut image = Image {
            version: self.version,
            time: self.clock.now,
            pushed_times: self.clock.pushed.clone(),
            max_delta: self.clock.max_delta,
            systems: self.systems.export()?,
            ..Image::default()
        };
        self.resources.export(&mut image)?;
        self.storage.export(&mut image)?;
        Ok(image)
    }

    fn whole(&self) -> Result<WorldId, Error> {
        self.world.ok_or_else(|| Error::snapshot("the snapshot is empty; take it first"))
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = self.world.map(|_| self.clock.now);
        f.debug_struct("Snapshot").field("time", &time).finish_non_exhaustive()
    }
}

impl World {
    /// Waits for all jobs, and copies the world's state. Call it between updates.
    ///
    /// # Errors
    /// If something cannot be copied, such as a component that is not `Clone`. The error names it.
    pub fn snapshot(&mut self) -> Result<Snapshot, Error> {
        let mut snapshot = Snapshot::new();
        self.snapshot_into(&mut snapshot).map(|()| snapshot)
    }

    /// Like [`snapshot`](Self::snapshot), but reuses the memory of an earlier one, and copies only
    /// the columns that were written since.
    ///
    /// # Errors
    /// As for `snapshot`. That snapshot is then empty.
    pub fn snapshot_into(&mut self, snapshot: &mut Snapshot) -> Result<(), Error> {
        snapshot.world = None;
        self.pause("take a snapshot")?;
        self.storage_mut().save(&mut snapshot.storage)?;
        self.systems.save(&mut snapshot.systems)?;
        self.resources.save(&mut snapshot.resources);
        self.queues.save(&mut snapshot.queues)?;
        snapshot.clock.copy_from(&self.clock);
        snapshot.met.update(self);
        self.stage.was_captured = true;
        (snapshot.version, snapshot.world) = (self.version, Some(self.id));
        Ok(())
    }

    /// Goes back, or forward, to a snapshot of this world. It copies only the columns that differ.
    ///
    /// No hook runs. To left-out systems, everything then counts as changed.
    ///
    /// # Errors
    /// If the snapshot is empty or of another world, or if a system that is not left out was added,
    /// removed or moved to another group since.
    ///
    /// # Panics
    /// If a value's `Clone` or `Drop` does. The world can still be used, and restored again.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        if snapshot.whole()? != self.id {
            return Err(Error::snapshot(
                "the snapshot is of another world; a `Save` carries a state from one to another",
            ));
        }
        self.pause("restore a snapshot")?;
        self.systems.check_same(&snapshot.systems)?;
        let commands = self.queues.stage(&snapshot.queues)?;
        // SAFETY: a whole snapshot's copy is consistent, and this one is of this world.
        unsafe { self.storage_mut().restore(&snapshot.storage) };
        self.version = snapshot.version;
        self.clock.copy_from(&snapshot.clock);
        self.with_journal(|journal| journal.rewind(self.clock.now.tick(), self.version));
        self.systems.restore_progress(&snapshot.systems);
        // From here on, the user's code may run and panic.
        self.queues.restore(&snapshot.queues, commands);
        self.storage_mut().settle();
        self.resources.restore(&snapshot.resources);
        self.systems.restore_values(&snapshot.systems)
    }

    /// Makes sure that no system or job is running.
    fn pause(&mut self, action: &str) -> Result<(), Error> {
        if let Some(system) = self.running.name {
            return Err(Error::snapshot(format_args!(
                "the system `{system}` cannot {action} of its own world; do it between updates"
            )));
        }
        self.install_groups();
        self.complete_jobs();
        Ok(())
    }
}
