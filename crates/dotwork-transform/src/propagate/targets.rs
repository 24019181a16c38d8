//! The last step: writing the world matrix of each child.

use dotwork_ecs::{DidChange, Mut, RowMask, With, World, WriteGroups};
use dotwork_math::{Affine3, simd};

use super::forest::{Batch, NONE};
use super::matrix::Wide;
use super::{Plan, Update, local_matrix};
use crate::{LocalToWorld, LocalTransform, Parent, PostTransform};

/// The chunks of [`Target`]s, for a query that writes the world matrix.
pub(super) type DrivenChildren = (With<(Parent, LocalTransform)>, WriteGroups);

/// One chunk of children.
#[derive(Default)]
pub(super) struct Target {
    /// Whether its entities are parents too, so that their matrices only need to be copied.
    pub is_placed: bool,
    /// Where each row is if `is_placed`, and otherwise where its parent is.
    pub slots: Vec<Slot>,
    /// The distinct batches of the slots.
    pub batches: Vec<u32>,
    /// The local matrix of each row, unless `is_placed`. Most children never move on their own.
    locals: Vec<Affine3>,
    /// The last update that visited it, and the rows that matched then.
    visited: (u64, RowMask),
}

/// One node of one batch.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Slot {
    pub batch: u32,
    pub node: u32,
}

impl Slot {
    /// For a parent that no root leads to, as it is in a loop or below one.
    pub const UNREACHED: Self = Self { batch: NONE, node: NONE };

    #[inline(always)]
    fn matrix(self, batches: &[Batch]) -> Option<&Wide> {
        batches.get(self.batch as usize)?.matrices.get(self.node as usize)
    }

    fn has_moved(self, batches: &[Batch]) -> bool {
        let batch = batches.get(self.batch as usize);
        batch.is_some_and(|batch| batch.has_moved && batch.moved[self.node as usize])
    }
}

type Columns = (
    (DidChange<LocalTransform>, DidChange<PostTransform>, DidChange<LocalToWorld>),
    &'static LocalTransform,
    Option<&'static PostTransform>,
    Mut<'static, LocalToWorld>,
);

#[simd]
pub(super) fn schedule(world: &mut World, plan: &mut Plan, update: Update) {
    let mut children = world.query_filtered::<Columns, DrivenChildren>();
    let job = children.job().label("place children").chunks();
    let job = job.with((plan.targets.each_mut(), plan.batches.read()));
    job.schedule_parallel(move |chunk, (target, batches)| {
        let (written, locals, posts, mut worlds) = chunk.columns;
        let visited = std::mem::replace(&mut target.visited, (update.number, chunk.rows));
        let has_new_inputs = update.is_new
            || visited != (update.number - 1, chunk.rows)
            || written.0.get()
            || written.1.get();
        if !(has_new_inputs || written.2.get() || target.has_moved_slot(batches)) {
            return;
        }
        if has_new_inputs && !target.is_placed {
            target.read_locals(locals, posts);
        }
        let mask = (chunk.rows.len() < locals.len()).then_some(&chunk.rows);
        // Taking the column for writing stamps it, so that waits for a matrix that differs.
        if !target
            .all(batches, mask, worlds.iter(), |new, old| new.has_same_bits(&Wide::new(&old.0)))
        {
            target.all(batches, mask, worlds.iter_mut(), |new, world| {
                world.0 = new.narrow();
                true
            });
        }
    });
}

#[simd]
impl Target {
    fn has_moved_slot(&self, batches: &[Batch]) -> bool {
        self.batches.iter().any(|&batch| batches[batch as usize].has_moved)
            && self.slots.iter().any(|slot| slot.has_moved(batches))
    }

    fn read_locals(&mut self, locals: &[LocalTransform], posts: Option<&[PostTransform]>) {
        self.locals.resize(locals.len(), Affine3::IDENTITY);
        let rows = self.locals.iter_mut().zip(locals);
        match posts {
            None => rows.for_each(|(matrix, local)| *matrix = local_matrix(local, None)),
            Some(posts) => {
                for ((matrix, local), post) in rows.zip(posts) {
                    *matrix = local_matrix(local, Some(post));
                }
            }
        }
    }

    /// Shows the world matrix of each row in `mask` with its item of `column`, until `visit` says no.
    fn all<T>(
        &self,
        batches: &[Batch],
        mask: Option<&RowMask>,
        column: impl Iterator<Item = T>,
        mut visit: impl FnMut(Wide, T) -> bool,
    ) -> bool {
        for (row, (slot, item)) in self.slots.iter().zip(column).enumerate() {
            let Some(found) = slot.matrix(batches) else { continue };
            if mask.is_some_and(|mask| !mask.contains(row)) {
                continue;
            }
            let matrix = if self.is_placed { *found } else { found.times(&self.locals[row]) };
            if !visit(matrix, item) {
                return false;
            }
        }
        true
    }
}
