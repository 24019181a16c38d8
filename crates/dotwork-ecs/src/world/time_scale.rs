//! Pausing a world's time, and changing its speed.

use dotwork_describe::Describe;

/// A higher scale would let one frame hold more fixed steps than a game could run.
const MAX_SCALE: f64 = 1000.0;

/// The resource that pauses or scales the [`Time`](crate::Time) of its world, from the next update
/// on. Insert it to use it. It is part of snapshots, saves and the hash.
///
/// ```
/// # use dotwork_ecs::*;
/// let mut world = World::new();
/// world.insert_resource(TimeScale::new(0.5));
/// world.update(0.25);
/// world.resource_mut::<TimeScale>()?.is_paused = true;
/// world.update(0.25);
/// assert_eq!((world.time().elapsed(), world.time().unscaled().elapsed()), (0.125, 0.5));
/// # Ok::<(), Error>(())
/// ```
#[derive(Describe, Clone, Copy, Debug, PartialEq)]
pub struct TimeScale {
    /// The seconds of the world's time that pass in one real second. It is used clamped to between 0
    /// and 1,000. Zero pauses the time, and so does a value that is not a number.
    pub scale: f64,
    /// Stops the time, whatever the scale.
    pub is_paused: bool,
}

impl TimeScale {
    /// This scale, not paused.
    pub const fn new(scale: f64) -> Self {
        Self { scale, is_paused: false }
    }

    /// What the seconds of a frame are multiplied by.
    pub(crate) fn factor(self) -> f64 {
        if self.scale > 0.0 && !self.is_paused { self.scale.min(MAX_SCALE) } else { 0.0 }
    }
}

/// A scale of 1.
impl Default for TimeScale {
    fn default() -> Self {
        Self::new(1.0)
    }
}
