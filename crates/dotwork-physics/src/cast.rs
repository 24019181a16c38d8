//! Asking the simulation what lies along a ray, or within a sphere.

use dotwork_ecs::Entity;
use dotwork_math::Vec3;
use rapier3d::parry::query::ShapeCastOptions;
use rapier3d::prelude as rapier;

use crate::check::is_in_range;
use crate::convert::{Owner, from_vector, to_vector};
use crate::{CollisionLayers, Physics};

/// A ray, or a sphere that slides along one, for [`Physics::cast`].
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
    reach: f32,
    layers: CollisionLayers,
    ignored: Entity,
    hits_triggers: bool,
}

impl Cast {
    /// An endless ray that hits solid colliders in all layers. The direction may have any length.
    pub const fn ray(origin: Vec3, direction: Vec3) -> Self {
        Self::sphere(origin, direction, 0.0)
    }

    /// The same for a sphere that starts with its middle at `origin`.
    pub const fn sphere(origin: Vec3, direction: Vec3, radius: f32) -> Self {
        let (layers, ignored) = (CollisionLayers::ALL, Entity::NULL);
        Self { origin, direction, radius, reach: f32::MAX, layers, ignored, hits_triggers: false }
    }

    /// Ends it after this many metres.
    pub const fn within(self, distance: f32) -> Self {
        Self { reach: distance, ..self }
    }

    /// Hits only colliders that are in one of these layers.
    pub const fn layers(self, layers: CollisionLayers) -> Self {
        Self { layers, ..self }
    }

    /// Passes through one collider, or through all those of one body.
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
    /// The body or, if it has none, the collider. It may have been destroyed since the last step.
    pub entity: Entity,
    /// The collider.
    pub collider: Entity,
    /// How far the cast went. It is 0 for one that starts inside the collider.
    pub distance: f32,
    /// Where it touched, in the world.
    pub point: Vec3,
    /// The direction out of the collider there. It is zero for a ray that starts inside.
    pub normal: Vec3,
}

impl Physics {
    /// The nearest hit. A cast with a NaN, no direction, or a negative radius or length has none.
    pub fn cast(&self, cast: Cast) -> Option<CastHit> {
        let direction = to_vector(cast.direction.try_normalize()?);
        if !(is_sphere(cast.origin, cast.radius) && cast.reach >= 0.0) {
            return None;
        }
        let (origin, reach) = (to_vector(cast.origin), dotwork_math::min(cast.reach, f32::MAX));
        let can_hit = |_, collider: &rapier::Collider| cast.can_hit(collider);
        let nearest_in = |scene: rapier::QueryPipeline| {
            let (handle, distance, point, normal) = if cast.radius == 0.0 {
                let ray = rapier::Ray::new(origin, direction);
                let (handle, hit) = scene.cast_ray_and_get_normal(&ray, reach, true)?;
                (handle, hit.time_of_impact, ray.point_at(hit.time_of_impact), hit.normal)
            } else {
                let (pose, ball) =
                    (rapier::Pose::from_translation(origin), rapier::Ball::new(cast.radius));
                let options = ShapeCastOptions::with_max_time_of_impact(reach);
                let (handle, hit) = scene.cast_shape(&pose, direction, &ball, options)?;
                (handle, hit.time_of_impact, hit.witness1, hit.normal1)
            };
            let Owner { collider, body: entity } = Owner::of(&scene.colliders[handle]);
            let (point, normal) = (from_vector(point), from_vector(normal));
            Some(CastHit { entity, collider, distance, point, normal })
        };
        self.scenes(&can_hit)
            .filter_map(nearest_in)
            .min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// What has a solid collider in one of `layers` that touches a sphere, sorted and each once: its
    /// body or, if it has none, the collider. A sphere with a NaN or a negative radius touches nothing.
    pub fn overlapping(&self, center: Vec3, radius: f32, layers: CollisionLayers) -> Vec<Entity> {
        if !is_sphere(center, radius) {
            return Vec::new();
        }
        let counts =
            |_, found: &rapier::Collider| !found.is_sensor() && layers.intersects(layers_of(found));
        let (pose, ball) =
            (rapier::Pose::from_translation(to_vector(center)), rapier::Ball::new(radius));
        let mut entities = Vec::new();
        for scene in self.scenes(&counts) {
            entities.extend(scene.intersect_shape(pose, &ball).map(|(_, it)| Owner::of(it).body));
        }
        entities.sort();
        entities.dedup();
        entities
    }

    /// The colliders of the last step, and those that have come since.
    fn scenes<'a>(
        &'a self,
        counts: &'a impl Fn(rapier::ColliderHandle, &rapier::Collider) -> bool,
    ) -> impl Iterator<Item = rapier::QueryPipeline<'a>> {
        let filter = rapier::QueryFilter::new().predicate(counts);
        let stepped = self.simulation.rapier().query_pipeline_with_filter(filter);
        let newcomers = self.newcomers.as_deref().map(|new| rapier::QueryPipeline {
            bvh: &new.tree,
            colliders: &new.colliders,
            ..stepped
        });
        [stepped].into_iter().chain(newcomers)
    }
}

fn is_sphere(center: Vec3, radius: f32) -> bool {
    is_in_range(center) && radius >= 0.0 && is_in_range(Vec3::splat(radius))
}

fn layers_of(collider: &rapier::Collider) -> CollisionLayers {
    CollisionLayers(collider.collision_groups().memberships.bits())
}
