//! Navigation meshes, and building them from geometry.

#[cfg(feature = "bake")]
mod bake;
mod build;
mod piece;
mod polygons;
mod size;
mod stored;

#[cfg(feature = "bake")]
pub(crate) use bake::{add_bakers, leave_out};
pub use build::{NavGeometry, NavGround, NavSettings};
pub use piece::{NavEdge, NavMesh, NavPolygon};
pub use size::{AgentSize, NavArea};
