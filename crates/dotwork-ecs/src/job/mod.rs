//! Jobs over a query's entities, and what orders them.

mod builder;
mod chunk_job;
mod holders;
mod indices;
mod kernel;
mod pace;
mod reusable;
mod run;
mod scheduler;

pub use builder::{ByChunk, ByEntity, NoArgs, QueryJob, Scheduled, WithArgs};
pub use indices::{ChunkIndex, DenseIndex};
pub(crate) use pace::Pace;
pub use reusable::{ChunkJob, EntityJob, PreparedJob};
pub(crate) use scheduler::{Scheduler, keep_first, panic_message};
