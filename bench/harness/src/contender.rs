//! One library's way of doing one workload, and the list of them all.

use std::time::{Duration, Instant};

use dotwork_math::Simd;

use crate::{Check, Options, Workload, data};

/// Who does the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Library {
    /// The library under test.
    Dotwork,
    /// `bevy_ecs`, with `bevy_transform` for the hierarchy.
    Bevy,
    /// `hecs`.
    Hecs,
    /// `flecs_ecs`.
    Flecs,
    /// `legion`.
    Legion,
    /// `kiddo`, a k-d tree.
    Kiddo,
    /// `rstar`, an R*-tree.
    Rstar,
    /// `landmass`, for paths and avoidance.
    Landmass,
    /// `rapier3d` with no ECS.
    Rapier,
    /// No ECS: the same work on bare arrays.
    Limit,
}

impl Library {
    /// Every library, in the order of the report.
    pub const ALL: [Self; 10] = [
        Self::Dotwork,
        Self::Bevy,
        Self::Hecs,
        Self::Flecs,
        Self::Legion,
        Self::Kiddo,
        Self::Rstar,
        Self::Landmass,
        Self::Rapier,
        Self::Limit,
    ];

    /// The name on the command line and in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dotwork => "dotwork",
            Self::Bevy => "bevy_ecs",
            Self::Hecs => "hecs",
            Self::Flecs => "flecs_ecs",
            Self::Legion => "legion",
            Self::Kiddo => "kiddo",
            Self::Rstar => "rstar",
            Self::Landmass => "landmass",
            Self::Rapier => "rapier3d",
            Self::Limit => "limit",
        }
    }

    pub(crate) fn is_peer(self) -> bool {
        !matches!(self, Self::Dotwork | Self::Limit)
    }
}

/// How a library is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// As its own manual teaches.
    Plain,
    /// At its best: slices, dotwork's math and SIMD dispatch, special storage.
    Tuned,
}

impl Style {
    /// Both styles.
    pub const ALL: [Self; 2] = [Self::Plain, Self::Tuned];

    /// The name on the command line and in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Tuned => "tuned",
        }
    }
}

/// What a contender is built for.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    /// [`Workload::size`], at the scale that the user asked for.
    pub size: usize,
    /// How many entities take part. It is the size, unless the workload says otherwise.
    pub entities: usize,
    /// The threads to work on, the calling one included.
    pub threads: usize,
    /// The SIMD level to dispatch to.
    pub simd: Simd,
}

/// The step that a contender is asked to take.
#[derive(Clone, Copy, Debug)]
pub struct Frame(pub(crate) u64);

impl Frame {
    /// Seconds since the start. It wraps after four, which keeps the wave's phase small.
    #[inline]
    pub fn time(self) -> f32 {
        (self.0 % 256 + 1) as f32 * data::DT
    }

    /// True for the first step and every second one after: those that make a change which the
    /// following step undoes.
    #[inline]
    pub fn applies(self) -> bool {
        self.0.is_multiple_of(2)
    }
}

/// A world that is ready to run a workload.
pub struct Contender {
    parts: Box<dyn Steps>,
    taken: u64,
}

impl Contender {
    /// Only `step` is timed, and its work must be complete when it returns. `report` shows the
    /// entities to the check. Both closures are dropped before `world`.
    pub fn new<W: 'static>(
        world: W,
        step: impl FnMut(&mut W, Frame) + 'static,
        report: impl FnMut(&mut W, &mut Check) + 'static,
    ) -> Self {
        Self { parts: Box::new(Parts { prepare: None, step, report, world }), taken: 0 }
    }

    /// As [`Self::new`], with `prepare` called before each step and not timed. The clock is then
    /// read for each step, so a step should take microseconds.
    pub fn prepared<W: 'static>(
        world: W,
        prepare: fn(&mut W),
        step: impl FnMut(&mut W, Frame) + 'static,
        report: impl FnMut(&mut W, &mut Check) + 'static,
    ) -> Self {
        Self { parts: Box::new(Parts { prepare: Some(prepare), step, report, world }), taken: 0 }
    }

    /// Takes `steps` more, and gives the time that they took.
    pub(crate) fn time(&mut self, steps: u64) -> Duration {
        let frames = self.taken..self.taken + steps;
        self.taken = frames.end;
        if self.parts.needs_preparing() {
            let time_one = |frame| {
                self.parts.prepare();
                let start = Instant::now();
                self.parts.step(Frame(frame));
                start.elapsed()
            };
            return frames.map(time_one).sum();
        }
        let start = Instant::now();
        frames.for_each(|frame| self.parts.step(Frame(frame)));
        start.elapsed()
    }

    pub(crate) fn step_until(&mut self, steps: u64) {
        self.time(steps.saturating_sub(self.taken));
    }

    pub(crate) fn report(&mut self, check: &mut Check) {
        self.parts.report(check);
    }
}

trait Steps {
    fn needs_preparing(&self) -> bool;
    fn prepare(&mut self);
    fn step(&mut self, frame: Frame);
    fn report(&mut self, check: &mut Check);
}

struct Parts<W, S, R> {
    prepare: Option<fn(&mut W)>,
    step: S,
    report: R,
    world: W,
}

impl<W, S: FnMut(&mut W, Frame), R: FnMut(&mut W, &mut Check)> Steps for Parts<W, S, R> {
    fn needs_preparing(&self) -> bool {
        self.prepare.is_some()
    }

    fn prepare(&mut self) {
        if let Some(prepare) = self.prepare {
            prepare(&mut self.world);
        }
    }

    fn step(&mut self, frame: Frame) {
        (self.step)(&mut self.world, frame);
    }

    fn report(&mut self, check: &mut Check) {
        (self.report)(&mut self.world, check);
    }
}

/// A table of contenders: for each, its workload, its style and the function that builds it.
pub type Contenders = &'static [(Workload, Style, fn(Setup) -> Contender)];

/// Every contender that the program can run.
#[derive(Default)]
pub struct Roster {
    pub(crate) entries: Vec<Entry>,
    /// Whether another program runs the workloads of the layers.
    pub(crate) delegates_layers: bool,
}

pub(crate) struct Entry {
    pub(crate) workload: Workload,
    pub(crate) library: Library,
    pub(crate) style: Style,
    pub(crate) build: Box<dyn Fn(Setup) -> Contender>,
}

impl Roster {
    /// Adds a contender. Where several share a workload, library and style, the fastest counts.
    pub fn add(
        &mut self,
        workload: Workload,
        library: Library,
        style: Style,
        build: impl Fn(Setup) -> Contender + 'static,
    ) {
        self.entries.push(Entry { workload, library, style, build: Box::new(build) });
    }

    /// The contenders for `workload` that `options` select, and who is left out.
    pub(crate) fn choose(
        &self,
        workload: Workload,
        options: &Options,
    ) -> (Vec<&Entry>, Vec<(Library, Style)>) {
        let (chosen, left_out): (Vec<&Entry>, Vec<&Entry>) = (self.entries.iter())
            .filter(|entry| entry.workload == workload)
            .partition(|entry| options.includes(entry.library, entry.style));
        (chosen, left_out.iter().map(|entry| (entry.library, entry.style)).collect())
    }

    /// Adds each of one library's `contenders`.
    pub fn add_all(&mut self, library: Library, contenders: Contenders) {
        for &(workload, style, build) in contenders {
            self.add(workload, library, style, build);
        }
    }
}
