//! Finding the few items that rank best, by branch and bound.
//!
//! A node is halved along Z, then Y, then X, so that each part is a range of slots. The part that
//! may hold the better items is searched first, and one that cannot beat those found is skipped.

use std::ops::Range;

use dotwork_math::glam::Vec4;
use dotwork_math::{UVec3, Vec3, max, min};
use smallvec::SmallVec;

use crate::cells::{Cells, Node};
use crate::item::SpatialLayers;

/// A part with no more items than this is not halved.
const FEW: u32 = 16;

/// What ranks the items: the lower its distance, the better an item is.
pub(super) trait Measure {
    /// The distance of an item, or `None` if it is ruled out. A larger radius never makes it worse.
    fn of_item(&self, position: Vec3, radius: f32) -> Option<f32>;

    /// A distance that no item beats whose centre is in the box and whose radius is at most `reach`.
    /// It is `None` only if all such items are ruled out.
    fn of_box(&self, min: Vec3, max: Vec3, reach: f32) -> Option<f32>;

    /// Two coordinates on an axis, between which lie the centres of all such items whose distance is
    /// at most `limit`. Either may be infinite, and neither is NaN.
    fn span(&self, min: Vec3, max: Vec3, reach: f32, limit: f32, axis: usize) -> (f32, f32);
}

/// A distance and a slot, as an integer that sorts by the first and then by the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank(u64);

impl Rank {
    /// Its distance is NaN.
    const WORST: Self = Self(u64::MAX);

    #[inline(always)]
    pub fn new(distance: f32, slot: u32) -> Self {
        let bits = (distance + 0.0).to_bits();
        let ordered = bits ^ ((bits as i32 >> 31) as u32 | 1 << 31);
        Self(u64::from(ordered) << 32 | u64::from(slot))
    }

    #[inline(always)]
    pub fn distance(self) -> f32 {
        let ordered = (self.0 >> 32) as u32;
        f32::from_bits(ordered ^ ((!ordered as i32 >> 31) as u32 | 1 << 31))
    }

    #[inline(always)]
    pub fn slot(self) -> usize {
        self.0 as u32 as usize
    }
}

pub(super) type Ranks = SmallVec<[Rank; 32]>;

/// Replaces `found` with the best `count` items in these layers, best first.
pub(super) fn find(
    cells: &Cells,
    measure: &impl Measure,
    layers: SpatialLayers,
    count: usize,
    found: &mut Ranks,
) {
    found.clear();
    if count > 0 {
        Search { cells, measure, layers, count, found, cutoff: Rank::WORST }.node(&cells.root);
    }
    found.sort_unstable();
    found.truncate(count);
}

struct Search<'a, M> {
    cells: &'a Cells,
    measure: &'a M,
    layers: SpatialLayers,
    count: usize,
    found: &'a mut Ranks,
    /// At least `count` items are as good as this.
    cutoff: Rank,
}

/// Consecutive cells of a node, with a box around the centres of their items.
#[derive(Clone, Copy)]
struct Part {
    first: UVec3,
    last: UVec3,
    min: Vec3,
    max: Vec3,
}

impl Part {
    fn cells(&self, node: &Node) -> Range<u32> {
        node.lattice.number(self.first)..node.lattice.number(self.last) + 1
    }

    #[inline(always)]
    fn keep_up_to(&mut self, node: &Node, axis: usize, last: u32) {
        self.last[axis] = last;
        self.max[axis] = min(node.lattice.border_after(axis, last).0, self.max[axis]);
    }

    #[inline(always)]
    fn keep_from(&mut self, node: &Node, axis: usize, first: u32) {
        self.first[axis] = first;
        self.min[axis] = max(node.lattice.border_after(axis, first - 1).1, self.min[axis]);
    }
}

impl<M: Measure> Search<'_, M> {
    fn node(&mut self, node: &Node) {
        for node in node.by_size().filter(|node| !node.slots.is_empty()) {
            let (min, max) = (node.lattice.min(), node.lattice.max());
            let whole = Part { first: UVec3::ZERO, last: node.lattice.counts - 1, min, max };
            if whole.first == whole.last {
                self.undivided(&whole, node.slots.clone());
            } else if self.bound(&whole, node.reach, &node.slots) < self.cutoff {
                self.part(node, whole, 3);
            }
        }
    }

    /// The best rank that an item in these slots can have.
    #[inline(always)]
    fn bound(&self, part: &Part, reach: f32, slots: &Range<u32>) -> Rank {
        if slots.is_empty() || !self.cells.layers.may_have(slots, self.layers) {
            return Rank::WORST;
        }
        let distance = match part.min == part.max {
            true => self.measure.of_item(part.min, reach),
            false => self.measure.of_box(part.min, part.max, reach),
        };
        distance.map_or(Rank::WORST, |distance| Rank::new(distance, slots.start))
    }

    /// Searches a part that has been trimmed along the axes from `trimmed` up.
    fn part(&mut self, node: &Node, mut part: Part, mut trimmed: usize) {
        let (axis, slots) = loop {
            let cells = part.cells(node);
            let slots = node.slots_of(&cells);
            let axis = (0..3).rev().find(|&axis| part.first[axis] < part.last[axis]);
            match axis.filter(|_| slots.end - slots.start > FEW) {
                Some(axis) if axis == trimmed => break (axis, slots),
                Some(axis) => {
                    self.trim(node, &mut part, axis);
                    trimmed = axis;
                }
                None => match node.children_of(&cells) {
                    [child] => return self.node(child),
                    _ => return self.items(slots),
                },
            }
        };
        let (middle, mut low, mut high) = (part.first[axis].midpoint(part.last[axis]), part, part);
        low.keep_up_to(node, axis, middle);
        high.keep_from(node, axis, middle + 1);
        let border = node.starts[node.lattice.number(high.first) as usize];
        let low = (self.bound(&low, node.reach, &(slots.start..border)), &low);
        let high = (self.bound(&high, node.reach, &(border..slots.end)), &high);
        for (bound, half) in if low.0 <= high.0 { [low, high] } else { [high, low] } {
            if bound < self.cutoff {
                self.part(node, *half, trimmed);
            }
        }
    }

    /// Drops the cells at both ends of an axis that cannot matter, which saves halving down to them.
    #[inline(always)]
    fn trim(&self, node: &Node, part: &mut Part, axis: usize) {
        let limit = min(self.cutoff.distance(), f32::INFINITY);
        let (low, high) = self.measure.span(part.min, part.max, node.reach, limit, axis);
        let [first, last] =
            [low, max(high, low)].map(|at| node.lattice.cell(Vec4::splat(at))[axis]);
        if first > 0 {
            part.keep_from(node, axis, first);
        }
        if last < part.last[axis] {
            part.keep_up_to(node, axis, last);
        }
    }

    /// Searches a node of one cell, which may be a great many items at one point, largest first.
    fn undivided(&mut self, whole: &Part, slots: Range<u32>) {
        if self.bound(whole, self.cells.radius(slots.start), &slots) >= self.cutoff {
        } else if slots.end - slots.start <= FEW {
            self.items(slots);
        } else {
            let middle = slots.start.midpoint(slots.end);
            self.undivided(whole, slots.start..middle);
            self.undivided(whole, middle..slots.end);
        }
    }

    fn items(&mut self, slots: Range<u32>) {
        let (cells, before) = (self.cells, self.found.len());
        for slot in slots.filter(|&slot| cells.layers.is_in(slot, self.layers)) {
            if let Some(distance) = self.measure.of_item(cells.position(slot), cells.radius(slot))
                && Rank::new(distance, slot) < self.cutoff
            {
                self.found.push(Rank::new(distance, slot));
            }
        }
        // Waiting for an eighth more than is needed keeps the work linear when `count` is large.
        let len = self.found.len();
        if len > before && len >= self.count.saturating_add(self.count / 8) {
            self.cutoff = *self.found.select_nth_unstable(self.count - 1).1;
            self.found.truncate(self.count);
        }
    }
}
