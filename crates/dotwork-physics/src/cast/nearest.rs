//! Finds the point on any collider that is nearest to a given one.

use dotwork_ecs::Entity;
use dotwork_math::{Vec3, max, min};
use rapier3d::prelude::Vector;

use super::filter::{Filter, filter_methods};
use super::round::Round;
use super::search::Search;
use crate::check::is_in_range;
use crate::convert::{Owner, from_vector, to_vector};
use crate::state::Physics;

/// A search around a point, for [`Physics::nearest`].
///
/// ```
/// # use dotwork_math::Vec3;
/// # use dotwork_physics::*;
/// let cover = NearestPoint::to(Vec3::Y).within(10.0).layers(CollisionLayers::only(2));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct NearestPoint {
    point: Vec3,
    max_distance: f32,
    filter: Filter,
}

impl NearestPoint {
    /// A search among the solid colliders of all layers, at any distance.
    pub const fn to(point: Vec3) -> Self {
        Self { point, max_distance: f32::MAX, filter: Filter::SOLID }
    }

    /// Limits the search to this many metres.
    pub const fn within(self, distance: f32) -> Self {
        Self { max_distance: distance, ..self }
    }

    filter_methods!();
}

/// The point of a collider that a [`NearestPoint`] found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NearestHit {
    /// The entity of the body, or of the collider if that has no body. It may have been destroyed
    /// since the last step.
    pub entity: Entity,
    /// The entity of the collider.
    pub collider: Entity,
    /// How far away it is. It is 0 for a search that starts inside the collider.
    pub distance: f32,
    /// The point, in world space. For a search that starts inside, it is that start.
    pub point: Vec3,
}

impl Physics {
    /// The nearest point of any collider. Of two that are as near, it takes the lower collider. It is
    /// `None` if the search has a NaN or a negative distance.
    pub fn nearest(&self, nearest: NearestPoint) -> Option<NearestHit> {
        let NearestPoint { point: origin, max_distance, filter } = nearest;
        if !(is_in_range(origin) && max_distance >= 0.0) {
            return None;
        }
        let dot = Round::sphere(Vector::ZERO, 0.0);
        let search = Search::around(to_vector(origin), dot.bounds(), min(max_distance, f32::MAX));
        let mut best: Option<NearestHit> = None;
        search.colliders(self, |collider| {
            if !filter.accepts(collider) {
                return;
            }
            search.parts(collider, |part| {
                let (found, owner) = (dot.separation(&part), Owner::of(collider));
                let (distance, collider) = (max(found.gap, 0.0), owner.collider);
                if distance <= max_distance
                    && best.is_none_or(|best| (distance, collider) < (best.distance, best.collider))
                {
                    let point =
                        if distance > 0.0 { origin + from_vector(found.point) } else { origin };
                    best = Some(NearestHit { entity: owner.body, collider, distance, point });
                    search.reach.set(distance);
                }
            });
        });
        best
    }
}
