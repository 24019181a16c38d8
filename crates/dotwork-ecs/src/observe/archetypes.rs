//! Archetypes, with their entities by number.

use std::fmt;
use std::ops::Range;

use dotwork_describe::Entity;

use crate::component::{ComponentType, Info};
use crate::error::Error;
use crate::storage::{Archetype, ArchetypeId, Chunk};
use crate::util::{sort_by, sort_by_key};
use crate::world::{ChunkRef, World};

/// Names one archetype of one world for as long as that lives. It may differ between two runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ArchetypeKey(pub(crate) ArchetypeId);

/// All entities of a world that have one set of types.
#[derive(Clone, Copy)]
pub struct ArchetypeRef<'w> {
    world: &'w World,
    id: ArchetypeId,
}

impl<'w> ArchetypeRef<'w> {
    /// Finds it again with [`World::archetype`].
    pub fn key(self) -> ArchetypeKey {
        ArchetypeKey(self.id)
    }

    /// Its types, by name.
    pub fn types(self) -> impl Iterator<Item = ComponentType> + Clone + 'w {
        self.inner().types.iter().copied().filter(|info| !info.is_hidden()).map(Info::public)
    }

    /// Whether it has this type.
    pub fn has(self, component: ComponentType) -> bool {
        self.inner().has(component.0)
    }

    /// Whether its entities were destroyed, and only their cleanup components remain.
    pub fn is_remnant(self) -> bool {
        self.inner().is_remnant
    }

    /// How many entities it has.
    pub fn entity_count(self) -> usize {
        self.world.storage().population(self.id)
    }

    /// How many entities its chunks have memory for just now.
    pub fn allocated_rows(self) -> usize {
        self.inner().allocated
    }

    /// The most entities that one of its chunks holds.
    pub fn rows_per_chunk(self) -> usize {
        self.inner().rows
    }

    /// How many chunks it has.
    pub fn chunk_count(self) -> usize {
        self.inner().chunks.len()
    }

    /// The chunk at this place in its order.
    pub fn chunk(self, index: usize) -> Option<ChunkRef<'w>> {
        let chunk = self.world.storage().chunk(*self.inner().chunks.get(index)?);
        Some(ChunkRef { world: self.world, chunk })
    }

    /// The entities with these numbers, in the order that queries visit them.
    pub fn entities(self, range: Range<usize>) -> impl Iterator<Item = Entity> + 'w {
        let (position, first) = self.find(range.start);
        let entities = self.chunks_from(position).flat_map(Chunk::entities).copied();
        entities.skip(range.start - first).take(range.len())
    }

    /// The number that [`entities`](Self::entities) gives an entity, if it is of this archetype.
    pub fn number_of(self, entity: Entity) -> Option<usize> {
        let (chunk, row) = self.world.storage().find(entity)?;
        let (position, rows) = (chunk.position as usize, self.inner().rows);
        if chunk.archetype != self.id {
            return None;
        }
        let before = match self.gaps(position) {
            Some(gaps) => {
                let earlier = gaps.iter().filter(|gap| gap.0 < position);
                position * rows - earlier.map(|gap| gap.1).sum::<usize>()
            }
            None => self.chunks_from(0).take(position).map(Chunk::len).sum(),
        };
        Some(before + row)
    }

    /// The position of a chunk at or shortly before the entity with this number, and the number of
    /// that chunk's first entity.
    fn find(self, number: usize) -> (usize, usize) {
        let rows = self.inner().rows;
        if number >= self.entity_count() {
            return (self.chunk_count(), number);
        }
        let Some(mut gaps) = self.gaps(number / rows) else {
            let (mut position, mut first) = (0, 0);
            for chunk in self.chunks_from(0) {
                if first + chunk.len() > number {
                    break;
                }
                (position, first) = (position + 1, first + chunk.len());
            }
            return (position, first);
        };
        sort_by(&mut gaps, Ord::cmp);
        let mut missing = 0;
        for (position, gap) in gaps {
            if (position + 1) * rows - missing - gap > number {
                break;
            }
            missing += gap;
        }
        let position = (number + missing) / rows;
        (position, position * rows - missing)
    }

    /// The position and the number of free rows of each chunk that is not full, unless there are
    /// over `most` of those. There are usually few, and the full chunks can then be counted without
    /// visiting them.
    fn gaps(self, most: usize) -> Option<Vec<(usize, usize)>> {
        let open = self.inner().open_chunks().take(most + 1);
        let open = open.map(|id| self.world.storage().chunk(id));
        let gaps = open.map(|chunk| (chunk.position as usize, self.inner().rows - chunk.len()));
        Some(gaps.collect::<Vec<_>>()).filter(|gaps| gaps.len() <= most)
    }

    fn chunks_from(self, position: usize) -> impl Iterator<Item = &'w Chunk> {
        self.inner().chunks[position..].iter().map(move |&id| self.world.storage().chunk(id))
    }

    fn inner(self) -> &'w Archetype {
        self.world.storage().archetype(self.id)
    }
}

impl fmt::Debug for ArchetypeRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Archetype({} of {:?})", self.entity_count(), self.inner().types)
    }
}

impl World {
    /// The archetypes that have entities, in the order that queries visit them.
    pub fn archetypes(&self) -> Vec<ArchetypeRef<'_>> {
        let all = (0..self.storage().archetypes.len() as u32).map(ArchetypeId);
        let all = all.map(|id| ArchetypeRef { world: self, id });
        let mut occupied: Vec<_> = all.filter(|found| found.entity_count() > 0).collect();
        sort_by_key(&mut occupied, |found| &found.inner().types);
        occupied
    }

    /// The archetype with this key, even if it is empty by now.
    pub fn archetype(&self, key: ArchetypeKey) -> Option<ArchetypeRef<'_>> {
        self.storage().archetypes.get(key.0.0 as usize)?;
        Some(ArchetypeRef { world: self, id: key.0 })
    }

    /// The archetype of an entity.
    pub fn archetype_of(&self, entity: Entity) -> Result<ArchetypeRef<'_>, Error> {
        self.chunk_of(entity).map(|found| ArchetypeRef { world: self, id: found.chunk.archetype })
    }
}
