//! Inputs of the three workloads that ecs_bench_suite describes.

use glam::{Mat4, Quat, Vec3, vec3};

use super::{body, heading, value};

/// Times that `heavy_compute` inverts each matrix.
pub const INVERSIONS: usize = 100;

/// The matrix and the three vectors of entity `index` in `simple_insert` and `heavy_compute`.
pub fn placed(index: usize) -> (Mat4, [Vec3; 3]) {
    let offset = vec3(0.25, (index % 5) as f32 * 0.0625, -0.125);
    let rotation = heading(index) * Quat::from_rotation_x(1.2);
    let body = body(index);
    (Mat4::from_rotation_translation(rotation, offset), [offset, body.position, body.velocity])
}

/// The floats A to E of entity `index` in `schedule`.
pub fn letters(index: usize) -> [f32; 5] {
    let a = value(index);
    [a, -a, a + 0.25, a + 0.5, a + 0.75]
}

/// The floats of those entities, out of `count`, that have archetype AB, ABC, ABCD or ABCE, for a
/// `quarter` of 0, 1, 2 or 3.
pub fn lettered(count: usize, quarter: usize) -> impl ExactSizeIterator<Item = [f32; 5]> {
    (count / 4 * quarter..count / 4 * (quarter + 1)).map(letters)
}
