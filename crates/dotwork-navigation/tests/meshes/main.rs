//! Navigation meshes: making them, building them from geometry and baking them.

mod polygons;
