//! Which parts of a graph can be reached from which, without a search.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Graph, PolygonId};
use crate::route::NavAreas;

/// How many sets of excluded areas a graph keeps the islands of.
const KEPT: usize = 16;

/// A union-find structure.
pub struct DisjointSets(Vec<u32>);

impl DisjointSets {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    /// The lowest member of the set.
    fn lowest(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            self.0[member as usize] = self.0[self.0[member as usize] as usize];
            member = self.0[member as usize];
        }
        member
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.lowest(a), self.lowest(b));
        self.0[a.max(b) as usize] = a.min(b);
    }

    /// For each member, the number of its set. Sets are numbered in order of their lowest members.
    pub fn into_numbers(mut self) -> Vec<u32> {
        let mut count = 0;
        for member in 0..self.0.len() {
            // A parent is a lower member, so it holds its number by now.
            let parent = self.0[member] as usize;
            self.0[member] = if parent == member { count } else { self.0[parent] };
            count += u32::from(parent == member);
        }
        self.0
    }
}

/// The sets of regions within which one can walk anywhere, and the one-way links between them.
pub struct Islands {
    of_regions: Vec<u32>,
    /// The two ends of each one-way link, sorted: forwards, and then backwards.
    arcs: [Vec<(u32, u32)>; 2],
}

/// The islands that have been worked out so far, for each set of excluded areas.
#[derive(Default)]
pub struct IslandCache(Mutex<Vec<(NavAreas, Arc<Islands>)>>);

impl Graph {
    pub fn islands(&self, excluded: NavAreas) -> Arc<Islands> {
        let mut known = self.islands.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, islands)) = known.iter().find(|known| known.0 == excluded) {
            return islands.clone();
        }
        let islands = Arc::new(Islands::new(self, excluded));
        known.truncate(KEPT - 1);
        known.insert(0, (excluded, islands.clone()));
        islands
    }

    fn region(&self, polygon: PolygonId) -> u32 {
        self.slot(polygon).first_region + self.polygon(polygon).region
    }
}

impl Islands {
    /// A region whose area is excluded becomes an island of its own, which nothing leads to.
    fn new(graph: &Graph, excluded: NavAreas) -> Self {
        let areas = graph.slots.iter().flat_map(|slot| &slot.piece.region_areas);
        let is_allowed: Vec<_> = areas.map(|&area| !excluded.contains(area)).collect();
        let are_allowed = |a: u32, b: u32| is_allowed[a as usize] && is_allowed[b as usize];
        let mut sets = DisjointSets::new(is_allowed.len());
        for (index, slot) in (0..).zip(&graph.slots) {
            for &[own, neighbour, other] in &slot.edges.contacts {
                let beyond =
                    &graph.slots[graph.layout.neighbours(index)[neighbour as usize] as usize];
                let (a, b) = (slot.first_region + own, beyond.first_region + other);
                if are_allowed(a, b) {
                    sets.join(a, b);
                }
            }
        }
        let mut one_way = Vec::new();
        for link in graph.links.all.iter().filter(|link| !excluded.contains(link.area)) {
            let [a, b] = link.ends.map(|end| graph.region(end.polygon));
            match (are_allowed(a, b), link.is_one_way) {
                (true, true) => one_way.push((a as usize, b as usize)),
                (true, false) => sets.join(a, b),
                (false, _) => {}
            }
        }
        let of_regions = sets.into_numbers();
        let forwards: BTreeSet<_> =
            one_way.iter().map(|&(a, b)| (of_regions[a], of_regions[b])).collect();
        let backwards: BTreeSet<_> = forwards.iter().map(|&(a, b)| (b, a)).collect();
        Self { of_regions, arcs: [forwards, backwards].map(Vec::from_iter) }
    }

    pub fn of(&self, graph: &Graph, polygon: PolygonId) -> u32 {
        self.of_regions[graph.region(polygon) as usize]
    }

    /// The islands that a piece has parts of. Some may be listed twice.
    pub fn of_piece(&self, graph: &Graph, slot: u32) -> &[u32] {
        let slot = &graph.slots[slot as usize];
        &self.of_regions[slot.first_region as usize..][..slot.piece.region_areas.len()]
    }

    /// These islands and all that they lead to, or if `is_reversed`, all that lead to them.
    pub fn reachable(
        &self,
        from: impl IntoIterator<Item = u32>,
        is_reversed: bool,
    ) -> BTreeSet<u32> {
        let arcs = &self.arcs[usize::from(is_reversed)];
        let (mut reached, mut waiting) = (BTreeSet::new(), Vec::from_iter(from));
        while let Some(island) = waiting.pop() {
            if reached.insert(island) {
                let leaving = &arcs[arcs.partition_point(|arc| arc.0 < island)..];
                waiting.extend(leaving.iter().take_while(|arc| arc.0 == island).map(|arc| arc.1));
            }
        }
        reached
    }
}
