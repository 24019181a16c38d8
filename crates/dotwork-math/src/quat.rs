//! Rotations as four plain floats, which vectorise across entities.

/// A rotation, as a quaternion of length one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Quat {
    /// The axis's X, times the sine of half the angle.
    pub x: f32,
    /// The axis's Y, times the sine of half the angle.
    pub y: f32,
    /// The axis's Z, times the sine of half the angle.
    pub z: f32,
    /// The cosine of half the angle.
    pub w: f32,
}
