//! Forces that act on bodies throughout a step.

use dotwork_describe::Describe;
use dotwork_ecs::Entity;
use dotwork_math::Vec3;
use rapier3d::prelude::{RigidBodyHandle, Vector};

use super::{Map, Operation, Presence, Simulation};
use crate::check::{self, Checked};
use crate::convert::to_vector;
use crate::force::Force;

/// A force that lasts for one step. All is in world space.
#[derive(Describe, Clone, Copy)]
pub(crate) struct Push {
    pub body: Entity,
    pub force: Vec3,
    /// About the centre of mass.
    pub torque: Vec3,
    /// Whether it wakes the body. If not, the body may also fall asleep under it.
    pub wakes: bool,
}

impl Push {
    pub fn check(&self) -> Checked {
        check::vector("a force", self.force).and(check::vector("a torque", self.torque))
    }
}

#[derive(Clone, Default)]
pub(super) struct Forces {
    /// The `Force` components that are not zero, and those that were refused.
    pub lasting: Map<Entity, Presence<Force>>,
    pushes: Vec<Push>,
    /// The bodies to which the last step gave a force, which Rapier keeps until it is reset.
    applied: Vec<RigidBodyHandle>,
}

impl Forces {
    pub fn saved(&self) -> Vec<(Entity, Presence<Force>)> {
        self.lasting.iter().map(|(&entity, &force)| (entity, force)).collect()
    }
}

impl Simulation {
    /// The entities whose forces act or were refused.
    pub fn force_entities(&self) -> impl ExactSizeIterator<Item = Entity> {
        self.forces.lasting.keys().copied()
    }

    pub fn force(&self, entity: Entity) -> Presence<Force> {
        self.forces.lasting.get(&entity).copied().unwrap_or_default()
    }

    pub fn set_force(&mut self, entity: Entity, force: Presence<Force>) {
        self.history.record(Operation::Force(entity, force), 0);
        match force {
            Presence::Out => self.forces.lasting.swap_remove(&entity),
            _ => self.forces.lasting.insert(entity, force),
        };
    }

    /// Adds forces to the next step.
    pub fn push(&mut self, pushes: Vec<Push>) {
        self.forces.pushes.extend(&pushes);
        let work = pushes.len();
        self.history.record(Operation::Push(pushes), work);
    }

    /// Hands the forces of the coming step to Rapier.
    pub(super) fn apply_forces(&mut self) {
        let mut totals: Map<RigidBodyHandle, [Vector; 2]> = Map::default();
        totals.extend(self.forces.applied.drain(..).map(|body| (body, Default::default())));
        let lasting = self.forces.lasting.iter().filter_map(|(&entity, force)| {
            let body = self.body(entity)?;
            Some(force.known()?.to_push(entity, body))
        });
        let pushes: Vec<_> = lasting.chain(self.forces.pushes.iter().copied()).collect();
        self.forces.pushes.clear();
        for push in pushes {
            let Some(handle) = self.body_handle(push.body) else { continue };
            if self.rapier().bodies[handle].is_dynamic() {
                let [force, torque] = totals.entry(handle).or_default();
                (*force, *torque) =
                    (*force + to_vector(push.force), *torque + to_vector(push.torque));
                if push.wakes {
                    self.rapier.0.wake_up(handle, true);
                }
            }
        }

        let bodies = &mut self.rapier.0.bodies;
        for (handle, total @ [force, torque]) in totals {
            // A vehicle that is hit in its sleep needs its springs for the rest of that step.
            if bodies.get(handle).is_some_and(|body| body.is_sleeping()) {
                self.forces.applied.push(handle);
                continue;
            }
            // Rapier does more work in a step for each body that was written.
            if bodies.get(handle).is_some_and(|it| [it.user_force(), it.user_torque()] != total) {
                let body = &mut bodies[handle];
                body.reset_forces(false);
                body.reset_torques(false);
                body.add_force(force, false);
                body.add_torque(torque, false);
            }
            self.forces.applied.extend((total != [Vector::ZERO; 2]).then_some(handle));
        }
    }
}
