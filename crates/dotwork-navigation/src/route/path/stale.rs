//! Telling whether a change to the graphs matters to a path.

use dotwork_math::{Aabb, Vec2, Vec3Swizzles};

use super::{Path, PathStatus, Trip, Waypoint};
use crate::route::graph::{Difference, Graph, Tree};
use crate::route::{NavGraph, Navigation};

/// How much nearer a path must be able to get to its goal, in metres, for that to make it stale.
const WORTHWHILE: f32 = 0.25;

/// What has changed in one graph.
struct Change {
    /// Boxes around all ground that was lost.
    lost: Tree,
    has_gained: bool,
    has_other_links: bool,
}

/// What has changed in each graph in one step, so that most paths need only a glance.
pub(in crate::route) struct Changes(Option<Vec<Change>>);

impl Changes {
    pub fn between(new: &Navigation, old: &Navigation) -> Self {
        let change = |new: &Graph, old: &Graph| {
            let Difference { lost, gained } = Difference::between(new, old);
            let has_other_links = new.links.all != old.links.all;
            Change { lost: Tree::new(lost), has_gained: !gained.is_empty(), has_other_links }
        };
        // If a size came or went, a path may now belong to another graph.
        let has_same_sizes = new.graphs().map(|it| it.size).eq(old.graphs().map(|it| it.size));
        Self(
            has_same_sizes.then(|| {
                new.graphs().zip(old.graphs()).map(|(new, old)| change(new, old)).collect()
            }),
        )
    }

    /// Whether the changes make stale a path that was not.
    pub fn outdate(&self, path: &Path, navigation: &Navigation) -> bool {
        let Some(trip) = path.trip.as_ref().filter(|_| !path.is_stale) else { return false };
        let index = navigation.index_of_graph(trip.filter.radius, trip.filter.height);
        navigation.has_outdated(path, trip, index.and_then(|index| self.0.as_ref()?.get(index)))
    }
}

impl Path {
    pub(in crate::route) fn set_stale(&mut self) {
        self.is_stale = true;
    }
}

impl Navigation {
    /// Whether a path is blocked now, or could get further than it does. This is for a path that is
    /// kept elsewhere than as a component, and takes a walk along it.
    pub fn is_stale(&self, path: &Path) -> bool {
        let trip = path.trip.as_ref().filter(|_| path.version != self.version());
        trip.is_some_and(|trip| trip.check().is_ok() && self.has_outdated(path, trip, None))
    }

    /// With no `change`, anything may have changed.
    fn has_outdated(&self, path: &Path, trip: &Trip, change: Option<&Change>) -> bool {
        let Some(surface) = self.graph_for(&trip.filter) else { return !path.waypoints.is_empty() };
        let is_blocked = |leg: &[Waypoint]| match leg[0].link {
            Some(_) => change.is_none_or(|it| it.has_other_links) && !has_link(surface, leg),
            None => change.is_none_or(|it| crosses(&it.lost, leg)) && !is_clear(surface, leg),
        };
        let may_get_further = change.is_none_or(|it| it.has_gained || it.has_other_links);
        let gets_further = || {
            self.ends(trip).is_some_and(|(_, _, end)| {
                let is_nearer =
                    |old| end.position.distance(trip.to) + WORTHWHILE < trip.to.distance(old);
                surface.graph.is_at(end, trip.to) || path.end().is_none_or(is_nearer)
            })
        };
        path.waypoints.windows(2).any(is_blocked)
            || path.status != PathStatus::Complete && may_get_further && gets_further()
    }
}

/// Whether a leg crosses any of the boxes, on the map.
fn crosses(boxes: &Tree, leg: &[Waypoint]) -> bool {
    let [from, to] = [0, 1].map(|end| leg[end].position.xz());
    let (middle, half) = ((from + to) * 0.5, (to - from) * 0.5);
    let touches = |bounds: Aabb| {
        let (offset, reach) =
            (bounds.center().xz() - middle, bounds.half_extents().xz() + Vec2::splat(0.01));
        offset.abs().cmple(reach + half.abs()).all()
            && half.perp_dot(offset).abs() <= half.perp().abs().dot(reach)
    };
    let mut is_crossed = false;
    boxes.matching(&touches, &mut |_| is_crossed = true);
    is_crossed
}

fn is_clear(surface: NavGraph, leg: &[Waypoint]) -> bool {
    let [from, to] = [0, 1].map(|end| leg[end].position);
    surface.nearest_place(from, 1.0).is_some_and(|start| {
        let near = 4.0 * surface.graph.slot(start.polygon).tolerance;
        let is_near = |a: Vec2, b: Vec2| a.distance_squared(b) <= near * near;
        is_near(start.position.xz(), from.xz())
            && is_near(surface.walk(start.polygon, from.xz(), to.xz()).point, to.xz())
    })
}

fn has_link(surface: NavGraph, leg: &[Waypoint]) -> bool {
    surface.graph.links.all.iter().filter(|link| Some(link.entity) == leg[0].link).any(|link| {
        let is_at = |end: usize, waypoint: usize| {
            link.ends[end].position.distance(leg[waypoint].position) <= WORTHWHILE
        };
        let leads_there =
            is_at(0, 0) && is_at(1, 1) || !link.is_one_way && is_at(1, 0) && is_at(0, 1);
        leads_there && !surface.excluded.contains(link.area)
    })
}
