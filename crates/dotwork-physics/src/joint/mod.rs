//! Joints between bodies, as components. [`crate::sync`] passes them to the simulation.

#[cfg(feature = "bake")]
mod bake;
mod check;
mod component;
mod motor;
mod placement;
mod state;
mod view;

use dotwork_app::App;
use dotwork_ecs::{Result, SystemOptions, With, World};
use dotwork_local::AppDebugViews;

#[cfg(feature = "bake")]
pub(crate) use self::bake::add_bakers;
pub use self::component::{Joint, JointKind};
pub use self::motor::{Motor, MotorGoal};
pub(crate) use self::placement::{JointPlacement, place_instances};
pub use self::state::{JointBroken, JointState};

pub(crate) fn add_to_world(world: &mut World) -> Result {
    // A frame may have no step, and must not draw a new instance in pieces.
    Ok(world.add_system(place_instances.require::<With<JointPlacement>>()).map(drop)?)
}

pub(crate) fn add_to_app(app: App) -> App {
    app.stored::<(Joint, JointState, JointPlacement)>().debug_view("joints", view::draw_joints)
}
