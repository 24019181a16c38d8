//! The convex parts that colliders are made of.

use rapier3d::parry::shape::Triangle;
use rapier3d::prelude::{Aabb, Pose, Shape, Vector};

/// One triangle of a mesh or a terrain, one piece of a compound, or the whole of a simple shape.
///
/// It has the world's axes, but positions are measured from the origin of the query that found it.
/// That keeps the numbers small, and so precise, far from the world's origin.
#[derive(Clone, Copy)]
pub(crate) enum Part<'a> {
    Triangle {
        triangle: Triangle,
        /// Its unit normal.
        front: Vector,
        /// Whether what is stuck in it must leave by its front, as for the ground.
        is_terrain: bool,
    },
    Solid(Pose, &'a dyn Shape),
}

impl Part<'_> {
    #[inline]
    pub fn triangle(triangle: Triangle, is_terrain: bool) -> Self {
        let front = triangle.scaled_normal().try_normalize().unwrap_or(Vector::Y);
        Self::Triangle { triangle, front, is_terrain }
    }

    pub fn bounds(&self) -> Aabb {
        match self {
            Self::Triangle { triangle, .. } => triangle.local_aabb(),
            Self::Solid(pose, shape) => shape.compute_aabb(pose),
        }
    }

    /// The part as Parry's queries take it.
    pub fn as_shape(&self) -> (Pose, &dyn Shape) {
        match self {
            Self::Triangle { triangle, .. } => (Pose::IDENTITY, triangle),
            Self::Solid(pose, shape) => (*pose, *shape),
        }
    }

    pub fn moved(self, offset: Vector) -> Self {
        match self {
            Self::Triangle { triangle: Triangle { a, b, c }, front, is_terrain } => {
                Self::Triangle {
                    triangle: Triangle::new(a + offset, b + offset, c + offset),
                    front,
                    is_terrain,
                }
            }
            Self::Solid(pose, shape) => {
                Self::Solid(Pose::from_parts(pose.translation + offset, pose.rotation), shape)
            }
        }
    }
}

/// Where a moving shape or a ray first meets a part.
#[derive(Clone, Copy)]
pub(super) struct Impact {
    pub distance: f32,
    pub point: Vector,
    pub normal: Vector,
}
