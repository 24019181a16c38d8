//! Checkpoints, which hold the state of a simulation as plain values, and building a simulation
//! from one.

use dotwork_describe::Describe;
use dotwork_ecs::Entity;
use dotwork_math::Vec3;

use super::dispatcher::Dispatcher;
use super::warm_start::{ContactImpulse, WarmStart};
use super::{
    ColliderPair, Contacts, Entry, EntryWithHandles, History, KnownBody, KnownCollider, KnownJoint,
    Mount, Presence, Simulation, bodies,
};
use crate::body::{Gravity, Velocity};
use crate::check::{self, Checked};
use crate::convert::{Pose, to_vector, velocity_of};
use crate::force::Force;
use crate::shape::Shapes;
use crate::solver::SolverSettings;

/// The length in seconds of the steps that only set up Rapier's state. Nothing moves in them, so
/// any value would do.
pub(super) const SETUP_STEP: f32 = 1.0 / 60.0;

/// The state of a simulation, without anything that Rapier can recompute.
#[derive(Describe, Clone, PartialEq)]
pub(crate) struct Checkpoint {
    pub gravity: Vec3,
    pub entities: Vec<SavedEntity>,
    pub touching: Vec<ColliderPair>,
    pub impulses: Vec<ContactImpulse>,
    pub needs_full_sync: bool,
    pub joints: Vec<(Entity, Presence<KnownJoint>)>,
    pub forces: Vec<(Entity, Presence<Force>)>,
    pub settings: SolverSettings,
    /// The length of the step that gave the impulses.
    pub last_step: f32,
}

/// The state of one entity in a checkpoint.
#[derive(Describe, Clone, PartialEq)]
pub(crate) struct SavedEntity {
    pub entity: Entity,
    pub entry: Entry,
    pub motion: Motion,
}

/// The state of a body that is not in its [`Entry`].
#[derive(Describe, Clone, Default, PartialEq)]
pub(crate) struct Motion {
    pub velocity: Velocity,
    pub is_asleep: bool,
    /// Where a kinematic body is, if it has yet to move to the pose in its entry.
    pub origin: Option<Pose>,
}

impl Default for Checkpoint {
    fn default() -> Self {
        let gravity = Gravity::default().0;
        Self {
            gravity,
            entities: Vec::new(),
            touching: Vec::new(),
            impulses: Vec::new(),
            needs_full_sync: true,
            joints: Vec::new(),
            forces: Vec::new(),
            settings: SolverSettings::default(),
            last_step: SETUP_STEP,
        }
    }
}

impl Checkpoint {
    pub fn check(&self) -> Checked {
        check::vector("gravity", self.gravity)?;
        self.settings.check()?;
        check::number("the length of a step", self.last_step, f32::MIN_POSITIVE, check::MAX_SIZE)?;
        self.joints
            .iter()
            .filter_map(|(_, joint)| joint.known())
            .try_for_each(KnownJoint::check)?;
        self.forces.iter().filter_map(|(_, force)| force.known()).try_for_each(Force::check)?;
        self.impulses.iter().try_for_each(ContactImpulse::check)?;
        self.entities.iter().try_for_each(|SavedEntity { entry, motion, .. }| {
            entry.body.known().map_or(Ok(()), KnownBody::check)?;
            entry.collider.known().map_or(Ok(()), KnownCollider::check)?;
            motion.origin.map_or(Ok(()), check::stored_pose)?;
            check::stored_velocity(&motion.velocity)
        })
    }
}

impl Simulation {
    pub(super) fn motion(&self, tracked: &EntryWithHandles) -> Motion {
        let motion = tracked.body.map(|handle| &self.rapier().bodies[handle]).map(|body| Motion {
            velocity: velocity_of(body),
            is_asleep: body.is_sleeping(),
            origin: (body.is_kinematic() && body.position() != body.next_position())
                .then(|| Pose::from_rapier(body.position())),
        });
        motion.unwrap_or_default()
    }

    pub fn checkpoint(&self) -> Checkpoint {
        let saved = |(&entity, tracked): (&Entity, &EntryWithHandles)| SavedEntity {
            entity,
            entry: tracked.entry,
            motion: self.motion(tracked),
        };
        Checkpoint {
            gravity: self.gravity(),
            entities: self.entries.iter().map(saved).collect(),
            touching: self.contacts.reported(),
            impulses: self.impulses(),
            needs_full_sync: self.needs_full_sync,
            joints: self.joints.saved(),
            forces: self.forces.saved(),
            settings: self.settings,
            last_step: self.last_step,
        }
    }

    /// Builds a simulation from a checkpoint. It reuses the shapes of `old` that have not changed.
    pub fn build(checkpoint: Checkpoint, shapes: &Shapes, old: Option<&Self>) -> Checked<Self> {
        let mut new = Self { needs_full_sync: checkpoint.needs_full_sync, ..Self::empty() };
        new.rapier.0.gravity = to_vector(checkpoint.gravity);
        (new.settings, new.last_step) = (checkpoint.settings, checkpoint.last_step);
        new.settings.apply(&mut new.rapier.0.integration_parameters);
        new.forces.lasting.extend(checkpoint.forces.iter().copied());
        new.joints.reserve(checkpoint.joints.iter().map(|&(entity, _)| entity));
        new.contacts = Contacts::resume(&checkpoint.touching);
        new.entries
            .extend(checkpoint.entities.iter().map(|saved| (saved.entity, Default::default())));
        if new.entries.len() != checkpoint.entities.len() {
            return Err("an entity is listed twice".into());
        }
        let is_awake = |entity| {
            let saved = new.entries.get_index_of(&entity).map(|at| &checkpoint.entities[at]);
            saved.is_some_and(|saved| {
                let kind = saved.entry.body.known().map(KnownBody::rapier_type);
                kind.is_some_and(|kind| !kind.is_fixed()) && !saved.motion.is_asleep
            })
        };
        let (awake_bodies, resting_bodies): (Vec<_>, Vec<_>) =
            checkpoint.entities.iter().partition(|saved| is_awake(saved.entity));
        let (awake_colliders, resting_colliders): (Vec<_>, Vec<_>) =
            checkpoint.entities.iter().partition(|saved| {
                saved.entry.collider.known().is_some_and(|known| is_awake(known.owner.body))
            });
        let (awake_joints, resting_joints): (Vec<_>, Vec<_>) =
            checkpoint.joints.iter().partition(|(_, joint)| {
                let mounts = joint.known().into_iter().flat_map(KnownJoint::mounts);
                mounts.filter_map(Mount::body).any(is_awake)
            });

        // Rapier would drop the impulses as it merges the patches of a mesh or a compound.
        new.rapier.0.integration_parameters.contact_clustering = false;
        // Rapier sets up its islands in its first step. If sleeping bodies were present then, it
        // would assume that they had already been taken out of the active set. So step it while
        // empty.
        new.run_rapier(SETUP_STEP);
        // Rapier wakes a body when it finds a new contact. So resting bodies are added first, and
        // are put to sleep once their contacts are found. Putting them to sleep takes one step, in
        // which nothing is awake and so nothing moves.
        new.add(&resting_bodies, &resting_colliders, shapes, old)?;
        new.add_joints(&resting_joints);
        let sleepers = resting_bodies.iter().filter(|saved| saved.motion.is_asleep);
        let sleepers: Vec<_> = sleepers.filter_map(|saved| new.body_handle(saved.entity)).collect();
        if !sleepers.is_empty() {
            new.find_contacts(&checkpoint.impulses);
            sleepers.into_iter().for_each(|handle| new.rapier.0.bodies[handle].sleep());
            new.run_rapier(SETUP_STEP);
        }
        new.add(&awake_bodies, &awake_colliders, shapes, old)?;
        new.add_joints(&awake_joints);
        new.find_contacts(&checkpoint.impulses);
        new.rapier.0.integration_parameters.contact_clustering = true;

        new.history = History::new(checkpoint);
        Ok(new)
    }

    fn add_joints(&mut self, joints: &[&(Entity, Presence<KnownJoint>)]) {
        joints.iter().for_each(|&&(entity, joint)| self.put_joint(entity, joint, false));
        self.enable_contact_filter();
    }

    fn find_contacts(&mut self, impulses: &[ContactImpulse]) {
        self.update_masses();
        let impulses = WarmStart::new(self, impulses);
        self.rapier.0.narrow_phase.set_query_dispatcher(Dispatcher(impulses));
        self.run_rapier(0.0);
        self.rapier.0.narrow_phase.set_query_dispatcher(Dispatcher::default());
    }

    fn add(
        &mut self,
        bodies: &[&SavedEntity],
        colliders: &[&SavedEntity],
        shapes: &Shapes,
        old: Option<&Self>,
    ) -> Checked {
        for SavedEntity { entity, entry, motion } in bodies {
            if let (Some(&known), Some(pose)) = (entry.body.known(), motion.origin) {
                self.put_body(*entity, Presence::In(KnownBody { pose, ..known }));
            }
            self.put_body(*entity, entry.body);
            if let (Some(handle), Some(known)) = (self.body_handle(*entity), entry.body.known()) {
                let body = &mut self.rapier.0.bodies[handle];
                bodies::set_velocity(body, &known.settings, motion.velocity);
            }
        }
        for SavedEntity { entity, entry, .. } in colliders {
            self.entries[entity].set_collider(entry.collider);
            let Presence::In(known) = entry.collider else { continue };
            self.restore_collider(*entity, known, shapes, old)?;
        }
        Ok(())
    }
}
