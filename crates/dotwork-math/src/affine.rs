//! Between a matrix and its translation, rotation and scale, without going through `glam::Quat`.

use glam::{Affine3, Mat3, Vec3};

use crate::quat::{Quat, direction_or_zero};

/// The matrix that scales, then rotates, then translates.
///
/// ```
/// use dotwork_math::{Quat, Vec3, compose_affine, decompose_affine};
///
/// let matrix = compose_affine(Vec3::Y, Quat::IDENTITY, Vec3::splat(2.0));
/// assert_eq!(matrix.transform_point3(Vec3::X), Vec3::new(2.0, 1.0, 0.0));
/// assert_eq!(decompose_affine(&matrix), (Vec3::Y, Quat::IDENTITY, Vec3::splat(2.0)));
/// ```
#[inline(always)]
pub fn compose_affine(translation: Vec3, rotation: Quat, scale: Vec3) -> Affine3 {
    let Mat3 { x_axis, y_axis, z_axis } = rotation.to_mat3();
    Affine3::from_cols(x_axis * scale.x, y_axis * scale.y, z_axis * scale.z, translation)
}

/// The translation, rotation and scale that [`compose_affine`] would build `matrix` from.
///
/// A mirrored matrix gets a negative X scale. Shear is lost: the rotation follows the Z axis and
/// the plane of Y and Z. The rotation is always valid, even when a scale is zero.
#[inline(always)]
pub fn decompose_affine(matrix: &Affine3) -> (Vec3, Quat, Vec3) {
    let Mat3 { x_axis, y_axis, z_axis } = matrix.matrix3;
    let x = direction_or_zero(x_axis);
    let y = direction_or_zero(y_axis);
    let z = direction_or_zero(z_axis);
    let handedness = if x.dot(y.cross(z)) < 0.0 { -1.0 } else { 1.0 };
    let scale = Vec3::new(handedness * x.dot(x_axis), y.dot(y_axis), z.dot(z_axis));

    // An axis that was scaled to nothing is rebuilt from the others.
    let forward = if z == Vec3::ZERO { x.cross(y) } else { z };
    let up = if y == Vec3::ZERO { z.cross(x) } else { y };
    let rotation = if forward != Vec3::ZERO {
        Quat::look_rotation(forward, up)
    } else if y != Vec3::ZERO {
        Quat::from_rotation_arc(Vec3::Y, y)
    } else {
        Quat::from_rotation_arc(Vec3::X, x)
    };
    (matrix.translation, rotation, scale)
}
