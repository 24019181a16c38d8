//! The nodes of all parents, and the second step: their world matrices, from the top down.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use dotwork_ecs::{Entity, Lookup, World};
use dotwork_jobs::{JobCell, JobHandle, JobList};
use dotwork_math::{Affine3, simd};

use super::Update;
use super::chunks::ChunkState;
use super::matrix::SimdAffine;
use crate::Children;

/// Stands for an index where there is none.
pub(super) const NONE: u32 = u32::MAX;

/// The nodes, in batches of whole trees. One thread takes all of a batch.
#[derive(Default)]
pub(super) struct Forest {
    /// By the index of an entity's handle.
    pub node_of: JobList<NodeIndex>,
    /// One for each batch. The first step reaches them from many threads.
    pub inputs: JobList<Mutex<Inputs>>,
    pub batches: JobList<Batch>,
    /// By slot.
    pub chunks: JobList<ChunkState>,
    /// How many nodes this update has moved.
    pub moved_count: JobCell<AtomicUsize>,
    pub node_count: usize,
    /// Batches that may have room for another tree.
    pub open: Vec<u32>,
}

/// One node of one batch.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct NodeIndex {
    pub batch: u32,
    pub node: u32,
}

impl NodeIndex {
    pub const NONE: Self = Self { batch: NONE, node: NONE };

    #[inline(always)]
    pub fn of(entity: Entity, node_of: &[Self]) -> Self {
        node_of.get(entity.index() as usize).copied().unwrap_or(Self::NONE)
    }

    #[inline(always)]
    pub fn matrix(self, batches: &[Batch]) -> Option<&SimdAffine> {
        batches.get(self.batch as usize)?.matrices.get(self.node as usize)
    }

    #[inline(always)]
    pub fn has_moved(self, batches: &[Batch]) -> bool {
        batches.get(self.batch as usize).is_some_and(|batch| batch.moved[self.node as usize])
    }
}

/// Each list has an element for each node. A node comes after that of its parent.
#[derive(Default)]
pub(super) struct Batch {
    /// Null for a *hole*: a node that is no longer used.
    pub entities: Vec<Entity>,
    /// An earlier node of the batch, or `NONE`.
    pub parents: Vec<u32>,
    pub matrices: Vec<SimdAffine>,
    /// Which matrices the latest update changed. None of them comes before `first_moved`.
    pub moved: Vec<bool>,
    pub first_moved: Option<usize>,
    pub holes: usize,
    /// Whether it is in [`Forest::open`].
    pub is_open: bool,
}

/// What the nodes of a batch contribute.
#[derive(Default)]
pub(super) struct Inputs {
    pub inputs: Vec<Input>,
    pub states: Vec<InputState>,
    /// No input before this one has changed.
    pub first_changed: Option<usize>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Input {
    pub matrix: Affine3,
    /// Whether it is a world matrix already, and so does not depend on the entity's own parent.
    pub is_final: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum InputState {
    Same,
    Changed,
    /// The node has no matrix yet to compare with.
    New,
}

impl Inputs {
    #[inline(always)]
    pub fn note_change(&mut self, node: usize, state: InputState) {
        self.states[node] = self.states[node].max(state);
        self.first_changed = Some(self.first_changed.map_or(node, |first| first.min(node)));
    }
}

/// Whether so many nodes have moved that testing the parent of each row is quicker than marking the
/// children of each node.
pub(super) fn have_most_moved(moved_count: &AtomicUsize, node_count: usize) -> bool {
    moved_count.load(Relaxed) > node_count / 4 + 64
}

/// Returns the job that marks rows for the last step. Both only read the list of chunks, so nothing
/// else orders the two.
#[simd]
pub(super) fn schedule(world: &mut World, forest: &mut Forest, update: Update) -> JobHandle {
    let Forest { inputs, batches, chunks, moved_count, .. } = forest;
    let (pool, node_count) = (world.pool().clone(), forest.node_count);
    let job = pool.job().label("place parents");
    let job = job.with((batches.each_mut(), inputs.each_mut(), moved_count.read())).all_indices();
    job.batch(1).schedule_parallel(|_, (batch, inputs, moved_count)| {
        let moved = batch.place(inputs.get_mut().unwrap_or_else(PoisonError::into_inner));
        if moved > 0 {
            moved_count.fetch_add(moved, Relaxed);
        }
    });

    if update.is_new {
        return JobHandle::default();
    }
    let children = world.lookup::<&Children>();
    let job = pool.job().label("find moved children");
    let job = job.with((batches.each(), chunks.read(), moved_count.read(), children.read()));
    job.all_indices().schedule_parallel(move |_, (batch, chunks, moved_count, children)| {
        if batch.first_moved.is_some() && !have_most_moved(moved_count, node_count) {
            batch.mark_moved(chunks, &children);
        }
    })
}

impl Batch {
    /// Computes the matrices that are out of date, and returns how many of them differ.
    #[inline(always)]
    fn place(&mut self, inputs: &mut Inputs) -> usize {
        self.forget_moves();
        let Some(first) = inputs.first_changed.take() else { return 0 };
        let len = self.parents.len();
        let (matrices, moved) = (&mut self.matrices[..len], &mut self.moved[..len]);
        let (states, inputs) = (&mut inputs.states[..len], &inputs.inputs[..len]);
        let (parents, mut count) = (&self.parents[..len], 0);
        for at in first..len {
            let parent = parents[at] as usize;
            if states[at] == InputState::Same && moved.get(parent) != Some(&true) {
                continue;
            }
            let matrix = match matrices.get(parent) {
                Some(above) if !inputs[at].is_final => above.times(&inputs[at].matrix),
                _ => SimdAffine::new(&inputs[at].matrix),
            };
            moved[at] = states[at] == InputState::New || !matrix.has_same_bits(&matrices[at]);
            count += usize::from(moved[at]);
            (matrices[at], states[at]) = (matrix, InputState::Same);
        }
        self.first_moved = (count > 0).then_some(first);
        count
    }

    #[inline(always)]
    pub fn forget_moves(&mut self) {
        if let Some(first) = self.first_moved.take() {
            self.moved[first..].fill(false);
        }
    }

    /// Marks the row of each node that has moved, and the rows of its children.
    fn mark_moved(&self, chunks: &[ChunkState], children: &Lookup<&Children>) {
        let nodes = self.entities.iter().zip(&self.moved).skip(self.first_moved.unwrap_or(0));
        for (&parent, _) in nodes.filter(|node| *node.1) {
            let rows = [parent].into_iter().chain(children.sources(parent));
            for at in rows.filter_map(|entity| children.locate(entity)) {
                chunks.get(at.slot()).into_iter().for_each(|chunk| chunk.outputs.mark(at.row()));
            }
        }
    }
}
