//! What the pool asks of a job.

use std::ops::Range;

use super::Panics;
use crate::profile::{self, Category};

/// A job as the pool sees it: a number of parts that may run on any threads at once.
///
/// See [`Pool::submit`](crate::Pool::submit).
pub trait Work: Send + Sync + 'static {
    /// Returns the number of parts. Called once, when all dependencies have ended.
    fn begin(&self) -> usize;

    /// Runs some parts. No part is given twice, and the range is never empty. After a panic, parts
    /// that have not started may be skipped.
    fn run(&self, parts: Range<usize>);

    /// Called once after all parts, even if one panicked, provided that `begin` returned.
    fn finish(&self);

    /// The name of the job's spans in a trace. An empty label makes no spans.
    fn label(&self) -> &str;

    /// The fewest parts that are worth claiming at once. Asked after `begin`.
    fn batch(&self) -> usize {
        1
    }
}

/// Runs all of `work` on this thread.
pub(super) fn run_whole(work: &dyn Work, panics: &mut Panics) {
    if let Some(parts) = panics.catch(|| work.begin()) {
        run_begun(work, parts, panics);
    }
}

/// Runs what follows `begin` on this thread.
pub(super) fn run_begun(work: &dyn Work, parts: usize, panics: &mut Panics) {
    if parts > 0 {
        panics.catch(|| run_batch(work, 0..parts));
    }
    panics.catch(|| work.finish());
}

pub(super) fn run_batch(work: &dyn Work, parts: Range<usize>) {
    let label = if profile::is_recording() { work.label() } else { "" };
    let _span = (!label.is_empty()).then(|| profile::span(Category::Job, label));
    work.run(parts);
}
