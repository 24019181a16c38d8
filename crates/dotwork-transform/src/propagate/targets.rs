//! The last step: writing the world matrix of each child.

use dotwork_ecs::{DidChange, Mut, RowMask, With, World, WriteGroups};
use dotwork_math::{Affine3, simd};

use super::forest::{Batch, NONE};
use super::{Plan, Update, has_same_bits, local_matrix, product};
use crate::{LocalToWorld, LocalTransform, Parent, PostTransform};

/// The chunks of [`Target`]s, for a query that writes the world matrix.
pub(super) type DrivenChildren = (With<(Parent, LocalTransform)>, WriteGroups);

/// One chunk of children.
#[derive(Default)]
pub(super) struct Target {
    /// Where the parent of each row is.
    pub parents: Vec<Slot>,
    /// The distinct batches of the parents.
    pub batches: Vec<u32>,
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
    fn matrix(self, batches: &[Batch]) -> Option<&Affine3> {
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
        let is_stale = update.is_new
            || visited != (update.number - 1, chunk.rows)
            || written.0.get()
            || written.1.get()
            || written.2.get()
            || target.has_moved_parent(batches);
        if !is_stale {
            return;
        }
        let rows = Rows { parents: &target.parents, locals, posts, batches };
        // Taking the column for writing stamps it, so that waits for a matrix that differs.
        let differs = |row: usize| {
            rows.matrix(row).is_some_and(|matrix| !has_same_bits(&matrix, &worlds[row].0))
        };
        let Some(first) = chunk.rows.iter().find(|&row| differs(row)) else { return };
        let is_dense = chunk.rows.len() == locals.len();
        for (row, world) in worlds.iter_mut().enumerate().skip(first) {
            if (is_dense || chunk.rows.contains(row))
                && let Some(matrix) = rows.matrix(row)
            {
                world.0 = matrix;
            }
        }
    });
}

impl Target {
    fn has_moved_parent(&self, batches: &[Batch]) -> bool {
        self.batches.iter().any(|&batch| batches[batch as usize].has_moved)
            && self.parents.iter().any(|parent| parent.has_moved(batches))
    }
}

/// All that the world matrices of one chunk come from.
struct Rows<'a> {
    parents: &'a [Slot],
    locals: &'a [LocalTransform],
    posts: Option<&'a [PostTransform]>,
    batches: &'a [Batch],
}

impl Rows<'_> {
    #[inline(always)]
    fn matrix(&self, row: usize) -> Option<Affine3> {
        let above = self.parents[row].matrix(self.batches)?;
        Some(product(above, &local_matrix(&self.locals[row], self.posts.map(|posts| &posts[row]))))
    }
}
