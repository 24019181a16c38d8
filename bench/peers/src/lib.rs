//! The workloads on other ECS libraries and on bare arrays.
//!
//! Each library has the same modules: `loops` (queries), `changes` (structural changes, lookups
//! and change filters), `frames` (many systems, or many threads), `suite` (the workloads of
//! ecs_bench_suite), `worlds` (untidy worlds) and `everyday` (gameplay code). The arithmetic is
//! shared: `plain` has it for one entity, and `tuned` for slices. Bevy and flecs also have `forest`
//! (still trees) and `reacting` (changes, relationships, observers and events).

mod bevy;
mod components;
mod dispatch;
mod flecs;
mod hecs;
mod legion;
mod limit;
mod plain;
mod tuned;

use bench_harness::{Roster, Setup};
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Rows in a task, where the caller must choose: enough to hide the cost of a task.
const BATCH: usize = 16_384;
/// The same for `heavy_compute`, whose rows take microseconds.
const HEAVY_BATCH: usize = 32;

/// Adds every peer and the limit.
pub fn register(roster: &mut Roster) {
    bevy::register(roster);
    hecs::register(roster);
    flecs::register(roster);
    legion::register(roster);
    limit::register(roster);
}

fn rayon_pool(setup: Setup) -> ThreadPool {
    ThreadPoolBuilder::new().num_threads(setup.threads).build().expect("threads can be started")
}
