//! Places, which stand for entity handles in a file: a group, and a number within it.

use dotwork_ecs::{ChunkRef, Entity, World};
use dotwork_jobs::Pool;

/// A world for entities on their way from a file. It takes no threads, which belong to the frame.
pub(crate) fn private_world() -> World {
    World::with_pool(Pool::new(1))
}

/// The place of entity `number` of `group`, in the form of a handle. It is never null.
pub(crate) fn place(group: usize, number: u32) -> Entity {
    Entity::from_parts(number, group as u32 + 1)
}

/// The group and number that a place stands for, unless it is null.
pub(crate) fn place_of(place: Entity) -> Option<(usize, u32)> {
    Some((place.generation().checked_sub(1)? as usize, place.index()))
}

/// The place of each of a world's entities, numbered in the order that their chunks are added.
#[derive(Default)]
pub(crate) struct Numbering {
    /// By index: the entity's generation and its place.
    places: Vec<(u32, Entity)>,
    counts: Vec<u32>,
}

impl Numbering {
    pub fn add(&mut self, group: usize, chunk: ChunkRef) {
        self.counts.resize(self.counts.len().max(group + 1), 0);
        for entity in chunk.entities() {
            let index = entity.index() as usize;
            self.places.resize(self.places.len().max(index + 1), (0, Entity::NULL));
            self.places[index] = (entity.generation(), place(group, self.counts[group]));
            self.counts[group] += 1;
        }
    }

    /// The entity's place, or null if it has none.
    pub fn get(&self, entity: Entity) -> Entity {
        match self.places.get(entity.index() as usize) {
            Some(&(generation, place)) if generation == entity.generation() => place,
            _ => Entity::NULL,
        }
    }
}
