//! Checks the contenders of a workload, then times them in interleaved rounds.

use std::error::Error;
use std::fmt;
use std::time::{Duration, Instant};

use crate::contender::Entry;
use crate::expected::Expected;
use crate::memory;
use crate::{Check, Contender, Library, Options, Results, Roster, Setup, Style, Timing, Workload};

/// Shorter work is repeated between two readings of the clock, whose cost then vanishes.
const SHORTEST_SAMPLE: Duration = Duration::from_micros(100);
/// How long a contender goes on taking samples in each round.
const TURN: Duration = Duration::from_millis(5);
/// A turn's first sample finds the caches full of another's data. So a second follows, unless the
/// first is so long that this hardly matters.
const LONG_SAMPLE: Duration = Duration::from_millis(15);

/// A contender whose entities are not as they should be.
#[derive(Debug)]
pub struct WrongResult {
    workload: Workload,
    library: Library,
    style: Style,
    steps: u64,
    fault: String,
}

impl fmt::Display for WrongResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (library, style) = (self.library.name(), self.style.name());
        write!(f, "{library} ({style}) is wrong in {} ", self.workload.name())?;
        match self.steps {
            0 => write!(f, "before the first step: {}", self.fault),
            steps => write!(f, "after step {steps}: {}", self.fault),
        }
    }
}

impl Error for WrongResult {}

/// One pass, in this process and at the first scale, for the contenders that `options` select.
pub fn measure(
    roster: &Roster,
    workload: Workload,
    options: &Options,
) -> Result<Results, WrongResult> {
    let threads = if workload.is_parallel() { options.threads } else { 1 };
    let (size, entities) = workload.scaled(options.scales[0]);
    let setup = Setup { size, entities, threads, simd: options.simd };
    let (chosen, left_out) = roster.choose(workload, options);
    let mut runners: Vec<Runner> = chosen.into_iter().map(|e| Runner::new(e, setup)).collect();
    // Nobody is always the first to be built, or has the same neighbour's leavings.
    if options.pass.is_some_and(|pass| pass % 2 == 0) {
        runners.reverse();
    }

    if !workload.is_single_use() {
        memory::use_fresh();
        runners.iter_mut().for_each(|runner| _ = runner.contender());
    }
    memory::use_recycled();
    if options.checks() {
        check(workload, setup, &mut runners)?;
    } else if let (false, Some(&steps)) = (workload.is_single_use(), workload.checkpoints().last())
    {
        runners.iter_mut().for_each(|runner| runner.contender().step_until(steps));
    }

    for _ in 0..options.effort.rounds() {
        runners.iter_mut().for_each(Runner::take_turn);
        let shift = runners.len().min(1);
        runners.rotate_left(shift);
    }
    Ok(Results { workload, timings: runners.iter().filter_map(Runner::timing).collect(), left_out })
}

fn check(workload: Workload, setup: Setup, runners: &mut [Runner]) -> Result<(), WrongResult> {
    if runners.is_empty() {
        return Ok(());
    }
    for &steps in workload.checkpoints() {
        let Some(expected) = Expected::after(workload, setup, steps) else { continue };
        for runner in runners.iter_mut() {
            let Entry { library, style, .. } = *runner.entry;
            let contender = runner.contender();
            contender.step_until(steps);
            let mut check = Check::new(&expected);
            contender.report(&mut check);
            check.finish().map_err(|fault| WrongResult {
                workload,
                library,
                style,
                steps,
                fault,
            })?;
        }
    }
    runners.iter_mut().for_each(Runner::discard_if_used_up);
    Ok(())
}

struct Runner<'a> {
    entry: &'a Entry,
    setup: Setup,
    contender: Option<Contender>,
    cycles_per_sample: u64,
    best_ns_per_cycle: Option<f64>,
}

impl<'a> Runner<'a> {
    fn new(entry: &'a Entry, setup: Setup) -> Self {
        Self { entry, setup, contender: None, cycles_per_sample: 1, best_ns_per_cycle: None }
    }

    fn contender(&mut self) -> &mut Contender {
        self.contender.get_or_insert_with(|| (self.entry.build)(self.setup))
    }

    fn discard_if_used_up(&mut self) {
        if self.entry.workload.is_single_use() {
            self.contender = None;
        }
    }

    fn take_turn(&mut self) {
        let start = Instant::now();
        let mut samples = 0;
        while samples == 0 || start.elapsed() < if samples == 1 { LONG_SAMPLE } else { TURN } {
            samples += usize::from(self.sample());
        }
    }

    /// Returns whether the sample was long enough to count.
    fn sample(&mut self) -> bool {
        let (workload, cycles) = (self.entry.workload, self.cycles_per_sample);
        let steps = cycles * workload.steps_per_cycle();
        let contender = self.contender();
        if workload.needs_fresh_memory() {
            memory::use_fresh();
        }
        let elapsed = contender.time(steps);
        self.discard_if_used_up();

        if elapsed < SHORTEST_SAMPLE && !workload.is_single_use() {
            self.cycles_per_sample *= 2;
            return false;
        }
        let ns = elapsed.as_nanos() as f64 / cycles as f64;
        self.best_ns_per_cycle = Some(self.best_ns_per_cycle.map_or(ns, |best| best.min(ns)));
        true
    }

    fn timing(&self) -> Option<Timing> {
        let Entry { workload, library, style, .. } = *self.entry;
        Some(Timing {
            library,
            style,
            ns: self.best_ns_per_cycle? / workload.items(self.setup.size) as f64,
        })
    }
}
