//! The blob of a mesh, and the checks that every blob passes before anything reads it.

use std::borrow::Cow;
use std::ops::Range;

use dotwork_assets::{Blob, blob};
use dotwork_describe::{DecodeError, DecodeErrorKind, Decoder, Describe, Encoder, Entity, Shape};
use dotwork_math::{Aabb, Vec2, Vec3, Vec3Swizzles};

use super::{AgentSize, NavArea};

/// In place of a neighbour: nothing can be beyond this edge.
pub(super) const WALL: u32 = u32::MAX;
/// In place of a neighbour: the surface may go on in another piece.
pub(super) const OPEN: u32 = u32::MAX - 1;
/// The furthest that a point of a mesh may be from the origin, on any axis.
pub(super) const MAX_COORDINATE: f32 = 1e6;
/// The most corners that a polygon may have.
pub(super) const MAX_CORNERS: usize = 64;

#[blob]
#[derive(Clone, Debug, Default)]
pub struct NavMeshData {
    /// The radius, height, step and slope of the agents.
    pub size: [f32; 4],
    pub bounds: Aabb,
    pub polygons: Vec<NavPolygonData>,
    /// The corners of all polygons, one polygon after another.
    pub corners: Vec<Vec3>,
    /// For the edge that starts at each corner: the index of a polygon, `WALL` or `OPEN`.
    pub neighbours: Vec<u32>,
    pub grids: Vec<NavGridData>,
    /// The values of all grids, row after row.
    pub offsets: Vec<i16>,
}

#[blob]
#[derive(Clone, Debug, Default)]
pub struct NavPolygonData {
    pub first_corner: u32,
    pub corner_count: u8,
    pub area: u8,
    /// Whether heights come from the triangles around the first corner, and not from a plane.
    pub is_folded: bool,
    pub cost: f32,
    /// The height of the polygon's plane at the first corner.
    pub level: f32,
    /// How much that plane rises for each metre along X and Z.
    pub gradient: Vec2,
    /// The grid that says how far the ground is from the plane, unless it is level with it.
    pub grid: Option<u32>,
}

/// Samples of how far uneven ground lies above a polygon's plane.
#[blob]
#[derive(Clone, Debug, Default)]
pub struct NavGridData {
    /// Where the first sample is, from the polygon's first corner.
    pub origin: Vec2,
    pub samples_per_metre: f32,
    pub columns: u16,
    pub rows: u16,
    pub first_offset: u32,
    /// The metres that an offset of 1 stands for.
    pub unit: f32,
}

impl NavMeshData {
    pub(super) fn new(size: AgentSize) -> Self {
        Self { size: [size.radius, size.height, size.step, size.slope], ..Self::default() }
    }
}

impl ArchivedNavPolygonData {
    #[inline]
    pub(super) fn corner_range(&self) -> Range<usize> {
        let first = self.first_corner.to_native() as usize;
        first..first + usize::from(self.corner_count)
    }

    #[inline]
    pub(super) fn area(&self) -> NavArea {
        NavArea::new(self.area, self.cost.to_native())
    }
}

impl ArchivedNavMeshData {
    pub(super) fn size(&self) -> AgentSize {
        let [radius, height, step, slope] = [0, 1, 2, 3].map(|index| f32::from(self.size[index]));
        AgentSize { radius, height, step, slope }
    }

    fn check(&self) -> Result<(), String> {
        self.size().check()?;
        let total: u64 = self.polygons.iter().map(|it| u64::from(it.corner_count)).sum();
        if total != self.corners.len() as u64 || self.neighbours.len() != self.corners.len() {
            return Err("its lists differ in length".into());
        }
        let bounds = *self.bounds;
        let is_far = !is_in_range(bounds.min) || !is_in_range(bounds.max);
        if !self.corners.is_empty() && is_far {
            return Err(format!("it reaches further than {MAX_COORDINATE} from the origin"));
        }
        if !self.corners.iter().all(|&corner| bounds.contains(corner)) {
            return Err("a corner is outside its bounds".into());
        }
        let mut next = 0;
        for (index, polygon) in self.polygons.iter().enumerate() {
            if polygon.first_corner != next {
                return Err("its polygons are out of order".into());
            }
            next += u32::from(polygon.corner_count);
            self.check_polygon(polygon).map_err(|fault| format!("polygon {index}: {fault}"))?;
        }
        if !self.grids.iter().all(|grid| self.is_sound(grid)) {
            return Err("a grid of heights is damaged".into());
        }
        match (0..self.polygons.len()).find(|&index| !self.has_mutual_neighbours(index)) {
            Some(index) => {
                Err(format!("polygon {index} does not share an edge with its neighbour"))
            }
            None => Ok(()),
        }
    }

    fn check_polygon(&self, polygon: &ArchivedNavPolygonData) -> Result<(), String> {
        polygon.area().check()?;
        check_outline(&self.corners[polygon.corner_range()])?;
        if !is_in_range(polygon.gradient.extend(polygon.level.to_native())) {
            return Err("it is too steep".into());
        }
        if polygon.grid.as_ref().is_some_and(|it| it.to_native() as usize >= self.grids.len()) {
            return Err("its grid of heights is missing".into());
        }
        Ok(())
    }

    fn is_sound(&self, grid: &ArchivedNavGridData) -> bool {
        let (columns, rows) = (grid.columns.to_native(), grid.rows.to_native());
        let end = u64::from(grid.first_offset.to_native()) + u64::from(columns) * u64::from(rows);
        columns >= 2
            && rows >= 2
            && end <= self.offsets.len() as u64
            && is_in_range(grid.origin.extend(grid.unit.to_native()))
            && (0.0..=MAX_COORDINATE).contains(&grid.samples_per_metre.to_native())
    }

    /// Whether each neighbour of a polygon has the same edge the other way round, leading back.
    fn has_mutual_neighbours(&self, index: usize) -> bool {
        self.edges(index).all(|(from, to, neighbour)| {
            let other = neighbour as usize;
            neighbour >= OPEN
                || (other != index
                    && other < self.polygons.len()
                    && self.edges(other).any(|edge| edge == (to, from, index as u32)))
        })
    }

    /// The start and end of each edge of a polygon, and what is beyond it.
    #[inline]
    pub(super) fn edges(&self, index: usize) -> impl ExactSizeIterator<Item = (Vec3, Vec3, u32)> {
        let range = self.polygons[index].corner_range();
        let (corners, neighbours) = (&self.corners[range.clone()], &self.neighbours[range]);
        (0..corners.len()).map(move |at| {
            (corners[at], *corners.get(at + 1).unwrap_or(&corners[0]), neighbours[at])
        })
    }
}

pub(super) fn is_in_range(point: Vec3) -> bool {
    point.abs().cmple(Vec3::splat(MAX_COORDINATE)).all()
}

/// Twice the area of a polygon seen from above, which is positive if it runs anticlockwise.
pub(super) fn twice_area(corners: &[Vec3]) -> f32 {
    let from_first = |corner: Vec3| (corner - corners[0]).xz();
    corners.windows(2).map(|pair| from_first(pair[1]).perp_dot(from_first(pair[0]))).sum()
}

/// Checks that the corners make a convex polygon, to within the rounding of their coordinates.
pub(super) fn check_outline(corners: &[Vec3]) -> Result<(), String> {
    if !(3..=MAX_CORNERS).contains(&corners.len()) {
        return Err(format!("it has {} corners, and must have 3 to {MAX_CORNERS}", corners.len()));
    }
    if twice_area(corners) <= 0.0 {
        return Err("seen from above, it has no area".into());
    }
    let reach = corners.iter().fold(Vec2::ZERO, |reach, corner| reach.max(corner.xz().abs()));
    let slack = 1e-4 + 1e-6 * reach.max_element();
    for (at, from) in corners.iter().enumerate() {
        let along = (corners[(at + 1) % corners.len()] - *from).xz();
        if corners[..at].iter().any(|earlier| earlier.xz() == from.xz()) {
            return Err("seen from above, two of its corners are at one place".into());
        }
        let is_outside = |corner: &Vec3| {
            let offset = (*corner - *from).xz();
            along.perp_dot(offset) > slack * (along.length() + offset.length())
        };
        if corners.iter().any(is_outside) {
            return Err("it is not convex".into());
        }
    }
    Ok(())
}

/// A blob that has passed the checks. Reading one from a file checks it again, so that no code
/// that follows its indices has to.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct CheckedData(Blob<NavMeshData>);

impl CheckedData {
    pub(super) fn new(data: &NavMeshData) -> Result<Self, String> {
        Self::check(Blob::new(data).map_err(|error| error.to_string())?)
    }

    pub(super) fn check(blob: Blob<NavMeshData>) -> Result<Self, String> {
        blob.check().map(|()| Self(blob))
    }

    #[inline]
    pub(super) fn blob(&self) -> &Blob<NavMeshData> {
        &self.0
    }
}

impl Describe for CheckedData {
    const HAS_ENTITIES: bool = false;
    const HAS_INTERIOR_MUTABILITY: bool = false;

    fn stable_name() -> Cow<'static, str> {
        Blob::<NavMeshData>::stable_name()
    }

    fn shape() -> Shape {
        Blob::<NavMeshData>::shape()
    }

    fn encode(&self, out: &mut Encoder) {
        self.0.encode(out);
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        let start = input.position();
        Self::check(Blob::decode(input)?).map_err(|fault| {
            let message = format!("a navigation mesh is damaged: {fault}");
            DecodeError::new(DecodeErrorKind::Invalid(message), start)
        })
    }

    fn map_entities(&mut self, _: &mut dyn FnMut(Entity) -> Entity) {}
}
