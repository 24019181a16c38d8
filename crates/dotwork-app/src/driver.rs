//! What runs an app's frames in place of a plain update, such as a network session.

use std::time::Duration;

use dotwork_ecs::{Result, World};

/// The pause between tries, for a loop whose [`Driver`] has no frame yet.
pub const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// Takes the place of [`World::update`] in each frame. See [`App::driver`](crate::App::driver).
///
/// It owns the course of the simulation, so nothing else may edit, rewind or load that world.
pub trait Driver {
    /// What messages call it, such as "a rollback session".
    fn name(&self) -> &'static str;

    /// Takes the world one frame further and gives `true`, or gives `false` at once if it cannot yet.
    fn frame(&mut self, world: &mut World, seconds: f64) -> Result<bool>;

    /// How many frames are ready beyond those that the time calls for, and should run now.
    fn extra_frames(&self) -> usize {
        0
    }

    /// The most frames that a rollback can go back. What is older than that is final.
    fn rollback_window(&self) -> u64 {
        0
    }

    /// How many frames it has run again so far, after rollbacks.
    fn replayed_frames(&self) -> u64 {
        0
    }

    /// Runs after the last frame, before the app's own finishing code.
    fn finish(self: Box<Self>, world: &mut World, seconds: f64) -> Result;
}
