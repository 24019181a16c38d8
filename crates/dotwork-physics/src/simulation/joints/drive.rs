//! Steers motors before each step, and keeps their bodies awake.

use std::f32::consts::{PI, TAU};

use dotwork_math::min;
use rapier3d::prelude::JointMotor;

use super::constraint::{self, APPROACH_RATE};
use crate::joint::{JointKind, Motor, MotorGoal};
use crate::simulation::Simulation;

/// Within this many radians or metres of a limit, a motor that presses against it may sleep.
const AT_LIMIT: f32 = 1e-3;

impl Simulation {
    /// Rapier's motors approach a position at a speed that grows with the distance, and by the shorter
    /// way round even if a limit blocks that. So one that is far from its position is given a speed.
    pub(super) fn steer_motors(&mut self, seconds: f32) {
        for index in 0..self.joints.motorised.len() {
            let Some((entity, ())) = self.joints.motorised.get_index(index) else { continue };
            let tracked = &self.joints.entries[entity];
            let [main, second] = tracked.handles;
            let (Some(known), Some(handle)) = (tracked.joint.known(), second.or(main)) else {
                continue;
            };
            let world = &self.rapier.0;
            let Some(joint) = world.impulse_joints.get(handle) else { continue };
            let bodies = [joint.body1(), joint.body2()];
            let Some(mut motor) = constraint::motor_within_limits(&known.settings) else {
                continue;
            };
            if bodies
                .iter()
                .any(|&body| world.bodies[body].is_dynamic() && world.bodies[body].is_sleeping())
            {
                continue;
            }

            let state = known.state_at(self.frames_of(known, joint));
            let is_slider = known.settings.kind == JointKind::Slider;
            let now = if is_slider { state.offset } else { state.angle };
            if let MotorGoal::Position { position, speed } = motor.goal {
                let mut gap = position - now;
                if !is_slider && known.settings.limits.is_none() && gap.abs() > PI {
                    gap -= TAU.copysign(gap);
                }
                if gap.abs() > min(speed / APPROACH_RATE, 1.0) {
                    let speed = min(speed, gap.abs() / seconds).copysign(gap);
                    motor = Motor { goal: MotorGoal::Speed(speed), ..motor };
                }
            }
            let [least, greatest] = known.settings.limits.unwrap_or([f32::MIN, f32::MAX]);
            let is_under_way = matches!(motor.goal, MotorGoal::Speed(speed)
                if speed > 0.0 && now < greatest - AT_LIMIT || speed < 0.0 && now > least + AT_LIMIT);

            let axis = constraint::free_axis(&known.settings) as usize;
            let zero = constraint::rapier_zero(&known.settings);
            let old = joint.data.motors[axis];
            let new = JointMotor { impulse: old.impulse, ..constraint::to_motor(motor, zero) };
            let world = &mut self.rapier.0;
            // Any write makes Rapier lay out all its joints again.
            if new != old
                && let Some(joint) = world.impulse_joints.get_mut(handle, false)
            {
                joint.data.motors[axis] = new;
            }
            if is_under_way {
                bodies.into_iter().for_each(|body| world.wake_up(body, true));
            }
        }
    }
}
