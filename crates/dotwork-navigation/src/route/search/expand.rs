//! Sending a beam on: through portals, round corners, into ground of another cost, and along links.

use dotwork_math::{Vec2, Vec3Swizzles, ceil, clamp};

use super::{Beam, NONE, Root, SITE, Search, Site, Wedge};
use crate::route::geometry::{closest_on_segment, leftness, turned_left};
use crate::route::graph::{Edge, MAX_FAN, PolygonId};

/// The greatest distance between two sites, in metres.
const SITE_SPACING: f32 = 1.0;
/// An edge is divided into no more parts than this, however long it is.
const MAX_SITE_INTERVALS: f32 = 32.0;

impl Search<'_> {
    pub(super) fn expand(&mut self, beam: &Beam) {
        let (graph, polygon, wedge) = (self.surface.graph, beam.polygon, &beam.wedge);
        let (edges, tolerance) = (graph.edges(polygon), graph.slot(polygon).tolerance);
        self.work = self.work.saturating_add(edges.len() as u32);
        let mut has_sites = false;
        for edge in edges {
            match self.allowed_beyond(polygon, edge) {
                Some(next) if self.rate(next) == wedge.rate => {
                    self.pass(beam, edge, next, tolerance)
                }
                next => has_sites |= next.is_some(),
            }
        }
        for (border, turn) in [(&wedge.left, 1), (&wedge.right, -1)] {
            let is_hidden = |edge: &Edge| {
                f32::from(turn) * leftness(border.direction, edge.start - border.entry) > tolerance
            };
            if border.is_vertex && edges.iter().any(is_hidden) {
                self.turn_corner(beam, border.entry, border.direction, turn, polygon);
            }
        }
        if has_sites {
            self.reach_sites(beam, tolerance);
        }
        self.take_links(beam, tolerance);
    }

    #[inline]
    fn allowed_beyond(&self, polygon: PolygonId, edge: &Edge) -> Option<PolygonId> {
        self.surface.graph.beyond(polygon, edge).filter(|&next| self.surface.allows(next))
    }

    /// Sends a beam through one portal.
    #[inline]
    fn pass(&mut self, beam: &Beam, edge: &Edge, next: PolygonId, tolerance: f32) {
        let (wedge, near) = (&beam.wedge, 2.0 * tolerance);
        let depth = edge.depth(wedge.origin);
        let [to_start, to_end] =
            [edge.start, edge.end].map(|end| end.distance_squared(wedge.origin));
        let (nearer, further, furthest) = match to_start < to_end {
            true => (edge.start, edge.end, to_end),
            false => (edge.end, edge.start, to_start),
        };
        if depth.abs() <= near
            && !wedge.has_window()
            && closest_on_segment(edge.start, edge.end, wedge.origin).distance_squared(wedge.origin)
                <= near * near
        {
            // The root is on the portal, and so in the next polygon too.
            let sees = |end: Vec2| end != wedge.origin && wedge.sees(end, tolerance);
            if sees(further) || sees(nearer) {
                self.offer(next, beam.root, *wedge);
            }
            return;
        }
        if depth > 0.25 * tolerance
            && let Some(onward) = wedge.through(edge.start, edge.end, tolerance)
        {
            self.offer(next, beam.root, onward);
        }
        // A portal that is seen edge-on has no window, and the way through it turns at its near end.
        let is_edge_on =
            depth * depth * edge.start.distance_squared(edge.end) <= near * near * furthest;
        if is_edge_on {
            let forwards = -turned_left(edge.normal);
            let (direction, turn) = if to_start < to_end { (forwards, -1) } else { (-forwards, 1) };
            // If the near end casts no shadow, the far end may, and no window has it for a border.
            _ = [nearer, further].into_iter().any(|end| {
                wedge.sees(end, tolerance) && self.turn_corner(beam, end, direction, turn, next)
            });
        }
    }

    /// Lights the shadow in `polygon` behind a vertex, on one side of a ray that passes it. It says
    /// whether the vertex can cast one.
    fn turn_corner(
        &mut self,
        beam: &Beam,
        point: Vec2,
        ray: Vec2,
        turn: i8,
        polygon: PolygonId,
    ) -> bool {
        let rate = beam.wedge.rate;
        if self.is_in_open_ground(polygon, point, rate) {
            return false;
        }
        let mut shadow = Wedge::whole(point, beam.wedge.straight_cost(point), rate);
        if turn > 0 { &mut shadow.right } else { &mut shadow.left }.direction = ray;
        self.offer_root(Root { point, polygon, parent: beam.root, link: NONE, turn }, shadow);
        true
    }

    /// Whether ground of one cost lies all round a vertex of `first`, so that it casts no shadow.
    fn is_in_open_ground(&self, first: PolygonId, vertex: Vec2, rate: f32) -> bool {
        let mut polygon = first;
        for _ in 0..MAX_FAN {
            let edge = self.surface.graph.edges(polygon).iter().find(|edge| edge.start == vertex);
            match edge.and_then(|edge| self.allowed_beyond(polygon, edge)) {
                Some(next) if next == first => return true,
                Some(next) if self.rate(next) == rate => polygon = next,
                _ => break,
            }
        }
        false
    }

    fn reach_sites(&mut self, beam: &Beam, tolerance: f32) {
        let (number, wedge) = (self.surface.graph.number(beam.polygon), &beam.wedge);
        if self.memory.visits[number].sites[0] == NONE {
            self.memory.visits[number].sites = self.add_sites(beam.polygon, wedge.rate);
        }
        let [first, end] = self.memory.visits[number].sites;
        self.work = self.work.saturating_add((end - first) / 2);
        for index in first..end {
            let site = &mut self.memory.sites[index as usize];
            let (point, cost) = (site.point, wedge.straight_cost(site.point));
            if cost < site.cost && wedge.sees(point, tolerance) {
                (site.cost, site.parent, site.is_waiting) = (cost, beam.root, true);
                self.queue(self.estimate(&Wedge::whole(point, cost, 1.0)), index | SITE);
            }
        }
    }

    /// Places a polygon's sites, and gives their range.
    fn add_sites(&mut self, polygon: PolygonId, rate: f32) -> [u32; 2] {
        let first = self.memory.sites.len() as u32;
        for edge in self.surface.graph.edges(polygon) {
            let beyond = self.allowed_beyond(polygon, edge);
            let Some(beyond) = beyond.filter(|&next| self.rate(next) != rate) else { continue };
            let intervals =
                clamp(ceil(edge.start.distance(edge.end) / SITE_SPACING), 1.0, MAX_SITE_INTERVALS);
            let between = (0..intervals as u32)
                .map(|at| edge.start + (edge.end - edge.start) * (at as f32 / intervals));
            let site = |point| Site {
                point,
                beyond,
                cost: f32::INFINITY,
                parent: NONE,
                is_waiting: false,
            };
            self.memory.sites.extend(between.chain([edge.end]).map(site));
        }
        [first, self.memory.sites.len() as u32]
    }

    pub(super) fn cross_at_site(&mut self, index: u32) {
        let site = &mut self.memory.sites[index as usize];
        if std::mem::take(&mut site.is_waiting) {
            let root = Root {
                point: site.point,
                polygon: site.beyond,
                parent: site.parent,
                link: NONE,
                turn: 0,
            };
            let cost = site.cost;
            if self.is_news(root.polygon, root.point, cost) {
                self.offer_root(root, Wedge::whole(root.point, cost, self.rate(root.polygon)));
            }
        }
    }

    /// Whether a way to a point is clearly cheaper than any that its polygon has.
    fn is_news(&mut self, polygon: PolygonId, point: Vec2, cost: f32) -> bool {
        let bound = cost + self.slack(polygon, &Wedge::whole(point, cost, 1.0));
        let mut count = 1;
        let is_news =
            self.beams(polygon).inspect(|_| count += 1).all(|it| it.wedge.cost_to(point) > bound);
        self.work = self.work.saturating_add(count);
        is_news
    }

    #[inline]
    fn take_links(&mut self, beam: &Beam, tolerance: f32) {
        let graph = self.surface.graph;
        for (index, link, near, far) in graph.links.at(beam.polygon, self.is_reversed) {
            let (start, end) = (near.position.xz(), far.position.xz());
            let cost = beam.wedge.straight_cost(start)
                + link.cost * f32::from(self.filter.cost(link.area));
            let is_open = !self.surface.excluded.contains(link.area)
                && self.surface.allows(far.polygon)
                && (self.takes_one_way_links || !link.is_one_way);
            if is_open && beam.wedge.sees(start, tolerance) && self.is_news(far.polygon, end, cost)
            {
                let before = Root {
                    point: start,
                    polygon: near.polygon,
                    parent: beam.root,
                    link: NONE,
                    turn: 0,
                };
                let parent = self.memory.roots.len() as u32;
                self.memory.roots.push(before);
                let after = Root { point: end, polygon: far.polygon, parent, link: index, turn: 0 };
                self.offer_root(after, Wedge::whole(end, cost, self.rate(far.polygon)));
            }
        }
    }
}
