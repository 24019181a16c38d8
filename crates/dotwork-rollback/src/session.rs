//! The public API of a session. [`super::backend`] deals with GGRS, and [`super::timeline`] with
//! the world.

use std::fmt;
use std::net::SocketAddr;
use std::panic::{self, AssertUnwindSafe};
use std::thread::sleep;
use std::time::{Duration, Instant};

use dotwork_app::{POLL_INTERVAL, is_interrupted};
use dotwork_ecs::{Failure, Result, World};
use dotwork_jobs::panic_message;

use crate::backend::Backend;
use crate::config::{Address, PlayerInput};
use crate::control::{Handshake, SharedSettings};
use crate::link::Link;
use crate::local_players::LocalPlayers;
use crate::peers::Event;
use crate::timeline::Timeline;

/// GGRS counts frames in an `i32`.
const LAST_FRAME: u64 = 2_000_000_000;

/// Keeps one world in step with its peers. Start one from a [`builder`](Self::builder); the
/// [module](super) has an example.
///
/// Its frame 0 is the world as the first [`advance`](Self::advance) finds it, which must be the
/// same on every peer. From then on only the session may update the world or change its state.
pub struct Session<I: PlayerInput, A: Address = SocketAddr> {
    backend: Backend<I, A>,
    settings: SharedSettings,
    local: LocalPlayers<I>,
    timeline: Timeline,
    /// The frames that GGRS had confirmed when it last had the chance to roll back. Inputs that
    /// arrived since then may still cause a rollback.
    confirmed_frames: u64,
    events: Vec<Event<A>>,
    /// How many calls of `advance` to skip, so that slower peers catch up.
    frames_to_skip: u32,
}

impl<I: PlayerInput, A: Address> Session<I, A> {
    pub(super) fn new(backend: Backend<I, A>, settings: SharedSettings, depth: usize) -> Self {
        let local = LocalPlayers::new(settings.local_players.clone(), settings.input_bytes);
        let (timeline, events) = (Timeline::new(depth, backend.link().is_none()), Vec::new());
        Self { backend, settings, local, timeline, confirmed_frames: 0, events, frames_to_skip: 0 }
    }

    /// Blocks until every peer has answered. A game that must keep its loop running can skip this,
    /// since [`advance`](Self::advance) connects too.
    ///
    /// # Errors
    /// If one has not answered in time, or Ctrl-C ends the app's run. The session can still be used.
    pub fn connect(&mut self, timeout: Duration) -> Result {
        let start = Instant::now();
        while !self.catching_panics(|session| {
            session.backend.poll().map(|()| session.backend.is_connected())
        })? {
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

    /// Exchanges inputs, corrects wrong predictions, and simulates the next frame. It never blocks:
    /// `false` means that it is waiting for a peer, and there is no new frame. A spectator that has
    /// fallen behind simulates up to eight frames.
    ///
    /// `input` is called once for each frame and local player, with the player's number. `dt` must
    /// be the same in every call and on every peer.
    ///
    /// # Errors
    /// If an input has another length than the default, the world cannot be captured, a sync test
    /// fails, or a peer has another scene, build or state hash, or has dropped this one.
    pub fn advance(
        &mut self,
        world: &mut World,
        dt: f64,
        input: impl FnMut(&World, usize) -> I,
    ) -> Result<bool> {
        self.step(world, dt, input, true)
    }

    /// Ends the session. It waits for the inputs that are still missing and corrects the last
    /// predictions, so peers that finish at one frame have one state, or else an error.
    ///
    /// It then blocks for up to two seconds, until the other peers have all of this peer's inputs.
    ///
    /// # Errors
    /// As [`advance`](Self::advance).
    pub fn finish(mut self, world: &mut World, dt: f64) -> Result {
        let frame = self.frame();
        self.local.stop_asking(world);
        self.timeline.check_not_failed()?;
        if frame == 0 || self.backend.link().is_none() {
            return Ok(());
        }
        if !self.is_spectator() {
            self.catching_panics(Self::await_inputs)?;
            // GGRS rolls back only on the way to a new frame, so request one but do not run it.
            self.local.idle();
            self.run(world, dt, frame, false)?;
        }
        let hash = world.state_hash()?;
        self.backend.link().inspect(|link| link.publish_hash(frame, hash, true));
        self.catching_panics(|session| session.backend.linger())?;
        self.check_peers()
    }

    /// How many frames have been simulated. The newest of them may depend on predictions.
    pub fn frame(&self) -> u64 {
        self.timeline.newest()
    }

    /// How many frames are confirmed, so that no rollback can change them any more.
    pub fn confirmed_frames(&self) -> u64 {
        self.confirmed_frames
    }

    /// How many frames have been simulated again because of rollbacks.
    pub fn replayed_frames(&self) -> u64 {
        self.timeline.replayed_frames()
    }

    /// What happened to the connections during the last [`advance`](Self::advance).
    pub fn events(&self) -> &[Event<A>] {
        &self.events
    }

    /// The round-trip time to a remote player or, for a spectator, to the host. It is `None` in the
    /// session's first second.
    pub fn ping(&self, player: usize) -> Option<Duration> {
        let stats = match &self.backend {
            Backend::Peer(game, _) => game.network_stats(player),
            Backend::Spectator(spectator) => spectator.game.network_stats(),
            Backend::SyncTest(_) => return None,
        };
        Some(Duration::from_millis(stats.ok()?.ping.try_into().ok()?))
    }

    pub(super) fn rollback_window(&self) -> u64 {
        self.timeline.rollback_window()
    }

    pub(super) fn is_spectator(&self) -> bool {
        matches!(self.backend, Backend::Spectator(_))
    }

    /// How many extra frames a spectator should run in order to catch up.
    pub(super) fn extra_frames(&self) -> usize {
        let Backend::Spectator(spectator) = &self.backend else { return 0 };
        spectator.extra_frames()
    }

    /// As [`advance`](Self::advance). Without `may_catch_up`, it runs one new frame at most.
    pub(super) fn step(
        &mut self,
        world: &mut World,
        dt: f64,
        input: impl FnMut(&World, usize) -> I,
        may_catch_up: bool,
    ) -> Result<bool> {
        self.timeline.check_not_failed()?;
        self.events.clear();
        let before = self.frame();
        if before >= LAST_FRAME {
            return Err(Failure::new(format_args!("a session ends after {LAST_FRAME} frames")));
        }
        if let Some(link) = self.backend.link().filter(|link| !link.has_sent_handshake()) {
            link.send_handshake(Handshake::new(&self.settings, world, dt)?);
        }
        self.check_peers()?;
        if self.frames_to_skip > 0 {
            self.frames_to_skip -= 1;
            return Ok(false);
        }
        if self.must_wait() {
            self.catching_panics(Self::poll_events)?;
            if self.must_wait() {
                return Ok(false);
            }
        }
        self.local.ask(world, before, input)?;
        self.catching_panics(Self::drop_overdue)?;
        self.run(world, dt, u64::MAX, may_catch_up)?;
        Ok(self.frame() > before)
    }

    fn must_wait(&self) -> bool {
        !self.backend.is_connected()
            || matches!(&self.backend, Backend::Peer(game, peers) if peers.awaits_spectator(game))
    }

    fn check_peers(&self) -> Result {
        self.backend.link().map_or(Ok(()), Link::check)
    }

    /// Runs `work`, and turns a panic into an error that ends the session. GGRS asserts many
    /// conditions that a misbehaving peer can break.
    fn catching_panics<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.timeline.check_not_failed()?;
        panic::catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|payload| {
            self.timeline.mark_failed();
            Err(Failure::new(format_args!(
                "the session cannot go on: {}",
                panic_message(&*payload)
            )))
        })
    }

    /// Gives GGRS the local players' inputs, and does what it asks up to `last_frame`.
    fn run(&mut self, world: &mut World, dt: f64, last_frame: u64, may_catch_up: bool) -> Result {
        let requests =
            self.catching_panics(|it| it.backend.requests(it.local.inputs(), may_catch_up))?;
        // An error here discards the requests, which is fine because it also ends the session.
        self.check_peers()?;
        self.timeline.handle_requests(world, dt, requests, last_frame)?;
        self.confirmed_frames = match &self.backend {
            Backend::Peer(game, _) => self.frame().min((game.confirmed_frame() + 1) as u64),
            Backend::Spectator(_) | Backend::SyncTest(_) => self.frame(),
        };
        if let Some(link) = self.backend.link() {
            for (frame, hash) in self.timeline.take_hashes(self.confirmed_frames) {
                link.publish_hash(frame, hash, false);
            }
            link.answer_endings(self.frame());
        }
        self.catching_panics(Self::take_events)
    }

    fn poll_events(&mut self) -> Result {
        self.backend.poll()?;
        self.take_events()
    }

    fn take_events(&mut self) -> Result {
        if let Some(frames) = self.backend.take_events(&mut self.events) {
            self.frames_to_skip = frames;
        }
        self.check_peers()
    }

    fn drop_overdue(&mut self) -> Result {
        if matches!(&self.backend, Backend::Peer(_, peers) if peers.has_overdue()) {
            // The peer may only seem silent because we have not polled for a while.
            self.poll_events()?;
        }
        let Backend::Peer(game, peers) = &mut self.backend else { return Ok(()) };
        peers.drop_overdue(game)
    }

    fn await_inputs(&mut self) -> Result {
        loop {
            self.poll_events()?;
            let Backend::Peer(game, peers) = &mut self.backend else { return Ok(()) };
            if !peers.awaits_inputs(game) {
                return peers.drop_overdue(game);
            }
            sleep(POLL_INTERVAL);
        }
    }
}

impl<I: PlayerInput, A: Address> fmt::Debug for Session<I, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").field("frame", &self.frame()).finish_non_exhaustive()
    }
}
