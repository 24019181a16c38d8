//! Computing world matrices.
//!
//! An entity with no parent needs only its own row, and gets a plain job ([`place_roots`]). For the
//! others, [`place_children`] schedules a chain of jobs that look nothing up:
//!
//! 1. [`sources`] copies the inputs of all parents out of the chunks that changed.
//! 2. [`forest`] multiplies them from the top down, a batch of whole trees at a time.
//! 3. [`targets`] goes through the children's chunks. It copies the result of each parent, and
//!    multiplies each other row by the result of its parent.
//!
//! [`plan`] lays out their arrays when the hierarchy's shape changes. The arrays only save work:
//! what is written and stamped follows from the components alone, so a snapshot needs none of them.

mod forest;
mod matrix;
mod plan;
mod sources;
mod targets;

use dotwork_ecs::{Absent, Cache, Changed, OrderChanged, Query, Result, World, WriteGroups};
use dotwork_math::simd;

use crate::watch::Watch;
use crate::{HierarchyError, LocalToWorld, LocalTransform, Parent, PostTransform};
pub(crate) use matrix::{local_matrix, product};
use plan::Plan;

/// An entity that loses its parent or its post-transform shows only as an order change.
type StaleRoot<Inputs> = (Absent<Parent>, WriteGroups, Changed<Inputs>, OrderChanged);

#[simd]
pub(crate) fn place_roots(
    mut plain: Query<
        (&mut LocalToWorld, &LocalTransform),
        (Absent<PostTransform>, StaleRoot<(LocalTransform, LocalToWorld)>),
    >,
    mut stretched: Query<
        (&mut LocalToWorld, &LocalTransform, &PostTransform),
        StaleRoot<(LocalTransform, LocalToWorld, PostTransform)>,
    >,
) {
    plain.schedule_parallel(|(world, local)| world.0 = local_matrix(local, None));
    stretched.schedule_parallel(|(world, local, post)| world.0 = local_matrix(local, Some(post)));
}

pub(crate) fn place_children(
    world: &mut World,
    mut watch: Cache<Watch>,
    mut plan: Cache<Plan>,
) -> Result {
    // Any wait may bring out the panic of a job. The next update then starts from nothing.
    let is_new = std::mem::take(&mut *watch).sees_change(world);
    let looped = if is_new { plan.lay_out(world) } else { None };
    if plan.has_trees {
        plan.update += 1;
        let update = Update { number: plan.update, is_new };
        sources::schedule(world, &mut plan, update);
        forest::schedule(world, &mut plan, update);
        targets::schedule(world, &mut plan, update);
    }
    watch.settle(world);
    looped.map_or(Ok(()), |entity| Err(HierarchyError::Loop(entity).into()))
}

/// One run of the chain.
#[derive(Clone, Copy)]
struct Update {
    /// Counts from 1. A job does not visit a chunk with no matching row, which a gap then shows.
    number: u64,
    /// Whether the plan was just laid out, so that its arrays hold nothing yet.
    is_new: bool,
}
