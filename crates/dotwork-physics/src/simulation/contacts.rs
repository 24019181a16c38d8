//! Tracks which colliders touch, and turns changes in that into contact events.
//!
//! Rapier's events refer to its own colliders, which are replaced when a shape changes or the
//! simulation restarts. A contact between two entities must continue across such a replacement.

use std::collections::BTreeSet;
use std::mem;
use std::sync::{Mutex, PoisonError};

use dotwork_describe::Describe;
use dotwork_math::Vec3;
use rapier3d::prelude as rapier;

use super::Map;
use super::joints::ContactFilter;
use super::threads::on_threads;
use crate::convert::{Owner, from_vector};
use crate::events::CollisionPhase;

/// Two colliders that touch, or did.
#[derive(Describe, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ColliderPair {
    pub first: Owner,
    pub second: Owner,
    pub is_trigger: bool,
}

impl ColliderPair {
    /// The pair in canonical order, for use as a key.
    fn sorted(self) -> Self {
        Self { first: self.first.min(self.second), second: self.first.max(self.second), ..self }
    }
}

/// The beginning or the end of a contact.
#[derive(Clone, Copy)]
pub(crate) struct ContactEvent {
    pub pair: ColliderPair,
    pub phase: CollisionPhase,
    pub impact: Impact,
}

/// The point, normal and closing speed of a contact. The normal points the way that the first
/// collider is pushed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Impact {
    pub point: Vec3,
    pub normal: Vec3,
    pub speed: f32,
}

#[derive(Clone, Default)]
pub(super) struct Contacts {
    /// The pairs whose contact has begun and not yet ended, each in canonical order.
    touching: BTreeSet<ColliderPair>,
    /// The touching pairs that Rapier no longer knows of, because a collider was removed or
    /// replaced. Their contacts end with the step, unless Rapier finds them again.
    lost: BTreeSet<ColliderPair>,
    /// The owners of the colliders removed since the last step, whose last events are yet to come.
    removed: Map<rapier::ColliderHandle, Owner>,
    /// The events that will be reported at the end of the step.
    unreported: Vec<ContactEvent>,
}

impl Contacts {
    /// For a simulation that starts with these pairs touching, and has yet to find them.
    pub fn resume(touching: &[ColliderPair]) -> Self {
        let touching: BTreeSet<_> = touching.iter().map(|pair| pair.sorted()).collect();
        Self { lost: touching.clone(), touching, ..Self::default() }
    }

    /// The pairs that touch as far as listeners have been told, that is, before the unreported
    /// events.
    pub fn reported(&self) -> Vec<ColliderPair> {
        let mut reported = self.touching.clone();
        for ContactEvent { pair, phase, .. } in self.unreported.iter().rev() {
            match phase {
                CollisionPhase::Began => reported.remove(&pair.sorted()),
                CollisionPhase::Ended => reported.insert(pair.sorted()),
            };
        }
        reported.into_iter().collect()
    }

    pub fn note_removal(&mut self, handle: rapier::ColliderHandle, owner: Owner) {
        self.removed.insert(handle, owner);
    }

    pub fn removal_count(&self) -> usize {
        self.removed.len()
    }

    /// Steps Rapier and records its events. With zero seconds, it only finds contacts.
    pub fn run(&mut self, world: &mut rapier::PhysicsWorld, filter: &ContactFilter, seconds: f32) {
        world.integration_parameters.dt = seconds;
        // A step of zero length omits the points that are about to touch, so its contacts must not
        // be recycled.
        world.integration_parameters.contact_recycling = seconds > 0.0;
        let filter = filter.clone();
        // Rapier must never run outside a rayon pool of ours, or it would start the global one.
        let collector = on_threads(Vec::new(), world, Default::default, move |world| {
            let collector = Collector::default();
            world.step_with_events(&filter, &collector);
            collector
        });

        let removed = mem::take(&mut self.removed);
        let owner = |handle| {
            world.colliders.get(handle).map(Owner::of).or_else(|| removed.get(&handle).copied())
        };
        for (event, impact) in collector.0.into_inner().unwrap_or_else(PoisonError::into_inner) {
            if let (Some(first), Some(second)) =
                (owner(event.collider1()), owner(event.collider2()))
            {
                self.record_event(
                    event,
                    ColliderPair { first, second, is_trigger: event.sensor() },
                    impact,
                );
            }
        }
    }

    fn record_event(&mut self, event: rapier::CollisionEvent, pair: ColliderPair, impact: Impact) {
        let key = pair.sorted();
        if event.removed() {
            return self.lost.extend(self.touching.get(&key));
        }
        self.lost.remove(&key);
        let (phase, is_change) = match event.started() {
            true => (CollisionPhase::Began, self.touching.insert(key)),
            false => (CollisionPhase::Ended, self.touching.remove(&key)),
        };
        self.unreported.extend(is_change.then_some(ContactEvent { pair, phase, impact }));
    }

    /// Ends a step, and gives its events.
    pub fn take_events(&mut self) -> Vec<ContactEvent> {
        let end = |pair| {
            self.touching.remove(&pair);
            ContactEvent { pair, phase: CollisionPhase::Ended, impact: Impact::default() }
        };
        mem::take(&mut self.lost)
            .into_iter()
            .map(end)
            .chain(mem::take(&mut self.unreported))
            .collect()
    }
}

/// The events of one step. Rapier asks for `Sync`, but calls it from one thread at a time, in a
/// repeatable order.
#[derive(Default)]
struct Collector(Mutex<Vec<(rapier::CollisionEvent, Impact)>>);

impl rapier::EventHandler for Collector {
    fn handle_collision_event(
        &self,
        bodies: &rapier::RigidBodySet,
        colliders: &rapier::ColliderSet,
        event: rapier::CollisionEvent,
        pair: Option<&rapier::ContactPair>,
    ) {
        let pair = pair.filter(|_| event.started());
        let impact = pair.and_then(|pair| impact(bodies, colliders, pair)).unwrap_or_default();
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push((event, impact));
    }

    fn handle_contact_force_event(
        &self,
        _: f32,
        _: &rapier::RigidBodySet,
        _: &rapier::ColliderSet,
        _: &rapier::ContactPair,
        _: f32,
    ) {
    }

    fn handle_soft_body_tear_event(&self, _: &rapier::SoftBodySet, _: &rapier::SoftBodyTearEvent) {}
}

fn impact(
    bodies: &rapier::RigidBodySet,
    colliders: &rapier::ColliderSet,
    pair: &rapier::ContactPair,
) -> Option<Impact> {
    let (manifold, contact) = pair.find_deepest_contact()?;
    let (first, second) = (colliders.get(pair.collider1)?, colliders.get(pair.collider2)?);
    let point = first.position().transform_point(contact.local_p1);
    let outward = first.position().rotation * manifold.local_n1;
    let velocity = |collider: &rapier::Collider| {
        let body = collider.parent().and_then(|handle| bodies.get(handle));
        body.map_or(rapier::Vector::ZERO, |body| body.velocity_at_point(point))
    };
    let speed = dotwork_math::max((velocity(first) - velocity(second)).dot(outward), 0.0);
    Some(Impact { point: from_vector(point), normal: from_vector(-outward), speed })
}
