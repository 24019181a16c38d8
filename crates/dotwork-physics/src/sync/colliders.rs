//! Making the simulation's colliders what their entities say.

use dotwork_ecs::Entity;
use dotwork_math::{Vec3, max};

use super::placement::{self, Places};
use crate::check::{self, Checked, Faults};
use crate::convert::{Owner, Pose};
use crate::simulation::{KnownCollider, Presence, Simulation};
use crate::{Body, BodyKind, Collider, ColliderMesh, ColliderShape};

/// A scale that is taken from a turning matrix wavers by rounding. Within this share it counts as
/// unchanged, or its shape would be made anew, and its neighbours woken, at each step.
const ROUNDING: f32 = 1e-5;

/// The bodies must have been followed already.
pub(super) fn follow(
    places: &mut Places,
    simulation: &mut Simulation,
    entity: Entity,
    faults: &mut Faults,
) {
    let before = simulation.entry(entity).copied().unwrap_or_default();
    // A refused body has been reported, and its collider may share the fault.
    let wanted = match before.body {
        Presence::Refused => Ok(None),
        _ => wanted(places, entity, |_, holder| simulation.body(holder).is_some()),
    };
    let world = places.world;
    let outcome = wanted.and_then(|wanted| {
        let Some((mut new, has_body)) = wanted else {
            return match before.collider {
                Presence::Out => Ok(()),
                _ => simulation.set_collider(entity, Presence::Out, None),
            };
        };
        if let Some((old, _)) = simulation.collider(entity) {
            new = if old.owner == new.owner { settled(old, new, has_body) } else { new };
            if new == *old {
                return Ok(());
            }
        }
        simulation.set_collider(entity, Presence::In(new), world.try_get(entity))
    });
    if let Err(why) = outcome
        && before.collider != Presence::Refused
    {
        faults.add(world, "leaves out the collider of", entity, &why);
        _ = simulation.set_collider(entity, Presence::Refused, None);
    }
}

/// The entity's collider, and whether that has a body. It has none while its body is not `is_in`.
pub(super) fn wanted(
    places: &mut Places,
    entity: Entity,
    is_in: impl FnOnce(&mut Places, Entity) -> bool,
) -> Checked<Option<(KnownCollider, bool)>> {
    let world = places.world;
    let Some(&settings) = world.try_get::<Collider>(entity) else { return Ok(None) };
    if !world.is_enabled::<Collider>(entity).unwrap_or(false) {
        return Ok(None);
    }
    check::collider(&settings)?;
    let (mut matrix, holder) = places.find_body(entity)?;
    if let Some(holder) = holder {
        if !is_in(places, holder) {
            return Ok(None);
        }
        let is_dynamic =
            world.try_get::<Body>(holder).is_some_and(|body| body.kind == BodyKind::Dynamic);
        if is_dynamic && settings.shape == ColliderShape::Mesh {
            return Err("a dynamic body cannot have the shape `Mesh`; use `Hull`".into());
        }
        matrix = places.of_body(holder)?.1 * matrix;
    }
    let (pose, scale) = placement::of_collider(&settings, matrix)?;
    let owner = Owner { collider: entity, body: holder.unwrap_or(entity) };
    let mesh = world.try_get::<ColliderMesh>(entity).map(|mesh| mesh.0.content_hash());
    Ok(Some((KnownCollider { settings, mesh, owner, pose, scale }, holder.is_some())))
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
