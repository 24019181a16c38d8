//! Each polygon's list of beams, in which a beam is kept only where no other is cheaper.

use dotwork_math::{Vec2, Vec3Swizzles};

use super::{Arrival, Beam, NONE, Root, Search, Wedge};
use crate::route::graph::PolygonId;

impl Search<'_> {
    /// Adds a root and its wedge, unless the polygon has a better way to it.
    pub(super) fn offer_root(&mut self, root: Root, wedge: Wedge) {
        if self.offer(root.polygon, self.memory.roots.len() as u32, wedge) {
            self.memory.roots.push(root);
        }
    }

    /// Gives a polygon as much of a beam as its other beams leave, and says whether that is any.
    pub(super) fn offer(&mut self, polygon: PolygonId, root: u32, mut wedge: Wedge) -> bool {
        let graph = self.surface.graph;
        let (number, tolerance) = (graph.number(polygon), graph.slot(polygon).tolerance);
        let (newest, slack) = (self.memory.visits[number].newest_beam, self.slack(polygon, &wedge));
        let mut next = newest;
        while let Some(rival) = self.memory.beams.get(next as usize) {
            self.work = self.work.saturating_add(1);
            if is_covered(&wedge, root, rival, tolerance, slack)
                || rival.root != root && !wedge.trim(&rival.wedge, slack)
            {
                return false;
            }
            next = rival.older;
        }
        let beam = Beam { wedge, root, polygon, older: newest, is_waiting: true, is_merged: false };
        if let Some(goal) = self.goal.as_ref().filter(|goal| goal.place.polygon == polygon) {
            let cost = wedge.cost_to(goal.place.position.xz());
            if self.arrival.is_none_or(|arrival| cost < arrival.cost) {
                self.arrival = Some(Arrival { cost, beam });
            }
        }
        // A vertex in open ground splits a beam. Its halves merge again, or beams would multiply.
        let mut index = newest;
        while let Some(sibling) = self.memory.beams.get_mut(index as usize) {
            if sibling.root == root && sibling.is_waiting && sibling.wedge.absorb(&wedge, tolerance)
            {
                sibling.is_merged = true;
                break;
            }
            index = sibling.older;
        }
        if index == NONE {
            index = self.memory.beams.len() as u32;
            self.memory.beams.push(beam);
            self.memory.visits[number].newest_beam = index;
            if newest == NONE {
                self.memory.visited.push(polygon);
                self.memory.numbers.push(number as u32);
            }
        }
        self.queue(self.estimate(&wedge), index);
        true
    }

    /// What is left of a waiting beam, after those that came to its polygon since.
    pub(super) fn take_beam(&mut self, index: u32) -> Option<Beam> {
        let mut beam = self.memory.beams[index as usize];
        if !std::mem::take(&mut self.memory.beams[index as usize].is_waiting) {
            return None;
        }
        let slack = self.slack(beam.polygon, &beam.wedge);
        let mut next = self.memory.visits[self.surface.graph.number(beam.polygon)].newest_beam;
        let mut is_left = true;
        while next != index {
            self.work = self.work.saturating_add(1);
            let rival = &mut self.memory.beams[next as usize];
            is_left = is_left && (rival.root == beam.root || beam.wedge.trim(&rival.wedge, slack));
            next = rival.older;
            if next == index && !is_left && !beam.is_merged {
                rival.older = beam.older;
            }
        }
        is_left.then_some(beam)
    }
}

/// Whether a wedge only repeats what a beam of the same polygon does, at no lower cost.
#[inline]
fn is_covered(wedge: &Wedge, root: u32, beam: &Beam, tolerance: f32, slack: f32) -> bool {
    let other = &beam.wedge;
    if wedge.has_window() {
        let sees = |entry| other.sees(entry, 0.5 * tolerance);
        return beam.root == root && sees(wedge.left.entry) && sees(wedge.right.entry);
    }
    let is_no_narrower = |own: Vec2, other: Vec2| other == Vec2::ZERO || own.dot(other) > 0.99;
    !other.has_window()
        && other.origin.distance_squared(wedge.origin) <= tolerance * tolerance
        && other.cost <= wedge.cost + slack
        && is_no_narrower(wedge.left.direction, other.left.direction)
        && is_no_narrower(wedge.right.direction, other.right.direction)
}
