//! Rotations as files spell them.

use dotwork_math::{Quat, Vec3};

/// Degrees about X, Y and Z, applied Z, then X, then Y.
pub(crate) fn from_degrees(degrees: Vec3) -> Quat {
    // Whole turns come off exactly here; in radians they would cost precision.
    let [x, y, z] = degrees.to_array().map(|angle| (angle % 360.0).to_radians());
    Quat::from_euler(Vec3::new(x, y, z))
}

/// The rotation of a quaternion of any finite length but zero.
pub(crate) fn normalized(parts: [f32; 4]) -> Option<Quat> {
    let length = parts.iter().map(|&part| f64::from(part) * f64::from(part)).sum::<f64>().sqrt();
    let [x, y, z, w] = parts.map(|part| (f64::from(part) / length) as f32);
    (length > 0.0 && length.is_finite()).then_some(Quat { x, y, z, w })
}
