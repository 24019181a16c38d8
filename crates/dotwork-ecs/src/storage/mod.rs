//! Where entities and their components are kept.
//!
//! Jobs share a `&Storage` and write values through its raw columns, each within the access that
//! it declared. Everything that takes `&mut Storage` is a structural change, and the world waits
//! for all jobs before it gives one out.
//!
//! No function here runs a user's code while the storage is inconsistent: see [`drop_queue`]. A
//! failed allocation cannot unwind at such a time either, because it ends the process.

mod accesses;
mod archetype;
mod attach;
mod backup;
mod block;
mod bundle_rows;
mod check;
mod chunk;
mod chunk_lists;
mod column_index;
mod copier;
mod copies;
mod drop_queue;
mod edge_cache;
mod entities;
mod groups;
mod index;
mod limits;
mod links;
mod log;
mod loose_chunks;
mod mask;
mod own_versions;
mod owned;
mod pages;
mod recording;
mod repeated_move;
mod required;
mod row_tracking;
mod row_versions;
mod rows;
mod shared;
mod spawn;
mod stamps;
mod transfer;
mod upkeep;
mod value_index;
mod values;
mod whole_chunks;

use std::cell::RefCell;
use std::sync::Arc;

use archetype::Transition;
pub(crate) use archetype::{Archetype, ArchetypeId, Edge, GroupMember};
pub use attach::Arrivals;
pub(crate) use backup::memory::SavedHandles;
pub(crate) use backup::take::{SavedArchetype, SavedChunk, SavedColumn, SavedStorage};
pub(crate) use chunk::{Chunk, ChunkId, Column};
pub(crate) use column_index::{Finder, LOOKAHEAD};
pub(crate) use copier::Copier;
use dotwork_describe::Entity;
pub(crate) use drop_queue::ValueList;
use edge_cache::EdgeCache;
pub use entities::Location;
pub(crate) use entities::saved::SavedEntities;
pub(crate) use entities::{MAX_CHUNKS, NEVER_CREATED};
pub(crate) use groups::distinct;
pub(crate) use index::ArchetypeIndex;
pub(crate) use links::LinksStamp;
pub(crate) use log::{Changes, Queue, QueueId};
pub use loose_chunks::{ChunkMaker, LooseChunk, LooseColumn, RawColumn};
pub(crate) use mask::DisabledRows;
pub use mask::RowMask;
pub(crate) use owned::OwnedValues;
pub(crate) use recording::{Event, Listener, Namer};
pub(crate) use row_tracking::{LONG_AGO, TrackedRows};
pub(crate) use row_versions::RowVersions;
pub(crate) use shared::{SharedValue, SharedValues};
pub(crate) use stamps::Stamps;
pub use transfer::EntityMap;
pub(crate) use values::ValuePtr;

use crate::component::Info;
use crate::error::Error;
use crate::util::{HashMap, HashSet};

/// Values that an operation takes: each is a type and a pointer to a value of it.
pub(crate) trait NewValues: Iterator<Item = (&'static Info, *mut u8)> + Clone {}
impl<I: Iterator<Item = (&'static Info, *mut u8)> + Clone> NewValues for I {}

#[derive(Debug)]
pub(crate) struct Storage {
    pub entities: entities::Entities,
    pub archetypes: Vec<Archetype>,
    /// How many entities each archetype has. This is kept outside `Archetype` so that it stays in
    /// the CPU's cache.
    pub populations: Vec<u32>,
    pub shared: shared::SharedValues,
    /// Only the world's own thread uses the cell.
    pub index: RefCell<Option<Box<dyn ArchetypeIndex>>>,
    /// The version that structural changes stamp with.
    pub now: u64,
    /// Only the world's own thread uses the cell.
    pub listener: Option<Box<RefCell<dyn Listener>>>,
    /// Only the world's own thread uses the cell.
    pub log: RefCell<log::Log>,
    pub links: links::LinkState,
    /// The types that `Added` filters have named. Only the world's own thread uses the cell.
    pub recorded_additions: RefCell<Vec<&'static Info>>,
    /// While commands play, the remnants that they have made. Only the world's own thread uses it.
    pub new_remnants: RefCell<Option<HashSet<Entity>>>,
    chunks: Vec<Chunk>,
    vacant_chunks: Vec<ChunkId>,
    archetype_by_types: HashMap<Arc<[&'static Info]>, ArchetypeId>,
    add_edges: EdgeCache<Edge>,
    remove_edges: EdgeCache<ArchetypeId>,
    transitions: HashMap<(ArchetypeId, Transition), ArchetypeId>,
    column_index: column_index::ColumnIndex,
    drop_queue: drop_queue::DropQueue,
    /// An empty list, whose memory the defaults of required components reuse.
    spare_values: Option<Box<ValueList>>,
    restoring: backup::restore::RestoreWork,
    /// Rises with every structural change and restore.
    order_clock: u64,
}

impl Storage {
    pub fn new() -> Self {
        let mut storage = Self {
            entities: entities::Entities::default(),
            archetypes: Vec::new(),
            populations: Vec::new(),
            shared: shared::SharedValues::default(),
            index: RefCell::default(),
            now: 1,
            listener: None,
            log: RefCell::default(),
            links: links::LinkState::default(),
            recorded_additions: RefCell::default(),
            new_remnants: RefCell::default(),
            chunks: Vec::new(),
            vacant_chunks: Vec::new(),
            archetype_by_types: HashMap::default(),
            add_edges: EdgeCache::new(),
            remove_edges: EdgeCache::new(),
            transitions: HashMap::default(),
            column_index: column_index::ColumnIndex::default(),
            drop_queue: drop_queue::DropQueue::default(),
            spare_values: None,
            restoring: backup::restore::RestoreWork::default(),
            order_clock: 0,
        };
        storage.archetype_of([]).expect("the empty archetype is valid");
        storage
    }

    #[inline(always)]
    pub fn chunk(&self, id: ChunkId) -> &Chunk {
        &self.chunks[id.0 as usize]
    }

    #[inline(always)]
    fn chunk_mut(&mut self, id: ChunkId) -> &mut Chunk {
        &mut self.chunks[id.0 as usize]
    }

    #[inline(always)]
    pub fn archetype(&self, id: ArchetypeId) -> &Archetype {
        &self.archetypes[id.0 as usize]
    }

    /// How many entities an archetype has.
    #[inline(always)]
    pub fn population(&self, id: ArchetypeId) -> usize {
        self.populations[id.0 as usize] as usize
    }

    /// The chunk and row of a live entity.
    #[inline(always)]
    pub fn find(&self, entity: Entity) -> Option<(&Chunk, usize)> {
        let at = self.entities.locate(entity)?;
        Some((self.chunk(at.chunk()), at.row()))
    }

    /// The column and row of one component of a live entity.
    #[inline(always)]
    pub fn find_value(&self, entity: Entity, info: &Info) -> Option<(&Column, usize)> {
        let (chunk, row) = self.find(entity)?;
        Some((chunk.column(info)?, row))
    }

    /// The error for a call of `find_value` that found nothing.
    #[cold]
    pub fn lookup_error(&self, entity: Entity, info: &'static Info) -> Error {
        match self.entities.locate(entity) {
            Some(_) => Error::Missing { entity, component: info.public() },
            None => Error::gone(entity, Some(info.public())),
        }
    }

    /// Ends a structural change by settling its links and dropping the values that it displaced.
    #[inline]
    pub fn finish_change(&mut self) {
        if self.log.get_mut().has_link_changes {
            self.settle_links();
        }
        if !(self.drop_queue.is_empty() && self.shared.is_settled()) {
            self.drop_displaced();
        }
    }

    #[inline(never)]
    fn drop_displaced(&mut self) {
        self.drop_queue.clear();
        self.shared.release_unused();
    }
}

impl Drop for Storage {
    #[expect(unsafe_code, reason = "drops the values of raw columns")]
    fn drop(&mut self) {
        // The values are dropped with the drop queue, which goes on with the others if one
        // destructor panics.
        for chunk in self.chunks.drain(..).filter(|chunk| chunk.len > 0) {
            let len = chunk.len();
            for column in chunk.columns {
                // SAFETY: the chunk is gone, so nothing else owns its values.
                unsafe { self.drop_queue.defer_column_drop(column, len) };
            }
        }
    }
}
