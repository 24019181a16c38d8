//! Navigation meshes: making them, building them from geometry and baking them.

#[cfg(feature = "bake")]
mod baking;
mod building;
mod polygons;
mod stored;
mod surface;
