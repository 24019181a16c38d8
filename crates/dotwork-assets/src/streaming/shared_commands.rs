//! The buffer behind [`PostLoadCommands`](super::PostLoadCommands), which its clones share.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard};

use dotwork_describe::{BlobData, DecodeError, DecodeErrorKind, Decoder, Describe, Encoder, Shape};
use dotwork_ecs::{CommandBuffer, Entity};

use crate::sync::lock;

/// The buffer of a [`PostLoadCommands`](crate::PostLoadCommands). An encoded value refers to it as it
/// would to a blob, so a file's writer finds it among [`Encoder::blobs`].
pub struct SharedCommands(Mutex<CommandBuffer>);

impl SharedCommands {
    /// Wraps a buffer.
    pub fn new(buffer: CommandBuffer) -> Self {
        Self(Mutex::new(buffer))
    }

    /// The buffer, once no load is playing it.
    pub fn lock(&self) -> MutexGuard<'_, CommandBuffer> {
        lock(&self.0)
    }
}

impl BlobData for SharedCommands {
    /// No state hash sees commands that have yet to play.
    fn content_hash(&self) -> u64 {
        0
    }
}

/// It is encoded as a reference to a blob, so the buffer travels beside the bytes.
#[derive(Clone)]
pub(super) struct CommandsRef(pub Arc<SharedCommands>);

impl Describe for CommandsRef {
    const HAS_ENTITIES: bool = false;

    fn shape() -> Shape {
        Shape::Blob("CommandBuffer".into())
    }

    fn encode(&self, out: &mut Encoder) {
        out.blob(&(self.0.clone() as Arc<dyn BlobData>));
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        let start = input.position();
        let shared = (input.blob()? as Arc<dyn Any + Send + Sync>).downcast();
        let invalid = || DecodeErrorKind::Invalid("a blob is not a command buffer".into());
        shared.map(Self).map_err(|_| DecodeError::new(invalid(), start))
    }

    fn map_entities(&mut self, _: &mut dyn FnMut(Entity) -> Entity) {}
}
