//! The last step: writing the world matrix of each linked entity.

use dotwork_ecs::{AnyOf, Entity, Mut, RowMask, World, WriteGroups};
use dotwork_jobs::JobHandle;
use dotwork_math::{Affine3, simd};

use super::chunks::{ChunkState, Kept, lock};
use super::forest::{Batch, Forest, NodeIndex, have_most_moved};
use super::matrix::{SimdAffine, has_same_bits};
use super::parents::Writes;
use super::{Update, local_matrix};
use crate::{Children, LocalToWorld, LocalTransform, Parent, PostTransform};

type Columns = (
    Writes,
    (&'static LocalTransform, Option<&'static PostTransform>),
    (Option<&'static Parent>, Option<&'static Children>),
    Mut<'static, LocalToWorld>,
);

#[simd]
pub(super) fn schedule(world: &mut World, forest: &Forest, update: Update, marking: JobHandle) {
    let Forest { chunks, node_of, batches, moved_count, node_count, .. } = forest;
    let node_count = *node_count;
    let mut linked = world.query_filtered::<Columns, (AnyOf<(Parent, Children)>, WriteGroups)>();
    let job = linked.job().label("place children").after(marking).chunks();
    let job = job.with((chunks.read(), node_of.read(), batches.read(), moved_count.read()));
    job.schedule_parallel(move |chunk, (states, node_of, batches, moved_count)| {
        let (writes, (locals, posts), (links, lists), mut worlds) = chunk.columns;
        let (entities, len, state) = (chunk.entities, locals.len(), states.get(chunk.slot));
        let links = links.filter(|_| lists.is_none());
        let rows = Rows { entities, links, locals, posts, driven: &chunk.rows, node_of, batches };

        let marked = state.and_then(|state| state.outputs.take_marks(len));
        let is_stale =
            state.is_none_or(|it| it.outputs.visit(update, &chunk.rows, len, chunk.order_changed));
        let has_new_locals = is_stale || writes.0.get() || writes.1.get();
        if let Some(state) = state.filter(|_| has_new_locals || chunk.order_changed) {
            let kept = &mut *lock(&state.kept);
            kept.has_locals = false;
            if is_stale || chunk.order_changed {
                kept.nodes_found_in = 0;
            }
        }
        if has_new_locals
            || writes.2.get()
            || have_most_moved(moved_count, node_count) && rows.has_moved_node()
        {
            rows.write_all(state, update, &mut worlds);
        } else if let Some(marked) = marked {
            rows.write_some(marked, &mut worlds);
        }
    });
}

/// One chunk of linked entities.
struct Rows<'a> {
    entities: &'a [Entity],
    /// `None` if the entities are parents, so that their matrices only need to be copied.
    links: Option<&'a [Parent]>,
    locals: &'a [LocalTransform],
    posts: Option<&'a [PostTransform]>,
    driven: &'a RowMask,
    node_of: &'a [NodeIndex],
    batches: &'a [Batch],
}

#[simd]
impl Rows<'_> {
    /// The node of a row if it has one, and otherwise that of its parent.
    fn node(&self, row: usize) -> NodeIndex {
        self.node_of(self.links.map_or(self.entities[row], |links| links[row].0))
    }

    fn node_of(&self, entity: Entity) -> NodeIndex {
        NodeIndex::of(entity, self.node_of)
    }

    fn has_moved_node(&self) -> bool {
        (0..self.entities.len()).any(|row| self.node(row).has_moved(self.batches))
    }

    fn local(&self, row: usize) -> Affine3 {
        local_matrix(&self.locals[row], self.posts.map(|posts| &posts[row]))
    }

    fn write_all(
        &self,
        state: Option<&ChunkState>,
        update: Update,
        worlds: &mut Mut<[LocalToWorld]>,
    ) {
        let all = 0..self.locals.len();
        let Some(state) = state.filter(|_| self.driven.len() == all.len()) else {
            return self.write_some(all, worlds);
        };
        let (len, batches) = (worlds.len(), self.batches);
        let Kept { nodes, nodes_found_in, locals: kept, has_locals } = &mut *lock(&state.kept);
        if *nodes_found_in < update.last_reshaped {
            *nodes_found_in = update.number;
            nodes.clear();
            match self.links {
                Some(links) => nodes.extend(links.iter().map(|link| self.node_of(link.0))),
                None => nodes.extend(self.entities.iter().map(|&own| self.node_of(own))),
            }
        }
        let nodes = &nodes[..len];
        if self.links.is_none() {
            return write_column(move |row| nodes[row].matrix(batches).copied(), worlds);
        }
        if !std::mem::replace(has_locals, true) {
            kept.resize(len, Affine3::IDENTITY);
            let rows = kept.iter_mut().zip(self.locals);
            match self.posts {
                None => rows.for_each(|(matrix, local)| *matrix = local_matrix(local, None)),
                Some(posts) => {
                    for ((matrix, local), post) in rows.zip(posts) {
                        *matrix = local_matrix(local, Some(post));
                    }
                }
            }
        }
        let kept = &kept[..len];
        write_column(move |row| Some(nodes[row].matrix(batches)?.times(&kept[row])), worlds);
    }

    /// Gives the driven ones among some rows their world matrices.
    fn write_some(&self, rows: impl Iterator<Item = usize>, worlds: &mut Mut<[LocalToWorld]>) {
        for row in rows.filter(|&row| self.driven.contains(row)) {
            let Some(found) = self.node(row).matrix(self.batches) else { continue };
            let new = if self.links.is_some() { found.times(&self.local(row)) } else { *found };
            if !has_same_bits(&new.to_affine(), &worlds[row].0) {
                worlds[row].0 = new.to_affine();
            }
        }
    }
}

/// Writes a matrix for each row. Borrowing the column for writing marks it as changed, so this first
/// looks for one that differs.
#[inline(always)]
fn write_column(matrix_of: impl Fn(usize) -> Option<SimdAffine>, worlds: &mut Mut<[LocalToWorld]>) {
    let differs =
        |row| matrix_of(row).is_some_and(|new| !has_same_bits(&new.to_affine(), &worlds[row].0));
    let len = worlds.len();
    let Some(first) = (0..len).position(differs) else { return };
    for (row, world) in (first..len).zip(&mut worlds[first..len]) {
        if let Some(new) = matrix_of(row) {
            new.store(&mut world.0);
        }
    }
}
