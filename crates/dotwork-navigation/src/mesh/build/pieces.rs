//! Making a tile's polygons into components, one for each section.

use std::collections::BTreeMap;

use dotwork_math::{IVec2, Vec3};
use rerecast::PolygonNavmesh;

use super::grid::{Grid, Rect};
use super::ground::Ground;
use super::heights::{self, Floor};
use super::outlines::place;
use super::tiles::Pieces;
use super::voxels::Spans;
use crate::mesh::NavMesh;
use crate::mesh::stored::{CheckedData, NavMeshData, OPEN, WALL, check_outline};

pub(super) fn make(
    grid: &Grid,
    spans: &Spans,
    ground: &Ground,
    mesh: &PolygonNavmesh,
) -> Result<Pieces, String> {
    let polygons = Vec::from_iter(mesh.polygons().map(|it| Vec::from_iter(it.map(usize::from))));
    let cells =
        Vec::from_iter(mesh.vertices.iter().map(|it| place(it.to_array()) + spans.inner.min));
    let mut points = vec![None; cells.len()];
    let mut pieces = BTreeMap::new();
    // The section of each polygon, and its index in that section's piece.
    let mut homes = vec![None; polygons.len()];

    let mut by_region = Vec::from_iter(0..polygons.len());
    by_region.sort_by_key(|&index| mesh.regions[index]);
    for members in by_region.chunk_by(|&a, &b| mesh.regions[a] == mesh.regions[b]) {
        let corners = || members.iter().flat_map(|&index| &polygons[index]).map(|&at| cells[at]);
        let around = Rect {
            min: corners().fold(IVec2::MAX, IVec2::min),
            max: corners().fold(IVec2::MIN, IVec2::max),
        };
        let floor = Floor::new(spans, &ground.heights, mesh.regions[members[0]], around.grown(1));
        for &index in members {
            let point = |&at: &usize| {
                let place = grid.corner_of(spans.origin + cells[at]);
                *points[at]
                    .get_or_insert_with(|| Vec3::new(place.x, floor.at_corner(cells[at]), place.y))
            };
            let corners = Vec::from_iter(polygons[index].iter().map(point));
            let in_cells = Vec::from_iter(polygons[index].iter().map(|&at| cells[at]));
            // Three corners in line make a triangle with no area. The edges around it are left open.
            if super::outlines::twice_area(&in_cells) == 0 || check_outline(&corners).is_err() {
                continue;
            }
            let label = ground.labels[usize::from(mesh.areas[index].0) - 1];
            let piece =
                pieces.entry(label.section).or_insert_with(|| NavMeshData::new(grid.settings.size));
            homes[index] = Some((label.section, piece.polygons.len()));
            piece.push_polygon(&corners, label.area.unwrap_or_default());
            heights::fit(grid, &floor, &in_cells, piece);
        }
    }

    let neighbours = mesh.polygon_neighbors.chunks(mesh.max_vertices_per_polygon.into());
    for (&(section, index), neighbours) in
        homes.iter().zip(neighbours).filter_map(|(home, it)| Some((home.as_ref()?, it)))
    {
        let piece = pieces.get_mut(&section).expect("each polygon is in a piece");
        let polygon = &piece.polygons[index];
        let edges =
            &mut piece.neighbours[polygon.first_corner as usize..][..polygon.corner_count.into()];
        for (edge, &neighbour) in edges.iter_mut().zip(neighbours) {
            *edge = match homes.get(usize::from(neighbour)) {
                Some(&Some((theirs, other))) if theirs == section => other as u32,
                _ if neighbour == PolygonNavmesh::NO_CONNECTION => WALL,
                _ => OPEN,
            };
        }
    }
    pieces
        .into_iter()
        .map(|(section, data)| Ok((section, NavMesh(CheckedData::new(&data)?))))
        .collect()
}
