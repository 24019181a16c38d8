//! Steps the simulation, and finds out what moved.

use dotwork_ecs::Entity;
use rapier3d::prelude as rapier;

use super::threads::find_in_parallel;
use super::tunnelling::start_from;
use super::{ContactEvent, JointReports, Operation, Presence, Simulation, bodies};
use crate::body::Velocity;
use crate::convert::{Pose, entity_from_data, velocity_of};

pub(crate) struct StepResult {
    pub moved: Vec<MovedBody>,
    /// The bodies whose numbers overflowed. They rest at their last good poses.
    pub stopped: Vec<Entity>,
    pub contacts: Vec<ContactEvent>,
    pub joints: JointReports,
}

/// The new pose and velocity of a body that physics moves. Each is `None` if it did not change.
pub(crate) struct MovedBody {
    pub entity: Entity,
    pub pose: Option<Pose>,
    pub velocity: Option<Velocity>,
}

impl Simulation {
    pub fn step(&mut self, seconds: f32) -> StepResult {
        self.update_masses();
        self.apply_forces();
        let momenta = self.prepare_joints(seconds);
        let mut handles: Vec<_> = self.rapier().islands.active_bodies().collect();
        self.run_rapier(seconds);
        let joints = self.measure_joints(momenta, seconds);
        self.last_step = if seconds > 0.0 { seconds } else { self.last_step };
        self.needs_full_sync = false;

        // Keep the bodies that fell asleep in this step. The others are in `awake` below.
        let world = &mut self.rapier.0;
        handles.retain(|&handle| world.bodies.get(handle).is_some_and(|body| body.is_sleeping()));
        let awake: Vec<_> = world.islands.active_bodies().collect();
        let mut stopped = Vec::new();
        for handle in world.quarantine().bodies().to_vec() {
            // Rapier disables a body whose numbers overflow.
            if let Some(body) = world.bodies.get_mut(handle) {
                body.set_enabled(true);
                stopped.push(entity_from_data(body.user_data));
                handles.push(handle);
            }
        }
        // Few bodies need correcting, so all threads look for them and one corrects them.
        let penetration = self.penetrations(awake.len());
        let needs_correcting = |&handle: &rapier::RigidBodyHandle| {
            let body = &self.rapier().bodies[handle];
            let entry = self.place_of_body(handle, body).map(|place| &self.entries[place].entry);
            has_wrong_gyroscopic_forces(body)
                || self.has_crossing(
                    body,
                    &start_from(entry, body, seconds),
                    seconds,
                    penetration(handle),
                )
        };
        for handle in find_in_parallel(&awake, needs_correcting) {
            self.undo_crossings(handle, seconds);
            if has_wrong_gyroscopic_forces(&self.rapier().bodies[handle]) {
                bodies::limit_gyroscopic_forces(&mut self.rapier.0.bodies[handle]);
            }
        }

        self.history.record_step(Operation::Step(seconds), awake.len(), self.entries.len());
        let moved = awake.into_iter().chain(handles).filter_map(|handle| self.update_entry(handle));
        StepResult {
            moved: moved.collect(),
            stopped,
            contacts: self.contacts.take_events(),
            joints,
        }
    }

    pub(super) fn run_rapier(&mut self, seconds: f32) {
        self.contacts.run(&mut self.rapier.0, &self.joints.filter, seconds);
    }

    /// The index of a body's entry. It is usually the same as in the last step, which saves a lookup.
    fn place_of_body(
        &self,
        handle: rapier::RigidBodyHandle,
        body: &rapier::RigidBody,
    ) -> Option<usize> {
        let entity = entity_from_data(body.user_data);
        let is_right =
            |&place: &usize| self.entries.get_index(place).is_some_and(|(&key, _)| key == entity);
        self.likely_places
            .get(slot_of(handle))
            .copied()
            .filter(is_right)
            .or_else(|| self.place_of(entity))
    }

    /// Copies the pose and velocity of a body that physics moves into its entry.
    fn update_entry(&mut self, handle: rapier::RigidBodyHandle) -> Option<MovedBody> {
        let body = &self.rapier.0.bodies[handle];
        let entity = entity_from_data(body.user_data);
        let (place, slot) = (self.place_of_body(handle, body)?, slot_of(handle));
        self.likely_places.resize(self.likely_places.len().max(slot + 1), 0);
        self.likely_places[slot] = place;
        let Presence::In(known) = &mut self.entries[place].entry.body else { return None };
        if !known.is_driven() {
            return None;
        }
        let pose = Some(Pose::from_rapier(body.position())).filter(|&now| now != known.pose);
        let velocity = known.velocity.map(|_| velocity_of(body));
        let velocity = velocity.filter(|&now| Some(now) != known.velocity);
        (known.pose, known.velocity) = (pose.unwrap_or(known.pose), velocity.or(known.velocity));
        Some(MovedBody { entity, pose, velocity })
    }
}

/// A small number that no other body of the simulation has.
pub(super) fn slot_of(handle: rapier::RigidBodyHandle) -> usize {
    handle.into_raw_parts().0 as usize
}

fn has_wrong_gyroscopic_forces(body: &rapier::RigidBody) -> bool {
    body.gyroscopic_forces_enabled() != bodies::can_be_gyroscopic(body)
}
