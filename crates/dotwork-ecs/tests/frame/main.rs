//! Systems, jobs and commands, through the public API.

mod arguments;
mod commands;
mod dependencies;
mod fusion;
mod lifecycle;
mod loops;
mod ordering;
mod panics;
mod parameters;
mod playback;
mod snapshots;
mod support;
mod ticks;
mod time;
