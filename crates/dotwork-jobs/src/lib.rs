//! A job system whose safe code cannot race, and whose results do not depend on the thread count.
//!
//! A job declares the containers that it uses. Jobs that share one run in the order they were
//! scheduled if either writes it, and may overlap if both only read.
//!
//! ```
//! use dotwork_jobs::{JobArray, JobList, Pool};
//!
//! let pool = Pool::new(4);
//! let speeds: JobArray<f32> = (0..10_000).map(|i| i as f32).collect();
//! let mut heights = JobArray::filled(10_000, 0.0_f32);
//! let mut high = JobList::new();
//!
//! let climb = pool.job().with((speeds.each(), heights.each_mut())).all_indices();
//! climb.schedule_parallel(|_, (speed, height)| *height += speed * 0.5);
//!
//! // This reads `heights`, so it follows the job above.
//! let find = pool.job().with((heights.each(), high.appender())).all_indices();
//! find.schedule_parallel(|index, (height, high)| {
//!     if *height > 4998.0 {
//!         high.push(index);
//!     }
//! });
//!
//! // This waits for both.
//! assert_eq!(high.get(), [9997, 9998, 9999]);
//! ```

mod arg;
mod captures;
mod container;
mod fence;
mod handle;
mod job;
mod panic;
mod pool;
pub mod profile;
#[cfg(doctest)]
mod refused;
mod sync;
mod tuple;

pub use container::{
    Appender, JobArray, JobCell, JobList, JobMap, JobMultiMap, JobQueue, MultiMap, OrderedMap,
    Scratch,
};
pub use handle::JobHandle;
/// The crate behind [`OrderedMap`], for its entry and iterator types.
pub use indexmap;
pub use job::{IndexJob, Job, JobBuilder, Scope};
pub use panic::{discard_panic, panic_message};
pub use pool::{BorrowedThread, Pool, PoolError};

/// Types and traits that appear in signatures, and those with which another crate defines a job
/// argument ([`JobArg`](parts::JobArg)) or a kind of job ([`Work`](parts::Work)).
pub mod parts {
    pub use crate::arg::{ArgItem, ArgState, JobArg, ParallelArg};
    pub use crate::captures::{ParallelCode, SerialCode};
    pub use crate::container::{
        AppendView, Collection, Container, EachMutView, EachView, MapHashing, ReadView, ReduceView,
        WriteView,
    };
    pub use crate::fence::{Fence, Mode};
    pub use crate::job::{Indices, NoIndices, PreparedJob};
    pub use crate::pool::Work;
}
