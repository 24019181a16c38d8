//! One frame as nested spans on each thread.

use std::fmt;
use std::time::Duration;

use dotwork_jobs::profile::{Category, Cause, Event, Trace, Wanted};

/// The most spans that one thread keeps of one frame.
const MOST_SPANS: usize = 4096;
/// Batches of one job with less than this between them show as one span.
const MERGED_GAP: Duration = Duration::from_micros(5);
/// Joins the names of a fused run's jobs.
const FUSED: &str = " + ";

/// Where the time of one update went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FrameProfile {
    /// The world's tick.
    pub frame: u64,
    /// How long the update took.
    pub duration: Duration,
    /// The main thread, and then by name the others that ran jobs.
    pub threads: Vec<Lane>,
    /// Each wait of the main thread, in order.
    pub waits: Vec<Wait>,
}

/// What one thread did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Lane {
    /// The thread's name.
    pub name: String,
    /// In the order that they began.
    pub spans: Vec<Span>,
    /// How many more there were than the 4,096 that are kept.
    pub dropped: usize,
}

/// A stretch of one thread's time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Span {
    /// What the thread did.
    pub kind: SpanKind,
    /// The system, job, playback point or marker.
    pub name: String,
    /// Since the start of the update.
    pub start: Duration,
    /// How long it took.
    pub duration: Duration,
    /// How many spans it is inside.
    pub depth: usize,
    /// The commands of a playback, or the count of a marker.
    pub count: Option<u64>,
    /// For a wait of the main thread, its index in [`FrameProfile::waits`].
    pub wait: Option<usize>,
}

/// What a thread did during a [`Span`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpanKind {
    /// It ran a system's own code.
    System,
    /// It ran batches of one job.
    Job,
    /// It took chunks through several jobs at once.
    FusedRun,
    /// It played commands.
    Playback,
    /// It waited for jobs. Those that it helped with lie inside.
    Wait,
    /// It ran code that the user marked.
    Marker,
}

/// One wait of the main thread. It displays as a sentence.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Wait {
    /// Since the start of the update.
    pub start: Duration,
    /// How long it took.
    pub duration: Duration,
    /// The system or playback point that waited. `None` between systems and at the frame's end.
    pub system: Option<String>,
    /// What it was after.
    pub wanted: Wanted,
    /// The jobs over entities that stood in the way, by their labels or else their systems.
    pub holders: Vec<String>,
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = Cause::new(self.wanted.clone(), self.holders.clone());
        match &self.system {
            Some(system) => write!(f, "`{system}` waited {cause}"),
            None => write!(f, "The frame waited {cause}"),
        }
    }
}

impl Span {
    /// The jobs of a fused run, or else just the span's name.
    pub fn jobs(&self) -> impl Iterator<Item = &str> {
        self.name.split(FUSED)
    }

    fn end(&self) -> Duration {
        self.start + self.duration
    }
}

impl FrameProfile {
    pub(super) fn new(frame: u64, duration: Duration, trace: &Trace) -> Self {
        let events = |thread| trace.events().iter().filter(move |of| Some(of.thread) == thread);
        let mut waits = Vec::new();
        let mut threads = vec![Lane::new("main", events(trace.own_thread()), &mut waits)];
        for (thread, name) in trace.threads().iter().enumerate() {
            // A thread that runs systems belongs to another world.
            let is_worker = events(Some(thread)).all(|event| event.category != Category::System);
            if is_worker && Some(thread) != trace.own_thread() {
                let work = events(Some(thread)).filter(|event| event.category != Category::Wait);
                threads.push(Lane::new(name, work, &mut Vec::new()));
            }
        }
        threads[1..].sort_by_key(|lane| (lane.name.len(), lane.name.clone()));
        Self { frame, duration, threads, waits }
    }
}

impl Lane {
    fn new<'a>(name: &str, events: impl Iterator<Item = &'a Event>, waits: &mut Vec<Wait>) -> Self {
        let mut lane = Self { name: name.into(), ..Self::default() };
        let mut open = Vec::<usize>::new();
        for event in events {
            while open.pop_if(|outer| lane.spans[*outer].end() <= event.start).is_some() {}
            let kind = kind_of(event);
            let is_in_wait = open.last().is_some_and(|&at| lane.spans[at].kind == SpanKind::Wait);
            // The pool's own wait, inside the world's, says nothing new.
            if kind == SpanKind::Wait && is_in_wait {
                continue;
            }
            if let Some(last) = lane.spans.last_mut()
                && event.category == Category::Job
                && (last.kind, last.depth, &last.name) == (kind, open.len(), &event.name)
                && event.start <= last.end() + MERGED_GAP
            {
                last.duration = event.start + event.duration - last.start;
            } else if lane.spans.len() < MOST_SPANS {
                let wait = (kind == SpanKind::Wait).then_some(waits.len());
                waits.extend(wait.map(|_| lane.wait(event, &open)));
                let Event { start, duration, count, .. } = *event;
                let (name, depth) = (event.name.clone(), open.len());
                lane.spans.push(Span { kind, name, start, duration, depth, count, wait });
            } else {
                lane.dropped += 1;
                continue;
            }
            open.push(lane.spans.len() - 1);
        }
        lane
    }

    fn wait(&self, event: &Event, open: &[usize]) -> Wait {
        let mut outer = open.iter().map(|&index| &self.spans[index]);
        let system = outer.rfind(|of| matches!(of.kind, SpanKind::System | SpanKind::Playback));
        let unknown = Cause::new(Wanted::Container, Vec::new());
        let Cause { wanted, holders, .. } = event.cause.clone().unwrap_or(unknown);
        let system = system.map(|span| span.name.clone());
        Wait { start: event.start, duration: event.duration, system, wanted, holders }
    }
}

fn kind_of(event: &Event) -> SpanKind {
    match event.category {
        Category::System => SpanKind::System,
        Category::Job if event.name.contains(FUSED) => SpanKind::FusedRun,
        Category::Job => SpanKind::Job,
        Category::Playback => SpanKind::Playback,
        Category::Wait => SpanKind::Wait,
        _ => SpanKind::Marker,
    }
}
