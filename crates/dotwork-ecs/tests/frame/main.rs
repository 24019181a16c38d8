//! Systems, jobs and commands, through the public API.

mod arguments;
mod bundles;
mod commands;
mod conditions;
mod conflicts;
mod containers;
mod dependencies;
mod derived_params;
mod destroyed;
mod for_loops;
mod fusion;
mod hook_panics;
mod job_panics;
mod job_values;
#[path = "../data/ledger.rs"]
mod ledger;
mod lifecycle;
mod loops;
mod misuse;
mod neighbours;
mod ordering;
mod panics;
mod parameters;
mod playback;
mod playback_panics;
mod scale;
mod shapes;
mod simulation;
mod snapshots;
mod spawn_runs;
mod states;
mod support;
mod ticks;
mod time;
mod time_scale;
