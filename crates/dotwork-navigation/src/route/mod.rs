//! Finding the way: obstacles, links, paths and flow fields.
//!
//! | Module | Job |
//! |---|---|
//! | `update` | Takes the components into [`Navigation`], in each step |
//! | `graph` | Cuts obstacles out of the meshes, and joins those of one size |
//! | `query` | Points on a graph, and moving them over it |
//! | `search` | The wavefront that finds the cheapest ways |
//! | `path`, `flow` | Its two uses |

#[cfg(feature = "bake")]
mod bake;
mod check;
mod filter;
mod flow;
mod geometry;
mod graph;
mod link;
mod navigation;
mod obstacle;
mod path;
mod query;
mod search;
mod update;
mod views;

use dotwork_ecs::{Group, Result, SystemOptions, World, groups};

#[cfg(feature = "bake")]
pub(crate) use self::bake::add_bakers;
pub(crate) use self::check::Faults;
pub use self::filter::{NavAreas, NavFilter};
pub use self::flow::{Flow, FlowField, FlowLink, FlowSample};
pub use self::link::NavLink;
pub use self::navigation::Navigation;
pub use self::obstacle::{NavObstacle, ObstacleShape};
pub use self::path::{Path, PathBudget, PathRequest, PathStatus, Waypoint};
pub use self::query::{NavGraph, NavHit, NavPoint, NavWall};
pub(crate) use self::views::add_views;

/// The group that brings [`Navigation`] up to date with the components, and then serves each
/// [`PathRequest`] that the budget allows. It is in [`FixedStep`](groups::FixedStep).
#[derive(Clone, Copy, Debug)]
pub struct NavigationUpdate;

impl Group for NavigationUpdate {}

pub(crate) fn add_to_world(world: &mut World) -> Result {
    world.insert_resource(Navigation::default());
    world.add_system(NavigationUpdate.in_group(groups::FixedStep))?;
    world
        .add_systems_in(NavigationUpdate, (update::update_navigation, path::serve_path_requests))?;
    Ok(())
}
