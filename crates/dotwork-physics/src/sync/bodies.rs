//! Synchronises the simulation's bodies with their entities, in both directions.

use dotwork_ecs::{Entity, World};
use dotwork_transform::{LocalTransform, Parent};

use super::poses::PoseCache;
use crate::body::{Body, BodyKind, Velocity};
use crate::check::{self, Checked, Faults};
use crate::convert::Pose;
use crate::simulation::{KnownBody, MovedBody, Presence, Simulation};

/// Updates the entity's body from its components, creating its entry if it has none. Returns whether
/// that changed anything.
pub(super) fn sync_entity(
    poses: &mut PoseCache,
    simulation: &mut Simulation,
    entity: Entity,
    faults: &mut Faults,
) -> bool {
    let before = simulation.entry(entity).map(|entry| entry.body);
    let after = match from_components(poses, entity) {
        Ok(body) => body.map_or(Presence::Out, Presence::In),
        Err(_) if before == Some(Presence::Refused) => return false,
        Err(why) => {
            faults.add(poses.world, "leaves out the body of", entity, &why);
            Presence::Refused
        }
    };
    let is_changed = before != Some(after);
    if is_changed {
        simulation.set_body(entity, after);
    }
    is_changed
}

pub(super) fn from_components(poses: &mut PoseCache, entity: Entity) -> Checked<Option<KnownBody>> {
    let world = poses.world;
    let Some(&settings) = world.try_get::<Body>(entity) else { return Ok(None) };
    if !world.is_enabled::<Body>(entity).unwrap_or(false) {
        return Ok(None);
    }
    check::body(&settings)?;
    let velocity = world.try_get::<Velocity>(entity).copied();
    velocity.iter().try_for_each(check::velocity)?;
    let body = KnownBody { settings, pose: poses.of_body(entity)?.0, velocity };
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

pub(super) fn write_back(world: &mut World, MovedBody { entity, pose, velocity }: MovedBody) {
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

/// A body whose root ancestor, the *carrier*, is moved by physics. Its world transform changes with
/// the carrier's during a step.
pub(super) struct CarriedBody {
    pub entity: Entity,
    known: KnownBody,
    carrier: Entity,
}

pub(super) fn carried_bodies(
    poses: &mut PoseCache,
    simulation: &Simulation,
    children: &[Entity],
) -> Vec<CarriedBody> {
    let known = |entity| simulation.entry(entity)?.body.known().copied();
    let carried = |&entity: &Entity| {
        let carried =
            CarriedBody { entity, known: known(entity)?, carrier: poses.root_of(entity)? };
        known(carried.carrier)?.is_driven().then_some(carried)
    };
    children.iter().filter_map(carried).collect()
}

/// Gives each carried kinematic body a target where its carrier will take it, so that it pushes
/// other bodies at the right speed. Returns, for each body, whether it was given a target.
pub(super) fn set_carried_targets(
    simulation: &mut Simulation,
    carried_bodies: &[CarriedBody],
    seconds: f32,
) -> Vec<bool> {
    let set_target = |CarriedBody { entity, known, carrier }: &CarriedBody| {
        let carrier = simulation.body(*carrier).filter(|carrier| carrier.is_moving())?;
        let offset = carrier.position().inv_mul(&known.pose.to_rapier());
        let goal = Pose::from_rapier(&(carrier.predict_position_using_velocity(seconds) * offset));
        let can_go = known.settings.kind == BodyKind::Kinematic && check::stored_pose(goal).is_ok();
        can_go.then(|| simulation.set_kinematic_target(*entity, goal))
    };
    carried_bodies.iter().map(set_target).map(|has_target| has_target.is_some()).collect()
}

/// After the step, moves carried bodies to where their carriers really took them.
pub(super) fn correct_carried_poses(
    world: &World,
    simulation: &mut Simulation,
    carried_bodies: &[CarriedBody],
    has_target: &[bool],
) {
    let mut poses = PoseCache::new(world);
    for (carried, &had_target) in carried_bodies.iter().zip(has_target) {
        if let Ok((pose, _)) = poses.of_body(carried.entity)
            && (had_target || pose != carried.known.pose)
        {
            simulation.correct_pose(carried.entity, pose);
        }
    }
}
