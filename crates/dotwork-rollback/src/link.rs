//! The adapter between a [`Transport`] and GGRS. It encodes GGRS's messages, drops damaged ones
//! that GGRS would not check, and exchanges [control messages](super::control) alongside them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ggrs::{Frame, Message, NULL_FRAME, NonBlockingSocket};

use dotwork_ecs::{Failure, Result};

use crate::builder::MAX_FRAMES;
use crate::config::Address;
use crate::control::{ControlMessage, Handshake};
use crate::remote::{Hashes, Remote, Status};
use crate::transport::{MAX_DATAGRAMS_PER_POLL, Transport};
use crate::wire::{self, InputsMessage};

/// How many times to send a control message that may be our last, since any datagram may be lost.
const REDUNDANT_SENDS: usize = 5;

/// Clones share the transport: GGRS has one, and the session another.
#[derive(Clone)]
pub(super) struct Link<A>(Arc<Mutex<LinkState<A>>>);

struct LinkState<A> {
    transport: Box<dyn Transport<Address = A>>,
    remotes: Vec<(A, Remote)>,
    handshake: Option<Handshake>,
    /// Our state hashes of confirmed frames.
    hashes: Hashes,
    last_hash: Option<ControlMessage>,
    capacity: Option<Capacity>,
    /// A datagram with more inputs than GGRS had room for. It is read again once there is room.
    held: Option<(A, Vec<u8>)>,
}

/// The last frame that GGRS's input buffer for a spectator has room for. Later frames would
/// overwrite earlier ones.
#[derive(Clone, Copy)]
pub(super) struct Capacity {
    pub last_frame: Frame,
    pub bytes_per_frame: usize,
}

impl<A: Address> Link<A> {
    /// `peers` lists a peer once for each of its players, with that player's number. A peer from
    /// which no player's inputs are expected is listed with `None`.
    pub fn new(
        transport: impl Transport<Address = A>,
        peers: impl IntoIterator<Item = (A, Option<usize>)>,
    ) -> Self {
        let mut remotes: Vec<(A, Remote)> = Vec::new();
        for (peer, player) in peers {
            let index = remotes.iter().position(|known| known.0 == peer).unwrap_or_else(|| {
                remotes.push((peer, Remote::new()));
                remotes.len() - 1
            });
            remotes[index].1.players.extend(player);
            remotes[index].1.players.sort_unstable();
        }
        let (transport, (handshake, hashes, last_hash, capacity, held)) =
            (Box::new(transport), Default::default());
        let shared = LinkState { transport, remotes, handshake, hashes, last_hash, capacity, held };
        Self(Arc::new(Mutex::new(shared)))
    }

    pub fn newest_input(&self, peer: &A) -> Frame {
        self.read(peer, |remote| remote.newest_input).unwrap_or(NULL_FRAME)
    }

    pub fn newest_ack(&self, peer: &A) -> Frame {
        self.read(peer, |remote| remote.newest_ack).unwrap_or(NULL_FRAME)
    }

    /// Whether the peer has sent its last hash, or has said that it continues past our last frame.
    pub fn has_concluded(&self, peer: &A) -> bool {
        self.read(peer, |remote| remote.has_concluded).unwrap_or(true)
    }

    /// A peer that is dropped is told so, now and whenever it is heard again.
    pub fn set_status(&self, peer: &A, status: Status) {
        let shared = &mut *self.lock();
        let Some(index) = shared.find(peer) else { return };
        shared.remotes[index].1.status = status;
        if status == Status::Dropped {
            (0..REDUNDANT_SENDS).for_each(|_| shared.send_control(index, &ControlMessage::Dropped));
        }
    }

    pub fn set_capacity(&self, capacity: Capacity) {
        let shared = &mut *self.lock();
        // If GGRS took nothing of the held datagram, it must not block those behind it.
        if shared
            .capacity
            .replace(capacity)
            .is_some_and(|old| old.last_frame == capacity.last_frame)
        {
            shared.held = None;
        }
    }

    pub fn is_holding(&self) -> bool {
        self.lock().held.is_some()
    }

    pub fn has_sent_handshake(&self) -> bool {
        self.lock().handshake.is_some()
    }

    pub fn send_handshake(&self, handshake: Handshake) {
        let shared = &mut *self.lock();
        shared.broadcast(&ControlMessage::Handshake(handshake.clone()));
        shared.handshake = Some(handshake);
    }

    /// Records our hash of a confirmed frame for comparison. Unless we are a spectator, it is also
    /// sent to all peers.
    pub fn publish_hash(&self, frame: u64, hash: u64, is_last: bool) {
        let shared = &mut *self.lock();
        shared.hashes.insert(frame, hash);
        let is_spectator = shared.capacity.is_some();
        if is_last && !is_spectator {
            let control = ControlMessage::LastHash { frame, hash };
            (0..REDUNDANT_SENDS).for_each(|_| shared.broadcast(&control));
            shared.last_hash = Some(control);
        } else if !is_spectator {
            shared.broadcast(&ControlMessage::Hash { frame, hash });
        }
    }

    /// Tells the peers that finish before this frame not to wait for our last hash.
    pub fn answer_endings(&self, frame: u64) {
        let shared = &mut *self.lock();
        for index in 0..shared.remotes.len() {
            if shared.remotes[index].1.unanswered_end.take_if(|end| *end < frame).is_some() {
                shared.send_control(index, &ControlMessage::Continuing);
            }
        }
    }

    /// Fails if a peer has a different game or state, or has dropped us. Once it has failed, it
    /// always does.
    pub fn check(&self) -> Result {
        let shared = &mut *self.lock();
        let LinkState { remotes, handshake, hashes, .. } = shared;
        let found = remotes.iter_mut().find_map(|(peer, remote)| {
            let disagreement = remote.disagreement(handshake.as_ref(), hashes)?;
            Some(Failure::new(format_args!("the peer {peer:?} {disagreement}")))
        });
        let Some(failure) = found else { return Ok(()) };
        // The other peers must detect the difference too, and this process may be about to quit.
        for index in 0..shared.remotes.len() {
            (0..REDUNDANT_SENDS).for_each(|_| shared.resend_control(index));
        }
        Err(failure)
    }

    fn read<T>(&self, peer: &A, read: impl FnOnce(&Remote) -> T) -> Option<T> {
        let shared = self.lock();
        Some(read(&shared.remotes[shared.find(peer)?].1))
    }

    fn lock(&self) -> MutexGuard<'_, LinkState<A>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<A: Address> NonBlockingSocket<A> for Link<A> {
    fn send_to(&mut self, message: &Message, to: &A) {
        let shared = &mut *self.lock();
        let Some((bytes, index)) = bincode::serialize(message).ok().zip(shared.find(to)) else {
            return;
        };
        let remote = &mut shared.remotes[index].1;
        remote.our_magic = wire::header(&bytes).map_or(0, |header| header.0);
        remote.newest_input = wire::acked_frame(&bytes).unwrap_or(remote.newest_input);
        if remote.status != Status::Dropped {
            // GGRS sends something at least five times a second, so resending here needs no timer.
            shared.resend_control(index);
            shared.transport.send(to, &bytes);
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(A, Message)> {
        let (shared, mut messages) = (&mut *self.lock(), Vec::new());
        for _ in 0..MAX_DATAGRAMS_PER_POLL {
            let next = shared.held.take().or_else(|| shared.transport.receive());
            let Some((from, bytes)) = next else { break };
            messages.extend(shared.admit(&from, &bytes).map(|message| (from, message)));
            if shared.held.is_some() {
                break;
            }
        }
        messages
    }
}

impl<A: Address> LinkState<A> {
    fn find(&self, peer: &A) -> Option<usize> {
        self.remotes.iter().position(|remote| remote.0 == *peer)
    }

    /// Until the peer's magic number is known, a control message cannot be addressed and counts as
    /// lost.
    fn send_control(&mut self, index: usize, control: &ControlMessage) {
        let (peer, remote) = &self.remotes[index];
        let write = |theirs| wire::write_control(remote.our_magic, theirs, control);
        if let Some(bytes) = remote.their_magic.and_then(write) {
            self.transport.send(peer, &bytes);
        }
    }

    fn broadcast(&mut self, control: &ControlMessage) {
        for index in 0..self.remotes.len() {
            if self.remotes[index].1.status != Status::Dropped {
                self.send_control(index, control);
            }
        }
    }

    /// Resends the control messages that must not be lost: the handshake and the last hash.
    fn resend_control(&mut self, index: usize) {
        let lacks_handshake = !self.remotes[index].1.has_our_handshake;
        let handshake = self.handshake.as_ref().filter(|_| lacks_handshake).cloned();
        for control in
            handshake.map(ControlMessage::Handshake).into_iter().chain(self.last_hash.clone())
        {
            self.send_control(index, &control);
        }
    }

    /// Handles a datagram. Returns its message if that is a valid one for GGRS.
    fn admit(&mut self, from: &A, bytes: &[u8]) -> Option<Message> {
        let (index, (number, kind)) = (self.find(from)?, wire::header(bytes)?);
        let remote = &mut self.remotes[index].1;
        if remote.status == Status::Dropped {
            // Answering a control message would start an endless exchange between two peers that
            // have dropped each other.
            if kind != wire::CONTROL {
                self.send_control(index, &ControlMessage::Dropped);
            }
            return None;
        }
        let is_connecting = remote.status == Status::Connecting;
        let is_theirs = remote.their_magic == Some(number);
        match kind {
            wire::CONNECT_REQUEST | wire::CONNECT_REPLY if is_connecting => {
                remote.their_magic = Some(number);
            }
            wire::CONTROL => {
                let control = wire::read_control(bytes, remote.our_magic)?;
                remote.their_magic.get_or_insert(number);
                let answer = remote.receive(control)?;
                self.send_control(index, &answer);
                return None;
            }
            wire::CHECKSUM => {
                remote.is_first_release |= is_theirs;
                return None;
            }
            wire::ACK if is_theirs => {
                remote.newest_ack = remote.newest_ack.max(wire::acked_frame(bytes)?);
            }
            wire::INPUTS => {
                let inputs = InputsMessage::read(bytes)?;
                if inputs.first > (remote.newest_input + 1).max(MAX_FRAMES as Frame) {
                    return None;
                }
                let cut = |capacity: Capacity| {
                    inputs.cut_after(capacity.last_frame, capacity.bytes_per_frame)
                };
                if let Some(part) = self.capacity.and_then(cut) {
                    self.held = Some((from.clone(), bytes.to_vec()));
                    return bincode::deserialize(&part).ok();
                }
            }
            _ => {}
        }
        bincode::deserialize(bytes).ok()
    }
}
