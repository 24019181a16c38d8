//! The first step: copying what each parent contributes out of its chunk.

use std::sync::{Mutex, MutexGuard};

use dotwork_ecs::{DidWrite, Entity, Mut, RowMask, With, World, WriteGroups};
use dotwork_math::simd;

use super::chunks::{Visits, lock};
use super::forest::{Forest, Input, InputState, Inputs, NodeIndex};
use super::matrix::has_same_bits;
use super::{Update, local_matrix};
use crate::links::Everything;
use crate::{Children, LocalToWorld, LocalTransform, PostTransform};

type Parents = (With<Children>, Everything);

pub(super) type Writes =
    (DidWrite<LocalTransform>, DidWrite<PostTransform>, DidWrite<LocalToWorld>);

/// With `WriteGroups`, this matches the driven rows. Only a query that may write the matrix applies
/// its write group.
type Driven =
    (Writes, &'static LocalTransform, Option<&'static PostTransform>, Mut<'static, LocalToWorld>);

type Any = (
    Writes,
    Option<&'static LocalTransform>,
    Option<&'static PostTransform>,
    Option<&'static LocalToWorld>,
);

/// One job takes the chunks that have driven rows, and another the rest.
#[simd]
pub(super) fn schedule(world: &mut World, forest: &mut Forest, update: Update) {
    let arguments = || (forest.chunks.read(), forest.node_of.read(), forest.inputs.read());
    let mut driven = world.query_filtered::<Driven, (WriteGroups, Parents)>();
    let job = driven.job().label("read parents").chunks().with(arguments());
    job.schedule_parallel(move |chunk, (states, node_of, inputs)| {
        let (writes, locals, posts, worlds) = chunk.columns;
        let (entities, driven, locals) = (chunk.entities, chunk.rows, Some(locals));
        let columns = Columns { entities, driven, locals, posts, worlds: Some(&worlds) };
        let visits = states.get(chunk.slot).map(|state| &state.inputs);
        columns.read(visits, writes, chunk.order_changed, update, node_of, inputs);
    });

    let mut all = world.query_filtered::<Any, Parents>();
    let job = all.job().label("read other parents").chunks().with(arguments());
    job.schedule_parallel(move |chunk, (states, node_of, inputs)| {
        let visits = states.get(chunk.slot).map(|state| &state.inputs);
        if !visits.is_some_and(|visits| visits.was_visited_in(update)) {
            let (writes, locals, posts, worlds) = chunk.columns;
            let (entities, driven) = (chunk.entities, RowMask::default());
            let columns = Columns { entities, driven, locals, posts, worlds };
            columns.read(visits, writes, chunk.order_changed, update, node_of, inputs);
        }
    });
}

/// One chunk of parents.
struct Columns<'a> {
    entities: &'a [Entity],
    driven: RowMask,
    locals: Option<&'a [LocalTransform]>,
    posts: Option<&'a [PostTransform]>,
    worlds: Option<&'a [LocalToWorld]>,
}

#[simd]
impl Columns<'_> {
    fn read(
        &self,
        visits: Option<&Visits>,
        writes: Writes,
        is_reordered: bool,
        update: Update,
        node_of: &[NodeIndex],
        batches: &[Mutex<Inputs>],
    ) {
        let len = self.entities.len();
        let marked = visits.and_then(|visits| visits.take_marks(len));
        let is_stale = visits.is_none_or(|it| it.visit(update, &self.driven, len, is_reordered));
        let has_owners = || self.driven.len() < len;
        if is_stale || writes.0.get() || writes.1.get() || writes.2.get() && has_owners() {
            self.read_rows(0..len, node_of, batches);
        } else if let Some(marked) = marked {
            self.read_rows(marked, node_of, batches);
        }
    }

    fn read_rows(
        &self,
        rows: impl Iterator<Item = usize>,
        node_of: &[NodeIndex],
        batches: &[Mutex<Inputs>],
    ) {
        // Neighbours tend to be in one batch, which then stays locked.
        let mut held: Option<(u32, MutexGuard<Inputs>)> = None;
        for row in rows {
            let (at, new) = (NodeIndex::of(self.entities[row], node_of), self.input(row));
            if held.as_ref().is_none_or(|held| held.0 != at.batch) {
                // The old lock goes first, or two threads could each wait for the other's.
                held = None;
                held.replace(match batches.get(at.batch as usize) {
                    Some(inputs) => (at.batch, lock(inputs)),
                    None => continue,
                });
            }
            let Some((_, inputs)) = &mut held else { continue };
            let old = &mut inputs.inputs[at.node as usize];
            if !has_same_bits(&old.matrix, &new.matrix) || old.is_final != new.is_final {
                *old = new;
                inputs.note_change(at.node as usize, InputState::Changed);
            }
        }
    }

    fn input(&self, row: usize) -> Input {
        match self.worlds {
            Some(worlds) if !self.driven.contains(row) => {
                Input { matrix: worlds[row].0, is_final: true }
            }
            _ => {
                let local = self.locals.map_or(&LocalTransform::IDENTITY, |locals| &locals[row]);
                let matrix = local_matrix(local, self.posts.map(|posts| &posts[row]));
                Input { matrix, is_final: false }
            }
        }
    }
}
