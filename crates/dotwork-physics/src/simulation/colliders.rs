//! Adding, changing and removing Rapier's colliders.

use dotwork_ecs::Entity;
use rapier3d::prelude::{self as rapier, ActiveCollisionTypes};

use super::{KnownCollider, Operation, Presence, Simulation};
use crate::check::Checked;
use crate::collider::{Collider, ColliderShape};
use crate::convert::{Owner, to_groups, to_shape};
use crate::mesh::ColliderMesh;

impl Simulation {
    /// The entity's collider, if it is in Rapier and attached to the current body of its owner.
    pub fn collider(&self, entity: Entity) -> Option<(&KnownCollider, &rapier::Collider)> {
        let tracked = self.entries.get(&entity)?;
        let (known, found) =
            (tracked.entry.collider.known()?, self.rapier().colliders.get(tracked.collider?)?);
        (found.parent() == self.body_handle(known.owner.body)).then_some((known, found))
    }

    /// Sets the entity's collider. After an error nothing has changed.
    pub fn set_collider(
        &mut self,
        entity: Entity,
        collider: Presence<KnownCollider>,
        mesh: Option<&ColliderMesh>,
    ) -> Checked {
        let mut work = 0;
        match collider {
            Presence::In(new) => {
                let shape = match self.reusable_shape(entity, &new) {
                    Some(shape) => shape,
                    None => {
                        work = mesh.map_or(0, |mesh| mesh.points().len());
                        to_shape(new.settings.shape, mesh, new.scale)?
                    }
                };
                self.meshes.extend(new.mesh.zip(mesh.cloned()));
                self.put_collider(entity, new, shape);
            }
            _ => {
                self.remove_collider(entity);
                self.entries.entry(entity).or_default().set_collider(collider);
            }
        }
        self.history.record(Operation::Collider(entity, Box::new(collider)), work);
        Ok(())
    }

    /// The entity's current shape, if `new` has the same one. Mesh shapes are slow to build.
    pub(super) fn reusable_shape(
        &self,
        entity: Entity,
        new: &KnownCollider,
    ) -> Option<rapier::SharedShape> {
        let (old, found) = self.collider(entity)?;
        old.has_shape_of(new).then(|| found.shared_shape().clone())
    }

    pub(super) fn put_collider(
        &mut self,
        entity: Entity,
        new: KnownCollider,
        shape: rapier::SharedShape,
    ) {
        // Rapier would keep the contact points of the old shape, so a new shape is a new collider.
        let edited = self.collider(entity).map(|(old, _)| *old).filter(|old| {
            old.has_shape_of(&new)
                && old.owner == new.owner
                && old.settings.is_trigger == new.settings.is_trigger
        });
        if edited.is_none() {
            self.remove_collider(entity);
        }
        let body = self.body_handle(new.owner.body);
        let tracked = self.entries.entry(entity).or_default();
        tracked.set_collider(Presence::In(new));
        match edited.zip(tracked.collider) {
            Some((old, handle)) => change(&mut self.rapier.0.colliders[handle], &old, &new),
            None => {
                tracked.collider =
                    Some(self.rapier.0.insert_collider(build_collider(&new, shape), body))
            }
        }
    }

    /// Takes a collider out of Rapier, unless it was already removed along with its body.
    pub(super) fn remove_collider(&mut self, entity: Entity) {
        if let Some(handle) =
            self.entries.get_mut(&entity).and_then(|tracked| tracked.collider.take())
            && let Some(removed) = self.rapier.0.remove_collider(handle)
        {
            self.contacts.note_removal(handle, Owner::of(&removed));
        }
    }
}

pub(crate) fn build_collider(new: &KnownCollider, shape: rapier::SharedShape) -> rapier::Collider {
    let pairs = match new.settings.is_trigger {
        true => {
            ActiveCollisionTypes::default()
                | ActiveCollisionTypes::KINEMATIC_KINEMATIC
                | ActiveCollisionTypes::KINEMATIC_FIXED
        }
        false => ActiveCollisionTypes::default(),
    };
    let mut collider = rapier::ColliderBuilder::new(shape)
        .position(new.pose.to_rapier())
        .sensor(new.settings.is_trigger)
        .active_collision_types(pairs)
        .active_events(rapier::ActiveEvents::COLLISION_EVENTS)
        .restitution_combine_rule(rapier::CoefficientCombineRule::Max)
        .user_data(new.owner.to_data())
        .build();
    set_settings(&mut collider, &new.settings);
    collider
}

fn change(collider: &mut rapier::Collider, old: &KnownCollider, new: &KnownCollider) {
    if new.settings != old.settings {
        // Rapier wakes the nearby bodies and recomputes the contacts only when the shape is set.
        // Other changes, such as a new friction, need that too.
        collider.set_shape(collider.shared_shape().clone());
        set_settings(collider, &new.settings);
    }
    if new.pose != old.pose {
        match collider.parent() {
            Some(_) => collider.set_position_wrt_parent(new.pose.to_rapier()),
            None => collider.set_position(new.pose.to_rapier()),
        }
    }
}

fn set_settings(collider: &mut rapier::Collider, settings: &Collider) {
    match settings.shape {
        ColliderShape::Mesh => collider.set_mass_properties(Default::default()),
        _ => collider.set_mass(settings.mass),
    }
    collider.set_friction(settings.friction);
    collider.set_restitution(settings.bounciness);
    collider.set_collision_groups(to_groups(settings.layers, settings.collides_with));
}
