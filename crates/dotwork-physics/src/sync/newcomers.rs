//! Colliders that will enter at the next step, and that casts must find already.
//!
//! They are kept apart from the simulation, whose bits must not depend on who casts, or when.

use std::sync::Arc;

use dotwork_ecs::{ChunkRef, ComponentType, Disabled, Entity, Prefab, World};
use dotwork_transform::Parent;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::prelude as rapier;

use super::placement::Places;
use super::{bodies, colliders};
use crate::convert::to_shape;
use crate::simulation::{KnownCollider, Map, build_collider};
use crate::{Body, Collider, Physics};

#[derive(Default)]
pub(crate) struct Newcomers {
    /// They have no bodies, and stand where their bodies would hold them.
    pub colliders: rapier::ColliderSet,
    pub tree: Bvh,
    /// Their shapes are used again by the next search, since those of meshes are slow to make.
    shapes: Map<Entity, (KnownCollider, rapier::SharedShape)>,
}

pub(crate) fn find_newcomers(world: &World, physics: &mut Physics) {
    let (old, mut new) = (physics.newcomers.take().unwrap_or_default(), Newcomers::default());
    let (mut places, mut bounds) = (Places::new(world), Vec::new());
    for &entity in written_chunks(world, physics.stepped_at).flat_map(ChunkRef::entities) {
        if physics.simulation.collider(entity).is_some() {
            continue;
        }
        // The step reports bad values.
        let mut body = None;
        let is_in = |places: &mut Places, holder| {
            body = bodies::wanted(places, holder).ok().flatten();
            body.is_some()
        };
        let Ok(Some((known, _))) = colliders::wanted(&mut places, entity, is_in) else { continue };
        let made = old.shapes.get(&entity).filter(|made| made.0.has_shape_of(&known));
        let make = || to_shape(known.settings.shape, world.try_get(entity), known.scale).ok();
        let Some(shape) = made.map(|made| made.1.clone()).or_else(make) else { continue };

        let mut collider = build_collider(&known, shape.clone());
        if let Some(body) = body {
            collider.set_position(body.pose.to_rapier() * known.pose.to_rapier());
        }
        // The tree's leaves and the set's handles are both numbered from zero.
        bounds.push(collider.compute_aabb());
        new.colliders.insert(collider);
        new.shapes.insert(entity, (known, shape));
    }
    if !bounds.is_empty() {
        new.tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &bounds);
        physics.newcomers = Some(Arc::new(new));
    }
}

/// The chunks of active entities in which a collider may have appeared after this version.
fn written_chunks(world: &World, since: u64) -> impl Iterator<Item = ChunkRef<'_>> {
    let [body, collider, parent, disabled, prefab] = [
        ComponentType::of::<Body>(),
        ComponentType::of::<Collider>(),
        ComponentType::of::<Parent>(),
        ComponentType::of::<Disabled>(),
        ComponentType::of::<Prefab>(),
    ];
    let has = |chunk: ChunkRef, wanted| chunk.types().any(|found| found == wanted);
    let is_written = move |chunk: ChunkRef, component| {
        let version = chunk.change_version(component);
        version.is_some_and(|version| version.max(chunk.order_version()) > since)
    };
    let is_active = |&chunk: &ChunkRef| !has(chunk, disabled) && !has(chunk, prefab);
    let is_physical = |&chunk: &ChunkRef| has(chunk, collider) || has(chunk, body);
    let chunks: Vec<_> = world.chunks().filter(is_physical).filter(is_active).collect();

    // A body that is switched on brings the colliders of its descendants.
    let is_any_body_written = chunks.iter().any(|&chunk| is_written(chunk, body));
    chunks.into_iter().filter(move |&chunk| {
        [collider, body, parent].into_iter().any(|component| is_written(chunk, component))
            || is_any_body_written && has(chunk, parent)
    })
}
