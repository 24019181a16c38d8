//! The snapshots of the last few frames.

use super::Snapshot;
use crate::error::Error;
use crate::world::World;

/// The snapshots of the last few frames, for rollback.
///
/// A frame takes the place of the one `capacity` frames before it, reuses its memory, and copies
/// only the columns that were written since.
///
/// ```
/// # use dotwork_ecs::*;
/// let (mut world, mut ring) = (World::new(), SnapshotRing::new(8));
/// for frame in 0..20 {
///     ring.save(&mut world, frame)?;
///     world.update(0.1);
/// }
/// ring.restore(&mut world, 15)?;
/// assert_eq!(world.time().tick(), 15);
/// assert!(ring.get(11).is_none());
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct SnapshotRing {
    slots: Vec<(u64, Snapshot)>,
}

impl SnapshotRing {
    /// A ring for this many consecutive frames.
    ///
    /// # Panics
    /// If `capacity` is 0, or there is not enough memory for so many.
    #[track_caller]
    pub fn new(capacity: usize) -> Self {
        assert!(capacity > 0, "a ring must have room for at least one snapshot");
        let mut slots = Vec::new();
        let fits = slots.try_reserve_exact(capacity).is_ok();
        assert!(fits, "there is not enough memory for a ring of {capacity} snapshots");
        slots.resize_with(capacity, || (0, Snapshot::new()));
        Self { slots }
    }

    /// Takes a snapshot as that of `frame`. Even after an error, the one it replaces is gone.
    ///
    /// # Errors
    /// As for [`World::snapshot`].
    pub fn save(&mut self, world: &mut World, frame: u64) -> Result<(), Error> {
        let slot = self.slot(frame);
        self.slots[slot].0 = frame;
        world.snapshot_into(&mut self.slots[slot].1)
    }

    /// The snapshot of `frame`, if the ring has it.
    pub fn get(&self, frame: u64) -> Option<&Snapshot> {
        let (held, snapshot) = &self.slots[self.slot(frame)];
        (*held == frame && snapshot.world.is_some()).then_some(snapshot)
    }

    /// [Restores](World::restore) the snapshot of `frame`. Later ones stay until they are replaced.
    ///
    /// # Errors
    /// As for `restore`, or if the ring has no snapshot of that frame.
    pub fn restore(&self, world: &mut World, frame: u64) -> Result<(), Error> {
        world.restore(self.get(frame).ok_or_else(|| {
            Error::snapshot(format_args!(
                "the ring has no snapshot of frame {frame}; it keeps the last {} that were saved",
                self.slots.len()
            ))
        })?)
    }

    fn slot(&self, frame: u64) -> usize {
        (frame % self.slots.len() as u64) as usize
    }
}
