//! The table that says where each entity is, and hands out handles.

pub(super) mod saved;

use dotwork_describe::Entity;

use super::chunk::ChunkId;
use super::limits::{NO_MEMORY, TOO_MANY_ENTITIES, no_room};
use super::pages::{prefer_huge_pages, prefetch_line};
use super::stamps::UNSTAMPED;
use crate::component::{CHUNK_ROWS, MAX_ENTITIES};

/// Stands for the copy of an entity that was destroyed before the command to copy it played. It
/// counts as destroyed itself. No entity has the generation 0.
pub(crate) const NEVER_CREATED: Entity = Entity::from_parts(MAX_ENTITIES - 1, 0);
/// The most entity indices. This limit and `MAX_CHUNKS` are lowered in the crate's unit tests, so
/// that those can reach them.
pub(super) const MAX_SLOTS: usize = if cfg!(test) { 20_000 } else { MAX_ENTITIES as usize };
/// A location has 23 bits for its chunk.
pub(crate) const MAX_CHUNKS: usize = if cfg!(test) { 1_000 } else { 1 << (32 - ROW_BITS) };

const ROW_BITS: u32 = CHUNK_ROWS.ilog2();
/// Set in the generation of a free slot. No handle has it.
const FREE: u32 = !Entity::MAX_GENERATION;
const END_OF_LIST: u32 = u32::MAX;
/// How many slots share a write stamp.
const PAGE: usize = 512;

/// The chunk and the row of an entity, for a cache that goes by those. A structural change may move
/// any entity, and the slots may differ between two runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location(u32);

impl Location {
    #[inline]
    pub(crate) fn new(chunk: ChunkId, row: usize) -> Self {
        Self(chunk.0 << ROW_BITS | row as u32)
    }

    #[inline]
    pub(crate) fn chunk(self) -> ChunkId {
        ChunkId(self.0 >> ROW_BITS)
    }

    /// The [slot](crate::ChunkRef::slot) of the chunk.
    #[inline]
    pub fn slot(self) -> usize {
        self.chunk().0 as usize
    }

    /// The index of the entity in the chunk's columns.
    #[inline]
    pub fn row(self) -> usize {
        self.0 as usize % CHUNK_ROWS
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(C, align(8))]
struct EntitySlot {
    generation: u32,
    /// A live entity's location, or else the index of the next free slot.
    link: u32,
}

/// The table, borrowed in a form that a loop can keep in registers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Locations<'a>(&'a [EntitySlot]);

impl Locations<'_> {
    #[inline(always)]
    #[expect(unsafe_code, reason = "loads both fields at once")]
    pub fn get(self, entity: Entity) -> Option<Location> {
        let slot = self.0.get(entity.index() as usize)?;
        // One load, and not two, lets the CPU have more lookups in flight while it waits for memory.
        // SAFETY: a slot is eight bytes with no padding, aligned as a `u64`.
        let bits = unsafe { std::ptr::from_ref(slot).cast::<u64>().read() }.to_le();
        (bits as u32 == entity.generation()).then_some(Location((bits >> 32) as u32))
    }

    /// Starts to load what `get` will need.
    #[inline(always)]
    pub fn prefetch(self, entity: Entity) {
        prefetch_line(self.0.as_ptr().wrapping_add(entity.index() as usize));
    }
}

#[derive(Debug)]
pub(crate) struct Entities {
    slots: Vec<EntitySlot>,
    first_free: u32,
    live: usize,
    /// The write stamp of each page that a snapshot has seen.
    stamps: Vec<u64>,
}

impl Default for Entities {
    fn default() -> Self {
        Self { slots: Vec::new(), first_free: END_OF_LIST, live: 0, stamps: Vec::new() }
    }
}

impl Entities {
    pub fn len(&self) -> usize {
        self.live
    }

    #[inline(always)]
    pub fn locate(&self, entity: Entity) -> Option<Location> {
        self.locations().get(entity)
    }

    #[inline(always)]
    pub fn locations(&self) -> Locations<'_> {
        Locations(&self.slots)
    }

    #[inline(always)]
    fn touch(&mut self, index: u32) {
        if let Some(stamp) = self.stamps.get_mut(index as usize / PAGE) {
            *stamp = UNSTAMPED;
        }
    }

    /// Makes sure that `count` more entities can be created without a panic.
    #[inline]
    pub fn reserve(&mut self, count: usize) {
        self.try_reserve(count).unwrap_or_else(|reason| no_room(count, reason));
    }

    #[inline]
    pub fn try_reserve(&mut self, count: usize) -> Result<(), &'static str> {
        if count <= MAX_SLOTS - self.slots.len() && self.live + count <= self.slots.capacity() {
            return Ok(());
        }
        self.make_room(count)
    }

    /// Whether there are that many indices left, fresh or free.
    #[inline]
    pub fn can_create(&self, count: usize) -> bool {
        let reused = count.saturating_sub(MAX_SLOTS - self.slots.len());
        reused <= self.slots.len() - self.live && self.free_list().take(reused).count() == reused
    }

    #[cold]
    fn make_room(&mut self, count: usize) -> Result<(), &'static str> {
        if !self.can_create(count) {
            return Err(TOO_MANY_ENTITIES);
        }
        let slots = self.live + count;
        if slots > self.slots.capacity() {
            self.slots.try_reserve(slots - self.slots.len()).or(Err(NO_MEMORY))?;
            self.grow(slots);
        }
        Ok(())
    }

    #[cold]
    fn grow(&mut self, slots: usize) {
        self.slots.reserve(slots - self.slots.len());
        let bytes = self.slots.capacity() * size_of::<EntitySlot>();
        prefer_huge_pages(self.slots.as_ptr().cast(), bytes);
    }

    /// The handle that `create` will give next.
    #[inline]
    pub fn upcoming(&self) -> Entity {
        match self.slots.get(self.first_free as usize) {
            Some(slot) => Entity::from_parts(self.first_free, slot.generation),
            None => Entity::from_parts(self.slots.len() as u32, 1),
        }
    }

    /// Call `reserve` first.
    #[inline]
    pub fn create(&mut self, at: Location) -> Entity {
        let entity = self.upcoming();
        let slot = EntitySlot { generation: entity.generation(), link: at.0 };
        match self.slots.get_mut(self.first_free as usize) {
            Some(free) => self.first_free = std::mem::replace(free, slot).link,
            None => self.slots.push(slot),
        }
        self.touch(entity.index());
        self.live += 1;
        entity
    }

    /// Creates `count` entities in the rows from `first` on, and passes each to `out` with its
    /// offset.
    #[inline]
    pub fn create_run(
        &mut self,
        first: Location,
        count: usize,
        mut out: impl FnMut(usize, Entity),
    ) {
        let mut reused = 0;
        while reused < count && self.first_free != END_OF_LIST {
            out(reused, self.create(Location(first.0 + reused as u32)));
            reused += 1;
        }
        // Two plain loops, which vectorise.
        let base = self.slots.len();
        let rows = first.0 + reused as u32;
        let fresh = count - reused;
        self.touch(base as u32);
        self.slots
            .extend((0..fresh as u32).map(|at| EntitySlot { generation: 1, link: rows + at }));
        for at in 0..fresh {
            out(reused + at, Entity::from_parts((base + at) as u32, 1));
        }
        self.live += fresh;
    }

    #[inline]
    pub fn relocate(&mut self, entity: Entity, to: Location) {
        self.slots[entity.index() as usize].link = to.0;
        self.touch(entity.index());
    }

    /// Frees the slot of a live entity, or retires it if its generations have run out.
    #[inline]
    pub fn destroy(&mut self, entity: Entity) {
        self.live -= 1;
        self.touch(entity.index());
        let slot = &mut self.slots[entity.index() as usize];
        if slot.generation == Entity::MAX_GENERATION {
            *slot = EntitySlot { generation: FREE, link: END_OF_LIST };
        } else {
            *slot = EntitySlot { generation: (slot.generation + 1) | FREE, link: self.first_free };
            self.first_free = entity.index();
        }
    }

    /// The handles that later creations will reuse, in order.
    pub fn free_list(&self) -> impl Iterator<Item = Entity> + '_ {
        let mut index = self.first_free;
        std::iter::from_fn(move || {
            let slot = self.slots.get(index as usize)?;
            Some(Entity::from_parts(std::mem::replace(&mut index, slot.link), slot.generation))
        })
    }

    /// The handles that `create` will give, in order.
    pub fn all_upcoming(&self) -> impl Iterator<Item = Entity> + '_ {
        let fresh = (self.slots.len() as u32..).map(|index| Entity::from_parts(index, 1));
        self.free_list().chain(fresh)
    }

    /// Whether the handle is that of an entity which this table had, and has no more.
    pub fn has_destroyed(&self, entity: Entity) -> bool {
        let is_later = |slot: &EntitySlot| {
            slot.generation == FREE || slot.generation & !FREE > entity.generation()
        };
        entity == NEVER_CREATED
            || !entity.is_null() && self.slots.get(entity.index() as usize).is_some_and(is_later)
    }

    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    pub fn trim(&mut self) {
        self.slots.shrink_to_fit();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two billion generations are out of the public API's reach in a test.
    #[test]
    fn ent_01_a_slot_whose_generations_run_out_is_retired() {
        let mut entities = Entities::default();
        let at = Location::new(ChunkId(0), 0);
        let first = entities.create(at);
        entities.slots[0].generation = Entity::MAX_GENERATION;
        let last = Entity::from_parts(0, Entity::MAX_GENERATION);
        entities.destroy(last);
        assert_eq!(entities.create(at), Entity::from_parts(1, 1));
        for handle in [first, last, Entity::NULL] {
            assert_eq!(entities.locate(handle), None);
        }
    }
}
