//! Making Rapier's colliders what their entities say.

use dotwork_ecs::{Entity, World};
use dotwork_math::{Vec3, max};
use rapier3d::prelude::{self as rapier, ActiveCollisionTypes};

use super::placement;
use crate::Collider;
use crate::check::{self, Checked, Faults};
use crate::convert::{Owner, Pose, to_groups, to_shape};
use crate::state::{KnownCollider, Presence, State, collider_handle};

/// A scale that is taken from a turning matrix wavers by rounding. Within this share it counts as
/// unchanged, or its shape would be made anew, and its neighbours woken, at each step.
const ROUNDING: f32 = 1e-5;

/// The bodies must have been followed already.
pub(super) fn follow(world: &World, state: &mut State, entity: Entity, faults: &mut Faults) {
    let before = state.entries[&entity].collider;
    let after = match (wanted(world, state, entity), before) {
        (Ok(Some((new, body))), Presence::In(parts, old))
            if can_stay(state, parts, &old, &new, body) =>
        {
            let new = settled(&old, new, body.is_some());
            if new == old {
                return;
            }
            change(&mut state.rapier.colliders[collider_handle(parts)], &old, &new);
            Presence::In(parts, new)
        }
        (Ok(Some((new, body))), _) => {
            state.remove_collider(before);
            Presence::In(state.rapier.insert_collider(build(&new), body).into_raw_parts(), new)
        }
        (Ok(None), _) => Presence::Out,
        (Err(_), Presence::Refused) => return,
        (Err(why), _) => {
            faults.add(world, "leaves out the collider of", entity, &why);
            Presence::Refused
        }
    };
    if !matches!(after, Presence::In(..)) {
        state.remove_collider(before);
    }
    state.entries[&entity].collider = after;
}

fn wanted(
    world: &World,
    state: &State,
    entity: Entity,
) -> Checked<Option<(KnownCollider, Option<rapier::RigidBodyHandle>)>> {
    let Some(&settings) = world.try_get::<Collider>(entity) else { return Ok(None) };
    // A refused body has been reported, and its collider may share the fault.
    let has_bad_body = matches!(state.entries[&entity].body, Presence::Refused);
    if has_bad_body || !world.is_enabled::<Collider>(entity).unwrap_or(false) {
        return Ok(None);
    }
    check::collider(&settings)?;
    let (mut matrix, holder) = placement::find_body(world, entity)?;
    let body = holder.and_then(|holder| state.body_of(holder));
    if let Some(holder) = holder {
        if body.is_none() {
            return Ok(None);
        }
        matrix = placement::of_body(world, holder)?.1 * matrix;
    }
    let (pose, scale) = placement::of_collider(&settings, matrix)?;
    let owner = Owner { collider: entity, body: holder.unwrap_or(entity) };
    Ok(Some((KnownCollider { settings, owner, pose, scale }, body)))
}

/// Whether Rapier's collider can be edited in place, which keeps its contacts.
fn can_stay(
    state: &State,
    parts: (u32, u32),
    old: &KnownCollider,
    new: &KnownCollider,
    body: Option<rapier::RigidBodyHandle>,
) -> bool {
    let present = state.rapier.colliders.get(collider_handle(parts));
    present.is_some_and(|present| present.parent() == body)
        && old.settings.is_trigger == new.settings.is_trigger
}

/// `new`, less the differences from `old` that are only rounding.
fn settled(old: &KnownCollider, mut new: KnownCollider, has_body: bool) -> KnownCollider {
    if is_close(old.scale, new.scale) {
        new.scale = old.scale;
    }
    if has_body && is_same_pose(old.pose, new.pose) {
        new.pose = old.pose;
    }
    new
}

fn is_close(a: Vec3, b: Vec3) -> bool {
    (a - b).abs().cmple(ROUNDING * a.abs().map(|part| max(part, 1.0))).all()
}

fn is_same_pose(a: Pose, b: Pose) -> bool {
    let mut turns = a.rotation.to_array().into_iter().zip(b.rotation.to_array());
    is_close(a.position, b.position) && turns.all(|(a, b)| (a - b).abs() <= ROUNDING)
}

fn build(new: &KnownCollider) -> rapier::Collider {
    let pairs = match new.settings.is_trigger {
        true => {
            ActiveCollisionTypes::default()
                | ActiveCollisionTypes::KINEMATIC_KINEMATIC
                | ActiveCollisionTypes::KINEMATIC_FIXED
        }
        false => ActiveCollisionTypes::default(),
    };
    let mut collider = rapier::ColliderBuilder::new(to_shape(new.settings.shape, new.scale))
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
    // Only a new shape makes Rapier wake the bodies around it and look at its contacts again, which
    // a new friction needs too.
    if new.settings != old.settings || new.scale != old.scale {
        collider.set_shape(to_shape(new.settings.shape, new.scale));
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
    collider.set_mass(settings.mass);
    collider.set_friction(settings.friction);
    collider.set_restitution(settings.bounciness);
    collider.set_collision_groups(to_groups(settings.layers, settings.collides_with));
}
