//! The thread pool.
//!
//! A job is a [`node`] in a graph. When its dependencies have ended, a ticket for it goes to the
//! [`workers`]. Whoever starts it splits its parts into [`shares`] and invites more workers. A
//! thread that has to [`wait`] needs no ticket: it walks the graph and helps what it waits for.

#[cfg(all(test, loom))]
mod model;
mod node;
mod panics;
mod recycle;
mod shares;
mod wait;
mod work;
mod workers;

use std::fmt;
use std::num::NonZero;
use std::sync::{Arc, OnceLock};

use dotwork_math::Simd;

pub(crate) use self::node::Node;
use self::panics::Panics;
pub(crate) use self::recycle::with_list;
pub(crate) use self::wait::wait_for;
pub use self::work::Work;
use self::workers::Workers;
use crate::JobHandle;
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
    /// Starts a pool. `threads` counts the calling thread, so a pool of one starts nothing and runs
    /// each job as it is scheduled. WebAssembly always gets a pool of one.
    ///
    /// # Panics
    /// If `threads` is zero or above 4096, or the system refuses to start a thread.
    #[track_caller]
    pub fn new(threads: usize) -> Self {
        assert!(
            (1..=workers::MOST_THREADS).contains(&threads),
            "a pool cannot have {threads} threads\n\
             help: give 1 to {}; the count includes the calling thread",
            workers::MOST_THREADS
        );
        let has_workers = threads > 1 && !cfg!(target_family = "wasm");
        Self { owner: has_workers.then(|| Arc::new(Owner::start(threads))), simd: Simd::auto() }
    }

    /// The process-wide pool, with a thread per core. It starts on first use.
    pub fn shared() -> Self {
        static SHARED: OnceLock<Pool> = OnceLock::new();
        SHARED.get_or_init(|| Self::new(cores().min(workers::MOST_THREADS))).clone()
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

    /// How many of the threads can truly run at once.
    pub(crate) fn breadth(&self) -> usize {
        self.owner.as_ref().map_or(1, |owner| owner.workers.breadth())
    }

    /// The SIMD level that this pool's loops use.
    #[inline]
    pub fn simd(&self) -> Simd {
        self.simd
    }

    /// Runs `work` once every job in `after` has ended. Those may belong to any pool.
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
    fn start(threads: usize) -> Self {
        let mut owner =
            Self { workers: Arc::new(Workers::new(threads, cores())), threads: Vec::new() };
        for index in 1..threads {
            let workers = Arc::clone(&owner.workers);
            let builder = thread::Builder::new().name(format!("dotwork worker {index}"));
            match builder.spawn(move || workers.serve(index)) {
                Ok(thread) => owner.threads.push(thread),
                Err(error) => panic!(
                    "could not start worker {index} of a pool of {threads} threads: {error}\n\
                     help: ask for fewer threads"
                ),
            }
        }
        owner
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
