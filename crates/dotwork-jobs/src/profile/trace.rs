//! A finished recording, and its form as Chrome trace JSON.

use std::fmt;
use std::io::{self, BufWriter, Write};
use std::time::Duration;

use dotwork_describe::JsonString;

use super::Cause;

/// What a span measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Category {
    /// The update of a system.
    System,
    /// One batch of a job.
    Job,
    /// The playback of a command buffer.
    Playback,
    /// A thread waiting for jobs. The batches that it helps with lie inside.
    Wait,
    /// The user's own code.
    Marker,
}

impl Category {
    fn name(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::Job => "job",
            Self::Playback => "playback",
            Self::Wait => "wait",
            Self::Marker => "marker",
        }
    }
}

/// One closed span.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// What it measures.
    pub category: Category,
    /// The name that it was opened with.
    pub name: String,
    /// The number given to [`Span::count`](super::Span::count).
    pub count: Option<u64>,
    /// Why a wait was needed, if that is known.
    pub cause: Option<Cause>,
    /// Where it closed: an index into [`Trace::threads`].
    pub thread: usize,
    /// When it opened, counted from the start of the recording.
    pub start: Duration,
    /// How long it was open.
    pub duration: Duration,
}

/// What a [`Recording`](super::Recording) collected.
#[derive(Clone, Debug)]
pub struct Trace {
    pub(super) events: Vec<Event>,
    pub(super) threads: Vec<String>,
    pub(super) own_thread: Option<usize>,
}

impl Trace {
    /// The spans, in the order they opened.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The names of the threads that have spans.
    pub fn threads(&self) -> &[String] {
        &self.threads
    }

    /// The index of the thread that finished the recording, if it has spans.
    pub fn own_thread(&self) -> Option<usize> {
        self.own_thread
    }

    /// Writes the trace as JSON that Perfetto and `chrome://tracing` open.
    ///
    /// # Errors
    /// If `out` fails.
    pub fn write_chrome(&self, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        let mut separator = "";
        write!(out, r#"{{"displayTimeUnit":"ns","traceEvents":["#)?;
        for (thread, name) in self.threads.iter().enumerate() {
            writeln!(out, "{separator}")?;
            write!(out, r#"{{"ph":"M","pid":1,"tid":{},"name":"thread_name","#, thread + 1)?;
            write!(out, r#""args":{{"name":{}}}}}"#, JsonString(name))?;
            separator = ",";
        }
        for event in &self.events {
            writeln!(out, "{separator}")?;
            write!(out, r#"{{"ph":"X","pid":1,"tid":{},"#, event.thread + 1)?;
            write!(
                out,
                r#""name":{},"cat":"{}","#,
                JsonString(&event.name),
                event.category.name()
            )?;
            write!(out, r#""ts":{},"dur":{}"#, Micros(event.start), Micros(event.duration))?;
            if let Some(count) = event.count {
                write!(out, r#","args":{{"count":{count}}}"#)?;
            } else if let Some(cause) = &event.cause {
                write!(out, r#","args":{{"cause":{}}}"#, JsonString(&cause.to_string()))?;
            }
            write!(out, "}}")?;
        }
        writeln!(out, "\n]}}")?;
        out.flush()
    }
}

struct Micros(Duration);

impl fmt::Display for Micros {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:03}", self.0.as_micros(), self.0.subsec_nanos() % 1000)
    }
}
