//! One step of all vehicles: deciding which are awake, and finding their ground.

use dotwork_ecs::{Enabled, Entity, IgnoreEnabled, World};
use dotwork_math::{Quat, Vec3};
use dotwork_transform::LocalTransform;
use rapier3d::prelude as rapier;

use super::{Vehicle, VehicleInput, VehicleState, Wheel, WheelGround, WheelState, Wheels};
use crate::cast::Cast;
use crate::check::Faults;
use crate::convert::Pose;
use crate::simulation::Push;
use crate::state::Physics;

/// How many vehicles a thread takes at a time.
const BATCH: usize = 32;
/// A wheel does not stand on a surface whose normal has less than this along the suspension.
const MIN_UPRIGHTNESS: f32 = 0.3;
/// A sleeping vehicle wakes if the ground under a wheel has moved this many metres.
const DISTURBANCE: f32 = 2e-3;
/// A sleeping vehicle casts its rays only once in this many steps, unless its ground goes or moves.
const DOZING_STEPS: u32 = 16;

/// One vehicle, and what its step gives.
pub(super) struct Work<'a> {
    pub entity: Entity,
    pub vehicle: &'a Vehicle,
    input: VehicleInput,
    pub scale: f32,
    pub state: &'a mut VehicleState,
    pub wheels: &'a mut [Wheel],
    pub pushes: Vec<Push>,
    fault: Option<String>,
}

/// Poses the wheels' entities. Returns the forces of the coming step, and the entities that it posed.
pub(crate) fn drive_vehicles(
    world: &mut World,
    physics: &Physics,
    seconds: f32,
    faults: &mut Faults,
) -> (Vec<Push>, Vec<Entity>) {
    type Controls<'a> = (Entity, &'a Vehicle, &'a VehicleInput, &'a LocalTransform);
    if seconds == 0.0 || world.query::<&VehicleState>().is_empty() {
        return Default::default();
    }
    let mut pushes = drop_idle_vehicles(world);
    let pool = world.pool().clone();
    let mut vehicles = world.query::<(Controls, &mut VehicleState, &mut Wheels)>();
    let mut all: Vec<_> = (vehicles.iter_mut())
        .map(|((entity, vehicle, &input, local), state, wheels)| {
            let (scale, pushes) = (local.scale, Vec::new());
            Work { entity, vehicle, input, scale, state, wheels, pushes, fault: None }
        })
        .collect();
    pool.for_each_mut(&mut all, BATCH, |_, work| work.run(physics, seconds));

    let (mut poses, mut refused) = (Vec::new(), Vec::new());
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
    for &(entity, position, rotation) in &poses {
        if let Ok(local) = world.get_mut::<LocalTransform>(entity) {
            (local.position, local.rotation) = (position, rotation);
        }
    }
    for (entity, why) in refused {
        faults.add(world, "leaves out the wheels of", entity, &why);
    }
    (pushes, poses.into_iter().map(|(entity, ..)| entity).collect())
}

/// Wakes the bodies that stood on their wheels, and whose `Vehicle` is now disabled, gone or bad.
fn drop_idle_vehicles(world: &mut World) -> Vec<Push> {
    type Parts<'a> = (Entity, Option<Enabled<Vehicle>>, &'a VehicleState);
    let all = world.query_filtered::<Parts, IgnoreEnabled>();
    let idle = all.iter().filter(|(_, is_on, state)| {
        state.is_grounded && (state.is_refused || !is_on.as_ref().is_some_and(|it| it.get()))
    });
    let idle: Vec<_> = idle.map(|(entity, ..)| entity).collect();
    let wake = |body| {
        _ = world.get_mut::<VehicleState>(body).map(|state| state.is_grounded = false);
        Push { body, force: Vec3::ZERO, torque: Vec3::ZERO, wakes: true }
    };
    idle.into_iter().map(wake).collect()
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
        if !wakes && body.is_sleeping() && self.can_doze(physics) {
            return;
        }
        wakes |= self.find_ground(physics, body);
        if wakes || !body.is_sleeping() {
            self.push(physics, body, wakes, seconds);
        }
        // Only a damaged state or an absurd value can lead here.
        let is_sound =
            |it: &Wheel| (it.state.roll + it.state.steering + it.state.compression).is_finite();
        if self.pushes.iter().any(|push| push.check().is_err()) || !self.wheels.iter().all(is_sound)
        {
            self.pushes.clear();
            *self.state = VehicleState::default();
            self.wheels.iter_mut().for_each(|wheel| wheel.state = WheelState::default());
        }
    }

    fn can_doze(&mut self, physics: &Physics) -> bool {
        self.state.steps_asleep = self.state.steps_asleep.wrapping_add(1);
        // The handle spreads the work of a car park over the steps.
        let is_due =
            self.state.steps_asleep.wrapping_add(self.entity.index()).is_multiple_of(DOZING_STEPS);
        let mut checked = None;
        let mut grounds = self.wheels.iter().filter_map(|wheel| wheel.state.ground);
        !is_due
            && grounds.all(|ground| {
                checked.replace(ground.collider) == Some(ground.collider)
                    || physics.simulation.collider(ground.collider).is_some()
                        && !physics.simulation.body(ground.entity).is_some_and(can_move)
            })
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
            is_restless |= ground.is_some_and(can_move);
            // The wheels of a vehicle that was just switched on may have no state yet.
            is_restless |= hit.is_some() && !self.state.is_grounded;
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
}

fn can_move(ground: &rapier::RigidBody) -> bool {
    ground.is_dynamic() || ground.is_moving() || ground.position() != ground.next_position()
}
