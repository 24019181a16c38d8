//! Cones, hulls, compounds and terrain, through the public API.

#[expect(dead_code, reason = "the other tests of physics use the rest")]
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
