//! What runs an app's frames in place of a plain update, such as a network session.

use std::time::Duration;

use crate::ecs::{Result, World};

/// The pause between tries, for whatever has nothing to do but wait for the network.
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(1);

pub(crate) trait Driver {
    /// Takes the world one frame further, or says at once that it cannot yet.
    fn frame(&mut self, world: &mut World, dt: f64) -> Result<bool>;

    /// How many frames are ready beyond those that the time calls for, and should run now.
    #[cfg_attr(not(feature = "render"), allow(dead_code, reason = "only a window keeps a pace"))]
    fn extra_frames(&self) -> usize;

    /// Runs after the last frame, before the app's own finishing code.
    fn finish(self: Box<Self>, world: &mut World, dt: f64) -> Result;
}
