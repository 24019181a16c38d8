//! The distance between any two convex shapes, by the algorithm of Gilbert, Johnson and Keerthi.
//!
//! Parry has it in 32 bits, where a box on a floor of 500 m comes out wrong by centimetres. So this one
//! works in 64 bits.
//!
//! The differences between the points of two convex shapes form a convex set, whose distance from the
//! origin is that between the shapes. A *simplex* of up to four corners of that set closes in on it.

use rapier3d::glamx::DVec3;
use rapier3d::prelude::{Pose, Shape, Vector};

use super::round::Separation;

/// The search ends when the distance is known to this many metres, plus this share of itself.
const TOLERANCE: (f64, f64) = (1e-7, 1e-4);
const MAX_ITERATIONS: usize = 48;

/// A point of the first shape, and the vector from there to a point of the second.
#[derive(Clone, Copy, Default)]
struct Corner {
    point: DVec3,
    offset: DVec3,
}

/// How the second shape lies to the first, or `None` if they touch.
pub(super) fn separation(
    first: (&Pose, &dyn Shape),
    second: (&Pose, &dyn Shape),
) -> Option<Separation> {
    let maps = (first.1.as_support_map()?, second.1.as_support_map()?);
    let widen = |vector: Vector| DVec3::from_array(vector.to_array().map(f64::from));
    let narrow = |vector: DVec3| Vector::from_array(vector.to_array().map(|part| part as f32));
    let furthest_against = |direction: DVec3| {
        let point = widen(maps.0.support_point(first.0, narrow(direction)));
        Corner { point, offset: widen(maps.1.support_point(second.0, -narrow(direction))) - point }
    };

    let start = widen(second.0.translation - first.0.translation).normalize_or(DVec3::Y);
    let mut nearest = furthest_against(start);
    let (mut simplex, mut count) = ([nearest; 3], 1);
    for _ in 0..MAX_ITERATIONS {
        let distance = nearest.offset.length();
        if distance <= TOLERANCE.0 {
            return None;
        }
        let new = furthest_against(nearest.offset / distance);
        if distance - new.offset.dot(nearest.offset) / distance
            <= TOLERANCE.0 + TOLERANCE.1 * distance
        {
            break;
        }
        if count == 3 && holds_origin(new.offset, simplex.map(|corner| corner.offset)) {
            return None;
        }
        // The new nearest point lies on a corner, an edge or a face that has the new corner.
        let old = simplex;
        let mut consider = |corners: &[Corner]| {
            let found = project_origin(corners);
            if let Some(found) =
                found.filter(|it| it.offset.length_squared() < nearest.offset.length_squared())
            {
                simplex[..corners.len()].copy_from_slice(corners);
                nearest = found;
                return Some(corners.len());
            }
            None
        };
        let mut new_count = consider(&[new]);
        for (index, &one) in old[..count].iter().enumerate() {
            new_count = consider(&[new, one]).or(new_count);
            for &other in &old[..index] {
                new_count = consider(&[new, one, other]).or(new_count);
            }
        }
        let Some(new_count) = new_count else { break };
        count = new_count;
    }
    let normal = narrow(nearest.offset.try_normalize()?);
    // It errs on the short side, so that a shape which moves by it does not go inside.
    let gap = nearest.offset.length() * (1.0 - TOLERANCE.1);
    Some(Separation { gap: gap as f32, normal, point: narrow(nearest.point) })
}

/// The nearest point to the origin in the line or the plane of some corners, if it lies between them.
fn project_origin(corners: &[Corner]) -> Option<Corner> {
    match *corners {
        [a, b] => {
            let line = b.offset - a.offset;
            let at = -a.offset.dot(line) / line.length_squared();
            let point = a.point + at * (b.point - a.point);
            (at > 0.0 && at < 1.0).then(|| Corner { point, offset: a.offset + at * line })
        }
        [a, b, c] => {
            let normal = (b.offset - a.offset).cross(c.offset - a.offset);
            let scaled = normal / normal.length_squared();
            let weights =
                [(b, c), (c, a), (a, b)].map(|(p, q)| p.offset.cross(q.offset).dot(scaled));
            weights.iter().all(|&weight| weight > 0.0).then(|| Corner {
                point: weights[0] * a.point + weights[1] * b.point + weights[2] * c.point,
                offset: normal * a.offset.dot(scaled),
            })
        }
        _ => corners.first().copied(),
    }
}

/// Whether the origin is inside a tetrahedron.
fn holds_origin(apex: DVec3, [a, b, c]: [DVec3; 3]) -> bool {
    let volumes =
        [-a.cross(b).dot(c), a.cross(b).dot(apex), b.cross(c).dot(apex), c.cross(a).dot(apex)];
    volumes.iter().all(|&volume| volume > 0.0) || volumes.iter().all(|&volume| volume < 0.0)
}
