//! A shortest-path map: for each polygon, the few roots that its points can go straight to.

use std::collections::{BTreeMap, BTreeSet};

use dotwork_math::{Vec3, Vec3Swizzles};

use super::FieldPlan;
use crate::route::NavGraph;
use crate::route::graph::{Graph, Islands, Place, PolygonId};
use crate::route::search::{NONE, Search, Wedge};

/// A root of the search, which runs from the goals outwards.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub position: Vec3,
    /// The next corner on the way to the goal.
    pub next: u32,
    /// The link that leads to that one.
    pub link: u32,
    /// The last corner on the way, which is a start of the search.
    pub last: u32,
    /// 1 if the way to the goal turns left here, and -1 if right.
    pub turn: f32,
}

/// The part of a polygon from which a corner can be seen.
#[derive(Clone, Copy)]
pub(super) struct View {
    pub wedge: Wedge,
    pub corner: u32,
}

pub(super) struct FlowMap {
    /// The range of each polygon's views.
    ranges: Vec<[u32; 2]>,
    views: Vec<View>,
    pub corners: Vec<Corner>,
    /// For each start of the search, the index of its goal and its polygon.
    pub starts: Vec<(usize, PolygonId)>,
}

/// The point of the mesh at which an agent has arrived at `goal`, if there is one.
pub(super) fn place_of_goal(surface: NavGraph, goal: Vec3) -> Option<Place> {
    surface.nearest_place(goal, f32::INFINITY).filter(|&place| surface.graph.is_at(place, goal))
}

impl FlowMap {
    pub fn to_goals(surface: NavGraph, plan: &FieldPlan) -> Self {
        let starts = plan.goals.iter().enumerate();
        let starts =
            starts.filter_map(|(index, &goal)| Some((index, place_of_goal(surface, goal)?)));
        Self::new(surface, plan, starts.collect(), true)
    }

    /// On each island from which `to_goals` leads nowhere, the ways to its nearest point to a goal.
    pub fn stranded(surface: NavGraph, plan: &FieldPlan, to_goals: &Self) -> Self {
        let (graph, islands) = (surface.graph, surface.graph.islands(surface.excluded));
        let served = to_goals.islands(graph, &islands);
        let mut nearest = BTreeMap::new();
        for polygon in graph.polygons().filter(|&polygon| surface.allows(polygon)) {
            let island = islands.of(graph, polygon);
            for (index, &goal) in
                plan.goals.iter().enumerate().filter(|_| !served.contains(&island))
            {
                let place = graph.closest(polygon, goal.xz());
                let distance = graph.search_around(goal, 0.0).measure(place.position - goal);
                if distance < nearest.get(&island).map_or(f32::INFINITY, |&(least, _)| least) {
                    nearest.insert(island, (distance, (index, place)));
                }
            }
        }
        Self::new(surface, plan, nearest.into_values().map(|(_, start)| start).collect(), false)
    }

    /// The islands from which a start can be reached.
    fn islands(&self, graph: &Graph, islands: &Islands) -> BTreeSet<u32> {
        islands.reachable(self.starts.iter().map(|&(_, polygon)| islands.of(graph, polygon)), true)
    }

    fn new(
        surface: NavGraph,
        plan: &FieldPlan,
        starts: Vec<(usize, Place)>,
        takes_one_way_links: bool,
    ) -> Self {
        let graph = surface.graph;
        let mut search = Search::new(surface, &plan.filter, None);
        search.takes_one_way_links = takes_one_way_links;
        starts.iter().for_each(|&(_, place)| search.start_at(place));
        search.run(plan.reach.unwrap_or(f32::INFINITY));

        let mut corners: Vec<Corner> = Vec::with_capacity(search.roots().len());
        for (index, root) in (0..).zip(search.roots()) {
            let position = graph.place(root.polygon, root.point).position;
            let last = if root.parent == NONE { index } else { corners[root.parent as usize].last };
            corners.push(Corner {
                position,
                next: root.parent,
                link: root.link,
                last,
                turn: f32::from(-root.turn),
            });
        }
        let (mut ranges, mut views) =
            (vec![[0; 2]; graph.polygon_count as usize], Vec::<View>::new());
        for &polygon in search.visited() {
            let (first, tolerance) = (views.len(), graph.slot(polygon).tolerance);
            for beam in search.beams(polygon) {
                let absorbs = |view: &mut View| {
                    view.corner == beam.root && view.wedge.absorb(&beam.wedge, tolerance)
                };
                if !views[first..].iter_mut().any(absorbs) {
                    views.push(View { wedge: beam.wedge, corner: beam.root });
                }
            }
            ranges[graph.number(polygon)] = [first as u32, views.len() as u32];
        }
        let starts = starts.into_iter().map(|(goal, place)| (goal, place.polygon)).collect();
        Self { ranges, views, corners, starts }
    }

    #[inline]
    pub fn views(&self, graph: &Graph, polygon: PolygonId) -> &[View] {
        let [first, end] = self.ranges[graph.number(polygon)];
        &self.views[first as usize..end as usize]
    }
}
