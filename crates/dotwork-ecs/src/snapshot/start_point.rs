//! Going back to the moment before a world was set up, so that it can be set up again.

use super::Snapshot;
use crate::error::Error;
use crate::system::Installed;
use crate::util::Outlined;
use crate::world::World;

/// A moment in a world's set-up, to which [`World::start_over`] returns. An app restarts with this.
///
/// ```
/// # use dotwork_ecs::*;
/// let mut world = World::new();
/// let start = world.start_point()?;
/// let first = world.spawn(());
/// world.add_system(|mut commands: Commands| _ = commands.spawn(()))?;
/// world.update(0.1);
///
/// world.start_over(&start)?;
/// assert_eq!(world.spawn(()), first);
/// world.update(0.1);
/// assert_eq!(world.entity_count(), 1);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct StartPoint {
    snapshot: Outlined<Snapshot>,
    installed: Installed,
    was_captured: bool,
}

impl World {
    /// Copies the state, as [`snapshot`](Self::snapshot) does. Unlike a snapshot, this does not end
    /// the set-up: a save still takes the resources that are inserted next as part of every run.
    ///
    /// # Errors
    /// As for `snapshot`.
    pub fn start_point(&mut self) -> Result<StartPoint, Error> {
        let was_captured = self.stage.was_captured;
        let snapshot = Outlined::new(self.snapshot()?);
        self.stage.was_captured = was_captured;
        Ok(StartPoint { snapshot, installed: self.systems.installed(), was_captured })
    }

    /// Removes the systems and plugins that were added since `start`, and restores its state.
    /// Systems that had yet to be created then will run their `create` hooks again.
    ///
    /// # Errors
    /// If `start` is of another world, or one of its systems has been removed or moved to another
    /// group. Nothing has then changed.
    pub fn start_over(&mut self, start: &StartPoint) -> Result<(), Error> {
        if start.snapshot.world_id()? != self.id {
            return Err(Error::snapshot("the start point is of another world"));
        }
        self.require_idle("restore a snapshot")?;
        self.systems.check_still_there(&start.snapshot.systems)?;
        self.uninstall_since(start.installed);
        self.stage.was_captured = start.was_captured;
        self.restore(&start.snapshot)
    }
}
