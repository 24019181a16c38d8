//! Our joints as Rapier's.

use dotwork_ecs::Entity;
use dotwork_math::{Quat, clamp};
use rapier3d::prelude::{GenericJoint, JointAxesMask as Mask, JointAxis, JointMotor, MotorModel};

use super::KnownJoint;
use crate::convert::{Pose, entity_to_data};
use crate::joint::{Joint, JointKind, Motor, MotorGoal};

/// Close to its position, a motor moves at this many times the remaining distance a second.
pub(super) const APPROACH_RATE: f32 = 20.0;
/// A damping so high that the motor sets the speed, whatever the mass.
const RIGID_DAMPING: f32 = 1e12;

/// Rapier's joint, and a second one for a motor that cannot be part of the first.
pub(super) fn to_rapier(entity: Entity, known: &KnownJoint) -> [Option<GenericJoint>; 2] {
    let settings = &known.settings;
    let (frame, zero) = (known.ends[0].frame, rapier_zero(settings));
    let rotation = frame.rotation * Quat::from_rotation_x(zero);
    let free = GenericJoint {
        local_frame1: Pose { rotation, ..frame }.to_rapier(),
        local_frame2: known.ends[1].frame.to_rapier(),
        contacts_enabled: settings.collides,
        user_data: entity_to_data(entity),
        ..GenericJoint::default()
    };
    let (mut joint, mut second) = (free, None);
    match settings.kind {
        JointKind::Fixed => joint.locked_axes = Mask::LOCKED_FIXED_AXES,
        JointKind::Hinge => joint.locked_axes = Mask::LOCKED_REVOLUTE_AXES,
        JointKind::Slider => joint.locked_axes = Mask::LOCKED_PRISMATIC_AXES,
        JointKind::Ball { swing } => {
            joint.locked_axes = Mask::LOCKED_SPHERICAL_AXES;
            if let Some(swing) = swing {
                joint.coupled_axes = Mask::ANG_Y | Mask::ANG_Z;
                // The swing is never negative, so this lower limit is never reached.
                joint.set_limits(JointAxis::AngY, [-1.0, swing]);
                // Rapier has no motors on coupled angular axes.
                second = settings.motor.map(|_| free);
            }
        }
        JointKind::Rope { length } => {
            joint.coupled_axes = Mask::LIN_AXES;
            joint.set_limits(JointAxis::LinX, [0.0, length]);
        }
        JointKind::Spring { length, stiffness, damping } => {
            joint.coupled_axes = Mask::LIN_AXES;
            set_motor(
                &mut joint,
                JointAxis::LinX,
                to_motor(Motor::spring(length, stiffness, damping), 0.0),
            );
        }
    }
    if let Some(limits @ [least, greatest]) = settings.limits {
        let half = 0.5 * (greatest - least);
        let limits = if settings.kind == JointKind::Slider { limits } else { [-half, half] };
        joint.set_limits(free_axis(settings), limits);
    }
    if let Some(motor) = motor_within_limits(settings) {
        let driven = second.as_mut().unwrap_or(&mut joint);
        set_motor(driven, free_axis(settings), to_motor(motor, zero));
        if let JointKind::Ball { .. } = settings.kind {
            let mut centring = motor;
            let (MotorGoal::Speed(goal)
            | MotorGoal::Position { position: goal, .. }
            | MotorGoal::Spring { rest: goal, .. }) = &mut centring.goal;
            *goal = 0.0;
            set_motor(driven, JointAxis::AngY, to_motor(centring, 0.0));
            set_motor(driven, JointAxis::AngZ, to_motor(centring, 0.0));
        }
    }
    [Some(joint), second]
}

/// The angle that is zero to Rapier. It is the middle of the limits, because Rapier takes the sine of
/// that middle with the platform's function, which is sure to be exact only at zero.
pub(super) fn rapier_zero(joint: &Joint) -> f32 {
    let limits = joint.limits.filter(|_| joint.kind != JointKind::Slider);
    limits.map_or(0.0, |[least, greatest]| 0.5 * (least + greatest))
}

/// The axis that the joint's limits and motor act on.
pub(super) fn free_axis(joint: &Joint) -> JointAxis {
    if joint.kind == JointKind::Slider { JointAxis::LinX } else { JointAxis::AngX }
}

/// The joint's motor, with a position beyond the limits moved onto them.
pub(super) fn motor_within_limits(joint: &Joint) -> Option<Motor> {
    let mut motor = joint.motor?;
    if let (MotorGoal::Position { position, .. }, Some([least, greatest])) =
        (&mut motor.goal, joint.limits)
    {
        *position = clamp(*position, least, greatest);
    }
    Some(motor)
}

fn set_motor(joint: &mut GenericJoint, axis: JointAxis, motor: JointMotor) {
    joint.motor_axes |= axis.into();
    joint.motors[axis as usize] = motor;
}

/// Rapier's motor, whose positions count from `zero`.
pub(super) fn to_motor(Motor { goal, max_force }: Motor, zero: f32) -> JointMotor {
    // With neither stiffness nor damping, Rapier's motor is rigid.
    let rigid = JointMotor { max_force, model: MotorModel::ForceBased, ..JointMotor::default() };
    match goal {
        MotorGoal::Speed(target_vel) => JointMotor { target_vel, ..rigid },
        MotorGoal::Position { position, .. } => {
            let stiffness = APPROACH_RATE * RIGID_DAMPING;
            JointMotor { target_pos: position - zero, stiffness, damping: RIGID_DAMPING, ..rigid }
        }
        MotorGoal::Spring { stiffness, damping, .. } if stiffness + damping < 1e-9 => {
            JointMotor { max_force: 0.0, ..rigid }
        }
        MotorGoal::Spring { rest, stiffness, damping } => {
            JointMotor { target_pos: rest - zero, stiffness, damping, ..rigid }
        }
    }
}
