//! A vehicle's settings, its controls, and what it reports.

use dotwork_ecs::Component;

use super::Wheels;
use crate::check::{Checked, MAX_SIZE, number};
use crate::collider::CollisionLayers;

/// Makes a dynamic [`Body`](crate::Body) a vehicle that stands on its [`Wheels`] and faces +Z.
///
/// Its engine, brakes and springs are given in proportion to its mass, so the defaults suit any.
///
/// ```
/// # use dotwork_ecs::*;
/// # use dotwork_math::vec3;
/// # use dotwork_physics::*;
/// # use dotwork_transform::LocalTransform;
/// let mut world = World::new();
/// world.add_plugin(physics_plugin)?;
/// world.spawn((LocalTransform::from_xyz(0.0, -0.5, 0.0), Collider::cuboid(vec3(99.0, 1.0, 99.0))));
///
/// let wheel = |x, z: f32| Wheel { steering: if z > 0.0 { 1.0 } else { 0.0 }, ..Wheel::at(vec3(x, -0.35, z)) };
/// let wheels: Wheels = [wheel(-0.9, 1.3), wheel(0.9, 1.3), wheel(-0.9, -1.3), wheel(0.9, -1.3)].into_iter().collect();
/// let chassis = (Body::DYNAMIC, Collider { mass: 1200.0, ..Collider::cuboid(vec3(1.8, 0.6, 4.0)) });
/// let car = world.spawn((LocalTransform::from_xyz(0.0, 0.7, 0.0), chassis, Vehicle::default(), wheels));
///
/// world.get_mut::<VehicleInput>(car)?.throttle = 1.0;
/// (0..60).for_each(|_| world.update(1.0 / 60.0));
/// assert!(world.get::<VehicleState>(car)?.speed > 4.0);
/// # Ok::<(), Failure>(())
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(enableable, require(VehicleInput, VehicleState, Wheels))]
pub struct Vehicle {
    /// What the engine gives from rest, in metres a second squared. It fades towards `top_speed`.
    pub acceleration: f32,
    /// The speed at which the engine gives no more, in metres a second.
    pub top_speed: f32,
    /// The same in reverse.
    pub reverse_speed: f32,
    /// What the brakes give, as far as the tyres grip, in metres a second squared.
    pub braking: f32,
    /// How fast it slows down with no throttle, in metres a second squared.
    pub rolling_resistance: f32,
    /// The angle of full steering, in radians. At speed it is less, so that the tyres keep their grip.
    pub max_steering: f32,
    /// The seconds that it takes to go from straight ahead to full steering.
    pub steering_time: f32,
    /// How much the tyres' forces tilt it. At 1 they act at the ground, and a tall vehicle can roll
    /// over. At 0 they act level with its centre of mass.
    pub lean: f32,
    /// Whether it brakes by itself once it has nearly stopped and has no throttle.
    pub parks: bool,
    /// The layers on which its wheels run.
    pub ground_layers: CollisionLayers,
}

impl Default for Vehicle {
    fn default() -> Self {
        Self {
            acceleration: 5.0,
            top_speed: 40.0,
            reverse_speed: 10.0,
            braking: 9.0,
            rolling_resistance: 0.4,
            max_steering: 35_f32.to_radians(),
            steering_time: 0.25,
            lean: 0.3,
            parks: true,
            ground_layers: CollisionLayers::ALL,
        }
    }
}

impl Vehicle {
    pub(super) fn check(&self) -> Checked {
        number("`Vehicle.acceleration`", self.acceleration, 0.0, MAX_SIZE)?;
        number("`Vehicle.top_speed`", self.top_speed, 0.0, MAX_SIZE)?;
        number("`Vehicle.reverse_speed`", self.reverse_speed, 0.0, MAX_SIZE)?;
        number("`Vehicle.braking`", self.braking, 0.0, MAX_SIZE)?;
        number("`Vehicle.rolling_resistance`", self.rolling_resistance, 0.0, MAX_SIZE)?;
        number("`Vehicle.max_steering`", self.max_steering, 0.0, 1.5)?;
        number("`Vehicle.steering_time`", self.steering_time, 0.0, MAX_SIZE)?;
        number("`Vehicle.lean`", self.lean, 0.0, 1.0)
    }
}

/// The controls of a [`Vehicle`]. They stay as you set them, and are clamped to their ranges.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct VehicleInput {
    /// From -1, full reverse, to 1, full ahead.
    pub throttle: f32,
    /// From -1, to the driver's left, to 1, to the right.
    pub steering: f32,
    /// From 0 to 1. It acts on all wheels, and does not lock them.
    pub brake: f32,
    /// Whether the wheels that do not steer are locked, so that they slide.
    pub handbrake: bool,
}

impl VehicleInput {
    pub(super) fn check(&self) -> Checked {
        match [self.throttle, self.steering, self.brake].into_iter().any(f32::is_nan) {
            true => Err(format!("its input has a NaN: {self:?}")),
            false => Ok(()),
        }
    }
}

/// How a [`Vehicle`] moved as the last step began. Physics writes it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct VehicleState {
    /// Its speed over the ground along its +Z, in metres a second.
    pub speed: f32,
    /// Where its steering stands, from -1 to 1, as it follows the input.
    pub steering: f32,
    /// Whether any wheel is on the ground.
    pub is_grounded: bool,
    /// The last input, a change of which wakes it.
    pub(super) input: VehicleInput,
    /// Whether it has a bad value, which was reported.
    pub(super) is_refused: bool,
    pub(super) steps_asleep: u32,
}
