//! Archetypes, and the cached transitions from one to another.

use std::alloc::Layout;
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use dotwork_describe::Entity;
use smallvec::SmallVec;

use super::Storage;
use super::block::Slab;
use super::chunk::{ChunkId, NO_COLUMN};
use super::shared::{SharedKey, SharedValue};
use super::value_index::ValueIndex;
use crate::bundle::{BundleType, Parts};
use crate::component::{CHUNK_ROWS, Info, LinkedGroup, MAX_SHARED, Remnant, StorageKind, info_of};
use crate::error::Error;
use crate::util::{HashMap, sort_by};

/// The index of an archetype in its world. It depends on the order of creation, so nothing
/// observable may be ordered by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ArchetypeId(pub u32);

impl ArchetypeId {
    /// The archetype with no types.
    pub const EMPTY: Self = Self(0);
}

/// The chunks with room for one set of shared values. New entities go to the last.
pub(super) type OpenChunks = SmallVec<[ChunkId; 4]>;

#[derive(Debug)]
pub(super) struct Slabs {
    pub handles: Slab,
    pub columns: Vec<Slab>,
}

/// A type of an archetype that has joined write groups.
#[derive(Debug)]
pub(crate) struct GroupMember {
    pub column: u16,
    /// The types whose groups it has joined.
    pub groups: Vec<&'static Info>,
}

#[derive(Debug)]
pub(crate) struct Archetype {
    /// Sorted. Archetypes are visited in the order of these lists.
    pub types: Arc<[&'static Info]>,
    /// In iteration order. None is empty.
    pub chunks: Vec<ChunkId>,
    /// How many entities a chunk holds.
    pub rows: usize,
    /// How many entities its chunks have memory for.
    pub allocated: usize,
    /// The storage's `order_clock` when one of its chunks last changed structurally.
    pub order: u64,
    /// An upper bound on the order versions of its chunks.
    pub order_version: u64,
    /// For each type, an upper bound on its change version in all chunks. Columns point at these.
    pub(super) newest: Arc<[AtomicU64]>,
    pub has_shared: bool,
    pub has_chunk_values: bool,
    pub has_cleanup: bool,
    pub has_group: bool,
    pub is_remnant: bool,
    /// Whether its entities can be removed by moving bytes alone: no type needs dropping, or is
    /// enableable, shared, per chunk or cleanup.
    pub is_bytes: bool,
    /// Whether a query's chunk cache relies on its chunks staying as they are. Jobs never read
    /// this.
    pub is_cached: Cell<bool>,
    /// Whether changes to its entities are [recorded](super::recording). Jobs never read this.
    pub is_watched: Cell<bool>,
    /// Whether a column keeps [versions by row](super::row_tracking). Jobs never read this.
    pub(super) has_tracked_rows: Cell<bool>,
    pub group_members: Vec<GroupMember>,
    /// Where its chunks with each shared value are.
    pub value_index: ValueIndex,
    pub(super) column_of: Arc<[u16]>,
    pub(super) open: OpenChunks,
    /// Takes the place of `open` if there are shared types. No list in it is empty.
    pub(super) open_by_value: HashMap<SharedKey, OpenChunks>,
    pub(super) slabs: Slabs,
    /// An emptied chunk, kept so that an entity that comes and goes allocates nothing.
    pub(super) spare: Option<ChunkId>,
}

impl Archetype {
    /// This registers the types of write groups, which may run the user's code. Doing it here means
    /// that matchers run none when they test the archetype in the middle of a structural change.
    fn new(types: Arc<[&'static Info]>) -> Self {
        assert!(types.len() < usize::from(NO_COLUMN), "an entity has too many component types");
        let ids = types.iter().map(|info| info.id as usize + 1).max().unwrap_or(0);
        let mut column_of = vec![NO_COLUMN; ids];
        for (column, info) in types.iter().enumerate() {
            column_of[info.id as usize] = column as u16;
        }
        let rows = types.iter().map(|info| info.options.chunk_rows).min().unwrap_or(CHUNK_ROWS);
        let joined =
            (0..).zip(types.iter()).filter(|(_, info)| !info.options.write_groups.is_empty());
        let group_members = joined.map(|(column, info)| GroupMember {
            column,
            groups: info.options.write_groups.iter().map(|register| register()).collect(),
        });
        Self {
            group_members: group_members.collect(),
            value_index: ValueIndex::default(),
            chunks: Vec::new(),
            rows,
            allocated: 0,
            order: 0,
            order_version: 0,
            newest: types.iter().map(|_| AtomicU64::new(0)).collect(),
            has_shared: types.iter().any(|info| info.kind == StorageKind::Shared),
            has_chunk_values: types.iter().any(|info| info.kind == StorageKind::Chunk),
            has_cleanup: types.iter().any(|info| info.options.cleanup),
            has_group: types.contains(&info_of::<LinkedGroup>()),
            is_remnant: types.contains(&info_of::<Remnant>()),
            is_bytes: types.iter().all(|info| {
                info.kind == StorageKind::Row
                    && !(info.needs_drop || info.enableable || info.options.cleanup)
            }),
            is_cached: Cell::new(false),
            is_watched: Cell::new(false),
            has_tracked_rows: Cell::new(false),
            column_of: column_of.into(),
            open: OpenChunks::new(),
            open_by_value: HashMap::default(),
            slabs: Slabs {
                handles: Slab::new(Layout::new::<Entity>(), rows),
                columns: types.iter().map(|info| Slab::of_component(info, rows)).collect(),
            },
            spare: None,
            types,
        }
    }

    #[inline]
    pub fn column(&self, info: &Info) -> Option<u16> {
        self.column_of.get(info.id as usize).copied().filter(|&column| column != NO_COLUMN)
    }

    #[inline]
    pub fn has(&self, info: &Info) -> bool {
        self.column(info).is_some()
    }

    /// An upper bound on the type's change version in all chunks.
    #[inline]
    pub fn newest(&self, info: &Info) -> u64 {
        self.column(info).map_or(0, |column| self.newest[usize::from(column)].load(Relaxed))
    }

    /// The chunks that are not full, in no order.
    pub fn open_chunks(&self) -> impl Iterator<Item = ChunkId> + '_ {
        self.open.iter().chain(self.open_by_value.values().flatten()).copied()
    }

    /// The chunk that the next entity with these shared values goes to, if one has room.
    #[inline]
    pub(super) fn open_chunk(&self, key: &[Arc<SharedValue>]) -> Option<ChunkId> {
        let open = if key.is_empty() { &self.open } else { self.open_by_value.get(key)? };
        open.last().copied()
    }
}

/// A change that leads from one archetype to another. Those by a bundle are cached apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Transition {
    Destroy,
    Instantiate,
    /// Instantiating the owner of a linked group, where the instance does not get the group.
    InstantiateUngrouped,
    Gain(&'static Info),
    Lose(&'static Info),
}

/// The archetype that results from adding a bundle, and the components of that bundle. The parts also
/// list the required types that it lacks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub to: ArchetypeId,
    pub parts: &'static Parts,
}

impl Storage {
    /// The archetype of these types, in any order and with any repeats.
    pub fn archetype_of(
        &mut self,
        types: impl IntoIterator<Item = &'static Info>,
    ) -> Result<ArchetypeId, Error> {
        let mut list = SmallVec::new();
        for info in types {
            list.push(info);
        }
        self.archetype_of_list(list)
    }

    fn archetype_of_list(
        &mut self,
        mut types: SmallVec<[&'static Info; 16]>,
    ) -> Result<ArchetypeId, Error> {
        let last_shared = types.iter().rfind(|info| info.kind == StorageKind::Shared).copied();
        types.sort_unstable();
        types.dedup();
        if let Some(&id) = self.archetype_by_types.get(&types[..]) {
            return Ok(id);
        }
        if let Some(info) = last_shared
            && types.iter().filter(|info| info.kind == StorageKind::Shared).count() > MAX_SHARED
        {
            return Err(Error::TooManyShared { component: info.public() });
        }
        self.keep_relationships(&types);
        let id = ArchetypeId(self.archetypes.len() as u32);
        let types: Arc<[_]> = types[..].into();
        self.archetypes.push(Archetype::new(types.clone()));
        self.populations.push(0);
        self.archetype_by_types.insert(types, id);
        self.check_watched(id);
        if let Some(index) = self.index.get_mut() {
            index.add_archetype(id, &self.archetypes);
        }
        Ok(id)
    }

    /// The archetype of those types of `from` that `keep` accepts.
    pub fn narrowed(
        &mut self,
        from: ArchetypeId,
        keep: impl Fn(&'static Info) -> bool,
    ) -> ArchetypeId {
        let types = self.archetype(from).types.clone();
        self.archetype_of(types.iter().copied().filter(|&info| keep(info)))
            .expect("a subset has no more shared types")
    }

    /// The archetype of the types of `from` and `more`.
    pub fn widened(
        &mut self,
        from: ArchetypeId,
        more: impl IntoIterator<Item = &'static Info>,
    ) -> Result<ArchetypeId, Error> {
        let types = self.archetype(from).types.clone();
        self.archetype_of(types.iter().copied().chain(more))
    }

    #[inline(always)]
    pub fn after_add(&mut self, from: ArchetypeId, bundle: &BundleType) -> Result<Edge, Error> {
        match self.add_edges.recent((from, bundle.key)) {
            Some(edge) => Ok(edge),
            None => self.find_add_edge(from, bundle),
        }
    }

    #[inline(never)]
    fn find_add_edge(&mut self, from: ArchetypeId, bundle: &BundleType) -> Result<Edge, Error> {
        if let Some(edge) = self.add_edges.get((from, bundle.key)) {
            return Ok(edge);
        }
        let parts = bundle.parts();
        if let Some(info) = parts.repeated {
            return Err(Error::Repeated { component: info.public() });
        }
        let (to, required) = self.widened_with_required(from, parts.types())?;
        let edge = Edge { to, parts: bundle.parts_with(required) };
        self.add_edges.insert((from, bundle.key), edge);
        Ok(edge)
    }

    #[inline]
    pub fn after_remove(&mut self, from: ArchetypeId, bundle: &BundleType) -> ArchetypeId {
        let recent = self.remove_edges.recent((from, bundle.key));
        recent.unwrap_or_else(|| self.find_remove_edge(from, bundle))
    }

    #[inline(never)]
    fn find_remove_edge(&mut self, from: ArchetypeId, bundle: &BundleType) -> ArchetypeId {
        if let Some(to) = self.remove_edges.get((from, bundle.key)) {
            return to;
        }
        let parts = bundle.parts();
        let to = self.narrowed(from, |info| parts.types().all(|removed| removed != info));
        self.remove_edges.insert((from, bundle.key), to);
        to
    }

    /// The archetype of what is left when an entity with cleanup components is destroyed.
    pub(super) fn after_destroy(&mut self, from: ArchetypeId) -> ArchetypeId {
        self.transition(from, Transition::Destroy, |storage| {
            let kept = storage.narrowed(from, |info| info.options.cleanup);
            storage.widened(kept, [info_of::<Remnant>()]).expect("the tag is not shared")
        })
    }

    /// Whether an entity ceases to exist on reaching `to`: a remnant with nothing to clean up.
    #[inline]
    pub fn vanishes_in(&self, to: ArchetypeId) -> bool {
        let archetype = self.archetype(to);
        archetype.is_remnant && !archetype.has_cleanup
    }

    #[inline]
    pub(super) fn transition(
        &mut self,
        from: ArchetypeId,
        transition: Transition,
        find: impl FnOnce(&mut Self) -> ArchetypeId,
    ) -> ArchetypeId {
        if let Some(&to) = self.transitions.get(&(from, transition)) {
            return to;
        }
        let to = find(self);
        self.transitions.insert((from, transition), to);
        to
    }

    /// The archetypes that have entities, in iteration order.
    pub fn occupied_archetypes(&self) -> Vec<&Archetype> {
        let mut occupied: Vec<_> =
            self.archetypes.iter().filter(|archetype| !archetype.chunks.is_empty()).collect();
        sort_by(&mut occupied, |left, right| left.types.cmp(&right.types));
        occupied
    }
}
