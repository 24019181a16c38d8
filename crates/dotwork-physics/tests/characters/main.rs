//! Characters, and the casts that they are built on, through the public API.

mod bodies;
#[path = "../physics/support.rs"]
#[allow(dead_code, reason = "the tests of bodies use the rest")]
mod common;
mod moving;
mod platforms;
mod queries;
mod random_walks;
#[cfg(feature = "bake")]
mod scenes;
mod state;
mod support;
