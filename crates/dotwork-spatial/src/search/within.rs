//! The items in a region.

use std::iter::FusedIterator;

use super::runs::Region;
use super::scan::Scan;
use crate::grid::SpatialGrid;
use crate::item::{SpatialItem, SpatialLayers};

/// The items that touch a sphere or a box, in the order of their slots. See
/// [`SpatialGrid::within`] and [`SpatialGrid::within_box`].
#[derive(Clone, Debug)]
#[must_use = "a search does nothing until it is iterated"]
pub struct Within<'a, P, T> {
    grid: &'a SpatialGrid<P, T>,
    scan: Scan,
    /// How many slots of the scan's batch have been given out.
    taken: usize,
}

impl<'a, P, T> Within<'a, P, T> {
    #[inline(always)]
    pub(crate) fn new(grid: &'a SpatialGrid<P, T>, region: Region, from: u32) -> Self {
        Self { grid, scan: Scan::new(region, SpatialLayers::ALL, from), taken: 0 }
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
            self.scan.from?;
            self.scan.advance(&self.grid.cells);
            self.taken = 0;
        }
        self.taken += 1;
        Some(&self.grid.items[self.scan.found[self.taken - 1] as usize])
    }
}

impl<P, T> FusedIterator for Within<'_, P, T> {}
