//! Carries out GGRS's requests on a world: save, load and advance.

use std::collections::BTreeMap;
use std::mem;

use ggrs::GgrsRequest;

use dotwork_ecs::{Error, Failure, Result, SnapshotRing, World};
use dotwork_input::InputEvents;

use crate::config::{Address, Config, PlayerInput};
use crate::inputs::Inputs;
use crate::local_players::with_input;

const FRAMES_BETWEEN_HASHES: u64 = 10;
/// How often the determinism check is run on a frame that failed, since a race may not show in one
/// run.
const DETERMINISM_CHECK_TRIES: usize = 4;

pub(super) struct Timeline {
    ring: SnapshotRing,
    /// In a sync test, the hash of each snapshot in the ring, by frame modulo the length.
    hashes: Vec<u64>,
    /// The keyboard and mouse events of the update after each of those frames.
    local_events: Vec<InputEvents>,
    /// The hashes for peers to compare, of frames that a rollback may yet change.
    unconfirmed: BTreeMap<u64, u64>,
    /// The frame that the world is at now. A rollback lowers it.
    frame: u64,
    /// The highest that `frame` has been.
    newest: u64,
    replayed_frames: u64,
    /// Whether the ring holds the current state. While a session waits, GGRS asks to save the same
    /// frame repeatedly.
    is_saved: bool,
    /// Whether this is a sync test, in which a replayed frame has the same inputs and must give the
    /// same state.
    is_sync_test: bool,
    /// Set while requests are carried out, so it stays set after an error or a panic.
    has_failed: bool,
}

impl Timeline {
    pub fn new(max_rollback: usize, is_sync_test: bool) -> Self {
        // The frame to go back to, those after it, and the one that a sync test saves early.
        let capacity = max_rollback + 2;
        Self {
            ring: SnapshotRing::new(capacity),
            hashes: vec![0; capacity],
            local_events: vec![InputEvents::NONE; capacity],
            unconfirmed: BTreeMap::new(),
            frame: 0,
            newest: 0,
            replayed_frames: 0,
            is_saved: false,
            is_sync_test,
            has_failed: false,
        }
    }

    pub fn mark_failed(&mut self) {
        self.has_failed = true;
    }

    pub fn newest(&self) -> u64 {
        self.newest
    }

    /// The most frames that a rollback can go back.
    pub fn rollback_window(&self) -> u64 {
        self.hashes.len() as u64 - 1
    }

    pub fn replayed_frames(&self) -> u64 {
        self.replayed_frames
    }

    /// Takes the hashes for peers to compare, with their frames, up to and including the frame
    /// `confirmed`.
    pub fn take_hashes(&mut self, confirmed: u64) -> impl Iterator<Item = (u64, u64)> {
        self.unconfirmed.extract_if(..=confirmed, |_, _| true)
    }

    /// GGRS assumes that its requests were carried out, so the session cannot continue after one
    /// has failed.
    pub fn check_not_failed(&self) -> Result {
        match self.has_failed {
            true => Err(Failure::new("the session has failed already; start a new one")),
            false => Ok(()),
        }
    }

    /// Carries out the requests, stopping before any frame beyond `last_frame`.
    pub fn handle_requests<I: PlayerInput, A: Address>(
        &mut self,
        world: &mut World,
        dt: f64,
        requests: Vec<GgrsRequest<Config<I, A>>>,
        last_frame: u64,
    ) -> Result {
        self.has_failed = true;
        let present = self.newest;
        for request in requests {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    debug_assert_eq!(frame as u64, self.frame);
                    self.save(world)?;
                    cell.save(frame, None, None);
                }
                GgrsRequest::LoadGameState { frame, .. } => {
                    self.ring.restore(world, frame as u64)?;
                    (self.frame, self.is_saved) = (frame as u64, true);
                }
                GgrsRequest::AdvanceFrame { .. } if self.frame == last_frame => break,
                GgrsRequest::AdvanceFrame { inputs } => {
                    world.insert_left_out_resource(Inputs::from_ggrs(inputs));
                    self.advance(world, dt, present)?;
                }
            }
        }
        self.has_failed = false;
        Ok(())
    }

    fn slot(&self) -> usize {
        (self.frame % self.hashes.len() as u64) as usize
    }

    fn save(&mut self, world: &mut World) -> Result {
        if !self.is_saved {
            self.ring.save(world, self.frame)?;
            if self.is_sync_test {
                let slot = self.slot();
                self.hashes[slot] = world.state_hash()?;
            }
            self.is_saved = true;
        }
        Ok(())
    }

    /// Runs one frame. Only the frame that follows `present` sees the live keyboard and mouse.
    fn advance(&mut self, world: &mut World, dt: f64, present: u64) -> Result {
        let (is_replay, slot) = (self.frame < self.newest, self.slot());
        if !is_replay {
            let events = with_input(world, |input| input.frame_events());
            self.local_events[slot] = events.filter(|_| self.frame == present).unwrap_or_default();
        }
        let set_aside = (self.frame != present).then(|| {
            let events = self.local_events[slot].clone();
            with_input(world, |input| mem::replace(input, input.for_replay(events)))
        });
        with_input(world, |input| input.set_shared_frame(true));
        if is_replay {
            world.replay(dt);
            self.replayed_frames += 1;
        } else {
            world.update(dt);
            self.newest += 1;
        }
        with_input(world, |input| input.set_shared_frame(false));
        if let Some(real) = set_aside.flatten() {
            with_input(world, |input| *input = real);
        }
        (self.frame, self.is_saved) = (self.frame + 1, false);
        if !self.is_sync_test {
            if self.frame.is_multiple_of(FRAMES_BETWEEN_HASHES) {
                self.unconfirmed.insert(self.frame, world.state_hash()?);
            }
            return Ok(());
        }
        // GGRS could compare the hashes, but it rolls back before it has asked to save a frame's
        // first run, and reports a mismatch only once the snapshot that could explain it is gone.
        if is_replay && world.state_hash()? != self.hashes[self.slot()] {
            return Err(self.explain_mismatch(world, dt)?);
        }
        self.save(world)
    }

    /// Says how this run of the frame differs from the last, and which system is to blame.
    fn explain_mismatch(&mut self, world: &mut World, dt: f64) -> Result<Failure> {
        let (frame, now) = (self.frame, world.snapshot()?);
        let difference = self.ring.get(frame).map(|before| before.diff(&now)).transpose()?;
        let difference = difference.flatten().map(|found| format!(": {found}")).unwrap_or_default();
        let headline = format!("the sync test ran frame {frame} again and got another state");
        for _ in 0..DETERMINISM_CHECK_TRIES {
            // The frame's inputs are still in place.
            self.ring.restore(world, frame - 1)?;
            match world.check_determinism(dt) {
                Err(culprit @ Error::Diverged { .. }) => {
                    return Ok(Failure::new(format_args!("{headline}\n{culprit}")));
                }
                other => other?,
            }
        }
        Ok(Failure::new(format_args!(
            "{headline}{difference}\n\
             help: further runs agree with each other, so look for a system that remembers an \
             earlier run in a static, a lock or a left-out resource"
        )))
    }
}
