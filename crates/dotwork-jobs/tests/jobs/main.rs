//! The job system, through its public API.

mod pool;
mod support;
