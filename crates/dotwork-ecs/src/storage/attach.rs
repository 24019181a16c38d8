//! Adding and removing whole chunks. The only work for each entity is in the entity table.

use std::mem;

use dotwork_describe::Entity;

use super::Storage;
use super::archetype::ArchetypeId;
use super::chunk::{Chunk, ChunkId, Column};
use super::entities::Location;
use super::loose_chunks::{LooseChunk, Replaced, remap};

/// The handles of entities that arrived together, by their number in the order of arrival.
#[derive(Clone, Debug, Default)]
pub struct Arrivals {
    reused: Vec<Entity>,
    /// The index of the first entity after those. The rest follow it.
    first_fresh: u32,
    count: u32,
}

impl Arrivals {
    /// The entity that arrived as this number, counting from 0.
    #[inline]
    pub fn get(&self, number: u32) -> Option<Entity> {
        match number.checked_sub(self.reused.len() as u32) {
            None => Some(self.reused[number as usize]),
            Some(at) => (number < self.count).then(|| Entity::from_parts(self.first_fresh + at, 1)),
        }
    }

    /// All of them, in order.
    pub fn iter(&self) -> impl Iterator<Item = Entity> + '_ {
        (0..self.count).filter_map(|number| self.get(number))
    }
}

impl Storage {
    /// Gives handles to the chunks' entities, and adds the chunks. All of the user's code runs
    /// first.
    #[expect(unsafe_code, reason = "writes handles into raw columns")]
    pub fn attach(
        &mut self,
        mut chunks: Vec<LooseChunk>,
        mut resolve: impl FnMut(Entity, &Arrivals) -> Entity,
    ) -> Arrivals {
        let count = chunks.iter().map(LooseChunk::rows).sum();
        self.check_room_for_chunks(chunks.len(), count);
        self.entities.reserve(count);
        let arrivals = Arrivals {
            reused: self.entities.free_list().take(count).collect(),
            first_fresh: self.entities.slot_count() as u32,
            count: count as u32,
        };

        let (map, mut imported) = (&mut |entity| resolve(entity, &arrivals), Replaced::default());
        for chunk in &mut chunks {
            for column in &mut chunk.columns {
                if let Some(old) = &column.shared {
                    let import = || self.shared.import(old, map, &mut self.drop_queue);
                    *column = Column::of_shared(
                        imported.entry(old.clone()).or_insert_with(import).clone(),
                    );
                } else {
                    // SAFETY: the chunk owns its values, and this function owns the chunk.
                    unsafe { remap(column, chunk.len as usize, map, &mut imported) }
                }
            }
        }

        let (mut archetype, mut archetypes) =
            (ArchetypeId::EMPTY, Vec::with_capacity(chunks.len()));
        for loose in &chunks {
            let types = loose.columns.iter().map(|column| column.info);
            if !types.clone().eq(self.archetype(archetype).types.iter().copied()) {
                archetype = self.archetype_of(types).expect("a loose chunk's types are valid");
            }
            archetypes.push(archetype);
        }

        self.chunks.reserve(chunks.len().saturating_sub(self.vacant_chunks.len()));
        for (mut loose, archetype) in chunks.into_iter().zip(archetypes) {
            let mut chunk = Chunk {
                len: loose.len,
                capacity: loose.capacity,
                archetype,
                column_of: self.archetype(archetype).column_of.clone(),
                columns: mem::take(&mut loose.columns),
                ..Chunk::vacant()
            };
            mem::swap(&mut chunk.handles, &mut loose.handles);
            self.adopt_chunk(chunk);
        }
        arrivals
    }

    /// Adds a whole chunk from outside the world. Its entities get the next handles.
    #[expect(unsafe_code, reason = "writes handles into raw columns")]
    pub(super) fn adopt_chunk(&mut self, mut chunk: Chunk) -> ChunkId {
        for column in &mut chunk.columns {
            // Its rows may have versions of another world.
            column.tracked = None;
            column.stamp(self.now);
        }
        let (handles, len) = (chunk.handles(), chunk.len());
        let id = self.store_chunk(chunk);
        self.entities.create_run(Location::new(id, 0), len, |row, entity| {
            // SAFETY: every chunk's `handles` has memory for at least `len` rows, and `create_run`
            // gives only rows below `len`.
            unsafe { handles.add(row).write(entity) }
        });
        self.list(id);
        self.note_arrival(id);
        id
    }

    /// Takes a chunk out with its values. Its entities cease to exist.
    pub fn detach(&mut self, id: ChunkId) -> LooseChunk {
        self.note_chunk_ends(&[id]);
        self.unlist(id);
        let chunk = self.take_chunk(id);
        chunk.entities().iter().for_each(|&entity| self.entities.destroy(entity));
        let Chunk { len, capacity, handles, columns, .. } = chunk;
        LooseChunk { len, capacity, handles, columns }
    }
}
