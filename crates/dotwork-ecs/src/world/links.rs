//! Following the links of relationships, and deciding when their reverse lists are updated.

use std::collections::VecDeque;
use std::mem;

use dotwork_describe::Entity;
use smallvec::SmallVec;

use super::{Report, World};
use crate::component::{Buffer, Links, Relationship, SourceElement, Sources};
use crate::storage::NewValues;
use crate::util::{HashSet, sort_by_key};

impl World {
    /// The entities that are linked to `target` by `R`, in the order of its [`Sources`].
    pub fn sources<R: Relationship>(
        &self,
        target: Entity,
    ) -> impl DoubleEndedIterator<Item = Entity> + ExactSizeIterator + Clone + use<'_, R> {
        sources_in(self.try_get::<Sources<R>>(target))
    }

    /// The targets of an entity's links, then their targets, and so on. Each comes once, the nearest
    /// first, and the entity itself never does.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// #[derive(Component)]
    /// #[component(relationship(acyclic))]
    /// struct Obeys(Entity);
    ///
    /// let mut world = World::new();
    /// let general = world.spawn(());
    /// let captain = world.spawn(Obeys(general));
    /// let private = world.spawn(Obeys(captain));
    /// assert!(world.ancestors::<Obeys>(private).eq([captain, general]));
    /// assert!(world.descendants::<Obeys>(general).eq([captain, private]));
    /// assert!(world.add(general, Obeys(private)).is_err());
    /// ```
    pub fn ancestors<R: Relationship>(
        &self,
        entity: Entity,
    ) -> impl Iterator<Item = Entity> + use<'_, R> {
        ancestors(entity, |source| self.try_get::<R::Links>(source), |target| self.contains(target))
    }

    /// The sources of an entity, then their sources, and so on. Each comes once, level by level, and
    /// the entity itself never does.
    pub fn descendants<R: Relationship>(
        &self,
        entity: Entity,
    ) -> impl Iterator<Item = Entity> + use<'_, R> {
        descendants(entity, |target| self.try_get::<Sources<R>>(target))
    }

    /// Sorts the reverse lists of all relationships, keeping the order of equal keys. It is for a
    /// tool whose output must not depend on the order of its edits.
    pub fn sort_reverse_lists<K: Ord>(&mut self, key: impl Fn(Entity) -> K) {
        self.storage_mut().sort_lists(&mut |sources| sort_by_key(sources, |&source| key(source)));
    }

    /// Updates the reverse lists for links whose targets were changed through a reference, such as
    /// that of `get_mut` or of a query. Each playback point does this too. If there may be such links,
    /// it waits for all jobs.
    #[inline]
    pub fn update_links(&mut self) {
        let links = &self.storage().links;
        if links.written_since.get().is_some() || !links.refused.is_empty() {
            self.update_written_links();
        }
    }

    /// The check for loops goes by the reverse lists. This updates them first, if links that were
    /// written in place could change its answer for these new values of `source`.
    ///
    /// # Safety
    /// Each of `values` must be valid for its type.
    #[inline(never)]
    #[expect(unsafe_code, reason = "reads values whose types are erased")]
    pub(crate) unsafe fn prepare_loop_check(&mut self, source: Entity, values: impl NewValues) {
        // SAFETY: the caller passes valid values.
        if unsafe { self.storage_mut().may_close_loop(source, values) } {
            self.update_links();
        }
    }

    #[inline(never)]
    fn update_written_links(&mut self) {
        if self.running.is_left_out || self.storage().links.is_deferred {
            return;
        }
        self.restructure(|storage| storage.find_written_links());
        for error in mem::take(&mut self.storage_mut().links.refused) {
            self.report(Report::Link { error });
        }
    }

    /// Runs `work` as one change to the links: reverse lists are updated, loops are looked for, and
    /// the sources of destroyed targets are dealt with only when it ends.
    ///
    /// So links may pass through states that would be refused. A link that still closes a forbidden
    /// loop at the end is removed and reported.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// # #[derive(Component)] #[component(relationship(acyclic))] struct Obeys(Entity);
    /// let mut world = World::new();
    /// let captain = world.spawn(());
    /// let mate = world.spawn(Obeys(captain));
    /// world.defer_links(|world| {
    ///     world.add(captain, Obeys(mate))?;
    ///     Ok::<_, Error>(world.remove::<Obeys>(mate))
    /// })?;
    /// assert!(world.sources::<Obeys>(mate).eq([captain]));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn defer_links<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let outer = mem::replace(&mut self.storage_mut().links.is_deferred, true);
        self.finally(work, |world| {
            // The wait for jobs may raise a panic, which must not leave the links deferred.
            let panicked = world.jobs.complete_all_despite_panics();
            world.restructure(|storage| storage.links.is_deferred = outer);
            if let Some(payload) = panicked {
                world.jobs.resume(payload);
            }
        })
    }

    /// Runs `work`, during which long reverse lists may, or may not, keep entries for sources that
    /// have left. Nothing may read a list while they may.
    #[inline]
    pub(crate) fn with_list_gaps<R>(
        &mut self,
        allow: bool,
        work: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let outer = self.allow_list_gaps(allow);
        self.finally(work, |world| _ = world.allow_list_gaps(outer))
    }

    #[inline]
    fn allow_list_gaps(&mut self, allow: bool) -> bool {
        let before = self.storage().links.allows_gaps.replace(allow);
        if !allow && self.storage().has_list_gaps() {
            self.storage_mut().close_gaps();
        }
        before
    }
}

pub(crate) fn sources_in<S: SourceElement>(
    list: Option<&Buffer<S>>,
) -> impl DoubleEndedIterator<Item = Entity> + ExactSizeIterator + Clone {
    list.map_or(&[][..], |list| list).iter().map(|source| source.entity())
}

/// Walks up from an entity. `exists` rules out targets that are null or not there.
pub(crate) fn ancestors<'a, L: Links>(
    entity: Entity,
    links_of: impl Fn(Entity) -> Option<&'a L>,
    exists: impl Fn(Entity) -> bool,
) -> impl Iterator<Item = Entity> {
    // Even an acyclic relationship may have a loop, if it was just written in place.
    let mut seen = Seen::default();
    let targets = move |source| links_of(source).into_iter().flat_map(L::links).map(L::Of::target);
    walk(entity, targets, move |target| exists(target) && seen.insert(target))
}

/// Walks down from an entity.
pub(crate) fn descendants<'a, S: SourceElement>(
    entity: Entity,
    list_of: impl Fn(Entity) -> Option<&'a Buffer<S>>,
) -> impl Iterator<Item = Entity> {
    // A source with one link is in one list, so a walk can only come back to where it began.
    let (mut seen, is_many) = (Seen::default(), <S::Of as Relationship>::Links::IS_MANY);
    walk(entity, move |target| sources_in(list_of(target)), move |at| !is_many || seen.insert(at))
}

/// A breadth-first search, which visits the neighbours that `is_new` accepts.
fn walk<I: Iterator<Item = Entity>>(
    start: Entity,
    neighbours: impl Fn(Entity) -> I,
    mut is_new: impl FnMut(Entity) -> bool,
) -> impl Iterator<Item = Entity> {
    // The front of the queue is kept apart, so that a walk along a chain allocates nothing.
    let (mut current, mut front, mut rest) = (neighbours(start), None, VecDeque::new());
    std::iter::from_fn(move || {
        loop {
            if let Some(found) = current.find(|&entity| entity != start && is_new(entity)) {
                match front {
                    None => front = Some(found),
                    Some(_) => rest.push_back(found),
                }
                return Some(found);
            }
            current = neighbours(mem::replace(&mut front, rest.pop_front())?);
        }
    })
}

/// A set of entities that allocates nothing for the first few.
#[derive(Default)]
struct Seen {
    first: SmallVec<[Entity; 16]>,
    rest: Option<HashSet<Entity>>,
}

impl Seen {
    #[inline]
    fn insert(&mut self, entity: Entity) -> bool {
        if self.first.contains(&entity) {
            false
        } else if self.first.len() < self.first.inline_size() {
            self.first.push(entity);
            true
        } else {
            self.rest.get_or_insert_default().insert(entity)
        }
    }
}
