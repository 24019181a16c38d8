//! Terrain for dotwork: a grid of heights, drawn with detail levels.
