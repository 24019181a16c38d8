//! The component, and the surface that its heights describe.

use dotwork_ecs::{Component, Failure, Result};
use dotwork_math::{Aabb, Affine3, UVec2, Vec2, Vec3, Vec3Swizzles, floor_to_i32, vec3};

use crate::grid::{self, Grid};

/// Ground that is made of heights on a regular grid. Clones share the heights.
///
/// The grid lies in its entity's XZ plane, centred on the origin, and the methods work in that local
/// space unless they take a matrix. Each cell is two triangles, which meet on the diagonal from its
/// corner at +X and -Z to that at -X and +Z. Drawing, collisions and these methods all use those
/// triangles.
///
/// ```
/// # use dotwork_math::*;
/// # use dotwork_terrain::Terrain;
/// let slope = Terrain::from_fn(UVec2::splat(65), vec2(64.0, 64.0), |at| 0.25 * at.x)?;
/// assert_eq!(slope.height_at(vec2(10.0, 3.5)), Some(2.5));
/// assert_eq!(slope.height_at(vec2(40.0, 0.0)), None);
/// # Ok::<(), dotwork_ecs::Failure>(())
/// ```
#[derive(Component, Clone, Debug, PartialEq, Eq)]
pub struct Terrain(pub(crate) Grid);

/// A place on the surface of a [`Terrain`], in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TerrainPoint {
    /// Where it is.
    pub position: Vec3,
    /// The unit normal of its triangle.
    pub normal: Vec3,
}

impl Terrain {
    /// A terrain with this many points along X and Z, which covers `size` metres along them. The
    /// heights are in rows along X, from the row at -Z to that at +Z.
    ///
    /// # Errors
    /// Unless each side has from 2 to 16,385 points that are at least a millimetre apart, there is
    /// a height for each point, and the sizes and heights are numbers within ±10⁶.
    pub fn new(points: UVec2, size: Vec2, heights: Vec<f32>) -> Result<Self> {
        Grid::new(points, size, heights).map(Self)
    }

    /// A terrain whose heights come from a function of each point's X and Z.
    ///
    /// # Errors
    /// The same as those of [`new`](Self::new).
    pub fn from_fn(points: UVec2, size: Vec2, mut height: impl FnMut(Vec2) -> f32) -> Result<Self> {
        grid::check_dimensions(points, size).map_err(Failure::new)?;
        let mut heights = Vec::with_capacity(points.x as usize * points.y as usize);
        for row in 0..points.y {
            let place = |column| place_of(UVec2::new(column, row), points, size);
            heights.extend((0..points.x).map(place).map(&mut height));
        }
        Self::new(points, size, heights)
    }

    /// How many points it has along X and along Z.
    #[inline]
    pub fn points(&self) -> UVec2 {
        *self.0.points
    }

    /// How many metres it covers along X and along Z.
    #[inline]
    pub fn size(&self) -> Vec2 {
        *self.0.size
    }

    /// The distance between two neighbouring points along X and along Z.
    #[inline]
    pub fn spacing(&self) -> Vec2 {
        self.size() / (self.points() - 1).as_vec2()
    }

    /// All heights, in the order that [`new`](Self::new) takes them.
    #[inline]
    pub fn heights(&self) -> &[f32] {
        &self.0.heights
    }

    /// The box around the surface.
    pub fn bounds(&self) -> Aabb {
        let (half, range) = (0.5 * self.size(), *self.0.range);
        Aabb::new(vec3(-half.x, range.x, -half.y), vec3(half.x, range.y, half.y))
    }

    /// A hash of its size and heights, which is the same on every platform.
    pub fn content_hash(&self) -> u64 {
        self.0.content_hash()
    }

    /// The point of the grid in this column and row.
    ///
    /// # Panics
    /// If the grid has no such point.
    #[inline]
    pub fn point(&self, index: UVec2) -> Vec3 {
        let points = self.points();
        assert!(index.cmplt(points).all(), "a terrain of {points} points has no point {index}");
        let place = place_of(index, points, self.size());
        vec3(place.x, self.height_of(index), place.y)
    }

    /// The height of the surface at this X and Z, or `None` beyond its edges.
    #[inline]
    pub fn height_at(&self, place: Vec2) -> Option<f32> {
        self.plane_at(place).map(|(height, _)| height)
    }

    /// The unit normal of the triangle at this X and Z, or `None` beyond the edges.
    #[inline]
    pub fn normal_at(&self, place: Vec2) -> Option<Vec3> {
        self.plane_at(place).map(|(_, slope)| vec3(-slope.x, 1.0, -slope.y).normalize())
    }

    /// The place on the surface that is above or below a point of the world, along the terrain's
    /// own Y axis. `matrix` is the entity's `LocalToWorld`.
    pub fn ground_at(&self, matrix: &Affine3, point: Vec3) -> Option<TerrainPoint> {
        let inverse = matrix.inverse();
        let local = inverse.transform_point3(point);
        let (height, slope) = self.plane_at(local.xz())?;
        Some(TerrainPoint {
            position: matrix.transform_point3(local.with_y(height)),
            normal: (inverse.matrix3.transpose() * vec3(-slope.x, 1.0, -slope.y))
                .try_normalize()?,
        })
    }

    /// All its triangles, row by row. Their corners go anticlockwise when seen from above.
    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> + '_ {
        self.triangles_in(self.bounds())
    }

    /// The triangles of the cells that lie above, below or within a box, in the same order as
    /// [`triangles`](Self::triangles). The time that it takes depends only on their number.
    pub fn triangles_in(&self, region: Aabb) -> impl Iterator<Item = [Vec3; 3]> + '_ {
        let (half, from, to) = (0.5 * self.size(), region.min.xz(), region.max.xz());
        let overlaps = (from.cmple(to) & from.cmple(half) & to.cmpge(-half)).all();
        let (first, last) = (self.cell_at(from).0, self.cell_at(to).0);
        let rows = (first.y..=last.y).filter(move |_| overlaps);
        rows.flat_map(move |row| (first.x..=last.x).map(move |column| UVec2::new(column, row)))
            .flat_map(|cell| CELL.map(|corners| corners.map(|corner| self.point(cell + corner))))
    }

    #[inline]
    pub(crate) fn height_of(&self, index: UVec2) -> f32 {
        self.heights()[index.y as usize * self.points().x as usize + index.x as usize]
    }

    /// The cell that is nearest to a place, and where the place is in it, from 0 to 1.
    #[inline]
    fn cell_at(&self, place: Vec2) -> (UVec2, Vec2) {
        let cells = self.points() - 1;
        let steps = (place + 0.5 * self.size()) / self.spacing();
        let index = |steps, count: u32| (floor_to_i32(steps).max(0) as u32).min(count - 1);
        let cell = UVec2::new(index(steps.x, cells.x), index(steps.y, cells.y));
        (cell, steps - cell.as_vec2())
    }

    /// The height at a place, and how fast it rises there along X and along Z.
    #[inline]
    fn plane_at(&self, place: Vec2) -> Option<(f32, Vec2)> {
        if !place.abs().cmple(0.5 * self.size()).all() {
            return None;
        }
        let (cell, within) = self.cell_at(place);
        let [along_x, along_z] = [UVec2::X, UVec2::Y].map(|step| self.height_of(cell + step));
        let (height, rise) = if within.x + within.y <= 1.0 {
            let corner = self.height_of(cell);
            let rise = Vec2::new(along_x, along_z) - corner;
            (corner + rise.dot(within), rise)
        } else {
            let corner = self.height_of(cell + 1);
            let rise = corner - Vec2::new(along_z, along_x);
            (corner + rise.dot(within - 1.0), rise)
        };
        Some((height, rise / self.spacing()))
    }
}

/// The corners of the two triangles of a cell.
pub(crate) const CELL: [[UVec2; 3]; 2] =
    [[UVec2::ZERO, UVec2::Y, UVec2::X], [UVec2::Y, UVec2::ONE, UVec2::X]];

/// The X and Z of a point of the grid.
#[inline]
fn place_of(index: UVec2, points: UVec2, size: Vec2) -> Vec2 {
    (index.as_vec2() / (points - 1).as_vec2() - 0.5) * size
}
