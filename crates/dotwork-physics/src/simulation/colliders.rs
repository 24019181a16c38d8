//! Adding, changing and removing Rapier's colliders.

use dotwork_ecs::Entity;
use rapier3d::prelude::{self as rapier, ActiveCollisionTypes};

use super::{KnownCollider, Operation, Presence, Simulation};
use crate::check::Checked;
use crate::collider::Collider;
use crate::convert::{Owner, to_groups};
use crate::shape::{Geometry, Shapes};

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
        geometry: Option<&Geometry>,
    ) -> Checked {
        let mut work = 0;
        match collider {
            Presence::In(new) => {
                let shape;
                (shape, work) = match self.reusable_shape(entity, &new) {
                    Some(shape) => (shape, 0),
                    None => self.shapes.shape(&new, geometry, &[])?,
                };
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

    /// Adds a collider of a checkpoint. Its geometry is in `shapes`, and its shape may be in `old`.
    pub(super) fn restore_collider(
        &mut self,
        entity: Entity,
        known: KnownCollider,
        shapes: &Shapes,
        old: Option<&Self>,
    ) -> Checked {
        let others = [shapes, old.map_or(shapes, |old| &old.shapes)];
        let (shape, _) = self.shapes.shape(&known, shapes.geometry_of(&known), &others)?;
        self.put_collider(entity, known, shape);
        Ok(())
    }

    /// The entity's current shape, if `new` has the same one.
    fn reusable_shape(&self, entity: Entity, new: &KnownCollider) -> Option<rapier::SharedShape> {
        let (old, found) = self.collider(entity)?;
        old.has_shape_of(new).then(|| found.shared_shape().clone())
    }

    fn put_collider(&mut self, entity: Entity, new: KnownCollider, shape: rapier::SharedShape) {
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
        let mass = self.shapes.mass_properties(&new, &*shape);
        let tracked = self.entries.entry(entity).or_default();
        tracked.set_collider(Presence::In(new));
        match edited.zip(tracked.collider) {
            Some((old, handle)) => {
                let collider = &mut self.rapier.0.colliders[handle];
                collider.set_mass_properties(mass);
                change(collider, &old, &new);
            }
            None => {
                let mut collider = build_collider(&new, shape);
                collider.set_mass_properties(mass);
                tracked.collider = Some(self.rapier.0.insert_collider(collider, body));
            }
        }
        // A collider that is alone on its body has the right mass already.
        let has_several =
            |body: rapier::RigidBodyHandle| self.rapier().bodies[body].colliders().len() > 1;
        self.note_collider_change(body.filter(|&body| has_several(body)));
    }

    /// Takes a collider out of Rapier, unless it was already removed along with its body.
    pub(super) fn remove_collider(&mut self, entity: Entity) {
        if let Some(handle) =
            self.entries.get_mut(&entity).and_then(|tracked| tracked.collider.take())
            && let Some(removed) = self.rapier.0.remove_collider(handle)
        {
            self.contacts.note_removal(handle, Owner::of(&removed));
            self.note_collider_change(removed.parent());
        }
    }
}

/// A collider that has yet to be given its mass.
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
    collider.set_friction(settings.friction);
    collider.set_restitution(settings.bounciness);
    collider.set_collision_groups(to_groups(settings.layers, settings.collides_with));
}
