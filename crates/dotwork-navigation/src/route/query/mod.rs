//! What a job can ask of the surface: where a point is on it, and what lies around that.

mod walk;
mod walls;

use std::fmt;

use dotwork_describe::Describe;
use dotwork_math::{Vec3, Vec3Swizzles};

pub use self::walk::NavHit;
pub use self::walls::NavWall;
use super::NavAreas;
use super::check::is_in_range;
use super::graph::{Edge, Graph, Place, PolygonId};
use crate::{AgentSize, NavArea};

/// A position on the surface, with a hint of its polygon that saves queries a search.
///
/// Keep one in a component. The hint follows from the meshes and obstacles alone, so it is the same
/// after a restore or a load. If its piece has changed, each query finds the point again by itself.
#[derive(Describe, Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct NavPoint {
    position: Vec3,
    /// The halves of its piece's stamp.
    stamp: [u32; 2],
    slot: u32,
    polygon: u32,
}

impl NavPoint {
    /// A position with no hint, which need not be on the surface.
    #[inline]
    pub const fn new(position: Vec3) -> Self {
        Self { position, stamp: [0; 2], slot: 0, polygon: 0 }
    }

    /// Where it is, at the height of the ground.
    #[inline]
    pub const fn position(&self) -> Vec3 {
        self.position
    }

    #[inline(always)]
    fn stamp(&self) -> u64 {
        u64::from(self.stamp[0]) | u64::from(self.stamp[1]) << 32
    }
}

/// The surface that one size of agent walks on: all of its meshes, joined, less the obstacles.
///
/// [`Navigation::graph`](super::Navigation::graph) gives it. In its methods a `Vec2` holds X and Z,
/// and lengths are measured on the map, as seen from above.
///
/// ```
/// # use dotwork_ecs::World;
/// # use dotwork_math::{vec2, vec3};
/// # use dotwork_navigation::*;
/// # let mut world = World::new();
/// # world.add_plugin(navigation_plugin)?;
/// let corners = [vec3(0., 0., 0.), vec3(0., 0., 4.), vec3(4., 2., 4.), vec3(4., 2., 0.)];
/// world.spawn(NavMesh::from_polygons(AgentSize::PERSON, &corners, &[[0, 1, 2, 3]])?);
/// world.update(0.0);
///
/// let ramp = world.resource::<Navigation>()?.graph(0.5, 2.0).unwrap();
/// let start = ramp.nearest(vec3(1.0, 0.0, 3.0), 1.0).unwrap();
/// let end = ramp.move_along(start, vec2(2.0, 2.0)).unwrap();
/// assert_eq!(end.position(), vec3(3.0, 1.5, 4.0));
/// # Ok::<(), dotwork_ecs::Failure>(())
/// ```
#[derive(Clone, Copy)]
pub struct NavGraph<'a> {
    pub(super) graph: &'a Graph,
    pub(super) excluded: NavAreas,
}

impl NavGraph<'_> {
    /// The agents that it is for.
    #[inline]
    pub fn size(self) -> AgentSize {
        self.graph.size
    }

    /// How many polygons it has, after the obstacles were cut out.
    pub fn polygon_count(self) -> usize {
        self.graph.polygon_count as usize
    }

    /// The same surface, on which these areas are behind walls. What is in one can still leave it.
    #[inline]
    #[must_use]
    pub fn excluding(self, areas: NavAreas) -> Self {
        Self { excluded: self.excluded | areas, ..self }
    }

    /// The nearest point of the surface, if one is within `reach`, which may be infinite. A
    /// difference in height counts only beyond the agents' step.
    pub fn nearest(self, position: Vec3, reach: f32) -> Option<NavPoint> {
        self.nearest_place(position, reach).map(|place| self.point(place))
    }

    /// The point itself if its hint is good. If not, the nearest point within the agents' radius
    /// plus their height.
    #[inline]
    pub fn locate(self, point: NavPoint) -> Option<NavPoint> {
        self.place(point).map(|place| self.point(place))
    }

    /// The kind of ground at a point, if it can be [located](Self::locate).
    #[inline]
    pub fn area(self, point: NavPoint) -> Option<NavArea> {
        self.place(point).map(|place| self.graph.polygon(place.polygon).area)
    }

    pub(super) fn nearest_place(self, position: Vec3, reach: f32) -> Option<Place> {
        let is_valid = is_in_range(position) && reach >= 0.0;
        is_valid
            .then(|| self.graph.nearest(position, reach, |_| true, |it| self.allows(it)))
            .flatten()
    }

    #[inline]
    pub(super) fn allows(self, polygon: PolygonId) -> bool {
        self.excluded == NavAreas::NONE
            || !self.excluded.contains(self.graph.polygon(polygon).area.id)
    }

    /// The polygon beyond one of `polygon`'s edges, if one may step into it.
    #[inline]
    pub(super) fn through(self, polygon: PolygonId, edge: &Edge) -> Option<PolygonId> {
        let area = |polygon| self.graph.polygon(polygon).area.id;
        self.graph
            .beyond(polygon, edge)
            .filter(|&next| self.allows(next) || area(next) == area(polygon))
    }

    #[inline]
    pub(super) fn point(self, Place { polygon, position }: Place) -> NavPoint {
        let stamp = self.graph.slot(polygon).stamp;
        let stamp = [stamp as u32, (stamp >> 32) as u32];
        NavPoint { position, stamp, slot: polygon.slot, polygon: polygon.index }
    }

    #[inline(always)]
    pub(super) fn place(self, point: NavPoint) -> Option<Place> {
        self.hinted_place(point, point.slot).or_else(|| self.find_again(point))
    }

    /// The place that a point names, if its piece is in this slot.
    #[inline(always)]
    fn hinted_place(self, point: NavPoint, slot: u32) -> Option<Place> {
        let there = self.graph.slots.get(slot as usize)?;
        let is_good =
            there.stamp == point.stamp() && (point.polygon as usize) < there.polygons.len();
        is_good.then_some(Place {
            polygon: PolygonId { slot, index: point.polygon },
            position: point.position,
        })
    }

    #[cold]
    fn find_again(self, point: NavPoint) -> Option<Place> {
        // Slots shift when other pieces come and go.
        let shifted = self.graph.slot_of_stamp(point.stamp());
        if let Some(place) = shifted.and_then(|slot| self.hinted_place(point, slot)) {
            return Some(place);
        }
        let place = self.nearest_place(point.position, self.size().radius + self.size().height)?;
        // A point that is still on the surface must not creep each time its piece is cut.
        let is_same = place.position.xz().distance(point.position.xz())
            <= self.graph.slot(place.polygon).tolerance;
        Some(if is_same { self.graph.place(place.polygon, point.position.xz()) } else { place })
    }
}

impl fmt::Debug for NavGraph<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NavGraph")
            .field("size", &self.size())
            .field("polygons", &self.polygon_count())
            .field("excluded", &self.excluded)
            .finish()
    }
}
