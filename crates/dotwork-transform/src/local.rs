//! The transform that users write.

use dotwork_ecs::{Component, Split};
use dotwork_math::{Affine3, Quat, Vec3, compose_affine, decompose_affine};

/// Where an entity is, relative to its [`Parent`](crate::Parent), or to the world if it has none.
///
/// It scales, then rotates, then translates. For a scale that differs by axis, add a
/// [`PostTransform`](crate::PostTransform).
///
/// ```
/// # use dotwork_math::Vec3;
/// # use dotwork_transform::LocalTransform;
/// let mut ship = LocalTransform::from_xyz(0.0, 5.0, 0.0).with_scale(2.0);
/// ship.rotate_y(90_f32.to_radians());
/// assert!(ship.forward().abs_diff_eq(Vec3::X, 1e-6));
/// assert!(ship.transform_point(Vec3::Z).abs_diff_eq(Vec3::new(2.0, 5.0, 0.0), 1e-6));
/// ```
#[derive(Component, Split, Clone, Copy, Debug, PartialEq)]
#[component(require(crate::LocalToWorld))]
#[repr(C)]
pub struct LocalTransform {
    /// Where its origin is.
    pub position: Vec3,
    /// How it is turned. Its length must be one.
    pub rotation: Quat,
    /// Its size, the same along each axis.
    pub scale: f32,
}

const _: () = assert!(size_of::<LocalTransform>() == 32);

impl LocalTransform {
    /// Changes nothing. It is the default.
    pub const IDENTITY: Self = Self { position: Vec3::ZERO, rotation: Quat::IDENTITY, scale: 1.0 };

    /// Only translates.
    #[inline(always)]
    pub const fn from_position(position: Vec3) -> Self {
        Self { position, ..Self::IDENTITY }
    }

    /// Only translates.
    #[inline(always)]
    pub const fn from_xyz(x: f32, y: f32, z: f32) -> Self {
        Self::from_position(Vec3::new(x, y, z))
    }

    /// Only rotates.
    #[inline(always)]
    pub const fn from_rotation(rotation: Quat) -> Self {
        Self { rotation, ..Self::IDENTITY }
    }

    /// Only scales.
    #[inline(always)]
    pub const fn from_scale(scale: f32) -> Self {
        Self { scale, ..Self::IDENTITY }
    }

    /// The nearest transform to a matrix. Shear and mirroring are lost, and the scale is that of
    /// the longest axis.
    #[inline(always)]
    pub fn from_matrix(matrix: &Affine3) -> Self {
        let (position, rotation, scale) = decompose_affine(matrix);
        let scale = dotwork_math::max(scale.x.abs(), dotwork_math::max(scale.y, scale.z));
        Self { position, rotation, scale }
    }

    /// The same, with another position.
    #[inline(always)]
    #[must_use]
    pub const fn with_position(self, position: Vec3) -> Self {
        Self { position, ..self }
    }

    /// The same, with another rotation.
    #[inline(always)]
    #[must_use]
    pub const fn with_rotation(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// The same, with another scale.
    #[inline(always)]
    #[must_use]
    pub const fn with_scale(self, scale: f32) -> Self {
        Self { scale, ..self }
    }

    /// Moves it, along its parent's axes.
    #[inline(always)]
    pub fn translate(&mut self, offset: Vec3) {
        self.position += offset;
    }

    /// Turns it about its own axes.
    #[inline(always)]
    pub fn rotate(&mut self, turn: Quat) {
        self.rotation *= turn;
    }

    /// Turns it about its own X axis.
    #[inline(always)]
    pub fn rotate_x(&mut self, radians: f32) {
        self.rotation = self.rotation.rotated_x(radians);
    }

    /// Turns it about its own Y axis.
    #[inline(always)]
    pub fn rotate_y(&mut self, radians: f32) {
        self.rotation = self.rotation.rotated_y(radians);
    }

    /// Turns it about its own Z axis.
    #[inline(always)]
    pub fn rotate_z(&mut self, radians: f32) {
        self.rotation = self.rotation.rotated_z(radians);
    }

    /// Points its [`forward`](Self::forward) at a point of its parent's space.
    #[inline(always)]
    pub fn look_at(&mut self, target: Vec3, up: Vec3) {
        self.rotation = Quat::look_rotation(target - self.position, up);
    }

    /// The direction of its +X axis.
    #[inline(always)]
    pub fn right(&self) -> Vec3 {
        self.rotation.to_mat3().x_axis
    }

    /// The direction of its +Y axis.
    #[inline(always)]
    pub fn up(&self) -> Vec3 {
        self.rotation.to_mat3().y_axis
    }

    /// The direction of its +Z axis, the front of a glTF model.
    #[inline(always)]
    pub fn forward(&self) -> Vec3 {
        self.rotation.to_mat3().z_axis
    }

    /// Takes a point from its own space to its parent's.
    #[inline(always)]
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        self.position + self.rotation * (point * self.scale)
    }

    /// Takes a point from its parent's space to its own. The scale must not be zero.
    #[inline(always)]
    pub fn inverse_transform_point(&self, point: Vec3) -> Vec3 {
        self.rotation.inverse() * (point - self.position) / self.scale
    }

    /// The transform that undoes this one. The scale must not be zero.
    #[inline(always)]
    #[must_use]
    pub fn inverse(&self) -> Self {
        let position = self.inverse_transform_point(Vec3::ZERO);
        Self { position, rotation: self.rotation.inverse(), scale: 1.0 / self.scale }
    }

    /// The matrix that does the same.
    #[inline(always)]
    pub fn to_matrix(&self) -> Affine3 {
        compose_affine(self.position, self.rotation, Vec3::splat(self.scale))
    }
}

impl Default for LocalTransform {
    #[inline(always)]
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// The transform that only moves there.
impl From<Vec3> for LocalTransform {
    #[inline(always)]
    fn from(position: Vec3) -> Self {
        Self::from_position(position)
    }
}

/// `parent * child` applies `child` first.
impl std::ops::Mul for LocalTransform {
    type Output = Self;

    #[inline(always)]
    fn mul(self, child: Self) -> Self {
        Self {
            position: self.transform_point(child.position),
            rotation: self.rotation * child.rotation,
            scale: self.scale * child.scale,
        }
    }
}
