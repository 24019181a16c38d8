//! Keeping Rapier's bodies and their entities in step, both ways.

use dotwork_ecs::{Entity, World};
use dotwork_transform::{LocalTransform, Parent};
use rapier3d::prelude::{self as rapier, RigidBodyType};

use super::placement;
use crate::check::{self, Checked, Faults};
use crate::convert::{Pose, entity_from_data, entity_to_data, from_vector, to_locks, to_vector};
use crate::state::{Entry, KnownBody, Presence, State, body_handle};
use crate::{Body, BodyKind, Velocity};

/// Gives the entity an entry, and makes Rapier's body what its components say.
pub(super) fn follow(world: &World, state: &mut State, entity: Entity, faults: &mut Faults) {
    let before = state.entries.entry(entity).or_default().body;
    let after = match (wanted(world, entity), before) {
        (Ok(Some(new)), Presence::In(_, old)) if new == old => return,
        (Ok(Some(new)), Presence::In(parts, old)) => {
            if let Some(body) = state.rapier.bodies.get_mut(body_handle(parts)) {
                change(body, &old, &new);
            }
            Presence::In(parts, new)
        }
        (Ok(Some(new)), _) => {
            Presence::In(state.rapier.insert_body(build(entity, &new)).into_raw_parts(), new)
        }
        (Ok(None), _) => Presence::Out,
        (Err(_), Presence::Refused) => return,
        (Err(why), _) => {
            faults.add(world, "leaves out the body of", entity, &why);
            Presence::Refused
        }
    };
    if !matches!(after, Presence::In(..)) {
        state.remove_body(before);
    }
    state.entries[&entity].body = after;
}

fn wanted(world: &World, entity: Entity) -> Checked<Option<KnownBody>> {
    let Some(&settings) = world.try_get::<Body>(entity) else { return Ok(None) };
    if !world.is_enabled::<Body>(entity).unwrap_or(false) {
        return Ok(None);
    }
    check::body(&settings)?;
    let velocity = world.try_get::<Velocity>(entity).copied();
    velocity.iter().try_for_each(check::velocity)?;
    let body = KnownBody { settings, pose: placement::of_body(world, entity)?.0, velocity };
    if is_driven(&body) && !world.has::<LocalTransform>(entity) {
        return Err("physics moves it, so it needs a `LocalTransform`".into());
    }
    if is_driven(&body) && world.has::<Parent>(entity) {
        return Err("physics moves it, so it cannot have a `Parent`; remove that, or make it a \
                    kinematic body with no `Velocity`"
            .into());
    }
    Ok(Some(body))
}

fn type_of(body: &KnownBody) -> RigidBodyType {
    match (body.settings.kind, body.velocity) {
        (BodyKind::Dynamic, _) => RigidBodyType::Dynamic,
        (BodyKind::Kinematic, Some(_)) => RigidBodyType::KinematicVelocityBased,
        (BodyKind::Kinematic, None) => RigidBodyType::KinematicPositionBased,
        (BodyKind::Fixed, _) => RigidBodyType::Fixed,
    }
}

/// Whether physics writes its transform.
fn is_driven(body: &KnownBody) -> bool {
    matches!(type_of(body), RigidBodyType::Dynamic | RigidBodyType::KinematicVelocityBased)
}

fn build(entity: Entity, new: &KnownBody) -> rapier::RigidBody {
    let builder = rapier::RigidBodyBuilder::new(type_of(new)).pose(new.pose.to_rapier());
    let mut body = builder.user_data(entity_to_data(entity)).build();
    set_settings(&mut body, &new.settings);
    set_velocity(&mut body, new.velocity);
    body
}

fn change(body: &mut rapier::RigidBody, old: &KnownBody, new: &KnownBody) {
    let is_retyped = type_of(old) != type_of(new);
    body.set_body_type(type_of(new), true);
    if new.settings != old.settings {
        set_settings(body, &new.settings);
        body.wake_up(true);
    }
    if new.pose != old.pose {
        match type_of(new) {
            // Rapier works out the speed of the move, and pushes what is in the way.
            RigidBodyType::KinematicPositionBased => {
                body.set_next_kinematic_position(new.pose.to_rapier())
            }
            _ => body.set_position(new.pose.to_rapier(), true),
        }
    }
    if new.velocity != old.velocity || is_retyped {
        set_velocity(body, new.velocity);
    }
}

fn set_settings(body: &mut rapier::RigidBody, settings: &Body) {
    body.set_gravity_scale(settings.gravity_scale, true);
    // Rapier would slow a kinematic body too.
    let damping = |rate| if settings.kind == BodyKind::Dynamic { rate } else { 0.0 };
    body.set_linear_damping(damping(settings.linear_damping));
    body.set_angular_damping(damping(settings.angular_damping));
    body.set_locked_axes(to_locks(settings.locked_position, settings.locked_rotation), true);
    body.enable_ccd(settings.is_bullet);
}

pub(super) fn velocity_of(body: &rapier::RigidBody) -> Velocity {
    Velocity { linear: from_vector(body.linvel()), angular: from_vector(body.angvel()) }
}

pub(super) fn set_velocity(body: &mut rapier::RigidBody, velocity: Option<Velocity>) {
    if let Some(Velocity { linear, angular }) = velocity {
        body.set_linvel(to_vector(linear), true);
        body.set_angvel(to_vector(angular), true);
    }
}

/// Writes the transforms and velocities of the bodies that are awake, or were until this step.
pub(super) fn write_back(
    world: &mut World,
    state: &mut State,
    was_awake: &[rapier::RigidBodyHandle],
    faults: &mut Faults,
) {
    // Rapier stops a body whose numbers overflow, at its last good pose, and switches it off.
    let stopped = state.rapier.quarantine().bodies().to_vec();
    for &handle in &stopped {
        if let Some(body) = state.rapier.bodies.get_mut(handle) {
            body.set_enabled(true);
            let why = "its motion overflowed; look for a huge push on a tiny mass";
            faults.add(world, "has stopped", entity_from_data(body.user_data), why);
        }
    }

    let (bodies, islands) = (&state.rapier.bodies, &state.rapier.islands);
    let dozed_off =
        was_awake.iter().filter_map(|&handle| bodies.get(handle)).filter(|b| b.is_sleeping());
    let awake = islands.active_bodies().chain(stopped).filter_map(|handle| bodies.get(handle));
    for body in awake.chain(dozed_off) {
        let entity = entity_from_data(body.user_data);
        if let Some(Entry { body: Presence::In(_, known), .. }) = state.entries.get_mut(&entity)
            && is_driven(known)
        {
            write(world, entity, body, known);
        }
    }
}

fn write(world: &mut World, entity: Entity, body: &rapier::RigidBody, known: &mut KnownBody) {
    let pose = Pose::from_rapier(body.position());
    if pose != known.pose
        && let Ok(local) = world.get_mut::<LocalTransform>(entity)
    {
        (local.position, local.rotation, known.pose) = (pose.position, pose.rotation, pose);
    }
    let now = velocity_of(body);
    if known.velocity.is_some_and(|last| last != now)
        && let Ok(velocity) = world.get_mut::<Velocity>(entity)
    {
        (*velocity, known.velocity) = (now, Some(now));
    }
}
