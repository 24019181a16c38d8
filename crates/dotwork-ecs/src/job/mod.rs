//! Jobs over a query's entities, and what orders them.

mod builder;
mod chunk_job;
mod for_loop;
mod indices;
mod kernel;
mod reusable;
mod row_loop;
mod run;
mod tuner;
mod values;

pub use builder::{ByChunk, ByEntity, NoArgs, QueryJob, Scheduled, WithArgs};
pub use indices::{ChunkIndex, DenseIndex};
pub use reusable::{ChunkJob, EntityJob, PreparedJob};
pub use values::ForJobs;
