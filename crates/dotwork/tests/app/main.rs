//! `App`, with no command line.

mod cameras;
mod determinism;
mod failures;
mod frames;
mod input;
#[cfg(feature = "rollback")]
mod rollback;
