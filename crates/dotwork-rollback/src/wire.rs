//! The wire format of datagrams.
//!
//! GGRS keeps a message's fields private, so those that matter are read here from their serial
//! form. The tests of timeouts, spectators and damaged datagrams fail if that changes.

use ggrs::Frame;

use crate::builder::MAX_INPUT_BYTES;
use crate::control::ControlMessage;

/// The sender's random "magic" number for this connection, and the kind of message.
pub(super) type Header = (u16, u32);

pub(super) const CONNECT_REQUEST: u32 = 0;
pub(super) const CONNECT_REPLY: u32 = 1;
pub(super) const INPUTS: u32 = 2;
pub(super) const ACK: u32 = 3;
/// Only the first release of this library has GGRS compare hashes, and it sends no handshake.
pub(super) const CHECKSUM: u32 = 6;
/// The kind of our own control messages. GGRS does not use this number.
pub(super) const CONTROL: u32 = 0x100;

/// The limit on the unpacked inputs of one message. GGRS drops a peer soon after 128 frames are
/// unacknowledged, and each frame has a two-byte length before its inputs.
const MAX_UNPACKED_BYTES: u64 = 256 * (MAX_INPUT_BYTES as u64 + 2);

pub(super) fn header(bytes: &[u8]) -> Option<Header> {
    bincode::deserialize(bytes).ok()
}

/// The frame that an acknowledgement is for, or `None` for other kinds of message.
pub(super) fn acked_frame(bytes: &[u8]) -> Option<Frame> {
    let ((_, kind), frame) = bincode::deserialize::<(Header, Frame)>(bytes).ok()?;
    (kind == ACK).then_some(frame)
}

/// A control message includes its receiver's magic number too, so that a later session does not
/// accept it.
pub(super) fn write_control(
    sender: u16,
    receiver: u16,
    control: &ControlMessage,
) -> Option<Vec<u8>> {
    bincode::serialize(&((sender, CONTROL), receiver, control)).ok()
}

pub(super) fn read_control(bytes: &[u8], receiver: u16) -> Option<ControlMessage> {
    let (_, addressee, control) =
        bincode::deserialize::<(Header, u16, ControlMessage)>(bytes).ok()?;
    (addressee == receiver).then_some(control)
}

/// The inputs of consecutive frames.
#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct InputsMessage {
    header: Header,
    statuses: Vec<(bool, Frame)>,
    asks_to_disconnect: bool,
    pub first: Frame,
    ack: Frame,
    /// Each frame's length and inputs, run-length encoded.
    code: Vec<u8>,
}

impl InputsMessage {
    /// Returns `None` if the message is damaged, or would unpack to more than any real one.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let message: Self = bincode::deserialize(bytes).ok()?;
        (unpacked_len(&message.code)? <= MAX_UNPACKED_BYTES).then_some(message)
    }

    /// The message without the frames after `last`, if it has any of those.
    pub fn cut_after(mut self, last: Frame, bytes_per_frame: usize) -> Option<Vec<u8>> {
        let frames = usize::try_from(last.saturating_sub(self.first).saturating_add(1)).ok()?;
        let kept = frames.saturating_mul(2 + bytes_per_frame);
        self.code = bitfield_rle::encode({
            let mut unpacked =
                bitfield_rle::decode(&self.code).ok().filter(|all| all.len() > kept)?;
            unpacked.truncate(kept);
            unpacked
        });
        bincode::serialize(&self).ok()
    }
}

/// The length that run-length encoded data claims to unpack to, or `None` if it is truncated. GGRS
/// allocates that much without checking.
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
