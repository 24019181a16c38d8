//! Who is connected to a peer-to-peer session, and dropping those who fall silent.

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use ggrs::{Frame, GgrsError, P2PSession};

use super::config::Config;
use super::link::Link;
use super::{Address, PlayerInput};
use crate::ecs::Result;

/// A change in the connection to the peer at this address. See
/// [`Session::events`](super::Session::events).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Event<A> {
    /// It has answered for the first time.
    Connected(A),
    /// It has been silent for half a second, or for half of the timeout if that is less.
    Interrupted(A),
    /// It is heard again.
    Resumed(A),
    /// It is gone for good.
    Disconnected(A),
}

struct Peer<A> {
    address: A,
    /// GGRS's number for one of its players, or for it as a spectator.
    handle: usize,
    interrupted: Option<Instant>,
}

pub(super) struct Peers<A> {
    pub link: Link<A>,
    connected: Vec<Peer<A>>,
    /// The time from an interruption to a drop.
    grace: Duration,
}

impl<A: Address> Peers<A> {
    pub fn new(link: Link<A>, handles: Vec<(usize, A)>, grace: Duration) -> Self {
        let mut connected: Vec<Peer<A>> = Vec::new();
        for (handle, address) in handles {
            if connected.iter().all(|peer| peer.address != address) {
                connected.push(Peer { address, handle, interrupted: None });
            }
        }
        Self { link, connected, grace }
    }

    pub fn follow(&mut self, event: &Event<A>) {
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

    /// Whether inputs for the frames that have run are missing from a peer who may yet send them.
    pub fn awaits_inputs<I: PlayerInput>(&self, game: &P2PSession<Config<I, A>>) -> bool {
        self.connected.iter().any(|peer| {
            self.first_missing(peer, game).is_some_and(|frame| frame < game.current_frame())
                && !self.is_overdue(peer)
        })
    }

    /// Drops the peers who have been silent for too long, in a way that GGRS survives. Its own
    /// timeout does not: it panics if the first missing input is that of the next frame, so such a
    /// peer stays until that frame has been predicted. And of several drops it rolls back only for
    /// the last, so the peer who is furthest behind goes last.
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

    /// Forgets those who have gone. GGRS has no event for one who was dropped on another peer's word.
    pub fn report_departures<I: PlayerInput>(
        &mut self,
        game: &P2PSession<Config<I, A>>,
        events: &mut Vec<Event<A>>,
    ) {
        let gone = self.connected.extract_if(.., |peer| !is_connected(game, peer.handle));
        events.extend(gone.map(|peer| Event::Disconnected(peer.address)));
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
