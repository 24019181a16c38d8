//! Scene queries: ray casts, sphere casts and overlap tests.

use dotwork_ecs::Entity;
use dotwork_math::Vec3;
use rapier3d::parry::query::ShapeCastOptions;
use rapier3d::prelude as rapier;

use crate::check::is_in_range;
use crate::collider::CollisionLayers;
use crate::convert::{Owner, from_vector, to_vector};
use crate::state::Physics;

/// A ray, or a sphere that is swept along a ray, for [`Physics::cast`].
///
/// ```
/// # use dotwork_math::Vec3;
/// # use dotwork_physics::*;
/// let to_the_ground = Cast::ray(Vec3::Y, -Vec3::Y).within(1.1).layers(CollisionLayers::only(0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Cast {
    origin: Vec3,
    direction: Vec3,
    radius: f32,
    max_distance: f32,
    layers: CollisionLayers,
    ignored: Entity,
    hits_triggers: bool,
}

impl Cast {
    /// An endless ray that hits solid colliders in all layers. The direction may have any length.
    pub const fn ray(origin: Vec3, direction: Vec3) -> Self {
        Self::sphere(origin, direction, 0.0)
    }

    /// Like [`ray`](Self::ray), but sweeps a sphere whose centre starts at `origin`.
    pub const fn sphere(origin: Vec3, direction: Vec3, radius: f32) -> Self {
        let (layers, ignored) = (CollisionLayers::ALL, Entity::NULL);
        Self {
            origin,
            direction,
            radius,
            max_distance: f32::MAX,
            layers,
            ignored,
            hits_triggers: false,
        }
    }

    /// Limits the cast to this many metres.
    pub const fn within(self, distance: f32) -> Self {
        Self { max_distance: distance, ..self }
    }

    /// Hits only colliders that are in one of these layers.
    pub const fn layers(self, layers: CollisionLayers) -> Self {
        Self { layers, ..self }
    }

    /// Ignores one collider, or all the colliders of one body.
    pub const fn ignoring(self, entity: Entity) -> Self {
        Self { ignored: entity, ..self }
    }

    /// Hits triggers too.
    pub const fn with_triggers(self) -> Self {
        Self { hits_triggers: true, ..self }
    }

    fn can_hit(&self, collider: &rapier::Collider) -> bool {
        let owner = Owner::of(collider);
        self.layers.intersects(layers_of(collider))
            && (self.hits_triggers || !collider.is_sensor())
            && owner.collider != self.ignored
            && owner.body != self.ignored
    }
}

/// The first thing in the way of a [`Cast`].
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

impl Physics {
    /// The nearest hit. It is `None` if the cast has a NaN, a zero direction, or a negative radius
    /// or length.
    pub fn cast(&self, cast: Cast) -> Option<CastHit> {
        let direction = to_vector(cast.direction.try_normalize()?);
        if !(is_sphere(cast.origin, cast.radius) && cast.max_distance >= 0.0) {
            return None;
        }
        let (origin, max_distance) =
            (to_vector(cast.origin), dotwork_math::min(cast.max_distance, f32::MAX));
        let can_hit = |_, collider: &rapier::Collider| cast.can_hit(collider);
        let nearest_in = |pipeline: rapier::QueryPipeline| {
            let (handle, distance, point, normal) = if cast.radius == 0.0 {
                let ray = rapier::Ray::new(origin, direction);
                let (handle, hit) = pipeline.cast_ray_and_get_normal(&ray, max_distance, true)?;
                (handle, hit.time_of_impact, ray.point_at(hit.time_of_impact), hit.normal)
            } else {
                let (pose, ball) =
                    (rapier::Pose::from_translation(origin), rapier::Ball::new(cast.radius));
                let options = ShapeCastOptions::with_max_time_of_impact(max_distance);
                let (handle, hit) = pipeline.cast_shape(&pose, direction, &ball, options)?;
                (handle, hit.time_of_impact, hit.witness1, hit.normal1)
            };
            let Owner { collider, body: entity } = Owner::of(&pipeline.colliders[handle]);
            let (point, normal) = (from_vector(point), from_vector(normal));
            Some(CastHit { entity, collider, distance, point, normal })
        };
        self.query_pipelines(&can_hit)
            .filter_map(nearest_in)
            .min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// The bodies that have a solid collider which is in one of `layers` and touches a sphere. A
    /// collider with no body is listed itself. The list is sorted and has no duplicates.
    ///
    /// A sphere with a NaN or a negative radius touches nothing.
    pub fn overlapping(&self, center: Vec3, radius: f32, layers: CollisionLayers) -> Vec<Entity> {
        if !is_sphere(center, radius) {
            return Vec::new();
        }
        let predicate =
            |_, found: &rapier::Collider| !found.is_sensor() && layers.intersects(layers_of(found));
        let (pose, ball) =
            (rapier::Pose::from_translation(to_vector(center)), rapier::Ball::new(radius));
        let mut entities = Vec::new();
        for pipeline in self.query_pipelines(&predicate) {
            entities
                .extend(pipeline.intersect_shape(pose, &ball).map(|(_, it)| Owner::of(it).body));
        }
        entities.sort();
        entities.dedup();
        entities
    }

    /// One query pipeline for the colliders of the last step, and one for those added since.
    fn query_pipelines<'a>(
        &'a self,
        predicate: &'a impl Fn(rapier::ColliderHandle, &rapier::Collider) -> bool,
    ) -> impl Iterator<Item = rapier::QueryPipeline<'a>> {
        let filter = rapier::QueryFilter::new().predicate(predicate);
        let stepped = self.simulation.rapier().query_pipeline_with_filter(filter);
        let pending = self.pending.as_deref().map(|new| rapier::QueryPipeline {
            bvh: &new.tree,
            colliders: &new.colliders,
            ..stepped
        });
        [stepped].into_iter().chain(pending)
    }
}

fn is_sphere(center: Vec3, radius: f32) -> bool {
    is_in_range(center) && radius >= 0.0 && is_in_range(Vec3::splat(radius))
}

fn layers_of(collider: &rapier::Collider) -> CollisionLayers {
    CollisionLayers(collider.collision_groups().memberships.bits())
}
