//! Command buffers: changes that are recorded now, on any thread, and made later, in one order.

mod buffer;
mod command;
mod custom;
mod destroyed;
mod job_arg;
mod loaded;
mod operands;
mod placeholder;
mod player;
mod points;
mod portable;
mod recording;
mod saved;
mod writer;

pub use buffer::CommandBuffer;
pub(crate) use custom::Accepted;
pub use custom::EntityCommand;
pub use job_arg::CommandsView;
pub(crate) use placeholder::is_placeholder;
pub use points::{Commands, PlaybackPoint, PlayedAt, playback};
pub(crate) use points::{QueueId, Queues};
pub(crate) use saved::SavedQueues;
pub use writer::CommandWriter;
