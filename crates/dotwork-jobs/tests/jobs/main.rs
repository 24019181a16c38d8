//! The job system, through its public API.

mod allocation;
mod containers;
mod fence;
mod jobs;
mod limits;
mod multi_map;
mod panics;
mod pool;
mod profile;
mod scoped;
mod support;
