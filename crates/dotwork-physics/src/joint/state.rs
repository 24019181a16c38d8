//! What physics reports of a joint.

use dotwork_ecs::{Component, Entity, Event};
use dotwork_math::Vec3;

/// The pose and the load of the [`Joint`](super::Joint) on this entity. Add it, and each step in which
/// the joint is awake writes it. It is all zeros while the joint does not act.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct JointState {
    /// How far `from` has turned about the axis, from -π to π radians: a hinge's angle, or a ball's
    /// twist.
    pub angle: f32,
    /// How far the axis has tilted, in radians.
    pub swing: f32,
    /// How far a slider has moved along its axis, in metres. For the other kinds it is the distance
    /// between the anchors.
    pub offset: f32,
    /// The force on `from`, in newtons and in world space, as a mean over the step.
    pub force: Vec3,
    /// The torque on `from` about its anchor, in newton metres. It includes the motor's.
    pub torque: Vec3,
}

/// The event that a [`Joint`](super::Joint) bore more than its `break_force` or `break_torque`.
/// Physics has disabled that component, and enabling it mends the joint.
#[derive(Event, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointBroken {
    /// The entity that has the `Joint`.
    pub joint: Entity,
    /// Where its anchor was, in world space.
    pub point: Vec3,
    /// The force on `from` in the step that broke it.
    pub force: Vec3,
    /// The torque on `from` in that step.
    pub torque: Vec3,
}
