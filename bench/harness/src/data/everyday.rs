//! Inputs of the workloads of everyday gameplay code.
//!
//! A faster contender takes more steps in a run, so each of these must keep its mix of branches
//! however many steps are taken.

use glam::{Quat, Vec3, vec3};

use super::{Pose, Random, body, heading, speed};

/// `switch_in_job` switches an entity on in one frame out of this many.
pub const PULSE: u32 = 16;
/// The frames that a new bullet lives for.
pub const LIFETIME: u32 = 50;
/// `status_commands` gives each entity the status once in this many frames.
pub const STATUS_PERIOD: u32 = 20;
/// The frames that an entity keeps the status for.
pub const STATUS_FRAMES: u32 = 10;
/// The float that the status holds.
pub const STATUS: f32 = 2.5;
/// Every list of `small_buffers` is shorter than this.
pub const BUFFER_CAPACITY: usize = 8;

/// So far that no seeker arrives during a run.
const JOURNEY: f32 = 100_000.0;

/// Whether entity `index` is in a random twentieth: switched off in `few_disabled`, and at its goal
/// in `seek`.
pub fn is_in_twentieth(index: usize) -> bool {
    Random::keyed(index as u64).below(20) == 0
}

/// The position, velocity and goal of entity `index` in `seek`.
pub fn seeker(index: usize) -> [Vec3; 3] {
    let mut random = Random::keyed(!(index as u64) - 1);
    let mut vector = || vec3(random.signed(), random.signed(), random.signed());
    let (position, distance) =
        (vector() * 50.0, if is_in_twentieth(index) { 1.0 } else { JOURNEY });
    [position, vector() * 4.0, position + vector() * distance]
}

/// The transform of entity `index` in `drive`, and how fast it turns, in radians a second.
pub fn driver(index: usize) -> (Pose, f32) {
    let rotation = (heading(index) * Quat::from_rotation_x(0.25)).to_array();
    (Pose { position: body(index).position, rotation, scale: 1.5 }, speed(index))
}

/// The health, its maximum, its regeneration and the mana of entity `index` in `heal_split`.
/// One in a hundred is dead, and as many reach their maximum in the first three steps.
pub fn vitals(index: usize) -> [f32; 4] {
    [Random::keyed(index as u64).below(100) as f32, 99.03125, speed(index), 3.0]
}

/// The first number of entity `index` in `switch_in_job`.
pub fn ticks(index: usize) -> u32 {
    Random::keyed(index as u64).below(1024) as u32
}

/// The frames that bullet `index` has left at the start.
pub fn life(index: usize) -> u32 {
    1 + Random::keyed(index as u64).below(LIFETIME as usize) as u32
}

/// The first clock of entity `index` in `status_commands`.
pub fn clock(index: usize) -> u32 {
    Random::keyed(index as u64).below(STATUS_PERIOD as usize) as u32
}

/// The entity, out of `count`, that entity `index` follows in `chase`.
pub fn quarry(index: usize, count: usize) -> usize {
    Random::keyed(index as u64).below(count)
}

/// Pairs each of `handles`, given in the order of creation, with the handle of its [`quarry`].
pub fn chases<Handle: Copy>(handles: &[Handle]) -> impl Iterator<Item = (Handle, Handle)> {
    (0..handles.len()).map(|index| (handles[index], handles[quarry(index, handles.len())]))
}

/// The list of entity `index` in `small_buffers`.
pub fn weights(index: usize) -> impl Iterator<Item = f32> {
    let mut random = Random::keyed(index as u64);
    (0..random.below(BUFFER_CAPACITY)).map(move |_| random.signed())
}
