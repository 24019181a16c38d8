//! Jobs written as structs.

use std::any::type_name;
use std::fmt;

use super::{Indices, JobBuilder, NoIndices};
use crate::arg::{ArgItem, JobArg, ParallelArg};
use crate::handle::JobHandle;

/// The code of a single job with the arguments `A`, as a type. See [`JobBuilder::using`].
pub trait Job<A: JobArg = ()> {
    /// Does the job.
    fn execute(self, items: ArgItem<'_, A>);
}

/// The code of an index job with the arguments `A`, as a type. See [`JobBuilder::using`].
pub trait IndexJob<A: JobArg = ()> {
    /// Does the job for one index. Mark it `#[simd]` to have it compiled into the loop.
    fn execute(&self, index: usize, items: ArgItem<'_, A>);
}

/// A [`JobBuilder`] that has been given its code by [`JobBuilder::using`].
#[must_use = "a job does nothing until `run`, `schedule` or `schedule_parallel` is called"]
pub struct PreparedJob<'pool, 'env, A, Over, J> {
    builder: JobBuilder<'pool, 'env, A, Over>,
    job: J,
}

impl<A, Over: fmt::Debug, J> fmt::Debug for PreparedJob<'_, '_, A, Over, J> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PreparedJob").field(&self.builder).finish_non_exhaustive()
    }
}

impl<'pool, 'env, A, Over> JobBuilder<'pool, 'env, A, Over> {
    /// Takes the code from a [`Job`] or an [`IndexJob`]. Its type is the default label.
    pub fn using<J>(mut self, job: J) -> PreparedJob<'pool, 'env, A, Over, J> {
        if self.launch.name.label.is_empty() {
            self.launch.name.label = type_name::<J>().into();
        }
        PreparedJob { builder: self, job }
    }
}

impl<'env, A: JobArg, J: Job<A>> PreparedJob<'_, 'env, A, NoIndices, J> {
    /// Completes the job's dependencies, then executes it on this thread.
    #[track_caller]
    pub fn run(self) {
        self.builder.run(|items| self.job.execute(items));
    }

    /// Has a worker execute the job once its dependencies have ended.
    #[track_caller]
    pub fn schedule(self) -> JobHandle
    where
        J: Send + 'env,
    {
        let Self { builder, job } = self;
        builder.schedule(move |items| job.execute(items))
    }
}

impl<'env, A: JobArg, J: IndexJob<A>> PreparedJob<'_, 'env, A, Indices, J> {
    /// Completes the job's dependencies, then executes each index in order, on this thread.
    #[track_caller]
    pub fn run(self) {
        let Self { builder, job } = self;
        builder.run(
            #[inline(always)]
            move |index, items| job.execute(index, items),
        );
    }

    /// Has one thread execute each index in order.
    #[track_caller]
    pub fn schedule(self) -> JobHandle
    where
        J: Send + 'env,
    {
        let Self { builder, job } = self;
        builder.schedule(
            #[inline(always)]
            move |index, items| job.execute(index, items),
        )
    }

    /// Has any number of threads execute the job, once for each index.
    #[track_caller]
    pub fn schedule_parallel(self) -> JobHandle
    where
        A: ParallelArg,
        J: Send + Sync + 'env,
    {
        let Self { builder, job } = self;
        builder.schedule_parallel(
            #[inline(always)]
            move |index, items| job.execute(index, items),
        )
    }
}
