//! Timing jobs over few entities, to find those that are slow enough to be worth sharing among
//! threads.
//!
//! Timing only decides which thread runs a job, and no result depends on that.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// A job that takes this long is worth waking a thread for.
const LONG: Duration = Duration::from_micros(200);
/// A job counts as slow after this many long runs in a row. A single long run may only mean that
/// the thread was interrupted.
const SLOW_STREAK: u32 = 2;
/// How many runs of a quick job go untimed, since reading the clock costs as much as a tiny job.
const UNTIMED_QUICK_RUNS: u32 = 31;
/// How many runs of a slow job go to the pool before it is tried on one thread again.
const UNTIMED_SLOW_RUNS: u32 = 1023;

/// What the small jobs of one query have cost. Only the world's own thread uses it.
#[derive(Debug, Default)]
pub(crate) struct JobTiming {
    long_runs: AtomicU32,
    untimed_runs: AtomicU32,
}

/// How to run a small job this time.
pub(crate) enum Dispatch {
    Inline,
    /// Inline, and then to be reported to [`JobTiming::record`].
    Timed(Instant),
    Deferred,
}

impl JobTiming {
    #[inline]
    pub(crate) fn next_dispatch(&self) -> Dispatch {
        let Some(untimed_runs) = self.untimed_runs.load(Relaxed).checked_sub(1) else {
            return Dispatch::Timed(Instant::now());
        };
        self.untimed_runs.store(untimed_runs, Relaxed);
        if self.long_runs.load(Relaxed) < SLOW_STREAK {
            Dispatch::Inline
        } else {
            Dispatch::Deferred
        }
    }

    pub(crate) fn record(&self, took: Duration) {
        let long_runs =
            if took < LONG { 0 } else { SLOW_STREAK.min(self.long_runs.load(Relaxed) + 1) };
        let untimed_runs = match long_runs {
            0 => UNTIMED_QUICK_RUNS,
            SLOW_STREAK => UNTIMED_SLOW_RUNS,
            _ => 0,
        };
        self.long_runs.store(long_runs, Relaxed);
        self.untimed_runs.store(untimed_runs, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A letter for each run of a job that takes each of these times in turn, whenever it is timed.
    fn dispatches(mut micros: impl Iterator<Item = u64>, runs: usize) -> String {
        let timing = JobTiming::default();
        let mut letter = |dispatch| match dispatch {
            Dispatch::Inline => 'i',
            Dispatch::Deferred => 'd',
            Dispatch::Timed(_) => {
                timing.record(Duration::from_micros(micros.next().expect("a time for each")));
                't'
            }
        };
        (0..runs).map(|_| letter(timing.next_dispatch())).collect()
    }

    #[test]
    fn a_small_job_goes_to_the_pool_only_while_it_is_steadily_long() {
        assert_eq!(dispatches([900, 1].into_iter(), 5), "ttiii");
        let heavy = "d".repeat(UNTIMED_SLOW_RUNS as usize);
        let expected = format!("tt{heavy}t{heavy}tii");
        assert_eq!(dispatches([900, 900, 900, 1].into_iter(), expected.len()), expected);
    }
}
