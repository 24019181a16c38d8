//! The contents of an index, and the searches that they offer.

use std::iter;
use std::ops::Range;
use std::sync::OnceLock;

use dotwork_describe::Entity;
use dotwork_jobs::profile;

use crate::cells::{BLOCK, Ball, Cells, LANES, Pack, Sorter, Threads};
use crate::item::{Point, SpatialItem, SpatialLayers};
use crate::search::{AlongRay, Nearest, Pairs, Region, Within};

/// The contents of a [`SpatialIndex`](crate::SpatialIndex), which is what a job receives.
///
/// The items are sorted so that neighbours lie close in memory, and an item's place in that order is
/// its *slot*. The order follows from the items of the last rebuild alone. A search finds nothing if
/// it is given a NaN, a negative radius or a point that is not finite.
#[derive(Clone, Debug)]
pub struct SpatialGrid<P, T = Entity> {
    pub(crate) cells: Cells,
    pub(crate) items: Vec<SpatialItem<P, T>>,
    sorter: Sorter,
    /// The slot of each item that was given. Few users need it, so the first of them fills it. Each
    /// rebuild does from then on.
    slots: OnceLock<Vec<u32>>,
    given: usize,
}

impl<P: Point, T> SpatialGrid<P, T> {
    /// The items that touch a circle or a sphere, in the order of their slots. An item at `center`
    /// is among them, so an entity that searches around itself finds itself.
    #[inline(always)]
    pub fn within(&self, center: P, radius: f32) -> Within<'_, P, T> {
        Within::new(self, Region::sphere(center.to_vec3(), radius), 0)
    }

    /// The items that touch the box between two corners, in the order of their slots. A corner may
    /// be infinite.
    #[inline(always)]
    pub fn within_box(&self, min: P, max: P) -> Within<'_, P, T> {
        Within::new(self, Region::cuboid(min.to_vec3(), max.to_vec3()), 0)
    }

    /// Up to `count` items, nearest first, each with the distance from `point` to its surface. That
    /// is negative if the point is inside it. Of two that are as near, the lower slot comes first.
    #[inline(always)]
    pub fn nearest(&self, point: P, count: usize) -> Nearest<'_, P, T> {
        Nearest::new(self, point.to_vec3(), count)
    }

    /// The items that a ray meets within `length`, first hit first, each with the distance along the
    /// ray. That is 0 if the ray starts inside it. `direction` may have any length but 0.
    ///
    /// The search goes little further than it is asked to, so `next()` is a quick first hit.
    #[inline]
    pub fn along_ray(&self, origin: P, direction: P, length: f32) -> AlongRay<'_, P, T> {
        AlongRay::new(self, origin.to_vec3(), direction.to_vec3(), length)
    }

    /// Each pair of items whose surfaces are at most `gap` apart, once, in the order of their slots.
    /// With a gap of 0 they are the pairs that touch.
    #[inline(always)]
    pub fn pairs(&self, gap: f32) -> Pairs<'_, P, T> {
        Pairs::new(self, 0..self.items.len(), gap)
    }

    /// Those of the [`pairs`](Self::pairs) that the item in `slot` makes with items in later slots.
    /// A parallel job over `0..len()` finds each pair once with this.
    #[inline(always)]
    pub fn pairs_of(&self, slot: usize, gap: f32) -> Pairs<'_, P, T> {
        Pairs::new(self, slot..slot.saturating_add(1).min(self.items.len()), gap)
    }

    /// Calls `visit` with ranges of slots, in order, which hold every item that touches the box and
    /// some others nearby. It tests no item, which suits a loop that has a test of its own.
    #[inline(always)]
    pub fn for_each_run(&self, min: P, max: P, mut visit: impl FnMut(Range<usize>)) {
        let region = Region::cuboid(min.to_vec3(), max.to_vec3());
        if region.is_valid() {
            _ = region.for_each_run(&self.cells, SpatialLayers::ALL, 0, &mut visit);
        }
    }

    /// All the items, by slot. Searching around each in this order makes the best use of the cache.
    #[inline(always)]
    pub fn items(&self) -> &[SpatialItem<P, T>] {
        &self.items
    }

    /// How many items there are.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether there are no items.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// The slot of the item that the last rebuild was given as number `source`, which for a query is
    /// the entity's `DenseIndex`. It is `None` if that item was left out.
    #[inline(always)]
    pub fn slot_of(&self, source: usize) -> Option<usize> {
        let slots = self.slots.get_or_init(|| self.sorter.slots(self.given, Vec::new()));
        slots.get(source).filter(|&&slot| slot != u32::MAX).map(|&slot| slot as usize)
    }
}

impl<P: Point, T: Copy + Send + Sync> SpatialGrid<P, T> {
    /// Replaces the contents. `balls` has the ball of each item, and an invalid one for each `None`.
    pub(crate) fn fill(
        &mut self,
        threads: Threads<'_>,
        balls: &[Ball],
        given: &[Option<SpatialItem<P, T>>],
    ) {
        let _span = profile::marker("sort a spatial index").count(given.len() as u64);
        let threads = threads.for_items(given.len());
        let old_slots = self.slots.take();
        self.given = given.len();
        self.sorter.sort(threads, balls, &mut self.cells);
        let sources = &self.sorter.sources;
        let item = |source: u32| given[source as usize].expect("an item with a valid ball exists");
        match sources.first() {
            Some(&source) => self.items.resize(sources.len(), item(source)),
            None => self.items.clear(),
        }
        let Cells { packs, layers, .. } = &mut self.cells;
        packs.resize(sources.len().div_ceil(LANES), Pack::EMPTY);
        packs.last_mut().into_iter().for_each(|last| *last = Pack::EMPTY);
        layers.of_slots.resize(sources.len(), 0);

        let blocks = sources.chunks(BLOCK).zip(self.items.chunks_mut(BLOCK));
        let blocks =
            blocks.zip(packs.chunks_mut(BLOCK / LANES).zip(layers.of_slots.chunks_mut(BLOCK)));
        // The first block brings the task of listing the slots, which cannot be divided.
        let blocks = blocks.zip(iter::once(old_slots).chain(iter::repeat_with(|| None)));
        threads.for_each(blocks, |(((sources, items), (packs, layers)), old_slots)| {
            if let Some(memory) = old_slots {
                _ = self.slots.set(self.sorter.slots(given.len(), memory));
            }
            // A short loop lets the CPU wait for many of these scattered reads at once.
            items.iter_mut().zip(sources).for_each(|(slot, &source)| *slot = item(source));
            layers.iter_mut().zip(&*items).for_each(|(layers, item)| *layers = item.layers.0);
            for (Pack([x, y, z, radius]), items) in packs.iter_mut().zip(items.chunks(LANES)) {
                for (lane, item) in (0..LANES).zip(items) {
                    (x[lane], y[lane], z[lane]) = item.position.to_vec3().into();
                    radius[lane] = item.radius;
                }
            }
        });
        layers.sum_up();
    }
}

impl<P, T> Default for SpatialGrid<P, T> {
    fn default() -> Self {
        let (cells, sorter) = Default::default();
        Self { cells, items: Vec::new(), sorter, slots: OnceLock::new(), given: 0 }
    }
}
