//! Cuts a terrain into patches, and makes their meshes.
//!
//! Level `n` of a patch has every 2ⁿth point. Where two patches meet at different levels their edges
//! differ, so each has a *skirt*: a wall that hangs from its edge and closes the gap.

use dotwork_graphics::{Mesh, Submesh};
use dotwork_math::{UVec2, Vec2, Vec3, Vec3Swizzles, min, vec3};

use crate::terrain::{CELL, Terrain};

/// The least number of cells along the side of a patch.
const MIN_PATCH_CELLS: u32 = 64;
/// Each patch is a draw call, so a large terrain gets larger patches: at most this many along a side.
const MAX_PATCHES: u32 = 32;
/// The number of cells along the side of a patch at its coarsest level.
const COARSEST_CELLS: u32 = 8;
/// How far a skirt reaches below the lowest point of its edge, in cell widths. On level ground, this
/// closes the pinholes that rounding leaves where a vertex lies on a neighbour's longer edge.
const SKIRT_MARGIN: f32 = 0.25;

/// The part of a terrain that one patch draws.
#[derive(Clone, Copy)]
pub(super) struct Area {
    /// The points at two opposite corners.
    first: UVec2,
    last: UVec2,
    /// The number of its coarsest level.
    pub coarsest: u32,
}

impl Area {
    pub fn all(terrain: &Terrain) -> impl Iterator<Item = Self> + use<> {
        let cells = terrain.points() - 1;
        let side =
            cells.max_element().div_ceil(MAX_PATCHES).next_power_of_two().max(MIN_PATCH_CELLS);
        let coarsest = (side / COARSEST_CELLS).ilog2();
        let starts = move |count| (0..count).step_by(side as usize);
        let firsts =
            starts(cells.y).flat_map(move |z| starts(cells.x).map(move |x| UVec2::new(x, z)));
        firsts.map(move |first| Self { first, last: (first + side).min(cells), coarsest })
    }

    /// Whether its meshes may differ between two terrains with the same grid.
    pub fn differs(self, a: &Terrain, b: &Terrain) -> bool {
        // The normals of a level come from points that are one of its cells away.
        let (reach, points) = (UVec2::splat(1 << self.coarsest), a.points());
        let (first, last) = (self.first.saturating_sub(reach), (self.last + reach).min(points - 1));
        (first.y..=last.y).any(|row| {
            let start = row as usize * points.x as usize;
            let span = start + first.x as usize..=start + last.x as usize;
            let pairs = a.heights()[span.clone()].iter().zip(&b.heights()[span]);
            pairs.fold(false, |differs, (a, b)| differs | (a != b))
        })
    }

    pub fn mesh(self, terrain: &Terrain, level: u32, tile_size: Option<f32>) -> Mesh {
        let step = 1 << level;
        let picked =
            |first, last| Vec::from_iter((first..last).step_by(step as usize).chain([last]));
        let (columns, rows) =
            (picked(self.first.x, self.last.x), picked(self.first.y, self.last.y));
        let (width, depth) = (columns.len() as u32, rows.len() as u32);

        let mut part = Submesh::default();
        for &row in &rows {
            let indices = columns.iter().map(|&column| UVec2::new(column, row));
            part.positions.extend(indices.clone().map(|index| terrain.point(index)));
            part.normals.extend(indices.map(|index| smooth_normal(terrain, index, step)));
        }
        let vertex = |at: UVec2| at.y * width + at.x;
        for cell in (0..depth - 1).flat_map(|z| (0..width - 1).map(move |x| UVec2::new(x, z))) {
            part.triangles.extend(CELL.map(|corners| corners.map(|corner| vertex(cell + corner))));
        }

        // Each edge runs so that its skirt faces away from the patch. The terrain's rim needs none.
        let (end, last) = (terrain.points() - 1, UVec2::new(width - 1, depth - 1));
        let corners = [UVec2::ZERO, UVec2::X, UVec2::ONE, UVec2::Y, UVec2::ZERO];
        let is_inner =
            [self.first.y > 0, self.last.x < end.x, self.last.y < end.y, self.first.x > 0];
        for (edge, _) in corners.windows(2).zip(is_inner).filter(|&(_, is_inner)| is_inner) {
            // The edge of every level lies above the lowest of all points along it.
            let [from, to] =
                [edge[0], edge[1]].map(|it| self.first + it * (self.last - self.first));
            let lowest = line(from, to).map(|index| terrain.height_of(index)).fold(f32::MAX, min);
            let bottom = lowest - SKIRT_MARGIN * terrain.spacing().max_element();
            add_skirt(&mut part, line(edge[0] * last, edge[1] * last).map(vertex), bottom);
        }

        let coordinates = |place: fn(Vec2, Vec2) -> Vec2, size| {
            part.positions.iter().map(|position| place(position.xz(), size)).collect()
        };
        let whole = coordinates(|at, size| at / size + 0.5, terrain.size());
        (part.uvs, part.second_uvs) = match tile_size.filter(|&size| size > 0.0) {
            Some(size) => (coordinates(|at, size| at / size, Vec2::splat(size)), whole),
            None => (Vec::clone(&whole), whole),
        };
        Mesh::new("Terrain", [part])
    }
}

/// The points from one to another in the same row or column, with both ends.
fn line(from: UVec2, to: UVec2) -> impl Iterator<Item = UVec2> {
    let offset = to.as_ivec2() - from.as_ivec2();
    (0..=offset.abs().max_element())
        .map(move |at| (from.as_ivec2() + offset.signum() * at).as_uvec2())
}

/// Hangs a wall from a run of vertices. It is shaded like the ground above it, so it does not show.
fn add_skirt(part: &mut Submesh, edge: impl Iterator<Item = u32>, bottom: f32) {
    let mut previous = None;
    for top in edge {
        let foot = part.positions.len() as u32;
        part.positions.push(part.positions[top as usize].with_y(bottom));
        part.normals.push(part.normals[top as usize]);
        if let Some((last_top, last_foot)) = previous.replace((top, foot)) {
            part.triangles.extend([[last_top, top, last_foot], [top, foot, last_foot]]);
        }
    }
}

/// The normal at a point, from the slope between the points that are `step` away on each side.
#[inline]
fn smooth_normal(terrain: &Terrain, index: UVec2, step: u32) -> Vec3 {
    let (low, high) =
        (index.saturating_sub(UVec2::splat(step)), (index + step).min(terrain.points() - 1));
    let rise = Vec2::new(
        terrain.height_of(index.with_x(high.x)) - terrain.height_of(index.with_x(low.x)),
        terrain.height_of(index.with_y(high.y)) - terrain.height_of(index.with_y(low.y)),
    );
    let slope = rise / ((high - low).as_vec2() * terrain.spacing());
    vec3(-slope.x, 1.0, -slope.y).normalize()
}
