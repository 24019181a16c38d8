//! A UDP socket for GGRS, and a wrapper that makes any socket worse on purpose.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use ggrs::{Message, NonBlockingSocket};

use super::Address;
use crate::math::Random;

const LARGEST_DATAGRAM: usize = 65_536;
/// A flood of datagrams must not hold up the frame. The rest wait for the next poll.
const MOST_DATAGRAMS_PER_POLL: usize = 1024;

/// A UDP socket. Unlike GGRS's own, which it can talk to, it binds to any one address, IPv6 included.
#[derive(Debug)]
pub struct Udp {
    socket: UdpSocket,
    buffer: Box<[u8]>,
}

impl Udp {
    /// Listens on `address`. Port 0 takes any that is free.
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = UdpSocket::bind(address).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot listen on {address}: {error}"))
        })?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket, buffer: vec![0; LARGEST_DATAGRAM].into() })
    }

    /// The address that it listens on.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }
}

impl NonBlockingSocket<SocketAddr> for Udp {
    fn send_to(&mut self, message: &Message, to: &SocketAddr) {
        // To GGRS a failure is one more lost packet: it sends again, and in the end times out.
        if let Ok(bytes) = bincode::serialize(message) {
            _ = self.socket.send_to(&bytes, to);
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        let mut messages = Vec::new();
        for _ in 0..MOST_DATAGRAMS_PER_POLL {
            match self.socket.recv_from(&mut self.buffer) {
                Ok((length, from)) => {
                    let message = bincode::deserialize(&self.buffer[..length]).ok();
                    messages.extend(message.map(|message| (from, message)));
                }
                // Windows reports here that an earlier datagram found no listener.
                Err(error) if error.kind() == ErrorKind::ConnectionReset => {}
                Err(_) => break,
            }
        }
        messages
    }
}

/// What a [`PoorLink`] does to each message that arrives. The default is a perfect link.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Conditions {
    /// How long it is held.
    pub delay: Duration,
    /// The most that is added to the delay, at random. It makes messages overtake each other.
    pub jitter: Duration,
    /// The chance that it is dropped, from 0 to 1.
    pub loss: f32,
    /// Picks the drops and the jitter.
    pub seed: u64,
}

/// Delays, reorders and drops what a socket receives, to try a game on a bad network.
#[derive(Debug)]
pub struct PoorLink<S, A = SocketAddr> {
    socket: S,
    conditions: Conditions,
    random: Random,
    /// The first to be due comes first.
    held: Vec<(Duration, A, Message)>,
    start: Instant,
}

impl<S, A> PoorLink<S, A> {
    /// Wraps one end of a link. Wrap the other too, for the way back.
    pub fn new(socket: S, conditions: Conditions) -> Self {
        let random = Random::new(conditions.seed, 0, 0);
        Self { socket, conditions, random, held: Vec::new(), start: Instant::now() }
    }
}

impl<S: NonBlockingSocket<A>, A: Address> NonBlockingSocket<A> for PoorLink<S, A> {
    fn send_to(&mut self, message: &Message, to: &A) {
        self.socket.send_to(message, to);
    }

    fn receive_all_messages(&mut self) -> Vec<(A, Message)> {
        let (now, Conditions { delay, jitter, loss, .. }) = (self.start.elapsed(), self.conditions);
        for (from, message) in self.socket.receive_all_messages() {
            if !self.random.chance(loss) {
                let wait = delay.saturating_add(jitter.mul_f32(self.random.f32()));
                let due = now.saturating_add(wait);
                let place = self.held.partition_point(|held| held.0 <= due);
                self.held.insert(place, (due, from, message));
            }
        }
        let ready = self.held.partition_point(|held| held.0 <= now);
        self.held.drain(..ready).map(|(_, from, message)| (from, message)).collect()
    }
}
