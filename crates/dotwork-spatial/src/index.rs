//! The container that systems keep, rebuild and give to jobs.

use std::ops::Deref;

use dotwork_describe::{DecodeError, Decoder, Describe, Encoder, Entity, Shape};
use dotwork_ecs::{Filter, Item, Jobs, Query, QueryData};
use dotwork_jobs::parts::{ParallelCode, ReadView};
use dotwork_jobs::{JobArray, JobCell, JobList, Pool, profile};

use crate::cells::{BLOCK, Ball, Threads};
use crate::grid::SpatialGrid;
use crate::item::{Point, SpatialItem, SpatialLayers};

/// The fewest searches that are worth giving to a thread.
const SEARCHES_PER_BATCH: usize = 256;

/// An index of items in two or three dimensions, each with a value of type `T`. It dereferences to
/// a [`SpatialGrid`], which has the searches.
///
/// Keep one in a `Cache`, and rebuild it in each update before you search it. One that is
/// searched in a later update than it was built in belongs in a `Local` or a resource instead, where
/// snapshots, saves and the state hash hold its items.
///
/// ```
/// use dotwork_ecs::*;
/// use dotwork_math::{Vec2, vec2};
/// use dotwork_spatial::{SpatialIndex, SpatialItem};
///
/// #[derive(Component)]
/// struct Sheep { position: Vec2, company: usize }
///
/// fn look(mut flock: Query<&mut Sheep>, mut index: Cache<SpatialIndex<Vec2, ()>>, jobs: Jobs) {
///     index.rebuild(jobs, &mut flock, |sheep| SpatialItem::new(sheep.position, ()));
///     flock.job().with(index.read()).schedule_parallel(|sheep, index| {
///         sheep.company = index.within(sheep.position, 2.5).count() - 1;
///     });
/// }
///
/// let mut world = World::new();
/// let flock = world.spawn_batch((0..99).map(|x| Sheep { position: vec2(x as f32, 0.0), company: 0 }));
/// world.run(look)?;
/// assert_eq!(world.get::<Sheep>(flock[50])?.company, 4);
/// # Ok::<(), Failure>(())
/// ```
#[derive(Clone, Debug)]
pub struct SpatialIndex<P: Point, T: Copy + Send + Sync + 'static = Entity> {
    grid: JobCell<SpatialGrid<P, T>>,
    /// The items of the last rebuild in the order in which they were given, and their balls.
    given: JobList<Option<SpatialItem<P, T>>>,
    balls: JobList<Ball>,
}

impl<P: Point, T: Copy + Send + Sync + 'static> SpatialIndex<P, T> {
    /// An index with no items.
    pub fn new() -> Self {
        let grid = JobCell::new(SpatialGrid::default());
        Self { grid, given: JobList::new(), balls: JobList::new() }
    }

    /// Replaces the items with one for each entity of a query. `item` returns a [`SpatialItem`], or
    /// an `Option` of one to leave some entities out.
    ///
    /// The work is done by parallel jobs. This thread helps with them, and returns when they have
    /// ended. They follow the jobs that write what the query reads, and those that read the index.
    #[inline]
    pub fn rebuild<D: QueryData, F: Filter, I: Into<Option<SpatialItem<P, T>>>>(
        &mut self,
        jobs: Jobs<'_>,
        query: &mut Query<'_, D, F>,
        item: impl Fn(Item<'_, D>) -> I + ParallelCode + 'static,
    ) {
        let count = query.count();
        self.given.get_mut().resize(count, None);
        self.balls.get_mut().resize(count, Ball::NAN);
        let gather = query.job().label("gather a spatial index");
        let gather = gather.with((self.given.each_mut(), self.balls.each_mut())).schedule_parallel(
            #[inline(always)]
            move |entity, (given, ball)| {
                let item = item(entity).into();
                (*given, *ball) = (item, ball_of(&item));
            },
        );
        gather.complete();
        self.grid.get_mut().fill(Threads(Some(jobs.pool())), self.balls.get(), self.given.get());
    }

    /// Replaces the items with these, which need not come from entities. It waits as
    /// [`rebuild`](Self::rebuild) does.
    pub fn rebuild_from(
        &mut self,
        pool: &Pool,
        items: impl IntoIterator<Item = SpatialItem<P, T>>,
    ) {
        let given = self.given.get_mut();
        given.clear();
        given.extend(items.into_iter().map(Some));
        self.rebuild_from_given(Threads(Some(pool)));
    }

    /// A view that lets a job search the index. The job receives a [`&SpatialGrid`](SpatialGrid).
    pub fn read(&self) -> ReadView<'_, JobCell<SpatialGrid<P, T>>> {
        self.grid.read()
    }

    /// Calls `search` for each item in parallel, and waits for it. The results are in the order in
    /// which the items were given, so a job over the same query takes them with `each()`. An item
    /// that was left out gets the default.
    ///
    /// The items are visited by slot, so each search finds its neighbours in the cache. For tens of
    /// thousands of items that takes about two thirds of the time of searching in the query's order.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// # use dotwork_math::{Vec2, vec2};
    /// # use dotwork_spatial::{SpatialIndex, SpatialItem};
    /// #[derive(Component)]
    /// struct Place(Vec2);
    ///
    /// fn spread(mut herd: Query<&mut Place>, mut index: Cache<SpatialIndex<Vec2, ()>>, jobs: Jobs) {
    ///     index.rebuild(jobs, &mut herd, |place| SpatialItem::new(place.0, ()));
    ///     let pushes = index.search_each(jobs, |own, index| {
    ///         index.within(own.position, 2.0).map(|other| own.position - other.position).sum::<Vec2>()
    ///     });
    ///     herd.job().with(pushes.each()).schedule_parallel(|place, push| place.0 += *push);
    /// }
    ///
    /// let mut world = World::new();
    /// let herd = world.spawn_batch([Place(vec2(1.0, 0.0)), Place(Vec2::ZERO)]);
    /// world.run(spread)?;
    /// assert_eq!(world.get::<Place>(herd[0])?.0, vec2(2.0, 0.0));
    /// # Ok::<(), Failure>(())
    /// ```
    #[inline]
    pub fn search_each<R: Clone + Default + Send + Sync + 'static>(
        &self,
        jobs: Jobs<'_>,
        search: impl Fn(&SpatialItem<P, T>, &SpatialGrid<P, T>) -> R + Sync,
    ) -> JobArray<R> {
        let (grid, pool, scratch) = (self.grid.get(), jobs.pool(), jobs.scratch());
        let _span = profile::marker("search around each item").count(grid.len() as u64);
        let mut by_slot = scratch.array(grid.len(), R::default());
        let search = |slot: usize, result: &mut R| *result = search(&grid.items()[slot], grid);
        pool.for_each_mut(by_slot.get_mut(), SEARCHES_PER_BATCH, search);

        let (by_slot, mut results) =
            (by_slot.get(), scratch.array(self.given.get().len(), R::default()));
        pool.for_each_mut(results.get_mut(), 4 * BLOCK, |source, result| {
            if let Some(slot) = grid.slot_of(source) {
                result.clone_from(&by_slot[slot]);
            }
        });
        results
    }

    fn rebuild_from_given(&mut self, threads: Threads<'_>) {
        let (given, balls) = (self.given.get(), self.balls.get_mut());
        balls.clear();
        balls.extend(given.iter().map(ball_of));
        self.grid.get_mut().fill(threads, balls, given);
    }
}

/// An item as it is stored: its position, radius, layers and value.
type Stored<P, T> = Option<(P, f32, SpatialLayers, T)>;

/// Only the items are stored, since all the rest follows from them.
impl<P: Point + Describe, T: Describe + Copy + Send + Sync> Describe for SpatialIndex<P, T> {
    const HAS_ENTITIES: bool = T::HAS_ENTITIES;
    const HAS_INTERIOR_MUTABILITY: bool = false;

    fn shape() -> Shape {
        Vec::<Stored<P, T>>::shape()
    }

    fn encode(&self, out: &mut Encoder) {
        let parts = |item: SpatialItem<P, T>| (item.position, item.radius, item.layers, item.value);
        out.value(&self.given.get().iter().map(|item| item.map(parts)).collect::<Vec<_>>());
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        let item =
            |(position, radius, layers, value)| SpatialItem { position, radius, layers, value };
        let given = Vec::<Stored<P, T>>::decode(input)?.into_iter().map(|parts| parts.map(item));
        let mut index = Self { given: given.collect(), ..Self::new() };
        index.rebuild_from_given(Threads(None));
        Ok(index)
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        self.given.get_mut().iter_mut().flatten().for_each(|item| item.value.map_entities(map));
        self.rebuild_from_given(Threads(None));
    }
}

/// What the sort needs of an item. No item gives a ball that is not valid.
#[inline(always)]
pub(crate) fn ball_of<P: Point, T>(item: &Option<SpatialItem<P, T>>) -> Ball {
    item.as_ref().map_or(Ball::NAN, |item| item.position.to_vec3().extend(item.radius))
}

impl<P: Point, T: Copy + Send + Sync + 'static> Default for SpatialIndex<P, T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<P: Point, T: Copy + Send + Sync + 'static> Deref for SpatialIndex<P, T> {
    type Target = SpatialGrid<P, T>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        self.grid.get()
    }
}
