//! Cutting obstacles out of a mesh's polygons.
//!
//! A polygon is split along each line of an obstacle's outline in turn. The part outside the line
//! is kept, and the rest goes on to the next line. So all fragments are convex.

use dotwork_math::{Aabb, Vec2, Vec3Swizzles};

use crate::route::geometry::{lifted, turned_left};
use crate::route::obstacle::{HalfPlane, Solid};
use crate::{AgentSize, NavEdge, NavPolygon};

/// A side of a convex polygon. It ends where the next one starts.
#[derive(Clone, Copy)]
pub struct Side {
    pub start: Vec2,
    /// It has length 1 and points inwards. A side that is cut keeps it, since the normal of a short
    /// side could not be worked out well from its ends.
    pub normal: Vec2,
    pub kind: SideKind,
}

/// What a side may be joined to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SideKind {
    Wall,
    /// Any open side that it meets.
    Open,
    /// The sides of this kind: parts of the edge between these two polygons of the mesh.
    Shared(u32, u32),
    /// The sides of this kind: parts of the cut with this number.
    Cut(u32),
}

/// Each side, with the point at which it ends.
pub fn with_ends(sides: &[Side]) -> impl Iterator<Item = (&Side, Vec2)> {
    sides.iter().zip(sides[1..].iter().chain(&sides[..1]).map(|next| next.start))
}

/// A convex part of one of the mesh's polygons.
pub struct Fragment {
    pub sides: Vec<Side>,
    pub bounds: Aabb,
}

impl Fragment {
    fn new(sides: Vec<Side>, (low, high): (f32, f32)) -> Self {
        let mut bounds = Aabb::from_points(sides.iter().map(|side| lifted(side.start, low)));
        bounds.max.y = high;
        Self { sides, bounds }
    }
}

/// An obstacle, as it affects one size of agent.
struct Hole {
    bounds: Aabb,
    outline: Vec<HalfPlane>,
    has_cut: bool,
}

/// Cuts some obstacles out of the polygons of one mesh.
pub struct Cutter {
    holes: Vec<Hole>,
    tolerance: f32,
    cuts: u32,
}

impl Cutter {
    pub fn new<'a>(
        solids: impl Iterator<Item = &'a Solid>,
        size: AgentSize,
        tolerance: f32,
    ) -> Self {
        let hole = |solid: &Solid| {
            let (bounds, outline) = (solid.blocked_bounds(size), solid.outline(size.radius));
            Hole { bounds, outline, has_cut: false }
        };
        Self { holes: solids.map(hole).collect(), tolerance, cuts: 0 }
    }

    /// For each obstacle, whether it has removed anything so far.
    pub fn outcomes(&self) -> impl Iterator<Item = bool> {
        self.holes.iter().map(|hole| hole.has_cut)
    }

    /// What is left of the polygon with this index.
    pub fn fragments(&mut self, index: u32, polygon: NavPolygon) -> Vec<Fragment> {
        let sides = polygon.edges().map(|(start, end, beyond)| Side {
            start: start.xz(),
            normal: turned_left((end - start).xz().normalize_or(Vec2::X)),
            kind: match beyond {
                NavEdge::Wall => SideKind::Wall,
                NavEdge::Open => SideKind::Open,
                NavEdge::Polygon(other) => SideKind::Shared(index.min(other), index.max(other)),
            },
        });
        let heights = polygon.height_range();
        let mut fragments = vec![Fragment::new(sides.collect(), heights)];
        let (whole, mut remains) = (fragments[0].bounds, Vec::new());
        for hole in self.holes.iter_mut().filter(|hole| hole.bounds.intersects(whole)) {
            fragments.retain(|fragment| {
                let Some(lines) = hole.lines_across(fragment, polygon, self.tolerance) else {
                    return true;
                };
                let mut rest = fragment.sides.clone();
                for line in lines {
                    self.cuts += 1;
                    let kind = SideKind::Cut(self.cuts);
                    let outside = clip(&rest, flipped(line), kind, self.tolerance);
                    remains.extend(outside.map(|sides| Fragment::new(sides, heights)));
                    let Some(inside) = clip(&rest, line, kind, self.tolerance) else { break };
                    rest = inside;
                }
                hole.has_cut = true;
                false
            });
            fragments.append(&mut remains);
        }
        fragments
    }
}

impl Hole {
    /// The lines of the outline that cross the fragment, or `None` if the hole misses it.
    fn lines_across(
        &self,
        fragment: &Fragment,
        ground: NavPolygon,
        tolerance: f32,
    ) -> Option<Vec<HalfPlane>> {
        if !self.bounds.intersects(fragment.bounds) {
            return None;
        }
        // These cuts are numbered down from the top, to tell them from the fragment's own.
        let lines = || self.outline.iter().zip((0..=u32::MAX).rev().map(SideKind::Cut));
        let mut overlap = fragment.sides.clone();
        for (&line, kind) in lines() {
            overlap = clip(&overlap, line, kind, tolerance)?;
        }
        let corners = || overlap.iter().map(|side| side.start);
        let middle = corners().sum::<Vec2>() / overlap.len() as f32;
        let heights = || corners().chain([middle]).map(|point| ground.height_at(point));
        let is_in_the_way = heights().any(|height| height > self.bounds.min.y)
            && heights().any(|height| height < self.bounds.max.y);
        let crossing = lines().filter(|&(_, kind)| overlap.iter().any(|side| side.kind == kind));
        is_in_the_way.then(|| crossing.map(|(&line, _)| line).collect())
    }
}

fn flipped(line: HalfPlane) -> HalfPlane {
    HalfPlane { normal: -line.normal, reach: -line.reach, ..line }
}

/// The part of a polygon within a half-plane, whose new side has this kind. Corners within
/// `tolerance` of the line count as on it, so no part is thinner than that.
fn clip(sides: &[Side], keep: HalfPlane, kind: SideKind, tolerance: f32) -> Option<Vec<Side>> {
    let excess = |point: Vec2| {
        let excess = keep.normal.dot(point - keep.origin) - keep.reach;
        if excess.abs() <= tolerance { 0.0 } else { excess }
    };
    if sides.iter().all(|side| excess(side.start) >= 0.0) {
        return None;
    }
    let mut kept = Vec::with_capacity(sides.len() + 1);
    let on_line = |start| Side { start, normal: -keep.normal, kind };
    for (side, end) in with_ends(sides) {
        let (from, to) = (excess(side.start), excess(end));
        // Both polygons beside an edge must get the same bits, so the ends are put in one order.
        let crossing = || match side.start.to_array() < end.to_array() {
            true => side.start + (end - side.start) * (from / (from - to)),
            false => end + (side.start - end) * (to / (to - from)),
        };
        if from == 0.0 && to > 0.0 {
            kept.push(on_line(side.start));
        } else if from <= 0.0 {
            kept.push(*side);
            kept.extend((to > 0.0).then(|| on_line(crossing())));
        } else if to < 0.0 {
            kept.push(Side { start: crossing(), ..*side });
        }
    }
    (kept.len() >= 3).then_some(kept)
}
