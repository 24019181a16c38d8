//! A shortest-path map: for each polygon, the few roots that its points can go straight to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use dotwork_math::{Vec3, Vec3Swizzles};

use super::FieldPlan;
use super::views::Views;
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

/// The range of a polygon's views, and the cost of a metre in it.
#[derive(Clone, Copy, Default)]
struct Cell {
    first: u32,
    end: u32,
    rate: f32,
}

pub(super) struct FlowMap {
    cells: Vec<Cell>,
    views: Vec<Views>,
    pub corners: Vec<Corner>,
    /// For each start of the search, the index of its goal and its polygon.
    pub starts: Vec<(usize, PolygonId)>,
}

/// The point of the mesh at which an agent has arrived at `goal`, if there is one.
pub(super) fn place_of_goal(surface: NavGraph, goal: Vec3) -> Option<Place> {
    surface.nearest_place(goal, f32::INFINITY).filter(|&place| surface.graph.is_at(place, goal))
}

/// The islands from which a map's starts can be reached, however far away they are.
pub(super) struct Served {
    islands: Arc<Islands>,
    served: BTreeSet<u32>,
}

impl Served {
    pub fn new(NavGraph { graph, excluded }: NavGraph, map: &FlowMap) -> Self {
        let islands = graph.islands(excluded);
        let starts = map.starts.iter().map(|&(_, polygon)| islands.of(graph, polygon));
        Self { served: islands.reachable(starts, true), islands }
    }

    pub fn contains(&self, graph: &Graph, polygon: PolygonId) -> bool {
        self.served.contains(&self.islands.of(graph, polygon))
    }
}

impl FlowMap {
    pub fn to_goals(surface: NavGraph, plan: &FieldPlan) -> Self {
        let starts = plan.goals.iter().enumerate();
        let starts =
            starts.filter_map(|(index, &goal)| Some((index, place_of_goal(surface, goal)?)));
        Self::new(surface, plan, starts.collect(), true)
    }

    /// On each island that is not served, the ways to its nearest point to a goal.
    pub fn stranded(surface: NavGraph, plan: &FieldPlan, served: &Served) -> Self {
        let (graph, mut nearest) = (surface.graph, BTreeMap::new());
        let is_stranded =
            |&polygon: &PolygonId| surface.allows(polygon) && !served.contains(graph, polygon);
        for polygon in graph.polygons().filter(is_stranded) {
            let island = served.islands.of(graph, polygon);
            for (index, &goal) in plan.goals.iter().enumerate() {
                let place = graph.closest(polygon, goal.xz());
                let distance = graph.search_around(goal, 0.0).measure(place.position - goal);
                if distance < nearest.get(&island).map_or(f32::INFINITY, |&(least, _)| least) {
                    nearest.insert(island, (distance, (index, place)));
                }
            }
        }
        Self::new(surface, plan, nearest.into_values().map(|(_, start)| start).collect(), false)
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
        let mut cells = vec![Cell::default(); graph.polygon_count as usize];
        let (mut views, mut wedges) = (Vec::new(), Vec::<(Wedge, u32)>::new());
        for &polygon in search.visited() {
            let (first, tolerance) = (views.len() as u32, graph.slot(polygon).tolerance);
            wedges.clear();
            for beam in search.beams(polygon) {
                let mut siblings = wedges.iter_mut().filter(|(_, root)| *root == beam.root);
                if !siblings.any(|(wedge, _)| wedge.absorb(&beam.wedge, tolerance)) {
                    wedges.push((beam.wedge, beam.root));
                }
            }
            views.extend(Views::pack(&wedges));
            cells[graph.number(polygon)] =
                Cell { first, end: views.len() as u32, rate: search.rate(polygon) };
        }
        let starts = starts.into_iter().map(|(goal, place)| (goal, place.polygon)).collect();
        Self { cells, views, corners, starts }
    }

    /// A polygon's views, and the cost of a metre in it.
    #[inline]
    pub fn views(&self, graph: &Graph, polygon: PolygonId) -> (&[Views], f32) {
        let Cell { first, end, rate } = self.cells[graph.number(polygon)];
        (&self.views[first as usize..end as usize], rate)
    }
}
