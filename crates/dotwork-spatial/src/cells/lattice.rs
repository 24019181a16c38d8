//! How a node divides its box into cells.

use dotwork_math::glam::{UVec4, Vec4};
use dotwork_math::{UVec3, Vec3, exp, ln};

/// The width of a row along Y and Z, in units of the spacing of the items, if they spread along
/// one, two or three axes. A search for about a dozen neighbours then touches two rows on each axis.
const ROW_WIDTH: [f64; 3] = [8.0, 4.0, 2.6];
/// How many items a cell holds on average, unless its row is too short to divide.
const ITEMS_PER_CELL: f64 = 1.5;
/// Up to this many steps, rounding cannot take a position beyond the last cell of an axis.
const MAX_STEPS: f64 = (1 << 20) as f64;
/// An axis that is shorter than this is not divided. The square of such a length is hardly an `f32`.
pub(crate) const TINY: f32 = 1e-18;
/// Adding 2²³ to a small number rounds it to an integer, which is left in the low bits of the sum.
const ROUNDER: f32 = 8_388_608.0;

/// A box and its cells. The centres of the first and the last cell of an axis lie on the faces.
///
/// A larger coordinate never has a lower cell, whatever the rounding. So the cells of a box's two
/// corners enclose the cell of every point in it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Lattice {
    min: Vec4,
    max: Vec4,
    /// Lengths are halved before they are scaled, since the whole extent may overflow.
    cells_per_half_unit: Vec4,
    half_cell: Vec3,
    /// How many cells there are along each axis.
    pub counts: UVec3,
    /// The distance between neighbouring items, if they were spread evenly.
    pub spacing: f32,
}

impl Lattice {
    /// The box as one cell.
    pub fn undivided(min: Vec3, max: Vec3) -> Self {
        Self { min: min.extend(0.0), max: max.extend(0.0), counts: UVec3::ONE, ..Self::default() }
    }

    /// Divides the box to suit this many items.
    pub fn fitted(min: Vec3, max: Vec3, items: usize) -> Self {
        let extent = [0, 1, 2].map(|axis| f64::from(max[axis]) - f64::from(min[axis]));
        let extent = extent.map(|length| if length < TINY.into() { 0.0 } else { length });
        let Some((spacing, axes)) = spacing(extent, items) else {
            return Self::undivided(min, max);
        };
        let whole = |steps: f64| (steps + 0.5).min(MAX_STEPS) as u32;
        let [y, z] = [1, 2].map(|axis| whole(extent[axis] / (ROW_WIDTH[axes - 1] * spacing)));
        let per_row = items as f64 / (f64::from(y + 1) * f64::from(z + 1));
        let x = whole((per_row / ITEMS_PER_CELL).min(8.0 * extent[0] / spacing));

        let mut lattice = Self::undivided(min, max);
        for (axis, steps) in [x, y, z].into_iter().enumerate().filter(|&(_, steps)| steps > 0) {
            let half_cell = 0.5 * extent[axis] / f64::from(steps);
            lattice.cells_per_half_unit[axis] = half_cell.recip() as f32;
            lattice.half_cell[axis] = half_cell as f32;
            lattice.counts[axis] = steps + 1;
        }
        Self { spacing: spacing as f32, ..lattice }
    }

    #[inline(always)]
    pub fn min(&self) -> Vec3 {
        self.min.truncate()
    }

    #[inline(always)]
    pub fn max(&self) -> Vec3 {
        self.max.truncate()
    }

    pub fn cell_count(&self) -> u32 {
        self.counts.element_product()
    }

    /// The squared distance to another box. It rounds as the test of an item does, so it never
    /// exceeds that of an item.
    #[inline(always)]
    pub fn squared_gap(&self, min: Vec4, max: Vec4) -> f32 {
        (self.min - max).max(min - self.max).max(Vec4::ZERO).truncate().length_squared()
    }

    /// The cell that is nearest to a point, which must not be NaN. Its fourth part is ignored.
    #[inline(always)]
    pub fn cell(&self, point: Vec4) -> UVec3 {
        let inside = point.max(self.min).min(self.max);
        let rounded = (inside * 0.5 - self.min * 0.5) * self.cells_per_half_unit + ROUNDER;
        (UVec4::from_array(rounded.to_array().map(f32::to_bits)) - ROUNDER.to_bits()).truncate()
    }

    /// The number of a cell. X changes fastest.
    #[inline(always)]
    pub fn number(&self, cell: UVec3) -> u32 {
        (cell.z * self.counts.y + cell.y) * self.counts.x + cell.x
    }

    /// Two coordinates on an axis, between which lie all the items of its cells up to `cell`, and
    /// all those of the cells after it. They overlap a little, to allow for rounding.
    #[inline(always)]
    pub fn border_after(&self, axis: usize, cell: u32) -> (f32, f32) {
        let half_offset = (cell as f32 + 0.5) * self.half_cell[axis];
        let at = |factor: f32| 2.0 * (0.5 * self.min[axis] + half_offset * factor);
        (at(1.0 + 4e-6), at(1.0 - 4e-6))
    }
}

/// The side of the cube that each item has to itself, and how many axes are longer than that.
fn spacing(mut extent: [f64; 3], items: usize) -> Option<(f64, usize)> {
    extent.sort_by(|a, b| b.total_cmp(a));
    (1..=3).rev().filter(|&axes| extent[axes - 1] > 0.0).find_map(|axes| {
        // Logarithms keep the volume in range, and dotwork's give the same bits on every CPU.
        let log_volume: f32 = extent[..axes].iter().map(|length| ln((0.5 * length) as f32)).sum();
        let spacing = 2.0 * f64::from(exp((log_volume - ln(items as f32)) / axes as f32));
        (extent[axes - 1] >= spacing).then_some((spacing, axes))
    })
}
