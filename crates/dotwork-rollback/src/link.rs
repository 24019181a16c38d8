//! Between a [`Transport`] and GGRS: encoding its messages, keeping from it those that it would
//! take on trust, and exchanging [notes](super::notes) beside them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ggrs::{Frame, Message, NULL_FRAME, NonBlockingSocket};

use super::builder::MOST_FRAMES;
use super::notes::{Greeting, Note};
use super::remote::{Hashes, Remote, Status};
use super::transport::MOST_DATAGRAMS_PER_POLL;
use super::wire::{self, InputsMessage};
use super::{Address, Transport};
use dotwork_ecs::{Failure, Result};

/// A note that may be this end's last word is sent this often, since any datagram may be lost.
const COPIES: usize = 5;

/// Clones share the transport: GGRS has one, and the session another.
#[derive(Clone)]
pub(super) struct Link<A>(Arc<Mutex<Shared<A>>>);

struct Shared<A> {
    transport: Box<dyn Transport<Address = A>>,
    remotes: Vec<(A, Remote)>,
    greeting: Option<Greeting>,
    /// This end's own, for the frames that are confirmed.
    hashes: Hashes,
    last_hash: Option<Note>,
    room: Option<Room>,
    /// A datagram with inputs that there was no room for. It is read again once there is.
    held: Option<(A, Vec<u8>)>,
}

/// How much a spectator's GGRS can take in. It would overwrite older frames with any more.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub last_frame: Frame,
    pub bytes_per_frame: usize,
}

impl<A: Address> Link<A> {
    /// Each peer comes with the number of a player that it has, if any, and may come several times.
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
        let (transport, (greeting, hashes, last_hash, room, held)) =
            (Box::new(transport), Default::default());
        let shared = Shared { transport, remotes, greeting, hashes, last_hash, room, held };
        Self(Arc::new(Mutex::new(shared)))
    }

    pub fn newest_input(&self, peer: &A) -> Frame {
        self.read(peer, |remote| remote.newest_input).unwrap_or(NULL_FRAME)
    }

    pub fn newest_receipt(&self, peer: &A) -> Frame {
        self.read(peer, |remote| remote.newest_receipt).unwrap_or(NULL_FRAME)
    }

    /// Whether the peer has sent its last hash, or will have none for this end's last frame.
    pub fn has_concluded(&self, peer: &A) -> bool {
        self.read(peer, |remote| remote.has_concluded).unwrap_or(true)
    }

    /// A peer that is dropped is told so, now and whenever it is heard again.
    pub fn set_status(&self, peer: &A, status: Status) {
        let shared = &mut *self.lock();
        let Some(index) = shared.find(peer) else { return };
        shared.remotes[index].1.status = status;
        if status == Status::Dropped {
            (0..COPIES).for_each(|_| shared.send_note(index, &Note::Dropped));
        }
    }

    pub fn set_room(&self, room: Room) {
        let shared = &mut *self.lock();
        // If GGRS took nothing of the held datagram, it must not block those behind it.
        if shared.room.replace(room).is_some_and(|old| old.last_frame == room.last_frame) {
            shared.held = None;
        }
    }

    pub fn is_holding(&self) -> bool {
        self.lock().held.is_some()
    }

    pub fn has_greeted(&self) -> bool {
        self.lock().greeting.is_some()
    }

    pub fn greet(&self, greeting: Greeting) {
        let shared = &mut *self.lock();
        shared.broadcast(&Note::Greeting(greeting.clone()));
        shared.greeting = Some(greeting);
    }

    /// Takes the hash of a confirmed frame, for comparing. A player's end sends it to all.
    pub fn publish_hash(&self, frame: u64, hash: u64, is_last: bool) {
        let shared = &mut *self.lock();
        shared.hashes.insert(frame, hash);
        let is_spectator = shared.room.is_some();
        if is_last && !is_spectator {
            let note = Note::LastHash { frame, hash };
            (0..COPIES).for_each(|_| shared.broadcast(&note));
            shared.last_hash = Some(note);
        } else if !is_spectator {
            shared.broadcast(&Note::Hash { frame, hash });
        }
    }

    /// Tells those who finish before this frame not to wait for a last hash.
    pub fn answer_endings(&self, frame: u64) {
        let shared = &mut *self.lock();
        for index in 0..shared.remotes.len() {
            if shared.remotes[index].1.unanswered_end.take_if(|end| *end < frame).is_some() {
                shared.send_note(index, &Note::GoesOn);
            }
        }
    }

    /// Fails, and from then on always does, if a peer has another game or has dropped this end.
    pub fn check(&self) -> Result {
        let shared = &mut *self.lock();
        let Shared { remotes, greeting, hashes, .. } = shared;
        let found = remotes.iter_mut().find_map(|(peer, remote)| {
            let objection = remote.objection(greeting.as_ref(), hashes)?;
            Some(Failure::new(format_args!("the peer {peer:?} {objection}")))
        });
        let Some(failure) = found else { return Ok(()) };
        // The others must learn of a difference too, and this end may be about to quit.
        for index in 0..shared.remotes.len() {
            (0..COPIES).for_each(|_| shared.repeat_notes(index));
        }
        Err(failure)
    }

    fn read<T>(&self, peer: &A, read: impl FnOnce(&Remote) -> T) -> Option<T> {
        let shared = self.lock();
        Some(read(&shared.remotes[shared.find(peer)?].1))
    }

    fn lock(&self) -> MutexGuard<'_, Shared<A>> {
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
        remote.our_number = wire::header(&bytes).map_or(0, |header| header.0);
        remote.newest_input = wire::receipt(&bytes).unwrap_or(remote.newest_input);
        if remote.status != Status::Dropped {
            // GGRS sends something at least five times a second, so notes need no clock.
            shared.repeat_notes(index);
            shared.transport.send(to, &bytes);
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(A, Message)> {
        let (shared, mut messages) = (&mut *self.lock(), Vec::new());
        for _ in 0..MOST_DATAGRAMS_PER_POLL {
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

impl<A: Address> Shared<A> {
    fn find(&self, peer: &A) -> Option<usize> {
        self.remotes.iter().position(|remote| remote.0 == *peer)
    }

    /// Before the peer has been heard, a note cannot be addressed and counts as lost.
    fn send_note(&mut self, index: usize, note: &Note) {
        let (peer, remote) = &self.remotes[index];
        let write = |theirs| wire::write_note(remote.our_number, theirs, note);
        if let Some(bytes) = remote.their_number.and_then(write) {
            self.transport.send(peer, &bytes);
        }
    }

    fn broadcast(&mut self, note: &Note) {
        for index in 0..self.remotes.len() {
            if self.remotes[index].1.status != Status::Dropped {
                self.send_note(index, note);
            }
        }
    }

    /// Sends again what must not be lost.
    fn repeat_notes(&mut self, index: usize) {
        let is_ungreeted = !self.remotes[index].1.has_our_greeting;
        let greeting = self.greeting.as_ref().filter(|_| is_ungreeted).cloned();
        for note in greeting.map(Note::Greeting).into_iter().chain(self.last_hash.clone()) {
            self.send_note(index, &note);
        }
    }

    /// Gives the message, if it is a sound one for GGRS.
    fn admit(&mut self, from: &A, bytes: &[u8]) -> Option<Message> {
        let (index, (number, kind)) = (self.find(from)?, wire::header(bytes)?);
        let remote = &mut self.remotes[index].1;
        if remote.status == Status::Dropped {
            // To answer a note would go on for ever between two who have dropped each other.
            if kind != wire::NOTE {
                self.send_note(index, &Note::Dropped);
            }
            return None;
        }
        let is_connecting = remote.status == Status::Connecting;
        let is_theirs = remote.their_number == Some(number);
        match kind {
            wire::CONNECT_REQUEST | wire::CONNECT_REPLY if is_connecting => {
                remote.their_number = Some(number);
            }
            wire::NOTE => {
                let note = wire::read_note(bytes, remote.our_number)?;
                remote.their_number.get_or_insert(number);
                let answer = remote.hear(note)?;
                self.send_note(index, &answer);
                return None;
            }
            wire::CHECKSUM => {
                remote.is_first_release |= is_theirs;
                return None;
            }
            wire::RECEIPT if is_theirs => {
                remote.newest_receipt = remote.newest_receipt.max(wire::receipt(bytes)?);
            }
            wire::INPUTS => {
                let inputs = InputsMessage::read(bytes)?;
                if inputs.first > (remote.newest_input + 1).max(MOST_FRAMES as Frame) {
                    return None;
                }
                let cut = |room: Room| inputs.cut_after(room.last_frame, room.bytes_per_frame);
                if let Some(part) = self.room.and_then(cut) {
                    self.held = Some((from.clone(), bytes.to_vec()));
                    return bincode::deserialize(&part).ok();
                }
            }
            _ => {}
        }
        bincode::deserialize(bytes).ok()
    }
}
