//! Colliders that will enter at the next step, and that casts must find already.
//!
//! They are kept apart from the simulation, whose results must not depend on who casts, or when.

use std::collections::HashSet;
use std::sync::Arc;

use dotwork_ecs::{ChunkRef, ComponentType, Disabled, Prefab, World};
use dotwork_transform::{Children, Parent};
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::prelude as rapier;

use super::poses::PoseCache;
use super::{bodies, colliders};
use crate::body::Body;
use crate::collider::Collider;
use crate::shape::{Geometry, Shapes};
use crate::simulation::build_collider;
use crate::state::Physics;

#[derive(Default)]
pub(crate) struct PendingColliders {
    /// These are not attached to bodies. Each has the world pose that its body would give it.
    pub colliders: rapier::ColliderSet,
    pub tree: Bvh,
    /// The next update looks here for their shapes, since those of meshes are slow to build.
    shapes: Shapes,
}

pub(crate) fn find_pending_colliders(world: &World, physics: &mut Physics) {
    let (old, mut new) = (physics.pending.take().unwrap_or_default(), PendingColliders::default());
    let (mut poses, mut bounds) = (PoseCache::new(world), Vec::new());
    for &entity in written_chunks(world, physics).flat_map(ChunkRef::entities) {
        if physics.simulation.collider(entity).is_some() {
            continue;
        }
        // Bad values are skipped here, because the step reports them.
        let mut body = None;
        let is_simulated = |poses: &mut PoseCache, parent_body| {
            body = bodies::from_components(poses, parent_body).ok().flatten();
            body.is_some()
        };
        let Ok(Some((known, _))) = colliders::from_components(&mut poses, entity, is_simulated)
        else {
            continue;
        };
        let geometry = Geometry::of(world, entity, known.settings.shape);
        let others = [&old.shapes, physics.simulation.shapes()];
        let Ok((shape, _)) = new.shapes.shape(&known, geometry.as_ref(), &others) else { continue };

        let mut collider = build_collider(&known, shape);
        if let Some(body) = body {
            collider.set_position(body.pose.to_rapier() * known.pose.to_rapier());
        }
        // The tree's leaves and the set's handles are both numbered from zero.
        bounds.push(collider.compute_aabb());
        new.colliders.insert(collider);
    }
    if !bounds.is_empty() {
        new.tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &bounds);
        physics.pending = Some(Arc::new(new));
    }
}

/// The chunks of active entities in which a collider may have appeared since the last step.
fn written_chunks<'w>(
    world: &'w World,
    physics: &Physics,
) -> impl Iterator<Item = ChunkRef<'w>> + use<'w> {
    let since = physics.stepped_at;
    let [body, collider, parent, children, disabled, prefab] = [
        ComponentType::of::<Body>(),
        ComponentType::of::<Collider>(),
        ComponentType::of::<Parent>(),
        ComponentType::of::<Children>(),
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

    // A body that enters brings the colliders of its descendants too.
    let bodies = chunks.iter().filter(|&&chunk| is_written(chunk, body) && has(chunk, children));
    let mut entering: Vec<_> = bodies.flat_map(|chunk| chunk.entities()).copied().collect();
    entering.retain(|&entity| physics.simulation.body(entity).is_none());
    let mut below = HashSet::new();
    while let Some(entity) = entering.pop() {
        for child in world.sources::<Parent>(entity) {
            below.extend(world.chunk_of(child).map(ChunkRef::slot));
            // What is below another body belongs to that one.
            entering.extend((!world.has::<Body>(child)).then_some(child));
        }
    }
    chunks.into_iter().filter(move |&chunk| {
        [collider, body, parent].into_iter().any(|component| is_written(chunk, component))
            || below.contains(&chunk.slot())
    })
}
