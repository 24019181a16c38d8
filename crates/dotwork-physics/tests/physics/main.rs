//! Physics through its public API.

mod bodies;
mod bookkeeping;
mod casts;
mod colliders;
mod events;
mod faults;
mod hearing;
mod meshes;
mod motion;
mod saves;
#[cfg(feature = "bake")]
mod scenes;
mod state;
mod support;
mod threads;
mod tunnelling;
