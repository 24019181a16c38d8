//! Between a [`Transport`] and GGRS: encoding its messages, and keeping from it those that it would
//! take on trust.
//!
//! GGRS keeps a message's fields private, so the two kinds that matter are read here from their
//! serial form. The tests of timeouts and of damaged datagrams fail if that changes.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ggrs::{Frame, Message, NULL_FRAME, NonBlockingSocket};

use super::builder::{MOST_FRAMES, MOST_INPUT_BYTES};
use super::transport::MOST_DATAGRAMS_PER_POLL;
use super::{Address, Transport};
use crate::ecs::{Failure, Result};

/// A sender's random number, and the kind of message.
type Header = (u16, u32);
const INPUTS: u32 = 2;
const RECEIPT: u32 = 3;
/// Each player's status, whether to disconnect, the first frame, a receipt, and run-length code.
type InputsBody<'a> = (Vec<(bool, Frame)>, bool, Frame, Frame, &'a [u8]);

/// GGRS drops a peer soon after 128 frames are unanswered. Each has a length of two bytes.
const MOST_UNPACKED_BYTES: u64 = 256 * (MOST_INPUT_BYTES as u64 + 2);

/// Clones share the transport: GGRS has one, and the session another.
#[derive(Clone)]
pub(super) struct Link<A>(Arc<Mutex<Shared<A>>>);

struct Shared<A> {
    transport: Box<dyn Transport<Address = A>>,
    players: usize,
    /// For each peer, the newest frame of its inputs that GGRS has taken.
    newest: HashMap<A, Frame>,
    /// A peer that counts the players otherwise, and its count.
    dissenter: Option<(A, usize)>,
}

impl<A: Address> Link<A> {
    pub fn new(
        transport: impl Transport<Address = A>,
        players: usize,
        peers: impl IntoIterator<Item = A>,
    ) -> Self {
        let newest = peers.into_iter().map(|peer| (peer, NULL_FRAME)).collect();
        let transport = Box::new(transport);
        Self(Arc::new(Mutex::new(Shared { transport, players, newest, dissenter: None })))
    }

    pub fn newest_input(&self, peer: &A) -> Frame {
        self.lock().newest.get(peer).copied().unwrap_or(NULL_FRAME)
    }

    /// GGRS would ignore such a peer's inputs but not its greetings, and so wait for ever.
    pub fn check_player_counts(&self) -> Result {
        let Shared { dissenter, players, .. } = &*self.lock();
        let Some((peer, theirs)) = dissenter else { return Ok(()) };
        Err(Failure::new(format_args!(
            "the peer {peer:?} has a game of {theirs} players, and this one has {players}"
        )))
    }

    fn lock(&self) -> MutexGuard<'_, Shared<A>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<A: Address> NonBlockingSocket<A> for Link<A> {
    fn send_to(&mut self, message: &Message, to: &A) {
        let Ok(bytes) = bincode::serialize(message) else { return };
        let shared = &mut *self.lock();
        if let Ok(((_, RECEIPT), frame)) = bincode::deserialize::<(Header, Frame)>(&bytes) {
            shared.newest.insert(to.clone(), frame);
        }
        shared.transport.send(to, &bytes);
    }

    fn receive_all_messages(&mut self) -> Vec<(A, Message)> {
        let (shared, mut messages) = (&mut *self.lock(), Vec::new());
        for _ in 0..MOST_DATAGRAMS_PER_POLL {
            let Some((from, bytes)) = shared.transport.receive() else { break };
            messages.extend(shared.admit(&from, &bytes).map(|message| (from, message)));
        }
        messages
    }
}

impl<A: Address> Shared<A> {
    fn admit(&mut self, from: &A, bytes: &[u8]) -> Option<Message> {
        let newest = *self.newest.get(from)?;
        if let (_, INPUTS) = bincode::deserialize::<Header>(bytes).ok()? {
            let (_, (statuses, _, first, _, code)) =
                bincode::deserialize::<(Header, InputsBody)>(bytes).ok()?;
            let follows_on = first <= (newest + 1).max(MOST_FRAMES as Frame);
            if !follows_on || unpacked_len(code)? > MOST_UNPACKED_BYTES {
                return None;
            }
            if statuses.len() != self.players {
                self.dissenter = Some((from.clone(), statuses.len()));
            }
        }
        bincode::deserialize(bytes).ok()
    }
}

/// How long a run-length code claims to be, unless it is cut. GGRS allocates that much unchecked.
fn unpacked_len(mut code: &[u8]) -> Option<u64> {
    let mut total = 0;
    while !code.is_empty() {
        let digits = code.iter().take(4).position(|byte| byte & 0x80 == 0)? + 1;
        let (head, rest) = code.split_at(digits);
        let head = head.iter().rev().fold(0, |sum, byte| sum << 7 | usize::from(byte & 0x7f));
        let (len, literal) = if head & 1 == 1 { (head >> 2, 0) } else { (head >> 1, head >> 1) };
        (total, code) = (total + len as u64, rest.get(literal..)?);
    }
    Some(total)
}
