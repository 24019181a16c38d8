//! Terrain for dotwork: a grid of heights, drawn with detail levels.
//!
//! ```
//! use dotwork_math::{UVec2, vec2};
//! use dotwork_terrain::{Terrain, TerrainNoise};
//!
//! let hills = TerrainNoise { seed: 7, height: 12.0, ..TerrainNoise::default() };
//! let terrain = Terrain::from_fn(UVec2::splat(129), vec2(256.0, 256.0), |at| hills.height_at(at))?;
//! assert!(terrain.height_at(vec2(30.0, -4.5)).is_some_and(|height| height.abs() <= 12.0));
//! # Ok::<(), dotwork_ecs::Failure>(())
//! ```

#[cfg(feature = "bake")]
mod bake;
mod draw;
mod grid;
#[cfg(feature = "bake")]
mod height_map;
mod noise;
mod plugin;
mod terrain;

#[cfg(feature = "bake")]
pub use bake::{TerrainAuthoring, terrain_bakers};
pub use draw::TerrainSurface;
pub use noise::TerrainNoise;
pub use plugin::{AppTerrain, TerrainComponents};
pub use terrain::{Terrain, TerrainPoint};
