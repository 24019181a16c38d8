//! Casts: rays, and shapes that are swept along them.

use dotwork_ecs::Entity;
use dotwork_math::{Quat, Vec3, min};

use super::filter::{Filter, filter_methods};
use super::part::Impact;
use super::search::Search;
use super::shapes::QueryShape;
use crate::check::is_in_range;
use crate::collider::ColliderShape;
use crate::convert::{Owner, from_vector, to_vector};
use crate::state::Physics;

/// A ray, or a shape that is swept along a ray, for [`Physics::cast`] and [`Physics::cast_all`].
///
/// ```
/// # use dotwork_math::{Quat, Vec3};
/// # use dotwork_physics::*;
/// let to_the_ground = Cast::ray(Vec3::Y, -Vec3::Y).within(1.1).layers(CollisionLayers::only(0));
///
/// let blade = ColliderShape::Cuboid { size: Vec3::new(2.0, 0.1, 0.1) };
/// let slash = Cast::shape(Vec3::Y, Vec3::Z, blade).rotated(Quat::from_rotation_z(0.5)).within(1.5);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Cast<S = ColliderShape> {
    origin: Vec3,
    direction: Vec3,
    shape: S,
    rotation: Quat,
    max_distance: f32,
    filter: Filter,
}

impl Cast {
    /// An endless ray that hits solid colliders in all layers. The direction may have any length.
    pub const fn ray(origin: Vec3, direction: Vec3) -> Self {
        Self::sphere(origin, direction, 0.0)
    }

    /// Like [`ray`](Self::ray), but sweeps a sphere whose centre starts at `origin`.
    pub const fn sphere(origin: Vec3, direction: Vec3, radius: f32) -> Self {
        Self::shape(origin, direction, ColliderShape::Sphere { radius })
    }
}

impl<S: QueryShape> Cast<S> {
    /// Like [`ray`](Cast::ray), but sweeps a shape whose centre starts at `origin`.
    pub const fn shape(origin: Vec3, direction: Vec3, shape: S) -> Self {
        let (rotation, filter) = (Quat::IDENTITY, Filter::SOLID);
        Self { origin, direction, shape, rotation, max_distance: f32::MAX, filter }
    }

    /// Turns the shape about its centre. The direction stays as it is.
    pub const fn rotated(mut self, rotation: Quat) -> Self {
        self.rotation = rotation;
        self
    }

    /// Limits the cast to this many metres.
    pub const fn within(mut self, distance: f32) -> Self {
        self.max_distance = distance;
        self
    }

    filter_methods!();

    /// Gives `report` the first hit on each collider. With `nearest_only`, it skips those that are
    /// further than one that it has reported.
    fn run(&self, physics: &Physics, nearest_only: bool, mut report: impl FnMut(CastHit)) {
        let (Some(direction), Some(volume)) =
            (self.direction.try_normalize(), self.shape.volume(self.rotation))
        else {
            return;
        };
        if !(is_in_range(self.origin) && self.max_distance >= 0.0) {
            return;
        }
        let (direction, length) = (to_vector(direction), min(self.max_distance, f32::MAX));
        let search = Search::along(to_vector(self.origin), volume.bounds(), direction, length);
        search.colliders(physics, |collider| {
            if !self.filter.accepts(collider) {
                return;
            }
            let mut first: Option<Impact> = None;
            search.parts(collider, |part| {
                let reach = search.reach.get();
                let impact = volume.impact(&part, direction, reach);
                if let Some(impact) = impact.filter(|impact| impact.distance <= reach)
                    && first.is_none_or(|first| impact.distance < first.distance)
                {
                    search.reach.set(impact.distance);
                    first = Some(impact);
                }
            });
            if !nearest_only {
                search.reach.set(length);
            }
            if let Some(Impact { distance, point, normal }) = first {
                let Owner { collider, body: entity } = Owner::of(collider);
                let (point, normal) = (self.origin + from_vector(point), from_vector(normal));
                // Adding zero turns a negative zero, which would sort first, into a positive one.
                report(CastHit { entity, collider, distance: distance + 0.0, point, normal });
            }
        });
    }
}

/// Something in the way of a [`Cast`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CastHit {
    /// The entity of the body that was hit, or of the collider if that has no body. It may have
    /// been destroyed since the last step.
    pub entity: Entity,
    /// The entity of the collider that was hit.
    pub collider: Entity,
    /// How far the cast went. It is 0 for one that starts inside the collider.
    pub distance: f32,
    /// The point of contact, in world space.
    pub point: Vec3,
    /// The collider's surface normal at that point. It is zero for a ray that starts inside.
    pub normal: Vec3,
}

impl CastHit {
    fn order(&self, other: &Self) -> std::cmp::Ordering {
        self.distance.total_cmp(&other.distance).then(self.collider.cmp(&other.collider))
    }
}

impl Physics {
    /// The nearest hit, which is the first of [`cast_all`](Self::cast_all). It is `None` if the cast
    /// has a NaN, a zero direction, or a negative size or length.
    pub fn cast<S: QueryShape>(&self, cast: Cast<S>) -> Option<CastHit> {
        let mut nearest: Option<CastHit> = None;
        cast.run(self, true, |hit| {
            if nearest.is_none_or(|nearest| hit.order(&nearest).is_lt()) {
                nearest = Some(hit);
            }
        });
        nearest
    }

    /// The first hit on each collider along the cast, sorted by distance and then by collider.
    pub fn cast_all<S: QueryShape>(&self, cast: Cast<S>) -> Vec<CastHit> {
        let mut hits = Vec::new();
        cast.run(self, false, |hit| hits.push(hit));
        hits.sort_by(CastHit::order);
        hits
    }
}
