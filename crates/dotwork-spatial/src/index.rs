//! The container that systems keep, rebuild and give to jobs.

use std::ops::Deref;

use dotwork_describe::Entity;
use dotwork_ecs::{Filter, Item, Jobs, Query, QueryData};
use dotwork_jobs::parts::{ParallelCode, ReadView};
use dotwork_jobs::{JobCell, JobList, Pool, profile};

use crate::cells::{Ball, Threads};
use crate::grid::SpatialGrid;
use crate::item::{Point, SpatialItem};

/// An index of items in two or three dimensions, each with a value of type `T`. It dereferences to
/// a [`SpatialGrid`], which has the searches.
///
/// Keep one in a `Cache`, and rebuild it in each update before you search it.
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
#[derive(Debug)]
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
        self.sort(jobs.pool());
    }

    /// Replaces the items with these, which need not come from entities. It waits as
    /// [`rebuild`](Self::rebuild) does.
    pub fn rebuild_from(
        &mut self,
        pool: &Pool,
        items: impl IntoIterator<Item = SpatialItem<P, T>>,
    ) {
        let (given, balls) = (self.given.get_mut(), self.balls.get_mut());
        given.clear();
        given.extend(items.into_iter().map(Some));
        balls.clear();
        balls.extend(given.iter().map(ball_of));
        self.sort(pool);
    }

    /// A view that lets a job search the index. The job receives a [`&SpatialGrid`](SpatialGrid).
    pub fn read(&self) -> ReadView<'_, JobCell<SpatialGrid<P, T>>> {
        self.grid.read()
    }

    fn sort(&mut self, pool: &Pool) {
        let (grid, given) = (self.grid.get_mut(), self.given.get());
        let _span = profile::marker("sort a spatial index").count(given.len() as u64);
        grid.fill(Threads(Some(pool)), self.balls.get(), given);
    }
}

#[inline(always)]
fn ball_of<P: Point, T>(item: &Option<SpatialItem<P, T>>) -> Ball {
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
