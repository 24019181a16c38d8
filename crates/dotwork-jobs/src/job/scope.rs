//! Jobs that borrow local data.

use std::marker::PhantomData;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;
use std::{fmt, mem};

use super::JobBuilder;
use super::launch::Launch;
use crate::handle::JobHandle;
use crate::pool::Pool;
use crate::pool::wait_for;
use crate::sync::unpoisoned;

/// Schedules jobs that may borrow for `'env`. See [`Pool::scope`].
pub struct Scope<'env> {
    pool: Pool,
    jobs: Mutex<Vec<JobHandle>>,
    /// Invariant, or a job could borrow something that dies inside the scope.
    env: PhantomData<fn(&'env ()) -> &'env ()>,
}

impl Pool {
    /// Calls `code` with a scope whose jobs may borrow, and completes them all before it returns.
    ///
    /// ```
    /// let pool = dotwork_jobs::Pool::new(2);
    /// let (words, mut letters, mut longest) = (["a", "scoped", "job"], 0, None);
    /// pool.scope(|scope| {
    ///     scope.job().schedule(|()| letters = words.concat().len());
    ///     scope.job().schedule(|()| longest = words.iter().max_by_key(|word| word.len()));
    /// });
    /// assert_eq!((letters, longest), (10, Some(&"scoped")));
    /// ```
    ///
    /// # Panics
    /// Resumes a panic of `code` or else of a job, after all the jobs have ended.
    pub fn scope<'env, R>(&self, code: impl FnOnce(&Scope<'env>) -> R) -> R {
        let scope = Scope { pool: self.clone(), jobs: Mutex::default(), env: PhantomData };
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| code(&scope)));
        // `scope` lives for less than `'env`, so no job can borrow it to add more jobs. The list is
        // final.
        let jobs = mem::take(&mut *unpoisoned(scope.jobs.lock()));
        wait_for(&jobs);
        let result = outcome.unwrap_or_else(|payload| panic::resume_unwind(payload));
        JobHandle::combine(jobs).complete();
        result
    }
}

impl<'env> Scope<'env> {
    /// Starts to describe a job, as [`Pool::job`] does.
    pub fn job(&self) -> JobBuilder<'_, 'env> {
        JobBuilder::new(Launch::within(self))
    }

    pub(super) fn pool(&self) -> &Pool {
        &self.pool
    }

    pub(super) fn adopt(&self, job: &JobHandle) {
        if !job.is_settled() {
            unpoisoned(self.jobs.lock()).push(job.clone());
        }
    }
}

impl fmt::Debug for Scope<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scope").field("pool", &self.pool).finish_non_exhaustive()
    }
}
