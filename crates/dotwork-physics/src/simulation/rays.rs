//! Finds where a line segment enters a collider.
//!
//! Parry finds that by iteration for cylinders, cones and hulls, to a precision that is lost on a large
//! floor. So those are solved here in closed form.

use rapier3d::prelude::{self as rapier, Aabb, Vector};

use crate::shape::HeightField;

/// The fraction of a segment that comes before a surface, and the normal there.
type Hit = (f32, Vector);

/// Where a segment enters a collider from outside: the fraction of its length, the point and the
/// normal.
pub(super) fn entry_point(
    collider: &rapier::Collider,
    from: Vector,
    to: Vector,
) -> Option<(f32, Vector, Vector)> {
    let pose = collider.position();
    let (start, line) = (pose.inverse_transform_point(from), pose.rotation.inverse() * (to - from));
    let (fraction, normal) = local_entry(collider.shape(), start, line)?;
    let normal = (pose.rotation * normal).try_normalize()?;
    Some((fraction, from + fraction * (to - from), normal))
}

fn local_entry(shape: &dyn rapier::Shape, start: Vector, line: Vector) -> Option<Hit> {
    let hit = if let Some(cylinder) = shape.as_cylinder() {
        let caps = [Vector::Y, -Vector::Y].map(|normal| (normal, cylinder.half_height));
        clip(start, line, through_tube(start, line, cylinder.radius)?, caps)?
    } else if let Some(cone) = shape.as_cone() {
        let caps = [Vector::Y, -Vector::Y].map(|normal| (normal, cone.half_height));
        clip(start, line, through_cone(start, line, cone)?, caps)?
    } else if let Some(hull) = shape.as_convex_polyhedron() {
        let planes = hull.faces().iter().map(|face| {
            let corner = hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize];
            (face.normal, face.normal.dot(hull.points()[corner as usize]))
        });
        clip(start, line, WHOLE_LINE, planes)?
    } else if let Some(compound) = shape.as_compound() {
        let bounds = Aabb::from_points([start, start + line]);
        let hulls =
            compound.bvh().intersect_aabb(&bounds).map(|at| &compound.shapes()[at as usize].1);
        let hits = hulls.filter_map(|hull| local_entry(&**hull, start, line));
        hits.min_by(|a, b| a.0.total_cmp(&b.0))?
    } else {
        let (ray, length) = (rapier::Ray::new(start, line.try_normalize()?), line.length());
        let hit = shape.cast_local_ray_and_get_normal(&ray, length, true)?;
        // A mesh has two sides.
        let normal = if hit.normal.dot(line) > 0.0 { -hit.normal } else { hit.normal };
        // A terrain lets what is below it come up.
        if normal.y < 0.0 && shape.as_shape::<HeightField>().is_some() {
            return None;
        }
        (hit.time_of_impact / length, normal)
    };
    (hit.0 > 0.0).then_some(hit)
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

/// The part of a line inside a cone that goes on below its base. It may also have a part above the tip.
fn through_cone(start: Vector, line: Vector, cone: &rapier::Cone) -> Option<Inside> {
    let (start, slope) =
        (start - cone.half_height * Vector::Y, 0.5 * cone.radius / cone.half_height);
    // A point is inside this cone, or its mirror image above the tip, if `form` of it is negative.
    let form = |a: Vector, b: Vector| a.x * b.x + a.z * b.z - slope * slope * a.y * b.y;
    let (a, b, c) = (form(line, line), form(start, line), form(start, start));
    let square = b * b - a * c;
    if square < 0.0 && a >= 0.0 {
        return None;
    }
    // Written like this, the roots stay right for a line that is parallel to the side, where `a` is 0.
    let sum = -(b + dotwork_math::max(square, 0.0).sqrt().copysign(b));
    let [enters, leaves] =
        if b.is_sign_negative() { [c / sum, sum / a] } else { [sum / a, c / sum] };
    // A line that is steeper than the side goes through both cones, and is inside each for ever.
    let (entry, exit) = match (a <= 0.0, line.y < 0.0) {
        (true, true) => (enters, 1.0),
        (true, false) => (0.0, leaves),
        (false, _) => (enters, leaves),
    };
    let entry = dotwork_math::max(entry, 0.0);
    let outward = (start + entry * line).with_y(0.0).normalize_or_zero();
    Some(((entry, outward.with_y(slope)), dotwork_math::min(exit, 1.0)))
}
