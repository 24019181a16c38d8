//! Obstacles, and the space that one takes.

use dotwork_describe::Describe;
use dotwork_ecs::{Component, Entity};
use dotwork_math::{Aabb, Affine3, Vec2, Vec3, Vec3Swizzles, sin_cos};
use dotwork_transform::LocalToWorld;

use super::check::{self, Checked};
use super::geometry::{grown, mix_numbers};
use crate::AgentSize;

/// Cuts a hole in the navigation meshes, which is wider than itself by their agents' radius.
///
/// It moves, turns and scales with its entity. While this component is disabled, it cuts nothing.
///
/// ```
/// # use dotwork_ecs::World;
/// # use dotwork_math::vec3;
/// # use dotwork_navigation::NavObstacle;
/// # use dotwork_transform::LocalTransform;
/// # let mut world = World::new();
/// let gate = world.spawn((LocalTransform::from_xyz(0.0, 1.5, 0.0), NavObstacle::cuboid(vec3(6.0, 3.0, 0.5))));
/// world.set_enabled::<NavObstacle>(gate, false)?;
/// # Ok::<(), dotwork_ecs::Error>(())
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(enableable, require(LocalToWorld))]
#[non_exhaustive]
pub struct NavObstacle {
    /// Its shape, before scaling.
    pub shape: ObstacleShape,
    /// The centre of the shape, in the entity's local space.
    pub center: Vec3,
    /// How far the hole may lag behind it while it moves, in metres. A step in which it is still
    /// brings the hole to it. The default is 0.1.
    pub tolerance: f32,
}

/// The shape of a [`NavObstacle`].
#[cfg_attr(feature = "bake", derive(dotwork_bake::Authoring))]
#[derive(Describe, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ObstacleShape {
    /// A box.
    Cuboid {
        /// The lengths of its edges.
        size: Vec3,
    },
    /// A cylinder along Y.
    Cylinder {
        /// Its radius.
        radius: f32,
        /// Its height.
        height: f32,
    },
}

impl NavObstacle {
    /// A box with edges of these lengths.
    pub const fn cuboid(size: Vec3) -> Self {
        Self { shape: ObstacleShape::Cuboid { size }, center: Vec3::ZERO, tolerance: 0.1 }
    }

    /// A cylinder along Y.
    pub const fn cylinder(radius: f32, height: f32) -> Self {
        Self { shape: ObstacleShape::Cylinder { radius, height }, ..Self::cuboid(Vec3::ONE) }
    }

    /// The same, with its centre elsewhere.
    #[must_use]
    pub const fn with_center(self, center: Vec3) -> Self {
        Self { center, ..self }
    }

    /// The same, with another tolerance.
    #[must_use]
    pub const fn with_tolerance(self, tolerance: f32) -> Self {
        Self { tolerance, ..self }
    }

    /// The space that it takes, on an entity with this matrix.
    pub(super) fn solid(&self, matrix: &Affine3) -> Checked<Solid> {
        let (half, is_round) = match self.shape {
            ObstacleShape::Cuboid { size } => {
                size.to_array()
                    .into_iter()
                    .try_for_each(|it| check::size("a side's length", it))?;
                (size * 0.5, false)
            }
            ObstacleShape::Cylinder { radius, height } => {
                check::size("its `radius`", radius)?;
                check::size("its `height`", height)?;
                (Vec3::new(radius, height * 0.5, radius), true)
            }
        };
        check::vector("its `center`", self.center)?;
        check::amount("its `tolerance`", self.tolerance)?;
        check::matrix(matrix)?;
        let axes = [0, 1, 2].map(|axis| matrix.matrix3.col(axis) * half[axis]);
        let solid = Solid { center: matrix.transform_point3(self.center), axes, is_round };
        solid.check().map(|()| solid)
    }
}

impl Default for NavObstacle {
    /// A cube of 1 m.
    fn default() -> Self {
        Self::cuboid(Vec3::ONE)
    }
}

/// An obstacle as [`Navigation`](super::Navigation) remembers it.
#[derive(Describe, Clone, Copy, Debug, PartialEq)]
pub(super) struct PlacedObstacle {
    pub entity: Entity,
    /// Where its hole is.
    pub cut: Solid,
    /// Where it was in the last step.
    pub seen: Solid,
    /// Whether its hole was left where it had been.
    pub is_lagging: bool,
}

/// A box or a cylinder in world space.
#[derive(Describe, Clone, Copy, Debug, PartialEq)]
pub(super) struct Solid {
    pub center: Vec3,
    /// From the centre to three faces. A cylinder's second axis leads to a flat end.
    pub axes: [Vec3; 3],
    pub is_round: bool,
}

/// The points `p` of the map with `normal.dot(p - origin) <= reach`.
#[derive(Clone, Copy)]
pub(super) struct HalfPlane {
    pub origin: Vec2,
    pub normal: Vec2,
    pub reach: f32,
}

impl Solid {
    pub fn check(&self) -> Checked {
        check::vector("its centre", self.center)?;
        self.axes.into_iter().try_for_each(|axis| check::vector("its scaled size", axis))
    }

    /// A hash of its values.
    pub fn key(&self) -> u64 {
        let parts = self.axes.into_iter().chain([self.center]).flat_map(|it| it.to_array());
        mix_numbers(self.is_round.into(), parts)
    }

    /// At least the furthest that any of its points is from the same point of `other`.
    pub fn distance_from(&self, other: &Self) -> f32 {
        let turned: f32 = (0..3).map(|axis| self.axes[axis].distance(other.axes[axis])).sum();
        let is_alike = self.is_round == other.is_round;
        if is_alike { self.center.distance(other.center) + turned } else { f32::INFINITY }
    }

    /// How far it reaches from its centre in a direction.
    fn reach(&self, direction: Vec3) -> f32 {
        let [x, y, z] = self.axes.map(|axis| axis.dot(direction).abs());
        if self.is_round { (x * x + z * z).sqrt() + y } else { x + y + z }
    }

    /// A box around the ground on which it could be in the way of agents of this size.
    pub fn blocked_bounds(&self, size: AgentSize) -> Aabb {
        let half = Vec3::from_array(Vec3::AXES.map(|axis| self.reach(axis)));
        let bounds = Aabb::from_center_half_extents(self.center, half);
        // The outline goes round a corner in straight lines, so a little beyond the radius.
        let mut bounds = grown(bounds, Vec3::new(1.25, 0.0, 1.25) * size.radius);
        bounds.min.y -= size.height;
        bounds.max.y -= size.step;
        bounds
    }

    /// Half-planes that together enclose all that lies within `radius` of it on the map.
    pub fn outline(&self, radius: f32) -> Vec<HalfPlane> {
        // An axis that is nearly upright shows no face from above.
        let face = |axis: &Vec3| (axis.xz().length() > 1e-3).then(|| axis.xz().normalize().perp());
        let mut normals: Vec<Vec2> = Vec::new();
        if self.is_round {
            let count = if self.reach(Vec3::X) + radius > 2.0 { 12 } else { 6 };
            normals.extend(face(&self.axes[1]));
            normals.extend((0..count).map(|index| {
                let (sin, cos) = sin_cos(std::f32::consts::PI * index as f32 / count as f32);
                Vec2::new(cos, sin)
            }));
        } else {
            normals.extend(self.axes.iter().filter_map(face));
            let first = normals.first().copied().unwrap_or(Vec2::X);
            if normals.iter().all(|normal| normal.perp_dot(first).abs() < 0.1) {
                normals.extend([first, first.perp()]);
            }
            let faces = normals.clone();
            for (index, &a) in faces.iter().enumerate() {
                let bevels = faces[..index].iter().flat_map(|&b| [a + b, a - b]);
                normals.extend(bevels.filter(|it| it.length() > 0.1).map(Vec2::normalize));
            }
        }
        let half_plane = |normal: Vec2| {
            let reach = self.reach(Vec3::new(normal.x, 0.0, normal.y)) + radius;
            HalfPlane { origin: self.center.xz(), normal, reach }
        };
        normals.into_iter().flat_map(|normal| [normal, -normal]).map(half_plane).collect()
    }
}
