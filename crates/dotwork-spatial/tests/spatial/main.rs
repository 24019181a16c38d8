//! Tests of the spatial index, through its public API.

mod brute_force;
mod layouts;
mod rebuilding;
#[cfg(feature = "bake")]
mod scenes;
mod shared;
