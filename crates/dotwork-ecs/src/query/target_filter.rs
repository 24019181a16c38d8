//! The filter that keeps only the entities which are linked to a target.
//!
//! The storage can say of any entity whether it is listed under a target, and that decides what
//! passes. Asking for each row would cost as much as the whole query, so the world's thread first
//! looks the target's sources up, and notes their rows. That only saves work.

use std::sync::{PoisonError, RwLock};

use dotwork_describe::Entity;
use dotwork_jobs::parts::Mode;

use crate::component::Info;
use crate::storage::{ArchetypeId, Chunk, LinksStamp, RowMask, Storage};
use crate::world::World;

#[derive(Debug, Default)]
pub(crate) struct TargetFilter {
    /// The type of some links, each with the target that an entity must be linked to.
    targets: Vec<(&'static Info, Entity)>,
    found: RwLock<Found>,
}

/// Where the entities that pass are.
#[derive(Debug, Default)]
struct Found {
    /// The state of the world that this is right for.
    stamp: Option<LinksStamp>,
    /// Sorted.
    places: Vec<Place>,
    /// Memory for the next search.
    sources: Vec<Entity>,
}

/// An archetype, the position of one of its chunks, and a row.
type Place = (ArchetypeId, u32, u32);

impl Clone for TargetFilter {
    fn clone(&self) -> Self {
        Self { targets: self.targets.clone(), found: RwLock::default() }
    }
}

impl TargetFilter {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.targets.is_empty()
    }

    pub fn targets(&self) -> &[(&'static Info, Entity)] {
        &self.targets
    }

    /// Takes the place of an earlier target for the same links.
    pub fn set(&mut self, links: &'static Info, target: Entity) {
        match self.targets.iter_mut().find(|old| old.0 == links) {
            Some(old) if old.1 == target => return,
            Some(old) => old.1 = target,
            None => self.targets.push((links, target)),
        }
        self.found.get_mut().unwrap_or_else(PoisonError::into_inner).stamp = None;
    }

    /// Notes where the sources are, unless that is known already or their list cannot be read.
    #[inline(never)]
    #[expect(unsafe_code, reason = "reads a list that the query has not declared")]
    pub fn find_sources(&self, world: &World) {
        let (storage, (links, target)) = (world.storage(), self.targets[0]);
        if self.with_places(storage, |_| ()).is_some()
            || storage.links.lists_lent_at.get() == world.version()
        {
            return;
        }
        storage.list_type(links).inspect(|list| world.jobs.wait_for_type(list, Mode::Read));
        let mut found = self.found.write().unwrap_or_else(PoisonError::into_inner);
        let Found { stamp, places, sources } = &mut *found;
        sources.clear();
        // SAFETY: the jobs that write such lists have ended. This thread can hold a `&mut` to one
        // only through a query or lookup, which would have noted the present version in
        // `lists_lent_at`: the version cannot change while one of those borrows the world.
        unsafe { storage.copy_sources(links, target, sources) };
        let place = |&source: &Entity| {
            let (chunk, row) = storage.find(source)?;
            Some((chunk.archetype, chunk.position, row as u32))
        };
        for &(links, target) in &self.targets {
            let is_source = storage.is_source_of(links, target);
            sources.retain(|&source| is_source(source));
        }
        places.clear();
        places.extend(sources.iter().filter_map(place));
        places.sort_unstable();
        *stamp = Some(storage.stamp_links());
    }

    /// Lends the places of the entities that pass, if those are known.
    #[inline]
    fn with_places<R>(&self, storage: &Storage, look: impl FnOnce(&[Place]) -> R) -> Option<R> {
        let found = self.found.read().unwrap_or_else(PoisonError::into_inner);
        (found.stamp == Some(storage.links_stamp())).then(|| look(&found.places))
    }

    /// How many entities pass, if that is known.
    pub fn count(&self, storage: &Storage) -> Option<usize> {
        self.with_places(storage, <[Place]>::len)
    }

    /// The position of the archetype's first chunk, from `first` on, in which an entity may pass.
    #[inline(never)]
    pub fn next_chunk(&self, storage: &Storage, of: ArchetypeId, first: u32) -> Option<u32> {
        let next = self.with_places(storage, |places| {
            let next = places.get(places.partition_point(|&place| place < (of, first, 0)))?;
            (next.0 == of).then_some(next.1)
        });
        let has_links = || self.targets.iter().all(|target| storage.archetype(of).has(target.0));
        next.unwrap_or_else(|| has_links().then_some(first))
    }

    /// The rows of a chunk that pass. With `only`, it need be right for no other row.
    pub fn rows(&self, storage: &Storage, chunk: &Chunk, only: Option<usize>) -> RowMask {
        let start = (chunk.archetype, chunk.position, 0);
        let known = || {
            self.with_places(storage, |places| {
                let rest = places[places.partition_point(|&place| place < start)..].iter();
                let own = rest.take_while(|place| (place.0, place.1, 0) == start);
                RowMask::of_each(own.map(|place| place.2 as usize))
            })
        };
        only.is_none().then(known).flatten().unwrap_or_else(|| {
            let rows = only.map_or(0..chunk.len(), |row| row..row + 1);
            self.targets.iter().fold(RowMask::ALL, |all, &(links, target)| {
                let is_source = storage.is_source_of(links, target);
                let sources = rows.clone().filter(|&row| is_source(chunk.entities()[row]));
                all.and(RowMask::of_each(sources))
            })
        })
    }
}
