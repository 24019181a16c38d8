//! Where bodies and colliders are, by the transforms as they are now. `LocalToWorld` would be a
//! frame late, and several steps may run in a frame.

use dotwork_ecs::{Entity, World};
use dotwork_math::{Affine3, Vec3, compose_affine, decompose_affine};
use dotwork_transform::{LocalToWorld, LocalTransform, Parent, PostTransform};

use crate::check::{self, Checked};
use crate::convert::Pose;
use crate::{Body, Collider};

/// A body's pose in the world, and the rest of its world matrix, which only its colliders take on.
pub(super) fn of_body(world: &World, entity: Entity) -> Checked<(Pose, Affine3)> {
    let (position, rotation, rest) = match world.try_get::<LocalTransform>(entity) {
        // These are the very bits that a step writes back, so a step's own work never looks like an edit.
        Some(local) if !world.has::<Parent>(entity) => {
            let scale = Affine3::from_scale(Vec3::splat(local.scale));
            (local.position, local.rotation, with_post(world, entity, scale))
        }
        _ => {
            let (position, rotation, scale) = decompose_affine(&climb(world, entity, |_| false)?.0);
            (position, rotation, Affine3::from_scale(scale))
        }
    };
    check::vector("its position", position)?;
    check::rotation("its rotation", rotation)?;
    Ok((Pose { position, rotation }, rest))
}

/// The entity of a collider's body, with the matrix from the collider's entity to that one's own
/// space. With no body, the matrix leads to the world.
pub(super) fn find_body(world: &World, entity: Entity) -> Checked<(Affine3, Option<Entity>)> {
    climb(world, entity, |above| world.has::<Body>(above))
}

/// The pose and the scale of a collider whose entity has this matrix.
pub(super) fn of_collider(collider: &Collider, matrix: Affine3) -> Checked<(Pose, Vec3)> {
    if !matrix.is_finite() {
        return Err("its transform, or an ancestor's, is not finite".into());
    }
    let own = compose_affine(collider.center, collider.rotation.normalize(), Vec3::ONE);
    let (position, rotation, scale) = decompose_affine(&(matrix * own));
    check::vector("its position", position)?;
    check::scale(collider.shape, scale)?;
    check::rotation("its rotation", rotation)?;
    Ok((Pose { position, rotation }, scale))
}

/// Multiplies transforms from `entity` upwards, until the world or an entity that `is_top`.
fn climb(
    world: &World,
    entity: Entity,
    is_top: impl Fn(Entity) -> bool,
) -> Checked<(Affine3, Option<Entity>)> {
    if !world.has::<LocalTransform>(entity) && !world.has::<LocalToWorld>(entity) {
        return Err("it is nowhere; give it a `LocalTransform`".into());
    }
    let (mut matrix, mut at, mut mark) = (Affine3::IDENTITY, entity, entity);
    for depth in 1_usize.. {
        if is_top(at) {
            return Ok((matrix, Some(at)));
        }
        let local = world.try_get::<LocalTransform>(at);
        if let (None, Some(owned)) = (local, world.try_get::<LocalToWorld>(at)) {
            return Ok((owned.0 * matrix, None));
        }
        matrix =
            with_post(world, at, local.unwrap_or(&LocalTransform::IDENTITY).to_matrix()) * matrix;
        let Some(&Parent(parent)) = world.try_get(at) else { break };
        // Brent's test: in a loop, the walker comes back to a mark that it moves ever more seldom.
        if parent == mark {
            return Err("its parents form a loop".into());
        }
        at = parent;
        if depth.is_power_of_two() {
            mark = at;
        }
    }
    Ok((matrix, None))
}

fn with_post(world: &World, entity: Entity, matrix: Affine3) -> Affine3 {
    world.try_get::<PostTransform>(entity).map_or(matrix, |post| matrix * post.0)
}
