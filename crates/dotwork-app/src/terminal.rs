//! What a run says on standard error: the log, and the progress of long work.

use std::io::{IsTerminal, Write, stderr};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use log::{Level, LevelFilter, Log, Metadata, Record};

use crate::ticker::Ticker;

const CLEAR_LINE: &str = "\r\x1b[K";
const REDRAW: Duration = Duration::from_millis(250);

fn can_redraw() -> bool {
    stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// Sends the log to standard error, unless the program has set a logger of its own.
pub(crate) fn install_logger() {
    if log::set_logger(&Terminal).is_ok() {
        log::set_max_level(LevelFilter::Info);
    }
}

struct Terminal;

impl Terminal {
    /// Libraries that say much which a player cannot act on. What matters of it is reported by the
    /// layer that uses them.
    const QUIET: &[&str] = &["calloop", "egui", "ggrs", "naga", "notify", "sctk", "wgpu", "winit"];
}

impl Log for Terminal {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        !Self::QUIET.iter().any(|name| metadata.target().starts_with(name))
    }

    fn log(&self, record: &Record<'_>) {
        if self.enabled(record.metadata()) {
            let level = match record.level() {
                Level::Error => "error",
                Level::Warn => "warning",
                Level::Info | Level::Debug | Level::Trace => "note",
            };
            // A closed standard error is no reason to stop.
            let clear = if can_redraw() { CLEAR_LINE } else { "" };
            _ = writeln!(stderr(), "{clear}{level}: {}", record.args());
        }
    }

    fn flush(&self) {}
}

/// A line that shows how far some work has come, on a terminal and only if the work is long.
///
/// A thread draws it, so that the work pays one store for each step, and need not have steps.
pub struct Progress {
    done: Arc<AtomicU64>,
    is_shown: Arc<AtomicBool>,
    painter: Option<Ticker>,
}

impl Progress {
    /// Shows `task` until this is dropped, with the `total` of its steps if that is known.
    pub fn start(task: &'static str, total: Option<u64>) -> Self {
        let mut progress = Self { done: Arc::default(), is_shown: Arc::default(), painter: None };
        if can_redraw() {
            let (done, is_shown) = (progress.done.clone(), progress.is_shown.clone());
            let start = Instant::now();
            progress.painter = Ticker::start("progress", REDRAW, move || {
                let steps = total.map(|total| format!("{} of {total}, ", done.load(Relaxed)));
                let (steps, seconds) = (steps.unwrap_or_default(), start.elapsed().as_secs_f32());
                _ = write!(stderr(), "{CLEAR_LINE}{task}: {steps}{seconds:.1} s");
                is_shown.store(true, Relaxed);
            });
        }
        progress
    }

    /// Counts steps as done.
    pub fn advance(&self, steps: u64) {
        self.done.fetch_add(steps, Relaxed);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        drop(self.painter.take());
        if self.is_shown.load(Relaxed) {
            _ = write!(stderr(), "{CLEAR_LINE}");
        }
    }
}
