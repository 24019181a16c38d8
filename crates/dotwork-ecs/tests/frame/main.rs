//! Systems, jobs and commands, through the public API.

mod arguments;
mod bundles;
mod commands;
mod conflicts;
mod dependencies;
mod derived_params;
mod destroyed;
mod fusion;
mod hook_panics;
mod job_panics;
#[path = "../data/ledger.rs"]
mod ledger;
mod lifecycle;
mod loops;
mod misuse;
mod ordering;
mod panics;
mod parameters;
mod playback;
mod playback_panics;
mod scale;
mod simulation;
mod snapshots;
mod support;
mod ticks;
mod time;
