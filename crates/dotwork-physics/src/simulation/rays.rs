//! Finds where a line segment enters a collider.
//!
//! Parry finds that by iteration for cylinders and hulls, to a precision that is lost on a large floor.
//! So those two are solved here in closed form.

use rapier3d::prelude::{self as rapier, Vector};

/// The fraction of a segment that comes before a surface, and the normal there.
type Hit = (f32, Vector);

/// Where a segment enters a collider from outside: the fraction of its length, the point and the
/// normal.
pub(super) fn entry_point(
    collider: &rapier::Collider,
    from: Vector,
    to: Vector,
) -> Option<(f32, Vector, Vector)> {
    let (pose, shape) = (collider.position(), collider.shape());
    let (start, line) = (pose.inverse_transform_point(from), pose.rotation.inverse() * (to - from));
    let (fraction, normal) = if let Some(cylinder) = shape.as_cylinder() {
        let caps = [Vector::Y, -Vector::Y].map(|normal| (normal, cylinder.half_height));
        clip(start, line, through_tube(start, line, cylinder.radius)?, caps)?
    } else if let Some(hull) = shape.as_convex_polyhedron() {
        let planes = hull.faces().iter().map(|face| {
            let corner = hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize];
            (face.normal, face.normal.dot(hull.points()[corner as usize]))
        });
        clip(start, line, WHOLE_LINE, planes)?
    } else {
        let (ray, length) = (rapier::Ray::new(start, line.try_normalize()?), line.length());
        let hit = shape.cast_local_ray_and_get_normal(&ray, length, true)?;
        // A mesh has two sides.
        let normal = if hit.normal.dot(line) > 0.0 { -hit.normal } else { hit.normal };
        (hit.time_of_impact / length, normal)
    };
    let normal = (pose.rotation * normal).try_normalize()?;
    (fraction > 0.0).then_some((fraction, from + fraction * (to - from), normal))
}

/// The part of a segment that is inside a shape: where it enters, and the fraction at which it
/// leaves.
type Inside = (Hit, f32);

const WHOLE_LINE: Inside = ((0.0, Vector::ZERO), 1.0);

/// Clips a segment against planes, each given as a normal and a distance from the origin.
fn clip(
    start: Vector,
    line: Vector,
    (mut entry, mut exit): Inside,
    planes: impl IntoIterator<Item = (Vector, f32)>,
) -> Option<Hit> {
    for (normal, distance) in planes {
        let (height, approach) = (normal.dot(start) - distance, -normal.dot(line));
        if approach > 0.0 && height / approach > entry.0 {
            entry = (height / approach, normal);
        } else if approach < 0.0 {
            exit = dotwork_math::min(exit, height / approach);
        } else if approach == 0.0 && height > 0.0 {
            return None;
        }
    }
    (entry.0 <= exit).then_some(entry)
}

/// The part of a line within this distance of the Y axis.
fn through_tube(start: Vector, line: Vector, radius: f32) -> Option<Inside> {
    let (start, line) = (start.with_y(0.0), line.with_y(0.0));
    let (a, b) = (line.length_squared(), start.dot(line));
    let c = start.length_squared() - radius * radius;
    if a == 0.0 {
        return (c <= 0.0).then_some(WHOLE_LINE);
    }
    let root = Some(b * b - a * c).filter(|&square| square >= 0.0)?.sqrt();
    let (entry, exit) = (dotwork_math::max((-b - root) / a, 0.0), (-b + root) / a);
    Some(((entry, start + entry * line), dotwork_math::min(exit, 1.0)))
}
