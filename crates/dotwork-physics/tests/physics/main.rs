//! Physics through its public API.

mod bodies;
mod casts;
mod colliders;
mod events;
mod faults;
mod meshes;
mod rebuilding;
#[cfg(feature = "bake")]
mod scenes;
mod state;
mod support;
