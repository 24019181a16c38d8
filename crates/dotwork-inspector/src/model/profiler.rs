//! The timelines of recent frames, and the time of each system.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use dotwork_cli::report::{SystemTime, SystemTimes};
use dotwork_ecs::World;
use dotwork_ecs::observe::owner_of_job;
use dotwork_jobs::profile::Recording;

use super::{FrameProfile, SpanKind};

const FRAMES: usize = 240;
/// How many frames a system's time is the mean of.
const MEAN_OF: usize = 30;

/// The timelines of the last 240 frames. It records only during updates, and takes nothing from
/// other recordings such as that of `--trace`.
#[derive(Debug, Default)]
pub struct Profiler {
    /// While this is set, nothing is recorded and the frames stay as they are.
    pub is_frozen: bool,
    frames: VecDeque<FrameProfile>,
    times: VecDeque<BTreeMap<String, SystemTime>>,
    open: Option<(Instant, Recording)>,
}

impl SystemTimes for Profiler {
    fn time_of(&self, system: &str) -> SystemTime {
        self.time_of(system)
    }
}

impl Profiler {
    /// The recent frames, oldest first.
    pub fn frames(&self) -> &VecDeque<FrameProfile> {
        &self.frames
    }

    /// The mean over the last 30 frames, for the systems with this name.
    pub fn time_of(&self, system: &str) -> SystemTime {
        let frames = self.times.len().max(1) as u32;
        let each = || self.times.iter().filter_map(|times| times.get(system));
        let mut mean = SystemTime::default();
        mean.main = each().map(|time| time.main).sum::<Duration>() / frames;
        mean.jobs = each().map(|time| time.jobs).sum::<Duration>() / frames;
        mean
    }

    pub(crate) fn before_update(&mut self) {
        self.open = (!self.is_frozen).then(|| (Instant::now(), Recording::start()));
    }

    pub(crate) fn after_update(&mut self, world: &World) {
        let Some((start, recording)) = self.open.take() else { return };
        let frame = FrameProfile::new(world.time().tick(), start.elapsed(), &recording.finish());
        push(&mut self.times, system_times(&frame, world), MEAN_OF);
        push(&mut self.frames, frame, FRAMES);
    }
}

fn push<T>(recent: &mut VecDeque<T>, newest: T, most: usize) {
    if recent.len() == most {
        recent.pop_front();
    }
    recent.push_back(newest);
}

fn system_times(frame: &FrameProfile, world: &World) -> BTreeMap<String, SystemTime> {
    let mut times = BTreeMap::<String, SystemTime>::new();
    for lane in &frame.threads {
        // The system at the top of this thread's stack.
        let mut running = None;
        for span in &lane.spans {
            if span.depth == 0 {
                running = None;
            }
            match span.kind {
                SpanKind::System | SpanKind::Playback => {
                    times.entry(span.name.clone()).or_default().main += span.duration;
                    running = Some(span.name.as_str());
                }
                SpanKind::Job | SpanKind::FusedRun => {
                    let share = span.duration / span.jobs().count() as u32;
                    let owners = span.jobs().map(|job| owner_of_job(world, job).unwrap_or(job));
                    for owner in owners.filter(|&owner| Some(owner) != running) {
                        times.entry(owner.into()).or_default().jobs += share;
                    }
                }
                SpanKind::Wait | SpanKind::Marker => {}
            }
        }
    }
    times
}
