//! The inspector's panels, worked by clicking.

#[cfg(feature = "bake")]
mod authoring;
mod editing;
mod finding;
mod game;
mod support;
mod time;
