//! Updates the simulation's colliders from their entities' components.

use dotwork_ecs::Entity;
use dotwork_math::{Vec3, max};

use super::poses::{self, PoseCache};
use crate::body::{Body, BodyKind};
use crate::check::{self, Checked, Faults};
use crate::collider::{Collider, ColliderShape};
use crate::convert::{Owner, Pose};
use crate::shape::Geometry;
use crate::simulation::{KnownCollider, Presence, Simulation};

/// A scale that is extracted from a rotating matrix varies by rounding. Within this relative error
/// it counts as unchanged. Otherwise its shape would be rebuilt, and its neighbours woken, at each
/// step.
const ROUNDING: f32 = 1e-5;

/// Updates the entity's collider from its components. The bodies must have been synchronised first.
pub(super) fn sync_entity(
    poses: &mut PoseCache,
    simulation: &mut Simulation,
    entity: Entity,
    faults: &mut Faults,
) {
    let before = simulation.entry(entity).copied().unwrap_or_default();
    // A refused body has been reported, and its collider may share the fault.
    let described = match before.body {
        Presence::Refused => Ok(None),
        _ => {
            from_components(poses, entity, |_, parent_body| simulation.body(parent_body).is_some())
        }
    };
    let world = poses.world;
    let outcome = described.and_then(|described| {
        let Some((mut new, has_body)) = described else {
            return match before.collider {
                Presence::Out => Ok(()),
                _ => simulation.set_collider(entity, Presence::Out, None),
            };
        };
        if let Some((old, _)) = simulation.collider(entity) {
            new = if old.owner == new.owner { ignore_rounding(old, new, has_body) } else { new };
            if new == *old {
                return Ok(());
            }
        }
        let geometry = Geometry::of(world, entity, new.settings.shape);
        simulation.set_collider(entity, Presence::In(new), geometry.as_ref())
    });
    if let Err(why) = outcome
        && before.collider != Presence::Refused
    {
        faults.add(world, "leaves out the collider of", entity, &why);
        _ = simulation.set_collider(entity, Presence::Refused, None);
    }
}

/// The collider that the entity's components describe, and whether it belongs to a body. It is
/// `None` if `is_simulated` says that its body is out of the simulation.
pub(super) fn from_components(
    poses: &mut PoseCache,
    entity: Entity,
    is_simulated: impl FnOnce(&mut PoseCache, Entity) -> bool,
) -> Checked<Option<(KnownCollider, bool)>> {
    let world = poses.world;
    let Some(&settings) = world.try_get::<Collider>(entity) else { return Ok(None) };
    if !world.is_enabled::<Collider>(entity).unwrap_or(false) {
        return Ok(None);
    }
    check::collider(&settings)?;
    let (mut matrix, parent_body) = poses.find_body(entity)?;
    if let Some(parent_body) = parent_body {
        if !is_simulated(poses, parent_body) {
            return Ok(None);
        }
        let is_dynamic =
            world.try_get::<Body>(parent_body).is_some_and(|body| body.kind == BodyKind::Dynamic);
        match settings.shape {
            ColliderShape::Mesh if is_dynamic => {
                return Err(
                    "a dynamic body cannot have the shape `Mesh`; use `Hull` or `Hulls`".into()
                );
            }
            ColliderShape::HeightField if is_dynamic => {
                return Err("a dynamic body cannot have the shape `HeightField`".into());
            }
            _ => {}
        }
        matrix = poses.of_body(parent_body)?.1 * matrix;
    }
    let (pose, scale) = poses::of_collider(&settings, matrix)?;
    let owner = Owner { collider: entity, body: parent_body.unwrap_or(entity) };
    let mesh = Geometry::of(world, entity, settings.shape).map(|it| it.content_hash());
    Ok(Some((KnownCollider { settings, mesh, owner, pose, scale }, parent_body.is_some())))
}

/// Returns `new`, but keeps the values of `old` that differ only by rounding.
fn ignore_rounding(old: &KnownCollider, mut new: KnownCollider, has_body: bool) -> KnownCollider {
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
