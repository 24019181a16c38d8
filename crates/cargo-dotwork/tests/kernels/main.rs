//! Runs the command on small workspaces. `scripts/kernels/check` runs it on the real ECS.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

mod command;
mod verdicts;
mod workspace;
