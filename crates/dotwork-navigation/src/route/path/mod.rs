//! Paths, and requests for them.

mod find;
mod serve;
mod stale;

use dotwork_describe::Describe;
use dotwork_ecs::{Component, Entity};
use dotwork_math::{Vec3, Vec3Swizzles};

pub use self::serve::PathBudget;
pub(super) use self::serve::serve_path_requests;
pub(super) use self::stale::Changes;
use super::NavFilter;

/// Asks for a path. While this component is enabled, it waits its turn. Navigation then fills the
/// entity's [`Path`], and disables it. To ask again, write it and enable it, even from a job.
///
/// The default asks for nothing, and is disabled in the next step.
///
/// ```
/// # use dotwork_ecs::World;
/// # use dotwork_math::vec3;
/// # use dotwork_navigation::*;
/// # let mut world = World::new();
/// # world.add_plugin(navigation_plugin)?;
/// let corners = [vec3(0., 0., 0.), vec3(0., 0., 9.), vec3(9., 0., 9.), vec3(9., 0., 0.)];
/// world.spawn(NavMesh::from_polygons(AgentSize::PERSON, &corners, &[[0, 1, 2, 3]])?);
/// let scout = world.spawn(PathRequest::new(vec3(1.0, 0.0, 1.0), vec3(4.0, 0.0, 5.0)));
/// world.update(0.0);
///
/// assert!(!world.is_enabled::<PathRequest>(scout)?);
/// assert_eq!(world.get::<Path>(scout)?.length(), 5.0);
/// # Ok::<(), dotwork_ecs::Failure>(())
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[component(enableable, require(Path))]
pub struct PathRequest {
    trip: Option<Trip>,
    /// Its place in the queue, or 0 if it has none yet.
    ticket: u64,
}

#[derive(Describe, Clone, Copy, Debug, Default, PartialEq)]
struct Trip {
    from: Vec3,
    to: Vec3,
    filter: NavFilter,
}

impl PathRequest {
    /// Asks for the cheapest way between two positions, which need not be on a mesh.
    #[inline]
    pub const fn new(from: Vec3, to: Vec3) -> Self {
        Self { trip: Some(Trip { from, to, filter: NavFilter::new(0.0, 0.0) }), ticket: 0 }
    }

    /// The same, for a size of agent and its areas.
    #[inline]
    #[must_use]
    pub fn with_filter(mut self, filter: NavFilter) -> Self {
        self.trip.get_or_insert_default().filter = filter;
        self
    }

    /// Changes its ends. If it is waiting it keeps its place, which a new request would not.
    #[inline]
    pub fn set_ends(&mut self, from: Vec3, to: Vec3) {
        let trip = self.trip.get_or_insert_default();
        (trip.from, trip.to) = (from, to);
    }

    /// Where the path is to start.
    #[inline]
    pub fn from(&self) -> Vec3 {
        self.trip.map_or(Vec3::ZERO, |trip| trip.from)
    }

    /// Whom it is for.
    #[inline]
    pub fn filter(&self) -> NavFilter {
        self.trip.map_or(NavFilter::default(), |trip| trip.filter)
    }

    /// Where it is to end.
    #[inline]
    pub fn to(&self) -> Vec3 {
        self.trip.map_or(Vec3::ZERO, |trip| trip.to)
    }
}

/// How far a [`Path`] gets.
#[derive(Describe, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PathStatus {
    /// There is no path: none was asked for, no mesh is loaded, or the request has a bad value.
    #[default]
    None,
    /// It leads to the goal, or as near as the agents' radius lets them come to a goal at a wall.
    Complete,
    /// The goal cannot be reached. The path leads to the nearest point that can.
    Partial,
}

/// A point at which a [`Path`] starts, turns or ends.
#[derive(Describe, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Waypoint {
    /// Where it is, at the height of the ground.
    pub position: Vec3,
    /// The [`NavLink`](super::NavLink) that leads from here to the next waypoint. With none, the way
    /// there is straight on the map, and follows the ground.
    pub link: Option<Entity>,
}

/// The answer to a [`PathRequest`], or what [`Navigation::find_path`](super::Navigation::find_path) gives.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct Path {
    status: PathStatus,
    is_stale: bool,
    waypoints: Vec<Waypoint>,
    cost: f32,
    version: u64,
    /// What was asked for.
    trip: Option<Trip>,
}

impl Path {
    /// How far it gets.
    #[inline]
    pub fn status(&self) -> PathStatus {
        self.status
    }

    /// Its start, its turns and its end. There are none if its status is [`PathStatus::None`].
    #[inline]
    pub fn waypoints(&self) -> &[Waypoint] {
        &self.waypoints
    }

    /// Where it ends: at the goal, or at the nearest point that can be reached.
    #[inline]
    pub fn end(&self) -> Option<Vec3> {
        self.waypoints.last().map(|waypoint| waypoint.position)
    }

    /// Its length on the map, links included.
    pub fn length(&self) -> f32 {
        let length = |leg: &[Waypoint]| (leg[1].position - leg[0].position).xz().length();
        self.waypoints.windows(2).map(length).fold(0.0, |sum, length| sum + length)
    }

    /// The sum of each metre's cost, and of the cost of each link.
    #[inline]
    pub fn cost(&self) -> f32 {
        self.cost
    }

    /// Whether a change has blocked it since it was found, or would let it get further than it
    /// does. Navigation keeps this up to date while the path is a component.
    #[inline]
    pub fn is_stale(&self) -> bool {
        self.is_stale
    }

    /// The [version](super::Navigation::version) in which it was found. In another, there may be a
    /// cheaper way.
    #[inline]
    pub fn version(&self) -> u64 {
        self.version
    }
}
