//! Finding out that a job over few entities has much to do for each.
//!
//! Timing only decides which thread runs a job, and no result depends on that.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// A job that takes this long repays the waking of a thread.
const LONG: Duration = Duration::from_micros(200);
/// This many long runs in a row make a job heavy. One may be a thread that was interrupted.
const PROOF: u32 = 2;
/// How many runs of a light job go untimed, since reading the clock costs as much as a tiny job.
const LIGHT_REST: u32 = 31;
/// How many runs of a heavy job go to the pool before it is tried on one thread again.
const HEAVY_REST: u32 = 1023;

/// What the small jobs of one query have cost. Only the world's own thread uses it.
#[derive(Debug, Default)]
pub(crate) struct Pace {
    long_runs: AtomicU32,
    rest: AtomicU32,
}

/// How to run a small job this time.
pub(crate) enum Turn {
    Inline,
    /// Inline, and then to be reported to [`Pace::record`].
    Timed(Instant),
    Deferred,
}

impl Pace {
    #[inline]
    pub(crate) fn next_turn(&self) -> Turn {
        let Some(rest) = self.rest.load(Relaxed).checked_sub(1) else {
            return Turn::Timed(Instant::now());
        };
        self.rest.store(rest, Relaxed);
        if self.long_runs.load(Relaxed) < PROOF { Turn::Inline } else { Turn::Deferred }
    }

    pub(crate) fn record(&self, took: Duration) {
        let long_runs = if took < LONG { 0 } else { PROOF.min(self.long_runs.load(Relaxed) + 1) };
        let rest = match long_runs {
            0 => LIGHT_REST,
            PROOF => HEAVY_REST,
            _ => 0,
        };
        self.long_runs.store(long_runs, Relaxed);
        self.rest.store(rest, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A letter for each run of a job that takes each of these times in turn, whenever it is timed.
    fn turns(mut micros: impl Iterator<Item = u64>, runs: usize) -> String {
        let pace = Pace::default();
        let mut letter = |turn| match turn {
            Turn::Inline => 'i',
            Turn::Deferred => 'd',
            Turn::Timed(_) => {
                pace.record(Duration::from_micros(micros.next().expect("a time for each")));
                't'
            }
        };
        (0..runs).map(|_| letter(pace.next_turn())).collect()
    }

    #[test]
    fn a_small_job_goes_to_the_pool_only_while_it_is_steadily_long() {
        assert_eq!(turns([900, 1].into_iter(), 5), "ttiii");
        let heavy = "d".repeat(HEAVY_REST as usize);
        let expected = format!("tt{heavy}t{heavy}tii");
        assert_eq!(turns([900, 900, 900, 1].into_iter(), expected.len()), expected);
    }
}
