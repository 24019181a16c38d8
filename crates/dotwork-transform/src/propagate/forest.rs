//! The second step: the world matrix of each parent, from the top down.

use dotwork_ecs::World;
use dotwork_math::simd;

use super::matrix::Wide;
use super::sources::Source;
use super::{Plan, Update};

/// Stands for an index where there is none.
pub(super) const NONE: u32 = u32::MAX;

/// The parents of some whole trees, each after its own parent. One thread takes all of them.
#[derive(Default)]
pub(super) struct Batch {
    pub nodes: Vec<Node>,
    /// The distinct sources of the nodes.
    pub sources: Vec<u32>,
    /// The world matrix of each node.
    pub matrices: Vec<Wide>,
    /// Which matrices this update changed. It is out of date unless `has_moved`.
    pub moved: Vec<bool>,
    pub has_moved: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub source: u32,
    pub row: u32,
    /// An earlier node of the batch, or `NONE`.
    pub parent: u32,
}

#[simd]
pub(super) fn schedule(world: &World, plan: &mut Plan, update: Update) {
    let job = world.pool().job().label("place parents");
    let job = job.with((plan.batches.each_mut(), plan.sources.read())).all_indices().batch(1);
    job.schedule_parallel(move |_, (batch, sources)| batch.place(sources, update.is_new));
}

impl Batch {
    #[inline(always)]
    fn place(&mut self, sources: &[Source], is_new: bool) {
        self.has_moved = false;
        if !self.sources.iter().any(|&source| sources[source as usize].has_changed) {
            return;
        }
        let (matrices, moved) = (&mut self.matrices[..], &mut self.moved[..]);
        for (at, node) in self.nodes.iter().enumerate() {
            let (source, parent) = (&sources[node.source as usize], node.parent as usize);
            if !source.has_changed && moved.get(parent) != Some(&true) {
                moved[at] = false;
                continue;
            }
            let input = &source.inputs[node.row as usize];
            let matrix = match matrices.get(parent) {
                Some(above) if !input.is_final => above.times(&input.matrix),
                _ => Wide::new(&input.matrix),
            };
            moved[at] = is_new || !matrix.has_same_bits(&matrices[at]);
            matrices[at] = matrix;
        }
        self.has_moved = moved.contains(&true);
    }
}
