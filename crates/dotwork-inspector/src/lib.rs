//! Editor windows for a running dotwork world.

#![forbid(unsafe_code)]

pub mod model;
#[cfg(feature = "ui")]
mod plugin;
#[cfg(feature = "ui")]
pub mod ui;
