//! Physics in an app.

use dotwork_app::App;
use dotwork_local::AppDebugViews;

use crate::{PhysicsComponents, character, contact, joint, physics_plugin, shape, vehicle};

/// Physics, for an [`App`].
pub trait AppPhysics {
    /// Steps physics in the fixed-rate group, and lets scenes hold bodies and colliders.
    fn physics(self) -> Self;
}

impl AppPhysics for App {
    fn physics(self) -> Self {
        let app = self.plugin(physics_plugin).stored::<PhysicsComponents>();
        let app = app.debug_view("contacts", contact::draw_contacts).with(vehicle::add_to_app);
        let app = app.with(shape::add_to_app).with(joint::add_to_app).with(character::add_to_app);
        #[cfg(feature = "bake")]
        let app = dotwork_bake::AppBaking::baking(app, crate::physics_bakers);
        app
    }
}
