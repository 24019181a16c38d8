//! Jobs written as structs.

use std::cell::UnsafeCell;

use dotwork_jobs::parts::{ArgItem, JobArg, ParallelArg};

use super::builder::{ByChunk, ByEntity, NoArgs, QueryJob, Scheduled, WithArgs};
use super::kernel::{Chunks, Exclusive, Shared};
use super::row_loop::Entities;
use crate::query::{Filter, Item, QueryChunk, QueryData};
use crate::util::short_name;

/// A job for each entity, written as a struct so that several systems can use it.
///
/// ```
/// # use dotwork_ecs::*;
/// # #[derive(Component)] struct Speed(f32);
/// struct Drag(f32);
///
/// impl EntityJob<&mut Speed> for Drag {
///     #[inline(always)]
///     fn execute(&self, speed: &mut Speed, (): ()) {
///         speed.0 *= self.0;
///     }
/// }
///
/// let mut world = World::new();
/// let boat = world.spawn(Speed(8.0));
/// world.query::<&mut Speed>().job().using(Drag(0.5)).schedule_parallel();
/// assert_eq!(world.get::<Speed>(boat)?.0, 4.0);
/// # Ok::<(), Error>(())
/// ```
pub trait EntityJob<D: QueryData, A: JobArg = ()> {
    /// Handles one entity. Mark it `#[simd]` or `#[inline(always)]` to have its loop vectorised.
    fn execute(&self, item: Item<'_, D>, args: ArgItem<'_, A>);
}

/// A job for each chunk, written as a struct. See [`EntityJob`].
pub trait ChunkJob<D: QueryData, A: JobArg = ()> {
    /// Handles one chunk.
    fn execute(&self, chunk: QueryChunk<'_, D>, args: ArgItem<'_, A>);
}

/// A job over a query whose code is the struct `J`.
#[must_use = "a job does nothing until it is run or scheduled"]
pub struct PreparedJob<'q, 'w, D, Unit, A, J>(QueryJob<'q, 'w, D, Unit, WithArgs<A>>, J);

impl<'q, 'w, D, Unit, A> QueryJob<'q, 'w, D, Unit, WithArgs<A>> {
    /// Takes the job's code from a struct, whose name is the job's label unless it has one.
    pub fn using<J>(mut self, job: J) -> PreparedJob<'q, 'w, D, Unit, A, J> {
        self.launch.label.get_or_insert_with(short_name::<J>);
        PreparedJob(self, job)
    }
}

impl<'q, 'w, D, Unit> QueryJob<'q, 'w, D, Unit, NoArgs> {
    /// Takes the job's code from a struct, whose name is the job's label unless it has one.
    pub fn using<J>(self, job: J) -> PreparedJob<'q, 'w, D, Unit, (), J> {
        self.with(()).using(job)
    }
}

macro_rules! launchers {
    ($unit:ty, $job:ident, $walk:ty, $item:ty $(, $filter:ident)?) => {
        impl<'w, D: QueryData, A: JobArg, J: $job<D, A> $(, $filter: Filter)?> PreparedJob<'_, 'w, D, $unit, A, J> {
            #[inline(always)]
            fn code(job: J) -> impl Fn($item, ArgItem<'_, A>) {
                #[inline(always)]
                move |item, args| job.execute(item, args)
            }

            /// Waits for what the job depends on, then runs it in order on this thread.
            pub fn run(self) {
                self.0.run(Self::code(self.1));
            }

            /// Has one thread run the job, in order.
            #[expect(unsafe_code, reason = "passes a query's access on to a job")]
            pub fn schedule(self) -> Scheduled<'w>
            where
                J: Send + 'static,
            {
                let code = Exclusive(UnsafeCell::new(Self::code(self.1)));
                // SAFETY: the struct is `Send` and `'static`, and the job is serial.
                unsafe { self.0.launch.schedule::<$walk, A, _>(self.0.args.0, code, true) }
            }

            /// Has any number of threads run the job.
            #[expect(unsafe_code, reason = "passes a query's access on to a job")]
            pub fn schedule_parallel(self) -> Scheduled<'w>
            where
                J: Send + Sync + 'static,
                A: ParallelArg,
            {
                let code = Shared(Self::code(self.1));
                // SAFETY: the struct and the arguments may be shared, and the struct is `'static`.
                unsafe { self.0.launch.schedule::<$walk, A, _>(self.0.args.0, code, false) }
            }
        }
    };
}

launchers!(ByEntity<F>, EntityJob, Entities<D::Terms, F>, Item<'_, D>, F);
launchers!(ByChunk, ChunkJob, Chunks<D>, QueryChunk<'_, D>);

impl<D, Unit, A, J> std::fmt::Debug for PreparedJob<'_, '_, D, Unit, A, J> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PreparedJob").field("label", &self.0.launch.label).finish_non_exhaustive()
    }
}
