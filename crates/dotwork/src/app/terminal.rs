//! What a run says on standard error: notes, and the progress of long work.

use std::fmt::Display;
use std::io::{IsTerminal, Write, stderr};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::ticker::Ticker;

const CLEAR_LINE: &str = "\r\x1b[K";
const REDRAW: Duration = Duration::from_millis(250);

fn can_redraw() -> bool {
    stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// Writes a line. A closed standard error is no reason to stop.
pub(crate) fn say(message: impl Display) {
    _ = writeln!(stderr(), "{}{message}", if can_redraw() { CLEAR_LINE } else { "" });
}

/// A line that shows how far some work has come, on a terminal and only if the work is long.
///
/// A thread draws it, so that the work pays one store for each step, and need not have steps.
pub(super) struct Progress {
    done: Arc<AtomicU64>,
    is_shown: Arc<AtomicBool>,
    painter: Option<Ticker>,
}

impl Progress {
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
