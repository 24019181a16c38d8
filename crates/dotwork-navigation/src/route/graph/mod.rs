//! The joined surface for one size of agent.
//!
//! Each mesh becomes a [`Piece`] when the obstacles are cut out of it, and gets its [`Edges`] when
//! it is joined to its neighbours. A graph is immutable. The next one shares every piece and every
//! list of edges that has not changed, so a snapshot keeps a graph for nearly nothing.

mod build;
mod cut;
mod islands;
mod join;
mod links;
mod piece;
mod tree;

use std::sync::{Arc, OnceLock};

use dotwork_math::{Vec2, Vec3, Vec3Swizzles};

pub use self::build::{Difference, Layout, Obstacles};
use self::islands::IslandCache;
pub use self::islands::Islands;
pub use self::join::Edge;
use self::join::Edges;
use self::links::Links;
use self::piece::{Piece, Polygon};
pub use self::tree::{Nearest, Tree};
use super::geometry::lifted;
use crate::AgentSize;

/// The most polygons that are followed round one vertex.
pub const MAX_FAN: usize = 64;

pub struct Graph {
    pub size: AgentSize,
    pub slots: Vec<Slot>,
    pub polygon_count: u32,
    /// A hash of its pieces, and of the links that it was given.
    pub version: u64,
    pub layout: Arc<Layout>,
    pub links: Links,
    obstacles: Obstacles,
    /// Each slot after its stamp, sorted.
    by_stamp: OnceLock<Vec<(u64, u32)>>,
    islands: IslandCache,
}

/// A piece in its place in a graph. The first three fields repeat the piece's, to save a load.
pub struct Slot {
    pub stamp: u64,
    pub tolerance: f32,
    pub polygons: Arc<[Polygon]>,
    /// How many polygons the slots before it have.
    pub first_polygon: u32,
    first_region: u32,
    pub piece: Arc<Piece>,
    edges: Arc<Edges>,
    /// A hash of the stamps of the piece and its neighbours, from which the edges follow.
    surroundings: u64,
}

/// A polygon of one graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct PolygonId {
    pub slot: u32,
    pub index: u32,
}

/// A point on one graph.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    pub polygon: PolygonId,
    pub position: Vec3,
}

impl Graph {
    #[inline(always)]
    pub fn slot(&self, polygon: PolygonId) -> &Slot {
        &self.slots[polygon.slot as usize]
    }

    #[inline(always)]
    pub fn polygon(&self, polygon: PolygonId) -> &Polygon {
        &self.slot(polygon).polygons[polygon.index as usize]
    }

    /// The polygon's place among all of the graph's, in the order of [`Self::polygons`].
    #[inline(always)]
    pub fn number(&self, polygon: PolygonId) -> usize {
        (self.slot(polygon).first_polygon + polygon.index) as usize
    }

    pub fn polygons(&self) -> impl Iterator<Item = PolygonId> {
        let of_slot = |(slot, it): (u32, &Slot)| {
            (0..it.polygons.len() as u32).map(move |index| PolygonId { slot, index })
        };
        (0..).zip(&self.slots).flat_map(of_slot)
    }

    /// A polygon's edges, anticlockwise from above.
    #[inline]
    pub fn edges(&self, polygon: PolygonId) -> &[Edge] {
        self.slot(polygon).edges.of(polygon.index)
    }

    /// The polygon on the other side of one of `polygon`'s edges, unless that is a wall.
    #[inline]
    pub fn beyond(&self, polygon: PolygonId, edge: &Edge) -> Option<PolygonId> {
        let beyond = edge.beyond?;
        let slot = match beyond.neighbour {
            0 => polygon.slot,
            neighbour => self.layout.neighbours(polygon.slot)[neighbour as usize],
        };
        Some(PolygonId { slot, index: beyond.polygon })
    }

    /// A point of a polygon, at the height of the ground.
    #[inline]
    pub fn place(&self, polygon: PolygonId, point: Vec2) -> Place {
        let height = self.slot(polygon).piece.height_at(polygon.index, point);
        Place { polygon, position: lifted(point, height) }
    }

    /// The point of a polygon that is closest to `point` on the map.
    pub fn closest(&self, polygon: PolygonId, point: Vec2) -> Place {
        self.place(polygon, self.slot(polygon).piece.closest(polygon.index, point))
    }

    pub fn slot_of_stamp(&self, stamp: u64) -> Option<u32> {
        let by_stamp = self.by_stamp.get_or_init(|| {
            let mut by_stamp: Vec<_> = self.slots.iter().map(|slot| slot.stamp).zip(0..).collect();
            by_stamp.sort_unstable();
            by_stamp
        });
        let found = by_stamp.get(by_stamp.partition_point(|it| it.0 < stamp))?;
        (found.0 == stamp).then_some(found.1)
    }

    /// The start of a search for what is nearest to `point`, within `reach`.
    pub fn search_around(&self, point: Vec3, reach: f32) -> Nearest {
        Nearest { point, slack: self.size.step, best: reach * reach }
    }

    /// The nearest point within `reach`, of the polygons that pass a test in the slots that pass one.
    pub fn nearest(
        &self,
        point: Vec3,
        reach: f32,
        takes_slot: impl Fn(u32) -> bool,
        takes_polygon: impl Fn(PolygonId) -> bool,
    ) -> Option<Place> {
        let mut found = None;
        self.layout.tree.nearest(&mut self.search_around(point, reach), &mut |slot, search| {
            if !takes_slot(slot) {
                return;
            }
            self.slots[slot as usize].piece.tree.nearest(search, &mut |index, search| {
                let polygon = PolygonId { slot, index };
                if takes_polygon(polygon) {
                    let place = self.closest(polygon, point.xz());
                    let distance = search.measure(place.position - point);
                    if distance < search.best || distance == search.best && found.is_none() {
                        (search.best, found) = (distance, Some(place));
                    }
                }
            });
        });
        found
    }

    /// Whether an agent at `place` is as good as at `goal`. A mesh keeps its agents' radius from
    /// each wall, and a goal may be that close to one, or at any height up to their heads.
    pub fn is_at(&self, place: Place, goal: Vec3) -> bool {
        let (offset, tolerance) = (goal - place.position, self.slot(place.polygon).tolerance);
        offset.xz().length() <= 1.5 * self.size.radius + 4.0 * tolerance
            && offset.y.abs() <= self.size.height
    }
}
