//! The grid of cells, which starts at the world's origin so that separate builds line up.

use dotwork_math::{Aabb, IVec2, Vec2, Vec3Swizzles, ceil, cos, floor_to_i32, max, tan};

use super::NavSettings;

/// The cells along each side of a tile.
pub(super) const TILE: i32 = 128;
/// How many cells from the origin a build may reach.
pub(super) const MAX_CELL: i32 = 1 << 20;
/// Corners of triangles are rounded to this fraction of a cell, so that all tiles see them alike.
pub(super) const PARTS_OF_CELL: i32 = 256;
/// The voxels in an agent's height.
const VOXELS_IN_HEIGHT: u16 = 32;

/// A rectangle of cells or tiles along X and Z. It includes `min` and excludes `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Rect {
    pub min: IVec2,
    pub max: IVec2,
}

impl Rect {
    pub fn size(self) -> IVec2 {
        (self.max - self.min).max(IVec2::ZERO)
    }

    pub fn count(self) -> u64 {
        self.size().x as u64 * self.size().y as u64
    }

    pub fn contains(self, cell: IVec2) -> bool {
        cell.x >= self.min.x && cell.x < self.max.x && cell.y >= self.min.y && cell.y < self.max.y
    }

    pub fn grown(self, margin: i32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// Its cells, row by row.
    pub fn cells(self) -> impl Iterator<Item = IVec2> {
        (self.min.y..self.max.y)
            .flat_map(move |z| (self.min.x..self.max.x).map(move |x| IVec2::new(x, z)))
    }

    /// Where a cell comes among its [`cells`](Self::cells).
    pub fn index_of(self, cell: IVec2) -> usize {
        ((cell.y - self.min.y) * (self.max.x - self.min.x) + cell.x - self.min.x) as usize
    }
}

/// The settings of a build, in cells and voxels.
pub(super) struct Grid {
    pub settings: NavSettings,
    pub cell_size: f32,
    pub voxel_height: f32,
    /// The cells to keep clear beside a wall.
    pub radius: u16,
    /// The voxels of headroom.
    pub headroom: u16,
    /// The most voxels between two neighbouring spans. Exact heights decide afterwards.
    pub climb: u16,
    /// The lowest Y of the unit normal of a triangle that is not too steep.
    pub min_normal_y: f32,
    /// The cells that may be built.
    pub limits: Rect,
}

impl Grid {
    pub fn new(settings: &NavSettings) -> Result<Self, String> {
        settings.check()?;
        let NavSettings { size, cell_size, .. } = *settings;
        let voxel_height = size.height / f32::from(VOXELS_IN_HEIGHT);
        let rise = max(size.step, cell_size * tan(size.slope));
        // A floor is rounded up and a ceiling down, so an exact fit measures a voxel less.
        let headroom = VOXELS_IN_HEIGHT - 1;
        let nearest = |corner: Vec2| cell_of(corner / cell_size + 0.5);
        let limits = settings.bounds.unwrap_or(Aabb::new(Aabb::EMPTY.max, Aabb::EMPTY.min));
        Ok(Self {
            settings: *settings,
            cell_size,
            voxel_height,
            radius: (ceil(size.radius / cell_size - 0.001) as u16).max(1),
            headroom,
            climb: (ceil(rise / voxel_height + 1.0) as u16).min(headroom - 1),
            min_normal_y: cos(size.slope + 0.001),
            limits: Rect { min: nearest(limits.min.xz()), max: nearest(limits.max.xz()) },
        })
    }

    /// The cells around a tile whose geometry affects it.
    pub fn border(&self) -> i32 {
        i32::from(self.radius) + 3
    }

    /// The cells that a box touches.
    pub fn cells_under(&self, bounds: Aabb) -> Rect {
        let [min, max] = [bounds.min, bounds.max].map(|it| cell_of(it.xz() / self.cell_size));
        Rect { min, max: max + 1 }
    }

    /// The tiles that geometry in this box affects.
    pub fn tiles_near(&self, bounds: Aabb) -> Rect {
        let cells = self.cells_under(bounds).grown(self.border()).intersection(self.limits);
        let tile_of = |cell: IVec2| cell.div_euclid(IVec2::splat(TILE));
        match cells.count() {
            0 => Rect { min: IVec2::ZERO, max: IVec2::ZERO },
            _ => Rect { min: tile_of(cells.min), max: tile_of(cells.max - 1) + 1 },
        }
    }

    /// The cells of a tile that are to be built.
    pub fn cells_of(&self, tile: IVec2) -> Rect {
        Rect { min: tile * TILE, max: (tile + 1) * TILE }.intersection(self.limits)
    }

    /// Where a cell's lowest corner is.
    pub fn corner_of(&self, cell: IVec2) -> Vec2 {
        cell.as_vec2() * self.cell_size
    }
}

/// The cell that holds a point which is given in cells. Far ones are brought within twice the limit.
fn cell_of(point: Vec2) -> IVec2 {
    let cell = IVec2::new(floor_to_i32(point.x), floor_to_i32(point.y));
    cell.clamp(IVec2::splat(-2 * MAX_CELL), IVec2::splat(2 * MAX_CELL))
}
