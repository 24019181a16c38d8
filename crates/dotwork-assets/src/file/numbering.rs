//! Stored handles, which stand for entities in a file: a group, and a number within it.

use dotwork_ecs::{ChunkRef, Entity, World};
use dotwork_jobs::Pool;

/// A world for entities on their way from a file. It has no threads, so it leaves them to the frame.
pub(crate) fn private_world() -> World {
    World::with_pool(Pool::new(1))
}

/// The stored handle of entity `number` of `group`. It is never null.
pub(crate) fn stored_handle(group: usize, number: u32) -> Entity {
    Entity::from_parts(number, group as u32 + 1)
}

/// The group and number that a stored handle stands for, unless it is null.
pub(crate) fn group_and_number(stored: Entity) -> Option<(usize, u32)> {
    Some((stored.generation().checked_sub(1)? as usize, stored.index()))
}

/// The stored handle of each of a world's entities, numbered in the order that their chunks are added.
#[derive(Default)]
pub(crate) struct Numbering {
    /// By index: the entity's generation and its stored handle.
    handles: Vec<(u32, Entity)>,
    counts: Vec<u32>,
}

impl Numbering {
    pub fn add(&mut self, group: usize, chunk: ChunkRef) {
        self.counts.resize(self.counts.len().max(group + 1), 0);
        for entity in chunk.entities() {
            let index = entity.index() as usize;
            self.handles.resize(self.handles.len().max(index + 1), (0, Entity::NULL));
            self.handles[index] = (entity.generation(), stored_handle(group, self.counts[group]));
            self.counts[group] += 1;
        }
    }

    /// The entity's stored handle, or null if it has none.
    pub fn get(&self, entity: Entity) -> Entity {
        match self.handles.get(entity.index() as usize) {
            Some(&(generation, stored)) if generation == entity.generation() => stored,
            _ => Entity::NULL,
        }
    }
}
