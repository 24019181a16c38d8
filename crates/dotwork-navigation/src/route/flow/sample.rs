//! Reading a flow field.

use std::fmt;

use dotwork_ecs::Entity;
use dotwork_math::{Vec2, Vec3, Vec3Swizzles};

use super::Field;
use super::map::{FlowMap, View};
use crate::route::graph::Place;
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
        let sample = match maps.to_goals.views(&self.0.graph, place.polygon) {
            [] => self.sample_stranded(place),
            views => self.sample_map(&maps.to_goals, views, place, true),
        };
        sample.filter(|sample| maps.plan.reach.is_none_or(|reach| sample.distance <= reach))
    }

    #[cold]
    fn sample_stranded(self, place: Place) -> Option<FlowSample> {
        let maps = &self.0.maps;
        let map = maps
            .stranded
            .get_or_init(|| FlowMap::stranded(self.graph(), &maps.plan, &maps.to_goals));
        self.sample_map(map, map.views(&self.0.graph, place.polygon), place, false)
    }

    #[inline(always)]
    fn sample_map(
        self,
        map: &FlowMap,
        views: &[View],
        place: Place,
        is_reachable: bool,
    ) -> Option<FlowSample> {
        let (graph, point) = (&*self.0.graph, place.position.xz());
        let near = 4.0 * graph.slot(place.polygon).tolerance;
        let (view, is_in_sight, mut distance) = cheapest(views, point, near)?;
        let mut corner = map.corners[view.corner as usize];
        if !is_in_sight {
            let turn = graph.place(place.polygon, view.wedge.last_turn(point).0).position;
            (corner.position, corner.next, corner.link, corner.turn) =
                (turn, view.corner, NONE, 0.0);
        }
        // At a corner itself, the way goes on to the next.
        while corner.position.xz().distance_squared(point) <= near * near
            && corner.next != NONE
            && corner.link == NONE
        {
            corner = map.corners[corner.next as usize];
        }

        // A goal may have moved a little since the map was made.
        let (goal, _) = map.starts[corner.last as usize];
        let moved = self.0.ends.get(goal).copied().flatten().filter(|_| is_reachable);
        let (end, is_last) =
            (moved.unwrap_or(map.corners[corner.last as usize].position), corner.next == NONE);
        let aim = if is_last { end } else { corner.position };
        let (offset, length) = (aim.xz() - point, aim.xz().distance(point));
        if is_in_sight && view.corner == corner.last {
            distance = view.wedge.rate * length;
        }
        let link = graph.links.all.get(corner.link as usize);
        Some(FlowSample {
            direction: if length > 1e-6 { offset / length } else { Vec2::ZERO },
            distance,
            corner: aim,
            turn: corner.turn,
            link: link.map(|link| FlowLink {
                entity: link.entity,
                end: map.corners[corner.next as usize].position,
            }),
            end,
            is_last,
            is_reachable,
        })
    }
}

/// The view through which the way from a point is cheapest, whether its corner is in sight, and
/// the way's cost. Some corner is in sight of every point, unless that is at the limit of the reach.
#[inline(always)]
fn cheapest(views: &[View], point: Vec2, near: f32) -> Option<(&View, bool, f32)> {
    let (mut least, mut best) = (f32::INFINITY, None);
    for view in views {
        let cost = if view.wedge.sees(point, near) {
            view.wedge.straight_cost(point)
        } else {
            f32::INFINITY
        };
        if cost < least {
            (least, best) = (cost, Some(view));
        }
    }
    if let Some(view) = best {
        return Some((view, true, least));
    }
    for view in views {
        let cost = view.wedge.cost_to(point);
        if cost < least {
            (least, best) = (cost, Some(view));
        }
    }
    Some((best?, false, least))
}

impl fmt::Debug for Flow<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Flow").field("entity", &self.0.entity).finish_non_exhaustive()
    }
}
