//! Making Rapier's colliders what their entities say.

use dotwork_ecs::{Entity, World};
use dotwork_math::{Vec3, max};
use rapier3d::prelude::{self as rapier, ActiveCollisionTypes};

use super::placement;
use crate::check::{self, Checked, Faults};
use crate::convert::{Owner, Pose, to_groups, to_shape};
use crate::state::{KnownCollider, Presence, State, collider_handle};
use crate::{Body, BodyKind, Collider, ColliderMesh, ColliderShape};

/// A scale that is taken from a turning matrix wavers by rounding. Within this share it counts as
/// unchanged, or its shape would be made anew, and its neighbours woken, at each step.
const ROUNDING: f32 = 1e-5;

/// The bodies must have been followed already.
pub(super) fn follow(world: &World, state: &mut State, entity: Entity, faults: &mut Faults) {
    let before = state.entries[&entity].collider;
    let after = update(world, state, entity, before).unwrap_or_else(|why| {
        if !matches!(before, Presence::Refused) {
            faults.add(world, "leaves out the collider of", entity, &why);
        }
        Presence::Refused
    });
    if !matches!(after, Presence::In(..)) {
        state.remove_collider(before);
    }
    state.entries[&entity].collider = after;
}

fn update(
    world: &World,
    state: &mut State,
    entity: Entity,
    before: Presence<KnownCollider>,
) -> Checked<Presence<KnownCollider>> {
    let Some((new, body)) = wanted(world, state, entity)? else { return Ok(Presence::Out) };
    let shape_of =
        |new: &KnownCollider| to_shape(new.settings.shape, world.try_get(entity), new.scale);
    if let Presence::In(parts, old) = before
        && can_stay(state, parts, &old, &new, body)
    {
        let new = settled(&old, new, body.is_some());
        if new != old {
            let geometry = |of: &KnownCollider| (of.settings.shape, of.mesh, of.scale);
            let shape = (geometry(&new) != geometry(&old)).then(|| shape_of(&new)).transpose()?;
            change(&mut state.rapier.colliders[collider_handle(parts)], &old, &new, shape);
        }
        return Ok(Presence::In(parts, new));
    }
    let collider = build(&new, shape_of(&new)?);
    state.remove_collider(before);
    Ok(Presence::In(state.rapier.insert_collider(collider, body).into_raw_parts(), new))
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
        let is_dynamic =
            world.try_get::<Body>(holder).is_some_and(|body| body.kind == BodyKind::Dynamic);
        if is_dynamic && settings.shape == ColliderShape::Mesh {
            return Err("a dynamic body cannot have the shape `Mesh`; use `Hull`".into());
        }
        matrix = placement::of_body(world, holder)?.1 * matrix;
    }
    let (pose, scale) = placement::of_collider(&settings, matrix)?;
    let owner = Owner { collider: entity, body: holder.unwrap_or(entity) };
    let mesh = world.try_get::<ColliderMesh>(entity).map(|mesh| mesh.0.content_hash());
    Ok(Some((KnownCollider { settings, mesh, owner, pose, scale }, body)))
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

fn build(new: &KnownCollider, shape: rapier::SharedShape) -> rapier::Collider {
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

fn change(
    collider: &mut rapier::Collider,
    old: &KnownCollider,
    new: &KnownCollider,
    shape: Option<rapier::SharedShape>,
) {
    // Only setting the shape makes Rapier wake the bodies around it and look at its contacts again, which
    // a new friction needs too.
    if new.settings != old.settings || shape.is_some() {
        collider.set_shape(shape.unwrap_or_else(|| collider.shared_shape().clone()));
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
