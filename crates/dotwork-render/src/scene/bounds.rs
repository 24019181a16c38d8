//! The world bounds of a chunk's entities.

use dotwork_graphics::LocalBounds;
use dotwork_math::{Aabb, Vec3};
use dotwork_transform::LocalToWorld;

use super::rows::{LANES, RowMask};

/// Infinite bounds are clamped to this, so that their sums and squares stay finite.
const MAX_EXTENT: f32 = 1e12;
/// A relative margin for rounding errors in the bounds, in the tests on them and in the vertex
/// shader.
pub const TOLERANCE: f32 = 1e-6;

/// The boxes of 32 rows, with an array per axis so that a test on them vectorises.
#[derive(Clone, Copy, Default)]
pub struct BoxLanes {
    pub centers: [[f32; LANES]; 3],
    pub extents: [[f32; LANES]; 3],
}

#[derive(Default)]
pub struct Bounds {
    pub boxes: Vec<BoxLanes>,
    /// The box around the rows that are shown.
    pub whole: Aabb,
    /// The rows that are not hidden, and whose box is finite and not empty.
    pub shown: RowMask,
    /// The rows whose matrix has a negative determinant.
    pub mirrored: RowMask,
}

impl Bounds {
    #[inline(always)]
    pub fn measure(&mut self, matrices: &[LocalToWorld], locals: &[LocalBounds], hidden: RowMask) {
        self.boxes.resize(matrices.len().div_ceil(LANES), BoxLanes::default());
        (self.shown, self.mirrored) = Default::default();
        let (mut low, mut high) = ([[f32::MAX; LANES]; 3], [[f32::MIN; LANES]; 3]);
        let inputs = matrices.chunks(LANES).zip(locals.chunks(LANES));
        for (word, (boxes, (matrices, locals))) in self.boxes.iter_mut().zip(inputs).enumerate() {
            let (valid, mirrored) = boxes.measure(matrices, locals);
            let shown = valid & !hidden.0[word];
            (self.shown.0[word], self.mirrored.0[word]) = (shown, mirrored);
            for axis in 0..3 {
                boxes.widen(axis, shown, &mut low[axis], &mut high[axis]);
            }
        }
        let low = low.map(|lanes| lanes.into_iter().fold(f32::MAX, f32::min));
        let high = high.map(|lanes| lanes.into_iter().fold(f32::MIN, f32::max));
        self.whole = Aabb::new(low.into(), high.into());
    }

    pub fn of_row(&self, row: usize) -> Aabb {
        let (boxes, lane) = (&self.boxes[row / LANES], row % LANES);
        let pick = |[x, y, z]: &[[f32; LANES]; 3]| Vec3::new(x[lane], y[lane], z[lane]);
        Aabb::from_center_half_extents(pick(&boxes.centers), pick(&boxes.extents))
    }
}

impl BoxLanes {
    /// Computes the world boxes. Returns a mask of the valid boxes and a mask of the mirrored
    /// matrices.
    #[inline(always)]
    fn measure(&mut self, matrices: &[LocalToWorld], locals: &[LocalBounds]) -> (u32, u32) {
        let (mut valid, mut mirrored) = (0, 0);
        for lane in 0..matrices.len().min(locals.len()).min(LANES) {
            let (LocalToWorld(matrix), LocalBounds(local)) = (&matrices[lane], locals[lane]);
            let cut = Aabb::new(
                local.min.max(Vec3::splat(-MAX_EXTENT)),
                local.max.min(Vec3::splat(MAX_EXTENT)),
            );
            let center = matrix.transform_point3(cut.center());
            let extent = matrix.matrix3.abs() * cut.half_extents();
            let size = (center.abs() + extent).element_sum();
            for axis in 0..3 {
                self.centers[axis][lane] = center[axis];
                self.extents[axis][lane] = extent[axis] + size * TOLERANCE;
            }
            valid |= u32::from(!local.is_empty() & (size < MAX_EXTENT * MAX_EXTENT)) << lane;
            mirrored |= u32::from(matrix.matrix3.determinant() < 0.0) << lane;
        }
        (valid, mirrored)
    }

    #[inline(always)]
    fn widen(&self, axis: usize, rows: u32, low: &mut [f32; LANES], high: &mut [f32; LANES]) {
        for lane in 0..LANES {
            let (center, extent) = (self.centers[axis][lane], self.extents[axis][lane]);
            let counts = rows >> lane & 1 != 0;
            let (min, max) = (center - extent, center + extent);
            low[lane] = if counts & (min < low[lane]) { min } else { low[lane] };
            high[lane] = if counts & (max > high[lane]) { max } else { high[lane] };
        }
    }
}
