//! Finds the colliders that touch a shape.

use dotwork_ecs::Entity;
use dotwork_math::{Quat, Vec3};

use super::filter::{Filter, filter_methods};
use super::search::Search;
use super::shapes::QueryShape;
use crate::check::is_in_range;
use crate::collider::{ColliderShape, CollisionLayers};
use crate::convert::{Owner, to_vector};
use crate::state::Physics;

/// A shape that stands still, for [`Physics::overlap`].
///
/// ```
/// # use dotwork_math::Vec3;
/// # use dotwork_physics::*;
/// let room = Overlap::shape(Vec3::Y, ColliderShape::Cuboid { size: Vec3::splat(4.0) }).with_triggers();
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Overlap<S = ColliderShape> {
    center: Vec3,
    shape: S,
    rotation: Quat,
    filter: Filter,
}

impl Overlap {
    /// A sphere that finds solid colliders in all layers. With a radius of 0 it is a point.
    pub const fn sphere(center: Vec3, radius: f32) -> Self {
        Self::shape(center, ColliderShape::Sphere { radius })
    }
}

impl<S: QueryShape> Overlap<S> {
    /// Like [`sphere`](Overlap::sphere), but with any shape.
    pub const fn shape(center: Vec3, shape: S) -> Self {
        Self { center, shape, rotation: Quat::IDENTITY, filter: Filter::SOLID }
    }

    /// Turns the shape about its centre.
    pub const fn rotated(mut self, rotation: Quat) -> Self {
        self.rotation = rotation;
        self
    }

    filter_methods!();
}

/// A collider that an [`Overlap`] touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct OverlapHit {
    /// The entity of its body, or of the collider if that has no body. It may have been destroyed
    /// since the last step.
    pub entity: Entity,
    /// The entity of the collider.
    pub collider: Entity,
}

impl Physics {
    /// The colliders that touch a shape, sorted by `entity` and then by `collider`. A shape with a
    /// NaN or a negative size touches nothing.
    pub fn overlap<S: QueryShape>(&self, overlap: Overlap<S>) -> Vec<OverlapHit> {
        let mut hits = Vec::new();
        let volume = overlap.shape.volume(overlap.rotation);
        let Some(volume) = volume.filter(|_| is_in_range(overlap.center)) else { return hits };
        let search = Search::around(to_vector(overlap.center), volume.bounds(), 0.0);
        search.colliders(self, |collider| {
            let mut touches = false;
            if overlap.filter.accepts(collider) {
                search.parts(collider, |part| touches = touches || volume.touches(&part));
            }
            let Owner { collider, body: entity } = Owner::of(collider);
            hits.extend(touches.then_some(OverlapHit { entity, collider }));
        });
        hits.sort();
        hits
    }

    /// The bodies that have a solid collider which is in one of `layers` and touches a sphere. A
    /// collider with no body is listed itself. The list is sorted and has no duplicates.
    ///
    /// A sphere with a NaN or a negative radius touches nothing.
    pub fn overlapping(&self, center: Vec3, radius: f32, layers: CollisionLayers) -> Vec<Entity> {
        let hits = self.overlap(Overlap::sphere(center, radius).layers(layers));
        let mut entities: Vec<_> = hits.iter().map(|hit| hit.entity).collect();
        entities.dedup();
        entities
    }
}
