//! The inspector's panels, worked by clicking.

#[cfg(feature = "bake")]
mod authoring;
mod editing;
mod finding;
mod game;
mod plugins;
mod support;
mod time;
