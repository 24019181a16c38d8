//! Starts the session that the scene asks for: over UDP with a peer, or else a sync test.

use std::net::SocketAddr;
use std::time::Duration;

use dotwork::prelude::*;
use dotwork::rollback::{PoorLink, Session, Udp};

use super::{Controls, OwnPlayer};

/// How this process takes part. A scene has one.
#[derive(Authoring, Component, Clone)]
pub struct Network {
    /// The other player's address and port. With none, a sync test runs.
    pub peer: Option<String>,
    /// The address and port to listen on.
    pub listen: Option<String>,
    /// The player that this process controls.
    #[authoring(default, range = 0..=1)]
    pub player: usize,
    /// The most frames that are rolled back.
    #[authoring(default = 8, range = 2..=32)]
    pub depth: usize,
    /// Frames until a local input takes effect. More of them mean fewer rollbacks.
    #[authoring(default = 2, range = 0..=16)]
    pub input_delay: usize,
    /// Seconds to wait for a silent peer, at the start or later.
    #[authoring(default = 20.0, range = 0.0..=3600.0)]
    pub timeout: f64,
    /// Seconds that each packet is held back, to imitate a bad network.
    #[authoring(default, range = 0.0..=10.0)]
    pub delay: f64,
    /// The most seconds that are added to the delay at random.
    #[authoring(default, range = 0.0..=10.0)]
    pub jitter: f64,
    /// The share of packets that is dropped.
    #[authoring(default, range = 0.0..=1.0)]
    pub loss: f32,
}

/// Takes the settings out of the world: they differ between peers, and their states must not.
pub fn take_settings(world: &mut World) -> Result<Network> {
    let network = world.singleton::<Network>()?.clone();
    if let Some(entity) = world.find_singleton::<Network>()? {
        world.despawn(entity);
    }
    Ok(network)
}

pub(super) fn start(world: &mut World) -> Result<Session<Controls>> {
    let Network { peer, listen, player, depth, input_delay, timeout, delay, jitter, loss } =
        take_settings(world)?;
    world.insert_left_out_resource(OwnPlayer(player));
    let builder = Session::builder(2).input_delay(input_delay);
    if peer.is_none() {
        return builder.sync_test(depth);
    }

    let (peer, listen) = (address("peer", peer)?, address("listen", listen)?);
    let [timeout, delay, jitter] = [timeout, delay, jitter].map(Duration::from_secs_f64);
    let link = PoorLink::new(Udp::bind(listen)?, player as u64).delay(delay).jitter(jitter);
    let builder = builder.remote_player(1 - player, peer).prediction_window(depth);
    let mut session = builder.timeout(timeout).start(link.loss(loss))?;
    eprintln!("player {player} is waiting for {peer}");
    session.connect(timeout)?;
    Ok(session)
}

fn address(field: &str, text: Option<String>) -> Result<SocketAddr> {
    let text = text.unwrap_or_default();
    text.parse().map_err(|_| {
        Failure::new(format_args!(
            "`Network.{field}` is {text:?}; give an address and a port, like \"127.0.0.1:7000\""
        ))
    })
}
