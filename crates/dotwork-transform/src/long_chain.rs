//! Remembering the world matrices along one long chain of parents, so that a chain which is built
//! link by link is not walked from its root for each one.

use std::collections::HashMap;

use dotwork_ecs::{ChunkRef, Entity, World};
use dotwork_math::Affine3;

use crate::HierarchyError;
use crate::ancestry::{follow, matrix_under, parent_of};

/// It is a left-out resource, and only saves work.
#[derive(Default)]
pub(crate) struct LongChain {
    /// From the root down, each with its world matrix.
    chain: Vec<(Entity, Affine3)>,
    /// The position of each entity in `chain`. The map is never iterated.
    depths: HashMap<Entity, usize>,
    /// The chunks of those entities, in the order that the chain reaches them.
    chunks: Vec<SeenChunk>,
}

struct SeenChunk {
    /// That of the highest entity of the chain in it.
    depth: usize,
    slot: usize,
    stamp: u64,
}

impl LongChain {
    /// The world matrix of a living entity.
    pub fn matrix(&mut self, world: &mut World, entity: Entity) -> Result<Affine3, HierarchyError> {
        let has_changed = |seen: &&SeenChunk| {
            !world.chunk_of(self.chain[seen.depth].0).is_ok_and(|now| stamp_of(now) == seen.stamp)
        };
        if let Some(depth) = self.chunks.iter().find(has_changed).map(|seen| seen.depth) {
            self.truncate(depth);
        }
        let is_known = |entity| self.depths.contains_key(&entity);
        let mut unknown =
            follow(entity, |child| parent_of(world, child).filter(|_| !is_known(child)))?;
        let known = unknown.pop_if(|top| is_known(*top)).map(|top| self.depths[&top]);
        if let (Some(depth), true) = (known, unknown.is_empty()) {
            return Ok(self.chain[depth].1);
        }
        self.truncate(known.map_or(0, |depth| depth + 1));
        for lower in unknown.into_iter().rev() {
            let (depth, chunk) = (self.chain.len(), world.chunk_of(lower)?);
            if !self.chunks.iter().rev().any(|seen| seen.slot == chunk.slot()) {
                self.chunks.push(SeenChunk { depth, slot: chunk.slot(), stamp: stamp_of(chunk) });
            }
            let above = self.chain.last().map(|above| above.1);
            self.chain.push((lower, matrix_under(world, above, lower)));
            self.depths.insert(lower, depth);
        }
        Ok(self.chain[self.chain.len() - 1].1)
    }

    fn truncate(&mut self, len: usize) {
        self.chain.drain(len..).for_each(|(entity, _)| _ = self.depths.remove(&entity));
        self.chunks.truncate(self.chunks.partition_point(|seen| seen.depth < len));
    }
}

/// A number that changes with anything in the chunk. Any type may be one that takes a matrix over.
fn stamp_of(chunk: ChunkRef) -> u64 {
    chunk.types().filter_map(|of| chunk.write_stamp(of)).fold(chunk.row_stamp(), u64::max)
}
