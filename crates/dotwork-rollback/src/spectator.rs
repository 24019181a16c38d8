//! Watching a game. GGRS holds only 60 frames for a spectator, so they wait in a queue here.

use std::collections::VecDeque;

use ggrs::{Frame, GgrsError, GgrsRequest, SpectatorSession};

use dotwork_ecs::Result;

use crate::config::{Address, Config, PlayerInput};
use crate::link::{Capacity, Link};

/// The most frames that GGRS hands over at once, which is one less than it can hold.
pub(super) const MAX_FRAMES_AT_ONCE: usize = 59;
/// This many frames may queue up before the spectator starts to catch up, which absorbs network
/// jitter.
const JITTER_BUFFER_FRAMES: usize = 8;
/// Catching up must not make one call so long that the spectator falls further behind.
const MAX_EXTRA_FRAMES: usize = 7;

pub(super) struct Spectator<I: PlayerInput, A: Address> {
    pub game: SpectatorSession<Config<I, A>>,
    pub link: Link<A>,
    /// The host's address, once it has disconnected. That is reported only after its last frame has
    /// run.
    pub lost_host: Option<A>,
    bytes_per_frame: usize,
    /// A request for each frame that has arrived and has not run.
    queue: VecDeque<GgrsRequest<Config<I, A>>>,
}

impl<I: PlayerInput, A: Address> Spectator<I, A> {
    pub fn new(game: SpectatorSession<Config<I, A>>, link: Link<A>, input_bytes: usize) -> Self {
        let bytes_per_frame = game.num_players() * input_bytes;
        Self { game, link, lost_host: None, bytes_per_frame, queue: VecDeque::new() }
    }

    /// Sends and receives, and puts all frames that have arrived into the queue.
    pub fn poll(&mut self) -> Result {
        loop {
            let last_frame = self.game.current_frame() + MAX_FRAMES_AT_ONCE as Frame;
            self.link.set_capacity(Capacity { last_frame, bytes_per_frame: self.bytes_per_frame });
            match self.game.advance_frame() {
                Err(GgrsError::NotSynchronized | GgrsError::PredictionThreshold) => return Ok(()),
                requests => self.queue.extend(requests?),
            }
            if !self.link.is_holding() {
                return Ok(());
            }
        }
    }

    /// How many extra frames to run in order to catch up.
    pub fn extra_frames(&self) -> usize {
        self.queue.len().saturating_sub(JITTER_BUFFER_FRAMES).div_ceil(4).min(MAX_EXTRA_FRAMES)
    }

    pub fn take_frames(&mut self, most: usize) -> Vec<GgrsRequest<Config<I, A>>> {
        self.queue.drain(..most.min(self.queue.len())).collect()
    }

    pub fn take_lost_host(&mut self) -> Option<A> {
        self.lost_host.take_if(|_| self.queue.is_empty())
    }
}
