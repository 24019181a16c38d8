//! The items that are nearest to a point.

use std::f32::consts::PI;
use std::iter::FusedIterator;

use dotwork_math::{Vec3, max, min};

use super::best::{self, Measure, Rank, Ranks};
use super::runs::Region;
use super::scan::{BATCH, Scan};
use crate::cells::{Cells, LANES, TINY};
use crate::grid::SpatialGrid;
use crate::item::{SpatialItem, SpatialLayers};

/// The items that are nearest to a point, nearest first, each with the distance to its surface. See
/// [`SpatialGrid::nearest`].
#[derive(Clone, Debug)]
#[must_use = "a search does nothing until it is iterated"]
pub struct Nearest<'a, P, T> {
    grid: &'a SpatialGrid<P, T>,
    around: Around,
    layers: SpatialLayers,
    /// How many items to find, until the search has been made.
    count: Option<usize>,
    found: Ranks,
    taken: usize,
}

impl<'a, P, T> Nearest<'a, P, T> {
    #[inline(always)]
    pub(crate) fn new(grid: &'a SpatialGrid<P, T>, center: Vec3, count: usize) -> Self {
        let (around, layers) = (Around { center, radius: f32::INFINITY }, SpatialLayers::ALL);
        Self { grid, around, layers, count: Some(count), found: Ranks::new(), taken: 0 }
    }

    /// Chooses only among the items that [`SpatialGrid::within`] finds with this radius. Call it
    /// before iterating.
    #[inline(always)]
    pub fn within(mut self, radius: f32) -> Self {
        self.around.radius = radius;
        self
    }

    /// Chooses only among the items that are in any of these layers. Call it before iterating.
    #[inline(always)]
    pub fn in_layers(mut self, layers: SpatialLayers) -> Self {
        self.layers = layers;
        self
    }
}

impl<'a, P, T> Iterator for Nearest<'a, P, T> {
    type Item = (&'a SpatialItem<P, T>, f32);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if let Some(count) = self.count.take() {
            self.around.find(&self.grid.cells, self.layers, count, &mut self.found);
        }
        let rank = *self.found.get(self.taken)?;
        self.taken += 1;
        Some((&self.grid.items[rank.slot()], rank.distance()))
    }
}

impl<P, T> FusedIterator for Nearest<'_, P, T> {}

/// Ranks the items that touch a sphere by their distance from its centre.
#[derive(Clone, Copy, Debug)]
struct Around {
    center: Vec3,
    radius: f32,
}

impl Around {
    fn find(&self, cells: &Cells, layers: SpatialLayers, count: usize, found: &mut Ranks) {
        if Region::sphere(self.center, self.radius).is_valid()
            && !self.find_close_by(cells, layers, count, found)
        {
            best::find(cells, self, layers, count, found);
        }
    }

    /// A short cut for a point among the items: scans a sphere that is likely to hold enough of
    /// them. Returns whether that settled the search.
    fn find_close_by(
        &self,
        cells: &Cells,
        layers: SpatialLayers,
        count: usize,
        found: &mut Ranks,
    ) -> bool {
        if count == 0 || count > BATCH / 2 || cells.root.lattice.cell_count() <= 1 {
            return false;
        }
        let wanted = 1.4 * count as f32 + 2.5;
        let (mut guess, is_flat) = self.likely_radius(cells, wanted);
        for attempt in 0..3 {
            let is_whole = guess >= self.radius;
            let radius = if is_whole { self.radius } else { guess };
            let mut scan = Scan::new(Region::sphere(self.center, radius), layers, 0);
            while scan.from.is_some() && scan.len < BATCH {
                scan.extend(cells);
            }
            if scan.from.is_some() {
                guess = 0.6 * radius;
                continue;
            }
            if is_whole || scan.len >= count {
                self.rank(cells, &scan.found[..scan.len], count, found);
                // The distance of an item that the scan left out can round to a little below
                // `radius`, and more so if the item is large.
                let sure = radius - 1e-6 * (radius + cells.largest_radius);
                if is_whole || found[count - 1].distance() < sure {
                    return true;
                }
            } else if scan.len == 0 && attempt > 0 {
                break;
            }
            guess *= max(growth(1.2 * wanted / (scan.len + 1) as f32, is_flat), 1.2);
        }
        false
    }

    /// A radius that holds about this many items, to judge by the cells at the centre, and whether
    /// the items there lie in a plane.
    fn likely_radius(&self, cells: &Cells, items: f32) -> (f32, bool) {
        let (mut node, center) = (&cells.root, self.center.extend(0.0));
        let (x, number) = loop {
            let cell = node.lattice.cell(center);
            let number = node.lattice.number(cell);
            let [child] = node.children_of(&(number..number + 1)) else { break (cell.x, number) };
            node = child;
        };
        let lattice = &node.lattice;
        let sample = number - x.min(5)..number + (lattice.counts.x - x).min(6);
        let usual = (sample.len() * node.slots.len()) as f32 / lattice.cell_count() as f32;
        let sparseness = (usual + 2.0) / (node.slots_of(&sample).len() + 2) as f32;
        // A smaller difference is likely to be chance.
        let sparseness = if (0.6..2.0).contains(&sparseness) { 1.0 } else { sparseness };
        let is_flat = lattice.counts.min_element() == 1;
        let unit_ball = if is_flat { PI } else { 4.0 / 3.0 * PI };
        (max(growth(items * sparseness / unit_ball, is_flat) * lattice.spacing, 1e-12), is_flat)
    }

    /// Replaces `found` with the nearest `count` of a batch of slots, nearest first.
    fn rank(&self, cells: &Cells, slots: &[u32], count: usize, found: &mut Ranks) {
        let distance = |slot: u32| cells.position(slot).distance(self.center) - cells.radius(slot);
        found.clear();
        if count == 1 {
            return found.extend(slots.iter().map(|&slot| Rank::new(distance(slot), slot)).min());
        }
        let mut distances = [f32::INFINITY; BATCH + LANES];
        distances.iter_mut().zip(slots).for_each(|(entry, &slot)| *entry = distance(slot));
        let distances = &distances[..slots.len().next_multiple_of(LANES)];

        // An item's place is the number of those that are nearer. Counting them has no branch to
        // guess wrongly, so for this few it is quicker than a sort.
        let (mut ties, mut order) = ([0_u8; BATCH + LANES], [0_u8; BATCH + LANES]);
        for (first, own) in (0..).step_by(LANES).zip(distances.as_chunks::<LANES>().0) {
            let mut nearer = [0_u32; LANES];
            for other in &distances[..slots.len()] {
                (0..LANES).for_each(|lane| nearer[lane] += u32::from(*other < own[lane]));
            }
            for (at, nearer) in (first..slots.len()).zip(nearer.map(|count| count as usize)) {
                order[nearer + usize::from(ties[nearer])] = at as u8;
                ties[nearer] += 1;
            }
        }
        let best = order[..count.min(slots.len())].iter().map(|&at| usize::from(at));
        found.extend(best.map(|at| Rank::new(distances[at], slots[at])));
    }
}

/// About how many times larger a radius must be, to hold `factor` times as many items.
fn growth(factor: f32, is_flat: bool) -> f32 {
    let root = factor.sqrt();
    // The power 3/8 stands in for a cube root.
    if is_flat { root } else { (root * root.sqrt()).sqrt() }
}

impl Measure for Around {
    #[inline(always)]
    fn of_item(&self, position: Vec3, radius: f32) -> Option<f32> {
        let (squared, reach) = (position.distance_squared(self.center), self.radius + radius);
        (squared <= reach * reach).then(|| squared.sqrt() - radius)
    }

    #[inline(always)]
    fn of_box(&self, min: Vec3, max: Vec3, reach: f32) -> Option<f32> {
        self.of_item(self.center.max(min).min(max), reach)
    }

    #[inline(always)]
    fn span(&self, _: Vec3, _: Vec3, reach: f32, limit: f32, axis: usize) -> (f32, f32) {
        let limit = min(limit, self.radius);
        let margin = limit + reach + 1e-6 * (limit.abs() + reach) + TINY;
        let margin = if margin * margin < f32::INFINITY { margin } else { f32::INFINITY };
        (self.center[axis] - margin, self.center[axis] + margin)
    }
}
