//! A hash of the world after each system, for the determinism check.

use crate::error::Error;
use crate::world::World;

pub(crate) struct Trace {
    /// Each system that ran, in order.
    pub steps: Vec<TraceStep>,
    pub hash: fn(&World) -> Result<u64, Error>,
}

pub(crate) struct TraceStep {
    pub system: &'static str,
    pub is_left_out: bool,
    /// The hash of the world once the system's jobs had ended.
    pub hash: Result<u64, Error>,
}

impl World {
    /// Adds a step to the trace, if one is being made.
    #[cold]
    pub(crate) fn note_step(&mut self, system: &'static str, is_left_out: bool) {
        let hash = self.systems.trace.as_ref().map(|trace| (trace.hash)(self));
        if let Some((trace, hash)) = self.systems.trace.as_mut().zip(hash) {
            trace.steps.push(TraceStep { system, is_left_out, hash });
        }
    }
}
