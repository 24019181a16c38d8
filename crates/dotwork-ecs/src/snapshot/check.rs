//! The determinism check: one frame, run twice, with a hash after each system.

use dotwork_describe::StateHasher;
use dotwork_jobs::Pool;

use crate::error::Error;
use crate::system::{Trace, TraceStep};
use crate::world::{ErrorPolicy, World};

/// How many threads the first run uses, in a world whose own pool has only one.
const SEVERAL_THREADS: usize = 4;

impl World {
    /// Does what [`update`](Self::update) does, but runs the frame twice from a snapshot, on
    /// different numbers of threads. If the runs differ, [`Error::Diverged`] names the first system
    /// after which they do. It hashes the world after each system, so it is slow.
    ///
    /// The first run is a [`replay`](Self::replay) that reports nothing. The second one stays.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// # use std::sync::atomic::{AtomicU32, Ordering};
    /// fn count(mut seen: Local<u32>) {
    ///     static CALLS: AtomicU32 = AtomicU32::new(0); // No snapshot holds this.
    ///     *seen = CALLS.fetch_add(1, Ordering::Relaxed);
    /// }
    ///
    /// let mut world = World::new();
    /// world.add_system(count)?;
    /// assert!(matches!(world.check_determinism(0.1), Err(Error::Diverged { system: "count", .. })));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If the runs differ, or the world cannot be copied or hashed.
    #[track_caller]
    pub fn check_determinism(&mut self, seconds: f64) -> Result<(), Error> {
        self.require_idle("check a frame")?;
        self.create_or_report();
        let start = self.snapshot()?;

        let own = self.pool().clone();
        let other = Pool::new(if own.threads() > 1 { 1 } else { SEVERAL_THREADS });
        let threads = [other.threads(), own.threads()];
        let policy = std::mem::replace(&mut self.reports.policy, ErrorPolicy::Ignore);
        self.set_pool(other.with_simd(own.simd()));
        let trial = self.finally(
            |world| world.traced(|world| world.replay(seconds)),
            |world| {
                world.reports.policy = policy;
                world.set_pool(own);
            },
        );
        let trial_end = self.snapshot()?;
        self.restore(&start)?;
        let real = self.traced(|world| world.update(seconds));

        let Some(culprit) = first_to_differ(&trial, &real)? else { return Ok(()) };
        let mut reason = match culprit.is_left_out {
            true => "is left out, but changed the simulation's state".into(),
            false => format!(
                "gave different results in two runs of frame {}, on {} and {} threads",
                self.time().tick(),
                threads[0],
                threads[1]
            ),
        };
        if let Some(difference) = trial_end.diff(&self.snapshot()?)? {
            reason += &format!("; at the end of the frame, {difference}");
        }
        Err(Error::Diverged { system: culprit.system, reason })
    }

    fn traced(&mut self, frame: impl FnOnce(&mut Self)) -> Vec<TraceStep> {
        let mut trace = None;
        self.systems.trace = Some(Trace { steps: Vec::new(), hash: hash_with_commands });
        self.note_step("(the restore)", false);
        self.finally(
            |world| {
                frame(world);
                world.note_step("(a hook or a rate)", false);
            },
            |world| trace = world.systems.trace.take(),
        );
        trace.map_or_else(Vec::new, |trace| trace.steps)
    }
}

fn first_to_differ<'a>(
    trial: &'a [TraceStep],
    real: &'a [TraceStep],
) -> Result<Option<&'a TraceStep>, Error> {
    let (mut trial, mut previous) = (trial.iter().filter(|step| !step.is_left_out), None);
    for step in real {
        let hash = step.hash.clone()?;
        let expected = match step.is_left_out {
            true => previous,
            false => trial.next().map(|twin| twin.hash.clone()).transpose()?,
        };
        if expected != Some(hash) {
            return Ok(Some(step));
        }
        previous = expected;
    }
    Ok(trial.next())
}

/// The hash of the state and of the commands that wait for playback.
fn hash_with_commands(world: &World) -> Result<u64, Error> {
    let mut hasher = StateHasher::new();
    hasher.write_u64(world.state_hash()?);
    world.queues.hash_waiting(&mut hasher);
    Ok(hasher.finish())
}
