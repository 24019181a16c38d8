//! The surfaces of shapes, as triangles.

use std::f32::consts::{FRAC_PI_2, TAU};

use dotwork_ecs::{Failure, Result};
use dotwork_math::{Affine3, Vec2, Vec3, sin_cos, vec2};
use rapier3d::parry::shape::TypedShape;
use rapier3d::prelude::{Shape, Vector};

use super::{Hull, convex_parts};
use crate::check;
use crate::collider::{Collider, ColliderShape};
use crate::convert::{from_vector, to_shape};
use crate::mesh::ColliderMesh;
use crate::sync::pose_of_collider;

/// How many straight pieces make a circle. It is a multiple of 4.
pub(super) const SEGMENTS: u32 = 24;

impl Collider {
    /// Its surface in world space, as the simulation has it for an entity with this `LocalToWorld`. The
    /// corners of each triangle go anticlockwise from outside, and a circle has 24 sides. A height field
    /// gives none, since its `Terrain` has them.
    ///
    /// ```
    /// # use dotwork_math::Affine3;
    /// # use dotwork_physics::Collider;
    /// assert_eq!(Collider::default().triangles(None, &Affine3::IDENTITY)?.len(), 12);
    /// # Ok::<(), dotwork_ecs::Failure>(())
    /// ```
    ///
    /// # Errors
    /// If the simulation would leave it out, for a bad value or for want of its mesh.
    pub fn triangles(
        &self,
        mesh: Option<&ColliderMesh>,
        matrix: &Affine3,
    ) -> Result<Vec<[Vec3; 3]>> {
        check::collider(self).map_err(Failure::new)?;
        let (pose, scale) = pose_of_collider(self, *matrix).map_err(Failure::new)?;
        if self.shape == ColliderShape::HeightField {
            return Ok(Vec::new());
        }
        let (shape, pose) =
            (to_shape(self.shape, mesh, scale).map_err(Failure::new)?, pose.to_rapier());
        let mut triangles = Vec::from_iter(convex_parts(&*shape).flat_map(triangles_of));
        if shape.as_trimesh().is_some() && scale.x < 0.0 {
            triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
        }
        Ok(triangles.iter().map(|corners| corners.map(|it| from_vector(pose * it))).collect())
    }
}

fn triangles_of(shape: &dyn Shape) -> Vec<[Vector; 3]> {
    let (points, indices) = match shape.as_typed_shape() {
        TypedShape::Cuboid(cuboid) => cuboid.to_trimesh(),
        TypedShape::ConvexPolyhedron(hull) => {
            let Hull { points, triangles } = Hull::of_shape(hull);
            (points, triangles)
        }
        TypedShape::TriMesh(mesh) => return mesh.triangles().map(|it| *it.vertices()).collect(),
        _ => return turned(&profile(shape)),
    };
    indices.iter().map(|corners| corners.map(|at| points[at as usize])).collect()
}

/// The surface that a profile sweeps as it turns about Y.
fn turned(profile: &[Vec2]) -> Vec<[Vector; 3]> {
    let bands = profile.windows(2).flat_map(|band| (0..SEGMENTS).map(move |step| (band, step)));
    let triangles = bands.flat_map(|(band, step)| {
        let [[a, b], [c, d]] =
            [band[0], band[1]].map(|at| [step, step + 1].map(|it| around(at, it)));
        [[a, c, b], [b, c, d]]
    });
    triangles.filter(|[a, b, c]| a != c && b != c && a != b).collect()
}

/// The radius and the height of points on a round shape, from its bottom to its top. It is empty for
/// other shapes.
pub(super) fn profile(shape: &dyn Shape) -> Vec<Vec2> {
    let rounded = |radius: f32, half: f32| {
        let quarter = (0..=SEGMENTS / 4).map(move |step| {
            let (sin, cos) = sin_cos(FRAC_PI_2 * step as f32 / (SEGMENTS / 4) as f32);
            vec2(radius * sin, half + radius * cos)
        });
        quarter.clone().map(|it| it * vec2(1.0, -1.0)).chain(quarter.rev()).collect()
    };
    let straight = |bottom, top, half: f32| {
        vec![vec2(0.0, -half), vec2(bottom, -half), vec2(top, half), vec2(0.0, half)]
    };
    match shape.as_typed_shape() {
        TypedShape::Ball(ball) => rounded(ball.radius, 0.0),
        TypedShape::Capsule(capsule) => rounded(capsule.radius, capsule.half_height()),
        TypedShape::Cylinder(it) => straight(it.radius, it.radius, it.half_height),
        TypedShape::Cone(cone) => straight(cone.radius, 0.0, cone.half_height),
        _ => Vec::new(),
    }
}

/// A point of a profile, turned about Y by this many segments.
pub(super) fn around(point: Vec2, step: u32) -> Vector {
    let (sin, cos) = sin_cos(TAU * (step % SEGMENTS) as f32 / SEGMENTS as f32);
    Vector::new(point.x * cos, point.y, point.x * sin)
}
