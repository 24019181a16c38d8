//! A job system whose safe code cannot race.

mod arg;
mod fence;
mod handle;
mod pool;
pub mod profile;
mod sync;
mod tuple;

use fence::{Fence, Mode};
pub use handle::JobHandle;
pub use pool::Pool;

/// What a layer on top, such as the ECS, needs to define its own jobs and arguments.
pub mod raw {
    pub use crate::arg::{ArgItem, ArgState, JobArg, ParallelArg};
    pub use crate::fence::{Fence, Mode, has_conflict};
    pub use crate::pool::Work;
}
