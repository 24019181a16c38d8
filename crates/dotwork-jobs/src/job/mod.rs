//! Jobs without the ECS.
//!
//! The [`builder`] gathers a job's arguments and turns its code into a [`body`]. [`launch`] orders
//! that body against the fences of its arguments, and runs it here or hands it to the pool.

mod body;
mod builder;
mod launch;
mod reusable;
mod scope;
mod slice;
mod sort;

pub use builder::{Indices, JobBuilder, NoIndices};
pub use reusable::{IndexJob, Job, PreparedJob};
pub use scope::Scope;
