//! Lending idle workers to a library that has a scheduler of its own.
//!
//! The borrower queues one job, a *seat*, for each worker that it wants. A worker that takes a seat
//! reports to the borrower, and waits to be given a task. So only workers that have nothing else to
//! do are lent, and the borrower knows how many it has before it starts.

use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender, TryRecvError};
use std::time::{Duration, Instant};

use super::wait::help_shared_parts;
use super::{Pool, Work};
use crate::handle::JobHandle;
use crate::sync::spin_until;

/// The longest wait for workers that have been woken. They take this long only on a busy machine.
const WAKING_TIME: Duration = Duration::from_millis(1);

type Task = Box<dyn FnOnce() + Send>;

/// A worker that waits for one task. Dropping this sends it back to its pool.
/// See [`Pool::borrow_threads`].
#[derive(Debug)]
pub struct BorrowedThread {
    task: Sender<Task>,
    seat: JobHandle,
}

impl BorrowedThread {
    /// Starts `task` on the worker at once. The worker goes back to its pool afterwards.
    pub fn run(self, task: impl FnOnce() + Send + 'static) -> JobHandle {
        self.task.send(Box::new(task)).expect("the worker waits for as long as the sender lives");
        self.seat
    }
}

impl Pool {
    /// Takes up to `most` idle workers out of the pool, for code whose threads wait for one another,
    /// such as a library with a scheduler of its own. Unlike jobs, their tasks are sure to run side by
    /// side. Busy workers go on with their jobs, so how many come depends on timing.
    ///
    /// The calling thread first helps with the parallel jobs among `earlier` and their dependencies,
    /// so that those workers become idle. It does not wait for a serial job.
    ///
    /// ```
    /// use std::sync::{Arc, Barrier};
    ///
    /// let threads = dotwork_jobs::Pool::shared().borrow_threads(3, &[]);
    /// let barrier = Arc::new(Barrier::new(threads.len() + 1));
    /// for thread in threads {
    ///     let barrier = Arc::clone(&barrier);
    ///     thread.run(move || _ = barrier.wait());
    /// }
    /// barrier.wait();
    /// ```
    pub fn borrow_threads(&self, most: usize, earlier: &[JobHandle]) -> Vec<BorrowedThread> {
        let most = most.min(self.parallelism() - 1);
        let Some(owner) = self.owner.as_ref().filter(|_| most > 0) else { return Vec::new() };
        help_shared_parts(earlier);

        let (report, arrivals) = mpsc::channel();
        let seat = |index| self.submit(Arc::new(Seat { index, report: report.clone() }), &[]);
        let mut seats: Vec<_> = (0..most).map(seat).collect();
        let (mut threads, start) = (Vec::with_capacity(most), Instant::now());
        let mut is_anyone_coming = true;
        while threads.len() < most && is_anyone_coming {
            // This is read first, so that a worker that has just taken a seat has time to report.
            is_anyone_coming =
                owner.workers.has_searchers(most - threads.len()) && start.elapsed() < WAKING_TIME;
            spin_until(|| {
                threads.extend(arrivals.try_iter().map(|(index, task): (usize, _)| {
                    BorrowedThread { task, seat: std::mem::take(&mut seats[index]) }
                }));
                threads.len() == most
            });
        }

        // The seats that are left do nothing now. Ending them here keeps them from piling up behind
        // a long job.
        drop(arrivals);
        seats.iter().filter_map(JobHandle::node).for_each(|seat| seat.help_as_waiter());
        threads
    }
}

struct Seat {
    index: usize,
    report: Sender<(usize, Sender<Task>)>,
}

impl Work for Seat {
    fn begin(&self) -> usize {
        1
    }

    fn run(&self, _: Range<usize>) {
        let (sender, tasks) = mpsc::channel();
        // If the borrower has stopped listening, this drops the sender, and so ends the wait below.
        drop(self.report.send((self.index, sender)));
        let mut task = None;
        spin_until(|| {
            let received = tasks.try_recv();
            let is_over = !matches!(received, Err(TryRecvError::Empty));
            task = received.ok();
            is_over
        });
        if let Some(task) = task.or_else(|| tasks.recv().ok()) {
            task();
        }
    }

    fn finish(&self) {}

    fn label(&self) -> &str {
        "borrowed thread"
    }
}
