//! Rapier's world, behind a few operations that are all recorded. It uses entities only as keys,
//! and never sees the ECS world.
//!
//! Nothing outside this module may change Rapier's state. A load repeats the recorded operations (see
//! [`history`]), and must arrive at the same bits.

mod bodies;
mod checkpoint;
mod colliders;
mod contacts;
mod dispatcher;
mod entry;
mod forces;
mod hashing;
mod history;
mod joints;
mod masses;
pub(crate) mod pressure;
mod rays;
mod step;
mod threads;
mod tunnelling;
mod warm_start;

use dotwork_ecs::Entity;
use dotwork_math::Vec3;
use rapier3d::prelude as rapier;

pub(crate) use self::checkpoint::{Checkpoint, Motion, SavedEntity};
pub(crate) use self::colliders::build_collider;
use self::contacts::Contacts;
pub(crate) use self::contacts::{ColliderPair, ContactEvent};
pub(crate) use self::entry::{Entry, KnownBody, KnownCollider, Presence};
use self::forces::Forces;
pub(crate) use self::forces::Push;
pub(crate) use self::history::Recording;
use self::history::{History, Operation};
use self::joints::Joints;
pub(crate) use self::joints::{JointEnd, JointReports, KnownJoint, Mount};
pub(crate) use self::step::MovedBody;
use crate::body::Gravity;
use crate::check;
use crate::convert::{from_vector, to_vector};
use crate::shape::Shapes;
use crate::solver::SolverSettings;

/// With `enhanced-determinism` this is an `IndexMap`, whose order follows from its history alone.
pub(crate) type Map<K, V> = rapier3d::parry::utils::hashmap::HashMap<K, V>;

/// How far two colliders may move relative to each other before their contacts are recomputed, in
/// metres. It must stay well below the 2 cm at which contacts begin, or a body can arrive at a
/// surface that still counts as distant.
const RECYCLING_DISTANCE: f32 = 0.01;

#[derive(Clone)]
pub(crate) struct Simulation {
    rapier: Rapier,
    /// One for each active entity with a body or a collider, enabled or not. Newer ones tend to
    /// come later.
    entries: Map<Entity, EntryWithHandles>,
    /// For each body's slot, where its entry was in the last step. It is only a hint.
    likely_places: Vec<usize>,
    /// The meshes and terrains that the history refers to.
    shapes: Shapes,
    /// The bodies whose [masses] are out of date. It is empty after a step.
    unweighed: Vec<rapier::RigidBodyHandle>,
    contacts: Contacts,
    joints: Joints,
    forces: Forces,
    settings: SolverSettings,
    /// The length in seconds of the last step in which time passed.
    last_step: f32,
    history: History,
    /// Whether the next step must visit every entity, because entries may be missing that change
    /// detection would not reveal.
    needs_full_sync: bool,
}

/// An entry, with the handles of its body and its collider in Rapier.
#[derive(Clone, Copy, Default)]
struct EntryWithHandles {
    /// Its collider is only written by `set_collider`, which keeps `collider_hash` right.
    entry: Entry,
    collider_hash: u64,
    body: Option<rapier::RigidBodyHandle>,
    /// This handle is stale from the removal of its body until the collider is set again.
    collider: Option<rapier::ColliderHandle>,
}

impl Default for Simulation {
    /// An empty simulation, built in the same way as a loaded one.
    fn default() -> Self {
        Self::build(Checkpoint::default(), &Shapes::default(), None).expect("it has no shapes")
    }
}

impl Simulation {
    fn empty() -> Self {
        let mut world = rapier::PhysicsWorld::new();
        world.gravity = to_vector(Gravity::default().0);
        world.narrow_phase.set_query_dispatcher(dispatcher::Dispatcher::default());
        let parameters = &mut world.integration_parameters;
        parameters.normalized_contact_recycle_distance = RECYCLING_DISTANCE;
        parameters.normalized_max_linear_velocity = check::MAX_VALUE;
        Self {
            rapier: Rapier(world),
            entries: Map::default(),
            likely_places: Vec::new(),
            shapes: Shapes::default(),
            unweighed: Vec::new(),
            contacts: Contacts::default(),
            joints: Joints::default(),
            forces: Forces::default(),
            settings: SolverSettings::default(),
            last_step: checkpoint::SETUP_STEP,
            history: History::new(Checkpoint::default()),
            needs_full_sync: true,
        }
    }

    pub fn rapier(&self) -> &rapier::PhysicsWorld {
        &self.rapier.0
    }

    pub fn shapes(&self) -> &Shapes {
        &self.shapes
    }

    pub fn needs_full_sync(&self) -> bool {
        self.needs_full_sync
    }

    /// The entities that have an entry, roughly from the oldest to the newest.
    pub fn entities(&self) -> impl DoubleEndedIterator<Item = Entity> + ExactSizeIterator {
        self.entries.keys().copied()
    }

    /// Where the entity comes in [`entities`](Self::entities).
    pub fn place_of(&self, entity: Entity) -> Option<usize> {
        self.entries.get_index_of(&entity)
    }

    pub fn entry(&self, entity: Entity) -> Option<&Entry> {
        self.entries.get(&entity).map(|tracked| &tracked.entry)
    }

    pub fn body(&self, entity: Entity) -> Option<&rapier::RigidBody> {
        self.rapier().bodies.get(self.body_handle(entity)?)
    }

    fn body_handle(&self, entity: Entity) -> Option<rapier::RigidBodyHandle> {
        self.entries.get(&entity)?.body
    }

    pub fn collider_handle(&self, entity: Entity) -> Option<rapier::ColliderHandle> {
        self.entries.get(&entity)?.collider
    }

    /// Brings all masses up to date, for code that reads them before the step.
    pub fn weigh_bodies(&mut self) {
        if !self.unweighed.is_empty() {
            self.history.record(Operation::Weigh, 0);
            self.update_masses();
        }
    }

    pub fn last_step(&self) -> f32 {
        self.last_step
    }

    pub fn settings(&self) -> SolverSettings {
        self.settings
    }

    pub fn set_settings(&mut self, settings: SolverSettings) {
        self.history.record(Operation::Settings(settings), self.entries.len());
        self.settings = settings;
        settings.apply(&mut self.rapier.0.integration_parameters);
        for entity in self.entities().collect::<Vec<_>>() {
            self.update_substeps(entity);
        }
    }

    pub fn gravity(&self) -> Vec3 {
        from_vector(self.rapier().gravity)
    }

    pub fn set_gravity(&mut self, gravity: Vec3) {
        self.history.record(Operation::Gravity(gravity), self.entries.len());
        self.rapier.0.gravity = to_vector(gravity);
        for tracked in self.entries.values() {
            if let (Some(handle), Some(known)) = (tracked.body, tracked.entry.body.known()) {
                bodies::set_sleep_speed(
                    &mut self.rapier.0.bodies[handle],
                    &known.settings,
                    gravity,
                );
            }
        }
        self.rapier.0.wake_up_all(true);
    }

    /// Drops these entities' entries, bodies and colliders.
    pub fn remove_entities(&mut self, entities: Vec<Entity>) {
        // Remove bodies first: a body takes all its colliders with it at once, whereas Rapier does
        // a search for each collider that is removed alone.
        entities.iter().for_each(|&entity| self.remove_body(entity));
        for &entity in &entities {
            self.remove_collider(entity);
            self.entries.swap_remove(&entity);
        }
        let work = entities.len();
        self.history.record(Operation::Remove(entities), work);
    }
}

/// Rapier's world, which is not `Clone` itself.
struct Rapier(rapier::PhysicsWorld);

impl Clone for Rapier {
    /// Copies everything except the scratch memory of the pipelines.
    fn clone(&self) -> Self {
        let from = &self.0;
        Self(rapier::PhysicsWorld {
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
        })
    }
}
