//! Tracks the peers of a peer-to-peer session, and drops those that time out.

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use ggrs::{Frame, GgrsError, P2PSession};

use dotwork_ecs::Result;

use crate::config::{Address, Config, PlayerInput};
use crate::link::Link;
use crate::remote::Status;

/// GGRS drops a spectator that has sent no acknowledgement for more frames than this.
pub(super) const MAX_UNACKED_FRAMES: usize = 128;

/// A change in the connection to the peer at this address. See
/// [`Session::events`](super::Session::events).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Event<A> {
    /// It has answered for the first time.
    Connected(A),
    /// It has been silent for half a second, or for half of the timeout if that is less.
    Interrupted(A),
    /// It has resumed sending after an interruption.
    Resumed(A),
    /// It is gone for good.
    Disconnected(A),
}

struct Peer<A> {
    address: A,
    /// GGRS's handle for one of its players or, if it is a spectator, for the peer itself.
    handle: usize,
    interrupted: Option<Instant>,
}

pub(super) struct Peers<A> {
    pub link: Link<A>,
    connected: Vec<Peer<A>>,
    /// The time from an interruption to a drop.
    grace: Duration,
    input_delay: Frame,
}

impl<A: Address> Peers<A> {
    pub fn new(
        link: Link<A>,
        handles: Vec<(usize, A)>,
        grace: Duration,
        input_delay: usize,
    ) -> Self {
        let mut connected: Vec<Peer<A>> = Vec::new();
        for (handle, address) in handles {
            if connected.iter().all(|peer| peer.address != address) {
                connected.push(Peer { address, handle, interrupted: None });
            }
        }
        Self { link, connected, grace, input_delay: input_delay as Frame }
    }

    pub fn note_event(&mut self, event: &Event<A>) {
        let (address, interrupted) = match event {
            Event::Interrupted(address) => (address, Some(Instant::now())),
            Event::Resumed(address) => (address, None),
            Event::Connected(_) | Event::Disconnected(_) => return,
        };
        let peer = self.connected.iter_mut().find(|peer| peer.address == *address);
        peer.into_iter().for_each(|peer| peer.interrupted = interrupted);
    }

    pub fn has_overdue(&self) -> bool {
        self.connected.iter().any(|peer| self.is_overdue(peer))
    }

    /// Whether a peer that has not timed out still owes inputs for frames that have run.
    pub fn awaits_inputs<I: PlayerInput>(&self, game: &P2PSession<Config<I, A>>) -> bool {
        self.connected.iter().any(|peer| {
            self.first_missing(peer, game).is_some_and(|frame| frame < game.current_frame())
                && !self.is_overdue(peer)
        })
    }

    /// Whether running the next frame could make GGRS drop a spectator that is still responding. At
    /// 60 frames a second that needs a round trip of two seconds, but a headless game runs far
    /// faster.
    pub fn awaits_spectator<I: PlayerInput>(&self, game: &P2PSession<Config<I, A>>) -> bool {
        let newest = game.current_frame() + self.input_delay;
        let spectators = self.connected.iter().filter(|peer| peer.handle >= game.num_players());
        let mut heard = spectators.filter(|peer| peer.interrupted.is_none());
        heard.any(|it| newest - self.link.newest_ack(&it.address) >= MAX_UNACKED_FRAMES as Frame)
    }

    /// After the last frame, whether a peer still lacks some of our inputs, or a player has yet to
    /// send its last hash or say that it continues.
    pub fn awaits_conclusion<I: PlayerInput>(&self, game: &P2PSession<Config<I, A>>) -> bool {
        self.connected.iter().any(|peer| {
            let is_player = peer.handle < game.num_players();
            let lacks_inputs = match game.network_stats(peer.handle) {
                // Nobody needs the input for the extra frame that `Session::finish` requests but
                // does not run.
                Ok(stats) => stats.send_queue_len > usize::from(is_player),
                Err(GgrsError::NotEnoughData) => true,
                Err(_) => return false,
            };
            lacks_inputs || (is_player && !self.link.has_concluded(&peer.address))
        })
    }

    /// Drops the peers that have timed out. GGRS's own timeout is not used, because of two faults.
    /// It panics if a peer's first missing input is that of the next frame, so such a peer is kept
    /// until that frame has been predicted. And after several drops it rolls back only for the last
    /// one, so the peer that is furthest behind is dropped last.
    pub fn drop_overdue<I: PlayerInput>(&self, game: &mut P2PSession<Config<I, A>>) -> Result {
        let overdue = self.connected.iter().filter(|peer| self.is_overdue(peer));
        let mut overdue: Vec<_> =
            overdue.map(|peer| (Reverse(self.first_missing(peer, game)), peer.handle)).collect();
        overdue.sort_unstable();
        for (Reverse(missing), handle) in overdue {
            let can_go = game.in_lockstep_mode() || missing != Some(game.current_frame());
            if can_go && is_connected(game, handle) {
                game.disconnect_player(handle)?;
            }
        }
        Ok(())
    }

    /// Removes the peers that have disconnected, and reports them. GGRS sends no event for a peer
    /// that it dropped at another peer's request.
    pub fn report_departures<I: PlayerInput>(
        &mut self,
        game: &P2PSession<Config<I, A>>,
        events: &mut Vec<Event<A>>,
    ) {
        for gone in self.connected.extract_if(.., |peer| !is_connected(game, peer.handle)) {
            self.link.set_status(&gone.address, Status::Dropped);
            events.push(Event::Disconnected(gone.address));
        }
    }

    fn is_overdue(&self, peer: &Peer<A>) -> bool {
        peer.interrupted.is_some_and(|since| since.elapsed() >= self.grace)
    }

    /// The first frame for which the peer's input has not come. A spectator owes none.
    fn first_missing<I: PlayerInput>(
        &self,
        peer: &Peer<A>,
        game: &P2PSession<Config<I, A>>,
    ) -> Option<Frame> {
        (peer.handle < game.num_players()).then(|| self.link.newest_input(&peer.address) + 1)
    }
}

fn is_connected<C: ggrs::Config>(game: &P2PSession<C>, handle: usize) -> bool {
    !matches!(game.network_stats(handle), Err(GgrsError::NotSynchronized))
}
