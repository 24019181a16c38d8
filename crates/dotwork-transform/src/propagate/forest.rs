//! The second step: the world matrix of each parent, from the top down.

use dotwork_ecs::World;
use dotwork_math::simd;

use super::matrix::SimdAffine;
use super::parents::ParentChunk;
use super::{JobArrays, Update};

/// Stands for an index where there is none.
pub(super) const NONE: u32 = u32::MAX;

/// The parents of some whole trees, each after its own parent. One thread takes all of them.
#[derive(Default)]
pub(super) struct Batch {
    pub nodes: Vec<Node>,
    /// The distinct parent chunks that the nodes are in.
    pub parent_chunks: Vec<u32>,
    /// The world matrix of each node.
    pub matrices: Vec<SimdAffine>,
    /// Which matrices this update changed. It is out of date unless `has_moved`.
    pub moved: Vec<bool>,
    pub has_moved: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub parent_chunk: u32,
    pub row: u32,
    /// An earlier node of the batch, or `NONE`.
    pub parent: u32,
}

#[simd]
pub(super) fn schedule(world: &World, arrays: &mut JobArrays, update: Update) {
    let job = world.pool().job().label("place parents");
    let job =
        job.with((arrays.batches.each_mut(), arrays.parent_chunks.read())).all_indices().batch(1);
    job.schedule_parallel(move |_, (batch, chunks)| batch.place(chunks, update.is_new));
}

impl Batch {
    #[inline(always)]
    fn place(&mut self, chunks: &[ParentChunk], is_new: bool) {
        self.has_moved = false;
        if !self.parent_chunks.iter().any(|&chunk| chunks[chunk as usize].has_changed) {
            return;
        }
        let (matrices, moved) = (&mut self.matrices[..], &mut self.moved[..]);
        for (at, node) in self.nodes.iter().enumerate() {
            let (chunk, parent) = (&chunks[node.parent_chunk as usize], node.parent as usize);
            if !chunk.has_changed && moved.get(parent) != Some(&true) {
                moved[at] = false;
                continue;
            }
            let input = &chunk.inputs[node.row as usize];
            let matrix = match matrices.get(parent) {
                Some(above) if !input.is_final => above.times(&input.matrix),
                _ => SimdAffine::new(&input.matrix),
            };
            moved[at] = is_new || !matrix.has_same_bits(&matrices[at]);
            matrices[at] = matrix;
        }
        self.has_moved = moved.contains(&true);
    }
}
