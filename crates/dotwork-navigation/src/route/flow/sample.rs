//! Reading a flow field.

use std::fmt;
use std::hint::select_unpredictable;

use dotwork_ecs::Entity;
use dotwork_math::{Vec2, Vec3, Vec3Swizzles};

use super::Field;
use super::map::{FlowMap, Served};
use super::views::Views;
use crate::route::graph::PolygonId;
use crate::route::search::NONE;
use crate::route::{NavGraph, NavPoint};

/// The field of a [`FlowField`](super::FlowField). [`Navigation::field`](crate::Navigation::field) gives it.
#[derive(Clone, Copy)]
pub struct Flow<'a>(pub(in crate::route) &'a Field);

/// The way from one point to a flow field's goal.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FlowSample {
    /// Which way to go, as X and Z. It has length 1, or is zero at the corner.
    pub direction: Vec2,
    /// The cost of the rest of the way. On plain ground, that is its length.
    pub distance: f32,
    /// The point that the way goes straight to.
    pub corner: Vec3,
    /// 1 if the way turns left round a wall at the corner, so that there is room on the right. -1
    /// for the reverse, and 0 for any other corner.
    pub turn: f32,
    /// The link that starts at the corner.
    pub link: Option<FlowLink>,
    /// Where the way ends.
    pub end: Vec3,
    /// Whether the corner is the end.
    pub is_last: bool,
    /// Whether the end is a goal. If not, it is as near to one as walking can get.
    pub is_reachable: bool,
}

/// A [`NavLink`](crate::NavLink) that a flow field leads over.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FlowLink {
    /// The link's entity.
    pub entity: Entity,
    /// Where it comes out.
    pub end: Vec3,
}

impl<'a> Flow<'a> {
    /// The surface that it covers, with its filter's areas excluded.
    #[inline]
    pub fn graph(self) -> NavGraph<'a> {
        NavGraph { graph: &self.0.graph, excluded: self.0.maps.plan.filter.excluded }
    }

    /// The way from a point. There is none if the point cannot be [located](NavGraph::locate), is in
    /// an excluded area, or is beyond the field's reach, or if the field has no goal at all.
    #[inline]
    pub fn sample(self, at: NavPoint) -> Option<FlowSample> {
        let (place, maps) = (self.graph().place(at)?, &*self.0.maps);
        let is_reachable = !maps.to_goals.views(&self.0.graph, place.polygon).0.is_empty();
        let map = if is_reachable { &maps.to_goals } else { self.stranded(place.polygon)? };

        let (graph, point) = (&*self.0.graph, place.position.xz());
        let (views, rate) = map.views(graph, place.polygon);
        let tolerance = graph.slot(place.polygon).tolerance;
        let (cost, seen) = Views::cheapest(views, point, rate, 0.5 * tolerance);
        let mut corner = map.corners.get(seen as usize)?;
        if maps.plan.reach.is_some_and(|reach| cost > reach) {
            return None;
        }
        // At a corner itself, the way goes on to the next.
        while corner.position.xz().distance_squared(point) <= 4.0 * tolerance * tolerance
            && corner.next != NONE
            && corner.link == NONE
        {
            corner = &map.corners[corner.next as usize];
        }

        // A goal may have moved a little since the map was made.
        let (goal, _) = map.starts[corner.last as usize];
        let moved = self.0.ends.get(goal).and_then(Option::as_ref).filter(|_| is_reachable);
        let end = moved.unwrap_or(&map.corners[corner.last as usize].position);
        let is_last = corner.next == NONE;
        let aim = *select_unpredictable(is_last, end, &corner.position);
        let (offset, length) = (aim.xz() - point, aim.xz().distance(point));
        let link = graph.links.all.get(corner.link as usize).map(|link| FlowLink {
            entity: link.entity,
            end: map.corners[corner.next as usize].position,
        });
        Some(FlowSample {
            direction: if length > 1e-6 { offset / length } else { Vec2::ZERO },
            distance: select_unpredictable(seen == corner.last, rate * length, cost),
            corner: aim,
            turn: corner.turn,
            link,
            end: *end,
            is_last,
            is_reachable,
        })
    }

    /// The map for a polygon that the main one lacks, unless that is only for the field's reach.
    #[cold]
    fn stranded(self, polygon: PolygonId) -> Option<&'a FlowMap> {
        let (surface, maps) = (self.graph(), &*self.0.maps);
        let served = maps.served.get_or_init(|| Served::new(surface, &maps.to_goals));
        let map = || maps.stranded.get_or_init(|| FlowMap::stranded(surface, &maps.plan, served));
        (!served.contains(surface.graph, polygon)).then(map)
    }
}

impl fmt::Debug for Flow<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Flow").field("entity", &self.0.entity).finish_non_exhaustive()
    }
}
