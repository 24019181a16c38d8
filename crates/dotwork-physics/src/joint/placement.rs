//! Moves the joined bodies of a prefab's instance to where its root was put.
//!
//! Dynamic bodies have no `Parent`, so they would otherwise stay where they are in the prefab. Anchors
//! in the world move too, also in a scene that is moved as it loads.

use dotwork_ecs::{Component, Entity, World};
use dotwork_math::Vec3;
use dotwork_transform::{LocalTransform, Parent};

use super::Joint;
use crate::body::Velocity;

/// A body that is within this many metres of its place in the prefab has not been moved by the game.
const UNMOVED: f32 = 1e-4;

/// Where things stood when this entity's joint was baked. It is disabled once it is used.
#[derive(Component, Clone, Copy)]
#[component(enableable)]
pub(crate) struct JointPlacement {
    /// The root of its prefab or, outside one, its body.
    pub root: Entity,
    pub root_transform: LocalTransform,
    /// The joint's ends, with their positions.
    pub ends: [Option<(Entity, Vec3)>; 2],
}

pub(crate) fn place_instances(world: &mut World) {
    let waiting = world.query::<(Entity, &JointPlacement)>();
    let waiting: Vec<_> = waiting.iter().map(|(entity, placement)| (entity, *placement)).collect();
    // All moves are found before any is made, so that a body with two joints is moved only once.
    let mut moves = Vec::new();
    for (entity, JointPlacement { root, root_transform, ends }) in waiting {
        _ = world.set_enabled::<JointPlacement>(entity, false);
        let now = world.try_get::<LocalTransform>(root).filter(|&&now| now != root_transform);
        let Some(shift) = now.map(|now| combine(now, &root_transform.inverse())) else { continue };

        for (end, position) in ends.into_iter().flatten() {
            if let Some(local) = world.try_get::<LocalTransform>(end)
                && end != root
                && !world.has::<Parent>(end)
                && local.position.distance(position) <= UNMOVED
            {
                let velocity = world.try_get::<Velocity>(end).map(|velocity| Velocity {
                    linear: shift.rotation * velocity.linear,
                    angular: shift.rotation * velocity.angular,
                });
                moves.push((end, combine(&shift, local), velocity));
            }
        }
        if let Ok(joint) = world.get_mut::<Joint>(entity)
            && joint.to.is_none()
        {
            joint.to_anchor = joint.to_anchor.map(|anchor| shift.transform_point(anchor));
            joint.rest_rotation = joint.rest_rotation.map(|rest| shift.rotation * rest);
        }
    }
    for (entity, local, velocity) in moves {
        _ = world.set(entity, local);
        _ = velocity.map(|velocity| world.set(entity, velocity));
    }
}

/// The transform that applies `inner` and then `outer`.
fn combine(outer: &LocalTransform, inner: &LocalTransform) -> LocalTransform {
    LocalTransform {
        position: outer.transform_point(inner.position),
        rotation: outer.rotation * inner.rotation,
        scale: outer.scale * inner.scale,
    }
}
