//! Moving whole chunks from one world to another.

use std::panic::{self, AssertUnwindSafe};

use dotwork_describe::Entity;

use super::Storage;
use super::chunk::{ChunkId, Column};
use super::shared::SharedKey;
use crate::component::EntityMapper;
use crate::util::keep_first;

/// The new handle of each entity that was moved or copied to another world.
#[derive(Clone, Debug, Default)]
pub struct EntityMap {
    pairs: Vec<(Entity, Entity)>,
    /// For each old index, its place in `pairs`.
    by_index: Vec<u32>,
}

impl EntityMap {
    /// What `old` became, if it was among the entities.
    #[inline]
    pub fn get(&self, old: Entity) -> Option<Entity> {
        let &(listed, new) = self.pairs.get(*self.by_index.get(old.index() as usize)? as usize)?;
        (listed == old).then_some(new)
    }

    /// Each old handle with its new one, in the order that the entities arrived.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Entity, Entity)> + '_ {
        self.pairs.iter().copied()
    }
}

impl Storage {
    /// Pairs each of `old` with the handle that it gets if they are created next, in order.
    pub(super) fn predict_handles(&mut self, old: impl Iterator<Item = Entity>) -> EntityMap {
        let pairs: Vec<_> = old.zip(self.entities.all_upcoming()).collect();
        self.entities.reserve(pairs.len());
        let indices = pairs.iter().map(|(old, _)| old.index() as usize + 1).max().unwrap_or(0);
        let mut by_index = vec![u32::MAX; indices];
        for (at, (old, _)) in pairs.iter().enumerate() {
            by_index[old.index() as usize] = at as u32;
        }
        EntityMap { pairs, by_index }
    }

    /// Takes the distinct `chunks` from another world, memory and all.
    pub fn move_chunks_from(&mut self, from: &mut Storage, chunks: &[ChunkId]) -> EntityMap {
        let old = chunks.iter().flat_map(|&id| from.chunk(id).entities());
        let map = self.predict_handles(old.copied());
        self.check_room_for_chunks(chunks.len(), map.pairs.len());
        let mut rewrite = |entity| map.get(entity).unwrap_or(Entity::NULL);
        let mut import = |value: &_| self.shared.import(value, &mut rewrite, &mut self.drop_queue);
        let keys: Vec<SharedKey> = (chunks.iter())
            .map(|&id| from.chunk(id).shared_key().iter().map(|value| import(value)).collect())
            .collect();
        let archetype_here = |&id: &ChunkId| {
            let types = from.chunk(id).columns.iter().map(|column| column.info);
            self.archetype_of(types).expect("it was valid there")
        };
        let archetypes: Vec<_> = chunks.iter().map(archetype_here).collect();
        from.note_chunk_ends(chunks);

        // No user code runs in this loop.
        let mut arrived = Vec::with_capacity(chunks.len());
        for ((&id, key), archetype) in chunks.iter().zip(keys).zip(archetypes) {
            from.unlist(id);
            let mut chunk = from.take_chunk(id);
            chunk.entities().iter().for_each(|&entity| from.entities.destroy(entity));

            chunk.archetype = archetype;
            chunk.column_of = self.archetype(chunk.archetype).column_of.clone();
            let shared = chunk.columns.iter_mut().filter(|column| column.shared.is_some());
            shared.zip(key).for_each(|(column, value)| *column = Column::of_shared(value));
            arrived.push(self.adopt_chunk(chunk));
        }

        self.rewrite_handles(&arrived, &mut rewrite);
        map
    }

    /// Rewrites the handles in these chunks. If one value panics, the others are still rewritten,
    /// so that none keeps a handle of the other world.
    #[expect(unsafe_code, reason = "rewrites references in raw columns")]
    fn rewrite_handles(&mut self, chunks: &[ChunkId], map: &mut EntityMapper<'_>) {
        let mut first_panic = None;
        for chunk in chunks.iter().map(|&id| self.chunk(id)) {
            for column in chunk.columns.iter().filter(|column| column.info.has_entities) {
                let mut rows = 0..column.owned(chunk.len());
                let mut rewrite_rest = || {
                    for row in &mut rows {
                        // SAFETY: the column owns this value, and `&mut self` excludes other access.
                        unsafe { column.map_entities(row..row + 1, map) };
                    }
                };
                while let Err(payload) = panic::catch_unwind(AssertUnwindSafe(&mut rewrite_rest)) {
                    keep_first(&mut first_panic, payload);
                }
            }
        }
        if let Some(payload) = first_panic {
            panic::resume_unwind(payload);
        }
    }
}
