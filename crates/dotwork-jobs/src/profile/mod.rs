//! Spans of time, recorded across all threads and written as a Chrome trace.
//!
//! While nothing records, a span costs one relaxed load.
//!
//! ```
//! use dotwork_jobs::profile::{self, Recording};
//!
//! let recording = Recording::start();
//! {
//!     let _span = profile::marker("find paths").count(12);
//! }
//! let trace = recording.finish();
//! assert_eq!(trace.events()[0].name, "find paths");
//! assert_eq!(trace.events()[0].count, Some(12));
//! trace.write_chrome(Vec::new())?;
//! # Ok::<(), std::io::Error>(())
//! ```

mod cause;
mod trace;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

pub use self::cause::{Cause, Wanted};
pub use self::trace::{Category, Event, Trace};
use crate::sync::unpoisoned;

/// How many recordings are running. Changed only while `LOGS` is locked.
static RECORDINGS: AtomicUsize = AtomicUsize::new(0);
static LOGS: Mutex<Vec<Arc<Log>>> = Mutex::new(Vec::new());

thread_local! {
    static LOG: Arc<Log> = {
        let thread = thread::current().name().unwrap_or("unnamed").to_owned();
        let log = Arc::new(Log { thread, spans: Mutex::default() });
        unpoisoned(LOGS.lock()).push(Arc::clone(&log));
        log
    };
}

/// The closed spans of one thread, each with its end.
struct Log {
    thread: String,
    spans: Mutex<Vec<(Opened, Instant)>>,
}

#[derive(Debug)]
struct Opened {
    category: Category,
    name: String,
    count: Option<u64>,
    cause: Option<Cause>,
    start: Instant,
}

/// Whether a [`Recording`] is running.
#[inline]
pub fn is_recording() -> bool {
    RECORDINGS.load(Relaxed) > 0
}

/// Opens a span that lasts until the result is dropped.
#[inline]
pub fn span(category: Category, name: &str) -> Span {
    Span(is_recording().then(|| open(category, name)))
}

/// Opens a span around code of your own.
#[inline]
pub fn marker(name: &str) -> Span {
    span(Category::Marker, name)
}

#[cold]
fn open(category: Category, name: &str) -> Box<Opened> {
    let name = name.to_owned();
    Box::new(Opened { category, name, count: None, cause: None, start: Instant::now() })
}

#[cold]
fn close(span: Opened) {
    let end = Instant::now();
    if is_recording() {
        // A span that closes while its thread exits is lost.
        let _ = LOG.try_with(|log| unpoisoned(log.spans.lock()).push((span, end)));
    }
}

/// An open span. Dropping it closes it.
#[derive(Debug)]
#[must_use = "a span ends when it is dropped; bind it with `let _span = ...`"]
pub struct Span(Option<Box<Opened>>);

impl Span {
    /// Notes how many things the span dealt with.
    #[inline]
    pub fn count(mut self, count: u64) -> Self {
        if let Some(opened) = &mut self.0 {
            opened.count = Some(count);
        }
        self
    }

    /// Notes why a wait was needed. `cause` is called only while recording.
    #[inline]
    pub fn cause(mut self, cause: impl FnOnce() -> Cause) -> Self {
        if let Some(opened) = &mut self.0 {
            opened.cause = Some(cause());
        }
        self
    }
}

impl Drop for Span {
    #[inline]
    fn drop(&mut self) {
        if let Some(opened) = self.0.take() {
            close(*opened);
        }
    }
}

/// Collects the spans of every thread in the process. Recordings may overlap.
///
/// Spans take memory until the last recording has been finished or dropped.
#[derive(Debug)]
#[must_use = "dropping a recording discards it"]
pub struct Recording {
    start: Instant,
}

impl Recording {
    /// Starts to record.
    ///
    /// # Panics
    /// On a target without a clock, such as `wasm32-unknown-unknown`.
    pub fn start() -> Self {
        let start = Instant::now();
        let _logs = unpoisoned(LOGS.lock());
        RECORDINGS.fetch_add(1, Relaxed);
        Self { start }
    }

    /// Stops, and returns the spans that opened and closed in the meantime.
    pub fn finish(self) -> Trace {
        let mut trace = Trace { events: Vec::new(), threads: Vec::new(), own_thread: None };
        let own = LOG.try_with(Arc::as_ptr).ok();
        for log in unpoisoned(LOGS.lock()).iter() {
            let spans = unpoisoned(log.spans.lock());
            let (thread, before) = (trace.threads.len(), trace.events.len());
            // Reversed, so that an outer span stays ahead of an inner one with the same start.
            // Stopping early keeps a short recording cheap inside a long one.
            let recent = spans.iter().rev().take_while(|(_, end)| *end >= self.start);
            let ours = recent.filter(|(span, _)| span.start >= self.start);
            trace.events.extend(ours.map(|(span, end)| Event {
                category: span.category,
                name: span.name.clone(),
                count: span.count,
                cause: span.cause.clone(),
                thread,
                start: span.start - self.start,
                duration: *end - span.start,
            }));
            if trace.events.len() > before {
                trace.threads.push(log.thread.clone());
                if own == Some(Arc::as_ptr(log)) {
                    trace.own_thread = Some(thread);
                }
            }
        }
        trace.events.sort_by_key(|event| event.start);
        trace
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        let mut logs = unpoisoned(LOGS.lock());
        if RECORDINGS.fetch_sub(1, Relaxed) == 1 {
            logs.retain(|log| Arc::strong_count(log) > 1);
            logs.iter().for_each(|log| *unpoisoned(log.spans.lock()) = Vec::new());
        }
    }
}
