//! Keeping the simulation's bodies and their entities in step, both ways.

use dotwork_ecs::{Entity, World};
use dotwork_transform::{LocalTransform, Parent};

use super::placement::Places;
use crate::check::{self, Checked, Faults};
use crate::convert::Pose;
use crate::simulation::{KnownBody, Moved, Presence, Simulation};
use crate::{Body, BodyKind, Velocity};

/// Gives the entity an entry, and makes its body what its components say.
pub(super) fn follow(
    places: &mut Places,
    simulation: &mut Simulation,
    entity: Entity,
    faults: &mut Faults,
) {
    let before = simulation.entry(entity).map(|entry| entry.body);
    let after = match wanted(places, entity) {
        Ok(body) => body.map_or(Presence::Out, Presence::In),
        Err(_) if before == Some(Presence::Refused) => return,
        Err(why) => {
            faults.add(places.world, "leaves out the body of", entity, &why);
            Presence::Refused
        }
    };
    if before != Some(after) {
        simulation.set_body(entity, after);
    }
}

pub(super) fn wanted(places: &mut Places, entity: Entity) -> Checked<Option<KnownBody>> {
    let world = places.world;
    let Some(&settings) = world.try_get::<Body>(entity) else { return Ok(None) };
    if !world.is_enabled::<Body>(entity).unwrap_or(false) {
        return Ok(None);
    }
    check::body(&settings)?;
    let velocity = world.try_get::<Velocity>(entity).copied();
    velocity.iter().try_for_each(check::velocity)?;
    let body = KnownBody { settings, pose: places.of_body(entity)?.0, velocity };
    if body.is_driven() && !world.has::<LocalTransform>(entity) {
        return Err("physics moves it, so it needs a `LocalTransform`".into());
    }
    if body.is_driven() && world.has::<Parent>(entity) {
        return Err("physics moves it, so it cannot have a `Parent`; remove that, or make it a \
                    kinematic body with no `Velocity`"
            .into());
    }
    Ok(Some(body))
}

pub(super) fn write_back(world: &mut World, Moved { entity, pose, velocity }: Moved) {
    if let Some(pose) = pose
        && let Ok(local) = world.get_mut::<LocalTransform>(entity)
    {
        (local.position, local.rotation) = (pose.position, pose.rotation);
    }
    if let Some(now) = velocity
        && let Ok(velocity) = world.get_mut::<Velocity>(entity)
    {
        *velocity = now;
    }
}

/// A body below one that physics drives. Its transform moves with that one's in the course of a step.
pub(super) struct Rider {
    entity: Entity,
    known: KnownBody,
    carrier: Entity,
}

pub(super) fn riders(
    places: &mut Places,
    simulation: &Simulation,
    children: &[Entity],
) -> Vec<Rider> {
    let known = |entity| simulation.entry(entity)?.body.known().copied();
    let rider = |&entity: &Entity| {
        let rider = Rider { entity, known: known(entity)?, carrier: places.root_of(entity)? };
        known(rider.carrier)?.is_driven().then_some(rider)
    };
    children.iter().filter_map(rider).collect()
}

/// Sends kinematic riders to where their carriers are heading, so that they push at the right speed.
/// It says of each rider whether it did.
pub(super) fn aim_riders(simulation: &mut Simulation, riders: &[Rider], seconds: f32) -> Vec<bool> {
    let aim = |Rider { entity, known, carrier }: &Rider| {
        let carrier = simulation.body(*carrier).filter(|carrier| carrier.is_moving())?;
        let offset = carrier.position().inv_mul(&known.pose.to_rapier());
        let goal = Pose::from_rapier(&(carrier.predict_position_using_velocity(seconds) * offset));
        let can_go = known.settings.kind == BodyKind::Kinematic && check::stored_pose(goal).is_ok();
        can_go.then(|| simulation.aim(*entity, goal))
    };
    riders.iter().map(aim).map(|aimed| aimed.is_some()).collect()
}

/// Puts riders where their carriers have really taken them.
pub(super) fn settle_riders(
    world: &World,
    simulation: &mut Simulation,
    riders: &[Rider],
    aimed: &[bool],
) {
    let mut places = Places::new(world);
    for (rider, &was_aimed) in riders.iter().zip(aimed) {
        if let Ok((pose, _)) = places.of_body(rider.entity)
            && (was_aimed || pose != rider.known.pose)
        {
            simulation.settle(rider.entity, pose);
        }
    }
}
