//! Physics through its public API.

mod bodies;
mod casts;
mod colliders;
mod events;
mod faults;
#[cfg(feature = "bake")]
mod scenes;
mod state;
mod support;
