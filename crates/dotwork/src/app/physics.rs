//! The part of an app that needs physics.

use super::App;
use crate::physics::{PhysicsComponents, physics_plugin};

impl App {
    /// Steps [physics](crate::physics) in the fixed-rate group, and lets scenes hold bodies and colliders.
    pub fn physics(self) -> Self {
        let app = self.plugin(physics_plugin).stored::<PhysicsComponents>();
        #[cfg(feature = "bake")]
        let app = app.baking(crate::physics::physics_bakers);
        app
    }
}
