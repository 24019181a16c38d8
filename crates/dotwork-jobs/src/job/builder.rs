//! Describing a job, and the ways to start it.

use std::borrow::{Borrow, Cow};
use std::fmt;

use super::launch::Launch;
use crate::arg::{ArgItem, ArgState, JobArg, ParallelArg};
use crate::captures::{ParallelCode, SerialCode};
use crate::handle::JobHandle;
use crate::pool::Pool;

/// A job being described. Start with [`Pool::job`] or [`Scope::job`](crate::Scope::job).
///
/// `A` is what was given to [`with`](Self::with), and `Over` is [`NoIndices`] or [`Indices`]. The
/// job's code may borrow for `'env`.
#[must_use = "a job does nothing until `run`, `schedule` or `schedule_parallel` is called"]
pub struct JobBuilder<'pool, 'env, A = (), Over = NoIndices> {
    pub(super) launch: Launch<'pool, 'env>,
    args: A,
    over: Over,
}

/// Marks a [`JobBuilder`] whose code is called once.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NoIndices;

/// Marks a [`JobBuilder`] whose code is called once per index.
#[derive(Clone, Copy, Debug)]
pub struct Indices {
    /// `None` takes the length from the arguments.
    pub(super) len: Option<usize>,
    pub(super) batch: Option<usize>,
}

impl Pool {
    /// Starts to describe a job. See the [crate's example](crate).
    pub fn job(&self) -> JobBuilder<'_, 'static> {
        JobBuilder::new(Launch::new(self))
    }
}

impl<'pool, 'env> JobBuilder<'pool, 'env> {
    pub(super) fn new(launch: Launch<'pool, 'env>) -> Self {
        Self { launch, args: (), over: NoIndices }
    }
}

impl<A, Over> JobBuilder<'_, '_, A, Over> {
    /// Names the job in traces and in the message of a panic.
    pub fn label(mut self, label: impl Into<Cow<'static, str>>) -> Self {
        self.launch.name.label = label.into();
        self
    }

    /// Says who scheduled the job. A panic names both that and the label.
    pub fn owner(mut self, owner: &'static str) -> Self {
        self.launch.name.owner = owner;
        self
    }

    /// Adds a job that must end first. Jobs that share a container are ordered without this.
    pub fn after(mut self, earlier: impl Borrow<JobHandle>) -> Self {
        self.launch.after = JobHandle::combine([&self.launch.after, earlier.borrow()]);
        self
    }
}

impl<'pool, 'env, Over> JobBuilder<'pool, 'env, (), Over> {
    /// Gives the job a view of a container, or a tuple of views. Its code receives their items.
    pub fn with<A: JobArg>(self, args: A) -> JobBuilder<'pool, 'env, A, Over> {
        JobBuilder { launch: self.launch, args, over: self.over }
    }
}

impl<'pool, 'env, A: JobArg> JobBuilder<'pool, 'env, A> {
    /// Makes the job call its code for each index in `0..len`.
    ///
    /// The job panics, before any call, if an `each` or `each_mut` argument is shorter.
    pub fn indices(self, len: usize) -> JobBuilder<'pool, 'env, A, Indices> {
        self.over(Some(len))
    }

    /// Makes the job call its code for each element of its `each` and `each_mut` arguments.
    ///
    /// They are counted when the job starts, so an earlier job may still be filling them. The job
    /// panics, before any call, if their lengths differ.
    pub fn all_indices(self) -> JobBuilder<'pool, 'env, A, Indices> {
        const {
            assert!(
                A::State::INDEXED,
                "`all_indices` needs an `each()` or `each_mut()` argument to count\n\
                 help: call `with` first, or give the length with `indices(n)`"
            );
        }
        self.over(None)
    }

    fn over(self, len: Option<usize>) -> JobBuilder<'pool, 'env, A, Indices> {
        JobBuilder { launch: self.launch, args: self.args, over: Indices { len, batch: None } }
    }

    /// Completes the job's dependencies, then calls `code` on this thread. It may borrow anything.
    #[track_caller]
    pub fn run<R>(self, code: impl FnOnce(ArgItem<'_, A>) -> R) -> R {
        let mut result = None;
        self.launch.run_once(self.args, |items| result = Some(code(items)));
        result.expect("a job that returns has called its code")
    }

    /// Has a worker call `code` once the job's dependencies have ended.
    #[track_caller]
    pub fn schedule(self, code: impl FnOnce(ArgItem<'_, A>) + SerialCode + 'env) -> JobHandle {
        self.launch.schedule_once(self.args, code)
    }
}

impl<'env, A: JobArg> JobBuilder<'_, 'env, A, Indices> {
    /// Sets how many indices make a batch, the smallest share of the job that a thread takes.
    ///
    /// The default is 64, or more for over 65,536 indices. Lower it when each index is slow. A job
    /// of one batch with nothing to wait for runs at once, on the thread that schedules it.
    ///
    /// A job that appends, reduces or records commands keeps something for each batch. It panics,
    /// before any call, if it has over 2²⁴ of them.
    ///
    /// # Panics
    /// If `indices` is zero.
    #[track_caller]
    pub fn batch(mut self, indices: usize) -> Self {
        self.over.batch = Some(checked_batch(indices));
        self
    }

    /// Completes the job's dependencies, then calls `code` for each index in order, on this
    /// thread. It may borrow anything.
    #[track_caller]
    pub fn run(self, code: impl FnMut(usize, ArgItem<'_, A>)) {
        self.launch.run_serial(self.args, self.over, code);
    }

    /// Has one thread call `code` for each index in order.
    #[track_caller]
    pub fn schedule(
        self,
        code: impl FnMut(usize, ArgItem<'_, A>) + SerialCode + 'env,
    ) -> JobHandle {
        self.launch.schedule_serial(self.args, self.over, code)
    }

    /// Has any number of threads call `code`, once for each index.
    #[track_caller]
    pub fn schedule_parallel(
        self,
        code: impl Fn(usize, ArgItem<'_, A>) + ParallelCode + 'env,
    ) -> JobHandle
    where
        A: ParallelArg,
    {
        self.launch.schedule_parallel(self.args, self.over, code)
    }
}

impl<A, Over: fmt::Debug> fmt::Debug for JobBuilder<'_, '_, A, Over> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut job = f.debug_struct("JobBuilder");
        job.field("label", &self.launch.name.label)
            .field("over", &self.over)
            .finish_non_exhaustive()
    }
}

#[track_caller]
pub(super) fn checked_batch(indices: usize) -> usize {
    assert!(indices > 0, "a batch cannot have 0 indices\nhelp: give 1 or more");
    indices
}
