//! Agents through their public API.

mod crowds;
mod faults;
mod goals;
#[cfg(feature = "bake")]
mod scenes;
mod state;
mod support;
mod ways;
