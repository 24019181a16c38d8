//! Keeps the two ends of a joint from colliding.
//!
//! Rapier does that for two bodies, but not for a collider with no body, nor when it sweeps a fast
//! body against fixed ones. A hook covers those cases.

use std::collections::BTreeSet;
use std::sync::Arc;

use dotwork_ecs::Entity;
use rapier3d::prelude::{self as rapier, ActiveHooks, PairFilterContext, SolverFlags};

use super::KnownJoint;
use crate::convert::Owner;
use crate::simulation::Simulation;

/// A dynamic body, something that is not dynamic, and a joint that keeps them from colliding.
type Exemption = [Entity; 3];

#[derive(Clone, Default)]
pub(in crate::simulation) struct ContactFilter(Option<Arc<BTreeSet<Exemption>>>);

fn exemption(entity: Entity, known: &KnownJoint) -> Option<Exemption> {
    let [to, from] = known.mounts();
    let (body, other) = if from.is_dynamic() { (from, to) } else { (to, from) };
    let is_needed = !known.settings.collides && !other.is_dynamic();
    is_needed.then_some([body.entity()?, other.entity()?, entity])
}

impl ContactFilter {
    pub(super) fn insert(&mut self, entity: Entity, known: &KnownJoint) {
        if let Some(exemption) = exemption(entity, known) {
            Arc::make_mut(self.0.get_or_insert_default()).insert(exemption);
        }
    }

    pub(super) fn remove(&mut self, entity: Entity, known: &KnownJoint) {
        if let (Some(all), Some(exemption)) = (&mut self.0, exemption(entity, known)) {
            Arc::make_mut(all).remove(&exemption);
        }
    }

    fn exempts(&self, first: &rapier::Collider, second: &rapier::Collider) -> bool {
        let Some(all) = &self.0 else { return false };
        let has = |body, other| {
            let lowest = [body, other, Entity::from_parts(0, 0)];
            all.range(lowest..).next().is_some_and(|found| found[..2] == lowest[..2])
        };
        let (first, second) = (Owner::of(first).body, Owner::of(second).body);
        has(first, second) || has(second, first)
    }
}

impl rapier::PhysicsHooks for ContactFilter {
    fn filter_contact_pair(&self, pair: &PairFilterContext) -> Option<SolverFlags> {
        let (first, second) = (&pair.colliders[pair.collider1], &pair.colliders[pair.collider2]);
        (!self.exempts(first, second)).then(SolverFlags::default)
    }
}

impl Simulation {
    /// Whether a joint keeps these two from colliding.
    pub(in crate::simulation) fn is_contact_disabled(
        &self,
        first: &rapier::Collider,
        second: &rapier::Collider,
    ) -> bool {
        let joints = &self.rapier().impulse_joints;
        let is_disabled = |(first, second)| {
            joints.joints_between(first, second).any(|(_, joint)| !joint.data.contacts_enabled)
        };
        !joints.is_empty()
            && (self.joints.filter.exempts(first, second)
                || first.parent().zip(second.parent()).is_some_and(is_disabled))
    }

    /// Has Rapier call the hook for all colliders of the bodies that need it, new ones included.
    pub(in crate::simulation) fn enable_contact_filter(&mut self) {
        let Some(all) = &self.joints.filter.0 else { return };
        for &[body, ..] in all.iter() {
            let Some(body) = self.body_handle(body) else { continue };
            let rapier::PhysicsWorld { bodies, colliders, .. } = &mut self.rapier.0;
            for &collider in bodies[body].colliders() {
                if colliders[collider].active_hooks().is_empty() {
                    colliders[collider].set_active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS);
                }
            }
        }
    }

    /// Has Rapier decide again whether the ends of this joint collide. It otherwise keeps the
    /// contacts of colliders that have hardly moved.
    pub(super) fn refresh_contacts(&mut self, known: &KnownJoint) {
        let [to, from] = known.mounts();
        let end = if from.is_dynamic() { from } else { to };
        let body = end.body().and_then(|body| self.body_handle(body));
        let Some(body) = body.filter(|_| to.entity().is_some()) else { return };
        let rapier::PhysicsWorld { bodies, colliders, .. } = &mut self.rapier.0;
        for &collider in bodies[body].colliders() {
            let collider = &mut colliders[collider];
            collider.set_shape(collider.shared_shape().clone());
        }
    }
}
