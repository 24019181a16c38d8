//! Command buffers: changes that are recorded now, on any thread, and made later, in one order.

mod buffer;
mod command;
mod contents;
mod custom;
mod destroyed;
mod job_arg;
mod operands;
mod placeholder;
mod player;
mod recording;
mod runs;
mod writer;

pub use buffer::{CommandBuffer, Plays};
pub(crate) use command::{ActionOn, Command, Payload};
pub use contents::CommandKind;
pub(crate) use contents::{CustomOperand, Operands, Scope};
pub use custom::EntityCommand;
pub use job_arg::CommandsView;
pub(crate) use placeholder::{Tag, placeholder_of};
pub(crate) use recording::{masked_members, members};
pub use writer::CommandWriter;
