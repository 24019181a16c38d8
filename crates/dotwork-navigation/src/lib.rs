//! Navigation meshes, paths, flow fields and crowds for dotwork.

mod agent;
mod mesh;
mod route;

pub use agent::{
    Agent, AgentArrived, AgentFocus, AgentState, AgentStatus, AgentStep, Goal, GoalUnreachable,
};
use dotwork_app::App;
use dotwork_ecs::{Result, World};
use dotwork_terrain::AppTerrain;
pub use mesh::{
    AgentSize, NavArea, NavEdge, NavGeometry, NavGround, NavMesh, NavPolygon, NavSettings,
};
pub use route::{
    Flow, FlowField, FlowLink, FlowSample, NavAreas, NavFilter, NavGraph, NavHit, NavLink,
    NavObstacle, NavPoint, NavWall, Navigation, NavigationUpdate, ObstacleShape, Path, PathBudget,
    PathRequest, PathStatus, Waypoint,
};

/// All components of navigation, as a tuple for registering the types that a file may hold.
pub type NavigationComponents = (
    NavMesh,
    (NavObstacle, NavLink, FlowField),
    (PathRequest, Path, PathBudget),
    (Agent, AgentState, AgentFocus),
);

/// Adds the resources and systems of navigation.
///
/// # Errors
/// If the world has them already.
pub fn navigation_plugin(world: &mut World) -> Result {
    route::add_to_world(world)?;
    agent::add_to_world(world)
}

/// Lets scene files hold navigation meshes, obstacles and agents.
#[cfg(feature = "bake")]
pub fn navigation_bakers(baking: dotwork_bake::Baking) -> dotwork_bake::Baking {
    agent::add_bakers(route::add_bakers(mesh::add_bakers(baking)))
}

/// Navigation, for an [`App`].
pub trait AppNavigation {
    /// Finds paths and moves agents, and lets scenes hold them.
    fn navigation(self) -> Self;
}

impl AppNavigation for App {
    fn navigation(self) -> Self {
        let app = self.terrain().plugin(navigation_plugin).stored::<NavigationComponents>();
        #[cfg(feature = "bake")]
        let app = dotwork_bake::AppBaking::baking(app, navigation_bakers);
        app.with(route::add_views).with(agent::add_to_app)
    }
}
