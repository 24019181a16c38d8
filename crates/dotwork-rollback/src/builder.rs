//! The settings of a session. They are validated here, because GGRS checks few of its own limits.

use std::fmt;
use std::marker::PhantomData;
use std::net::SocketAddr;
use std::ops::RangeInclusive;
use std::time::Duration;

use ggrs::PlayerType;

use dotwork_ecs::{Failure, Result};

use crate::backend::Backend;
use crate::config::{Address, Config, PlayerInput, input_bytes};
use crate::control::SharedSettings;
use crate::link::Link;
use crate::peers::{MAX_UNACKED_FRAMES, Peers};
use crate::session::Session;
use crate::spectator::{MAX_FRAMES_AT_ONCE, Spectator};
use crate::transport::Transport;

const MAX_PLAYERS: usize = 64;
/// The limit on the prediction window and on the input delay. GGRS buffers 128 inputs per player,
/// which must cover the window and both peers' delays.
pub(super) const MAX_FRAMES: usize = 32;
/// A message may repeat 128 frames of all players' inputs, and must fit in a datagram.
pub(super) const MAX_INPUT_BYTES: usize = 256;
/// A handshake must fit in a small datagram.
const MAX_VERSION_BYTES: usize = 200;
/// How long a peer may be silent before the game is told.
const INTERRUPTION_DELAY: Duration = Duration::from_millis(500);
/// GGRS adds its timeout to an `Instant`, which `Duration::MAX` would overflow.
const FOREVER: Duration = Duration::from_secs(1 << 30);

/// The settings of a [`Session`], from [`Session::builder`]. They are checked when it starts.
///
/// ```
/// # use dotwork::{prelude::*, rollback::*};
/// let [here, there] = [(); 2].map(|()| Udp::bind(([127, 0, 0, 1], 0).into()));
/// let builder = Session::<u8>::builder(2).remote_player(1, there?.address()?).input_delay(2);
/// assert_eq!(builder.start(here?)?.frame(), 0);
/// # Ok::<(), Failure>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct SessionBuilder<I, A = SocketAddr> {
    players: usize,
    remote_players: Vec<(usize, A)>,
    spectators: Vec<A>,
    prediction_window: usize,
    input_delay: usize,
    frame_rate: usize,
    timeout: Duration,
    is_sparse: bool,
    version: String,
    input: PhantomData<I>,
}

impl<I: PlayerInput, A: Address> Session<I, A> {
    /// Settings for a game of 1 to 64 players, who are numbered from 0 and are all local at first.
    pub fn builder(players: usize) -> SessionBuilder<I, A> {
        SessionBuilder {
            players,
            remote_players: Vec::new(),
            spectators: Vec::new(),
            prediction_window: 8,
            input_delay: 0,
            frame_rate: 60,
            timeout: Duration::from_secs(2),
            is_sparse: false,
            version: String::new(),
            input: PhantomData,
        }
    }
}

impl<I: PlayerInput, A: Address> SessionBuilder<I, A> {
    /// Says that this player's inputs come from `address`. Several players may share one.
    pub fn remote_player(mut self, player: usize, address: A) -> Self {
        self.remote_players.push((player, address));
        self
    }

    /// Sends the confirmed inputs to the peer that [spectates](Self::spectate) at `address`.
    pub fn spectator(mut self, address: A) -> Self {
        self.spectators.push(address);
        self
    }

    /// How far the game may run ahead of the confirmed inputs: from 2 to 32 frames, or 0 for
    /// lockstep. The default is 8.
    pub fn prediction_window(self, frames: usize) -> Self {
        Self { prediction_window: frames, ..self }
    }

    /// Frames until a local input takes effect, from 0, the default, to 32. More of them mean fewer
    /// rollbacks.
    pub fn input_delay(self, frames: usize) -> Self {
        Self { input_delay: frames, ..self }
    }

    /// The frames per second, from 1 to 1,000, which peers use to estimate who is ahead. The
    /// default is 60.
    pub fn frame_rate(self, frames: usize) -> Self {
        Self { frame_rate: frames, ..self }
    }

    /// How long a connected peer may be silent until it is dropped. The default is two seconds.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Whether to take snapshots of confirmed frames only, at the price of longer rollbacks. It is
    /// off by default.
    pub fn sparse_saving(self, is_on: bool) -> Self {
        Self { is_sparse: is_on, ..self }
    }

    /// Names this build of the game, in up to 200 bytes. Peers with another name are refused when
    /// they connect. It tells apart builds that differ only in the code inside their systems.
    pub fn version(self, version: impl Into<String>) -> Self {
        Self { version: version.into(), ..self }
    }

    /// Starts a game with the remote players.
    ///
    /// # Errors
    /// If a setting is out of range, an input is too long, a player or a spectator is named twice, or
    /// no player is local.
    pub fn start(self, transport: impl Transport<Address = A>) -> Result<Session<I, A>> {
        let notify_delay = INTERRUPTION_DELAY.min(self.timeout / 2);
        // The session times peers out itself. See `Peers::drop_overdue`.
        let mut builder = (self.ggrs_builder()?.with_disconnect_timeout(FOREVER))
            .with_disconnect_notify_delay(notify_delay)
            .with_sparse_saving_mode(self.is_sparse);
        let mut local = Vec::from_iter(0..self.players);
        for (player, address) in &self.remote_players {
            let Ok(at) = local.binary_search(player) else {
                return Err(Failure::new(format_args!(
                    "player {player} cannot be at {address:?}: name each remote player once, \
                     from 0 to {}",
                    self.players - 1
                )));
            };
            builder = builder.add_player(PlayerType::Remote(address.clone()), local.remove(at))?;
        }
        if local.is_empty() {
            return Err(Failure::new("a session needs a local player\nhelp: to watch, `spectate`"));
        }
        for &player in &local {
            builder = builder.add_player(PlayerType::Local, player)?;
        }
        let settings = self.settings(local)?;
        let mut others = self.remote_players;
        for (handle, address) in (self.players..).zip(self.spectators) {
            if others.iter().any(|(_, taken)| *taken == address) {
                let message = format!("the spectator {address:?} has the address of another peer");
                return Err(Failure::new(message));
            }
            builder = builder.add_player(PlayerType::Spectator(address.clone()), handle)?;
            others.push((handle, address));
        }

        let player = |handle: usize| (handle < self.players).then_some(handle);
        let link = Link::new(transport, others.iter().map(|it| (it.1.clone(), player(it.0))));
        let game = Box::new(builder.start_p2p_session(link.clone())?);
        let peers = Peers::new(link, others, self.timeout - notify_delay, self.input_delay);
        Ok(Session::new(Backend::Peer(game, peers), settings, self.prediction_window))
    }

    /// Starts to watch the game of a `host` that has listed this peer as a
    /// [`spectator`](Self::spectator).
    ///
    /// # Errors
    /// If a setting is out of range, or an input is too long.
    pub fn spectate(
        self,
        host: A,
        transport: impl Transport<Address = A>,
    ) -> Result<Session<I, A>> {
        let builder = (self.ggrs_builder()?.with_disconnect_timeout(self.timeout.min(FOREVER)))
            .with_disconnect_notify_delay(INTERRUPTION_DELAY.min(self.timeout / 2))
            .with_max_frames_behind(1)?
            .with_catchup_speed(MAX_FRAMES_AT_ONCE)?
            // GGRS ignores a message that starts more than two windows back.
            .with_max_prediction_window(MAX_UNACKED_FRAMES / 2 + 1);
        let (link, settings) =
            (Link::new(transport, [(host.clone(), None)]), self.settings(Vec::new())?);
        let game = builder.start_spectator_session(host, link.clone());
        let spectator = Box::new(Spectator::new(game, link, settings.input_bytes));
        Ok(Session::new(Backend::Spectator(spectator), settings, 0))
    }

    /// Starts a test with no network, in which all players are local. In each frame it goes back by
    /// `depth` frames, from 1 to 32, runs them again and compares state hashes.
    ///
    /// # Errors
    /// If a setting is out of range, or an input is too long.
    pub fn sync_test(self, depth: usize) -> Result<Session<I, A>> {
        check("the depth of a sync test", depth, 1..=MAX_FRAMES)?;
        let builder = self.ggrs_builder()?.with_check_distance(depth);
        let test = builder.with_max_prediction_window(depth + 1).start_synctest_session()?;
        let settings = self.settings((0..self.players).collect())?;
        Ok(Session::new(Backend::SyncTest(Box::new(test)), settings, depth + 1))
    }

    fn settings(&self, local_players: Vec<usize>) -> Result<SharedSettings> {
        let (version, input_bytes) = (self.version.clone(), input_bytes(&I::default())?);
        Ok(SharedSettings { version, players: self.players, local_players, input_bytes })
    }

    fn ggrs_builder(&self) -> Result<ggrs::SessionBuilder<Config<I, A>>> {
        check("the number of players", self.players, 1..=MAX_PLAYERS)?;
        check("the input delay", self.input_delay, 0..=MAX_FRAMES)?;
        check("the frame rate", self.frame_rate, 1..=1000)?;
        check("the length of the version", self.version.len(), 0..=MAX_VERSION_BYTES)?;
        if self.prediction_window != 0 {
            // With 1, no frame is ever predicted, so a silent peer could never be dropped.
            check("a prediction window other than 0", self.prediction_window, 2..=MAX_FRAMES)?;
        }
        let bytes = self.players * input_bytes(&I::default())?;
        check("the number of bytes in all players' inputs", bytes, 0..=MAX_INPUT_BYTES)?;
        let builder = ggrs::SessionBuilder::new().with_num_players(self.players)?;
        let builder = builder.with_fps(self.frame_rate)?.with_input_delay(self.input_delay);
        Ok(builder.with_max_prediction_window(self.prediction_window))
    }
}

fn check(what: &str, value: usize, range: RangeInclusive<usize>) -> Result {
    if range.contains(&value) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    Err(Failure::new(format_args!("{what} is {value}, but must be from {least} to {most}")))
}

impl<I, A: fmt::Debug> fmt::Debug for SessionBuilder<I, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SessionBuilder")
            .field("players", &self.players)
            .field("remote_players", &self.remote_players)
            .finish_non_exhaustive()
    }
}
