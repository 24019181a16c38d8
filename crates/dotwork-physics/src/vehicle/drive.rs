//! One step of all vehicles: finding the ground, and the forces that come of it.

use std::f32::consts::TAU;

use dotwork_ecs::{Entity, World};
use dotwork_math::{Quat, Vec2, Vec3, max, min, round};
use dotwork_transform::LocalTransform;
use rapier3d::prelude as rapier;

use super::solve::{self, Motion, Tyre};
use super::{Vehicle, VehicleInput, VehicleState, Wheel, WheelGround, WheelState, Wheels, control};
use crate::cast::Cast;
use crate::check::Faults;
use crate::convert::{Pose, from_vector};
use crate::simulation::Push;
use crate::state::Physics;

/// How many vehicles a thread takes at a time.
const BATCH: usize = 32;
/// A wheel does not stand on a surface whose normal has less than this along the suspension.
const MIN_UPRIGHTNESS: f32 = 0.3;
/// The slip angles at which tyres give all their grip. Steered ones are softer, so that the front
/// runs wide before the rear does.
const PEAK_SLIP: f32 = 0.07;
const STEERED_PEAK_SLIP: f32 = 0.11;
/// A tyre loses its strain as it rolls about this many metres.
const RELAXATION_LENGTH: f32 = 0.1;
/// A wheel accelerates what it stands on by no more than this, or it would shoot light things away.
const MAX_GROUND_ACCELERATION: f32 = 1000.0;
/// A sleeping vehicle wakes if the ground under a wheel has moved this many metres.
const DISTURBANCE: f32 = 2e-3;

/// One vehicle, and what its step gives.
struct Work<'a> {
    entity: Entity,
    vehicle: &'a Vehicle,
    input: VehicleInput,
    scale: f32,
    state: &'a mut VehicleState,
    wheels: &'a mut [Wheel],
    pushes: Vec<Push>,
    fault: Option<String>,
}

/// Returns the forces of the coming step, and poses the wheels' entities.
pub(crate) fn drive_vehicles(
    world: &mut World,
    physics: &Physics,
    seconds: f32,
    faults: &mut Faults,
) -> Vec<Push> {
    type Controls<'a> = (Entity, &'a Vehicle, &'a VehicleInput, &'a LocalTransform);
    if seconds == 0.0 || world.query::<&Vehicle>().is_empty() {
        return Vec::new();
    }
    let pool = world.pool().clone();
    let mut vehicles = world.query::<(Controls, &mut VehicleState, &mut Wheels)>();
    let mut all: Vec<_> = (vehicles.iter_mut())
        .map(|((entity, vehicle, &input, local), state, wheels)| {
            let (scale, pushes) = (local.scale, Vec::new());
            Work { entity, vehicle, input, scale, state, wheels, pushes, fault: None }
        })
        .collect();
    pool.for_each_mut(&mut all, BATCH, |_, work| work.run(physics, seconds));

    let (mut pushes, mut poses, mut refused) = (Vec::new(), Vec::new(), Vec::new());
    for work in all {
        refused.extend(work.fault.map(|why| (work.entity, why)));
        if !work.pushes.is_empty() {
            pushes.extend(work.pushes);
            poses.extend(work.wheels.iter().filter_map(|wheel| {
                let (position, steering) = wheel.pose();
                let rotation = steering * Quat::from_rotation_x(wheel.state.roll) * wheel.rotation;
                Some((wheel.entity?, position, rotation))
            }));
        }
    }
    for (entity, position, rotation) in poses {
        if let Ok(local) = world.get_mut::<LocalTransform>(entity) {
            (local.position, local.rotation) = (position, rotation);
        }
    }
    for (entity, why) in refused {
        faults.add(world, "leaves out the wheels of", entity, &why);
    }
    pushes
}

impl Work<'_> {
    fn run(&mut self, physics: &Physics, seconds: f32) {
        let checked = self.vehicle.check().and_then(|()| self.input.check());
        let checked = checked.and_then(|()| self.wheels.iter().try_for_each(Wheel::check));
        let was_refused = std::mem::replace(&mut self.state.is_refused, checked.is_err());
        if let Err(why) = checked {
            return self.fault = (!was_refused).then_some(why);
        }
        let body = physics.simulation.body(self.entity);
        let Some(body) = body.filter(|it| it.is_dynamic() && it.mass() > 0.0 && self.scale > 0.0)
        else {
            return;
        };

        let input = self.input.clamped();
        let mut wakes = input.throttle != 0.0 || input != self.state.input;
        wakes |= input.steering != self.state.steering || was_refused;
        self.state.input = input;
        wakes |= self.find_ground(physics, body);
        if wakes || !body.is_sleeping() {
            self.push(physics, body, wakes, seconds);
        }
        // Only a damaged state or an absurd value can lead here.
        if self.pushes.iter().any(|push| push.check().is_err()) {
            self.pushes.clear();
            *self.state = VehicleState::default();
            self.wheels.iter_mut().for_each(|wheel| wheel.state = WheelState::default());
        }
    }

    /// Casts each wheel's ray. Returns whether the ground is such that the vehicle cannot sleep.
    fn find_ground(&mut self, physics: &Physics, body: &rapier::RigidBody) -> bool {
        let pose = Pose::from_rapier(body.position());
        let (up, mut is_restless) = (pose.rotation * Vec3::Y, false);
        for Wheel { center, radius, travel, state, .. } in self.wheels.iter_mut() {
            let top = pose.position + pose.rotation * ((*center + *travel * Vec3::Y) * self.scale);
            let ray = Cast::ray(top, -up).within((2.0 * *travel + *radius) * self.scale);
            let hit = physics.cast(ray.layers(self.vehicle.ground_layers).ignoring(self.entity));
            let hit = hit.filter(|hit| hit.normal.dot(up) >= MIN_UPRIGHTNESS);
            let compression =
                hit.map_or(-*travel, |hit| *travel + *radius - hit.distance / self.scale);

            let ground = hit.and_then(|hit| physics.simulation.body(hit.entity));
            is_restless |= ground.is_some_and(|ground| ground.is_dynamic() || ground.is_moving());
            is_restless |= (compression - state.compression).abs() * self.scale > DISTURBANCE;
            if is_restless || !body.is_sleeping() {
                state.compression = compression;
            }
            let (force, velocity) =
                state.ground.map(|it| (it.force, it.velocity)).unwrap_or_default();
            state.ground = hit.map(|hit| {
                let (entity, collider, point, normal) =
                    (hit.entity, hit.collider, hit.point, hit.normal);
                WheelGround { entity, collider, point, normal, force, skid: 0.0, velocity }
            });
        }
        is_restless
    }

    fn push(&mut self, physics: &Physics, body: &rapier::RigidBody, wakes: bool, seconds: f32) {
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
