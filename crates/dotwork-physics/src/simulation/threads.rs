//! Runs Rapier on the threads of the world's pool.
//!
//! Rapier shares out its work through rayon, whose global pool would compete with the world's for the
//! cores. So each step makes a rayon pool that starts no thread: its workers are the calling thread,
//! and those that the world's pool lends. Rapier gives the same bits on any number of them.

use std::mem;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc;

use dotwork_ecs::World;
use dotwork_jobs::BorrowedThread;

use rayon::prelude::*;

use super::Simulation;

/// A thread repays the cost of waking it only with about this many awake bodies to itself.
const BODIES_PER_THREAD: usize = 256;

impl Simulation {
    /// Runs `work` with as many of the world's idle threads as the awake bodies can keep busy.
    pub fn in_parallel<R: Send + 'static>(
        &mut self,
        world: &World,
        work: impl FnOnce(&mut Self) -> R + Send + 'static,
    ) -> R {
        let wanted = self.rapier().islands.active_bodies().count() / BODIES_PER_THREAD;
        on_threads(world.borrow_threads(wanted.saturating_sub(1)), self, Self::empty, work)
    }
}

/// The items that pass a test, in order. It uses the threads of the step, if this is inside one.
pub(super) fn find_in_parallel<T: Copy + Send + Sync>(
    items: &[T],
    test: impl Fn(&T) -> bool + Send + Sync,
) -> Vec<T> {
    match rayon::current_thread_index() {
        Some(_) => items.par_iter().with_min_len(BODIES_PER_THREAD).copied().filter(test).collect(),
        None => items.iter().copied().filter(test).collect(),
    }
}

/// Runs `work` in a rayon pool of this thread and the `helpers`. Rayon cannot borrow `value`, so it
/// is moved there and back, and a `placeholder` stands in for it meanwhile.
pub(super) fn on_threads<T: Send + 'static, R: Send + 'static>(
    helpers: Vec<BorrowedThread>,
    value: &mut T,
    placeholder: impl FnOnce() -> T,
    work: impl FnOnce(&mut T) -> R + Send + 'static,
) -> R {
    // A thread can work for only one rayon pool, so one that already does stays in it.
    if rayon::current_thread_index().is_some() {
        drop(helpers);
        return work(value);
    }
    let mut workers = Vec::new();
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(helpers.len() + 1)
        .spawn_handler(|worker| {
            workers.push(worker);
            Ok(())
        })
        .build()
        .expect("only starting a thread can fail");

    let mut moved = mem::replace(value, placeholder());
    let (send, outcome) = mpsc::sync_channel(1);
    pool.spawn(move || {
        let result = panic::catch_unwind(AssertUnwindSafe(|| work(&mut moved)));
        drop(send.send(Box::new((moved, result))));
    });
    // The workers of a dropped pool return as soon as its work is done.
    drop(pool);
    let own = workers.pop().expect("the pool has a worker for this thread");
    for (helper, worker) in helpers.into_iter().zip(workers) {
        helper.run(|| worker.run());
    }
    own.run();

    let result;
    (*value, result) = *outcome.recv().expect("the work has caught any panic");
    result.unwrap_or_else(|payload| panic::resume_unwind(payload))
}
