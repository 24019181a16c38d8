//! Times dotwork against other ECS libraries and against bare arrays.
//!
//! dotwork's own contenders belong in this crate, so that a change to the ECS does not rebuild the
//! peers. They use only the public, safe API, as the samples do.

#![forbid(unsafe_code)]

mod boids;
mod changes;
mod components;
mod everyday;
mod frames;
mod hashes;
mod loops;
mod reacting;
mod scatter;
mod scenes;
mod snapshots;
mod split;
mod suite;
mod worlds;

use std::process::ExitCode;

use bench_harness::{Library, Roster};

fn main() -> ExitCode {
    let mut roster = Roster::default();
    for contenders in [
        loops::CONTENDERS,
        changes::CONTENDERS,
        frames::CONTENDERS,
        suite::CONTENDERS,
        worlds::CONTENDERS,
        boids::CONTENDERS,
        scatter::CONTENDERS,
        everyday::CONTENDERS,
        split::CONTENDERS,
        hashes::CONTENDERS,
        reacting::CONTENDERS,
    ] {
        roster.add_all(Library::Dotwork, contenders);
    }
    snapshots::register(&mut roster);
    scenes::register(&mut roster);
    bench_peers::register(&mut roster);
    roster.add_layers();
    bench_harness::run(&roster)
}
