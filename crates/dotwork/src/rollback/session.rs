//! A GGRS session of any kind, and the calls that a game makes on it. The world's side of each
//! request is in [`super::timeline`].

use std::fmt;
use std::net::SocketAddr;
use std::panic::{self, AssertUnwindSafe};
use std::thread::sleep;
use std::time::{Duration, Instant};

use ggrs::{
    GgrsError, GgrsEvent, GgrsRequest, P2PSession, SessionState, SpectatorSession, SyncTestSession,
};

use super::config::{Config, input_bytes};
use super::link::Link;
use super::peers::Peers;
use super::timeline::Timeline;
use super::{Address, Event, PlayerInput};
use crate::app::{POLL_INTERVAL, is_interrupted};
use crate::ecs::{Failure, Result, World};
use crate::scene::panic_text;

/// How long a finished peer stays to send its last inputs again. GGRS does so five times a second.
const LINGER: Duration = Duration::from_secs(2);
/// GGRS counts frames in an `i32`.
const LAST_FRAME: u64 = 2_000_000_000;

/// Keeps one world in step with its peers. Start one from a [`builder`](Self::builder); the
/// [module](super) has an example.
///
/// Its frame 0 is the world as the first [`advance`](Self::advance) finds it, which must be the
/// same on every peer. From then on only the session may update the world or change its state.
pub struct Session<I: PlayerInput, A: Address = SocketAddr> {
    kind: Kind<I, A>,
    local_players: Vec<usize>,
    input_bytes: usize,
    timeline: Timeline,
    events: Vec<Event<A>>,
    /// Calls to sit out, so that slower peers catch up.
    frames_to_skip: u32,
}

pub(super) enum Kind<I: PlayerInput, A: Address> {
    Peer(Box<P2PSession<Config<I, A>>>, Peers<A>),
    Spectator(Box<SpectatorSession<Config<I, A>>>, Link<A>),
    SyncTest(Box<SyncTestSession<Config<I, A>>>),
}

impl<I: PlayerInput, A: Address> Session<I, A> {
    pub(super) fn new(kind: Kind<I, A>, local_players: Vec<usize>, depth: usize) -> Result<Self> {
        let timeline = Timeline::new(depth, matches!(kind, Kind::SyncTest(_)));
        let (input_bytes, events) = (input_bytes(&I::default())?, Vec::new());
        Ok(Self { kind, local_players, input_bytes, timeline, events, frames_to_skip: 0 })
    }

    /// Waits until every peer has answered. A game with a loop to keep up can skip this, since
    /// [`advance`](Self::advance) connects too.
    ///
    /// # Errors
    /// If one has not answered in time. The session can still be used.
    pub fn connect(&mut self, timeout: Duration) -> Result {
        let start = Instant::now();
        while !self.guarded(|session| Ok(session.poll()))? {
            if is_interrupted() {
                return Err(Failure::new("a signal ended the wait for the peers"));
            } else if start.elapsed() >= timeout {
                return Err(Failure::new(format_args!(
                    "a peer did not answer within {timeout:?}\n\
                     help: check that each is running, and has the others' addresses"
                )));
            }
            sleep(POLL_INTERVAL);
        }
        Ok(())
    }

    /// Exchanges inputs, mends wrong predictions, and simulates the next frame. It never blocks:
    /// `false` means that it is waiting for a peer, and there is no new frame.
    ///
    /// `input` is asked for each local player, by number. `dt` must be the same in every call and
    /// on every peer.
    ///
    /// # Errors
    /// If an input has another length than the default, the world cannot be captured, peers' hashes
    /// or numbers of players differ, a sync test fails, or a spectator is 60 frames behind.
    pub fn advance(
        &mut self,
        world: &mut World,
        dt: f64,
        mut input: impl FnMut(&World, usize) -> I,
    ) -> Result<bool> {
        self.timeline.check_whole()?;
        self.events.clear();
        let before = self.frame();
        if before >= LAST_FRAME {
            return Err(Failure::new(format_args!("a session ends after {LAST_FRAME} frames")));
        }
        if self.frames_to_skip > 0 {
            // No poll here: what it confirmed would count as final before its rollback.
            self.frames_to_skip -= 1;
            return Ok(false);
        }
        let ask = |&player: &usize| self.checked(player, input(world, player));
        let inputs = self.local_players.iter().map(ask).collect::<Result<_>>()?;
        self.guarded(Self::drop_overdue)?;
        self.run(world, dt, inputs, u64::MAX)?;
        Ok(self.frame() > before)
    }

    /// Ends the session. It waits for the inputs that are still missing and mends the last
    /// predictions, so peers that finish at one frame have one state.
    ///
    /// It then stays for up to two seconds, until the peers have all of this one's inputs.
    ///
    /// # Errors
    /// As [`advance`](Self::advance).
    pub fn finish(mut self, world: &mut World, dt: f64) -> Result {
        let frame = self.frame();
        self.timeline.check_whole()?;
        if frame == 0 || !matches!(self.kind, Kind::Peer(..)) {
            return Ok(());
        }
        self.guarded(Self::await_inputs)?;
        // GGRS rolls back only on the way to a new frame, so ask for one and leave it out.
        self.run(world, dt, vec![I::default(); self.local_players.len()], frame)?;
        self.guarded(Self::linger)
    }

    /// How many frames have been simulated. The newest of them may rest on predictions.
    pub fn frame(&self) -> u64 {
        self.timeline.newest()
    }

    /// How many of those no rollback can change any more.
    pub fn confirmed_frames(&self) -> u64 {
        match &self.kind {
            Kind::Peer(game, _) => self.frame().min((game.confirmed_frame() + 1) as u64),
            Kind::Spectator(..) | Kind::SyncTest(_) => self.frame(),
        }
    }

    /// How many updates have been repeats, after a rollback.
    pub fn replayed_frames(&self) -> u64 {
        self.timeline.replayed_frames()
    }

    /// What happened to the connections during the last [`advance`](Self::advance).
    pub fn events(&self) -> &[Event<A>] {
        &self.events
    }

    /// The time that a message takes to a remote player and back, or for a spectator to the host.
    /// There is none in the session's first second.
    pub fn ping(&self, player: usize) -> Option<Duration> {
        let stats = match &self.kind {
            Kind::Peer(game, _) => game.network_stats(player),
            Kind::Spectator(game, _) => game.network_stats(),
            Kind::SyncTest(_) => return None,
        };
        Some(Duration::from_millis(stats.ok()?.ping.try_into().ok()?))
    }

    pub(super) fn is_spectator(&self) -> bool {
        matches!(self.kind, Kind::Spectator(..))
    }

    /// GGRS splits a message evenly among its players, and waits for ever if that fails.
    fn checked(&self, player: usize, input: I) -> Result<I> {
        match input_bytes(&input)? {
            bytes if bytes == self.input_bytes => Ok(input),
            bytes => Err(Failure::new(format_args!(
                "the input of player {player} takes {bytes} bytes, and the default takes {}\n\
                 help: give all inputs one length, with no `Option` and no variant that has fields",
                self.input_bytes
            ))),
        }
    }

    /// Runs `work` on GGRS, which asserts much that its peers decide. A panic ends the session.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.timeline.check_whole()?;
        panic::catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|payload| {
            self.timeline.break_off();
            Err(Failure::new(format_args!("the session cannot go on: {}", panic_text(&*payload))))
        })
    }

    /// Gives GGRS the local players' inputs, and does what it asks up to `last_frame`.
    fn run(&mut self, world: &mut World, dt: f64, inputs: Vec<I>, last_frame: u64) -> Result {
        let requests = self.guarded(|session| session.requests(inputs))?;
        self.timeline.fulfil(world, dt, requests, last_frame)?;
        self.guarded(Self::take_events)
    }

    /// Sends and receives. True once all peers are connected.
    fn poll(&mut self) -> bool {
        match &mut self.kind {
            Kind::Peer(game, _) => {
                game.poll_remote_clients();
                game.current_state() == SessionState::Running
            }
            Kind::Spectator(game, _) => {
                game.poll_remote_clients();
                game.current_state() == SessionState::Running
            }
            Kind::SyncTest(_) => true,
        }
    }

    fn drop_overdue(&mut self) -> Result {
        if matches!(&self.kind, Kind::Peer(_, peers) if peers.has_overdue()) {
            // It may be this end that has not been listening.
            self.poll();
            self.take_events()?;
        }
        let Kind::Peer(game, peers) = &mut self.kind else { return Ok(()) };
        peers.drop_overdue(game)
    }

    fn await_inputs(&mut self) -> Result {
        loop {
            self.poll();
            self.take_events()?;
            match &mut self.kind {
                Kind::Peer(game, peers) if peers.awaits_inputs(game) => sleep(POLL_INTERVAL),
                Kind::Peer(game, peers) => return peers.drop_overdue(game),
                Kind::Spectator(..) | Kind::SyncTest(_) => return Ok(()),
            }
        }
    }

    /// What GGRS wants done for the next frame.
    fn requests(&mut self, inputs: Vec<I>) -> Result<Vec<GgrsRequest<Config<I, A>>>> {
        let mut inputs = self.local_players.iter().zip(inputs);
        let requests = match &mut self.kind {
            Kind::Peer(game, _) => {
                inputs.try_for_each(|(&player, input)| game.add_local_input(player, input))?;
                game.advance_frame()
            }
            Kind::Spectator(game, _) => game.advance_frame(),
            Kind::SyncTest(test) => {
                inputs.try_for_each(|(&player, input)| test.add_local_input(player, input))?;
                test.advance_frame()
            }
        };
        match requests {
            Err(GgrsError::NotSynchronized | GgrsError::PredictionThreshold) => Ok(Vec::new()),
            other => Ok(other?),
        }
    }

    fn take_events(&mut self) -> Result {
        let (found, link): (Vec<_>, _) = match &mut self.kind {
            Kind::Peer(game, peers) => (game.events().collect(), &peers.link),
            Kind::Spectator(game, link) => (game.events().collect(), &*link),
            Kind::SyncTest(_) => return Ok(()),
        };
        link.check_player_counts()?;
        let (known, mut desyncs) = (self.events.len(), Vec::new());
        for event in found {
            match event {
                GgrsEvent::Synchronized { addr } => self.events.push(Event::Connected(addr)),
                GgrsEvent::NetworkResumed { addr } => self.events.push(Event::Resumed(addr)),
                GgrsEvent::NetworkInterrupted { addr, .. } => {
                    self.events.push(Event::Interrupted(addr));
                }
                GgrsEvent::Disconnected { addr } if self.is_spectator() => {
                    self.events.push(Event::Disconnected(addr));
                }
                GgrsEvent::WaitRecommendation { skip_frames } => self.frames_to_skip = skip_frames,
                GgrsEvent::DesyncDetected { frame, local_checksum, remote_checksum, addr } => {
                    desyncs.push((frame, local_checksum, remote_checksum, addr));
                }
                _ => {}
            }
        }
        if let Kind::Peer(game, peers) = &mut self.kind {
            self.events[known..].iter().for_each(|event| peers.follow(event));
            peers.report_departures(game, &mut self.events);
        }
        let first = desyncs.into_iter().min_by_key(|desync| desync.0);
        let Some((frame, ours, theirs, peer)) = first else { return Ok(()) };
        Err(Failure::new(format_args!(
            "the peer {peer:?} is out of step: after {frame} frames its state hash is \
             {theirs:016x}, and this one's is {ours:016x}\n\
             help: give all peers the same build, scene and frame time; then run a sync test"
        )))
    }

    fn linger(&mut self) -> Result {
        let Kind::Peer(game, _) = &mut self.kind else { return Ok(()) };
        let (start, mut others) = (Instant::now(), game.remote_player_handles());
        others.extend(game.spectator_handles());
        while !others.is_empty() && start.elapsed() < LINGER {
            sleep(POLL_INTERVAL);
            game.poll_remote_clients();
            others.retain(|&other| match game.network_stats(other) {
                // Nobody needs the input for the frame that was left out.
                Ok(stats) => stats.send_queue_len > usize::from(other < game.num_players()),
                Err(error) => error == GgrsError::NotEnoughData,
            });
        }
        Ok(())
    }
}

impl<I: PlayerInput, A: Address> fmt::Debug for Session<I, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").field("frame", &self.frame()).finish_non_exhaustive()
    }
}
