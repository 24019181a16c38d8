//! The items in a region.

use std::iter::FusedIterator;
use std::{hint, mem};

use super::runs::Region;
use super::scan::Scan;
use crate::cells::Cells;
use crate::grid::SpatialGrid;
use crate::item::{SpatialItem, SpatialLayers};

/// The items that touch a sphere or a box, in the order of their slots. See
/// [`SpatialGrid::within`] and [`SpatialGrid::within_box`].
#[derive(Clone, Debug)]
#[must_use = "a search does nothing until it is iterated"]
pub struct Within<'a, P, T> {
    cells: &'a Cells,
    items: &'a [SpatialItem<P, T>],
    scan: Scan,
    /// How many slots of the scan's batch have been given out.
    taken: usize,
}

impl<'a, P, T> Within<'a, P, T> {
    #[inline(always)]
    pub(crate) fn new(grid: &'a SpatialGrid<P, T>, region: Region, from: u32) -> Self {
        let scan = Scan::new(region, SpatialLayers::ALL, from);
        Self { cells: &grid.cells, items: &grid.items, scan, taken: 0 }
    }

    /// Finds only the items that are in any of these layers. Call it before iterating.
    #[inline(always)]
    pub fn in_layers(mut self, layers: SpatialLayers) -> Self {
        self.scan.layers = layers;
        self
    }
}

impl<'a, P, T> Iterator for Within<'a, P, T> {
    type Item = &'a SpatialItem<P, T>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        while self.taken == self.scan.len {
            // Without this hint, the caller's loop keeps its sums in memory for the sake of the call.
            hint::cold_path();
            self.scan.from?;
            (self.scan.len, self.taken) = (0, 0);
            self.scan.extend(self.cells);
        }
        self.taken += 1;
        Some(&self.items[self.scan.found[self.taken - 1] as usize])
    }

    #[inline(always)]
    fn fold<B, F: FnMut(B, Self::Item) -> B>(mut self, mut total: B, mut add: F) -> B {
        let items = self.items;
        loop {
            for &slot in &self.scan.found[mem::take(&mut self.taken)..self.scan.len] {
                total = add(total, &items[slot as usize]);
            }
            if self.scan.from.is_none() {
                return total;
            }
            self.scan.len = 0;
            self.scan.extend(self.cells);
        }
    }
}

impl<P, T> FusedIterator for Within<'_, P, T> {}
