//! Inputs of `boids` and `scatter`, with the settings of those samples' scenes.

use glam::{Vec3, vec3};

use super::{DT, Random};

/// The side of a cell. Fish in one cell are neighbours.
pub const CELL_SIZE: f32 = 8.0;
/// The distance that a fish swims in a second.
pub const SWIM_SPEED: f32 = 25.0;
/// The weight of the way to the target, where alignment and separation each weigh one.
pub const CHASE: f32 = 2.0;
/// A predator nearer than this makes a fish flee.
pub const FEAR_DISTANCE: f32 = 30.0;
/// Where each target starts, and its degrees a second about the Y axis.
pub const TARGETS: [(Vec3, f32); 2] =
    [(vec3(80.0, 20.0, 0.0), 12.0), (vec3(-80.0, -20.0, 0.0), 12.0)];
/// The same for the predator.
pub const PREDATOR: (Vec3, f32) = (vec3(0.0, 0.0, 70.0), -25.0);

/// Frames from one batch of cubes to the next. About as many batches are in flight at once.
pub const BATCH_FRAMES: usize = 12;
/// The distance that a cube flies in a second.
pub const FLIGHT_SPEED: f32 = 5.0;
/// A cube's scale.
pub const CUBE_SCALE: f32 = 0.5;
const FLIGHT_RANGE: f32 = 15.0;

/// Each fish's position and heading. The ball that they fill has the same density for any `count`.
pub fn school(count: usize) -> impl ExactSizeIterator<Item = (Vec3, Vec3)> {
    let radius = 50.0 * (count as f32 / 100_000.0).cbrt();
    let mut random = Random(4);
    let mut in_ball = move || loop {
        let point = vec3(random.signed(), random.signed(), random.signed());
        if (1e-6..1.0).contains(&point.length_squared()) {
            break point;
        }
    };
    (0..count).map(move |_| (in_ball() * radius, in_ball().normalize()))
}

/// The target and the colour of cube `number`. The target lies half-way through a frame's flight,
/// so that rounding cannot change the frame of arrival.
#[inline]
pub fn flight(number: usize) -> (Vec3, [f32; 4]) {
    let mut random = Random::keyed(number as u64);
    let aim = vec3(random.signed(), 0.0, random.signed()) * FLIGHT_RANGE;
    let frames = (aim.length() / (FLIGHT_SPEED * DT)) as u32 as f32 + 0.5;
    let target = aim.normalize_or(Vec3::X) * (frames * FLIGHT_SPEED * DT);
    (target, [1.0, random.signed().abs(), 0.1, 1.0])
}
