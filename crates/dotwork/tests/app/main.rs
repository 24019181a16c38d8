//! `App`, with no command line.

mod determinism;
mod failures;
mod frames;
#[cfg(feature = "rollback")]
mod rollback;
