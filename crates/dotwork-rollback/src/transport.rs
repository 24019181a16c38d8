//! Transports for a session's datagrams: UDP, and a wrapper that simulates a bad network.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use dotwork_math::Random;

use crate::config::Address;

const MAX_DATAGRAM_BYTES: usize = 65_536;
/// A flood of datagrams must not hold up the frame. The rest wait for the next poll.
pub(super) const MAX_DATAGRAMS_PER_POLL: usize = 1024;

/// Carries datagrams between peers. It may lose, repeat and reorder them, and must never block.
pub trait Transport: Send + 'static {
    /// How it names a peer.
    type Address: Address;

    /// Sends a datagram. One that cannot be sent counts as lost: the session sends it again.
    fn send(&mut self, to: &Self::Address, datagram: &[u8]);

    /// The next datagram that has arrived, and its sender.
    fn receive(&mut self) -> Option<(Self::Address, Vec<u8>)>;
}

/// A UDP socket, on IPv4 or IPv6.
pub struct Udp {
    socket: UdpSocket,
    buffer: Box<[u8]>,
}

impl Udp {
    /// Listens on `address`. Port 0 takes any that is free.
    ///
    /// # Errors
    /// If the address is in use, or is not this machine's.
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = UdpSocket::bind(address).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot listen on {address}: {error}"))
        })?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket, buffer: vec![0; MAX_DATAGRAM_BYTES].into() })
    }

    /// The address that it listens on.
    ///
    /// # Errors
    /// If the system cannot tell.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }
}

impl Transport for Udp {
    type Address = SocketAddr;

    fn send(&mut self, to: &SocketAddr, datagram: &[u8]) {
        _ = self.socket.send_to(datagram, to);
    }

    fn receive(&mut self) -> Option<(SocketAddr, Vec<u8>)> {
        for _ in 0..MAX_DATAGRAMS_PER_POLL {
            match self.socket.recv_from(&mut self.buffer) {
                Ok((length, from)) => return Some((from, self.buffer[..length].to_vec())),
                // Windows reports here that an earlier datagram found no listener.
                Err(error) if error.kind() == ErrorKind::ConnectionReset => {}
                Err(_) => break,
            }
        }
        None
    }
}

impl std::fmt::Debug for Udp {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Udp").field(&self.socket).finish()
    }
}

/// Delays, reorders and drops what a transport receives, to try a game on a bad network. Wrap the
/// other end too, for the way back.
///
/// ```
/// # use dotwork::rollback::*;
/// # use std::time::Duration;
/// let socket = Udp::bind(([127, 0, 0, 1], 0).into())?;
/// let link = PoorLink::new(socket, 7).delay(Duration::from_millis(30)).loss(0.1);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct PoorLink<T: Transport> {
    transport: T,
    delay: Duration,
    jitter: Duration,
    loss: f32,
    random: Random,
    /// The delayed datagrams, sorted so that the next one due is last.
    held: Vec<(Duration, T::Address, Vec<u8>)>,
    start: Instant,
}

impl<T: Transport> PoorLink<T> {
    /// A link with no delay or loss yet. The seed decides the drops and the jitter.
    pub fn new(transport: T, seed: u64) -> Self {
        let (delay, jitter, loss, held) = Default::default();
        let random = Random::new(seed, 0, 0);
        Self { transport, delay, jitter, loss, random, held, start: Instant::now() }
    }

    /// Holds each datagram for this long.
    pub fn delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Adds up to this much to the delay at random, so that datagrams overtake each other.
    pub fn jitter(self, jitter: Duration) -> Self {
        Self { jitter, ..self }
    }

    /// Drops each datagram with this chance, from 0 to 1.
    pub fn loss(self, loss: f32) -> Self {
        Self { loss, ..self }
    }
}

impl<T: Transport> Transport for PoorLink<T> {
    type Address = T::Address;

    fn send(&mut self, to: &T::Address, datagram: &[u8]) {
        self.transport.send(to, datagram);
    }

    fn receive(&mut self) -> Option<(T::Address, Vec<u8>)> {
        let now = self.start.elapsed();
        let arrivals = std::iter::from_fn(|| self.transport.receive());
        for (from, datagram) in arrivals.take(MAX_DATAGRAMS_PER_POLL) {
            if !self.random.chance(self.loss) {
                let wait = self.delay.saturating_add(self.jitter.mul_f32(self.random.f32()));
                let due = now.saturating_add(wait);
                let place = self.held.partition_point(|held| held.0 > due);
                self.held.insert(place, (due, from, datagram));
            }
        }
        self.held.pop_if(|held| held.0 <= now).map(|(_, from, datagram)| (from, datagram))
    }
}
