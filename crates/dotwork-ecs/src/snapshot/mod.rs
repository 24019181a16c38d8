//! Snapshots: a copy of all that decides a world's future.
//!
//! The other modules here each copy one part of the world, or turn such a copy into an [image].
//! This one joins them.

mod accepted;
mod check;
mod command_images;
mod diff;
pub mod image;
mod import;
mod inboxes;
mod known_types;
mod loaded_command;
mod query_images;
mod queues;
mod registered;
mod resources;
mod ring;
mod row_images;
mod seen_types;
mod start_point;
mod state_hash;
mod storage_images;
mod system_images;
mod systems;

use std::fmt;

pub(crate) use accepted::CommandLoader;
pub use diff::Difference;
use image::Image;
use queues::SavedQueues;
pub use registered::{Registered, registered_components};
use resources::SavedResources;
pub use ring::SnapshotRing;
use seen_types::SeenTypes;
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
    /// The world that it is a complete copy of. `None` if it is empty, or if taking it failed.
    world: Option<WorldId>,
    version: u64,
    clock: Clock,
    storage: SavedStorage,
    systems: SavedSystems,
    resources: SavedResources,
    queues: SavedQueues,
    seen_types: SeenTypes,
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
        self.queues.export(&mut image, self.world_id()?)?;
        Ok(image)
    }

    /// An image of all but the waiting commands.
    fn export_state(&self) -> Result<Image, Error> {
        self.world_id()?;
        let mut image = Image {
            version: self.version,
            time: self.clock.now,
            pushed_times: self.clock.pushed.clone(),
            max_delta: self.clock.max_delta,
            systems: self.systems.export(false)?,
            ..Image::default()
        };
        self.resources.export(&mut image)?;
        self.storage.export(&mut image)?;
        Ok(image)
    }

    fn world_id(&self) -> Result<WorldId, Error> {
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
        self.require_idle("take a snapshot")?;
        self.storage_mut().save(&mut snapshot.storage)?;
        self.systems.save(&mut snapshot.systems)?;
        self.resources.save(&mut snapshot.resources);
        self.queues.save(&mut snapshot.queues)?;
        snapshot.clock.copy_from(&self.clock);
        snapshot.seen_types.update(self);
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
    #[expect(unsafe_code, reason = "guarantees that the copy to restore is consistent")]
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        if snapshot.world_id()? != self.id {
            return Err(Error::snapshot(
                "the snapshot is of another world; a `Save` carries a state from one to another",
            ));
        }
        self.require_idle("restore a snapshot")?;
        self.systems.check_same(&snapshot.systems)?;
        let commands = self.queues.stage(&snapshot.queues)?;
        self.hash_cache.get_mut().note_restore();
        self.settle_events();
        // SAFETY: `snapshot.world` is only set on a complete and consistent copy, and it was just
        // found to be this world.
        unsafe { self.storage_mut().restore(&snapshot.storage) };
        self.version = snapshot.version;
        self.clock.copy_from(&snapshot.clock);
        self.with_journal(|journal| journal.rewind(self.clock.now.tick(), self.version));
        self.systems.restore_progress(&snapshot.systems);
        // From here on, the user's code may run and panic.
        self.queues.restore(&snapshot.queues, commands);
        self.storage_mut().finish_change();
        self.resources.restore(&snapshot.resources);
        let result = self.systems.restore_values(&snapshot.systems);
        self.refresh_listeners();
        result
    }

    /// Makes sure that no system or job is running.
    fn require_idle(&mut self, action: &str) -> Result<(), Error> {
        if let Some(system) = self.running.name {
            return Err(Error::snapshot(format_args!(
                "the system `{system}` cannot {action} of its own world; do it between updates"
            )));
        }
        if self.storage().links.is_deferred {
            return Err(Error::snapshot(format_args!("cannot {action} inside `defer_links`")));
        }
        self.install_groups();
        // A change that a panic cut short has yet to settle its links.
        self.storage_mut().finish_change();
        self.flush_events();
        Ok(())
    }
}
