//! All the pairs of items that are close.

use std::iter::FusedIterator;
use std::ops::Range;

use super::runs::Region;
use super::within::Within;
use crate::grid::SpatialGrid;
use crate::item::{Point, SpatialItem, SpatialLayers};

/// Pairs of close items, each once. See [`SpatialGrid::pairs`] and [`SpatialGrid::pairs_of`].
#[derive(Clone, Debug)]
#[must_use = "a search does nothing until it is iterated"]
pub struct Pairs<'a, P, T> {
    grid: &'a SpatialGrid<P, T>,
    /// The slots whose later neighbours are still to be found.
    slots: Range<usize>,
    gap: f32,
    layers: [SpatialLayers; 2],
    current: Option<(&'a SpatialItem<P, T>, Within<'a, P, T>)>,
}

impl<'a, P, T> Pairs<'a, P, T> {
    #[inline(always)]
    pub(crate) fn new(grid: &'a SpatialGrid<P, T>, slots: Range<usize>, gap: f32) -> Self {
        let slots = if gap >= 0.0 { slots } else { 0..0 };
        Self { grid, slots, gap, layers: [SpatialLayers::ALL; 2], current: None }
    }

    /// Finds only the pairs with one item in the layers `first` and the other in `second`, and
    /// gives them that way round. Call it before iterating.
    #[inline(always)]
    pub fn between(self, first: SpatialLayers, second: SpatialLayers) -> Self {
        Self { layers: [first, second], ..self }
    }
}

impl<'a, P: Point, T> Iterator for Pairs<'a, P, T> {
    type Item = (&'a SpatialItem<P, T>, &'a SpatialItem<P, T>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let [first, second] = self.layers;
        loop {
            if let Some((item, later)) = &mut self.current
                && let Some(other) = later.next()
            {
                let is_in_order = item.layers.intersects(first) && other.layers.intersects(second);
                return Some(if is_in_order { (item, other) } else { (other, item) });
            }
            let slot = self.slots.next()?;
            let item = &self.grid.items[slot];
            let partners = |own, others| match item.layers.intersects(own) {
                true => others,
                false => SpatialLayers::NONE,
            };
            let partners = partners(first, second) | partners(second, first);
            if partners != SpatialLayers::NONE {
                let region = Region::sphere(item.position.to_vec3(), self.gap + item.radius);
                let later = Within::new(self.grid, region, slot as u32 + 1).in_layers(partners);
                self.current = Some((item, later));
            }
        }
    }
}

impl<P: Point, T> FusedIterator for Pairs<'_, P, T> {}
