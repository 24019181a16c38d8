//! The three kinds of GGRS session, behind the calls that they have in common.

use std::thread::sleep;
use std::time::{Duration, Instant};

use ggrs::{GgrsError, GgrsEvent, GgrsRequest, P2PSession, SessionState, SyncTestSession};

use dotwork_app::POLL_INTERVAL;
use dotwork_ecs::Result;

use crate::config::{Address, Config, PlayerInput};
use crate::link::Link;
use crate::peers::{Event, Peers};
use crate::remote::Status;
use crate::spectator::Spectator;

/// How long a peer that has finished keeps resending its last inputs. GGRS resends five times a
/// second.
const LINGER: Duration = Duration::from_secs(2);

pub(super) enum Backend<I: PlayerInput, A: Address> {
    Peer(Box<P2PSession<Config<I, A>>>, Peers<A>),
    Spectator(Box<Spectator<I, A>>),
    SyncTest(Box<SyncTestSession<Config<I, A>>>),
}

impl<I: PlayerInput, A: Address> Backend<I, A> {
    pub fn link(&self) -> Option<&Link<A>> {
        match self {
            Self::Peer(_, peers) => Some(&peers.link),
            Self::Spectator(spectator) => Some(&spectator.link),
            Self::SyncTest(_) => None,
        }
    }

    /// Whether all peers have answered.
    pub fn is_connected(&self) -> bool {
        match self {
            Self::Peer(game, _) => game.current_state() == SessionState::Running,
            Self::Spectator(spectator) => spectator.game.current_state() == SessionState::Running,
            Self::SyncTest(_) => true,
        }
    }

    /// Sends and receives.
    pub fn poll(&mut self) -> Result {
        match self {
            Self::Peer(game, _) => game.poll_remote_clients(),
            Self::Spectator(spectator) => spectator.poll()?,
            Self::SyncTest(_) => {}
        }
        Ok(())
    }

    /// Polls the network, and returns GGRS's requests for the next frame. Each of `inputs` comes
    /// with its player's number.
    pub fn requests(
        &mut self,
        mut inputs: impl Iterator<Item = (usize, I)>,
        may_catch_up: bool,
    ) -> Result<Vec<GgrsRequest<Config<I, A>>>> {
        let requests = match self {
            Self::Peer(game, _) => {
                inputs.try_for_each(|(player, input)| game.add_local_input(player, input))?;
                game.advance_frame()
            }
            Self::Spectator(spectator) => {
                spectator.poll()?;
                let extra = if may_catch_up { spectator.extra_frames() } else { 0 };
                Ok(spectator.take_frames(1 + extra))
            }
            Self::SyncTest(test) => {
                inputs.try_for_each(|(player, input)| test.add_local_input(player, input))?;
                test.advance_frame()
            }
        };
        match requests {
            Err(GgrsError::NotSynchronized | GgrsError::PredictionThreshold) => Ok(Vec::new()),
            other => Ok(other?),
        }
    }

    /// Appends the connection events to `events`. Returns the number of frames to skip, if GGRS
    /// recommends waiting for a slower peer.
    pub fn take_events(&mut self, events: &mut Vec<Event<A>>) -> Option<u32> {
        let (found, link): (Vec<_>, _) = match self {
            Self::Peer(game, peers) => (game.events().collect(), peers.link.clone()),
            Self::Spectator(it) => (it.game.events().collect(), it.link.clone()),
            Self::SyncTest(_) => return None,
        };
        let (known, mut frames_to_skip) = (events.len(), None);
        for event in found {
            match (event, &mut *self) {
                (GgrsEvent::Synchronized { addr }, _) => {
                    link.set_status(&addr, Status::Connected);
                    events.push(Event::Connected(addr));
                }
                (GgrsEvent::NetworkResumed { addr }, _) => events.push(Event::Resumed(addr)),
                (GgrsEvent::NetworkInterrupted { addr, .. }, _) => {
                    events.push(Event::Interrupted(addr));
                }
                (GgrsEvent::Disconnected { addr }, Self::Spectator(spectator)) => {
                    spectator.lost_host = Some(addr);
                }
                (GgrsEvent::WaitRecommendation { skip_frames }, _) => {
                    frames_to_skip = Some(skip_frames);
                }
                _ => {}
            }
        }
        match self {
            Self::Peer(game, peers) => {
                events[known..].iter().for_each(|event| peers.note_event(event));
                peers.report_departures(game, events);
            }
            Self::Spectator(it) => events.extend(it.take_lost_host().map(Event::Disconnected)),
            Self::SyncTest(_) => {}
        }
        frames_to_skip
    }

    /// Keeps polling, for at most [`LINGER`], until the other peers have all of our inputs and each
    /// player has sent its last hash or said that it continues.
    pub fn linger(&mut self) -> Result {
        let Self::Peer(game, peers) = self else { return self.poll() };
        let start = Instant::now();
        while peers.awaits_conclusion(game) && start.elapsed() < LINGER {
            sleep(POLL_INTERVAL);
            game.poll_remote_clients();
        }
        Ok(())
    }
}
