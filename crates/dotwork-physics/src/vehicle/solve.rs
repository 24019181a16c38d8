//! Finds the impulses that the ground gives to one vehicle's wheels in a step.
//!
//! It is a small solver of sequential impulses, on a copy of the vehicle's velocity. Springs and tyres
//! are solved for the velocity at the end of the step, which is stable however stiff they are.

use dotwork_math::{Mat3, Vec2, Vec3, clamp, max, min};
use rapier3d::prelude as rapier;

use crate::convert::from_vector;

const ITERATIONS: usize = 6;
/// The part of an error in position that one step takes back.
const RECOVERY: f32 = 0.2;
/// How much a tyre that grips gives way. Rigid ones would fight one another until they slid.
const SOFTNESS: f32 = 0.2;
/// The greatest speed at which a wheel is pushed back within its travel, in metres a second.
const MAX_RECOVERY_SPEED: f32 = 1.0;

/// A body's velocity, and how impulses change it.
#[derive(Clone, Copy)]
pub(super) struct Motion {
    pub center: Vec3,
    pub linear: Vec3,
    pub angular: Vec3,
    inverse_mass: Vec3,
    inverse_inertia: Mat3,
}

impl Motion {
    pub fn of(body: &rapier::RigidBody) -> Self {
        let mass = body.mass_properties();
        let inertia = mass.effective_world_inv_inertia;
        let [x, y, z] = rapier::Vector::AXES.map(|axis| from_vector(inertia.mul_vec(axis)));
        Self {
            center: from_vector(body.position() * body.local_center_of_mass()),
            linear: from_vector(body.linvel()),
            angular: from_vector(body.angvel()),
            inverse_mass: from_vector(mass.effective_inv_mass),
            inverse_inertia: Mat3::from_cols(x, y, z),
        }
    }

    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.linear + self.angular.cross(point - self.center)
    }

    /// How firm it is under a wheel that bears `mass`: from 1 if it is immovable, towards 0 if it is
    /// light.
    pub fn firmness(&self, point: Vec3, normal: Vec3, mass: f32) -> f32 {
        1.0 / (1.0 + 2.0 * mass * self.row(point, normal).response)
    }

    /// A row for impulses on this body at `point` along `direction`.
    fn row(&self, point: Vec3, direction: Vec3) -> Row {
        let lever = (point - self.center).cross(direction);
        let (linear, angular) = (self.inverse_mass * direction, self.inverse_inertia * lever);
        let response = max(direction.dot(linear) + lever.dot(angular), 1e-12);
        Row { direction, lever, linear, angular, response, ..Row::default() }
    }
}

/// One direction in which a wheel is pushed.
#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    pub direction: Vec3,
    pub lever: Vec3,
    pub impulse: f32,
    /// The changes of the vehicle's velocities for a unit impulse.
    linear: Vec3,
    angular: Vec3,
    /// The change of the speed along this row for a unit impulse.
    response: f32,
    ground_speed: f32,
}

impl Row {
    /// The speed over the ground.
    pub fn speed(&self, motion: &Motion) -> f32 {
        self.direction.dot(motion.linear) + self.lever.dot(motion.angular) - self.ground_speed
    }

    /// The impulse that would bring that speed to `goal`, less `softness` times that impulse.
    fn impulse_for(&self, motion: &Motion, goal: f32, softness: f32) -> f32 {
        (self.impulse * self.response + goal - self.speed(motion)) / (self.response + softness)
    }

    fn set(&mut self, motion: &mut Motion, impulse: f32) {
        motion.linear += self.linear * (impulse - self.impulse);
        motion.angular += self.angular * (impulse - self.impulse);
        self.impulse = impulse;
    }
}

/// A wheel on the ground. Its spring, damper, engine and brake give impulses over the step.
#[derive(Clone, Copy, Default)]
pub(super) struct Tyre {
    /// Along the ground's normal, sideways and forwards.
    pub rows: [Row; 3],
    /// What the suspension gives if the wheel does not move, and how much less for each metre a
    /// second at which it extends.
    pub spring: f32,
    pub damper: f32,
    /// The metres that the wheel can still move up.
    pub clearance: f32,
    /// The part of the vehicle's mass that it bears at rest.
    pub mass: f32,
    pub grip: f32,
    /// The sideways speed at which the tyre gives all its grip.
    pub peak_slip: f32,
    pub strain: Vec2,
    pub engine: f32,
    pub brake: f32,
    pub is_locked: bool,
    /// Whether the tyre slides, and whether the brake holds.
    pub is_sliding: bool,
    pub is_held: bool,
}

/// The rows of a wheel that is pushed at `points` along `directions`, on ground of this velocity.
/// They start with `last`, the impulse of the step before.
pub(super) fn rows(
    vehicle: &mut Motion,
    [points, directions]: [[Vec3; 3]; 2],
    ground_velocity: Vec3,
    last: Vec3,
) -> [Row; 3] {
    [0, 1, 2].map(|index| {
        let mut row = vehicle.row(points[index], directions[index]);
        row.ground_speed = ground_velocity.dot(row.direction);
        row.set(vehicle, last.dot(row.direction));
        row
    })
}

pub(super) fn solve(motion: &mut Motion, tyres: &mut [(usize, Tyre)], seconds: f32) {
    for _ in 0..ITERATIONS {
        tyres.iter_mut().for_each(|(_, tyre)| tyre.carry(motion, seconds));
        tyres.iter_mut().for_each(|(_, tyre)| tyre.grip(motion, seconds));
    }
}

impl Tyre {
    fn carry(&mut self, motion: &mut Motion, seconds: f32) {
        let row = &mut self.rows[0];
        let lack = self.spring - self.damper * row.speed(motion) - row.impulse;
        let sprung = row.impulse + lack / (1.0 + self.damper * row.response);
        let least_speed = match self.clearance > 0.0 {
            true => -self.clearance / seconds,
            false => min(-RECOVERY * self.clearance / seconds, MAX_RECOVERY_SPEED),
        };
        row.set(motion, max(max(sprung, row.impulse_for(motion, least_speed, 0.0)), 0.0));
    }

    fn grip(&mut self, motion: &mut Motion, seconds: f32) {
        let [normal, side, ahead] = &mut self.rows;
        let (most, goal) = (self.grip * normal.impulse, -RECOVERY / seconds * self.strain);
        let softness = SOFTNESS / self.mass;
        let stopping = ahead.impulse_for(motion, goal.y, softness);
        let mut wanted = Vec2::new(side.impulse_for(motion, goal.x, softness), stopping);
        if !self.is_locked && most > 0.0 {
            // A rolling tyre's sideways force grows with its slip, up to all its grip.
            wanted.x = side.impulse_for(motion, goal.x, softness + self.peak_slip / most);
            wanted.y = clamp(stopping, self.engine - self.brake, self.engine + self.brake);
        }
        self.is_sliding = wanted.length_squared() > most * most;
        self.is_held = !self.is_sliding && wanted.y == stopping;
        let given = match self.is_locked {
            true => wanted.clamp_length_max(most),
            // The engine and the brakes get what cornering leaves, so that neither causes a spin.
            false => {
                let sideways = clamp(wanted.x, -0.95 * most, 0.95 * most);
                let left = max(most * most - sideways * sideways, 0.0).sqrt();
                Vec2::new(sideways, clamp(wanted.y, -left, left))
            }
        };
        side.set(motion, given.x);
        ahead.set(motion, given.y);
    }
}
