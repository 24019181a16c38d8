//! Pausing, stepping and going back in time.
//!
//! A snapshot costs as much as the world is large, so a larger world gets fewer of them: the
//! *keyframes*. The frames between two are brought back by replaying from the earlier one.

mod inputs;

use std::collections::VecDeque;

use dotwork_cli::report::archetype_bytes;
use dotwork_ecs::observe::Progress;
use dotwork_ecs::{Error, Snapshot, World};

use inputs::{Copies, Inputs};

/// What a [`History`] may cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HistoryLimits {
    /// The frames that it keeps, give or take the spacing of keyframes. 600 by default.
    pub frames: usize,
    /// The memory of all keyframes, less what values own on the heap. 512 MiB by default.
    pub bytes: usize,
    /// About how many entities it copies in a frame on average. 10,000 by default.
    pub entities_per_frame: usize,
    /// The most that it copies in a frame on average. 4 MiB by default.
    pub bytes_per_frame: usize,
}

impl Default for HistoryLimits {
    fn default() -> Self {
        Self { frames: 600, bytes: 512 << 20, entities_per_frame: 10_000, bytes_per_frame: 4 << 20 }
    }
}

impl HistoryLimits {
    /// The frames from one keyframe to the next, for a world of this size.
    fn spacing(self, entities: usize, bytes: usize) -> u64 {
        let share = self.entities_per_frame.max(1);
        let by_entities = (entities + share / 2) / share;
        bytes.div_ceil(self.bytes_per_frame.max(1)).max(by_entities).max(1) as u64
    }
}

#[derive(Debug)]
struct Keyframe {
    frame: u64,
    snapshot: Snapshot,
    bytes: usize,
}

/// The update that led to a frame.
#[derive(Debug)]
struct Step {
    seconds: f64,
    max_delta: f64,
    inputs: Copies,
    /// Whether something changed the world just before it, which a replay would not repeat.
    follows_edit: bool,
    /// How the update ended. It is `None` once a replay of it has ended differently.
    outcome: Option<Progress>,
}

/// The recent frames of a world, and whether it is paused. A [`Probe`](super::Probe) has one.
///
/// A replay repeats each frame's time and the resources given to
/// [`replay_resource`](Self::replay_resource). It cannot know other live input, or edits between
/// frames. Frames after an edit are not offered until the next keyframe.
#[derive(Debug, Default)]
pub struct History {
    /// What it may cost. A change applies from the next keyframe on.
    pub limits: HistoryLimits,
    is_off: bool,
    is_paused: bool,
    owed_steps: u32,
    /// Both oldest first. The steps lead to consecutive frames, from the first keyframe on.
    keyframes: VecDeque<Keyframe>,
    steps: VecDeque<Step>,
    /// The step whose update is running.
    open: Option<Step>,
    inputs: Inputs,
    spacing: u64,
    has_sought: bool,
    has_edit: bool,
    problem: Option<String>,
    /// How many more frames pass before a failed snapshot is tried again.
    cooldown: u64,
}

impl History {
    /// Whether updates are held back.
    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// Pauses or resumes.
    pub fn set_paused(&mut self, is_paused: bool) {
        (self.is_paused, self.owed_steps) = (is_paused, 0);
    }

    /// Pauses, and lets one more update through.
    pub fn step(&mut self) {
        (self.is_paused, self.owed_steps) = (true, self.owed_steps.saturating_add(1));
    }

    /// Whether the world is to be updated now. It uses up a [`step`](Self::step).
    pub fn take_turn(&mut self) -> bool {
        let is_due = !self.is_paused || self.owed_steps > 0;
        self.owed_steps = self.owed_steps.saturating_sub(1);
        is_due
    }

    /// Starts or stops keeping frames, and forgets those so far if it stops. Switch it off for a
    /// world that something else rewinds.
    pub fn set_enabled(&mut self, is_enabled: bool) {
        self.is_off = !is_enabled;
        if self.is_off {
            self.forget();
        }
    }

    /// Keeps a copy of a left-out resource for each frame, and shows it to that frame's replay.
    /// Frames so far are forgotten.
    pub fn replay_resource<T: Clone + Send + 'static>(&mut self) {
        self.forget();
        self.inputs.add::<T>();
    }

    /// Says that the world was changed since the last update in a way that it cannot notice: in a
    /// resource, a rate or a system's state.
    pub fn note_edit(&mut self) {
        self.has_edit = true;
    }

    /// Why no keyframe could be taken at the last try.
    pub fn problem(&self) -> Option<&str> {
        self.problem.as_deref()
    }

    /// The memory of the keyframes, less what values own on the heap.
    pub fn bytes(&self) -> usize {
        self.keyframes.iter().map(|keyframe| keyframe.bytes).sum()
    }

    /// How many snapshots it holds.
    pub fn keyframes(&self) -> usize {
        self.keyframes.len()
    }

    /// The frames from one keyframe to the next, at the world's present size.
    pub fn spacing(&self) -> u64 {
        self.spacing.max(1)
    }

    /// The frames that [`seek`](Self::seek) can bring back, oldest first.
    pub fn frames(&self) -> Vec<u64> {
        let Some(first) = self.keyframes.front() else { return Vec::new() };
        let (mut frames, mut is_exact) = (vec![first.frame], true);
        for (frame, step) in (first.frame + 1..).zip(&self.steps) {
            let knows_start = is_exact && !step.follows_edit || self.is_keyframe(frame - 1);
            is_exact = knows_start && step.outcome.is_some() || self.is_keyframe(frame);
            // The newest frame can always be brought back, because the first seek takes a keyframe of it.
            if is_exact || Some(frame) == self.newest() && !self.has_sought {
                frames.push(frame);
            }
        }
        frames
    }

    /// Pauses, and brings back one of [`frames`](Self::frames). Later ones stay until the next
    /// update. Edits made since the last `seek` are lost.
    ///
    /// # Errors
    /// If the frame is not offered, or its replay ends with other handles or versions than it had. The
    /// latter leaves the world at the keyframe before, and the frame is no longer offered.
    pub fn seek(&mut self, world: &mut World, frame: u64) -> Result<(), Error> {
        if !self.frames().contains(&frame) {
            return Err(refusal(format!("the history cannot bring back frame {frame}")));
        }
        if !self.has_sought {
            if Some(world.time().tick()) != self.newest() {
                return Err(refusal("the world was updated without the history".into()));
            }
            self.keep(world, None)?;
            self.has_sought = true;
        }
        self.set_paused(true);
        let start = self.keyframes.iter().rfind(|keyframe| keyframe.frame <= frame);
        let start = start.expect("an offered frame follows a keyframe");
        world.restore(&start.snapshot)?;
        let number = |frame| (frame - self.keyframes[0].frame) as usize;
        let (steps, present) = (number(start.frame)..number(frame), self.inputs.copy(world));
        let strays = world.without_journal(|world| {
            steps.into_iter().find(|&index| !self.replay(world, &self.steps[index]))
        });
        self.inputs.put(world, &present);
        let Some(index) = strays else { return Ok(()) };
        world.restore(&start.snapshot)?;
        let (stray, back) = (self.keyframes[0].frame + index as u64 + 1, start.frame);
        self.steps[index].outcome = None;
        Err(refusal(format!(
            "a replay of frame {stray} went another way, so the world is back at frame {back}; \
             it depends on something that snapshots leave out, such as input or streaming"
        )))
    }

    /// Says whether the world came out as it did the first time.
    fn replay(&self, world: &mut World, step: &Step) -> bool {
        self.inputs.put(world, &step.inputs);
        world.set_max_delta(step.max_delta);
        world.replay(step.seconds);
        // This frame's errors were reported when it first ran.
        drop(world.take_reports());
        step.outcome.as_ref().is_some_and(|outcome| *outcome == world.progress())
    }

    pub(super) fn before_update(&mut self, world: &mut World, seconds: f64) {
        if self.is_off {
            return;
        }
        let frame = world.time().tick();
        if std::mem::take(&mut self.has_sought) {
            // A keyframe of this same frame would lack the edits made since, so it is dropped too.
            self.drop_after(frame);
            let spare = self.make_room(frame, size_of_world(world));
            self.keep_or_note(world, spare);
        }
        if self.newest() != Some(frame) {
            self.keyframes.clear();
            self.steps.clear();
        }
        let bytes = size_of_world(world);
        self.spacing = self.limits.spacing(world.entity_count(), bytes);
        let is_due = self.keyframes.back().is_none_or(|last| frame - last.frame >= self.spacing);
        self.cooldown = self.cooldown.saturating_sub(1);
        if is_due && self.cooldown == 0 {
            let spare = self.make_room(frame, bytes);
            self.keep_or_note(world, spare);
        }
        let expected = self.steps.back().and_then(|step| step.outcome.as_ref());
        let follows_edit = std::mem::take(&mut self.has_edit)
            || world.was_edited()
            || expected.is_some_and(|outcome| *outcome != world.progress());
        self.open = (!self.keyframes.is_empty()).then(|| Step {
            seconds,
            max_delta: world.max_delta(),
            inputs: self.inputs.copy(world),
            follows_edit,
            outcome: None,
        });
    }

    pub(super) fn after_update(&mut self, world: &World) {
        let Some(step) = self.open.take() else { return };
        let frame = world.time().tick();
        if self.newest().map(|newest| newest + 1) == Some(frame) {
            self.steps.push_back(Step { outcome: Some(world.progress()), ..step });
        } else {
            self.forget();
        }
    }

    /// Takes a keyframe of the newest frame, in place of any that there is.
    fn keep(&mut self, world: &mut World, spare: Option<Snapshot>) -> Result<(), Error> {
        let (frame, bytes) = (world.time().tick(), size_of_world(world));
        // Going back needs a keyframe of the past and one of the present.
        if bytes > self.limits.bytes / 2 {
            let limit = self.limits.bytes;
            let reason = format!("two snapshots of {bytes} bytes exceed the limit of {limit}");
            return Err(refusal(reason));
        }
        let mut snapshot = spare.unwrap_or_default();
        world.snapshot_into(&mut snapshot)?;
        self.keyframes.pop_back_if(|last| last.frame == frame);
        self.keyframes.push_back(Keyframe { frame, snapshot, bytes });
        Ok(())
    }

    fn keep_or_note(&mut self, world: &mut World, spare: Option<Snapshot>) {
        self.problem = self.keep(world, spare).err().map(|error| error.to_string());
        if self.problem.is_some() {
            self.forget();
            self.cooldown = self.spacing.max(60);
        }
    }

    /// Drops the oldest keyframes, until there is room for one of `frame` and for that of a later
    /// seek. Gives one of them for its memory.
    fn make_room(&mut self, frame: u64, bytes: usize) -> Option<Snapshot> {
        let mut spare = None;
        while let Some(oldest) = self.keyframes.front() {
            let next = self.keyframes.get(1).map_or(frame, |next| next.frame);
            let is_needed = frame - next < self.limits.frames as u64;
            if is_needed && self.bytes() + 2 * bytes <= self.limits.bytes {
                break;
            }
            self.steps.drain(..(next - oldest.frame) as usize);
            spare = self.keyframes.pop_front().map(|keyframe| keyframe.snapshot);
        }
        spare
    }

    fn drop_after(&mut self, frame: u64) {
        self.keyframes.retain(|keyframe| keyframe.frame <= frame);
        let first = self.keyframes.front().map_or(frame, |first| first.frame);
        self.steps.truncate((frame - first) as usize);
        if self.newest() != Some(frame) {
            self.forget();
        }
    }

    /// Drops the frames so far, so that time cannot go back to them.
    pub fn forget(&mut self) {
        self.keyframes.clear();
        self.steps.clear();
        (self.open, self.has_sought) = (None, false);
    }

    fn newest(&self) -> Option<u64> {
        Some(self.keyframes.front()?.frame + self.steps.len() as u64)
    }

    fn is_keyframe(&self, frame: u64) -> bool {
        self.keyframes.binary_search_by_key(&frame, |keyframe| keyframe.frame).is_ok()
    }
}

/// The bytes of a world's columns and of its table of entities.
fn size_of_world(world: &World) -> usize {
    let archetypes = world.archetypes().into_iter();
    archetypes.map(|archetype| archetype_bytes(archetype) + archetype.entity_count() * 8).sum()
}

fn refusal(reason: String) -> Error {
    Error::Snapshot { reason }
}
