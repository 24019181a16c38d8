//! Navigation meshes, and building them from geometry.

#[cfg(feature = "bake")]
mod bake;
mod build;
mod piece;
mod polygons;
mod size;
mod stored;

#[cfg(feature = "bake")]
pub(crate) use bake::leave_out;
pub use build::{NavGeometry, NavGround, NavSettings};
use dotwork_app::App;
use dotwork_ecs::{Result, World};
pub use piece::{NavEdge, NavMesh, NavPolygon};
pub use size::{AgentSize, NavArea};

pub(crate) fn add_to_world(_world: &mut World) -> Result {
    Ok(())
}

pub(crate) fn add_to_app(app: App) -> App {
    app.stored::<(NavMesh,)>()
}

#[cfg(feature = "bake")]
pub(crate) fn add_bakers(baking: dotwork_bake::Baking) -> dotwork_bake::Baking {
    bake::add_bakers(baking)
}
