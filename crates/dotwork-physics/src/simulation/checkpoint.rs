//! A simulation as plain values, and building one from them.

use std::collections::BTreeMap;

use dotwork_describe::Describe;
use dotwork_ecs::Entity;
use dotwork_math::Vec3;

use super::dispatcher::Dispatcher;
use super::loads::{Load, Loads};
use super::{
    Contacts, Entry, History, KnownBody, KnownCollider, Pair, Presence, Simulation, bodies,
};
use crate::check::{self, Checked};
use crate::convert::{Pose, to_shape, to_vector, velocity_of};
use crate::{ColliderMesh, Gravity, Velocity};

/// The seconds of a step in which nothing moves.
const ANY_STEP: f32 = 1.0 / 60.0;

/// A simulation, apart from what Rapier can work out again.
#[derive(Describe, Clone, PartialEq)]
pub(crate) struct Checkpoint {
    pub gravity: Vec3,
    pub parts: Vec<Part>,
    pub touching: Vec<Pair>,
    pub loads: Vec<Load>,
    pub is_partial: bool,
}

#[derive(Describe, Clone, PartialEq)]
pub(crate) struct Part {
    pub entity: Entity,
    pub entry: Entry,
    pub motion: Motion,
}

/// What the entry of a body does not say.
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
            parts: Vec::new(),
            touching: Vec::new(),
            loads: Vec::new(),
            is_partial: true,
        }
    }
}

impl Checkpoint {
    pub fn check(&self) -> Checked {
        check::vector("gravity", self.gravity)?;
        self.loads.iter().try_for_each(Load::check)?;
        self.parts.iter().try_for_each(|Part { entry, motion, .. }| {
            entry.body.known().map_or(Ok(()), KnownBody::check)?;
            entry.collider.known().map_or(Ok(()), KnownCollider::check)?;
            motion.origin.map_or(Ok(()), check::stored_pose)?;
            check::stored_velocity(&motion.velocity)
        })
    }
}

impl Simulation {
    pub fn checkpoint(&self) -> Checkpoint {
        let part = |(&entity, slot): (&Entity, &super::Slot)| {
            let motion = slot.body.map(|handle| &self.rapier().bodies[handle]).map(|body| Motion {
                velocity: velocity_of(body),
                is_asleep: body.is_sleeping(),
                origin: (body.is_kinematic() && body.position() != body.next_position())
                    .then(|| Pose::from_rapier(body.position())),
            });
            Part { entity, entry: slot.entry, motion: motion.unwrap_or_default() }
        };
        Checkpoint {
            gravity: self.gravity(),
            parts: self.slots.iter().map(part).collect(),
            touching: self.contacts.reported(),
            loads: self.loads(),
            is_partial: self.is_partial,
        }
    }

    /// Builds a simulation, with the shapes of `old` where they fit.
    pub fn build(
        checkpoint: Checkpoint,
        meshes: &BTreeMap<u64, ColliderMesh>,
        old: Option<&Self>,
    ) -> Checked<Self> {
        let mut new = Self { is_partial: checkpoint.is_partial, ..Self::unbuilt() };
        new.rapier.0.gravity = to_vector(checkpoint.gravity);
        new.contacts = Contacts::resume(&checkpoint.touching);
        new.slots.extend(checkpoint.parts.iter().map(|part| (part.entity, Default::default())));
        if new.slots.len() != checkpoint.parts.len() {
            return Err("an entity is listed twice".into());
        }
        let is_awake = |entity| {
            let part = new.slots.get_index_of(&entity).map(|at| &checkpoint.parts[at]);
            part.is_some_and(|part| {
                let kind = part.entry.body.known().map(KnownBody::rapier_type);
                kind.is_some_and(|kind| !kind.is_fixed()) && !part.motion.is_asleep
            })
        };
        let (awake_bodies, resting_bodies): (Vec<_>, Vec<_>) =
            checkpoint.parts.iter().partition(|part| is_awake(part.entity));
        let (awake_colliders, resting_colliders): (Vec<_>, Vec<_>) =
            checkpoint.parts.iter().partition(|part| {
                part.entry.collider.known().is_some_and(|known| is_awake(known.owner.body))
            });

        // Rapier sets up its islands in its first step, and would take sleepers for put away already.
        new.contacts.run(&mut new.rapier.0, ANY_STEP);
        // Rapier wakes a body when it finds a new contact. So what rests goes in first, and is put to
        // sleep once its contacts are found. That takes a step, in which nothing is awake to move.
        new.add(&resting_bodies, &resting_colliders, meshes, old)?;
        let sleepers = resting_bodies.iter().filter(|part| part.motion.is_asleep);
        let sleepers: Vec<_> = sleepers.filter_map(|part| new.body_handle(part.entity)).collect();
        if !sleepers.is_empty() {
            new.find_contacts(&checkpoint.loads);
            sleepers.into_iter().for_each(|handle| new.rapier.0.bodies[handle].sleep());
            new.contacts.run(&mut new.rapier.0, ANY_STEP);
        }
        new.add(&awake_bodies, &awake_colliders, meshes, old)?;
        new.find_contacts(&checkpoint.loads);

        new.history = History::new(checkpoint);
        Ok(new)
    }

    fn find_contacts(&mut self, loads: &[Load]) {
        let loads = Loads::new(self, loads);
        self.rapier.0.narrow_phase.set_query_dispatcher(Dispatcher(loads));
        self.contacts.run(&mut self.rapier.0, 0.0);
        self.rapier.0.narrow_phase.set_query_dispatcher(Dispatcher::default());
    }

    fn add(
        &mut self,
        bodies: &[&Part],
        colliders: &[&Part],
        meshes: &BTreeMap<u64, ColliderMesh>,
        old: Option<&Self>,
    ) -> Checked {
        for Part { entity, entry, motion } in bodies {
            if let (Some(&known), Some(pose)) = (entry.body.known(), motion.origin) {
                self.put_body(*entity, Presence::In(KnownBody { pose, ..known }));
            }
            self.put_body(*entity, entry.body);
            if let (Some(handle), Some(known)) = (self.body_handle(*entity), entry.body.known()) {
                let body = &mut self.rapier.0.bodies[handle];
                bodies::set_velocity(body, &known.settings, motion.velocity);
            }
        }
        for Part { entity, entry, .. } in colliders {
            self.slots[entity].entry.collider = entry.collider;
            let Presence::In(known) = entry.collider else { continue };
            let mesh = known.mesh.and_then(|hash| meshes.get(&hash));
            self.meshes.extend(known.mesh.zip(mesh.cloned()));
            let shape = old.and_then(|old| old.shape_for(*entity, &known)).map(Ok);
            let shape =
                shape.unwrap_or_else(|| to_shape(known.settings.shape, mesh, known.scale))?;
            self.put_collider(*entity, known, shape);
        }
        Ok(())
    }
}
