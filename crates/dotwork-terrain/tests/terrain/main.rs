//! Terrain, through its public API.

mod drawing;
#[cfg(feature = "bake")]
mod scenes;
mod surface;

use dotwork_math::{UVec2, Vec2};
use dotwork_terrain::{Terrain, TerrainNoise};

/// Steep hills, on a grid with cells of one metre.
fn hills(columns: u32, rows: u32) -> Terrain {
    let noise = TerrainNoise { seed: 5, height: 30.0, wavelength: 60.0, ..TerrainNoise::default() };
    let points = UVec2::new(columns, rows);
    Terrain::from_fn(points, points.as_vec2() - Vec2::ONE, |at| noise.height_at(at)).unwrap()
}
