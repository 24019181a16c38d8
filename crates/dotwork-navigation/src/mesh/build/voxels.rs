//! Turning the triangles over a tile into spans.
//!
//! rerecast is given coordinates in cells and voxels from the tile's corner. Its divisions are then
//! exact, which its clipping relies on, and a tile far from the origin is as precise as any other.

use dotwork_math::{Aabb, Affine3, IVec2, Vec3, floor_to_i32, max, min};
use rerecast::{Aabb3d, AreaType, CompactHeightfield, HeightfieldBuilder};

use super::geometry::{Form, Label};
use super::grid::{Grid, PARTS_OF_CELL, Rect};
use super::tiles::Run;

/// In place of a span's index, where there is no neighbour.
pub(super) const NO_SPAN: u32 = u32::MAX;
/// rerecast keeps heights in 16 bits, and adds up to 255 to them.
const MAX_VOXELS: i32 = 64_000;
/// rerecast cannot connect the spans of a cell that has many more.
const MAX_FLOORS: usize = 60;

pub(super) struct Triangle {
    /// The X and Z of its corners, in parts of a cell from the corner of the tile's border.
    pub corners: [IVec2; 3],
    /// The heights of its corners in the world.
    pub heights: [f32; 3],
    pub is_too_steep: bool,
    pub label: Label,
    /// The height from which the part that it belongs to is solid.
    pub solid_from: f32,
}

/// The places in a tile and its border where an agent has room to stand.
pub(super) struct Spans {
    pub field: CompactHeightfield,
    /// The world's cell at the corner of the border. The other cells here count from it.
    pub origin: IVec2,
    /// The cells of the tile itself.
    pub inner: Rect,
    /// The height of voxel 0.
    pub base: f32,
    /// The cell of each span. Spans are in the order of their cells, row by row.
    pub cells: Vec<IVec2>,
    /// For each span, the neighbours that can be stepped to: at -X, +Z, +X and -Z.
    pub neighbours: Vec<[u32; 4]>,
}

impl Spans {
    /// The cells of the tile and its border.
    pub fn outer(&self) -> Rect {
        Rect { min: IVec2::ZERO, max: self.inner.max + self.inner.min }
    }

    /// The indices of a cell's spans, from the lowest up.
    pub fn in_cell(&self, cell: IVec2) -> std::ops::Range<usize> {
        self.field.cell_at(cell.x as u16, cell.y as u16).index_range()
    }

    pub fn neighbours_of(&self, span: usize) -> impl Iterator<Item = usize> + use<> {
        self.neighbours[span].into_iter().filter(|&it| it != NO_SPAN).map(|it| it as usize)
    }

    pub fn is_walkable(&self, span: usize) -> bool {
        self.field.areas[span].is_walkable()
    }
}

/// The triangles that are over a tile or its border.
pub(super) fn triangles_over(grid: &Grid, cells: Rect, runs: &[Run]) -> Vec<Triangle> {
    let outer = cells.grown(grid.border());
    let (from, to) = (grid.corner_of(outer.min), grid.corner_of(outer.max));
    let scale = f64::from(PARTS_OF_CELL) / f64::from(grid.cell_size);
    let to_parts = |metres: f32| (f64::from(metres) * scale + 0.5).floor() as i32;
    let mut triangles = Vec::new();
    for Run { object, triangles: range } in runs {
        let matrix = object.matrix;
        let is_mirrored = matrix.matrix3.determinant() < 0.0;
        let mut add = |corners: [Vec3; 3], solid_from: f32| {
            let [a, b, c] = corners.map(|corner| matrix.transform_point3(corner));
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            if high.x < from.x || high.z < from.y || low.x > to.x || low.z > to.y {
                return;
            }
            let (b, c) = if is_mirrored { (c, b) } else { (b, c) };
            let normal = (b - a).cross(c - a);
            triangles.push(Triangle {
                corners: [a, b, c].map(|it| {
                    IVec2::new(to_parts(it.x), to_parts(it.z)) - outer.min * PARTS_OF_CELL
                }),
                heights: [a.y, b.y, c.y],
                is_too_steep: normal.y <= 0.0 || normal.y < grid.min_normal_y * normal.length(),
                label: object.label,
                solid_from: solid_from_in_world(&matrix, solid_from),
            });
        };
        match &object.form {
            Form::Triangles(shape) => {
                range.clone().map(|at| shape.triangle(at)).for_each(|it| add(it.0, it.1))
            }
            Form::Terrain(terrain) => {
                let Aabb { min, max } = object.bounds;
                let over =
                    Aabb::new(Vec3::new(from.x, min.y, from.y), Vec3::new(to.x, max.y, to.y));
                let inverse = matrix.inverse();
                let local =
                    if inverse.is_finite() { over.transformed(&inverse) } else { terrain.bounds() };
                terrain.triangles_in(local).for_each(|corners| add(corners, f32::INFINITY));
            }
            Form::Volume => {}
        }
    }
    triangles
}

/// A part that is open at its base is solid only while it stands upright.
fn solid_from_in_world(matrix: &Affine3, local: f32) -> f32 {
    let up = matrix.matrix3.row(1);
    if local.is_infinite() {
        local
    } else if up.x.abs() + up.z.abs() < 0.01 * up.y {
        local * up.y + matrix.translation.y
    } else {
        f32::INFINITY
    }
}

/// The spans over a tile, unless there is nothing flat enough to stand on.
pub(super) fn find_spans(
    grid: &Grid,
    cells: Rect,
    triangles: &[Triangle],
) -> Result<Option<Spans>, String> {
    let flat = || triangles.iter().filter(|triangle| !triangle.is_too_steep);
    let (mut low, mut high) = (f32::INFINITY, f32::NEG_INFINITY);
    for height in flat().flat_map(|triangle| triangle.heights) {
        (low, high) = (min(low, height), max(high, height));
    }
    if let Some(bounds) = grid.settings.bounds {
        let margin = 2.0 * grid.settings.size.height;
        (low, high) = (max(low, bounds.min.y - margin), min(high, bounds.max.y + margin));
    }
    if low > high {
        return Ok(None);
    }
    let first_voxel = floor_to_i32(low / grid.voxel_height).saturating_sub(1);
    let last_voxel =
        floor_to_i32(high / grid.voxel_height).saturating_add(2 * i32::from(grid.headroom));
    if i64::from(last_voxel) - i64::from(first_voxel) > i64::from(MAX_VOXELS) {
        return Err(format!(
            "there is ground at heights from {low} to {high}, which is over 2,000 times an agent's \
             height\nhelp: build within bounds, or leave out what is far above or below the rest"
        ));
    }

    let outer = cells.grown(grid.border());
    let corner = [outer.size().x, last_voxel - first_voxel, outer.size().y].map(|it| it as f32);
    let aabb = Aabb3d { min: [0.0; 3].into(), max: corner.into() };
    let builder = HeightfieldBuilder { aabb, cell_size: 1.0, cell_height: 1.0 };
    let mut field = builder.build().map_err(|error| error.to_string())?;
    let parts = f64::from(PARTS_OF_CELL);
    let to_voxels = |height: f32| {
        let rounded = (f64::from(height) / f64::from(grid.voxel_height) * parts + 0.5).floor();
        (rounded / parts - f64::from(first_voxel)) as f32
    };
    // rerecast makes a span walkable when a flat triangle is added anywhere within it, even at the
    // foot of a wall. So the flat ones go first.
    for triangle in flat().chain(triangles.iter().filter(|triangle| triangle.is_too_steep)) {
        let corners = [0, 1, 2].map(|at| {
            let place = triangle.corners[at].as_vec2() / PARTS_OF_CELL as f32;
            [place.x, to_voxels(triangle.heights[at]), place.y].into()
        });
        let area =
            if triangle.is_too_steep { AreaType::NOT_WALKABLE } else { AreaType::DEFAULT_WALKABLE };
        field.rasterize_triangle(corners, area, grid.climb).map_err(|error| error.to_string())?;
    }
    // Its filter for ledges is not used, since that also removes slopes when cells are large.
    field.filter_low_hanging_walkable_obstacles(grid.climb);
    field.filter_walkable_low_height_spans(grid.headroom);
    if last_voxel - first_voxel > MAX_FLOORS as i32 * i32::from(grid.headroom) {
        for &lowest in &field.spans {
            let column = std::iter::successors(lowest, |&key| field.span(key).next);
            if column.filter(|&key| field.span(key).area.is_walkable()).count() > MAX_FLOORS {
                return Err(format!("there are more than {MAX_FLOORS} floors above one another"));
            }
        }
    }
    let field = field.into_compact(grid.headroom, grid.climb).map_err(|error| error.to_string())?;

    let mut spans = Spans {
        origin: outer.min,
        inner: Rect { min: cells.min - outer.min, max: cells.max - outer.min },
        base: (f64::from(first_voxel) * f64::from(grid.voxel_height)) as f32,
        cells: Vec::with_capacity(field.spans.len()),
        neighbours: Vec::with_capacity(field.spans.len()),
        field,
    };
    for cell in spans.outer().cells() {
        for span in spans.in_cell(cell) {
            let mut neighbours = [NO_SPAN; 4];
            for side in 0..4 {
                if let Some(layer) = spans.field.spans[span].con(side) {
                    neighbours[usize::from(side)] =
                        spans.field.con_indices(cell.x, cell.y, side, layer).2 as u32;
                }
            }
            spans.cells.push(cell);
            spans.neighbours.push(neighbours);
        }
    }
    Ok(Some(spans))
}
