//! What a run says on standard error: notes, and the progress of long work.

use std::fmt::Display;
use std::io::{IsTerminal, Write, stderr};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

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
    painter: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    pub fn start(task: &'static str, total: Option<u64>) -> Self {
        let done = Arc::new(AtomicU64::new(0));
        let painter = can_redraw().then(|| spawn_painter(task, total, done.clone())).flatten();
        Self { done, painter }
    }

    pub fn advance(&self, steps: u64) {
        self.done.fetch_add(steps, Relaxed);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, painter)) = self.painter.take() {
            drop(stop);
            _ = painter.join();
        }
    }
}

fn spawn_painter(
    task: &'static str,
    total: Option<u64>,
    done: Arc<AtomicU64>,
) -> Option<(Sender<()>, JoinHandle<()>)> {
    let (stop, stopped) = mpsc::channel();
    let paint = move || {
        let (start, mut is_shown) = (Instant::now(), false);
        while stopped.recv_timeout(REDRAW) == Err(RecvTimeoutError::Timeout) {
            let steps = total.map(|total| format!("{} of {total}, ", done.load(Relaxed)));
            let (steps, seconds) = (steps.unwrap_or_default(), start.elapsed().as_secs_f32());
            _ = write!(stderr(), "{CLEAR_LINE}{task}: {steps}{seconds:.1} s");
            is_shown = true;
        }
        if is_shown {
            _ = write!(stderr(), "{CLEAR_LINE}");
        }
    };
    Some((stop, thread::Builder::new().name("progress".into()).spawn(paint).ok()?))
}
