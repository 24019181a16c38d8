//! Computing world matrices.
//!
//! An entity with no parent and no children needs only its own row, and gets a plain job
//! ([`place_roots`]). For the others, [`place_children`] keeps a [`forest`] with a *node* for each
//! parent. [`shape`] updates it from the change log, and then a chain of jobs runs:
//!
//! 1. [`parents`] copies the inputs of the nodes out of the chunks that were written.
//! 2. [`forest`] multiplies them from the top down, a batch of whole trees at a time.
//! 3. [`children`] goes through the chunks of linked entities. It copies the result of each parent,
//!    and multiplies each other row by the result of its parent.
//!
//! A job looks at all rows of a chunk that was written, and otherwise only at those that have been
//! [marked](chunks). All of this only saves work. A matrix is written only if it differs, so what is
//! written and stamped follows from the components alone, and a snapshot needs none of it.

mod children;
mod chunks;
mod forest;
mod matrix;
mod parents;
mod shape;

use std::mem;

use dotwork_ecs::{
    Absent, Cache, ChangeLog, Changed, OrderChanged, Query, Result, World, WriteGroups,
};
use dotwork_math::simd;

use crate::{Children, LocalToWorld, LocalTransform, Parent, PostTransform};
use forest::Forest;
pub(crate) use matrix::{local_matrix, product};

/// An entity that loses its parent, its children or its post-transform shows only as an order change.
type StaleRoot<Inputs> = (Absent<(Parent, Children)>, WriteGroups, Changed<Inputs>, OrderChanged);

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

/// What [`place_children`] keeps from one update to the next.
pub(crate) struct Propagation {
    log: ChangeLog<(Parent, Children)>,
    forest: Forest,
    updates: u64,
    last_reshaped: u64,
    /// Any wait may bring out the panic of a job, and leave the forest half updated.
    is_trusted: bool,
}

impl Default for Propagation {
    fn default() -> Self {
        Self {
            log: ChangeLog::with_moves(),
            forest: Forest::default(),
            updates: 0,
            last_reshaped: 0,
            is_trusted: false,
        }
    }
}

pub(crate) fn place_children(world: &mut World, mut state: Cache<Propagation>) -> Result {
    // A game's own system in the group may have written links since they were listed.
    world.update_links();
    let Propagation { log, forest, updates, last_reshaped, is_trusted } = &mut *state;
    let was_trusted = mem::take(is_trusted);
    *updates += 1;
    let is_new = match log.read(world).filter(|_| was_trusted) {
        Some([]) => false,
        changed => {
            *last_reshaped = *updates;
            changed.is_none_or(|changed| !shape::update(forest, world, changed))
        }
    };
    if is_new {
        shape::rebuild(forest, world);
    }
    if forest.node_count > 0 {
        let update = Update { number: *updates, last_reshaped: *last_reshaped, is_new };
        *forest.moved_count.get_mut().get_mut() = 0;
        parents::schedule(world, forest, update);
        let marking = forest::schedule(world, forest, update);
        children::schedule(world, forest, update, marking);
    }
    *is_trusted = true;
    Ok(())
}

/// One run of the three steps.
#[derive(Clone, Copy)]
struct Update {
    /// Counts from 1. A job does not visit a chunk with no matching row, so a chunk whose stored
    /// number is out of date was skipped.
    number: u64,
    /// The number of the latest update that found links changed, and so may have moved nodes.
    last_reshaped: u64,
    /// Whether the forest was just rebuilt, so that every row must be looked at.
    is_new: bool,
}
