//! Describing a job over a query, and starting it.
#![expect(unsafe_code, reason = "passes a query's access on to a job")]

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

use super::chunk_job::{QueryMember, run_here};
use super::kernel::{Chunks, Code, Entities, Exclusive, Shared, Walk};
use super::run::Run;
use crate::component::CHUNK_ROWS;
use crate::query::{
    Filter, Filters, Item, Leg, Query, QueryChunk, QueryCore, QueryData, Route, Selector, Versions,
};
use crate::scheduler::{Claim, FusedRun, Fusing, JobName, Turn};
use crate::util::discard_panic;
use crate::world::World;

/// A job over no more entities than this runs at once if it has nothing to wait for, unless
/// it has proved slow. Waking a thread would take longer.
const SMALL_JOB: usize = 2 * CHUNK_ROWS;

/// Up to this many archetypes of one chunk never keep a job from being fused.
const MANY_STOPS: usize = 32;

/// A [`QueryJob`] that calls its code for each entity.
#[derive(Debug)]
pub struct ByEntity;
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

/// It stands for an exclusive borrow of its query.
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
    ticket: Option<u64>,
}

impl Scheduled<'_> {
    /// The job's handle. Asking for it ends the job's fused run, and lets it start.
    pub fn handle(&self) -> JobHandle {
        self.ticket.map_or_else(JobHandle::default, |ticket| self.world.jobs.handle_of(ticket))
    }

    /// Waits for the job and all that it depends on.
    ///
    /// # Panics
    /// If a job of the world has.
    pub fn complete(self) {
        self.handle().complete();
        self.world.jobs.raise();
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
    pub fn job(&mut self) -> QueryJob<'_, 'w, D> {
        let (world, core, versions) = (self.world, &**self.core, self.versions());
        let filters = self.filters();
        let launch = Launch { world, core, filters, versions, label: None, after: None };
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

impl<'q, 'w, D, Args> QueryJob<'q, 'w, D, ByEntity, Args> {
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
    ($unit:ty, $walk:ty, $item:ty) => {
        impl<'w, D: QueryData, A: JobArg> QueryJob<'_, 'w, D, $unit, WithArgs<A>> {
            /// Waits for what the job depends on, then runs it in order on this thread. `code` may
            /// borrow anything.
            #[inline]
            pub fn run(self, code: impl FnMut($item, ArgItem<'_, A>)) {
                self.launch.run::<$walk, A, _>(self.args.0, Exclusive(UnsafeCell::new(code)));
            }

            /// Has one thread run the job, in order.
            #[inline]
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

        impl<'w, D: QueryData> QueryJob<'_, 'w, D, $unit> {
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

launchers!(ByEntity, Entities<D::Terms>, Item<'_, D>);
launchers!(ByChunk, Chunks<D>, QueryChunk<'_, D>);

impl<'q, 'w> Launch<'q, 'w> {
    #[inline(always)]
    fn selector(&self) -> Selector<'_> {
        self.core.selector(self.world, self.filters)
    }

    #[inline(always)]
    fn route(&self) -> &Route {
        // SAFETY: only the world's own thread can borrow it.
        unsafe { self.selector().route() }
    }

    #[inline(always)]
    fn name(&self) -> JobName {
        JobName { system: self.world.running.name, label: self.label }
    }

    #[inline(always)]
    fn member<W: Walk, A: JobArg, C>(&self, args: &mut A, code: C) -> QueryMember<W, A::State, C> {
        let (matcher, tests) = (self.core.matcher(self.world), self.filters.tests.as_ref());
        let simd = self.world.jobs.pool().simd();
        let (tests, is_entangled) = (tests.map(Arc::clone), self.world.running.is_entangled);
        QueryMember::new(matcher, tests, self.versions, simd, is_entangled, args.state(), code)
    }

    #[inline(always)]
    pub(super) fn run<W: Walk, A: JobArg, C: Code<W, A::State>>(self, mut args: A, code: C) {
        self.core.wait(self.world, Mode::Write);
        self.after.iter().for_each(JobHandle::complete);
        args.declare(&mut |fence, mode| self.world.jobs.wait(fence, mode));
        let _span = self.label.map(|label| profile::span(Category::Job, label));
        let mut job = self.member::<W, A, C>(&mut args, code);
        // SAFETY: all conflicting jobs have ended, and the query and arguments are borrowed.
        unsafe { run_here(&mut job, self.selector()) }
    }

    /// # Safety
    /// `code` must own all that it uses, and be fit to send to another thread. Unless the job is
    /// serial, threads must be able to share it and the arguments.
    #[inline(always)]
    pub(super) unsafe fn schedule<W: Walk, A: JobArg, C: Code<W, A::State>>(
        self,
        mut args: A,
        code: C,
        is_serial: bool,
    ) -> Scheduled<'w> {
        let world = self.world;
        let mut is_free = self.is_free() && self.is_small();
        args.declare(&mut |fence, mode| is_free = is_free && fence.is_ready(mode));
        let job = self.member::<W, A, C>(&mut args, code);
        let turn = match is_free {
            true if !is_serial && self.can_be_shared() => self.core.pace.next_turn(),
            true => Turn::Inline,
            false => Turn::Deferred,
        };
        if !matches!(turn, Turn::Deferred) {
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
            if let Turn::Timed(start) = turn {
                self.core.pace.record(start.elapsed());
            }
            return Scheduled { world, ticket: None };
        }

        let (mut job, name) = (Some(job), self.name());
        let counts = QueryMember::<W, A::State, C>::COUNTS_ENTITIES;
        let declare = |visit: &mut dyn FnMut(&Fence, Mode)| args.declare(visit);
        self.defer(&declare, is_serial, counts, &mut |run| {
            // SAFETY: the caller's promise. The job claims the fence that keeps the storage.
            job.take().into_iter().for_each(|job| unsafe { run.push(job, name, self.selector()) });
        })
    }

    /// The job must be free, since this looks at versions.
    #[inline]
    fn is_small(&self) -> bool {
        let (selector, route, mut entities) = (self.selector(), self.route(), 0);
        let mut fits = |more| {
            entities += more;
            entities <= SMALL_JOB
        };
        route.legs.iter().all(|leg| match *leg {
            Leg::Stops(ref stops) => route.stops[stops.clone()].iter().all(|stop| {
                let is_skipped = || !selector.may_pass(&selector.matcher.matches[stop.found]);
                selector.tests.is_some() && is_skipped()
                    || fits(selector.storage.population(stop.archetype))
            }),
            Leg::Chunks(found) => {
                let (found, chunks) = selector.archetype(found);
                // Whoever lowered the capacity of chunks has much to do for each entity.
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

    /// Whether there are threads to help, and chunks for them.
    #[inline]
    fn can_be_shared(&self) -> bool {
        let has_parts = match self.route().legs[..] {
            [] => false,
            [Leg::Stops(ref stops)] => stops.len() > 1,
            _ => true,
        };
        has_parts && self.world.jobs.pool().threads() > 1
    }

    /// Whether the job has so many small archetypes that lining them up with those of other jobs
    /// would cost more than fusion saves.
    fn is_scattered(&self) -> bool {
        let (selector, route) = (self.selector(), self.route());
        let chunks = |leg: &Leg| match *leg {
            Leg::Stops(_) => 0,
            Leg::Chunks(found) => selector.archetype(found).1.len(),
        };
        let stops = route.stops.len();
        stops > MANY_STOPS && stops > 4 * route.legs.iter().map(chunks).sum::<usize>()
    }

    /// Whether the job's handles and types are all ready.
    #[inline]
    fn is_free(&self) -> bool {
        let (jobs, mut is_free) = (&self.world.jobs, true);
        if jobs.is_busy() {
            self.core.fences(self.world, |fence, mode| {
                is_free = is_free && fence.is_ready(mode) && !jobs.is_claimed(fence, mode);
            });
        }
        is_free && self.after.as_ref().is_none_or(JobHandle::is_complete)
    }

    /// Hands the job that `push` gives to the scheduler.
    fn defer(
        &self,
        declare: &dyn Fn(&mut dyn FnMut(&Fence, Mode)),
        is_serial: bool,
        counts_entities: bool,
        push: &mut dyn FnMut(&mut Run),
    ) -> Scheduled<'w> {
        let (world, mut claims) = (self.world, SmallVec::<[Claim; 24]>::new());
        let claim = |fence: &Fence, mode, is_confined| Claim {
            fence: NonNull::from(fence),
            mode,
            is_confined,
        };
        world.common_fences(|fence| claims.push(claim(fence, Mode::Read, true)));
        let (common, mut is_foreign) = (claims.len(), false);
        self.core.fences(world, |fence, mode| claims.push(claim(fence, mode, true)));
        declare(&mut |fence, mode| {
            if !claims[..common].iter().any(|own| own.fence == NonNull::from(fence)) {
                is_foreign |= !world.jobs.is_type_fence(fence);
                claims.push(claim(fence, mode, false));
            }
        });
        // A lookup may see the bits that other parts of this very job switch. Only one order of
        // the parts gives a repeatable result.
        let is_serial = is_serial || world.running.is_entangled && crosses_itself(&claims);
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
        let ticket = Some(unsafe {
            world.jobs.add(&claims, fusing, |panics| Arc::new(Run::new(panics)), push)
        });
        if world.running.is_entangled && world.jobs.has_lent() {
            // This thread may be in the middle of a loop whose bits or versions the job shares.
            Scheduled { world, ticket }.complete();
        }
        Scheduled { world, ticket }
    }
}

/// Whether a job's arguments conflict with its query.
fn crosses_itself(claims: &[Claim]) -> bool {
    let of_query = claims.iter().filter(|claim| claim.is_confined);
    claims.iter().filter(|claim| !claim.is_confined).any(|arg| {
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
