//! `Query`: iterating, counting and filtering on the calling thread.

use std::marker::PhantomData;
use std::sync::Arc;

use dotwork_describe::Entity;
use dotwork_jobs::parts::Mode;

use super::chunk_tests::Filters;
use super::filter::Filter;
use super::history::{FilterHistory, Setting};
use super::iter::{ChunkIter, Iter, IterSource};
use super::prepared::{PreparedQuery, QueryCore};
use super::read_only::AsReadOnly;
use super::selector::Selector;
use super::terms::{
    Item, QueryData, StorageRef, Terms, Versions, assert_not_split, assert_per_entity,
};
use crate::component::{Component, Relationship, info_of, kind};
use crate::error::Error;
use crate::storage::Chunk;
use crate::world::World;

/// The entities that have the data `D` and pass the filter `F`.
///
/// It is a parameter of a system, or comes from [`World::query`]. Use it on the calling thread,
/// which first waits for the jobs that it conflicts with, or schedule a job over it.
///
/// ```
/// # use dotwork_ecs::*;
/// # #[derive(Component)] struct Height(f32);
/// # #[derive(Component)] struct Speed(f32);
/// # #[derive(Component)] struct Frozen;
/// fn rise(time: Time, mut movers: Query<(&mut Height, &Speed), Without<Frozen>>) {
///     let dt = time.delta();
///     movers.schedule_parallel(move |(height, speed)| height.0 += speed.0 * dt);
/// }
///
/// let mut world = World::new();
/// let balloon = world.spawn((Height(0.0), Speed(4.0)));
/// world.add_system(rise)?;
/// world.update(0.25);
/// assert_eq!(world.get::<Height>(balloon)?.0, 1.0);
/// # Ok::<(), Error>(())
/// ```
pub struct Query<'w, D: QueryData, F: Filter = ()> {
    pub(crate) world: &'w World,
    pub(crate) core: &'w Arc<QueryCore>,
    filters: FilterSlot<'w>,
    /// Only a system's parameter has one.
    history: Option<&'w mut FilterHistory>,
    marker: PhantomData<fn(D, F) -> (D, F)>,
}

enum FilterSlot<'w> {
    Own(Filters),
    Kept(&'w mut Filters),
}

impl<'w, D: QueryData, F: Filter> Query<'w, D, F> {
    /// # Safety
    /// `core` must describe `D`. For `'w`, nothing else on this thread may have access that
    /// conflicts with it.
    #[inline]
    #[expect(unsafe_code, reason = "lends the access that a query was given")]
    pub(crate) unsafe fn new(
        world: &'w World,
        core: &'w Arc<QueryCore>,
        kept: Option<&'w mut Filters>,
    ) -> Self {
        core.note_use(world);
        let own = || FilterSlot::Own(Filters::declared(&core.description));
        let filters = kept.map_or_else(own, FilterSlot::Kept);
        Self { world, core, filters, history: None, marker: PhantomData }
    }

    /// Notes in `history` how the filters are set and used.
    #[inline(always)]
    pub(crate) fn with_history(self, history: &'w mut FilterHistory) -> Self {
        Self { history: Some(history), ..self }
    }

    fn note_set(&mut self, setting: Setting) {
        self.history.iter_mut().for_each(|history| history.note_set(setting));
    }

    #[inline(always)]
    pub(crate) fn filters(&self) -> &Filters {
        if let Some(history) = &self.history {
            history.note_use();
        }
        match &self.filters {
            FilterSlot::Own(filters) => filters,
            FilterSlot::Kept(filters) => filters,
        }
    }

    fn filters_mut(&mut self) -> &mut Filters {
        match &mut self.filters {
            FilterSlot::Own(filters) => filters,
            FilterSlot::Kept(filters) => filters,
        }
    }

    #[inline(always)]
    pub(crate) fn versions(&self) -> Versions {
        let since = self.filters().since.unwrap_or(self.world.running.since);
        Versions { now: self.world.version(), since }
    }

    /// Waits until this thread can use the query in at most the mode `most`.
    #[inline(always)]
    pub(crate) fn ready(&self, most: Mode) -> Selector<'_> {
        self.core.wait(self.world, most);
        self.core.selector(self.world, self.filters().prepare(self.world))
    }

    /// Waits as `ready` does, for an iterator.
    #[inline(always)]
    fn iter_source(&self, most: Mode) -> IterSource<'_> {
        self.core.wait(self.world, most);
        let (filters, versions) = (self.filters().prepare(self.world), self.versions());
        IterSource { world: self.world, core: self.core, filters, versions }
    }

    /// # Safety
    /// The query must select the row and must have waited for conflicting jobs. Nothing else may
    /// use its access to that row for `'a`.
    #[inline(always)]
    #[expect(unsafe_code, reason = "lends the access that a query was given")]
    pub(crate) unsafe fn item<'a>(&self, (chunk, row): (&Chunk, usize)) -> Item<'a, D> {
        // SAFETY: the caller guarantees that the query selects the row, and lends its access for
        // `'a`.
        unsafe {
            D::Terms::item(
                D::Terms::open(chunk, self.versions(), StorageRef(self.world.storage())),
                row,
            )
        }
    }

    /// Iterates over the query for reading. Terms that write give their [read-only
    /// forms](AsReadOnly), and nothing is marked as changed.
    #[inline(always)]
    #[expect(unsafe_code, reason = "lends the access that a query was given")]
    pub fn iter(&self) -> Iter<'_, AsReadOnly<D>, F> {
        // SAFETY: `iter_source` has waited for the writers. The items only read, and while they borrow
        // the query none of its jobs can be scheduled.
        unsafe { Iter::new(self.iter_source(Mode::Read), None) }
    }

    /// Iterates over the query. In a `#[simd]` function, a `for` loop over this is vectorised as
    /// [`for_each`](Self::for_each) is.
    #[inline(always)]
    #[expect(unsafe_code, reason = "lends the access that a query was given")]
    pub fn iter_mut(&mut self) -> Iter<'_, D, F> {
        // SAFETY: `iter_source` has waited for all conflicting jobs, and the result borrows the
        // query exclusively.
        unsafe { Iter::new(self.iter_source(Mode::Write), None) }
    }

    /// Iterates over the query's chunks for reading, as [`iter`](Self::iter) does over its
    /// entities.
    #[expect(unsafe_code, reason = "lends the access that a query was given")]
    pub fn chunks(&self) -> ChunkIter<'_, AsReadOnly<D>> {
        // SAFETY: `ready` has waited for the writers. The chunks only read, and while they borrow
        // the query none of its jobs can be scheduled.
        unsafe { ChunkIter::new(self.ready(Mode::Read), self.versions()) }
    }

    /// Iterates over the query's chunks.
    #[expect(unsafe_code, reason = "lends the access that a query was given")]
    pub fn chunks_mut(&mut self) -> ChunkIter<'_, D> {
        // SAFETY: `ready` has waited for all conflicting jobs, and the result borrows the query
        // exclusively.
        unsafe { ChunkIter::new(self.ready(Mode::Write), self.versions()) }
    }

    /// The item of one entity, for reading. Terms that write give their [read-only
    /// forms](AsReadOnly).
    ///
    /// # Errors
    /// If the entity is gone or does not match.
    #[inline]
    #[expect(unsafe_code, reason = "lends the access that a query was given")]
    pub fn get(&self, entity: Entity) -> Result<Item<'_, AsReadOnly<D>>, Error> {
        const { assert_not_split::<D::Terms>() };
        let (chunk, row) = self.ready(Mode::Read).find(entity)?;
        let cursor = <D::Terms as Terms>::Reading::open(
            chunk,
            self.versions(),
            StorageRef(self.world.storage()),
        );
        // SAFETY: the query selected the row, and has waited for its writers. The item only reads
        // what the query may, and borrows the query, so no job of it can be scheduled meanwhile.
        Ok(unsafe { <D::Terms as Terms>::Reading::item(cursor, row) })
    }

    /// The item of one entity.
    ///
    /// # Errors
    /// If the entity is gone or does not match.
    #[inline]
    #[expect(unsafe_code, reason = "lends the access that a query was given")]
    pub fn get_mut(&mut self, entity: Entity) -> Result<Item<'_, D>, Error> {
        const { assert_not_split::<D::Terms>() };
        // SAFETY: `ready` has waited for all conflicting jobs, `find` gives a row that the query
        // selects, and the item borrows the query exclusively.
        self.ready(Mode::Write).find(entity).map(|at| unsafe { self.item(at) })
    }

    /// The item of the only matching entity.
    ///
    /// # Errors
    /// If none matches, or several do.
    pub fn single(&mut self) -> Result<Item<'_, D>, Error> {
        const { assert_not_split::<D::Terms>() };
        let description = &self.core.description;
        self.only_item()?.ok_or_else(|| Error::NoSingleton { query: description.to_string() })
    }

    /// The item of the only matching entity, if there is one.
    ///
    /// # Errors
    /// If several match.
    pub fn try_single(&mut self) -> Result<Option<Item<'_, D>>, Error> {
        const { assert_not_split::<D::Terms>() };
        self.only_item()
    }

    #[expect(unsafe_code, reason = "lends the access that a query was given")]
    fn only_item(&mut self) -> Result<Option<Item<'_, D>>, Error> {
        let only = self.ready(Mode::Write).only(&self.core.description)?;
        // SAFETY: `ready` has waited for all conflicting jobs, `only` gives a row that the query
        // selects, and the item borrows the query exclusively.
        Ok(only.map(|at| unsafe { self.item(at) }))
    }

    /// Calls `visit` once for each pair of distinct entities, in iteration order.
    #[expect(unsafe_code, reason = "lends the access that a query was given")]
    pub fn for_each_pair(&mut self, mut visit: impl FnMut(Item<'_, D>, Item<'_, D>)) {
        assert_per_entity::<D::Terms>();
        const { assert_not_split::<D::Terms>() };
        let versions = self.versions();
        let rows = self.ready(Mode::Write).chunks().flat_map(|selected| {
            let cursor = D::Terms::open(selected.chunk, versions, StorageRef(self.world.storage()));
            selected.rows().iter().map(move |row| (cursor, row))
        });
        let rows: Vec<_> = rows.collect();
        for (at, &(first, row)) in rows.iter().enumerate() {
            for &(second, other_row) in &rows[at + 1..] {
                // SAFETY: they are distinct rows, and neither item outlives the call.
                unsafe { visit(D::Terms::item(first, row), D::Terms::item(second, other_row)) };
            }
        }
    }

    /// How many entities match.
    #[inline]
    pub fn count(&self) -> usize {
        self.ready(Mode::Read).count()
    }

    /// Whether no entity matches.
    pub fn is_empty(&self) -> bool {
        self.ready(Mode::Read).chunks().next().is_none()
    }

    /// Whether the entity matches.
    pub fn matches(&self, entity: Entity) -> bool {
        self.ready(Mode::Read).find(entity).is_ok()
    }

    /// How many entities match by archetype, whatever the filters and bits. It never waits.
    pub fn count_unfiltered(&self) -> usize {
        let selector = self.core.selector(self.world, self.filters());
        let matches = selector.matcher.matches.iter();
        matches.map(|found| selector.storage.population(found.archetype)).sum()
    }

    /// Whether no entity matches by archetype. It never waits.
    pub fn is_empty_unfiltered(&self) -> bool {
        !self.core.has_entities(self.world)
    }

    /// Whether the entity's archetype matches. It takes constant time and never waits.
    pub fn matches_unfiltered(&self, entity: Entity) -> bool {
        self.core.matches_archetype_of(self.world, entity)
    }

    /// Keeps only the chunks with this shared value, in place of an earlier one of its type.
    ///
    /// A system's query keeps the filter until it is reset.
    ///
    /// # Errors
    /// If the query does not require the type.
    pub fn filter_shared<T>(&mut self, value: T) -> Result<(), Error>
    where
        T: Component<Kind = kind::Shared>,
    {
        let core = self.core;
        self.filters_mut().set_shared(&core.description, value)?;
        self.note_set(Setting::Shared(info_of::<T>()));
        Ok(())
    }

    /// Keeps only the entities that are linked to `target` by `R`, in place of an earlier target of
    /// that relationship. They are those that [`World::sources`] gives, in the query's own order, and
    /// the cost follows their number.
    ///
    /// A system's query keeps the filter until it is reset.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// # #[derive(Component)] struct Weight(u32);
    /// #[derive(Component)]
    /// #[component(relationship)]
    /// struct HeldBy(Entity);
    ///
    /// let mut world = World::new();
    /// let [knight, squire] = [(); 2].map(|()| world.spawn(()));
    /// world.spawn_batch([(Weight(3), HeldBy(knight)), (Weight(9), HeldBy(squire))]);
    /// let mut items = world.query::<&Weight>();
    /// items.filter_target::<HeldBy>(squire);
    /// assert_eq!(items.iter().map(|weight| weight.0).sum::<u32>(), 9);
    /// ```
    pub fn filter_target<R: Relationship>(&mut self, target: Entity) {
        self.filters_mut().set_target(info_of::<R::Links>(), target);
        self.note_set(Setting::Target(info_of::<R::Links>()));
    }

    /// Adds `T` to the query's [`Changed`](crate::Changed) filter.
    ///
    /// # Errors
    /// If the query does not read the type.
    pub fn filter_changed<T: Component>(&mut self) -> Result<(), Error> {
        let core = self.core;
        self.filters_mut().add_changed(&core.description, info_of::<T>())?;
        self.note_set(Setting::Changed(info_of::<T>()));
        Ok(())
    }

    /// Makes change filters pass what is newer than this [`World::version`], in place of what is
    /// newer than the system's last run. Outside a system, everything counts as changed until this
    /// is called.
    pub fn changed_since(&mut self, version: u64) {
        self.filters_mut().since = Some(version);
        self.note_set(Setting::Since);
    }

    /// Goes back to the filters in the query's type.
    pub fn reset_filters(&mut self) {
        *self.filters_mut() = Filters::declared(&self.core.description);
        self.history.iter_mut().for_each(|history| history.note_reset());
    }

    /// This query with its present filters, as a value: the target of a bulk change or command.
    pub fn prepared(&self) -> PreparedQuery {
        let filters = Filters { since: Some(self.versions().since), ..self.filters().clone() };
        PreparedQuery::new(self.core.clone(), filters)
    }
}

impl<D: QueryData, F: Filter> std::fmt::Debug for Query<'_, D, F> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Query{}", self.core.description)
    }
}

impl QueryCore {
    pub(crate) fn has_entities(&self, world: &World) -> bool {
        let mut matches = self.matcher(world).matches.iter();
        matches.any(|found| world.storage().population(found.archetype) > 0)
    }

    pub(crate) fn matches_archetype_of(&self, world: &World, entity: Entity) -> bool {
        let found = world.storage().find(entity);
        found.is_some_and(|(chunk, _)| self.matcher(world).contains(chunk.archetype))
    }
}

impl<'a, D: QueryData, F: Filter> IntoIterator for &'a Query<'_, D, F> {
    type Item = Item<'a, AsReadOnly<D>>;
    type IntoIter = Iter<'a, AsReadOnly<D>, F>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, D: QueryData, F: Filter> IntoIterator for &'a mut Query<'_, D, F> {
    type Item = Item<'a, D>;
    type IntoIter = Iter<'a, D, F>;

    #[inline(always)]
    fn into_iter(self) -> Iter<'a, D, F> {
        self.iter_mut()
    }
}

impl<'w, D: QueryData, F: Filter> IntoIterator for Query<'w, D, F> {
    type Item = Item<'w, D>;
    type IntoIter = Iter<'w, D, F>;

    #[inline(always)]
    #[expect(unsafe_code, reason = "lends the access that a query was given")]
    fn into_iter(self) -> Iter<'w, D, F> {
        let IterSource { filters, versions, .. } = self.iter_source(Mode::Write);
        let own_tests = filters.tests.clone();
        let (world, core, filters) = (self.world, &**self.core, const { &Filters::NONE });
        // SAFETY: `iter_source` has waited for all conflicting jobs. The query is consumed, so the
        // iterator has its access for all of `'w`.
        unsafe { Iter::new(IterSource { world, core, filters, versions }, own_tests) }
    }
}
