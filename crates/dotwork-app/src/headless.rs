//! The loop of a run that has no window.

use std::fmt::Display;
use std::time::{Duration, Instant};

use dotwork_ecs::Result;

use crate::driver::POLL_INTERVAL;
use crate::options::DEFAULT_DT;
use crate::running::RunningApp;
use crate::terminal::Progress;

const DEFAULT_FRAMES: u64 = 600;
/// A loop that has nothing to do wakes at least this often, to see whether the run is over.
pub const LONGEST_SLEEP: Duration = Duration::from_millis(100);

/// Runs the frames with no window: 600 of them, as fast as it can, unless the options or
/// [`RunningApp::run_in_real_time`] say otherwise. This is the [runner](crate::App::runner) of an empty app.
///
/// # Errors
/// If a frame fails.
pub fn run_headless(app: &mut RunningApp) -> Result {
    app.options.frames = frame_limit(app);
    let progress = Progress::start("running frames", app.options.frames);
    let seconds = app.frame_time();
    // Frames that add no time would otherwise follow one another without a pause.
    let interval = Duration::from_secs_f64(if seconds > 0.0 { seconds } else { DEFAULT_DT });
    let mut pause = Duration::ZERO;
    while !app.is_over() {
        if !pause.is_zero() {
            let part = pause.min(LONGEST_SLEEP);
            std::thread::sleep(part);
            pause -= part;
            continue;
        }
        let start = Instant::now();
        let has_run = app.simulate(seconds)?;
        if has_run {
            app.update_local(seconds)?;
        }
        progress.advance(has_run.into());
        pause = match (has_run, app.is_live) {
            (false, _) => POLL_INTERVAL,
            (true, true) => interval.saturating_sub(start.elapsed()),
            (true, false) => Duration::ZERO,
        };
    }
    Ok(())
}

/// The same, for a run that may have wanted a window and cannot have one. It then logs why, what
/// `help` there is, and what it ran.
///
/// # Errors
/// If a frame fails.
pub fn run_without_window(
    app: &mut RunningApp,
    reason: impl Display,
    help: Option<&str>,
) -> Result {
    if app.options.headless || app.is_over() {
        return run_headless(app);
    }
    let length = frame_limit(app).map_or("until Ctrl-C,".into(), |all| format!("{all} frames"));
    let help = help.map(|help| format!("\nhelp: {help}")).unwrap_or_default();
    log::info!("no window, since {reason}; running {length} headless{help}");
    run_headless(app)?;
    let (frames, entities) = (app.frames(), app.world.entity_count());
    let time = app.milliseconds_per_frame();
    log::info!("ran {frames} frames of {entities} entities, {time:.3} ms each");
    Ok(())
}

fn frame_limit(app: &RunningApp) -> Option<u64> {
    app.options.frames.or((!app.is_live).then_some(DEFAULT_FRAMES))
}
