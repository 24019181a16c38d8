//! The frames of a whole run: in a window where there can be one, and headless otherwise.

use std::time::{Duration, Instant};

use super::driver::POLL_INTERVAL;
use super::interrupt::is_interrupted;
use super::terminal::{self, Progress};
use super::{DEFAULT_DT, Options, RunningApp};
use crate::ecs::Result;

const DEFAULT_FRAMES: u64 = 600;
/// A run that has nothing to do wakes this often, to see whether a signal has come.
pub(super) const LONGEST_SLEEP: Duration = Duration::from_millis(100);

/// The updates that have run, and the time that they took.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub frames: u64,
    pub time: Duration,
}

impl Tally {
    /// Runs one more update, unless a rollback session is waiting for a peer.
    pub fn step(&mut self, app: &mut RunningApp) -> Result<bool> {
        let start = Instant::now();
        let has_run = app.try_frame()?;
        self.time += start.elapsed();
        self.frames += u64::from(has_run);
        Ok(has_run)
    }

    pub fn milliseconds_per_frame(&self) -> f64 {
        if self.frames == 0 { 0.0 } else { self.time.as_secs_f64() * 1e3 / self.frames as f64 }
    }

    pub fn is_over(&self, app: &RunningApp, limit: Option<u64>) -> bool {
        limit.is_some_and(|limit| self.frames >= limit) || app.is_closing() || is_interrupted()
    }
}

/// Why a run has no window.
pub(super) struct NoWindow {
    pub reason: String,
    pub help: Option<&'static str>,
}

impl NoWindow {
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), help: None }
    }
}

/// What follows the last frame of a run that has not failed. It is called at most once.
pub(super) type Conclude<'a> = &'a mut dyn FnMut(RunningApp, Tally) -> Result;

pub(super) fn run(mut app: RunningApp, options: &Options, conclude: Conclude<'_>) -> Result {
    if options.save.is_some() {
        app.promise_save()?;
    }
    let limit = options.frames.or((!options.is_live()).then_some(DEFAULT_FRAMES));
    if options.is_live() {
        terminal::say("note: watching the scene's files for edits");
    }
    let wants_window = !options.headless && !Tally::default().is_over(&app, limit);
    if wants_window {
        #[cfg(feature = "render")]
        let lack = match super::screen::run_window(app, options, conclude) {
            Ok(outcome) => return outcome,
            Err(unused) => {
                app = unused.0;
                unused.1
            }
        };
        #[cfg(not(feature = "render"))]
        let lack = NoWindow::new("this program was built without the feature `render`");
        let length = limit.map_or("until Ctrl-C,".into(), |frames| format!("{frames} frames"));
        let NoWindow { reason, help } = lack;
        terminal::say(format_args!("note: no window, since {reason}; running {length} headless"));
        help.into_iter().for_each(|help| terminal::say(format_args!("help: {help}")));
    }
    #[cfg(feature = "render")]
    if options.screenshot.is_some() {
        app.require_gpu()?;
    }
    let tally = run_headless(&mut app, limit, options.is_live())?;
    if wants_window && !options.json {
        let (entities, time) = (app.world.entity_count(), tally.milliseconds_per_frame());
        let frames = tally.frames;
        terminal::say(format_args!(
            "ran {frames} frames of {entities} entities, {time:.3} ms each"
        ));
    }
    conclude(app, tally)
}

fn run_headless(app: &mut RunningApp, limit: Option<u64>, in_real_time: bool) -> Result<Tally> {
    let (progress, mut tally) = (Progress::start("running frames", limit), Tally::default());
    // Frames that add no time would otherwise follow one another without a pause.
    let interval = Duration::from_secs_f64(if app.dt > 0.0 { app.dt } else { DEFAULT_DT });
    let mut pause = Duration::ZERO;
    while !tally.is_over(app, limit) {
        if !pause.is_zero() {
            let part = pause.min(LONGEST_SLEEP);
            std::thread::sleep(part);
            pause -= part;
            continue;
        }
        let before = tally.time;
        let has_run = tally.step(app)?;
        progress.advance(has_run.into());
        pause = match (has_run, in_real_time) {
            (false, _) => POLL_INTERVAL,
            (true, true) => interval.saturating_sub(tally.time - before),
            (true, false) => Duration::ZERO,
        };
    }
    Ok(tally)
}
