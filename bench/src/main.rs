//! Times dotwork against other ECS libraries and against bare arrays.
//!
//! dotwork's own contenders belong in this crate, so that a change to the ECS does not rebuild the
//! peers.

use std::process::ExitCode;

use bench_harness::Roster;

fn main() -> ExitCode {
    let mut roster = Roster::default();
    bench_peers::register(&mut roster);
    bench_harness::run(&roster)
}
