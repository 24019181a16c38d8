//! The times of one workload, and whether they meet its targets.

use crate::{Library, Style, Target, Workload};

/// Where even the limit misses a speed-up, a time within this many times the limit's meets it.
const NEAR_LIMIT: f64 = 1.15;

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
    /// The limit itself misses the speed-up on this machine, and dotwork is within 1.15 of the limit.
    MetAtLimit,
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
    /// One for each contender and pass. The best of a library and style counts.
    pub timings: Vec<Timing>,
    /// The contenders that the options excluded.
    pub left_out: Vec<(Library, Style)>,
}

/// A figure over several runs.
#[derive(Clone, Copy)]
pub(crate) struct Spread {
    pub(crate) low: f64,
    pub(crate) median: f64,
    pub(crate) high: f64,
}

impl Spread {
    /// Over those of `runs` that have the figure, if any does.
    pub(crate) fn of(
        runs: &[Vec<Results>],
        workload: Workload,
        figure: impl Fn(&Results) -> Option<f64>,
    ) -> Option<Self> {
        let mut all: Vec<f64> =
            runs.iter().filter_map(|run| figure(Results::find(run, workload)?)).collect();
        all.sort_by(f64::total_cmp);
        let (low, high) = (*all.first()?, *all.last()?);
        Some(Self { low, median: all[(all.len() - 1) / 2].midpoint(all[all.len() / 2]), high })
    }
}

impl Results {
    pub(crate) fn new(workload: Workload) -> Self {
        Self { workload, timings: Vec::new(), left_out: Vec::new() }
    }

    pub(crate) fn find(run: &[Self], workload: Workload) -> Option<&Self> {
        run.iter().find(|results| results.workload == workload)
    }

    /// Judges `target`, unless a rival who might have been the fastest was left out.
    /// `all` has the results of the other workloads that ran.
    pub fn verdict(&self, target: Target, all: &[Self]) -> Verdict {
        let is_rival = |library, style| match target {
            Target::FasterThanPlain(_) | Target::WithinPlain(_) => is_plain_peer(library, style),
            Target::FasterThanTuned(_) => Library::is_peer(library),
            Target::WithinLimit(_) => library == Library::Limit,
            Target::FasterThanWorkload(..) | Target::WithinWorkload(..) => false,
        };
        let is_complete = !self.left_out.iter().any(|&(library, style)| is_rival(library, style));
        let is_met = match target {
            Target::FasterThanPlain(goal) => self.lead_over_plain().map(|lead| lead >= goal),
            Target::FasterThanTuned(goal) => self.lead_over_tuned().map(|lead| lead >= goal),
            Target::WithinPlain(goal) => self.lead_over_plain().map(|lead| lead * goal >= 1.0),
            Target::WithinLimit(goal) => self.time_over_limit().map(|ratio| ratio <= goal),
            Target::FasterThanWorkload(goal, other) => {
                self.lead_over(other, all).map(|lead| lead >= goal)
            }
            Target::WithinWorkload(goal, other) => {
                self.lead_over(other, all).map(|lead| lead * goal >= 1.0)
            }
        };
        match is_met.filter(|_| is_complete) {
            Some(true) => Verdict::Met,
            Some(false) if self.is_held_by_limit(target) => Verdict::MetAtLimit,
            Some(false) => Verdict::Missed,
            None => Verdict::NotJudged,
        }
    }

    /// Whether `target` is a speed-up on the peers that the limit misses, with dotwork near the limit.
    fn is_held_by_limit(&self, target: Target) -> bool {
        let (goal, lead) = match target {
            Target::FasterThanPlain(goal) => (goal, self.lead_over_plain()),
            Target::FasterThanTuned(goal) => (goal, self.lead_over_tuned()),
            _ => return false,
        };
        let ratios = lead.zip(self.time_over_limit());
        ratios
            .is_some_and(|(lead, over_limit)| lead * over_limit < goal && over_limit <= NEAR_LIMIT)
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
        let other = Self::find(all, other)?;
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
