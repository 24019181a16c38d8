//! Describing a job over a query, and starting it.

use std::any::Any;
use std::borrow::Borrow;
use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::panic::{self, AssertUnwindSafe};
use std::ptr::NonNull;
use std::sync::Arc;

use dotwork_jobs::JobHandle;
use dotwork_jobs::parts::{ArgItem, Fence, JobArg, Mode, ParallelArg, ParallelCode, SerialCode};
use dotwork_jobs::profile::{self, Category};
use smallvec::SmallVec;

use super::chunk_job::{TypedJob, run_here};
use super::kernel::{Chunks, Exclusive, JobCode, Shared, Walk};
use super::row_loop::Entities;
use super::run::Run;
use crate::component::CHUNK_ROWS;
use crate::query::{
    ChunkCache, Filter, Filters, Item, Query, QueryChunk, QueryCore, QueryData, Selector, Span,
    Terms, Versions,
};
use crate::scheduler::{Claim, Dispatch, FusedRun, Fusing, JobName};
use crate::util::discard_panic;
use crate::world::World;

/// A job over no more entities than this runs at once if it has nothing to wait for, unless
/// it has proved slow. Waking a thread would take longer.
const SMALL_JOB: usize = 2 * CHUNK_ROWS;

/// A job with at most this many single-chunk archetypes can always be fused. See `is_scattered`.
const MANY_SMALL_ARCHETYPES: usize = 32;

/// A [`QueryJob`] that calls its code for each entity that passes the filter `F`.
#[derive(Debug)]
pub struct ByEntity<F = ()>(PhantomData<F>);
/// A [`QueryJob`] that calls its code for each chunk.
#[derive(Debug)]
pub struct ByChunk;
/// A [`QueryJob`] whose code takes one parameter.
#[derive(Debug)]
pub struct NoArgs;
/// A [`QueryJob`] whose code takes the items of `A` as its second parameter.
#[derive(Debug)]
pub struct WithArgs<A>(pub(super) A);

/// A job over a query, being described. See [`Query::job`].
#[must_use = "a job does nothing until it is run or scheduled"]
pub struct QueryJob<'q, 'w, D, Unit = ByEntity, Args = NoArgs> {
    pub(super) launch: Launch<'q, 'w>,
    pub(super) args: Args,
    marker: PhantomData<fn(D, Unit) -> D>,
}

/// The part of a job that does not depend on its types. It keeps the query borrowed exclusively.
pub(super) struct Launch<'q, 'w> {
    world: &'w World,
    core: &'q QueryCore,
    filters: &'q Filters,
    versions: Versions,
    pub label: Option<&'static str>,
    after: Option<JobHandle>,
}

/// A job that was scheduled. Dropping this is fine: later users of its data wait for it anyway.
pub struct Scheduled<'w> {
    world: &'w World,
    /// `None` if the job has run already.
    run_id: Option<u64>,
}

impl Scheduled<'_> {
    /// The job's handle. Asking for it ends the job's fused run, and lets it start.
    pub fn handle(&self) -> JobHandle {
        self.run_id.map_or_else(JobHandle::default, |run_id| self.world.jobs.handle_of(run_id))
    }

    /// Waits for the job and all that it depends on.
    ///
    /// # Panics
    /// If any job of the world has panicked.
    pub fn complete(self) {
        self.handle().complete();
        self.world.jobs.resume_job_panic();
    }
}

impl<'w, D: QueryData, F: Filter> Query<'w, D, F> {
    /// Starts to describe a job with arguments, a label or dependencies, or one over chunks.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// # #[derive(Component)] struct Health(f32);
    /// fn reap(mut mortals: Query<(Entity, &Health)>, mut commands: Commands) {
    ///     let job = mortals.job().label("reap").with(commands.writer());
    ///     job.schedule_parallel(|(entity, health), commands| {
    ///         if health.0 <= 0.0 {
    ///             commands.despawn(entity);
    ///         }
    ///     });
    /// }
    ///
    /// let mut world = World::new();
    /// world.spawn_batch([Health(1.0), Health(0.0)]);
    /// world.add_system(reap)?;
    /// world.update(0.1);
    /// assert_eq!(world.entity_count(), 1);
    /// # Ok::<(), Error>(())
    /// ```
    #[inline(always)]
    pub fn job(&mut self) -> QueryJob<'_, 'w, D, ByEntity<F>> {
        let launch =
            Launch::new(self.world, self.core, self.filters().prepare(self.world), self.versions());
        QueryJob { launch, args: NoArgs, marker: PhantomData }
    }

    /// Calls `code` for each entity in order, on this thread, in a vectorised loop.
    #[inline]
    pub fn for_each(&mut self, code: impl FnMut(Item<'_, D>)) {
        self.job().run(code);
    }

    /// Has one thread call `code` for each entity in order.
    #[inline]
    pub fn schedule(
        &mut self,
        code: impl FnMut(Item<'_, D>) + SerialCode + 'static,
    ) -> Scheduled<'w> {
        self.job().schedule(code)
    }

    /// Has any number of threads call `code`, once for each entity, in a vectorised loop.
    #[inline]
    pub fn schedule_parallel(
        &mut self,
        code: impl Fn(Item<'_, D>) + ParallelCode + 'static,
    ) -> Scheduled<'w> {
        self.job().schedule_parallel(code)
    }
}

impl<'q, 'w, D, Unit, Args> QueryJob<'q, 'w, D, Unit, Args> {
    /// Names the job in traces and in the message of a panic.
    #[inline]
    pub fn label(mut self, label: &'static str) -> Self {
        self.launch.label = Some(label);
        self
    }

    /// Adds a job that must end first. Jobs that share data are ordered without this.
    pub fn after(mut self, earlier: impl Borrow<JobHandle>) -> Self {
        let all = self.launch.after.iter().chain([earlier.borrow()]);
        self.launch.after = Some(JobHandle::combine(all));
        self
    }
}

impl<'q, 'w, D, F, Args> QueryJob<'q, 'w, D, ByEntity<F>, Args> {
    /// Makes the job call its code once for each chunk, with a [`QueryChunk`]. Arguments that go
    /// by index then have one element for each chunk.
    #[inline]
    pub fn chunks(self) -> QueryJob<'q, 'w, D, ByChunk, Args> {
        QueryJob { launch: self.launch, args: self.args, marker: PhantomData }
    }
}

impl<'q, 'w, D, Unit> QueryJob<'q, 'w, D, Unit> {
    /// Gives the job an argument, or a tuple of them: views of lookups and containers, a command
    /// writer, [`ChunkIndex`](crate::ChunkIndex) or [`DenseIndex`](crate::DenseIndex).
    #[inline]
    pub fn with<A: JobArg>(self, args: A) -> QueryJob<'q, 'w, D, Unit, WithArgs<A>> {
        QueryJob { launch: self.launch, args: WithArgs(args), marker: PhantomData }
    }
}

macro_rules! launchers {
    ($unit:ty, $walk:ty, $item:ty $(, $filter:ident)?) => {
        impl<'w, D: QueryData, A: JobArg $(, $filter: Filter)?> QueryJob<'_, 'w, D, $unit, WithArgs<A>> {
            /// Waits for what the job depends on, then runs it in order on this thread. `code` may
            /// borrow anything.
            #[inline]
            pub fn run(self, code: impl FnMut($item, ArgItem<'_, A>)) {
                self.launch.run::<$walk, A, _>(self.args.0, Exclusive(UnsafeCell::new(code)));
            }

            /// Has one thread run the job, in order.
            #[inline]
            #[expect(unsafe_code, reason = "passes a query's access on to a job")]
            pub fn schedule(
                self,
                code: impl FnMut($item, ArgItem<'_, A>) + SerialCode + 'static,
            ) -> Scheduled<'w> {
                let code = Exclusive(UnsafeCell::new(code));
                // SAFETY: the code is `Send` and `'static`, and the job is serial.
                unsafe { self.launch.schedule::<$walk, A, _>(self.args.0, code, true) }
            }

            /// Has any number of threads run the job.
            #[inline]
            #[expect(unsafe_code, reason = "passes a query's access on to a job")]
            pub fn schedule_parallel(
                self,
                code: impl Fn($item, ArgItem<'_, A>) + ParallelCode + 'static,
            ) -> Scheduled<'w>
            where
                A: ParallelArg,
            {
                // SAFETY: the code and the arguments may be shared, and the code is `'static`.
                unsafe { self.launch.schedule::<$walk, A, _>(self.args.0, Shared(code), false) }
            }
        }

        impl<'w, D: QueryData $(, $filter: Filter)?> QueryJob<'_, 'w, D, $unit> {
            /// Waits for what the job depends on, then runs it in order on this thread. `code` may
            /// borrow anything.
            #[inline]
            pub fn run(self, mut code: impl FnMut($item)) {
                self.with(()).run(
                    #[inline(always)]
                    move |item, ()| code(item),
                );
            }

            /// Has one thread run the job, in order.
            #[inline]
            #[expect(unsafe_code, reason = "passes a query's access on to a job")]
            pub fn schedule(self, code: impl FnMut($item) + SerialCode + 'static) -> Scheduled<'w> {
                let mut code = code;
                let code = Exclusive(UnsafeCell::new(
                    #[inline(always)]
                    move |item: $item, (): ()| code(item),
                ));
                // SAFETY: the user's code is `Send` and `'static`, and the job is serial.
                unsafe { self.launch.schedule::<$walk, (), _>((), code, true) }
            }

            /// Has any number of threads run the job.
            #[inline]
            #[expect(unsafe_code, reason = "passes a query's access on to a job")]
            pub fn schedule_parallel(
                self,
                code: impl Fn($item) + ParallelCode + 'static,
            ) -> Scheduled<'w> {
                let code = Shared(
                    #[inline(always)]
                    move |item: $item, (): ()| code(item),
                );
                // SAFETY: the user's code may be shared, and is `'static`.
                unsafe { self.launch.schedule::<$walk, (), _>((), code, false) }
            }
        }
    };
}

launchers!(ByEntity<F>, Entities<D::Terms, F>, Item<'_, D>, F);
launchers!(ByChunk, Chunks<D>, QueryChunk<'_, D>);

impl<'q, 'w> Launch<'q, 'w> {
    /// `core` and `filters` must be those of a query whose access the job may use for `'q`.
    #[inline(always)]
    pub(super) fn new(
        world: &'w World,
        core: &'q QueryCore,
        filters: &'q Filters,
        versions: Versions,
    ) -> Self {
        Self { world, core, filters, versions, label: None, after: None }
    }

    #[inline(always)]
    fn selector(&self) -> Selector<'_> {
        self.core.selector(self.world, self.filters)
    }

    #[inline(always)]
    #[expect(unsafe_code, reason = "passes a query's access on to a job")]
    fn chunk_cache(&self) -> &ChunkCache {
        // SAFETY: `Launch` borrows the world, which is not `Sync`, so this is the world's thread.
        unsafe { self.selector().chunk_cache() }
    }

    #[inline(always)]
    fn name(&self) -> JobName {
        JobName { system: self.world.running.name, label: self.label }
    }

    #[inline(always)]
    fn typed_job<W: Walk, A: JobArg, C>(&self, args: &mut A, code: C) -> TypedJob<W, A::State, C> {
        let (matcher, tests) = (self.core.matcher(self.world), self.filters.tests.as_ref());
        let simd = self.world.jobs.pool().simd();
        let shares_bits = self.world.running.shares_bits
            || W::Terms::FOOTPRINT.flag_bytes > 1 && self.core.description.switches_twice();
        let tests = tests.map(Arc::clone);
        TypedJob::new(matcher, tests, self.versions, simd, shares_bits, args.state(), code)
    }

    #[inline(always)]
    #[expect(unsafe_code, reason = "passes a query's access on to a job")]
    pub(super) fn run<W: Walk, A: JobArg, C: JobCode<W, A::State>>(self, args: A, code: C) {
        self.core.wait(self.world, Mode::Write);
        self.after.iter().for_each(JobHandle::complete);
        args.declare(&mut |fence, mode| self.world.jobs.wait(fence, mode));
        let _span = self.label.map(|label| profile::span(Category::Job, label));
        // SAFETY: all conflicting jobs have ended.
        unsafe { self.run_now::<W, A, C>(args, code) }
    }

    /// # Safety
    /// No job that conflicts with the walk's terms or the arguments may be unfinished.
    #[inline(always)]
    #[expect(unsafe_code, reason = "passes a query's access on to a job")]
    pub(super) unsafe fn run_now<W: Walk, A: JobArg, C: JobCode<W, A::State>>(
        &self,
        mut args: A,
        code: C,
    ) {
        let mut job = self.typed_job::<W, A, C>(&mut args, code);
        // SAFETY: the caller has waited for all conflicting jobs, and the query and arguments are
        // borrowed.
        unsafe { run_here(&mut job, self.selector()) }
    }

    /// # Safety
    /// `code` must own all that it uses, and be fit to send to another thread. Unless the job is
    /// serial, threads must be able to share it and the arguments.
    #[inline(always)]
    #[expect(unsafe_code, reason = "passes a query's access on to a job")]
    pub(super) unsafe fn schedule<W: Walk, A: JobArg, C: JobCode<W, A::State>>(
        self,
        mut args: A,
        code: C,
        is_serial: bool,
    ) -> Scheduled<'w> {
        let world = self.world;
        let mut can_start = self.can_start() && self.is_small();
        args.declare(&mut |fence, mode| can_start = can_start && fence.is_ready(mode));
        let job = self.typed_job::<W, A, C>(&mut args, code);
        let dispatch = match can_start {
            true if !is_serial && self.can_be_shared() => self.core.timing.next_dispatch(),
            true => Dispatch::Inline,
            false => Dispatch::Deferred,
        };
        if !matches!(dispatch, Dispatch::Deferred) {
            let name = self.name();
            let _span = profile::span(Category::Job, name.short());
            let run = AssertUnwindSafe(|| {
                let mut job = job;
                // SAFETY: no conflicting job is left, and the query and arguments are borrowed.
                unsafe { run_here(&mut job, self.selector()) }
            });
            if let Err(payload) = panic::catch_unwind(run) {
                let message = name.describe_panic(&*payload);
                discard_panic(payload);
                world.jobs.panic_with(message);
            }
            if let Dispatch::Timed(start) = dispatch {
                self.core.timing.record(start.elapsed());
            }
            return Scheduled { world, run_id: None };
        }

        let (mut job, name) = (Some(job), self.name());
        let counts = TypedJob::<W, A::State, C>::COUNTS_ENTITIES;
        let declare = |visit: &mut dyn FnMut(&Fence, Mode)| args.declare(visit);
        self.defer(&declare, is_serial, counts, &mut |run| {
            // SAFETY: this is the world's thread, and the caller of `schedule` guarantees that the
            // job can be sent and, unless it is serial, shared. The job claims the structure's
            // fence, so the storage and the matcher stay until it ends.
            job.take().into_iter().for_each(|job| unsafe { run.push(job, name, self.selector()) });
        })
    }

    /// Whether the job has few enough entities to run on this thread. This reads change versions,
    /// so `can_start` must hold.
    #[inline]
    fn is_small(&self) -> bool {
        let (selector, cache, mut entities) = (self.selector(), self.chunk_cache(), 0);
        if let Some(sources) = selector.source_count() {
            return sources <= SMALL_JOB;
        }
        let mut fits = |more| {
            entities += more;
            entities <= SMALL_JOB
        };
        cache.spans.iter().all(|span| match *span {
            Span::Cached(ref range) => cache.cached_chunks[range.clone()].iter().all(|cached| {
                let is_skipped = || !selector.may_pass(&selector.matcher.matches[cached.found]);
                selector.tests.is_some() && is_skipped()
                    || fits(selector.storage.population(cached.archetype))
            }),
            Span::Archetype(found) => {
                let (found, chunks) = selector.archetype(found);
                // A type lowers its `chunk_rows` when each entity is much work, so count such a
                // chunk as a full one.
                let rows = selector.storage.archetype(found.archetype).rows;
                let weight = |entities, chunks| match rows {
                    CHUNK_ROWS => entities,
                    _ => chunks * CHUNK_ROWS,
                };
                if !selector.may_pass(found) {
                    true
                } else if selector.filters_by_value() {
                    selector.passing(chunks).all(|(_, chunk)| fits(weight(chunk.len(), 1)))
                } else {
                    fits(weight(selector.storage.population(found.archetype), chunks.len()))
                }
            }
        })
    }

    /// Whether the pool has several threads, and the job has more than one chunk to give them.
    #[inline]
    fn can_be_shared(&self) -> bool {
        let has_parts = match self.chunk_cache().spans[..] {
            [] => false,
            [Span::Cached(ref range)] => range.len() > 1,
            _ => true,
        };
        has_parts && self.world.jobs.pool().threads() > 1
    }

    /// Whether the job has so many single-chunk archetypes that matching them up with those of
    /// other jobs would cost more than fusion saves.
    fn is_scattered(&self) -> bool {
        let (selector, cache) = (self.selector(), self.chunk_cache());
        let chunks = |span: &Span| match *span {
            Span::Cached(_) => 0,
            Span::Archetype(found) => selector.archetype(found).1.len(),
        };
        let range = cache.cached_chunks.len();
        range > MANY_SMALL_ARCHETYPES && range > 4 * cache.spans.iter().map(chunks).sum::<usize>()
    }

    /// Whether the job can start now: its dependencies have ended, and no other job conflicts with
    /// its query.
    #[inline]
    fn can_start(&self) -> bool {
        let (jobs, mut can_start) = (&self.world.jobs, true);
        if jobs.is_busy() {
            self.core.fences(self.world, |fence, mode| {
                can_start = can_start && fence.is_ready(mode) && !jobs.is_claimed(fence, mode);
            });
        }
        can_start && self.after.as_ref().is_none_or(JobHandle::is_complete)
    }

    /// Hands the job that `push` gives to the scheduler.
    #[expect(unsafe_code, reason = "passes a query's access on to a job")]
    fn defer(
        &self,
        declare: &dyn Fn(&mut dyn FnMut(&Fence, Mode)),
        is_serial: bool,
        counts_entities: bool,
        push: &mut dyn FnMut(&mut Run),
    ) -> Scheduled<'w> {
        let (world, mut claims) = (self.world, SmallVec::<[Claim; 24]>::new());
        let claim = |fence: &Fence, mode, is_chunk_local| Claim {
            fence: NonNull::from(fence),
            mode,
            is_chunk_local,
        };
        world.common_fences(|fence| claims.push(claim(fence, Mode::Read, true)));
        let (common, mut is_foreign) = (claims.len(), false);
        self.core.fences(world, |fence, mode| claims.push(claim(fence, mode, true)));
        claims.extend(self.core.remote_fences().map(|fence| claim(fence, Mode::Read, false)));
        declare(&mut |fence, mode| {
            if !claims[..common].iter().any(|own| own.fence == NonNull::from(fence)) {
                is_foreign |= !world.jobs.is_type_fence(fence);
                claims.push(claim(fence, mode, false));
            }
        });
        // A lookup may see the enabled bits that other parts of this same job switch. The result
        // then repeats only if the parts run in a fixed order.
        let is_serial = is_serial || world.running.shares_bits && crosses_itself(&claims);
        let fusing = if is_serial || counts_entities || self.after.is_some() || self.is_scattered()
        {
            Fusing::Alone { is_serial, after: self.after.clone().unwrap_or_default() }
        } else if is_foreign {
            Fusing::Closing
        } else {
            Fusing::Open
        };
        let push = &mut |run: &mut dyn FusedRun| {
            push((run as &mut dyn Any).downcast_mut().expect("every run is made here"));
        };
        // SAFETY: the claims cover the query and the arguments. The world keeps its own fences,
        // and a job with any other is released before the borrow of its arguments ends.
        let run_id = Some(unsafe {
            world.jobs.add(&claims, fusing, |panics| Arc::new(Run::new(panics)), push)
        });
        if world.running.shares_bits && world.jobs.had_main_thread_access() {
            // This thread may be inside a loop that tests enabled bits or versions which the job
            // changes. The job must end now, or the loop's result would depend on timing.
            Scheduled { world, run_id }.complete();
        }
        Scheduled { world, run_id }
    }
}

/// Whether a job's arguments conflict with its query.
fn crosses_itself(claims: &[Claim]) -> bool {
    let of_query = claims.iter().filter(|claim| claim.is_chunk_local);
    claims.iter().filter(|claim| !claim.is_chunk_local).any(|arg| {
        of_query.clone().any(|own| own.fence == arg.fence && own.mode.max(arg.mode) == Mode::Write)
    })
}

impl<D, Unit, Args> std::fmt::Debug for QueryJob<'_, '_, D, Unit, Args> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("QueryJob").field("label", &self.launch.label).finish_non_exhaustive()
    }
}

impl std::fmt::Debug for Scheduled<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scheduled").finish_non_exhaustive()
    }
}
