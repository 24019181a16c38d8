//! What drives a joint.

use dotwork_describe::Describe;

use crate::check::MAX_VALUE;

/// Drives a hinge, a slider or a ball. Its units are radians and newton metres, or for a slider
/// metres and newtons.
///
/// On a ball it drives the twist, and treats the swing alike but with a goal of zero.
///
/// ```
/// # use dotwork_math::Vec3;
/// # use dotwork_physics::*;
/// let fan = Joint::hinge(Vec3::Y).with_motor(Motor::speed(10.0).with_max_force(5.0));
/// let stiff_elbow = Joint::hinge(Vec3::X).with_motor(Motor::speed(0.0).with_max_force(0.5));
/// ```
#[derive(Describe, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Motor {
    /// What it aims for.
    pub goal: MotorGoal,
    /// The greatest torque or force that it can give.
    pub max_force: f32,
}

/// What a [`Motor`] aims for.
#[derive(Describe, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum MotorGoal {
    /// A speed. At zero, the motor's greatest force acts as friction.
    Speed(f32),
    /// An angle or an offset, at which it slows down and stays.
    Position {
        /// Where it goes.
        position: f32,
        /// The speed at which it goes there.
        speed: f32,
    },
    /// An angle or an offset, towards which it pulls as a spring does.
    Spring {
        /// Where it does not pull.
        rest: f32,
        /// The force for each unit away from `rest`.
        stiffness: f32,
        /// The force for each unit of speed.
        damping: f32,
    },
}

impl Motor {
    const fn new(goal: MotorGoal) -> Self {
        Self { goal, max_force: MAX_VALUE }
    }

    /// A motor that keeps this speed, with any force.
    pub const fn speed(speed: f32) -> Self {
        Self::new(MotorGoal::Speed(speed))
    }

    /// A motor that goes to `position` at `speed`, with any force.
    pub const fn position(position: f32, speed: f32) -> Self {
        Self::new(MotorGoal::Position { position, speed })
    }

    /// A [spring](MotorGoal::Spring).
    pub const fn spring(rest: f32, stiffness: f32, damping: f32) -> Self {
        Self::new(MotorGoal::Spring { rest, stiffness, damping })
    }

    /// Sets `max_force`.
    #[must_use]
    pub const fn with_max_force(self, max_force: f32) -> Self {
        Self { max_force, ..self }
    }
}
