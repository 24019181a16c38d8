//! Going in a straight line over the surface, from polygon to polygon.

use dotwork_math::{Vec2, Vec3Swizzles, clamp, max};

use super::{NavGraph, NavPoint};
use crate::route::check::is_in_range;
use crate::route::geometry::{closest_on_segment, leftness, lifted};
use crate::route::graph::{Edge, MAX_FAN, PolygonId};

/// How many walls one move may slide along.
const MAX_SLIDES: usize = 4;

/// Where a [ray](NavGraph::ray) met a wall.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavHit {
    /// The last point that it reached.
    pub point: NavPoint,
    /// The wall's normal, which points into the surface. It is zero if the ray started off it.
    pub normal: Vec2,
    /// How far it went.
    pub distance: f32,
}

/// Where a straight walk ended, and the wall that ended it.
pub(in crate::route) struct Stop<'a> {
    pub polygon: PolygonId,
    pub point: Vec2,
    pub wall: Option<&'a Edge>,
}

impl<'a> NavGraph<'a> {
    /// Moves a point over the surface, and slides it along any wall in its way. The result has the
    /// height of the ground. A move that is not a number goes nowhere.
    ///
    /// It gives `None` if the point cannot be [located](Self::locate).
    #[inline(always)]
    pub fn move_along(self, from: NavPoint, by: Vec2) -> Option<NavPoint> {
        if let Some(slot) = self.graph.slots.get(from.slot as usize)
            && slot.stamp == from.stamp()
            && let Some(polygon) = slot.polygons.get(from.polygon as usize)
            && let to = from.position.xz() + by
            && polygon.surely_holds(to, 0.0)
        {
            let height = match polygon.level.is_nan() {
                true => slot.piece.mesh.polygon(polygon.source).height_at(to),
                false => polygon.level,
            };
            return Some(NavPoint { position: lifted(to, height), ..from });
        }
        self.move_across(from, by)
    }

    #[inline(never)]
    fn move_across(self, from: NavPoint, by: Vec2) -> Option<NavPoint> {
        let start = self.place(from)?;
        let (mut polygon, mut point) = (start.polygon, start.position.xz());
        let mut to = point + by;
        if !is_in_range(to.extend(0.0)) {
            return Some(self.point(start));
        }
        for _ in 0..MAX_SLIDES {
            let stop = self.walk(polygon, point, to);
            (polygon, point) = (stop.polygon, stop.point);
            let Some(wall) = stop.wall else { break };
            to -= wall.normal * wall.depth(to);
            // In a corner, the second wall would send it back the way it came.
            if (to - point).dot(by) <= 0.0 {
                break;
            }
        }
        // Beyond a sharp corner, a point can be far from a polygon and yet close to each side's line.
        let slot = self.graph.slot(polygon);
        let closest = slot.piece.closest(polygon.index, point);
        let is_near = closest.distance_squared(point) <= 4.0 * slot.tolerance * slot.tolerance;
        Some(self.point(self.graph.place(polygon, if is_near { point } else { closest })))
    }

    /// The first wall on the straight way over the surface from a point to `to`, or `None` if the
    /// way is clear. It stays on the floor that it starts on. Grazing a wall or a corner is no hit.
    ///
    /// If the point cannot be [located](Self::locate), or `to` is not a number, it hits at once.
    pub fn ray(self, from: NavPoint, to: Vec2) -> Option<NavHit> {
        let Some(start) = self.place(from).filter(|_| is_in_range(to.extend(0.0))) else {
            return Some(NavHit { point: from, normal: Vec2::ZERO, distance: 0.0 });
        };
        let stop = self.walk(start.polygon, start.position.xz(), to);
        let normal = stop.wall?.normal;
        let point = self.point(self.graph.place(stop.polygon, stop.point));
        Some(NavHit { point, normal, distance: stop.point.distance(start.position.xz()) })
    }

    /// Goes straight from a point of a polygon towards `to`.
    pub(in crate::route) fn walk(self, mut polygon: PolygonId, from: Vec2, to: Vec2) -> Stop<'a> {
        let direction = (to - from).normalize_or_zero();
        let mut entry = from;
        // A straight line enters no polygon twice. The bound only guards against rounding.
        for _ in 0..=self.graph.polygon_count {
            let tolerance = self.graph.slot(polygon).tolerance;
            // Of the edges that `to` is beyond, the line leaves by the one that it misses by least.
            let (mut least, mut exit) = (f32::INFINITY, None);
            for edge in self.graph.edges(polygon).iter().filter(|it| it.depth(to) < -tolerance) {
                let [right, left] =
                    [edge.start, edge.end].map(|end| leftness(direction, end - from));
                // Rounding may have left the entry just outside the edge, which the line then misses.
                let (point, miss) = if edge.depth(entry) <= 0.0 || left <= right {
                    let point = closest_on_segment(edge.start, edge.end, entry);
                    (point, leftness(direction, point - entry).abs())
                } else {
                    let fraction = clamp(right / (right - left), 0.0, 1.0);
                    (edge.start + (edge.end - edge.start) * fraction, max(max(right, -left), 0.0))
                };
                let miss = max(miss, max(direction.dot(entry - point), direction.dot(point - to)));
                // A line through the corner between a wall and a portal takes the portal.
                let next = self.through(polygon, edge);
                let miss = miss + if next.is_some() { 0.0 } else { 3.0 * tolerance };
                if miss < least {
                    (least, exit) = (miss, Some((edge, next, point)));
                }
            }
            let Some((edge, mut next, point)) = exit else {
                return Stop { polygon, point: to, wall: None };
            };
            entry = point;
            for (corner, is_start) in [(edge.start, true), (edge.end, false)] {
                let is_on_line = leftness(direction, corner - from).abs() <= 3.0 * tolerance
                    && direction.dot(corner - point) >= -3.0 * tolerance
                    && direction.dot(to - corner) > 0.0;
                if next.is_none() && is_on_line {
                    next = self.round_corner(polygon, corner, is_start, to);
                    entry = if next.is_some() { corner } else { point };
                }
            }
            let Some(next) = next else { return Stop { polygon, point, wall: Some(edge) } };
            polygon = next;
        }
        Stop { polygon, point: entry, wall: self.graph.edges(polygon).first() }
    }

    /// Of the polygons that meet at the start or the end of a wall, the one that lies towards `to`.
    /// A line through that corner may go on in one that does not border on `polygon`.
    #[cold]
    fn round_corner(
        self,
        mut polygon: PolygonId,
        corner: Vec2,
        is_start: bool,
        to: Vec2,
    ) -> Option<PolygonId> {
        for turns in 0..MAX_FAN {
            let (edges, tolerance) =
                (self.graph.edges(polygon), self.graph.slot(polygon).tolerance);
            let distance = |&at: &usize| edges[at].start.distance_squared(corner).to_bits();
            let at = (0..edges.len()).min_by_key(distance)?;
            let (leaving, arriving) = (&edges[at], &edges[(at + edges.len() - 1) % edges.len()]);
            // The line may have missed the corner by three tolerances, and may miss the next polygon
            // by as much.
            let slack = if turns == 0 { tolerance } else { 3.0 * tolerance };
            if leaving.depth(to) >= -slack && arriving.depth(to) >= -slack {
                return Some(polygon);
            }
            polygon = self.through(polygon, if is_start { arriving } else { leaving })?;
        }
        None
    }
}
