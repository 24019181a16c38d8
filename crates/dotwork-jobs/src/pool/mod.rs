//! The thread pool.
//!
//! A job is a [`node`] in a dependency graph. When its dependencies have ended, an *invitation* to
//! run it goes into one of the [`queues`], where one of the [`workers`] finds it. The thread that
//! starts the job splits its parts into [`shares`], and each worker that joins in invites more.
//!
//! A thread that has to [`wait`] does not use the queues. It follows the graph from the job that it
//! waits for, and helps to run what it finds.

mod borrow;
mod error;
#[cfg(all(test, not(loom)))]
mod many_cores;
#[cfg(all(test, loom))]
mod model;
mod node;
mod panics;
mod queues;
mod recycle;
mod shares;
mod wait;
mod work;
mod workers;

use std::fmt;
use std::num::NonZero;
use std::sync::{Arc, OnceLock};

use dotwork_math::Simd;

pub use self::borrow::BorrowedThread;
pub use self::error::PoolError;
pub(crate) use self::node::Node;
pub(crate) use self::panics::FirstPanic;
use self::panics::Panics;
pub(crate) use self::recycle::with_list;
pub(crate) use self::wait::wait_for;
pub use self::work::Work;
use self::workers::Workers;
use crate::handle::JobHandle;
use crate::sync::thread;

/// Threads that run jobs, and the SIMD level that their loops use.
///
/// Clones share the threads. Dropping the last one finishes the jobs in hand and joins the workers;
/// if that happens inside a job, the workers finish and leave on their own.
#[derive(Clone)]
pub struct Pool {
    /// `None` for a pool of one.
    owner: Option<Arc<Owner>>,
    simd: Simd,
}

impl Pool {
    /// The most threads that a pool can have.
    pub const MAX_THREADS: usize = 4096;

    /// Starts a pool. `threads` counts the calling thread, so a pool of one starts nothing and runs
    /// each job as it is scheduled. WebAssembly always gets a pool of one.
    ///
    /// # Panics
    /// Where [`Pool::try_new`] fails.
    #[track_caller]
    pub fn new(threads: usize) -> Self {
        match Self::try_new(threads) {
            Ok(pool) => pool,
            Err(error) => panic!("{error}"),
        }
    }

    /// [`Pool::new`], for a count that comes from outside the program.
    ///
    /// # Errors
    /// If `threads` is zero or above [`Pool::MAX_THREADS`], or the system refuses to start a
    /// thread. No thread is left running.
    pub fn try_new(threads: usize) -> Result<Self, PoolError> {
        Self::on_cores(threads, cores)
    }

    fn on_cores(threads: usize, cores: fn() -> usize) -> Result<Self, PoolError> {
        if !(1..=Self::MAX_THREADS).contains(&threads) {
            return Err(PoolError::count(threads));
        }
        let has_workers = threads > 1 && !cfg!(target_family = "wasm");
        let owner = has_workers.then(|| Owner::start(threads, cores())).transpose()?;
        Ok(Self { owner: owner.map(Arc::new), simd: Simd::auto() })
    }

    /// The process-wide pool, with a thread per core. It starts on first use. If the system refuses
    /// that many threads, it is a pool of one.
    pub fn shared() -> Self {
        static SHARED: OnceLock<Pool> = OnceLock::new();
        let start =
            || Self::try_new(cores().min(Self::MAX_THREADS)).unwrap_or_else(|_| Self::new(1));
        SHARED.get_or_init(start).clone()
    }

    /// The same threads, with loops compiled for another SIMD level.
    #[must_use]
    pub fn with_simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// The number of threads, the calling one included.
    #[inline]
    pub fn threads(&self) -> usize {
        self.owner.as_ref().map_or(1, |owner| owner.threads.len() + 1)
    }

    /// How many of the threads can run at the same time, given the number of cores.
    pub(crate) fn parallelism(&self) -> usize {
        self.owner.as_ref().map_or(1, |owner| owner.workers.parallelism())
    }

    /// The SIMD level that this pool's loops use.
    #[inline]
    pub fn simd(&self) -> Simd {
        self.simd
    }

    /// Runs `work` once every job in `after` has ended. Those may belong to any pool. This is for
    /// building a kind of job of your own; it knows nothing of arguments or fences.
    ///
    /// The pool drops `work` before the handle reads complete. A pool of one waits for `after` and
    /// runs `work` before it returns. A panic in `work` is kept for [`JobHandle::complete`].
    pub fn submit(&self, work: Arc<dyn Work>, after: &[JobHandle]) -> JobHandle {
        match &self.owner {
            Some(owner) => Node::submit(&owner.workers, work, after),
            None => run_here(after, |panics| {
                work::run_whole(&*work, panics);
                panics.catch(|| drop(work));
            }),
        }
    }
}

impl fmt::Debug for Pool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pool").field("threads", &self.threads()).field("simd", &self.simd).finish()
    }
}

/// Waits for `after`, then runs a job on this thread. Its panics go to the handle.
pub(crate) fn run_here(after: &[JobHandle], run: impl FnOnce(&mut Panics)) -> JobHandle {
    let mut panics = Panics::default();
    wait_for(after);
    after.iter().filter_map(JobHandle::node).for_each(|node| node.pass_panics(&mut panics));
    run(&mut panics);
    Node::ended(panics)
}

fn cores() -> usize {
    if cfg!(loom) { 64 } else { std::thread::available_parallelism().map_or(1, NonZero::get) }
}

/// Ends the workers when the last [`Pool`] goes.
struct Owner {
    workers: Arc<Workers>,
    threads: Vec<thread::JoinHandle<()>>,
}

impl Owner {
    fn start(threads: usize, cores: usize) -> Result<Self, PoolError> {
        let mut owner =
            Self { workers: Arc::new(Workers::new(threads, cores)), threads: Vec::new() };
        for index in 1..threads {
            let workers = Arc::clone(&owner.workers);
            let builder = thread::Builder::new().name(format!("dotwork worker {index}"));
            let started = builder.spawn(move || workers.serve(index));
            owner.threads.push(started.map_err(|why| PoolError::refused(threads, index, why))?);
        }
        Ok(owner)
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.workers.release();
        // The workers may be waiting for the very job that is dropping this.
        if !node::is_inside_job() {
            for thread in self.threads.drain(..) {
                // Workers catch the panics of jobs, so there is nothing to pass on.
                let _ = thread.join();
            }
        }
    }
}
