//! Adding, changing and removing Rapier's colliders.

use dotwork_ecs::Entity;
use rapier3d::prelude::{self as rapier, ActiveCollisionTypes};

use super::{KnownCollider, Operation, Presence, Simulation};
use crate::check::Checked;
use crate::convert::{Owner, to_groups, to_shape};
use crate::{Collider, ColliderMesh, ColliderShape};

impl Simulation {
    /// The entity's collider, if Rapier has it and it is part of the body that its owner has now.
    pub fn collider(&self, entity: Entity) -> Option<(&KnownCollider, &rapier::Collider)> {
        let slot = self.slots.get(&entity)?;
        let (known, found) =
            (slot.entry.collider.known()?, self.rapier().colliders.get(slot.collider?)?);
        (found.parent() == self.body_handle(known.owner.body)).then_some((known, found))
    }

    /// Makes the entity's collider this. After an error nothing has changed.
    pub fn set_collider(
        &mut self,
        entity: Entity,
        collider: Presence<KnownCollider>,
        mesh: Option<&ColliderMesh>,
    ) -> Checked {
        let mut work = 0;
        match collider {
            Presence::In(new) => {
                let shape = match self.shape_for(entity, &new) {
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
                self.slots.entry(entity).or_default().entry.collider = collider;
            }
        }
        self.history.record(Operation::Collider(entity, Box::new(collider)), work);
        Ok(())
    }

    /// The shape that the entity has, if it would do for `new`. Those of meshes are slow to make.
    pub(super) fn shape_for(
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
        let slot = self.slots.entry(entity).or_default();
        slot.entry.collider = Presence::In(new);
        match edited.zip(slot.collider) {
            Some((old, handle)) => change(&mut self.rapier.0.colliders[handle], &old, &new),
            None => {
                slot.collider =
                    Some(self.rapier.0.insert_collider(build_collider(&new, shape), body))
            }
        }
    }

    /// Takes a collider out of Rapier, unless it went with its body.
    pub(super) fn remove_collider(&mut self, entity: Entity) {
        if let Some(handle) = self.slots.get_mut(&entity).and_then(|slot| slot.collider.take())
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
        // Only setting the shape makes Rapier wake the bodies around it and look at its contacts
        // again, which a new friction needs too.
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
