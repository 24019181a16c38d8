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
use self::placement::{JointPlacement, place_instances};
pub use self::state::{JointBroken, JointState};
use crate::PhysicsStep;

pub(crate) fn add_to_world(world: &mut World) -> Result {
    world.add_system(
        place_instances_before_step.in_group(PhysicsStep).first().require::<With<JointPlacement>>(),
    )?;
    // A frame may have no step, and must not draw a new instance in pieces.
    Ok(world.add_system(place_instances.require::<With<JointPlacement>>()).map(drop)?)
}

/// Saves know a system by its name, so the second use of [`place_instances`] has its own.
fn place_instances_before_step(world: &mut World) {
    place_instances(world);
}

pub(crate) fn add_to_app(app: App) -> App {
    app.stored::<JointPlacement>().debug_view("joints", view::draw_joints)
}
