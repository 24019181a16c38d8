//! Where a ray from the origin of a query meets a part.

use rapier3d::parry::shape::Triangle;
use rapier3d::prelude::{self as rapier, Vector};

use super::part::{Impact, Part};

pub(super) fn impact(part: &Part, direction: Vector, reach: f32) -> Option<Impact> {
    let (distance, normal) = match part {
        Part::Triangle { triangle, front, .. } => through_triangle(triangle, *front, direction)?,
        Part::Solid(pose, shape) => {
            let ray = rapier::Ray::new(Vector::ZERO, direction);
            let hit = shape.cast_ray_and_get_normal(pose, &ray, reach, true)?;
            (hit.time_of_impact, if hit.time_of_impact > 0.0 { hit.normal } else { Vector::ZERO })
        }
    };
    Some(Impact { distance, point: distance * direction, normal })
}

/// The corners are projected along the ray, and then each edge says on which side the ray passes.
/// Two triangles get the same number for an edge that they share, so no ray slips between them.
fn through_triangle(
    triangle: &Triangle,
    front: Vector,
    direction: Vector,
) -> Option<(f32, Vector)> {
    let (right, up) = direction.any_orthonormal_pair();
    let [a, b, c] = triangle.vertices().map(|corner| (corner.dot(right), corner.dot(up)));
    let sides = [(a, b), (b, c), (c, a)].map(|(from, to)| from.0 * to.1 - from.1 * to.0);
    if sides.iter().any(|&side| side < 0.0) && sides.iter().any(|&side| side > 0.0) {
        return None;
    }

    let approach = front.dot(direction);
    let distance = front.dot(triangle.a) / approach;
    // A ray in the triangle's plane has no side, and a distance that means nothing.
    let is_hit = approach.abs() > 1e-6 && distance >= 0.0;
    is_hit.then_some((distance, if approach > 0.0 { -front } else { front }))
}
