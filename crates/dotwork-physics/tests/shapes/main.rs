//! Cones, hulls, compounds and terrain, through the public API.

#[path = "../physics/support.rs"]
mod basics;
mod convex;
mod decomposed;
mod saves;
#[cfg(feature = "bake")]
mod scenes;
mod support;
mod terrain;
mod view;
