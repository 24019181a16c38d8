//! The last step: writing the world matrix of each child.

use dotwork_ecs::{DidChange, Mut, RowMask, With, World, WriteGroups};
use dotwork_math::{Affine3, simd};

use super::forest::{Batch, NONE};
use super::matrix::SimdAffine;
use super::{JobArrays, Update, local_matrix};
use crate::{LocalToWorld, LocalTransform, Parent, PostTransform};

/// The chunks of [`ChildChunk`]s, for a query that writes the world matrix.
pub(super) type DrivenChildren = (With<(Parent, LocalTransform)>, WriteGroups);

/// One chunk of children.
#[derive(Default)]
pub(super) struct ChildChunk {
    /// Whether its entities are parents too, so that their matrices only need to be copied.
    pub is_placed: bool,
    /// The node of each row if `is_placed`, and otherwise the node of its parent.
    pub nodes: Vec<NodeIndex>,
    /// The distinct batches of those nodes.
    pub batches: Vec<u32>,
    /// The local matrix of each row, unless `is_placed`. Most children never move on their own.
    locals: Vec<Affine3>,
    /// The last update that visited it, and the rows that matched then.
    visited: (u64, RowMask),
}

/// One node of one batch.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct NodeIndex {
    pub batch: u32,
    pub node: u32,
}

impl NodeIndex {
    /// For a parent that no root leads to, as it is in a loop or below one.
    pub const UNREACHED: Self = Self { batch: NONE, node: NONE };

    #[inline(always)]
    fn matrix(self, batches: &[Batch]) -> Option<&SimdAffine> {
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
pub(super) fn schedule(world: &mut World, arrays: &mut JobArrays, update: Update) {
    let mut children = world.query_filtered::<Columns, DrivenChildren>();
    let job = children.job().label("place children").chunks();
    let job = job.with((arrays.child_chunks.each_mut(), arrays.batches.read()));
    job.schedule_parallel(move |chunk, (child_chunk, batches)| {
        let (written, locals, posts, mut worlds) = chunk.columns;
        let visited = std::mem::replace(&mut child_chunk.visited, (update.number, chunk.rows));
        let has_new_inputs = update.is_new
            || visited != (update.number - 1, chunk.rows)
            || written.0.get()
            || written.1.get();
        if !(has_new_inputs || written.2.get() || child_chunk.has_moved_node(batches)) {
            return;
        }
        if has_new_inputs && !child_chunk.is_placed {
            child_chunk.read_locals(locals, posts);
        }
        let mask = (chunk.rows.len() < locals.len()).then_some(&chunk.rows);
        // Borrowing the column for writing marks it as changed, so first check that some matrix
        // differs.
        if !child_chunk.all(batches, mask, worlds.iter(), |new, old| {
            new.has_same_bits(&SimdAffine::new(&old.0))
        }) {
            child_chunk.all(batches, mask, worlds.iter_mut(), |new, world| {
                world.0 = new.to_affine();
                true
            });
        }
    });
}

#[simd]
impl ChildChunk {
    fn has_moved_node(&self, batches: &[Batch]) -> bool {
        self.batches.iter().any(|&batch| batches[batch as usize].has_moved)
            && self.nodes.iter().any(|node_index| node_index.has_moved(batches))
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

    /// Calls `on_row` with the new world matrix of each row in `mask` and that row's item of
    /// `column`. Stops, and returns false, as soon as `on_row` does.
    fn all<T>(
        &self,
        batches: &[Batch],
        mask: Option<&RowMask>,
        column: impl Iterator<Item = T>,
        mut on_row: impl FnMut(SimdAffine, T) -> bool,
    ) -> bool {
        for (row, (node_index, item)) in self.nodes.iter().zip(column).enumerate() {
            let Some(found) = node_index.matrix(batches) else { continue };
            if mask.is_some_and(|mask| !mask.contains(row)) {
                continue;
            }
            let matrix = if self.is_placed { *found } else { found.times(&self.locals[row]) };
            if !on_row(matrix, item) {
                return false;
            }
        }
        true
    }
}
