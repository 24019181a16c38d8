//! The shapes that can be cast or tested for overlap.

use std::fmt;

use dotwork_ecs::{Failure, Result};
use dotwork_math::{Quat, Vec3, max};
use rapier3d::prelude::{Aabb, Pose, SharedShape, Vector};

use super::part::{Impact, Part};
use super::round::{Round, Separation, way_out};
use super::{gjk, ray};
use crate::check::{self, MAX_SIZE};
use crate::collider::{Collider, ColliderShape};
use crate::convert::{self, to_shape};
use crate::mesh::ColliderMesh;

/// A shape with corners stops this many metres short, since shapes that touch have no normal.
const MARGIN: f32 = 1e-4;
/// A shape has arrived when it is within this many metres, plus this share of the way.
const ARRIVED: (f32, f32) = (1e-5, 1e-6);
const MAX_ADVANCES: usize = 32;

/// What a [`Cast`](crate::Cast) or an [`Overlap`](crate::Overlap) can have as its shape: a
/// [`ColliderShape`] that needs no mesh, a [`ConvexHull`], or a reference to one of those.
pub trait QueryShape: Sealed {}

impl QueryShape for ColliderShape {}
impl QueryShape for ConvexHull {}
impl<S: QueryShape> QueryShape for &S {}

pub trait Sealed {
    /// The shape about the origin, or `None` if it has a bad value.
    fn volume(&self, rotation: Quat) -> Option<Volume>;
}

impl<S: Sealed> Sealed for &S {
    fn volume(&self, rotation: Quat) -> Option<Volume> {
        S::volume(self, rotation)
    }
}

impl Sealed for ColliderShape {
    fn volume(&self, rotation: Quat) -> Option<Volume> {
        if let Self::Sphere { radius } = *self {
            let is_valid =
                (0.0..=check::MAX_VALUE).contains(&radius) && check::rotation("", rotation).is_ok();
            return is_valid.then_some(Volume(Form::Round(Round::sphere(Vector::ZERO, radius))));
        }
        check::collider(&Collider::new(*self)).ok()?;
        let pose = turned(rotation)?;
        Some(Volume(match *self {
            Self::Capsule { radius, height } => {
                let end = pose * (max(0.5 * height - radius, 0.0) * Vector::Y);
                Form::Round(Round { a: -end, b: end, radius })
            }
            _ => Form::Other(pose, to_shape(*self, None, Vec3::ONE).ok()?),
        }))
    }
}

fn turned(rotation: Quat) -> Option<Pose> {
    check::rotation("", rotation).ok()?;
    Some(convert::Pose { position: Vec3::ZERO, rotation }.to_rapier())
}

/// The convex hull of some points, as a shape for casts and overlaps. It is slow to build, so keep
/// it. Clones share it.
///
/// ```
/// # use dotwork_math::Vec3;
/// # use dotwork_physics::*;
/// let wedge = ConvexHull::new(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z])?;
/// let cast = Cast::shape(Vec3::Y, -Vec3::Y, &wedge);
/// # Ok::<(), dotwork_ecs::Failure>(())
/// ```
#[derive(Clone)]
pub struct ConvexHull(SharedShape);

impl ConvexHull {
    /// The hull of these points, which are measured from the position of a query.
    ///
    /// # Errors
    /// If they enclose no volume, or one is not a number within ±10⁶.
    pub fn new(points: &[Vec3]) -> Result<Self> {
        let mesh = ColliderMesh::new(points.to_vec(), Vec::new()).ok();
        let shape = to_shape(ColliderShape::Hull, mesh.as_ref(), Vec3::ONE);
        shape.map(Self).map_err(|_| {
            Failure::new(format!(
                "a `ConvexHull` needs points within ±{MAX_SIZE} that are not all in one plane"
            ))
        })
    }
}

impl Sealed for ConvexHull {
    fn volume(&self, rotation: Quat) -> Option<Volume> {
        Some(Volume(Form::Other(turned(rotation)?, self.0.clone())))
    }
}

impl fmt::Debug for ConvexHull {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ConvexHull").finish_non_exhaustive()
    }
}

/// A valid shape, turned and at the origin of its query.
pub struct Volume(Form);

enum Form {
    Round(Round),
    Other(Pose, SharedShape),
}

impl Volume {
    pub(super) fn bounds(&self) -> Aabb {
        match &self.0 {
            Form::Round(round) => round.bounds(),
            Form::Other(pose, shape) => shape.compute_aabb(pose),
        }
    }

    pub(super) fn touches(&self, part: &Part) -> bool {
        match &self.0 {
            Form::Round(round) => round.separation(part).gap <= 0.0,
            Form::Other(pose, shape) => {
                let (at, piece) = part.as_shape();
                gjk::separation((&at, piece), (pose, &**shape)).is_none()
            }
        }
    }

    /// Where it first meets the part as it moves along a unit vector. That may be beyond `reach`.
    pub(super) fn impact(&self, part: &Part, direction: Vector, reach: f32) -> Option<Impact> {
        match &self.0 {
            Form::Round(round) if round.radius == 0.0 => ray::impact(part, direction, reach),
            Form::Round(round) => advance(round.separation(part), direction, reach, |offset| {
                Some(round.moved(offset).separation(part)).filter(|found| found.gap > -round.radius)
            }),
            Form::Other(pose, shape) => {
                let separation = |offset: Vector| {
                    let part = part.moved(-offset);
                    let (at, piece) = part.as_shape();
                    let found = gjk::separation((&at, piece), (pose, &**shape))?;
                    Some(Separation {
                        gap: found.gap - MARGIN,
                        point: found.point + offset,
                        ..found
                    })
                };
                let start = separation(Vector::ZERO).unwrap_or_else(|| {
                    let (at, piece) = part.as_shape();
                    let found = way_out((&at, piece), (pose, &**shape));
                    Separation { gap: -MARGIN, ..found }
                });
                advance(start, direction, reach, separation)
            }
        }
    }
}

/// Conservative advancement: a convex part lies wholly behind the plane that is nearest to the shape,
/// so the shape can always move up to that plane. For a face, one such move arrives.
///
/// `separation` is asked about the shape at an offset, and gives `None` if that is deep in the part.
fn advance(
    mut now: Separation,
    direction: Vector,
    reach: f32,
    separation: impl Fn(Vector) -> Option<Separation>,
) -> Option<Impact> {
    let mut distance = 0.0;
    for _ in 0..MAX_ADVANCES {
        let approach = -now.normal.dot(direction);
        let is_near = now.gap <= ARRIVED.0 + ARRIVED.1 * distance;
        if now.gap < -ARRIVED.0 || is_near && (approach > 0.0 || distance > 0.0) {
            break;
        }
        let length = now.gap / approach;
        distance += length;
        if !(approach > 0.0 && distance <= reach) {
            return None;
        }
        // Rounding can take it inside, and then the last plane is all that is known.
        let on_plane = now.point + length * direction + now.gap * now.normal;
        let inside = Separation { gap: 0.0, point: on_plane, ..now };
        now = separation(distance * direction).unwrap_or(inside);
    }
    Some(Impact { distance, point: now.point, normal: now.normal })
}
