//! Way-finding through its public API.

mod exact;
mod fields;
mod level;
mod links;
mod obstacles;
mod paths;
mod requests;
#[cfg(feature = "bake")]
mod scenes;
mod state;
mod support;
mod surface;
mod views;
