//! The distance from a point, a sphere or a capsule to a part.
//!
//! Parry finds that by iteration on the whole shape, with an error that grows with the part's size, and
//! a character would catch on the wrong normals. Here the shape is reduced to its *core*, a line
//! segment, and the nearest point of a part to a point of the core has a closed form.

use dotwork_math::{clamp, max, min};
use rapier3d::parry::query;
use rapier3d::parry::shape::{ConvexPolyhedron, Triangle, TypedShape};
use rapier3d::prelude::{Aabb, Capsule, Pose, Shape, Vector};

use super::part::Part;

/// A core that is nearer to a part than this many metres counts as inside it.
const INSIDE: f32 = 1e-5;
/// The error in a normal, in radians, at which the search along a core ends.
const ANGLE_TOLERANCE: f32 = 1e-4;
const MAX_ITERATIONS: usize = 24;

/// All points within `radius` of the segment from `a` to `b`.
#[derive(Clone, Copy)]
pub(crate) struct Round {
    pub a: Vector,
    pub b: Vector,
    pub radius: f32,
}

/// How a round shape lies to a part.
#[derive(Clone, Copy)]
pub(crate) struct Separation {
    /// The distance between them, or the negative depth of their overlap.
    pub gap: f32,
    /// The direction from the part to the shape.
    pub normal: Vector,
    /// The nearest point of the part.
    pub point: Vector,
}

impl Round {
    pub fn sphere(center: Vector, radius: f32) -> Self {
        Self { a: center, b: center, radius }
    }

    pub fn moved(self, offset: Vector) -> Self {
        Self { a: self.a + offset, b: self.b + offset, ..self }
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::new(self.a.min(self.b) - self.radius, self.a.max(self.b) + self.radius)
    }

    /// A quick test of whether it keeps at least `gap` from a part, all along a motion. It knows only
    /// the plane of a triangle, and otherwise says no.
    #[inline]
    pub fn stays_clear(&self, part: &Part, motion: Vector, gap: f32) -> bool {
        let Part::Triangle { triangle, front, .. } = part else { return false };
        let [a, b, rise] =
            [self.a - triangle.a, self.b - triangle.a, motion].map(|it| front.dot(it));
        let least = self.radius + gap;
        min(a, b) + min(rise, 0.0) >= least || max(a, b) + max(rise, 0.0) <= -least
    }

    pub fn separation(&self, part: &Part) -> Separation {
        match part {
            Part::Triangle { triangle, front, is_terrain } => {
                self.against_triangle(triangle, *front, *is_terrain)
            }
            Part::Solid(pose, shape) => {
                let [a, b] = [self.a, self.b].map(|end| pose.inverse_transform_point(end));
                let Separation { gap, normal, point } = Self { a, b, ..*self }.against(*shape);
                Separation { gap, normal: pose.rotation * normal, point: *pose * point }
            }
        }
    }

    fn against(&self, shape: &dyn Shape) -> Separation {
        let outside = match shape.as_typed_shape() {
            TypedShape::Ball(ball) => {
                return self.against_round(Vector::ZERO, Vector::ZERO, ball.radius);
            }
            TypedShape::Capsule(Capsule { segment, radius }) => {
                return self.against_round(segment.a, segment.b, *radius);
            }
            TypedShape::Cuboid(cuboid) => {
                let half = cuboid.half_extents;
                let outside = self.outside(|point| point - point.min(half).max(-half));
                return outside.unwrap_or_else(|| self.out_of_box(half));
            }
            TypedShape::ConvexPolyhedron(hull) => self.outside(|point| from_hull(hull, point)),
            _ => self.outside(|point| point - shape.project_local_point(point, true).point),
        };
        outside.unwrap_or_else(|| self.out_of(shape))
    }

    fn against_round(&self, a: Vector, b: Vector, radius: f32) -> Separation {
        let to_core = self.outside(|point| from_segment(a, b, point)).unwrap_or_else(|| {
            let normal = (b - a).try_normalize().unwrap_or(Vector::Y).any_orthonormal_vector();
            Separation { gap: -self.radius, normal, point: a }
        });
        let point = to_core.point + radius * to_core.normal;
        Separation { gap: to_core.gap - radius, point, ..to_core }
    }

    fn against_triangle(&self, triangle: &Triangle, front: Vector, is_terrain: bool) -> Separation {
        let corners = triangle.vertices();

        let [a, b] = [self.a, self.b].map(|end| front.dot(end - triangle.a));
        let crossing = (a * b < 0.0).then(|| self.a + (self.b - self.a) * (a / (a - b)));
        let crossing = crossing.filter(|&point| is_over(corners, front, point));
        if crossing.is_none()
            && let Some(outside) = self.outside(|point| from_triangle(corners, front, point))
        {
            return outside;
        }
        let side = if is_terrain || a + b >= 0.0 { 1.0 } else { -1.0 };
        let gap = min(side * a, side * b) - self.radius;
        Separation { gap, normal: side * front, point: crossing.unwrap_or(self.a) }
    }

    /// The separation from a convex shape, or `None` if the core touches it. `offset` gives the
    /// vector to a point from the nearest point of that shape.
    #[inline]
    fn outside(&self, offset: impl Fn(Vector) -> Vector) -> Option<Separation> {
        let (core, offset) = self.nearest_of_core(offset);
        let distance = offset.length();
        (distance > INSIDE).then(|| Separation {
            gap: distance - self.radius,
            normal: offset / distance,
            point: core - offset,
        })
    }

    /// The distance to a convex shape is a convex function along the core. So its slope only rises,
    /// and this finds where that is zero, by the Illinois variant of the rule of false position.
    #[inline]
    fn nearest_of_core(&self, offset: impl Fn(Vector) -> Vector) -> (Vector, Vector) {
        let line = self.b - self.a;
        let tolerance = ANGLE_TOLERANCE * ANGLE_TOLERANCE * line.length_squared();
        let sample = |at: f32| {
            let point = self.a + at * line;
            let offset = offset(point);
            let slope = offset.dot(line);
            let is_level = slope * slope <= tolerance * offset.length_squared();
            ((point, offset), if is_level { 0.0 } else { slope })
        };
        let (nearest, low_slope) = sample(0.0);
        if low_slope >= 0.0 {
            return nearest;
        }
        let (mut nearest, high_slope) = sample(1.0);
        if high_slope <= 0.0 {
            return nearest;
        }
        let (mut kept, mut latest) = ((0.0, low_slope), (1.0, high_slope));
        for _ in 0..MAX_ITERATIONS {
            let at = kept.0 + (latest.0 - kept.0) * (kept.1 / (kept.1 - latest.1));
            let slope;
            (nearest, slope) = sample(at);
            if slope == 0.0 || at == latest.0 {
                break;
            }
            kept = if (slope > 0.0) == (latest.1 > 0.0) { (kept.0, 0.5 * kept.1) } else { latest };
            latest = (at, slope);
        }
        nearest
    }

    /// The shortest way out through a face, for a core that touches a box.
    fn out_of_box(&self, half: Vector) -> Separation {
        let through = |normal: Vector| {
            let end = if normal.dot(self.a) <= normal.dot(self.b) { self.a } else { self.b };
            let depth = normal.abs().dot(half) - normal.dot(end);
            Separation { gap: -depth - self.radius, normal, point: end + depth * normal }
        };
        let others = [Vector::X, -Vector::X, Vector::Z, -Vector::Z, -Vector::Y].map(through);
        let shorter =
            |best: Separation, way: Separation| if way.gap > best.gap { way } else { best };
        others.into_iter().fold(through(Vector::Y), shorter)
    }

    /// The shortest way out, for a core that touches any convex shape.
    fn out_of(&self, shape: &dyn Shape) -> Separation {
        let capsule = Capsule::new(self.a, self.b, self.radius);
        let found = way_out((&Pose::IDENTITY, shape), (&Pose::IDENTITY, &capsule));
        Separation { gap: min(found.gap, -self.radius), ..found }
    }
}

/// The shortest way for a convex shape out of another that it overlaps, as Parry finds it.
pub(super) fn way_out(outer: (&Pose, &dyn Shape), inner: (&Pose, &dyn Shape)) -> Separation {
    let found = query::contact(outer.0, outer.1, inner.0, inner.1, 1.0).ok().flatten();
    match found.filter(|contact| contact.normal1.is_normalized()) {
        Some(found) => Separation { gap: found.dist, normal: found.normal1, point: found.point1 },
        None => Separation { gap: 0.0, normal: Vector::Y, point: inner.0.translation },
    }
}

/// The vector to a point from the nearest point of a segment.
#[inline]
fn from_segment(a: Vector, b: Vector, point: Vector) -> Vector {
    let (line, offset) = (b - a, point - a);
    offset
        - line * clamp(offset.dot(line) / max(line.length_squared(), f32::MIN_POSITIVE), 0.0, 1.0)
}

/// Whether a point is on the inner side of the edge from `a` to `b` of a face.
#[inline]
fn is_within(a: Vector, b: Vector, front: Vector, point: Vector) -> bool {
    (b - a).cross(point - a).dot(front) >= 0.0
}

fn is_over([a, b, c]: &[Vector; 3], front: Vector, point: Vector) -> bool {
    [(a, b), (b, c), (c, a)].into_iter().all(|(&a, &b)| is_within(a, b, front, point))
}

#[inline]
fn from_triangle(&[a, b, c]: &[Vector; 3], front: Vector, point: Vector) -> Vector {
    from_edges([(a, b), (b, c), (c, a)], front, point).unwrap_or(front * front.dot(point - a))
}

/// The vector to a point from the nearest edge of a convex face, or `None` if it is over the face.
#[inline]
fn from_edges(
    edges: impl IntoIterator<Item = (Vector, Vector)>,
    front: Vector,
    point: Vector,
) -> Option<Vector> {
    let mut nearest = None;
    for (a, b) in edges {
        if !is_within(a, b, front, point) {
            nearest = Some(shorter(nearest, from_segment(a, b, point)));
        }
    }
    nearest
}

fn from_hull(hull: &ConvexPolyhedron, point: Vector) -> Vector {
    let mut nearest = None;
    for face in hull.faces() {
        let (first, count) =
            (face.first_vertex_or_edge as usize, face.num_vertices_or_edges as usize);
        let corner = |at: usize| hull.points()[hull.vertices_adj_to_face()[first + at] as usize];
        let height = face.normal.dot(point - corner(0));
        if height > 0.0 {
            let edges = (0..count).map(|at| (corner(at), corner((at + 1) % count)));
            let Some(offset) = from_edges(edges, face.normal, point) else {
                return height * face.normal;
            };
            nearest = Some(shorter(nearest, offset));
        }
    }
    nearest.unwrap_or_default()
}

#[inline]
fn shorter(old: Option<Vector>, new: Vector) -> Vector {
    old.filter(|old| old.length_squared() <= new.length_squared()).unwrap_or(new)
}
