//! The frames of a whole run: in a window where there can be one, and headless otherwise.

use std::time::{Duration, Instant};

use super::terminal::{self, Progress};
use super::{Options, RunningApp};
use crate::ecs::Result;

const DEFAULT_FRAMES: u64 = 600;

/// The updates that have run, and the time that they took.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub frames: u64,
    pub time: Duration,
}

impl Tally {
    /// Runs one more update.
    pub fn step(&mut self, app: &mut RunningApp) -> Result {
        let start = Instant::now();
        app.step(1)?;
        self.time += start.elapsed();
        self.frames += 1;
        Ok(())
    }

    pub fn is_over(&self, app: &RunningApp, limit: Option<u64>) -> bool {
        limit.is_some_and(|limit| self.frames >= limit) || app.is_closing()
    }
}

pub(super) fn run(app: &mut RunningApp, options: &Options) -> Result<Tally> {
    let limit = options.frames.or((!options.is_live()).then_some(DEFAULT_FRAMES));
    if options.is_live() {
        terminal::say("note: watching the scene's files for edits");
    }
    if !options.headless && !Tally::default().is_over(app, limit) {
        #[cfg(feature = "render")]
        let reason = match super::screen::run_window(app, options) {
            Ok(outcome) => return outcome,
            Err(reason) => reason,
        };
        #[cfg(not(feature = "render"))]
        let reason = "this program was built without the feature `render`";
        let length = limit.map_or("until Ctrl-C,".into(), |frames| format!("{frames} frames"));
        terminal::say(format_args!("note: no window, since {reason}; running {length} headless"));
    }
    #[cfg(feature = "render")]
    if options.screenshot.is_some() {
        app.require_gpu()?;
    }
    run_headless(app, limit, options.is_live())
}

fn run_headless(app: &mut RunningApp, limit: Option<u64>, in_real_time: bool) -> Result<Tally> {
    let (progress, mut tally) = (Progress::start("running frames", limit), Tally::default());
    while !tally.is_over(app, limit) {
        let before = tally.time;
        tally.step(app)?;
        progress.advance(1);
        if in_real_time {
            std::thread::sleep(Duration::from_secs_f64(app.dt).saturating_sub(tally.time - before));
        }
    }
    Ok(tally)
}
