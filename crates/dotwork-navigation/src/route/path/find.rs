//! Finding one path.

use dotwork_math::{Vec3, Vec3Swizzles};

use super::{Path, PathRequest, PathStatus, Trip, Waypoint};
use crate::route::check::{self, Checked};
use crate::route::geometry::closest_on_segment;
use crate::route::graph::Place;
use crate::route::search::{Arrival, Search};
use crate::route::{NavGraph, Navigation};

/// The work that a path counts as before its search, for finding its ends.
pub(super) const BASE_WORK: u32 = 100;

impl Navigation {
    /// Finds a path now, on this thread and outside the [budget](super::PathBudget).
    ///
    /// It starts at the point of the mesh that is nearest to the request's start, however far that is.
    pub fn find_path(&self, request: &PathRequest) -> Path {
        self.find_counting_work(request.trip).0
    }

    pub(super) fn find_counting_work(&self, trip: Option<Trip>) -> (Path, u32) {
        let mut path = Path { version: self.version(), ..Path::default() };
        let Some(trip) = trip.filter(|trip| trip.check().is_ok()) else { return (path, 1) };
        path.trip = Some(trip);
        let Some((surface, start, end)) = self.ends(&trip) else { return (path, BASE_WORK) };

        let mut search = Search::new(surface, &trip.filter, Some(end));
        search.start_at(start);
        search.run(f32::INFINITY);
        // Islands ignore that a portal between overlapping pieces may lead only one way. If that
        // has misled them, the search has seen all that can be reached.
        let (end, arrival) =
            search.arrival.map_or_else(|| search.nearest_to(trip.to), |it| (end, it));
        path.waypoints = waypoints(surface, &search, arrival, end);
        path.cost = arrival.cost;
        path.status = if surface.graph.is_at(end, trip.to) {
            PathStatus::Complete
        } else {
            PathStatus::Partial
        };
        (path, search.work.saturating_add(BASE_WORK))
    }

    /// Where a path would start, and the nearest point to its goal that can be reached from there.
    pub(super) fn ends(&self, trip: &Trip) -> Option<(NavGraph<'_>, Place, Place)> {
        let surface = self.graph_for(&trip.filter)?;
        let (graph, start) = (surface.graph, surface.nearest_place(trip.from, f32::INFINITY)?);
        let islands = graph.islands(surface.excluded);
        let reachable = islands.reachable([islands.of(graph, start.polygon)], false);
        let takes_slot =
            |slot| islands.of_piece(graph, slot).iter().any(|it| reachable.contains(it));
        let takes_polygon = |polygon| reachable.contains(&islands.of(graph, polygon));
        Some((surface, start, graph.nearest(trip.to, f32::INFINITY, takes_slot, takes_polygon)?))
    }
}

impl Trip {
    pub(super) fn check(&self) -> Checked {
        check::vector("its start", self.from)?;
        check::vector("its goal", self.to)?;
        self.filter.check()
    }
}

/// The turns of the way that a search has found, from its start.
fn waypoints(surface: NavGraph, search: &Search, arrival: Arrival, end: Place) -> Vec<Waypoint> {
    let (graph, tolerance) = (surface.graph, surface.graph.slot(end.polygon).tolerance);
    let mut waypoints = vec![Waypoint { position: end.position, link: None }];
    let mut add = |position: Vec3, link: Option<_>| {
        // A waypoint that is in line with those on each side of it says nothing.
        if let [.., after, Waypoint { position: middle, link: None }] = waypoints[..]
            && link.is_none()
            && closest_on_segment(position.xz(), after.position.xz(), middle.xz())
                .distance(middle.xz())
                <= 0.5 * tolerance
        {
            waypoints.pop();
        }
        waypoints.push(Waypoint { position, link });
    };
    let (turn, _) = arrival.beam.wedge.last_turn(end.position.xz());
    if turn != arrival.beam.wedge.origin {
        add(graph.place(end.polygon, turn).position, None);
    }
    let (mut next, mut link) = (arrival.beam.root, None);
    while let Some(root) = search.roots().get(next as usize) {
        add(graph.place(root.polygon, root.point).position, link);
        (next, link) =
            (root.parent, graph.links.all.get(root.link as usize).map(|link| link.entity));
    }
    waypoints.reverse();
    waypoints
}
