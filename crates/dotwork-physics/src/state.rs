//! All that physics remembers between steps, as one value that snapshots and saves can take.

use std::fmt;
use std::sync::Arc;

use dotwork_describe::Describe;
use dotwork_ecs::Entity;
use dotwork_math::Vec3;
use rapier3d::prelude as rapier;

use crate::convert::{Owner, Pose};
use crate::{Body, Collider, Velocity};

/// With `enhanced-determinism` this is an `IndexMap`, whose order follows from its history alone.
pub(crate) type Entries = rapier3d::parry::utils::hashmap::HashMap<Entity, Entry>;

/// The simulation as the last step left it: a resource, to [cast](Self::cast) rays through.
///
/// Clones share their contents until the next step, so a job can take one.
///
/// ```
/// # use dotwork_ecs::*;
/// # use dotwork_math::Vec3;
/// # use dotwork_physics::*;
/// # use dotwork_transform::LocalTransform;
/// #[derive(Component)]
/// struct Altitude(Option<f32>);
///
/// fn measure(physics: Res<Physics>, mut birds: Query<(&LocalTransform, &mut Altitude)>) {
///     let physics = physics.clone();
///     birds.schedule_parallel(move |(bird, altitude)| {
///         altitude.0 = physics.cast(Cast::ray(bird.position, -Vec3::Y)).map(|hit| hit.distance);
///     });
/// }
///
/// let mut world = World::new();
/// world.add_plugin(physics_plugin)?;
/// world.add_system(measure)?;
/// world.spawn((LocalTransform::IDENTITY, Collider::sphere(1.0)));
/// world.spawn((LocalTransform::from_xyz(0.0, 5.0, 0.0), Altitude(None)));
/// world.update(1.0 / 60.0);
/// assert_eq!(world.singleton::<Altitude>()?.0, Some(4.0));
/// # Ok::<(), Failure>(())
/// ```
#[derive(Clone)]
pub struct Physics(pub(crate) Arc<State>);

impl Physics {
    /// How many bodies are in the simulation.
    pub fn body_count(&self) -> usize {
        self.0.rapier.bodies.len()
    }

    /// How many colliders are in the simulation.
    pub fn collider_count(&self) -> usize {
        self.0.rapier.colliders.len()
    }

    /// Whether the entity is a body that has come to rest, and costs nothing until it is disturbed.
    pub fn is_asleep(&self, entity: Entity) -> bool {
        let handle = self.0.body_of(entity);
        handle.and_then(|handle| self.0.rapier.bodies.get(handle)).is_some_and(|b| b.is_sleeping())
    }

    /// Lets a loaded game go on with the very bits that the saved one would have had.
    ///
    /// Otherwise the first step after a load builds the simulation again from the components. Bodies
    /// keep their places, speeds and contacts, but sleeping ones wake, and the bits differ.
    ///
    /// # Safety
    /// The state must be as this library wrote it, or damaged only by accident, which a load detects.
    /// Rapier uses the indices in it unchecked, so a forged save can corrupt memory.
    ///
    /// ```
    /// # use dotwork_physics::Physics;
    /// # use dotwork_scene::Migrations;
    /// let migrations = Migrations::new().then(|world| {
    ///     // SAFETY: This server loads only the checkpoints that it wrote itself.
    ///     unsafe { world.resource_mut::<Physics>()?.trust_save() };
    ///     Ok(())
    /// });
    /// ```
    #[expect(unsafe_code, reason = "the caller vouches for what Rapier does not check")]
    pub unsafe fn trust_save(&mut self) {
        Arc::make_mut(&mut self.0).is_untrusted = false;
    }
}

impl fmt::Debug for Physics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Physics")
            .field("bodies", &self.body_count())
            .field("colliders", &self.collider_count())
            .finish_non_exhaustive()
    }
}

#[derive(Default)]
pub(crate) struct State {
    pub rapier: rapier::PhysicsWorld,
    /// One for each active entity with a body or a collider, switched on or not. Newer ones tend to
    /// be later.
    pub entries: Entries,
    /// The entities whose `Collisions` the last step filled.
    pub told: Vec<Entity>,
    /// The colliders removed in this step, sorted by handle once Rapier has run. It reports their
    /// last events without them. Empty between steps.
    pub departed: Vec<((u32, u32), Owner)>,
    /// Whether `rapier` was decoded from bytes that no one has vouched for. It may then be read and
    /// cast through, which Rapier does in safe code, but never stepped.
    pub is_untrusted: bool,
}

/// What Rapier was last told about an entity, or last said. Only a difference from this is passed on,
/// so no result depends on which unchanged entities a step happens to look at.
#[derive(Describe, Clone, Copy, Default)]
pub(crate) struct Entry {
    pub body: Presence<KnownBody>,
    pub collider: Presence<KnownCollider>,
}

#[derive(Describe, Clone, Copy, Default)]
pub(crate) enum Presence<T> {
    /// It is missing or switched off.
    #[default]
    Out,
    /// It has a bad value, which was reported.
    Refused,
    /// Rapier has it, under the parts of this handle.
    In((u32, u32), T),
}

#[derive(Describe, Clone, Copy, PartialEq)]
pub(crate) struct KnownBody {
    pub settings: Body,
    pub pose: Pose,
    pub velocity: Option<Velocity>,
}

#[derive(Describe, Clone, Copy, PartialEq)]
pub(crate) struct KnownCollider {
    pub settings: Collider,
    /// The content hash of its `ColliderMesh`.
    pub mesh: Option<u64>,
    pub owner: Owner,
    /// From its body or, if it has none, from the world.
    pub pose: Pose,
    pub scale: Vec3,
}

pub(crate) fn body_handle((index, generation): (u32, u32)) -> rapier::RigidBodyHandle {
    rapier::RigidBodyHandle::from_raw_parts(index, generation)
}

pub(crate) fn collider_handle((index, generation): (u32, u32)) -> rapier::ColliderHandle {
    rapier::ColliderHandle::from_raw_parts(index, generation)
}

impl State {
    pub fn body_of(&self, entity: Entity) -> Option<rapier::RigidBodyHandle> {
        match self.entries.get(&entity)?.body {
            Presence::In(parts, _) => Some(body_handle(parts)),
            _ => None,
        }
    }

    pub fn owner_of(&self, handle: rapier::ColliderHandle) -> Option<Owner> {
        self.rapier.colliders.get(handle).map(Owner::of).or_else(|| {
            let found = self.departed.binary_search_by_key(&handle.into_raw_parts(), |left| left.0);
            found.ok().map(|at| self.departed[at].1)
        })
    }

    /// Takes a body out of Rapier, with its colliders.
    pub fn remove_body(&mut self, body: Presence<KnownBody>) {
        let Presence::In(parts, _) = body else { return };
        let Some(body) = self.rapier.bodies.get(body_handle(parts)) else { return };
        for &handle in body.colliders() {
            let owner = self.rapier.colliders.get(handle).map(Owner::of);
            self.departed.extend(owner.map(|owner| (handle.into_raw_parts(), owner)));
        }
        self.rapier.remove_body(body_handle(parts));
    }

    /// Takes a collider out of Rapier, unless it went with its body.
    pub fn remove_collider(&mut self, collider: Presence<KnownCollider>) {
        if let Presence::In(parts, known) = collider
            && self.rapier.remove_collider(collider_handle(parts)).is_some()
        {
            self.departed.push((parts, known.owner));
        }
    }
}

impl Clone for State {
    /// Leaves out the same working memory as a save does.
    fn clone(&self) -> Self {
        let from = &self.rapier;
        let rapier = rapier::PhysicsWorld {
            gravity: from.gravity,
            integration_parameters: from.integration_parameters,
            islands: from.islands.clone(),
            broad_phase: from.broad_phase.clone(),
            narrow_phase: from.narrow_phase.clone(),
            bodies: from.bodies.clone(),
            colliders: from.colliders.clone(),
            impulse_joints: from.impulse_joints.clone(),
            multibody_joints: from.multibody_joints.clone(),
            soft_bodies: from.soft_bodies.clone(),
            physics_pipeline: Default::default(),
            collision_pipeline: Default::default(),
            ccd_solver: Default::default(),
        };
        Self {
            rapier,
            entries: self.entries.clone(),
            told: self.told.clone(),
            departed: Vec::new(),
            is_untrusted: self.is_untrusted,
        }
    }
}
