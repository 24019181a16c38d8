//! Synchronises the simulation's joints with their entities, in both directions.

use std::collections::BTreeSet;

use dotwork_ecs::{Disabled, Entity, Prefab, World};
use dotwork_math::{Affine3, Quat, Vec3, decompose_affine};

use super::changes::{Changes, active};
use super::poses::PoseCache;
use crate::check::{self, Checked, Faults};
use crate::convert::Pose;
use crate::joint::{Joint, JointState};
use crate::simulation::{JointEnd, JointReports, KnownJoint, Map, Mount, Presence, Simulation};

/// A frame that is extracted from a moving matrix varies by rounding. Within this error it counts as
/// unchanged, or its bodies could never sleep.
const ROUNDING: f32 = 1e-5;

/// Which joints to look at when an entity changes. It only saves work, and may list too many.
#[derive(Default)]
pub(super) struct JointIndex {
    /// Pairs of an end and its joint.
    by_end: BTreeSet<(Entity, Entity)>,
    /// The joints with an end that has neither body nor collider. Nothing tells when that moves.
    polled: Map<Entity, ()>,
    /// How many pairs there were after the index was last built from all joints.
    built_len: usize,
}

/// Updates the joints that may have changed. `visited` has the bodies and colliders that may have.
pub(super) fn sync_all(
    world: &mut World,
    simulation: &mut Simulation,
    changes: &mut Changes,
    visited: &[Entity],
    faults: &mut Faults,
) {
    // Stale pairs are never removed one by one, so the index starts afresh once it has doubled.
    let is_overgrown = changes.joints.by_end.len() > 2 * changes.joints.built_len + 64;
    let is_full = changes.leavers().is_none() || simulation.needs_full_sync() || is_overgrown;
    let mut doubtful = changes.written::<Joint>(world, is_full, simulation.joint_entities());
    if is_full {
        changes.joints = JointIndex::default();
    } else if !changes.joints.by_end.is_empty() {
        for &end in visited.iter().chain(changes.leavers().unwrap_or_default()) {
            let pairs = changes.joints.by_end.range((end, Entity::from_parts(0, 0))..);
            doubtful.extend(pairs.take_while(|pair| pair.0 == end).map(|pair| pair.1));
        }
        doubtful.extend(changes.joints.polled.drain(..).map(|(joint, ())| joint));
    }
    // Rapier's bits depend on this order, which must not depend on why a joint is looked at.
    doubtful.sort_unstable();
    doubtful.dedup();

    let (mut poses, mut completed, mut stopped) = (PoseCache::new(world), Vec::new(), Vec::new());
    for entity in doubtful {
        let joint = active::<Joint>(poses.world, entity).copied();
        for end in joint.iter().flat_map(|it| [it.from.or(Some(entity)), it.to]).flatten() {
            changes.joints.by_end.insert((end, entity));
            if simulation.entry(end).is_none() && poses.world.contains(end) {
                changes.joints.polled.insert(entity, ());
            }
        }
        let before = *simulation.joint(entity);
        let found =
            joint.map_or(Ok(None), |it| from_components(&mut poses, simulation, entity, it));
        let after = match found {
            Ok(Some(new)) => {
                completed.extend((Some(new.settings) != joint).then_some((entity, new.settings)));
                Presence::In(before.known().map_or(new, |old| ignore_rounding(old, new)))
            }
            Ok(None) => Presence::Out,
            Err(_) if before == Presence::Refused => continue,
            Err(why) => {
                faults.add(poses.world, "leaves out the joint of", entity, &why);
                Presence::Refused
            }
        };
        let acts = after.known().is_some();
        if after != before || acts && simulation.rapier_joint(entity).is_none() {
            simulation.set_joint(entity, after);
            stopped.extend((!acts).then_some(entity));
        }
    }
    if is_full {
        changes.joints.built_len = changes.joints.by_end.len();
    }
    completed.into_iter().for_each(|(entity, joint)| _ = world.set(entity, joint));
    stopped.into_iter().for_each(|entity| write_state(world, entity, JointState::default()));
}

/// An end of a joint, as it stands.
struct End {
    mount: Mount,
    /// The pose of its body in the world.
    body: Pose,
    /// The matrix and the rotation from the end's space to that of its body.
    matrix: Affine3,
    rotation: Quat,
}

const IDENTITY: Pose = Pose { position: Vec3::ZERO, rotation: Quat::IDENTITY };
const WORLD: End = End {
    mount: Mount::World,
    body: IDENTITY,
    matrix: Affine3::IDENTITY,
    rotation: Quat::IDENTITY,
};

/// It is `None` while the entity or its body is out of the simulation.
fn find_end(
    poses: &mut PoseCache,
    simulation: &Simulation,
    entity: Entity,
) -> Checked<Option<End>> {
    let world = poses.world;
    if !world.contains(entity) || world.has::<Disabled>(entity) || world.has::<Prefab>(entity) {
        return Ok(None);
    }
    let found = poses.find_body(entity);
    let (matrix, body) = found.map_err(|why| format!("at its end {entity}, {why}"))?;
    let Some(body) = body else {
        let rotation = decompose_affine(&matrix).1;
        return Ok(Some(End { mount: Mount::Bodiless(entity), matrix, rotation, ..WORLD }));
    };
    let Some(found) = simulation.body(body) else { return Ok(None) };
    let mount = if found.is_dynamic() { Mount::Dynamic(body) } else { Mount::Immovable(body) };
    let (pose, scale) = poses.of_body(body)?;
    let rotation = if body == entity { Quat::IDENTITY } else { decompose_affine(&matrix).1 };
    Ok(Some(End { mount, body: pose, matrix: scale * matrix, rotation }))
}

/// The joint that the components describe, with its settings completed, or `None` if it does not act.
fn from_components(
    poses: &mut PoseCache,
    simulation: &Simulation,
    entity: Entity,
    mut joint: Joint,
) -> Checked<Option<KnownJoint>> {
    joint.check()?;
    let from = find_end(poses, simulation, joint.from.unwrap_or(entity))?;
    let to = joint.to.map_or(Ok(Some(WORLD)), |to| find_end(poses, simulation, to))?;
    let (Some(from), Some(to)) = (from, to) else { return Ok(None) };
    if from.mount == to.mount {
        return Err("both of its ends are on one body".into());
    }
    if !from.mount.is_dynamic() && !to.mount.is_dynamic() {
        return Ok(None);
    }

    let anchor = from.matrix.transform_point3(joint.anchor);
    let to_anchor = *joint.to_anchor.get_or_insert_with(|| {
        if joint.kind.is_distance() && joint.to.is_some() {
            return Vec3::ZERO;
        }
        let offset =
            from.body.position - to.body.position + from.body.rotation.normalize() * anchor;
        to.matrix.inverse().transform_point3(to.body.rotation.normalize().inverse() * offset)
    });
    let rest_rotation = *joint.rest_rotation.get_or_insert_with(|| {
        let [to, from] = [&to, &from].map(|end| (end.body.rotation * end.rotation).normalize());
        to.inverse() * from
    });
    let along_axis = Quat::from_rotation_arc(Vec3::X, joint.axis.normalize());
    let ends = [
        (to.mount, to.matrix.transform_point3(to_anchor), to.rotation * rest_rotation.normalize()),
        (from.mount, anchor, from.rotation),
    ]
    .map(|(mount, position, rotation)| JointEnd {
        mount,
        frame: Pose { position, rotation: rotation * along_axis },
    });
    for JointEnd { frame, .. } in ends {
        check::vector("an anchor, once it is scaled,", frame.position)?;
        check::rotation("the rotation of an end", frame.rotation)?;
    }
    joint.check()?;
    Ok(Some(KnownJoint { settings: joint, ends, is_read: poses.world.has::<JointState>(entity) }))
}

/// Returns `new`, but keeps the frames of `old` that differ only by rounding.
fn ignore_rounding(old: &KnownJoint, mut new: KnownJoint) -> KnownJoint {
    for (Pose { position, rotation }, end) in
        old.ends.map(|end| end.frame).iter().zip(&mut new.ends)
    {
        let mut turns = rotation.to_array().into_iter().zip(end.frame.rotation.to_array());
        if position.abs_diff_eq(end.frame.position, ROUNDING * (1.0 + position.length()))
            && turns.all(|(a, b)| (a - b).abs() <= ROUNDING)
            && end.mount.body().is_some()
        {
            end.frame = Pose { position: *position, rotation: *rotation };
        }
    }
    new
}

pub(super) fn write_back(world: &mut World, reports: JointReports) {
    for (entity, state) in reports.states {
        write_state(world, entity, state);
    }
    for broken in reports.broken {
        _ = world.set_enabled::<Joint>(broken.joint, false);
        write_state(world, broken.joint, JointState::default());
        world.send(broken);
    }
}

fn write_state(world: &mut World, entity: Entity, state: JointState) {
    if world.has::<JointState>(entity) {
        _ = world.set(entity, state);
    }
}
