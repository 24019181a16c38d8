//! The times of one workload, and whether they meet its targets.

use crate::{Library, Style, Target, Workload};

/// A contender's best time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timing {
    /// Whose it is.
    pub library: Library,
    /// How the library was used.
    pub style: Style,
    /// Nanoseconds per item.
    pub ns: f64,
}

/// How dotwork stands against a [`Target`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The ratio is as good as the target, or better.
    Met,
    /// The ratio is worse than the target.
    Missed,
    /// A contender that the target is about did not run.
    NotJudged,
}

/// What came of one workload.
#[derive(Clone, Debug, PartialEq)]
pub struct Results {
    /// The workload.
    pub workload: Workload,
    /// How many contenders passed the check.
    pub checked: usize,
    /// One for each contender that was timed.
    pub timings: Vec<Timing>,
    /// The contenders that the options excluded.
    pub left_out: Vec<(Library, Style)>,
}

impl Results {
    /// Judges `target`, unless a rival who might have been the fastest was left out.
    /// `all` has the results of the other workloads that ran.
    pub fn verdict(&self, target: Target, all: &[Self]) -> Verdict {
        let is_rival = |library, style| match target {
            Target::FasterThanPlain(_) => is_plain_peer(library, style),
            Target::FasterThanTuned(_) => Library::is_peer(library),
            Target::WithinLimit(_) => library == Library::Limit,
            Target::FasterThanWorkload(..) => false,
        };
        let is_complete = !self.left_out.iter().any(|&(library, style)| is_rival(library, style));
        let is_met = match target {
            Target::FasterThanPlain(goal) => self.lead_over_plain().map(|lead| lead >= goal),
            Target::FasterThanTuned(goal) => self.lead_over_tuned().map(|lead| lead >= goal),
            Target::WithinLimit(goal) => self.time_over_limit().map(|ratio| ratio <= goal),
            Target::FasterThanWorkload(goal, other) => {
                self.lead_over(other, all).map(|lead| lead >= goal)
            }
        };
        match is_met.filter(|_| is_complete) {
            Some(true) => Verdict::Met,
            Some(false) => Verdict::Missed,
            None => Verdict::NotJudged,
        }
    }

    pub(crate) fn ns(&self, library: Library, style: Style) -> Option<f64> {
        self.best(|l, s| (l, s) == (library, style))
    }

    pub(crate) fn lead_over_plain(&self) -> Option<f64> {
        Some(self.best(is_plain_peer)? / self.best_of(Library::Dotwork)?)
    }

    /// Plain peers count too: where a peer has no better way, its plain one is its best.
    pub(crate) fn lead_over_tuned(&self) -> Option<f64> {
        Some(self.best(|library, _| library.is_peer())? / self.best_of(Library::Dotwork)?)
    }

    fn lead_over(&self, other: Workload, all: &[Self]) -> Option<f64> {
        let other = all.iter().find(|results| results.workload == other)?;
        Some(other.best_of(Library::Dotwork)? / self.best_of(Library::Dotwork)?)
    }

    pub(crate) fn time_over_limit(&self) -> Option<f64> {
        Some(self.best_of(Library::Dotwork)? / self.best_of(Library::Limit)?)
    }

    pub(crate) fn best_of(&self, library: Library) -> Option<f64> {
        self.best(|l, _| l == library)
    }

    fn best(&self, counts: impl Fn(Library, Style) -> bool) -> Option<f64> {
        let timings = self.timings.iter().filter(|timing| counts(timing.library, timing.style));
        timings.map(|timing| timing.ns).reduce(f64::min)
    }
}

fn is_plain_peer(library: Library, style: Style) -> bool {
    library.is_peer() && style == Style::Plain
}
