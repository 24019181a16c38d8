//! The right answers for the workloads of everyday gameplay code.

use glam::{DAffine3, DQuat, DVec3};

use super::{DT, turned};
use crate::data::{self, LIFETIME, PULSE, STATUS, STATUS_FRAMES, STATUS_PERIOD};

/// The position and the velocity after `steps` of `seek`.
pub(super) fn sought(index: usize, steps: u64) -> impl Iterator<Item = f64> {
    let [mut position, mut velocity, goal] = data::seeker(index).map(|vector| vector.as_dvec3());
    for _ in 0..steps {
        let distance = position.distance(goal);
        if distance <= 2.0 {
            velocity /= 2.0;
        } else {
            velocity += (goal - position) * (9.0 * DT / distance);
            velocity *= (5.0 / velocity.length()).min(1.0);
        }
        position += velocity * DT;
    }
    position.to_array().into_iter().chain(velocity.to_array())
}

fn driven(index: usize, steps: u64) -> (DVec3, DQuat, f64) {
    let (pose, speed) = data::driver(index);
    let rotation = |step| turned(pose.rotation, speed, step);
    let way: DVec3 = (1..=steps).map(|step| rotation(step) * DVec3::Z * DT).sum();
    (pose.position.as_dvec3() + way, rotation(steps), pose.scale.into())
}

/// The transform after `steps` of `drive_split`.
pub(super) fn driven_pose(index: usize, steps: u64) -> [f64; 8] {
    let (p, q, scale) = driven(index, steps);
    [p.x, p.y, p.z, q.x, q.y, q.z, q.w, scale]
}

/// The matrix after `steps` of `drive`.
pub(super) fn driven_matrix(index: usize, steps: u64) -> [f64; 12] {
    let (position, rotation, scale) = driven(index, steps);
    DAffine3::from_scale_rotation_translation(DVec3::splat(scale), rotation, position)
        .to_cols_array()
}

/// The four floats after `steps` of `heal_split`.
pub(super) fn healed(index: usize, steps: u64) -> [f64; 4] {
    let [health, maximum, regeneration, mana] = data::vitals(index).map(f64::from);
    let seconds = if health == 0.0 { 0.0 } else { DT * steps as f64 };
    [maximum.min(health + regeneration * seconds), maximum, regeneration, mana + seconds]
}

/// The number and the switch after `steps` of `switch_in_job`.
pub(super) fn switched(index: usize, steps: u64) -> [f64; 2] {
    let ticks = data::ticks(index) + steps as u32;
    [ticks.into(), (steps == 0 || ticks.is_multiple_of(PULSE)).into()]
}

/// The position and the life of bullet `index`, or of its latest successor.
pub(super) fn flown(index: usize, steps: u64) -> [f64; 4] {
    let (body, first_life, steps) = (data::body(index), data::life(index), steps as u32);
    let (start, age, lifetime) = match steps.checked_sub(first_life) {
        Some(since) => (DVec3::ZERO, since % LIFETIME, LIFETIME),
        None => (body.position.as_dvec3(), steps, first_life),
    };
    let position = start + body.velocity.as_dvec3() * DT * f64::from(age);
    position.extend((lifetime - age).into()).to_array()
}

/// The clock and the status after `steps` of `status_commands`.
pub(super) fn status(index: usize, steps: u64) -> [f64; 2] {
    let clock = (data::clock(index) + steps as u32) % STATUS_PERIOD;
    [clock.into(), if clock < STATUS_FRAMES { STATUS.into() } else { 0.0 }]
}

/// The velocity after `steps` of `chase`.
pub(super) fn chased(index: usize, count: usize, steps: u64) -> [f64; 3] {
    let (hunter, quarry) = (data::body(index), data::body(data::quarry(index, count)));
    let way = quarry.position.as_dvec3() - hunter.position.as_dvec3();
    if steps == 0 { hunter.velocity.as_dvec3() } else { way }.to_array()
}

/// The float after `steps` of `small_buffers`.
pub(super) fn summed(index: usize, steps: u64) -> f64 {
    if steps == 0 { 0.0 } else { data::weights(index).map(f64::from).sum() }
}
