//! The arithmetic for one entity, with glam and the standard library's sine.

use bench_harness::data::{DT, INVERSIONS, PULSE, STATUS_PERIOD, TABLE_LEN};
use bytemuck::{Pod, cast, cast_mut};
use glam::{Affine3, Quat, Vec3, vec3};

use crate::components::*;

/// Adds one vector, times the time step, to another.
#[inline]
pub(crate) fn advance<To: Pod, By: Pod>(to: &mut To, by: &By) {
    *cast_mut::<To, Vec3>(to) += cast::<By, Vec3>(*by) * DT;
}

#[inline]
fn phase(position: Vec3, time: f32) -> f32 {
    3.0 * time + 0.2 * (position.x * position.x + position.z * position.z).sqrt()
}

#[inline]
pub(crate) fn wave(position: &mut Position, time: f32) {
    position.0.y = phase(position.0, time).sin();
}

#[inline]
pub(crate) fn colors(position: &mut Position, color: &mut Color, time: f32) {
    let s = phase(position.0, time);
    let (height, (sin, cos)) = (s.sin(), (2.2 * s).sin_cos());
    position.0.y = height;
    let blue = (sin + 1.0) * (cos + 1.0) / 4.0;
    color.0 = vec3((height + 1.0) / 2.0, ((1.1 * s).cos() + 1.0) / 2.0, blue);
}

#[inline]
pub(crate) fn rotate(rotation: &mut Rotation, velocity: &Velocity) {
    rotation.0 = (rotation.0 * Quat::from_rotation_y(velocity.0.y * DT)).normalize();
}

#[inline]
pub(crate) fn spin(transform: &mut Transform, speed: &Speed) {
    transform.rotation *= Quat::from_rotation_y(speed.0 * DT);
}

#[inline]
pub(crate) fn table(value: &mut Value, key: &Key, table: &[f32; TABLE_LEN]) {
    value.0 = value.0.sin() + table[key.0 as usize % TABLE_LEN];
}

#[inline]
pub(crate) fn invert(matrix: &mut Matrix, trail: &mut VectorA) {
    for _ in 0..INVERSIONS {
        matrix.0 = matrix.0.inverse();
        trail.0 += matrix.0.w_axis.truncate() * DT;
    }
}

/// Swaps two floats.
#[inline]
pub(crate) fn swap<X: Pod, Y: Pod>(x: &mut X, y: &mut Y) {
    std::mem::swap::<f32>(cast_mut(x), cast_mut(y));
}

/// It needs no sine, so the tuned loops and the limit use it too.
#[inline(always)]
pub(crate) fn seek(position: &mut Position, velocity: &mut Velocity, goal: &Goal) {
    let way = goal.0 - position.0;
    if way.length_squared() > 4.0 {
        velocity.0 = (velocity.0 + way.normalize() * 9.0 * DT).clamp_length_max(5.0);
    } else {
        velocity.0 *= 0.5;
    }
    position.0 += velocity.0 * DT;
}

#[inline]
pub(crate) fn drive(transform: &mut Transform, speed: &Speed) {
    spin(transform, speed);
    transform.position += transform.rotation * Vec3::Z * DT;
}

#[inline]
pub(crate) fn compose(matrix: &mut WorldMatrix, transform: &Transform) {
    let Transform { position, scale, rotation } = *transform;
    matrix.0 = Affine3::from_scale_rotation_translation(Vec3::splat(scale), rotation, position);
}

#[inline]
pub(crate) fn heal(unit: &mut Unit) {
    if unit.health > 0.0 {
        unit.health = (unit.health + unit.regeneration * DT).min(unit.maximum);
        unit.mana += DT;
    }
}

#[inline(always)]
pub(crate) fn pulse(ticks: &mut Ticks, ready: &mut Ready) {
    ticks.0 += 1;
    ready.0 = ticks.0.is_multiple_of(PULSE);
}

/// Moves a bullet, and says whether it is spent.
#[inline]
pub(crate) fn fly(position: &mut Position, velocity: &Velocity, life: &mut Ticks) -> bool {
    position.0 += velocity.0 * DT;
    life.0 -= 1;
    life.0 == 0
}

/// Advances a clock of `status_commands`, and gives its new value.
#[inline]
pub(crate) fn tick(clock: &mut Ticks) -> u32 {
    clock.0 = (clock.0 + 1) % STATUS_PERIOD;
    clock.0
}
