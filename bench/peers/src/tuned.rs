//! The arithmetic for whole columns, with dotwork's math and SIMD dispatch.

use bench_harness::data::{DT, INVERSIONS, TABLE_LEN};
use bytemuck::{Pod, cast_slice, cast_slice_mut};
use dotwork_math::{Quat, Simd, compose_affine, cos, min, sin, sin_cos};
use glam::{Vec3, vec3};

use crate::components::*;
use crate::dispatch::dispatched;
use crate::plain;

/// Adds vectors, times the time step, to others. As flat floats they need no shuffles.
pub(crate) fn advance<To: Pod, By: Pod>(simd: Simd, to: &mut [To], by: &[By]) {
    advance_floats(simd, cast_slice_mut(to), cast_slice(by));
}

dispatched! {
    fn advance_floats<f32>(to: &mut [f32], by: &[f32]) {
        for (to, by) in to.iter_mut().zip(by) {
            *to += by * DT;
        }
    }
}

#[inline(always)]
pub(crate) fn phase(position: Vec3, time: f32) -> f32 {
    3.0 * time + 0.2 * (position.x * position.x + position.z * position.z).sqrt()
}

dispatched! {
    fn wave<Position>(positions: &mut [Position], time: f32) {
        for position in positions {
            position.0.y = sin(phase(position.0, time));
        }
    }
}

/// The height and the colour of an entity of `colors_1m`.
#[inline(always)]
pub(crate) fn shade(position: Vec3, time: f32) -> (f32, Vec3) {
    let s = phase(position, time);
    let (height, (sine, cosine)) = (sin(s), sin_cos(2.2 * s));
    let blue = (sine + 1.0) * (cosine + 1.0) / 4.0;
    (height, vec3((height + 1.0) / 2.0, (cos(1.1 * s) + 1.0) / 2.0, blue))
}

dispatched! {
    fn colors<Position>(positions: &mut [Position], colors: &mut [Color], time: f32) {
        for (position, color) in positions.iter_mut().zip(colors) {
            (position.0.y, color.0) = shade(position.0, time);
        }
    }
}

/// Turns a quaternion about its own Y axis, as plain floats and without the terms that are zero.
#[inline(always)]
pub(crate) fn turned([x, y, z, w]: [f32; 4], angle: f32) -> [f32; 4] {
    let (s, c) = sin_cos(angle * 0.5);
    [c * x - s * z, c * y + s * w, c * z + s * x, c * w - s * y]
}

#[inline(always)]
pub(crate) fn normalised([x, y, z, w]: [f32; 4]) -> [f32; 4] {
    let scale = 1.0 / (x * x + y * y + z * z + w * w).sqrt();
    [x * scale, y * scale, z * scale, w * scale]
}

dispatched! {
    fn rotate<Rotation>(rotations: &mut [Rotation], velocities: &[Velocity]) {
        for (rotation, velocity) in cast_slice_mut(rotations).iter_mut().zip(velocities) {
            *rotation = normalised(turned(*rotation, velocity.0.y * DT));
        }
    }
}

dispatched! {
    fn spin<Transform>(transforms: &mut [Transform], speeds: &[Speed]) {
        let halves: &mut [[[f32; 4]; 2]] = cast_slice_mut(transforms);
        for ([_, rotation], speed) in halves.iter_mut().zip(speeds) {
            *rotation = turned(*rotation, speed.0 * DT);
        }
    }
}

dispatched! {
    fn table<Value>(values: &mut [Value], keys: &[Key], table: &[f32; TABLE_LEN]) {
        for (value, key) in values.iter_mut().zip(keys) {
            value.0 = sin(value.0) + table[key.0 as usize % TABLE_LEN];
        }
    }
}

/// Not dispatched: for twenty floats the call would cost more than wider vectors save.
#[inline]
pub(crate) fn double(values: &mut [Value]) {
    values.iter_mut().for_each(|value| value.0 *= 2.0);
}

/// Not dispatched, as [`double`] is not.
#[inline]
pub(crate) fn raise(values: &mut [Value], amount: f32) {
    values.iter_mut().for_each(|value| value.0 += amount);
}

dispatched! {
    /// Takes several matrices through each inversion, so that none waits for its own last result.
    fn invert<Matrix>(matrices: &mut [Matrix], trails: &mut [VectorA]) {
        for (matrices, trails) in matrices.chunks_mut(32).zip(trails.chunks_mut(32)) {
            for _ in 0..INVERSIONS {
                for (matrix, trail) in matrices.iter_mut().zip(&mut *trails) {
                    matrix.0 = matrix.0.inverse();
                    trail.0 += matrix.0.w_axis.truncate() * DT;
                }
            }
        }
    }
}

/// Swaps two columns of floats.
pub(crate) fn swap<X: Pod, Y: Pod>(simd: Simd, xs: &mut [X], ys: &mut [Y]) {
    swap_floats(simd, cast_slice_mut(xs), cast_slice_mut(ys));
}

dispatched! {
    fn swap_floats<f32>(xs: &mut [f32], ys: &mut [f32]) {
        xs.iter_mut().zip(ys).for_each(|(x, y)| std::mem::swap(x, y));
    }
}

dispatched! {
    /// Works on copies, since a store behind a branch would keep the loop scalar.
    fn seek<Position>(positions: &mut [Position], velocities: &mut [Velocity], goals: &[Goal]) {
        for ((position, velocity), goal) in positions.iter_mut().zip(velocities).zip(goals) {
            let mut copies = (*position, *velocity);
            plain::seek(&mut copies.0, &mut copies.1, goal);
            (*position, *velocity) = copies;
        }
    }
}

/// Turns and moves the floats of a [`Transform`].
#[inline(always)]
pub(crate) fn driven([x, y, z, scale, rotation @ ..]: [f32; 8], speed: f32) -> [f32; 8] {
    let rotation = Quat::from_array(turned(rotation, speed * DT));
    let to = vec3(x, y, z) + rotation.to_mat3().z_axis * DT;
    [to.x, to.y, to.z, scale, rotation.x, rotation.y, rotation.z, rotation.w]
}

dispatched! {
    fn drive<Transform>(transforms: &mut [Transform], speeds: &[Speed]) {
        for (transform, speed) in cast_slice_mut(transforms).iter_mut().zip(speeds) {
            *transform = driven(*transform, speed.0);
        }
    }
}

/// The matrix for the floats of a [`Transform`].
#[inline(always)]
pub(crate) fn composed([x, y, z, scale, rotation @ ..]: [f32; 8]) -> [f32; 12] {
    compose_affine(vec3(x, y, z), Quat::from_array(rotation), Vec3::splat(scale)).to_cols_array()
}

dispatched! {
    fn compose<WorldMatrix>(matrices: &mut [WorldMatrix], transforms: &[Transform]) {
        for (matrix, transform) in cast_slice_mut(matrices).iter_mut().zip(cast_slice(transforms)) {
            *matrix = composed(*transform);
        }
    }
}

dispatched! {
    fn heal<Unit>(units: &mut [Unit]) {
        for unit in units.iter_mut().filter(|unit| unit.health > 0.0) {
            unit.health = min(unit.health + unit.regeneration * DT, unit.maximum);
            unit.mana += DT;
        }
    }
}

dispatched! {
    fn pulse<Ticks>(ticks: &mut [Ticks], ready: &mut [Ready]) {
        ticks.iter_mut().zip(ready).for_each(|(ticks, ready)| plain::pulse(ticks, ready));
    }
}
