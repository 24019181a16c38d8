//! Terrain for dotwork: a grid of heights, drawn with detail levels.

mod grid;
mod terrain;

pub use terrain::{Terrain, TerrainPoint};
