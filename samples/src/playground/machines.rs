//! The two things that move by themselves: a ferry and a car.

use dotwork::physics::VehicleInput;
use dotwork::prelude::*;

/// Moves a kinematic body to and fro.
#[derive(Authoring)]
#[authoring(name = "Ferry")]
pub(super) struct FerryAuthoring {
    /// From its first dock to its second, in metres.
    travel: Vec3,
    /// How long a crossing takes.
    #[authoring(default = 3.0, range = 0.1..)]
    crossing_seconds: f32,
    /// How long it waits at each dock.
    #[authoring(default = 1.5, range = 0.0..)]
    docked_seconds: f32,
}

#[derive(Component, Clone, Copy)]
pub(super) struct Ferry {
    docks: [Vec3; 2],
    crossing_seconds: f32,
    docked_seconds: f32,
    /// The dock that it is at, or has left.
    dock: u8,
    /// The seconds since it came there.
    clock: f32,
}

impl Bake for FerryAuthoring {
    fn bake(&self, baker: &mut Baker) -> Result {
        let start = baker.world_matrix(baker.object()).translation;
        let Self { travel, crossing_seconds, docked_seconds } = *self;
        let docks = [start, start + travel];
        let entity = baker.entity(TransformUsage::Dynamic);
        baker.add(entity, Ferry { docks, crossing_seconds, docked_seconds, dock: 0, clock: 0.0 })
    }
}

impl Ferry {
    /// Whether it is at this dock, and will stay long enough to step on or off.
    pub fn is_boarding_at(&self, dock: u8) -> bool {
        self.dock == dock && self.clock <= 0.5 * self.docked_seconds
    }
}

/// Writing the transform of a kinematic body is all that it takes to carry a character.
pub(super) fn sail(time: Time, ferries: Query<(&mut Ferry, &mut LocalTransform)>) {
    for (ferry, place) in ferries {
        ferry.clock += time.delta();
        if ferry.clock >= ferry.docked_seconds + ferry.crossing_seconds {
            (ferry.dock, ferry.clock) = (ferry.dock ^ 1, 0.0);
        }
        let part = math::max(ferry.clock - ferry.docked_seconds, 0.0) / ferry.crossing_seconds;
        let [from, to] =
            [ferry.dock, ferry.dock ^ 1].map(|dock| ferry.docks[usize::from(dock & 1)]);
        place.position = from.lerp(to, part * part * (3.0 - 2.0 * part));
    }
}

/// Drives a vehicle round a circle.
#[derive(Authoring, Component, Clone, Copy)]
pub(super) struct Driver {
    /// The middle of the circle.
    center: Vec3,
    /// Half of its width.
    #[authoring(default = 6.0, range = 1.0..)]
    radius: f32,
    /// Metres a second.
    #[authoring(default = 4.0, range = 0.0..)]
    speed: f32,
}

/// Steers at a point of the circle that is a little way ahead.
pub(super) fn drive(cars: Query<(&Driver, &LocalTransform, &Velocity, &mut VehicleInput)>) {
    for (driver, place, velocity, input) in cars {
        let outward = (place.position - driver.center).with_y(0.0).normalize_or_zero();
        let goal = driver.center + driver.radius * (Quat::from_rotation_y(0.7) * outward);
        let way = (goal - place.position).with_y(0.0).normalize_or_zero();
        input.steering = math::clamp(2.0 * way.dot(place.forward().cross(Vec3::Y)), -1.0, 1.0);
        input.throttle = math::clamp(driver.speed - velocity.linear.length(), 0.0, 1.0);
    }
}
