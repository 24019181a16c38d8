//! Rotations as four plain floats, which vectorise across entities.

use std::ops::{Mul, MulAssign, Neg};

use glam::{Mat3, Vec3};

use crate::float::{max, min};
use crate::inverse_trig::{acos, atan2};
use crate::trig::{sin, sin_cos};

/// Two directions whose angle has a squared sine below this differ by little more than rounding.
const PARALLEL: f32 = 1e-12;

/// A rotation, as a quaternion of length one.
///
/// Angles are in radians, anticlockwise when the axis points at the viewer. `a * b` applies `b`
/// first. Each product corrects the rounding of earlier ones, so the length stays within a few
/// millionths of one however many turns are made.
///
/// ```
/// use dotwork_math::{Quat, Vec3};
///
/// let quarter_turn = Quat::from_rotation_y(90_f32.to_radians());
/// assert!((quarter_turn * Vec3::Z).abs_diff_eq(Vec3::X, 1e-6));
/// assert!(Quat::look_rotation(Vec3::X, Vec3::Y).angle_between(quarter_turn) < 1e-6);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[must_use]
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

impl Quat {
    /// No rotation.
    pub const IDENTITY: Self = Self::from_xyzw(0.0, 0.0, 0.0, 1.0);

    /// Takes the four parts as they are, without normalising them.
    #[inline(always)]
    pub const fn from_xyzw(x: f32, y: f32, z: f32, w: f32) -> Self {
        Self { x, y, z, w }
    }

    /// Takes `[x, y, z, w]` as it is, without normalising it.
    #[inline(always)]
    pub const fn from_array([x, y, z, w]: [f32; 4]) -> Self {
        Self { x, y, z, w }
    }

    /// The parts as `[x, y, z, w]`.
    #[inline(always)]
    pub const fn to_array(self) -> [f32; 4] {
        [self.x, self.y, self.z, self.w]
    }

    /// A turn about `axis`, which must have length one.
    #[inline(always)]
    pub fn from_axis_angle(axis: Vec3, angle: f32) -> Self {
        let (sin, cos) = sin_cos(0.5 * angle);
        Self::from_parts(axis * sin, cos)
    }

    /// A turn about the X axis.
    #[inline(always)]
    pub fn from_rotation_x(angle: f32) -> Self {
        let (sin, cos) = sin_cos(0.5 * angle);
        Self::from_xyzw(sin, 0.0, 0.0, cos)
    }

    /// A turn about the Y axis.
    #[inline(always)]
    pub fn from_rotation_y(angle: f32) -> Self {
        let (sin, cos) = sin_cos(0.5 * angle);
        Self::from_xyzw(0.0, sin, 0.0, cos)
    }

    /// A turn about the Z axis.
    #[inline(always)]
    pub fn from_rotation_z(angle: f32) -> Self {
        let (sin, cos) = sin_cos(0.5 * angle);
        Self::from_xyzw(0.0, 0.0, sin, cos)
    }

    /// Turns about the fixed axes: by `radians.z` about Z, then about X, then about Y.
    ///
    /// Scene files use this order.
    #[inline(always)]
    pub fn from_euler(radians: Vec3) -> Self {
        Self::from_rotation_y(radians.y).rotated_x(radians.x).rotated_z(radians.z)
    }

    /// Angles for [`Quat::from_euler`]: X in `-pi/2..=pi/2`, Y and Z in `-pi..=pi`.
    ///
    /// Looking straight up or down, Y and Z turn about the same line, and Z is given as 0.
    #[inline(always)]
    pub fn to_euler(self) -> Vec3 {
        let Mat3 { x_axis, y_axis, z_axis } = self.to_mat3();
        let cos_x = (x_axis.y * x_axis.y + y_axis.y * y_axis.y).sqrt();
        let z = if cos_x > 1e-6 { atan2(x_axis.y, y_axis.y) } else { 0.0 };
        // Near the poles Z is mostly rounding. Taking Y from what Z leaves makes up for that.
        let (sin_z, cos_z) = sin_cos(z);
        let level = x_axis * cos_z - y_axis * sin_z;
        Vec3::new(atan2(-z_axis.y, cos_x), atan2(-level.z, level.x), z)
    }

    /// The rotation that points +Z, the front of a glTF model, along `forward`, with +Y as near to
    /// `up` as it can be. Neither needs length one.
    ///
    /// If `up` is zero, not finite or in line with `forward`, this is the shortest turn from +Z.
    /// If `forward` is zero or not finite, it is [`Quat::IDENTITY`].
    #[inline(always)]
    pub fn look_rotation(forward: Vec3, up: Vec3) -> Self {
        let z = direction_or_zero(forward);
        let side = direction_or_zero(up).cross(z);
        if side.length_squared() > PARALLEL {
            // A short `side` is not quite square to `z`, so both other axes are made afresh.
            let y = z.cross(side).normalize();
            Self::from_mat3(&Mat3::from_cols(y.cross(z), y, z))
        } else {
            Self::between_directions(Vec3::Z, z)
        }
    }

    /// The shortest turn that points `from` along `to`. Neither needs length one.
    ///
    /// Opposite directions give a half turn. A zero or non-finite one gives [`Quat::IDENTITY`].
    #[inline(always)]
    pub fn from_rotation_arc(from: Vec3, to: Vec3) -> Self {
        Self::between_directions(direction_or_zero(from), direction_or_zero(to))
    }

    /// Each vector is zero or has length one.
    #[inline(always)]
    fn between_directions(from: Vec3, to: Vec3) -> Self {
        // The same as (from x to, 1 + from . to), without its cancellation near a half turn.
        let middle = from + to;
        let arc = Self::from_parts(from.cross(middle), 0.5 * middle.length_squared());
        let half_turn = Self::from_parts(from.any_orthonormal_vector(), 0.0);
        let arc = if arc.dot(arc) > PARALLEL { arc.normalize() } else { half_turn };
        if from.length_squared() * to.length_squared() > 0.0 { arc } else { Self::IDENTITY }
    }

    /// The rotation of a matrix with no scale or shear.
    ///
    /// [`decompose_affine`](crate::decompose_affine) takes any matrix.
    #[inline(always)]
    pub fn from_mat3(matrix: &Mat3) -> Self {
        let Mat3 { x_axis: a, y_axis: b, z_axis: c } = *matrix;
        // Each candidate is the answer times four times one of its own parts. The largest part
        // loses the least to rounding.
        let by_x = Self::from_xyzw(1.0 + a.x - b.y - c.z, a.y + b.x, c.x + a.z, b.z - c.y);
        let by_y = Self::from_xyzw(by_x.y, 1.0 - a.x + b.y - c.z, b.z + c.y, c.x - a.z);
        let by_z = Self::from_xyzw(by_x.z, by_y.z, 1.0 - a.x - b.y + c.z, a.y - b.x);
        let by_w = Self::from_xyzw(by_x.w, by_y.w, by_z.w, 1.0 + a.x + b.y + c.z);
        let by_x_or_y = if by_x.x > by_y.y { by_x } else { by_y };
        let by_z_or_w = if by_z.z > by_w.w { by_z } else { by_w };
        (if c.z < 0.0 { by_x_or_y } else { by_z_or_w }).normalize()
    }

    /// The matrix whose columns are the rotated X, Y and Z axes.
    #[inline(always)]
    pub fn to_mat3(self) -> Mat3 {
        let Self { x, y, z, w } = self;
        let (x2, y2, z2) = (x + x, y + y, z + z);
        Mat3::from_cols(
            Vec3::new(1.0 - (y * y2 + z * z2), x * y2 + w * z2, x * z2 - w * y2),
            Vec3::new(x * y2 - w * z2, 1.0 - (x * x2 + z * z2), y * z2 + w * x2),
            Vec3::new(x * z2 + w * y2, y * z2 - w * x2, 1.0 - (x * x2 + y * y2)),
        )
    }

    /// Turned about its own X axis: `self * Quat::from_rotation_x(angle)` for half the work.
    #[inline(always)]
    pub fn rotated_x(self, angle: f32) -> Self {
        let Self { x, y, z, w } = self;
        let (sin, cos) = self.corrected_turn(angle);
        Self::from_xyzw(x * cos + w * sin, y * cos + z * sin, z * cos - y * sin, w * cos - x * sin)
    }

    /// Turned about its own Y axis: `self * Quat::from_rotation_y(angle)` for half the work.
    #[inline(always)]
    pub fn rotated_y(self, angle: f32) -> Self {
        let Self { x, y, z, w } = self;
        let (sin, cos) = self.corrected_turn(angle);
        Self::from_xyzw(x * cos - z * sin, y * cos + w * sin, z * cos + x * sin, w * cos - y * sin)
    }

    /// Turned about its own Z axis: `self * Quat::from_rotation_z(angle)` for half the work.
    #[inline(always)]
    pub fn rotated_z(self, angle: f32) -> Self {
        let Self { x, y, z, w } = self;
        let (sin, cos) = self.corrected_turn(angle);
        Self::from_xyzw(x * cos + y * sin, y * cos - x * sin, z * cos + w * sin, w * cos - z * sin)
    }

    /// The sine and cosine of half of `angle`, scaled so that turning by them ends at length one.
    #[inline(always)]
    fn corrected_turn(self, angle: f32) -> (f32, f32) {
        let ((sin, cos), correction) = (sin_cos(0.5 * angle), self.correction());
        (sin * correction, cos * correction)
    }

    /// The factor that takes a length near one closer to it: a step of Newton's method for the
    /// inverse square root, `1.5 - 0.5 * dot`. Adding and subtracting 16 rounds away the last bits,
    /// so the factor is exactly one for a rotation that has not drifted, which keeps its bits.
    #[inline(always)]
    fn correction(self) -> f32 {
        (17.5 - 0.5 * self.dot(self)) - 16.0
    }

    /// The rotation that undoes this one.
    #[inline(always)]
    pub fn inverse(self) -> Self {
        Self::from_xyzw(-self.x, -self.y, -self.z, self.w)
    }

    /// The sum of the parts' products: the cosine of half the angle between two rotations.
    #[inline(always)]
    pub fn dot(self, other: Self) -> f32 {
        (self.x * other.x + self.y * other.y) + (self.z * other.z + self.w * other.w)
    }

    /// The length of the four parts, which is one for a rotation.
    #[inline(always)]
    pub fn length(self) -> f32 {
        self.dot(self).sqrt()
    }

    /// Scaled to length one. A zero quaternion gives NaN; see [`Quat::try_normalize`].
    #[inline(always)]
    pub fn normalize(self) -> Self {
        self.scaled(1.0 / self.length())
    }

    /// Scaled to length one, or `None` if the squared length is zero, subnormal or not finite.
    #[inline(always)]
    pub fn try_normalize(self) -> Option<Self> {
        self.dot(self).is_normal().then_some(self.normalize())
    }

    /// Whether no part is infinite or NaN.
    #[inline(always)]
    pub fn is_finite(self) -> bool {
        self.vector().is_finite() & self.w.is_finite()
    }

    /// The angle of the shortest turn from this rotation to `other`, in `0..=pi`.
    #[inline(always)]
    pub fn angle_between(self, other: Self) -> f32 {
        // The arccosine of the dot product would lose every angle below a thousandth.
        let turn = self.inverse() * other;
        2.0 * atan2(turn.vector().length(), turn.w.abs())
    }

    /// The rotation a fraction `t` along the shortest turn to `end`, at a steady speed.
    #[inline(always)]
    pub fn slerp(self, end: Self, t: f32) -> Self {
        // The lower limit keeps the weights from both being zero; sines that small are linear.
        let angle = max(1e-4, acos(min(1.0, self.dot(end).abs())));
        self.blend(sin((1.0 - t) * angle), end, sin(t * angle))
    }

    /// A cheaper [`Quat::slerp`]: the same path, but faster in the middle than at the ends.
    #[inline(always)]
    pub fn nlerp(self, end: Self, t: f32) -> Self {
        self.blend(1.0 - t, end, t)
    }

    /// The normalised weighted sum, with whichever sign of `end` is nearer.
    #[inline(always)]
    fn blend(self, weight: f32, end: Self, end_weight: f32) -> Self {
        let end = end.scaled(if self.dot(end) < 0.0 { -end_weight } else { end_weight });
        let start = self.scaled(weight);
        Self::from_parts(start.vector() + end.vector(), start.w + end.w).normalize()
    }

    #[inline(always)]
    fn from_parts(vector: Vec3, w: f32) -> Self {
        Self::from_xyzw(vector.x, vector.y, vector.z, w)
    }

    #[inline(always)]
    fn vector(self) -> Vec3 {
        Vec3::new(self.x, self.y, self.z)
    }

    #[inline(always)]
    fn scaled(self, factor: f32) -> Self {
        Self::from_parts(self.vector() * factor, self.w * factor)
    }
}

/// `vector` at length one, however long or short it is; zero if it is zero or not finite.
#[inline(always)]
pub(crate) fn direction_or_zero(vector: Vec3) -> Vec3 {
    let scaled = vector / vector.abs().max_element();
    let length = scaled.length();
    if length > 0.0 { scaled / length } else { Vec3::ZERO }
}

impl Default for Quat {
    #[inline(always)]
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Mul for Quat {
    type Output = Self;

    /// The rotation that applies `first`, then `self`.
    #[inline(always)]
    fn mul(self, first: Self) -> Self {
        let (a, b) = (self, first);
        let product = Self::from_xyzw(
            (a.w * b.x + a.x * b.w) + (a.y * b.z - a.z * b.y),
            (a.w * b.y + a.y * b.w) + (a.z * b.x - a.x * b.z),
            (a.w * b.z + a.z * b.w) + (a.x * b.y - a.y * b.x),
            (a.w * b.w - a.x * b.x) - (a.y * b.y + a.z * b.z),
        );
        product.scaled(product.correction())
    }
}

impl MulAssign for Quat {
    #[inline(always)]
    fn mul_assign(&mut self, first: Self) {
        *self = *self * first;
    }
}

impl Mul<Vec3> for Quat {
    type Output = Vec3;

    /// Rotates `vector`.
    #[inline(always)]
    fn mul(self, vector: Vec3) -> Vec3 {
        let swing = self.vector().cross(vector) * 2.0;
        vector + swing * self.w + self.vector().cross(swing)
    }
}

impl Neg for Quat {
    type Output = Self;

    /// The other quaternion for the same rotation. To undo a rotation, use [`Quat::inverse`].
    #[inline(always)]
    fn neg(self) -> Self {
        Self::from_parts(-self.vector(), -self.w)
    }
}

impl From<glam::Quat> for Quat {
    #[inline(always)]
    fn from(quat: glam::Quat) -> Self {
        Self::from_array(quat.to_array())
    }
}

impl From<Quat> for glam::Quat {
    #[inline(always)]
    fn from(quat: Quat) -> Self {
        Self::from_array(quat.to_array())
    }
}
