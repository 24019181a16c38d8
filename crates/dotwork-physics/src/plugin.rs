//! Physics in an app.

use dotwork_app::App;

use crate::{PhysicsComponents, physics_plugin};

/// Physics, for an [`App`].
pub trait AppPhysics {
    /// Steps physics in the fixed-rate group, and lets scenes hold bodies and colliders.
    fn physics(self) -> Self;
}

impl AppPhysics for App {
    fn physics(self) -> Self {
        let app = self.plugin(physics_plugin).stored::<PhysicsComponents>();
        #[cfg(feature = "bake")]
        let app = dotwork_bake::AppBaking::baking(app, crate::physics_bakers);
        app
    }
}
