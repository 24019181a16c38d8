//! Validation that keeps bad joints out of Rapier.

use std::f32::consts::PI;

use super::{Joint, JointKind, Motor, MotorGoal};
use crate::check::{self, Checked, MAX_VALUE, number};

/// The greatest angle, with room for the rounding of 180 degrees.
const HALF_TURN: f32 = PI + 1e-6;

fn amount(what: &str, value: f32) -> Checked {
    number(what, value, 0.0, MAX_VALUE)
}

impl Joint {
    pub(crate) fn check(&self) -> Checked {
        check::vector("`Joint.anchor`", self.anchor)?;
        self.to_anchor.map_or(Ok(()), |anchor| check::vector("`Joint.to_anchor`", anchor))?;
        self.rest_rotation.map_or(Ok(()), |rest| check::rotation("`Joint.rest_rotation`", rest))?;
        if self.axis.try_normalize().is_none() {
            return Err(format!("`Joint.axis` is {}, which is not a direction", self.axis));
        }
        self.break_force.map_or(Ok(()), |force| amount("`Joint.break_force`", force))?;
        self.break_torque.map_or(Ok(()), |torque| amount("`Joint.break_torque`", torque))?;

        // The greatest position, for the kinds that have one.
        let reach = match self.kind {
            JointKind::Fixed => None,
            JointKind::Hinge => Some(HALF_TURN),
            JointKind::Slider => Some(MAX_VALUE),
            JointKind::Ball { swing } => {
                number("the `swing` of the ball", swing.unwrap_or(0.0), 0.0, HALF_TURN)?;
                Some(HALF_TURN)
            }
            JointKind::Rope { length } => {
                amount("the `length` of the rope", length).map(|()| None)?
            }
            JointKind::Spring { length, stiffness, damping } => {
                amount("the `length` of the spring", length)?;
                check_spring(stiffness, damping).map(|()| None)?
            }
        };
        let Some(reach) = reach else {
            return match self.limits.is_some() || self.motor.is_some() {
                true => {
                    Err("only a hinge, a slider or a ball can have `limits` or a `motor`".into())
                }
                false => Ok(()),
            };
        };
        if let Some([least, greatest]) = self.limits {
            number("the first of `Joint.limits`", least, -reach, reach)?;
            number("the second of `Joint.limits`", greatest, least, reach)?;
        }
        self.motor.map_or(Ok(()), |motor| check_motor(motor, reach))
    }
}

fn check_motor(motor: Motor, reach: f32) -> Checked {
    amount("the `max_force` of the motor", motor.max_force)?;
    match motor.goal {
        MotorGoal::Speed(speed) => number("the `speed` of the motor", speed, -MAX_VALUE, MAX_VALUE),
        MotorGoal::Position { position, speed } => {
            number("the `position` of the motor", position, -reach, reach)?;
            amount("the `speed` of the motor", speed)
        }
        MotorGoal::Spring { rest, stiffness, damping } => {
            number("the `rest` of the spring", rest, -reach, reach)?;
            check_spring(stiffness, damping)
        }
    }
}

fn check_spring(stiffness: f32, damping: f32) -> Checked {
    amount("the `stiffness` of the spring", stiffness)?;
    amount("the `damping` of the spring", damping)
}
