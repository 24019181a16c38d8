//! Joining a piece to its neighbours, which divides each side into portals and walls.

use dotwork_math::{Aabb, Vec2, Vec3, max};

use super::cut::{Side, SideKind};
use super::piece::Piece;
use crate::route::geometry::{grown, lifted, turned_left};

/// A side, with its place in its piece.
#[derive(Clone, Copy)]
pub struct Segment {
    pub index: u32,
    pub polygon: u32,
    pub side: Side,
    pub end: Vec2,
}

/// A polygon, as its neighbour names it.
#[derive(Clone, Copy)]
pub struct Beyond {
    /// A place in the list of the piece's neighbours, which starts with the piece itself.
    pub neighbour: u32,
    pub polygon: u32,
}

/// The part of a side that leads into another polygon.
#[derive(Clone, Copy)]
pub struct Portal {
    side: u32,
    /// How far along the side it starts.
    distance: f32,
    start: Vec2,
    end: Vec2,
    pub polygon: u32,
    pub beyond: Beyond,
}

/// The portal from `own` into `other`, if those face each other and overlap. They must be in line.
/// Its ends are ends of the sides, so the portal that leads back has the same ones, to the bit.
pub fn overlap(own: &Segment, other: &Segment, neighbour: u32, tolerance: f32) -> Option<Portal> {
    if own.side.normal.dot(other.side.normal) > -0.5 {
        return None;
    }
    let along = |point: Vec2| -turned_left(own.side.normal).dot(point - own.side.start);
    let start = if along(other.end) > 0.0 { other.end } else { own.side.start };
    let end = if along(other.side.start) < along(own.end) { other.side.start } else { own.end };
    let is_whole = (own.side.start, own.end) == (other.end, other.side.start);
    let (side, polygon, distance) = (own.index, own.polygon, along(start));
    let beyond = Beyond { neighbour, polygon: other.polygon };
    (is_whole || along(end) - distance > tolerance).then_some(Portal {
        side,
        distance,
        start,
        end,
        polygon,
        beyond,
    })
}

/// A part of a side that is all wall, or all one portal.
#[derive(Clone, Copy)]
pub struct Edge {
    /// Seen from inside the polygon, this is its right end.
    pub start: Vec2,
    pub end: Vec2,
    /// It has length 1 and points inwards.
    pub normal: Vec2,
    /// How far `start` is inside the side's line. A neighbour's corner need not be exactly on it.
    offset: f32,
    pub beyond: Option<Beyond>,
}

impl Edge {
    /// How far a point is inside the edge's line.
    #[inline(always)]
    pub fn depth(&self, point: Vec2) -> f32 {
        self.normal.dot(point - self.start) + self.offset
    }
}

/// The edges of a piece's polygons.
pub struct Edges {
    /// Where each polygon's edges start, and then where the last one's end.
    firsts: Vec<u32>,
    edges: Vec<Edge>,
    /// Which regions touch: one of this piece, a place in the list of neighbours, and one of that.
    pub contacts: Vec<[u32; 3]>,
}

impl Edges {
    /// The edges of the first piece, among these neighbours.
    pub fn new(pieces: &[&Piece]) -> Self {
        let piece = pieces[0];
        let mut portals = piece.portals.clone();
        for own in piece.all_segments().filter(|segment| segment.side.kind == SideKind::Open) {
            add_open_portals(&own, pieces, &mut portals);
        }
        portals.sort_by(|a, b| a.side.cmp(&b.side).then(a.distance.total_cmp(&b.distance)));

        let mut joined = Self { firsts: vec![0], edges: Vec::new(), contacts: Vec::new() };
        let mut rest = &portals[..];
        for polygon in 0..piece.polygons.len() as u32 {
            for segment in piece.segments(polygon) {
                let count = rest.iter().take_while(|portal| portal.side == segment.index).count();
                joined.divide(&segment, &rest[..count], piece.tolerance);
                rest = &rest[count..];
            }
            joined.firsts.push(joined.edges.len() as u32);
        }
        let region = |neighbour: u32, polygon: u32| {
            pieces[neighbour as usize].polygons[polygon as usize].region
        };
        for Portal { polygon, beyond, .. } in portals {
            let (own, other) = (region(0, polygon), region(beyond.neighbour, beyond.polygon));
            if (0, own) != (beyond.neighbour, other) {
                joined.contacts.push([own, beyond.neighbour, other]);
            }
        }
        joined.contacts.sort_unstable();
        joined.contacts.dedup();
        joined
    }

    #[inline]
    pub fn of(&self, polygon: u32) -> &[Edge] {
        let [first, end] = [0, 1].map(|next| self.firsts[polygon as usize + next] as usize);
        &self.edges[first..end]
    }

    /// Adds a side's portals, which are in order, and walls in the gaps between them.
    fn divide(&mut self, segment: &Segment, portals: &[Portal], tolerance: f32) {
        let Side { start: corner, normal, .. } = segment.side;
        let gap = |from: Vec2, to: Vec2| -turned_left(normal).dot(to - from);
        let mut start = corner;
        let mut add = |start: &mut Vec2, end: Vec2, beyond| {
            let offset = normal.dot(*start - corner);
            self.edges.push(Edge { start: *start, end, normal, offset, beyond });
            *start = end;
        };
        for portal in portals {
            // Where pieces overlap, so can portals. The first one wins.
            if gap(start, portal.end) > 0.0 {
                if gap(start, portal.start) > tolerance {
                    add(&mut start, portal.start, None);
                }
                let end =
                    if gap(portal.end, segment.end) > tolerance { portal.end } else { segment.end };
                add(&mut start, end, Some(portal.beyond));
            }
        }
        if start != segment.end {
            add(&mut start, segment.end, None);
        }
    }
}

/// How much the heights of two open edges may differ, for them to be joined.
pub fn height_tolerance(size: crate::AgentSize) -> f32 {
    max(size.step, size.height * 0.5)
}

/// Adds the portals from an open side of the first piece, into any of the pieces.
fn add_open_portals(own: &Segment, pieces: &[&Piece], portals: &mut Vec<Portal>) {
    let piece = pieces[0];
    let step = height_tolerance(piece.mesh.size());
    let ends = [lifted(own.side.start, f32::MIN), lifted(own.end, f32::MAX)];
    let column = grown(Aabb::from_points(ends), Vec3::new(2.0, 0.0, 2.0) * piece.tolerance);
    for (neighbour, other_piece) in (0..).zip(pieces) {
        let tolerance = max(piece.tolerance, other_piece.tolerance);
        other_piece.tree.touching(column, |polygon| {
            let is_open = |other: &Segment| other.side.kind == SideKind::Open;
            for other in other_piece.segments(polygon).filter(is_open) {
                let Some(portal) = overlap(own, &other, neighbour, tolerance) else { continue };
                let middle = (portal.start + portal.end) * 0.5;
                let rise =
                    other_piece.height_at(polygon, middle) - piece.height_at(own.polygon, middle);
                let is_on = |side: Side, point: Vec2| {
                    side.normal.dot(point - side.start).abs() <= tolerance
                };
                let is_on_both = |point| is_on(own.side, point) && is_on(other.side, point);
                let is_itself = (neighbour, polygon) == (0, own.polygon);
                if is_on_both(portal.start)
                    && is_on_both(portal.end)
                    && rise.abs() <= step
                    && !is_itself
                {
                    portals.push(portal);
                }
            }
        });
    }
}
