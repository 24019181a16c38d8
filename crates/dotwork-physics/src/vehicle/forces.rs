//! Sets up the solver for one vehicle whose wheels have found the ground, and takes over its results.

use std::f32::consts::TAU;

use dotwork_math::{Vec2, Vec3, max, min, round};
use rapier3d::prelude as rapier;

use super::drive::Work;
use super::solve::{self, Motion, Tyre};
use super::{Wheel, WheelGround, WheelState, control};
use crate::convert::{Pose, from_vector};
use crate::simulation::Push;
use crate::state::Physics;

/// The slip angles at which tyres give all their grip. Steered ones are softer, so that the front
/// runs wide before the rear does.
const PEAK_SLIP: f32 = 0.07;
const STEERED_PEAK_SLIP: f32 = 0.11;
/// A tyre loses its strain as it rolls about this many metres.
const RELAXATION_LENGTH: f32 = 0.1;
/// A wheel accelerates what it stands on by no more than this, or it would shoot light things away.
const MAX_GROUND_ACCELERATION: f32 = 1000.0;

impl Work<'_> {
    /// Finds the forces on the vehicle and on what it stands on.
    pub(super) fn push(
        &mut self,
        physics: &Physics,
        body: &rapier::RigidBody,
        wakes: bool,
        seconds: f32,
    ) {
        let (simulation, start) = (&physics.simulation, Motion::of(body));
        let rotation = Pose::from_rapier(body.position()).rotation;
        let gravity = simulation.gravity() * body.gravity_scale();
        let ground_of = |ground: &WheelGround| simulation.body(ground.entity).map(Motion::of);
        let first = self.wheels.iter().find_map(|wheel| wheel.state.ground);
        let drift = first.and_then(|first| Some(ground_of(&first)?.velocity_at(first.point)));
        self.state.speed = (start.linear - drift.unwrap_or_default()).dot(rotation * Vec3::Z);
        self.state.is_grounded = first.is_some();
        control::steer(
            self.vehicle,
            self.state,
            self.wheels,
            (gravity.length(), self.scale),
            seconds,
        );

        let (engine, brake) = control::pedals(self.vehicle, self.state.input, self.state.speed);
        let driven = self.wheels.iter().filter(|wheel| wheel.is_driven).count();
        let share =
            control::shares(self.wheels, from_vector(body.local_center_of_mass()) / self.scale);
        let (mut motion, mut tyres) = (start, Vec::with_capacity(self.wheels.len()));
        motion.linear += gravity * seconds;
        for (index, wheel) in self.wheels.iter_mut().enumerate() {
            let (up, axle) = (rotation * Vec3::Y, rotation * wheel.pose().1 * Vec3::X);
            let mass = body.mass() * share(wheel);
            let Some(ground) = &mut wheel.state.ground else { continue };
            // The solver takes the ground to be immovable. A light body is not, and would be shaken
            // ever harder if the wheel answered its every move.
            let below = ground_of(ground);
            let firmness = below.map_or(1.0, |it| it.firmness(ground.point, ground.normal, mass));
            let velocity = below.map_or(Vec3::ZERO, |it| it.velocity_at(ground.point));
            ground.velocity = ground.velocity.lerp(velocity, firmness);
            let ahead = axle.cross(ground.normal).normalize_or_zero();
            let directions = [ground.normal, ground.normal.cross(ahead), ahead];
            let height = up.dot(start.center - ground.point);
            let raised = ground.point + up * height * (1.0 - self.vehicle.lean);
            let points = [ground.point, raised, raised];
            let rows = solve::rows(
                &mut motion,
                [points, directions],
                ground.velocity,
                ground.force * seconds,
            );

            let slip = Vec2::new(rows[1].speed(&start), rows[2].speed(&start));
            let rate = TAU * wheel.frequency;
            let friction = simulation.collider(ground.collider).map_or(0.5, |it| it.1.friction());
            let peak_slip = if wheel.steering == 0.0 { PEAK_SLIP } else { STEERED_PEAK_SLIP };
            let tyre = Tyre {
                rows,
                mass,
                spring: mass
                    * seconds
                    * (gravity.length() + rate * rate * wheel.state.compression * self.scale),
                damper: mass * seconds * rate * (2.0 * wheel.damping + 0.5 * rate * seconds),
                clearance: (wheel.travel - wheel.state.compression) * self.scale,
                grip: wheel.grip * min(2.0 * friction, 1.0),
                peak_slip: peak_slip * slip.y.abs(),
                strain: (wheel.state.strain + slip * seconds * firmness)
                    / (1.0 + slip.y.abs() * seconds / RELAXATION_LENGTH),
                engine: if wheel.is_driven {
                    engine * body.mass() * seconds / driven as f32
                } else {
                    0.0
                },
                brake: brake * mass * seconds,
                is_locked: self.state.input.handbrake && wheel.steering == 0.0,
                ..Tyre::default()
            };
            tyres.push((index, tyre));
        }
        solve::solve(&mut motion, &mut tyres, seconds);

        let mut own = Push { body: self.entity, force: Vec3::ZERO, torque: Vec3::ZERO, wakes };
        for (index, tyre) in tyres {
            own.torque +=
                tyre.rows.iter().map(|row| row.lever * row.impulse).sum::<Vec3>() / seconds;
            let Some(ground) = self.wheels[index].record(&tyre, &motion, self.scale, seconds)
            else {
                continue;
            };
            own.force += ground.force;
            if let Some(below) = simulation.body(ground.entity).filter(|below| below.is_dynamic()) {
                let force = -ground.force.clamp_length_max(below.mass() * MAX_GROUND_ACCELERATION);
                let torque = (ground.point - Motion::of(below).center).cross(force);
                self.pushes.push(Push { body: ground.entity, force, torque, wakes: true });
            }
        }
        self.pushes.push(own);
        self.wheels.iter_mut().for_each(|wheel| wheel.state.turn(seconds));
    }
}

impl Wheel {
    /// Takes over what the solver found, at whose end the vehicle has this motion.
    fn record(
        &mut self,
        tyre: &Tyre,
        motion: &Motion,
        scale: f32,
        seconds: f32,
    ) -> Option<WheelGround> {
        let ground = self.state.ground.as_mut()?;
        let [_, sideways, forwards] = tyre.rows.map(|row| row.speed(motion));
        let rolling = if tyre.is_locked { 0.0 } else { forwards };
        ground.force =
            tyre.rows.iter().map(|row| row.direction * row.impulse).sum::<Vec3>() / seconds;
        ground.skid =
            if tyre.is_sliding { Vec2::new(sideways, forwards - rolling).length() } else { 0.0 };
        self.state.spin = rolling / (self.radius * scale);
        let keeps = [!tyre.is_sliding, tyre.is_held].map(f32::from);
        self.state.strain = tyre.strain * Vec2::from(keeps);
        Some(*ground)
    }
}

impl WheelState {
    fn turn(&mut self, seconds: f32) {
        if self.ground.is_none() {
            (self.spin, self.strain) = (self.spin * max(1.0 - seconds, 0.0), Vec2::ZERO);
        }
        let roll = self.roll + self.spin * seconds;
        self.roll = roll - TAU * round(roll / TAU);
    }
}
