//! The workloads of the layers. `dotwork-bench` starts this program for them, and it has the same
//! command line.

#![forbid(unsafe_code)]

mod ours;
mod peers;

use std::process::ExitCode;

use bench_harness::{Library, Roster};

fn main() -> ExitCode {
    let mut roster = Roster::default();
    roster.add_all(Library::Dotwork, ours::CONTENDERS);
    peers::register(&mut roster);
    bench_harness::run(&roster)
}
