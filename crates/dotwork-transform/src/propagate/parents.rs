//! The first step: copying what each parent contributes out of its chunk.

use dotwork_ecs::{DidChange, Mut, RowMask, With, World, WriteGroups};
use dotwork_math::{Affine3, simd};

use super::{JobArrays, Update, local_matrix};
use crate::watch::Everything;
use crate::{Children, LocalToWorld, LocalTransform, PostTransform};

/// The chunks of [`ParentChunk`]s.
pub(super) type Parents = (With<Children>, Everything);

/// With [`DrivenParents`], this matches the *driven* rows: those whose world matrix no other system
/// has taken over. Only a query that may write the matrix applies its write group.
pub(super) type Driven = Mut<'static, LocalToWorld>;
pub(super) type DrivenParents = (With<LocalTransform>, WriteGroups, Parents);

/// The driven rows of one chunk, if `update` is the present one. Otherwise it has none.
#[derive(Clone, Copy, Default)]
pub(super) struct DrivenRows {
    update: u64,
    rows: RowMask,
}

/// One chunk of parents.
#[derive(Default)]
pub(super) struct ParentChunk {
    pub inputs: Vec<Input>,
    /// Whether this update wrote `inputs`.
    pub has_changed: bool,
    /// Its place among the chunks of [`DrivenParents`].
    pub driven_index: Option<usize>,
    driven: RowMask,
}

#[derive(Clone, Copy)]
pub(super) struct Input {
    pub matrix: Affine3,
    /// Whether it is a world matrix already, and so does not depend on the entity's own parent.
    pub is_final: bool,
}

type Inputs = (
    (DidChange<LocalTransform>, DidChange<PostTransform>, DidChange<LocalToWorld>),
    Option<&'static LocalTransform>,
    Option<&'static PostTransform>,
    Option<&'static LocalToWorld>,
);

#[simd]
pub(super) fn schedule(world: &mut World, arrays: &mut JobArrays, update: Update) {
    let mut driven = world.query_filtered::<Driven, DrivenParents>();
    let job = driven.job().label("find driven parents").chunks().with(arrays.driven.each_mut());
    job.schedule(move |chunk, driven| {
        *driven = DrivenRows { update: update.number, rows: chunk.rows };
    });

    let mut parents = world.query_filtered::<Inputs, Parents>();
    let job = parents.job().label("read parents").chunks();
    let job = job.with((arrays.parent_chunks.each_mut(), arrays.driven.read()));
    job.schedule_parallel(move |chunk, (parent_chunk, all_driven)| {
        let (written, locals, posts, worlds) = chunk.columns;
        let driven = parent_chunk.driven_index.map(|index| all_driven[index]);
        let driven =
            driven.filter(|driven| driven.update == update.number).unwrap_or_default().rows;
        let was_written = written.0.get() || written.1.get() || written.2.get();
        parent_chunk.has_changed = update.is_new || was_written || driven != parent_chunk.driven;
        if !parent_chunk.has_changed {
            return;
        }
        parent_chunk.driven = driven;
        parent_chunk.inputs.clear();
        parent_chunk.inputs.extend((0..chunk.entities.len()).map(|row| match worlds {
            Some(worlds) if !driven.contains(row) => {
                Input { matrix: worlds[row].0, is_final: true }
            }
            _ => {
                let local = locals.map_or(&LocalTransform::IDENTITY, |locals| &locals[row]);
                let matrix = local_matrix(local, posts.map(|posts| &posts[row]));
                Input { matrix, is_final: false }
            }
        }));
    });
}
