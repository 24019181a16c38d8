//! What a session knows of one peer or spectator, beyond what GGRS does.

use std::collections::BTreeMap;

use ggrs::{Frame, NULL_FRAME};

use crate::control::{ControlMessage, Handshake};

/// How many state hashes are kept while waiting for the other peer's hash of the same frame.
const MAX_HASHES: usize = 32;

/// State hashes by frame. The oldest are forgotten.
#[derive(Default)]
pub(super) struct Hashes(BTreeMap<u64, u64>);

impl Hashes {
    pub fn insert(&mut self, frame: u64, hash: u64) {
        self.0.insert(frame, hash);
        if self.0.len() > MAX_HASHES {
            self.0.pop_first();
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Status {
    Connecting,
    Connected,
    /// We have dropped it.
    Dropped,
}

pub(super) struct Remote {
    pub status: Status,
    /// The players whose inputs we expect from it, in order. A spectator expects none.
    pub players: Vec<usize>,
    /// The random "magic" numbers with which GGRS tags our messages and its messages on this
    /// connection.
    pub our_magic: u16,
    pub their_magic: Option<u16>,
    /// The newest frame of its inputs that GGRS has taken.
    pub newest_input: Frame,
    /// The newest frame of our inputs that it has acknowledged.
    pub newest_ack: Frame,
    pub has_our_handshake: bool,
    pub is_first_release: bool,
    /// The frame at which it finishes, until we have told it that we continue past that.
    pub unanswered_end: Option<u64>,
    /// Whether it has sent its last hash, or said that it goes on.
    pub has_concluded: bool,
    has_dropped_us: bool,
    handshake: Option<Handshake>,
    hashes: Hashes,
}

impl Remote {
    pub fn new() -> Self {
        Self {
            status: Status::Connecting,
            players: Vec::new(),
            our_magic: 0,
            their_magic: None,
            newest_input: NULL_FRAME,
            newest_ack: NULL_FRAME,
            has_our_handshake: false,
            is_first_release: false,
            unanswered_end: None,
            has_concluded: false,
            has_dropped_us: false,
            handshake: None,
            hashes: Hashes::default(),
        }
    }

    /// Handles a control message from it, and returns the reply if there is one.
    pub fn receive(&mut self, control: ControlMessage) -> Option<ControlMessage> {
        match control {
            ControlMessage::Handshake(handshake) => {
                self.handshake = Some(handshake);
                return Some(ControlMessage::HandshakeAck);
            }
            ControlMessage::HandshakeAck => self.has_our_handshake = true,
            ControlMessage::Hash { frame, hash } => self.hashes.insert(frame, hash),
            ControlMessage::LastHash { frame, hash } => {
                self.hashes.insert(frame, hash);
                (self.unanswered_end, self.has_concluded) = (Some(frame), true);
            }
            ControlMessage::Continuing => self.has_concluded = true,
            ControlMessage::Dropped => self.has_dropped_us = true,
        }
        None
    }

    /// Why we cannot continue with it, in words that follow "the peer ...".
    pub fn disagreement(&mut self, handshake: Option<&Handshake>, ours: &Hashes) -> Option<String> {
        if self.status == Status::Dropped {
            return None;
        } else if self.is_first_release {
            let text =
                "has another build, with an older dotwork\nhelp: give all peers the same build";
            return Some(text.into());
        }
        let handshakes = handshake.zip(self.handshake.as_ref());
        if let Some(difference) = handshakes.and_then(|(ours, theirs)| ours.difference(theirs)) {
            return Some(difference);
        }
        let (claimed, expected) =
            (self.handshake.as_ref().map(|it| &it.local_players), &self.players);
        if let Some(claimed) = claimed.filter(|&it| !expected.is_empty() && it != expected) {
            return Some(format!(
                "has the players {claimed:?}, and this one expects {expected:?} there\n\
                 help: give each player a number that all peers agree on"
            ));
        } else if self.has_dropped_us {
            return Some(
                "has disconnected this one, which was silent for too long, and has gone on without it\n\
                 help: keep calling `advance` during a pause, or give the peers a longer `timeout`; \
                 whatever that is, a spectator may miss only 128 frames"
                    .into(),
            );
        }
        self.hashes.0.retain(|frame, hash| ours.0.get(frame) != Some(hash));
        let mut differing = self.hashes.0.iter();
        let (frame, theirs, ours) =
            differing.find_map(|(frame, theirs)| Some((frame, theirs, ours.0.get(frame)?)))?;
        Some(format!(
            "is out of step: after {frame} frames its state hash is {theirs:016x}, and this one's \
             is {ours:016x}\n\
             help: give all peers the same build; then run a sync test"
        ))
    }
}
