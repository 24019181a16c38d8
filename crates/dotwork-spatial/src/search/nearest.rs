//! The items that are nearest to a point.

use std::iter::FusedIterator;

use dotwork_math::{Vec3, max};

use super::best::{self, Measure, Rank, Ranks};
use super::runs::Region;
use super::scan::{BATCH, Scan};
use crate::cells::{CROWDED, Cells};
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
        if count == 0 || count > BATCH / 2 || cells.root.slots.end <= CROWDED {
            return false;
        }
        let mut guess = self.likely_radius(cells, count);
        for _ in 0..2 {
            let is_whole = guess >= self.radius;
            let radius = if is_whole { self.radius } else { guess };
            let mut scan = Scan::new(Region::sphere(self.center, radius), layers, 0);
            scan.advance(cells);
            if scan.from.is_some() {
                return false;
            }
            if is_whole || scan.len >= count {
                self.rank(cells, &scan.found[..scan.len], count, found);
                // The distance of an item that the scan left out can round to a little below
                // `radius`, and more so if the item is large.
                let sure = radius - 1e-6 * (radius + cells.largest_radius);
                if is_whole || found[count - 1].distance() < sure {
                    return true;
                }
            }
            guess *= 1.5;
        }
        false
    }

    /// A radius that holds somewhat more than `count` items, if they are spread evenly here.
    fn likely_radius(&self, cells: &Cells, count: usize) -> f32 {
        let mut node = &cells.root;
        loop {
            let cell = node.lattice.number(node.lattice.cell(self.center.extend(0.0)));
            let [child] = node.children_of(&(cell..cell + 1)) else { break };
            node = child;
        }
        let wanted = 1.4 * count as f32 + 2.5;
        let spacings = match node.lattice.counts.min_element() {
            1 => (wanted / std::f32::consts::PI).sqrt(),
            // This is near the radius of a sphere with that volume, and needs no cube root.
            _ => 0.5 + 0.255 * wanted.sqrt(),
        };
        max(spacings * node.lattice.spacing, 1e-12)
    }

    /// Replaces `found` with the nearest `count` of these slots, nearest first.
    fn rank(&self, cells: &Cells, slots: &[u32], count: usize, found: &mut Ranks) {
        let rank = |&slot: &u32| {
            Rank::new(cells.position(slot).distance(self.center) - cells.radius(slot), slot)
        };
        found.clear();
        if count == 1 {
            return found.extend(slots.iter().map(rank).min());
        }
        found.extend(slots.iter().map(rank));
        found.sort_unstable();
        found.truncate(count);
    }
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
}
