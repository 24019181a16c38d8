//! `App`, with no command line.

mod cameras;
mod determinism;
mod failures;
mod frames;
mod input;
#[cfg(feature = "inspector")]
mod inspector;
#[cfg(feature = "rollback")]
mod rollback;
#[cfg(feature = "bake")]
mod teaching;
mod traits;
