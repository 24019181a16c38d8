//! The component that holds a piece of walkable surface, and how it is read.

use dotwork_ecs::{Component, Failure, Result};
use dotwork_math::{Aabb, Vec2, Vec3, Vec3Swizzles, clamp};

use super::stored::{ArchivedNavGridData, ArchivedNavMeshData, ArchivedNavPolygonData};
use super::stored::{CheckedData, NavMeshData, OPEN, WALL};
use super::{AgentSize, NavArea};

/// One piece of walkable surface, for one size of agent: convex polygons in world space.
///
/// It is immutable, and clones share it. Its entity's transform has no effect on it. The pieces in
/// a world that are for the same size are joined where their [open](NavEdge::Open) edges meet.
///
/// ```
/// # use dotwork_math::{vec2, vec3};
/// # use dotwork_navigation::*;
/// let points = [vec3(0., 0., 0.), vec3(0., 0., 4.), vec3(4., 2., 4.), vec3(4., 2., 0.)];
/// let ramp = NavMesh::from_polygons(AgentSize::PERSON, &points, &[[0, 1, 2], [0, 2, 3]])?;
/// assert_eq!(ramp.polygon(0).height_at(vec2(1.0, 3.0)), 0.5);
/// assert!(ramp.polygon(0).edges().any(|(_, _, beyond)| beyond == NavEdge::Polygon(1)));
/// # Ok::<(), dotwork_ecs::Failure>(())
/// ```
#[derive(Component, Clone, Debug, PartialEq)]
pub struct NavMesh(pub(super) CheckedData);

impl NavMesh {
    pub(super) fn from_data(data: &NavMeshData) -> Result<Self> {
        let explain = |fault| Failure::new(format!("cannot make a `NavMesh`: {fault}"));
        CheckedData::new(data).map(Self).map_err(explain)
    }

    /// The agents that it is for.
    pub fn size(&self) -> AgentSize {
        self.0.blob().size()
    }

    /// A box around its corners, and around the ground between them.
    pub fn bounds(&self) -> Aabb {
        *self.0.blob().bounds
    }

    /// A hash of its contents, the same on every platform. `==` compares identity.
    pub fn content_hash(&self) -> u64 {
        self.0.blob().content_hash()
    }

    /// How many polygons it has.
    #[inline]
    pub fn polygon_count(&self) -> u32 {
        self.0.blob().polygons.len() as u32
    }

    /// One of its polygons.
    ///
    /// # Panics
    /// If `index` is not below [`polygon_count`](Self::polygon_count).
    #[inline]
    pub fn polygon(&self, index: u32) -> NavPolygon<'_> {
        let mesh = &**self.0.blob();
        NavPolygon { mesh, data: &mesh.polygons[index as usize], index }
    }

    /// Its polygons, in the order of their indices.
    pub fn polygons(&self) -> impl ExactSizeIterator<Item = NavPolygon<'_>> {
        (0..self.polygon_count()).map(|index| self.polygon(index))
    }
}

/// What lies beyond an edge of a [`NavPolygon`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NavEdge {
    /// A wall or a drop.
    Wall,
    /// The end of the piece. It is a wall, except where it meets another open edge.
    Open,
    /// The polygon of the same piece with this index, which has the same edge the other way round.
    Polygon(u32),
}

/// A convex polygon of a [`NavMesh`].
#[derive(Clone, Copy)]
pub struct NavPolygon<'a> {
    mesh: &'a ArchivedNavMeshData,
    data: &'a ArchivedNavPolygonData,
    index: u32,
}

impl<'a> NavPolygon<'a> {
    /// Its corners, anticlockwise from above. There are 3 to 64, and some may be in line.
    #[inline]
    pub fn corners(self) -> &'a [Vec3] {
        &self.mesh.corners[self.data.corner_range()]
    }

    /// For each corner: that corner, the next, and what lies beyond the edge between them.
    #[inline]
    pub fn edges(self) -> impl ExactSizeIterator<Item = (Vec3, Vec3, NavEdge)> + use<'a> {
        self.mesh.edges(self.index as usize).map(|(from, to, neighbour)| match neighbour {
            WALL => (from, to, NavEdge::Wall),
            OPEN => (from, to, NavEdge::Open),
            index => (from, to, NavEdge::Polygon(index)),
        })
    }

    /// The kind of ground that it is.
    #[inline]
    pub fn area(self) -> NavArea {
        self.data.area()
    }

    /// The height of the ground at a point of the polygon, given as X and Z. It follows bumps and
    /// steps between the corners. For a point outside, it goes on along the polygon's slope.
    #[inline]
    pub fn height_at(self, point: Vec2) -> f32 {
        let corners = self.corners();
        let offset = point - corners[0].xz();
        if self.data.is_folded {
            return height_in_fan(corners, offset);
        }
        let plane = self.data.level.to_native() + self.data.gradient.dot(offset);
        match self.data.grid.as_ref() {
            Some(grid) => plane + self.sample(&self.mesh.grids[grid.to_native() as usize], offset),
            None => plane,
        }
    }

    /// The lowest and highest that the ground is anywhere in it, or a little beyond those.
    pub fn height_range(self) -> (f32, f32) {
        let (corners, mut bounds) =
            (self.corners(), Aabb::from_points(self.corners().iter().copied()));
        if !self.data.is_folded {
            let offsets = self.data.grid.as_ref().map_or([0.0; 2], |grid| {
                let grid = &self.mesh.grids[grid.to_native() as usize];
                let count =
                    usize::from(grid.columns.to_native()) * usize::from(grid.rows.to_native());
                let values = &self.mesh.offsets[grid.first_offset.to_native() as usize..][..count];
                let ends = [values.iter().min(), values.iter().max()];
                ends.map(|end| f32::from(*end.unwrap_or(&0)) * grid.unit.to_native())
            });
            for corner in corners {
                let rise = self.data.gradient.dot((*corner - corners[0]).xz());
                for offset in offsets {
                    bounds = bounds.including(corner.with_y(self.data.level + rise + offset));
                }
            }
        }
        (bounds.min.y, bounds.max.y)
    }

    /// Blends the four samples around a point.
    #[inline]
    fn sample(self, grid: &ArchivedNavGridData, offset: Vec2) -> f32 {
        let place = (offset - *grid.origin) * grid.samples_per_metre.to_native();
        let split = |place: f32, count: u16| {
            let index = (place as usize).min(usize::from(count) - 2);
            (index, clamp(place - index as f32, 0.0, 1.0))
        };
        let (column, across) = split(place.x, grid.columns.to_native());
        let (row, along) = split(place.y, grid.rows.to_native());
        let columns = usize::from(grid.columns.to_native());
        let first = grid.first_offset.to_native() as usize + row * columns + column;
        let blend = |at: usize| {
            let [left, right] = [at, at + 1].map(|at| f32::from(self.mesh.offsets[at]));
            left + (right - left) * across
        };
        let (near, far) = (blend(first), blend(first + columns));
        (near + (far - near) * along) * grid.unit.to_native()
    }
}

/// The height at an offset from the first corner, in the triangles that share that corner.
fn height_in_fan(corners: &[Vec3], offset: Vec2) -> f32 {
    let mut height = corners[0].y;
    for pair in corners[1..].windows(2) {
        let (a, b) = (pair[0] - corners[0], pair[1] - corners[0]);
        let twice_area = b.xz().perp_dot(a.xz());
        if twice_area > 1e-5 * a.xz().length() * b.xz().length() {
            let (of_a, of_b) = (b.xz().perp_dot(offset), offset.perp_dot(a.xz()));
            height = corners[0].y + (a.y * of_a + b.y * of_b) / twice_area;
            if of_a >= 0.0 {
                break;
            }
        }
    }
    height
}
