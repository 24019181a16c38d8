//! Turns a vehicle's controls into steering angles, and into what the engine and the brakes give.

use dotwork_math::{Vec2, Vec3, Vec3Swizzles, atan, atan2, clamp, max, min, tan};

use super::{Vehicle, VehicleInput, VehicleState, Wheel};

/// Below this many metres a second, a vehicle parks.
const PARKING_SPEED: f32 = 0.5;
/// The part of the tyres' grip that full steering asks for at speed.
const CORNERING: f32 = 1.1;

impl VehicleInput {
    pub(super) fn clamped(self) -> Self {
        let [throttle, steering] = [self.throttle, self.steering].map(|it| clamp(it, -1.0, 1.0));
        Self { throttle, steering, brake: clamp(self.brake, 0.0, 1.0), ..self }
    }
}

/// The acceleration that the engine gives, and the most that the brakes take away.
pub(super) fn pedals(vehicle: &Vehicle, input: VehicleInput, speed: f32) -> (f32, f32) {
    if input.throttle == 0.0 {
        let is_parked = vehicle.parks && speed.abs() < PARKING_SPEED;
        let brake = if is_parked { 1.0 } else { input.brake };
        return (0.0, vehicle.rolling_resistance + vehicle.braking * brake);
    }
    let top = if input.throttle > 0.0 { vehicle.top_speed } else { vehicle.reverse_speed };
    let reached = clamp(speed * input.throttle.signum() / max(top, 1e-6), 0.0, 1.0);
    let engine = vehicle.acceleration * input.throttle * (1.0 - reached * reached);
    (engine, vehicle.braking * input.brake)
}

/// Moves the steering towards the input, and turns each wheel so that all circle one point.
pub(super) fn steer(
    vehicle: &Vehicle,
    state: &mut VehicleState,
    wheels: &mut [Wheel],
    (gravity, scale): (f32, f32),
    seconds: f32,
) {
    let most = seconds / max(vehicle.steering_time, 1e-6);
    let gap = state.input.steering - state.steering;
    state.steering =
        if gap.abs() > most { state.steering + most.copysign(gap) } else { state.input.steering };

    // The point that it circles is abreast of the wheels that do not steer.
    let mean = |keeps: fn(&Wheel) -> bool, value: &dyn Fn(&Wheel) -> f32| {
        let (sum, count) = (wheels.iter().filter(|wheel| keeps(wheel)))
            .fold((0.0, 0.0), |(sum, count), wheel| (sum + value(wheel), count + 1.0));
        (count > 0.0).then(|| sum / count)
    };
    let pivot = mean(|it| it.steering == 0.0, &|it| it.center.z);
    let pivot = pivot.or_else(|| mean(|_| true, &|it| it.center.z)).unwrap_or(0.0);
    let wheelbase = mean(|it| it.steering != 0.0, &|it| (it.center.z - pivot).abs()).unwrap_or(0.0);
    let grip = mean(|_| true, &|it| it.grip).unwrap_or(0.0);
    let held = atan2(CORNERING * grip * gravity * wheelbase * scale, state.speed * state.speed);
    // A turn to the right is clockwise from above.
    let angle = -state.steering
        * if held > 0.0 { min(vehicle.max_steering, held) } else { vehicle.max_steering };

    for wheel in wheels {
        let (slope, ahead) = (tan(angle * wheel.steering), wheel.center.z - pivot);
        let inwards = if ahead.abs() > 1e-3 { wheel.center.x * slope / ahead } else { 0.0 };
        wheel.state.steering = atan(slope / max(1.0 - inwards, 0.3));
    }
}

/// The part of the weight that each wheel bears at rest, so that the vehicle stands level wherever
/// its centre of mass is. The parts are a linear function of the wheels' positions.
pub(super) fn shares(wheels: &[Wheel], center_of_mass: Vec3) -> impl Fn(&Wheel) -> f32 + use<> {
    let even = 1.0 / wheels.len() as f32;
    let middle = wheels.iter().map(|wheel| wheel.center.xz()).sum::<Vec2>() * even;
    // The small start keeps this solvable for wheels in one line.
    let (mut xx, mut xz, mut zz) = (1e-4, 0.0, 1e-4);
    for Vec2 { x, y: z } in wheels.iter().map(|wheel| wheel.center.xz() - middle) {
        (xx, xz, zz) = (xx + x * x, xz + x * z, zz + z * z);
    }
    let Vec2 { x, y: z } = center_of_mass.xz() - middle;
    let slope = Vec2::new(zz * x - xz * z, xx * z - xz * x) / (xx * zz - xz * xz);
    move |wheel| min(max(even + slope.dot(wheel.center.xz() - middle), 0.1 * even), 1.0)
}
