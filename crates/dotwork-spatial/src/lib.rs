//! A spatial index for dotwork, which jobs rebuild and search.
//!
//! A [`SpatialIndex`] holds an item for each entity of a query, in two or three dimensions. It
//! finds the items within a radius or a box, the nearest few, those along a ray, and all close
//! pairs. It fits itself to the items at each rebuild, so there is no cell size to choose.
//!
//! [`Spatial`] is one such index that a plugin keeps, of the entities that are [`Indexed`].

mod cells;
mod grid;
mod index;
mod item;
mod search;
mod shared;

pub use grid::SpatialGrid;
pub use index::SpatialIndex;
pub use item::{Point, SpatialItem, SpatialLayers};
pub use search::{AlongRay, Nearest, Pairs, Within};
#[cfg(feature = "bake")]
pub use shared::spatial_bakers;
pub use shared::{AppSpatial, Indexed, Spatial, spatial_plugin};
