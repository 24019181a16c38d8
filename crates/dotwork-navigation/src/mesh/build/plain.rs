//! A short cut for a tile that is nothing but level ground, as most of a large floor is.

use dotwork_math::{IVec2, Vec3};

use super::geometry::Form;
use super::grid::{Grid, Rect};
use super::ground::for_each_centre;
use super::tiles::Run;
use super::voxels::Triangle;
use crate::mesh::stored::NavMeshData;

/// The tile as one rectangle, with its section, if one level floor covers it and its border and
/// there is nothing else but undersides below that.
pub(super) fn as_rectangle(
    grid: &Grid,
    cells: Rect,
    triangles: &[Triangle],
    runs: &[Run],
) -> Option<(u32, NavMeshData)> {
    let first = triangles.iter().find(|triangle| !triangle.is_too_steep)?;
    let (height, area) = (first.heights[0], first.label.area?);
    let is_plain = |triangle: &Triangle| match triangle.is_too_steep {
        true => triangle.heights.iter().all(|&it| it < height - grid.voxel_height),
        false => triangle.heights == [height; 3] && triangle.label == first.label,
    };
    let is_in_bounds =
        grid.settings.bounds.is_none_or(|it| (it.min.y..=it.max.y).contains(&height));
    let has_volume = runs.iter().any(|run| matches!(run.object.form, Form::Volume));
    if has_volume || !is_in_bounds || !triangles.iter().all(is_plain) {
        return None;
    }
    let outer = Rect { min: IVec2::ZERO, max: cells.grown(grid.border()).size() };
    let mut is_covered = vec![false; outer.count() as usize];
    for triangle in triangles.iter().filter(|triangle| !triangle.is_too_steep) {
        for_each_centre(triangle, outer, |cell, _, _, _| is_covered[outer.index_of(cell)] = true);
    }
    if is_covered.contains(&false) {
        return None;
    }
    let (min, max) = (grid.corner_of(cells.min), grid.corner_of(cells.max));
    let corners = [(min.x, min.y), (min.x, max.y), (max.x, max.y), (max.x, min.y)];
    let mut piece = NavMeshData::new(grid.settings.size);
    piece.push_polygon(&corners.map(|(x, z)| Vec3::new(x, height, z)), area);
    Some((first.label.section, piece))
}
