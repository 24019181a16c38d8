//! Rigid bodies, joints, characters, vehicles and casts for dotwork, on Rapier.
//!
//! ```
//! use dotwork_ecs::*;
//! use dotwork_math::vec3;
//! use dotwork_physics::*;
//! use dotwork_transform::LocalTransform;
//!
//! let mut world = World::new();
//! world.add_plugin(physics_plugin)?;
//! world.spawn((LocalTransform::from_xyz(0.0, -0.5, 0.0), Collider::cuboid(vec3(9.0, 1.0, 9.0))));
//! let ball = world.spawn((LocalTransform::from_xyz(0.0, 2.0, 0.0), Body::DYNAMIC, Collider::sphere(0.5)));
//!
//! (0..60).for_each(|_| world.update(1.0 / 60.0));
//! assert!((world.get::<LocalTransform>(ball)?.position.y - 0.5).abs() < 0.01);
//! # Ok::<(), Failure>(())
//! ```

#[cfg(feature = "bake")]
mod bake;
mod body;
mod cast;
mod character;
mod check;
mod collider;
mod contact;
mod convert;
mod events;
mod force;
mod joint;
mod mesh;
mod plugin;
mod shape;
mod simulation;
mod solver;
mod state;
mod stored;
mod sync;
mod vehicle;

#[cfg(feature = "bake")]
pub use bake::physics_bakers;
pub use body::{Axes, Body, BodyKind, Gravity, Impulse, Velocity};
pub use cast::{
    Cast, CastHit, ConvexHull, NearestHit, NearestPoint, Overlap, OverlapHit, QueryShape,
};
pub use character::{Character, CharacterInput, CharacterState, Ground, Touch, Touches};
pub use collider::{Collider, ColliderShape, CollisionLayers};
pub use contact::{ContactForce, ContactForceThreshold};
use dotwork_ecs::{Group, Result, SystemOptions, World, groups};
pub use events::{Collision, CollisionPhase, Collisions};
pub use force::Force;
pub use joint::{Joint, JointBroken, JointKind, JointState, Motor, MotorGoal};
pub use mesh::ColliderMesh;
pub use plugin::AppPhysics;
pub use shape::Decomposition;
pub use solver::SolverSettings;
pub use state::Physics;
pub use vehicle::{Vehicle, VehicleInput, VehicleState, Wheel, WheelGround, WheelState, Wheels};

/// All components of physics, as a tuple for registering the types that a file may hold.
pub type PhysicsComponents = (
    (Body, Collider, ColliderMesh, Velocity, Impulse, Collisions, Gravity),
    (Force, ContactForceThreshold, SolverSettings, Joint, JointState),
    (Character, CharacterInput, CharacterState, Touches),
    (Vehicle, VehicleInput, VehicleState, Wheels),
);

/// The group that steps physics. It runs after the other systems of
/// [`FixedStep`](dotwork_ecs::groups::FixedStep), unless a constraint says otherwise.
#[derive(Clone, Copy, Debug)]
pub struct PhysicsStep;

impl Group for PhysicsStep {}

/// Adds the resource [`Physics`] and the group [`PhysicsStep`].
///
/// # Errors
/// If the world has that group already.
pub fn physics_plugin(world: &mut World) -> Result {
    world.insert_resource(Physics::new(Default::default(), 0));
    world.add_event_buffers::<Collision>();
    world.refresh_on_borrow(sync::find_pending_colliders);
    world.add_system(PhysicsStep.in_group(groups::FixedStep).trailing())?;
    world.add_system(sync::step_physics.in_group(PhysicsStep))?;
    joint::add_to_world(world)?;
    character::add_to_world(world)
}
