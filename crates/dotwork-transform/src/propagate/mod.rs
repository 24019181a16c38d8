//! Computing world matrices.
//!
//! An entity with no parent needs only its own row, and gets a plain job ([`place_roots`]). For the
//! others, [`place_children`] schedules a chain of jobs that look nothing up:
//!
//! 1. [`parents`] copies the inputs of all parents out of the chunks that changed.
//! 2. [`forest`] multiplies them from the top down, a batch of whole trees at a time.
//! 3. [`children`] goes through the children's chunks. It copies the result of each parent, and
//!    multiplies each other row by the result of its parent.
//!
//! [`arrays`] lays out their arrays when the hierarchy's shape changes. The arrays only save work:
//! what is written and stamped follows from the components alone, so a snapshot needs none of them.

mod arrays;
mod children;
mod forest;
mod matrix;
mod parents;

use dotwork_ecs::{Absent, Cache, Changed, OrderChanged, Query, Result, World, WriteGroups};
use dotwork_math::simd;

use crate::watch::ShapeWatch;
use crate::{HierarchyError, LocalToWorld, LocalTransform, Parent, PostTransform};
use arrays::JobArrays;
pub(crate) use matrix::{local_matrix, product};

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
    mut watch: Cache<ShapeWatch>,
    mut arrays: Cache<JobArrays>,
) -> Result {
    // Any wait may bring out the panic of a job. The next update then starts from nothing.
    let mut seen = std::mem::take(&mut *watch);
    let is_new = seen.sees_change(world);
    let looped = if is_new { arrays.lay_out(world) } else { None };
    if arrays.has_trees {
        arrays.update += 1;
        let update = Update { number: arrays.update, is_new };
        parents::schedule(world, &mut arrays, update);
        forest::schedule(world, &mut arrays, update);
        children::schedule(world, &mut arrays, update);
    }
    seen.remember(world, is_new);
    *watch = seen;
    looped.map_or(Ok(()), |entity| Err(HierarchyError::Loop(entity).into()))
}

/// One run of the three steps.
#[derive(Clone, Copy)]
struct Update {
    /// Counts from 1. A job does not visit a chunk with no matching row, so a chunk whose stored
    /// number is out of date was skipped.
    number: u64,
    /// Whether the arrays were just laid out, and so hold no results yet.
    is_new: bool,
}
