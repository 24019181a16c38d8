//! The height of the ground within a polygon: a plane, and a grid of offsets if that is not enough.
//! The grid is the coarsest that fits, and reading it takes the same time whatever its size.

use std::collections::VecDeque;

use dotwork_math::{IVec2, Vec2, Vec3Swizzles, max, round};
use rerecast::RegionId;

use super::grid::{Grid, Rect};
use super::voxels::Spans;
use crate::mesh::stored::{NavGridData, NavMeshData};

/// The height of one floor in each cell of a rectangle: that of a region, carried on beyond it.
pub(super) struct Floor {
    cells: Rect,
    heights: Vec<f32>,
    is_level: bool,
}

impl Floor {
    pub fn new(spans: &Spans, heights: &[f32], region: RegionId, cells: Rect) -> Self {
        let mut floor =
            Self { cells, heights: vec![f32::NAN; cells.count() as usize], is_level: true };
        let own = cells.cells().flat_map(|cell| spans.in_cell(cell));
        let mut reached =
            Vec::from_iter(own.filter(|&span| spans.field.spans[span].region == region));
        reached.iter().for_each(|&span| _ = floor.fill(spans.cells[span], heights[span]));
        let mut next = 0;
        while reached.len() < floor.heights.len() && next < reached.len() {
            for other in spans.neighbours_of(reached[next]) {
                if floor.fill(spans.cells[other], heights[other]) {
                    reached.push(other);
                }
            }
            next += 1;
        }
        let first = reached.first().map_or(spans.base, |&span| heights[span]);
        floor.is_level = reached.iter().all(|&span| heights[span] == first);
        if floor.is_level {
            floor.heights.fill(first);
        } else if reached.len() < floor.heights.len() {
            let mut waiting = VecDeque::from_iter(reached.iter().map(|&span| spans.cells[span]));
            while let Some(cell) = waiting.pop_front() {
                let (height, sides) =
                    (floor.at(cell), [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y]);
                waiting.extend(
                    sides.map(|side| cell + side).into_iter().filter(|&it| floor.fill(it, height)),
                );
            }
        }
        floor
    }

    /// Gives a cell its height unless it has one, and says whether it did.
    fn fill(&mut self, cell: IVec2, height: f32) -> bool {
        let is_empty = self.cells.contains(cell) && self.at(cell).is_nan();
        if is_empty {
            self.heights[self.cells.index_of(cell)] = height;
        }
        is_empty
    }

    fn at(&self, cell: IVec2) -> f32 {
        self.heights[self.cells.index_of(cell)]
    }

    /// The height at the lowest corner of a cell.
    pub fn at_corner(&self, corner: IVec2) -> f32 {
        let pair = |row: IVec2| self.at(row) + self.at(row - IVec2::X);
        0.25 * (pair(corner) + pair(corner - IVec2::Y))
    }
}

/// Makes the last polygon of a mesh follow the floor. `corners` are that polygon's, in cells.
pub(super) fn fit(grid: &Grid, floor: &Floor, corners: &[IVec2], mesh: &mut NavMeshData) {
    let polygon = mesh.polygons.last_mut().expect("a polygon has been added");
    polygon.is_folded = false;
    if floor.is_level {
        (polygon.level, polygon.gradient) = (floor.heights[0], Vec2::ZERO);
        let corner = mesh.corners[polygon.first_corner as usize];
        mesh.bounds = mesh.bounds.including(corner.with_y(polygon.level));
        return;
    }
    // The corners of a sliver can give a plane that is far steeper than any ground.
    if polygon.gradient.length() * grid.cell_size > f32::from(grid.climb) * grid.voxel_height {
        polygon.gradient = Vec2::ZERO;
    }
    let (level, per_cell) = (polygon.level, polygon.gradient * grid.cell_size);
    let offset_at =
        |cell: IVec2| floor.at(cell) - level - per_cell.dot((cell - corners[0]).as_vec2() + 0.5);
    let around = |pick: fn(IVec2, IVec2) -> IVec2| corners.iter().copied().fold(corners[0], pick);
    let cells = Rect { min: around(IVec2::min), max: around(IVec2::max) };
    let covered = Vec::from_iter(
        cells.cells().filter(|&it| touches(corners, it)).map(|it| (it, offset_at(it))),
    );

    let tolerance = 0.5 * grid.voxel_height;
    let mut range = Vec2::ZERO;
    if covered.iter().any(|(_, offset)| offset.abs() > tolerance) {
        let finest = if grid.radius >= 2 { 2 } else { 1 };
        let spacings = [32, 16, 8, 4, 2, 1].into_iter().filter(|&spacing| spacing >= finest);
        let mut tries = spacings.map(|spacing| Samples::new(cells, spacing, &offset_at));
        let fits = |it: &Samples| {
            covered.iter().all(|&(cell, offset)| (it.at(cell) - offset).abs() <= tolerance)
        };
        let samples =
            tries.find(|it| it.spacing == finest || fits(it)).expect("the finest is taken");

        let unit = samples.offsets.iter().fold(tolerance, |most, it| max(most, it.abs()))
            / f32::from(i16::MAX);
        polygon.grid = Some(mesh.grids.len() as u32);
        mesh.grids.push(NavGridData {
            origin: ((cells.min - corners[0]).as_vec2() + 0.5) * grid.cell_size,
            samples_per_metre: 1.0 / (samples.spacing as f32 * grid.cell_size),
            columns: samples.counts.x as u16,
            rows: samples.counts.y as u16,
            first_offset: mesh.offsets.len() as u32,
            unit,
        });
        mesh.offsets.extend(samples.offsets.iter().map(|offset| round(offset / unit) as i16));
        let widen = |range: Vec2, &offset: &f32| {
            Vec2::new(dotwork_math::min(range.x, offset), max(range.y, offset))
        };
        range = samples.offsets.iter().fold(range, widen) + Vec2::new(-unit, unit);
    }
    let own = &mesh.corners[polygon.first_corner as usize..];
    for corner in own {
        let plane = level + polygon.gradient.dot((*corner - own[0]).xz());
        mesh.bounds = mesh
            .bounds
            .including(corner.with_y(plane + range.x))
            .including(corner.with_y(plane + range.y));
    }
}

/// Whether a polygon covers any of a cell that is within the rectangle around it.
fn touches(corners: &[IVec2], cell: IVec2) -> bool {
    let mut from = corners[corners.len() - 1];
    corners.iter().all(|&to| {
        let (along, offset) = (to - from, cell - std::mem::replace(&mut from, to));
        along.perp_dot(2 * offset + 1) < along.x.abs() + along.y.abs()
    })
}

/// Offsets at the centres of every few cells.
struct Samples {
    first: IVec2,
    spacing: i32,
    counts: IVec2,
    offsets: Vec<f32>,
}

impl Samples {
    fn new(cells: Rect, spacing: i32, offset_at: &impl Fn(IVec2) -> f32) -> Self {
        let counts = ((cells.size() + spacing - 2) / spacing + 1).max(IVec2::splat(2));
        let last = cells.max - 1;
        // The last samples may lie beyond the rectangle, so they continue the line to its edge.
        let sample = |index: IVec2| {
            let cell = cells.min + index * spacing;
            let (inside, before) = (cell.min(last), (cell - spacing).max(cells.min));
            let mut offset = offset_at(inside);
            for axis in (0..2).filter(|&axis| cell[axis] > last[axis] && last[axis] > before[axis])
            {
                let mut back = inside;
                back[axis] = before[axis];
                let beyond = (cell[axis] - last[axis]) as f32 / (last[axis] - before[axis]) as f32;
                offset += (offset_at(inside) - offset_at(back)) * beyond;
            }
            offset
        };
        let offsets = Rect { min: IVec2::ZERO, max: counts }.cells().map(sample).collect();
        Self { first: cells.min, spacing, counts, offsets }
    }

    /// What the finished mesh will read at the centre of a cell.
    fn at(&self, cell: IVec2) -> f32 {
        let index = ((cell - self.first) / self.spacing).min(self.counts - 2);
        let within = (cell - self.first - index * self.spacing).as_vec2() / self.spacing as f32;
        let in_row = |row: i32| {
            let left = (row * self.counts.x + index.x) as usize;
            self.offsets[left] + (self.offsets[left + 1] - self.offsets[left]) * within.x
        };
        let (near, far) = (in_row(index.y), in_row(index.y + 1));
        near + (far - near) * within.y
    }
}
