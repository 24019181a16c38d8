//! The items that a ray meets.

use std::iter::FusedIterator;

use dotwork_math::{Vec3, max, min};

use super::best::{self, Measure, Ranks};
use crate::cells::{Cells, TINY};
use crate::grid::SpatialGrid;
use crate::item::{SpatialItem, SpatialLayers};

/// The items that a ray meets, in the order in which it does, each with the distance along the ray.
/// See [`SpatialGrid::along_ray`].
#[derive(Clone, Debug)]
#[must_use = "a search does nothing until it is iterated"]
pub struct AlongRay<'a, P, T> {
    grid: &'a SpatialGrid<P, T>,
    ray: Ray,
    layers: SpatialLayers,
    /// How many hits the last search asked for. If it found fewer, there are no more.
    asked: usize,
    found: Ranks,
    taken: usize,
}

impl<'a, P, T> AlongRay<'a, P, T> {
    #[inline]
    pub(crate) fn new(grid: &'a SpatialGrid<P, T>, origin: Vec3, along: Vec3, length: f32) -> Self {
        // Scaling first lets a direction of any finite length be normalised.
        let direction = (along / along.abs().max_element()).normalize_or_zero();
        let ray = Ray { origin, direction, inverse: direction.recip(), length, radius: 0.0 };
        Self { grid, ray, layers: SpatialLayers::ALL, asked: 0, found: Ranks::new(), taken: 0 }
    }

    /// Sweeps a circle or a sphere of this radius along the ray, so that it can also meet items that
    /// are points. Call it before iterating.
    #[inline]
    pub fn with_radius(mut self, radius: f32) -> Self {
        self.ray.radius = radius;
        self
    }

    /// Meets only the items that are in any of these layers. Call it before iterating.
    #[inline]
    pub fn in_layers(mut self, layers: SpatialLayers) -> Self {
        self.layers = layers;
        self
    }
}

impl<'a, P, T> Iterator for AlongRay<'a, P, T> {
    type Item = (&'a SpatialItem<P, T>, f32);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.taken == self.asked {
            // Most callers want the first hit, or the first that is not the shooter.
            self.asked = max_hits_after(self.asked);
            self.ray.find(&self.grid.cells, self.layers, self.asked, &mut self.found);
        }
        let rank = *self.found.get(self.taken)?;
        self.taken += 1;
        Some((&self.grid.items[rank.slot()], rank.distance()))
    }
}

impl<P, T> FusedIterator for AlongRay<'_, P, T> {}

fn max_hits_after(asked: usize) -> usize {
    match asked {
        0 => 1,
        1 => 4,
        _ => asked.saturating_mul(16),
    }
}

#[derive(Clone, Copy, Debug)]
struct Ray {
    origin: Vec3,
    /// Of length 1, or 0 if none was given.
    direction: Vec3,
    inverse: Vec3,
    length: f32,
    radius: f32,
}

impl Ray {
    fn find(&self, cells: &Cells, layers: SpatialLayers, count: usize, found: &mut Ranks) {
        let is_placed = self.origin.is_finite() && self.direction != Vec3::ZERO;
        if is_placed && self.length >= 0.0 && self.radius >= 0.0 {
            best::find(cells, self, layers, count, found);
        }
    }

    /// Where the ray enters and leaves a box that is grown by a margin, and that margin. Every hit
    /// on an item of the box lies between the two. It is `None` if the numbers are too large to tell.
    #[inline(always)]
    fn passage(&self, low: Vec3, high: Vec3, reach: f32) -> Option<(f32, f32, f32)> {
        let (low, high, reach) = (low - self.origin, high - self.origin, self.radius + reach);
        // The test of an item errs by a small part of its distance.
        let farthest = low.abs().max(high.abs()).max_element();
        let margin = reach + 4e-6 * (reach + farthest) + TINY;
        let (a, b) = ((low - margin) * self.inverse, (high + margin) * self.inverse);
        let (mut enter, mut leave) = (0.0, self.length);
        for axis in 0..3 {
            // A NaN, from a ray that lies in a face of the box, changes neither.
            let is_forward = self.inverse[axis] > 0.0;
            let (near, far) = if is_forward { (a[axis], b[axis]) } else { (b[axis], a[axis]) };
            (enter, leave) = (max(near, enter), min(far, leave));
        }
        (margin * margin < f32::INFINITY).then_some((enter, leave, margin))
    }
}

impl Measure for Ray {
    #[inline(always)]
    fn of_item(&self, position: Vec3, radius: f32) -> Option<f32> {
        let (offset, reach) = (position - self.origin, self.radius + radius);
        let along = offset.dot(self.direction);
        let aside = (offset - along * self.direction).length_squared();
        // This is NaN if the ray passes by, which fails both tests below.
        let half_chord = (reach * reach - aside).sqrt();
        let is_met = along + half_chord >= 0.0 && along - half_chord <= self.length;
        is_met.then(|| max(along - half_chord, 0.0))
    }

    #[inline(always)]
    fn of_box(&self, low: Vec3, high: Vec3, reach: f32) -> Option<f32> {
        let Some((enter, leave, _)) = self.passage(low, high, reach) else { return Some(0.0) };
        (enter <= leave && enter < f32::INFINITY).then_some(enter)
    }

    #[inline(always)]
    fn span(&self, low: Vec3, high: Vec3, reach: f32, limit: f32, axis: usize) -> (f32, f32) {
        match self.passage(low, high, reach) {
            Some((enter, leave, margin)) if enter.is_finite() && leave.is_finite() => {
                let [a, b] = [enter, min(leave, limit)].map(|along| along * self.direction[axis]);
                (self.origin[axis] + (min(a, b) - margin), self.origin[axis] + (max(a, b) + margin))
            }
            _ => (f32::NEG_INFINITY, f32::INFINITY),
        }
    }
}
