//! Axis-aligned bounding boxes.

use glam::{Affine3, Mat3, Vec3};

/// The points between two corners, faces included. It is empty if `min` exceeds `max` on any axis.
///
/// ```
/// use dotwork_math::{Aabb, Vec3};
///
/// let bounds = Aabb::from_points([Vec3::X, Vec3::Y]).including(Vec3::Z);
/// assert_eq!(bounds, Aabb::new(Vec3::ZERO, Vec3::ONE));
/// assert!(bounds.contains(Vec3::splat(0.5)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[must_use]
pub struct Aabb {
    /// The corner with the lowest coordinates.
    pub min: Vec3,
    /// The corner with the highest coordinates.
    pub max: Vec3,
}

impl Aabb {
    /// The box with no points, to start a union from. It is also the default.
    ///
    /// Its corners are finite, so it survives formats such as JSON.
    pub const EMPTY: Self = Self::new(Vec3::MAX, Vec3::MIN);

    /// Takes the corners as they are.
    #[inline(always)]
    pub const fn new(min: Vec3, max: Vec3) -> Self {
        Self { min, max }
    }

    /// The box that reaches `half_extents` to each side of `center`.
    #[inline(always)]
    pub fn from_center_half_extents(center: Vec3, half_extents: Vec3) -> Self {
        Self::new(center - half_extents, center + half_extents)
    }

    /// The smallest box that holds every point.
    #[inline(always)]
    pub fn from_points(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::including)
    }

    /// Whether the box holds no point. A box around a single point is not empty.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        !ordered(self.min, self.max)
    }

    /// The point halfway between the corners.
    #[inline(always)]
    pub fn center(self) -> Vec3 {
        self.min * 0.5 + self.max * 0.5
    }

    /// Half the size on each axis; negative on some axis if the box is empty.
    #[inline(always)]
    pub fn half_extents(self) -> Vec3 {
        self.max * 0.5 - self.min * 0.5
    }

    /// Grown just enough to hold `point`. A coordinate that is NaN is passed over.
    #[inline(always)]
    pub fn including(self, point: Vec3) -> Self {
        Self::new(point.min(self.min), point.max(self.max))
    }

    /// The smallest box that holds both.
    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        let start = if self.is_empty() { Self::EMPTY } else { self };
        let both = Self::new(other.min.min(start.min), other.max.max(start.max));
        if other.is_empty() { start } else { both }
    }

    /// Whether `point` is inside or on a face.
    #[inline(always)]
    pub fn contains(self, point: Vec3) -> bool {
        ordered(self.min, point) & ordered(point, self.max)
    }

    /// Whether the boxes share a point. Touching counts.
    #[inline(always)]
    pub fn intersects(self, other: Self) -> bool {
        let overlap = ordered(self.min, other.max) & ordered(other.min, self.max);
        overlap & !self.is_empty() & !other.is_empty()
    }

    /// The squared distance from `point` to the box: 0 inside it, and infinite if it is empty.
    #[inline(always)]
    pub fn distance_squared(self, point: Vec3) -> f32 {
        let nearest = point.max(self.min).min(self.max);
        if self.is_empty() { f32::INFINITY } else { nearest.distance_squared(point) }
    }

    /// The smallest box that holds this one after `matrix`. An empty box stays empty.
    ///
    /// It rounds as [`Affine3::transform_point3`] does, so no point of a finite box falls outside.
    #[inline(always)]
    pub fn transformed(self, matrix: &Affine3) -> Self {
        let Mat3 { x_axis, y_axis, z_axis } = matrix.matrix3;
        let x = Self::spanning(x_axis * self.min.x, x_axis * self.max.x);
        let y = Self::spanning(y_axis * self.min.y, y_axis * self.max.y);
        let z = Self::spanning(z_axis * self.min.z, z_axis * self.max.z);
        let min = x.min + y.min + z.min + matrix.translation;
        let max = x.max + y.max + z.max + matrix.translation;
        if self.is_empty() { Self::EMPTY } else { Self::new(min, max) }
    }

    #[inline(always)]
    fn spanning(a: Vec3, b: Vec3) -> Self {
        Self::new(a.min(b), a.max(b))
    }
}

impl Default for Aabb {
    #[inline(always)]
    fn default() -> Self {
        Self::EMPTY
    }
}

#[inline(always)]
fn ordered(low: Vec3, high: Vec3) -> bool {
    (low.x <= high.x) & (low.y <= high.y) & (low.z <= high.z)
}
