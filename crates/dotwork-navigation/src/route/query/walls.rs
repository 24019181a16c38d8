//! The walls around a point.

use std::collections::BTreeSet;

use dotwork_math::{Vec2, Vec3Swizzles};

use super::{NavGraph, NavPoint};
use crate::route::geometry::closest_on_segment;
use crate::route::graph::{Place, PolygonId};

/// How many polygons a search can visit before it allocates.
const INLINE: usize = 12;

/// A straight part of the surface's boundary. It is already an agent's radius from the real wall.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavWall {
    /// One end. Seen from above, the surface is on the left of the way from here to the other.
    pub start: Vec2,
    /// The other end.
    pub end: Vec2,
    /// It has length 1, and points into the surface.
    pub normal: Vec2,
}

impl NavGraph<'_> {
    /// Visits the walls that come within `radius` of a point and face it, in a repeatable order.
    /// It finds only those that can be walked to within that circle, so none of another floor.
    #[inline]
    pub fn walls(self, around: NavPoint, radius: f32, visit: impl FnMut(NavWall)) {
        if let Some(place) = self.place(around)
            && radius >= 0.0
            && !self
                .graph
                .polygon(place.polygon)
                .surely_holds(place.position.xz(), radius.next_up())
        {
            self.search_walls(place, radius, visit);
        }
    }

    fn search_walls(self, around: Place, radius: f32, mut visit: impl FnMut(NavWall)) {
        let center = around.position.xz();
        let mut found = Found { first: [around.polygon; INLINE], count: 1, ..Found::default() };
        let mut visited = 0;
        while let Some(polygon) = found.get(visited) {
            let tolerance = self.graph.slot(polygon).tolerance;
            visited += 1;
            for edge in self.graph.edges(polygon) {
                let depth = edge.depth(center);
                let closest = || closest_on_segment(edge.start, edge.end, center);
                if depth.abs() <= radius && closest().distance_squared(center) <= radius * radius {
                    match self.through(polygon, edge) {
                        Some(next) => found.insert(next),
                        None if depth < -2.0 * tolerance => {}
                        None => {
                            visit(NavWall { start: edge.start, end: edge.end, normal: edge.normal })
                        }
                    }
                }
            }
        }
    }
}

/// A set of polygons, in the order in which they were added.
#[derive(Default)]
struct Found {
    count: usize,
    first: [PolygonId; INLINE],
    later: Vec<PolygonId>,
    later_set: BTreeSet<PolygonId>,
}

impl Found {
    #[inline]
    fn get(&self, index: usize) -> Option<PolygonId> {
        (index < self.count)
            .then(|| *self.first.get(index).unwrap_or_else(|| &self.later[index - INLINE]))
    }

    #[inline]
    fn insert(&mut self, polygon: PolygonId) {
        if self.first[..self.count.min(INLINE)].contains(&polygon) {
            return;
        } else if let Some(free) = self.first.get_mut(self.count) {
            *free = polygon;
        } else if self.later_set.insert(polygon) {
            self.later.push(polygon);
        } else {
            return;
        }
        self.count += 1;
    }
}
