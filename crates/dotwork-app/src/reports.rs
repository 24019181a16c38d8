//! Turning what a world reports, and its panics, into one error.

use std::fmt::Write;
use std::panic::{self, AssertUnwindSafe};
use std::thread;

use dotwork_ecs::{Failure, Report, Result, World};
use dotwork_jobs::panic_message;

/// A failed frame lists this many of its errors. A parallel job can make a million alike.
const MOST_LISTED: usize = 10;

/// Runs `work`. It fails if that does, if it panics, or if the world collected an error meanwhile.
/// The world's warnings are logged.
pub fn checked(world: &mut World, work: impl FnOnce(&mut World) -> Result) -> Result {
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(world)));
    with_reports(world, outcome)
}

fn with_reports(world: &mut World, outcome: thread::Result<Result>) -> Result {
    let (warnings, errors): (Vec<_>, Vec<_>) = (world.take_reports().into_iter())
        .partition(|report| matches!(report, Report::Warning { .. }));
    warnings.iter().for_each(|warning| log::warn!("{warning}"));
    let outcome = outcome.unwrap_or_else(|payload| Err(Failure::new(panic_message(&*payload))));
    if errors.is_empty() {
        return outcome;
    }

    let mut message = String::new();
    for error in errors.iter().take(MOST_LISTED) {
        writeln!(message, "{error}")?;
    }
    if errors.len() > MOST_LISTED {
        writeln!(message, "and {} more errors", errors.len() - MOST_LISTED)?;
    }
    if let Err(error) = outcome {
        writeln!(message, "{error}")?;
    }
    Err(Failure::new(message.trim_end()))
}
