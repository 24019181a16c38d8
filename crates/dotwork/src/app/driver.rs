//! What runs an app's frames in place of a plain update, such as a network session.

use crate::ecs::{Result, World};

pub(crate) trait Driver {
    /// Takes the world one frame further.
    fn frame(&mut self, world: &mut World, dt: f64) -> Result;

    /// Runs after the last frame, before the app's own finishing code.
    fn finish(self: Box<Self>, world: &mut World, dt: f64) -> Result;
}
