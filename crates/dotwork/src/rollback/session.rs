//! A GGRS session of any kind, and the calls that a game makes on it. The world's side of each
//! request is in [`super::timeline`].

use std::fmt;
use std::net::SocketAddr;
use std::thread::sleep;
use std::time::{Duration, Instant};

use ggrs::{
    DesyncDetection, GgrsError, GgrsEvent, GgrsRequest, NetworkStats, P2PSession, SessionBuilder,
    SessionState, SpectatorSession, SyncTestSession,
};

use super::timeline::Timeline;
use super::{Address, Config, Input};
use crate::ecs::{Failure, Result, World};

/// The pause between polls, in calls that wait for the network.
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(1);
/// How long a finished peer stays to send its last inputs again. GGRS does so five times a second.
const LINGER: Duration = Duration::from_secs(2);
const FRAMES_BETWEEN_HASHES: u32 = 10;

/// Keeps one world in step with its peers. Make it `from` a session of GGRS's: peer to peer,
/// spectator or sync test. See the [module](super) for an example.
///
/// Its frame 0 is the world as the first [`advance`](Self::advance) finds it, which must be the
/// same on every peer. From then on only the session may update the world or change its state.
pub struct Session<I: Input, A: Address = SocketAddr> {
    kind: Kind<Config<I, A>>,
    timeline: Timeline,
    events: Vec<GgrsEvent<Config<I, A>>>,
    /// Calls to sit out, so that slower peers catch up.
    frames_to_skip: u32,
}

enum Kind<C: ggrs::Config> {
    Peer(Box<P2PSession<C>>),
    Spectator(Box<SpectatorSession<C>>),
    SyncTest(Box<SyncTestSession<C>>),
}

impl<I: Input, A: Address> Session<I, A> {
    /// GGRS's builder with its defaults, except that peers compare hashes every ten frames.
    pub fn builder() -> SessionBuilder<Config<I, A>> {
        let detection = DesyncDetection::On { interval: FRAMES_BETWEEN_HASHES };
        SessionBuilder::new().with_desync_detection_mode(detection)
    }

    fn new(kind: Kind<Config<I, A>>, timeline: Timeline) -> Self {
        Self { kind, timeline, events: Vec::new(), frames_to_skip: 0 }
    }

    /// Waits until every peer has answered. A game with a loop to keep up can skip this, since
    /// [`advance`](Self::advance) connects too.
    pub fn connect(&mut self, timeout: Duration) -> Result {
        let start = Instant::now();
        while !self.poll() {
            if start.elapsed() >= timeout {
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
    /// on every peer. It is an error if peers' hashes differ, or if a sync test fails.
    pub fn advance(
        &mut self,
        world: &mut World,
        dt: f64,
        mut input: impl FnMut(&World, usize) -> I,
    ) -> Result<bool> {
        self.timeline.check_whole()?;
        self.events.clear();
        let requests = self.requests(|player| input(world, player))?;
        let before = self.frame();
        self.timeline.fulfil(world, dt, requests, u64::MAX)?;
        self.take_events()?;
        Ok(self.frame() > before)
    }

    /// Ends the session. It waits for the inputs that are still missing and mends the last
    /// predictions, so peers that finish at one frame have one state.
    ///
    /// It then stays for up to two seconds, until the peers have all of this one's inputs.
    pub fn finish(mut self, world: &mut World, dt: f64) -> Result {
        self.timeline.check_whole()?;
        self.events.clear();
        let frame = self.frame();
        let Kind::Peer(peer) = &mut self.kind else { return Ok(()) };
        if frame == 0 {
            return Ok(());
        }
        // A peer that stays silent is disconnected in time, which confirms its inputs too.
        while peer.confirmed_frame() < peer.current_frame() - 1 {
            sleep(POLL_INTERVAL);
            peer.poll_remote_clients();
        }
        // GGRS rolls back only on the way to a new frame, so ask for one and leave it out.
        self.frames_to_skip = 0;
        let requests = self.requests(|_| I::default())?;
        self.timeline.fulfil(world, dt, requests, frame)?;
        self.take_events()?;
        self.linger();
        Ok(())
    }

    /// How many frames have been simulated. The newest of them may rest on predictions.
    pub fn frame(&self) -> u64 {
        self.timeline.newest()
    }

    /// How many of those no rollback can change any more.
    pub fn confirmed_frames(&self) -> u64 {
        match &self.kind {
            Kind::Peer(peer) => self.frame().min((peer.confirmed_frame() + 1) as u64),
            Kind::Spectator(_) | Kind::SyncTest(_) => self.frame(),
        }
    }

    /// How many updates have been repeats, after a rollback.
    pub fn replayed_frames(&self) -> u64 {
        self.timeline.replayed_frames()
    }

    /// What happened to the connections during the last [`advance`](Self::advance).
    pub fn events(&self) -> &[GgrsEvent<Config<I, A>>] {
        &self.events
    }

    /// Ping and the like for a remote player, or a spectator's host. GGRS has none in its first second.
    pub fn network_stats(&self, player: usize) -> Option<NetworkStats> {
        match &self.kind {
            Kind::Peer(peer) => peer.network_stats(player).ok(),
            Kind::Spectator(spectator) => spectator.network_stats().ok(),
            Kind::SyncTest(_) => None,
        }
    }

    pub(super) fn is_spectator(&self) -> bool {
        matches!(self.kind, Kind::Spectator(_))
    }

    /// Sends and receives. True once all peers are connected.
    fn poll(&mut self) -> bool {
        match &mut self.kind {
            Kind::Peer(peer) => {
                peer.poll_remote_clients();
                peer.current_state() == SessionState::Running
            }
            Kind::Spectator(spectator) => {
                spectator.poll_remote_clients();
                spectator.current_state() == SessionState::Running
            }
            Kind::SyncTest(_) => true,
        }
    }

    /// What GGRS wants done for the next frame.
    fn requests(
        &mut self,
        mut input: impl FnMut(usize) -> I,
    ) -> Result<Vec<GgrsRequest<Config<I, A>>>> {
        if self.frames_to_skip > 0 {
            // No poll here: what it confirmed would count as final before its rollback.
            self.frames_to_skip -= 1;
            return Ok(Vec::new());
        }
        let requests = match &mut self.kind {
            Kind::Peer(peer) => {
                let mut players = peer.local_player_handles();
                players.sort_unstable();
                for player in players {
                    peer.add_local_input(player, input(player))?;
                }
                peer.advance_frame()
            }
            Kind::Spectator(spectator) => spectator.advance_frame(),
            Kind::SyncTest(test) => {
                for player in 0..test.num_players() {
                    test.add_local_input(player, input(player))?;
                }
                test.advance_frame()
            }
        };
        match requests {
            Err(GgrsError::NotSynchronized | GgrsError::PredictionThreshold) => Ok(Vec::new()),
            other => Ok(other?),
        }
    }

    fn take_events(&mut self) -> Result {
        match &mut self.kind {
            Kind::Peer(peer) => self.events.extend(peer.events()),
            Kind::Spectator(spectator) => self.events.extend(spectator.events()),
            Kind::SyncTest(_) => {}
        }
        let mut first_desync: Option<(ggrs::Frame, u128, u128, &A)> = None;
        for event in &self.events {
            match *event {
                GgrsEvent::WaitRecommendation { skip_frames } => self.frames_to_skip = skip_frames,
                GgrsEvent::DesyncDetected { frame, local_checksum, remote_checksum, ref addr }
                    if first_desync.is_none_or(|(first, ..)| frame < first) =>
                {
                    first_desync = Some((frame, local_checksum, remote_checksum, addr));
                }
                _ => {}
            }
        }
        let Some((frame, ours, theirs, peer)) = first_desync else { return Ok(()) };
        Err(Failure::new(format_args!(
            "the peer {peer:?} is out of step: after {frame} frames its state hash is \
             {theirs:016x}, and this one's is {ours:016x}\n\
             help: give all peers the same build, scene and frame time; then run a sync test"
        )))
    }

    fn linger(&mut self) {
        let Kind::Peer(peer) = &mut self.kind else { return };
        let (start, mut others) = (Instant::now(), peer.remote_player_handles());
        others.extend(peer.spectator_handles());
        while !others.is_empty() && start.elapsed() < LINGER {
            sleep(POLL_INTERVAL);
            peer.poll_remote_clients();
            others.retain(|&other| match peer.network_stats(other) {
                // Nobody needs the input for the frame that was left out.
                Ok(stats) => stats.send_queue_len > usize::from(other < peer.num_players()),
                Err(error) => error == GgrsError::NotEnoughData,
            });
        }
    }
}

impl<I: Input, A: Address> From<P2PSession<Config<I, A>>> for Session<I, A> {
    fn from(peer: P2PSession<Config<I, A>>) -> Self {
        let timeline = Timeline::new(peer.max_prediction());
        Self::new(Kind::Peer(Box::new(peer)), timeline)
    }
}

impl<I: Input, A: Address> From<SpectatorSession<Config<I, A>>> for Session<I, A> {
    fn from(spectator: SpectatorSession<Config<I, A>>) -> Self {
        Self::new(Kind::Spectator(Box::new(spectator)), Timeline::new(0))
    }
}

impl<I: Input, A: Address> From<SyncTestSession<Config<I, A>>> for Session<I, A> {
    fn from(test: SyncTestSession<Config<I, A>>) -> Self {
        let timeline = Timeline::new(test.max_prediction()).for_sync_test();
        Self::new(Kind::SyncTest(Box::new(test)), timeline)
    }
}

impl<I: Input, A: Address> fmt::Debug for Session<I, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").field("frame", &self.frame()).finish_non_exhaustive()
    }
}
