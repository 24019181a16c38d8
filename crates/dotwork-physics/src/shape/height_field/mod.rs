//! A terrain as one of Parry's shapes. It reads the terrain's own heights, and so takes no time to make
//! and no memory.
//!
//! Parry's height field would need a copy of them for each scale, lets rays slip between its cells,
//! and cannot tell whether it meets a trigger. Parry knows nothing of this shape, so the simulation's
//! dispatcher sends the queries on it here.

mod contacts;
mod rays;

use dotwork_math::{IVec2, UVec2, Vec2, Vec3, Vec3Swizzles, floor_to_i32, max, min};
use dotwork_terrain::Terrain;
use rapier3d::parry::bounding_volume::{BoundingSphere, BoundingVolume};
use rapier3d::parry::query::{PointProjection, PointQuery};
use rapier3d::parry::shape::TypedShape;
use rapier3d::prelude::{Aabb, FeatureId, MassProperties, Shape, ShapeType, Triangle, Vector};

pub(crate) use self::contacts::{find_contacts, sweep};
use crate::check::{Checked, MAX_SIZE};
use crate::convert::{MIN_RADIUS, from_vector, to_vector};

/// The corners of the two triangles of a cell, as [`Terrain::triangles`] has them.
const CELL: [[IVec2; 3]; 2] = [[IVec2::ZERO, IVec2::Y, IVec2::X], [IVec2::Y, IVec2::ONE, IVec2::X]];

#[derive(Clone)]
pub(crate) struct HeightField {
    terrain: Terrain,
    /// X is negative if it is mirrored.
    scale: Vec3,
    bounds: Aabb,
}

/// One triangle of a height field.
struct Facet {
    /// They increase in the order in which facets are visited.
    id: u32,
    /// The columns and rows of its corners.
    indices: [IVec2; 3],
    /// Its normal points up.
    triangle: Triangle,
}

impl HeightField {
    pub fn new(terrain: Terrain, scale: Vec3) -> Checked<Self> {
        let least = MIN_RADIUS / terrain.spacing();
        let across = max(scale.x.abs(), least.x).copysign(scale.x);
        let scale = Vec3::new(across, scale.y.abs(), max(scale.z.abs(), least.y));
        let own = terrain.bounds();
        let corners = [own.min, own.max].map(|corner| to_vector(corner * scale));
        if !corners.iter().all(|corner| corner.abs().cmple(Vector::splat(MAX_SIZE)).all()) {
            return Err(format!("`Terrain` reaches further than {MAX_SIZE} at a scale of {scale}"));
        }
        Ok(Self { terrain, scale, bounds: Aabb::from_points(corners) })
    }

    /// The longer side of a cell.
    pub fn spacing(&self) -> f32 {
        self.steps().abs().max_element()
    }

    /// How many cells it has along X and along Z.
    pub fn cells(&self) -> IVec2 {
        self.terrain.points().as_ivec2() - 1
    }

    /// The point of the grid in this column and row, unless that is beyond the rim.
    pub fn point(&self, index: IVec2) -> Option<Vector> {
        let is_inside = (index.cmpge(IVec2::ZERO) & index.cmple(self.cells())).all();
        is_inside.then(|| self.inner_point(index))
    }

    /// Visits the triangles that may touch a box, each with a number of its own. Their normals point
    /// up, and neighbours have the same bits for the corners that they share.
    pub fn for_each_triangle(&self, region: &Aabb, mut visit: impl FnMut(u32, &Triangle)) {
        self.for_each_facet(region, |facet| visit(facet.id, &facet.triangle));
    }

    fn for_each_facet(&self, region: &Aabb, mut visit: impl FnMut(&Facet)) {
        let Some((first, last)) = self.cells_in(region) else { return };
        let (heights, columns) = (self.terrain.heights(), self.terrain.points().x as usize);
        for row in first.y..=last.y {
            for column in first.x..=last.x {
                let at = row as usize * columns + column as usize;
                let [a, b, c, d] = [
                    heights[at],
                    heights[at + 1],
                    heights[at + columns],
                    heights[at + columns + 1],
                ];
                if max(max(a, b), max(c, d)) * self.scale.y >= region.mins.y
                    && min(min(a, b), min(c, d)) * self.scale.y <= region.maxs.y
                {
                    visit(&self.facet(IVec2::new(column, row), 0));
                    visit(&self.facet(IVec2::new(column, row), 1));
                }
            }
        }
    }

    /// The first and the last of the cells above or below a box, unless the box misses the bounds.
    fn cells_in(&self, region: &Aabb) -> Option<(IVec2, IVec2)> {
        // This covers the rounding of the points, in cells.
        const MARGIN: f32 = 0.01;
        let [a, b] = [region.mins, region.maxs].map(|corner| self.grid_place(corner));
        let cells = (self.cell_at(a.min(b) - MARGIN), self.cell_at(a.max(b) + MARGIN));
        region.intersects(&self.bounds).then_some(cells)
    }

    /// The triangle that is above or below a point.
    fn facet_at(&self, point: Vector) -> Option<Facet> {
        let place = self.grid_place(point);
        let (cell, is_inside) =
            (self.cell_at(place), place.cmpge(Vec2::ZERO) & place.cmple(self.cells().as_vec2()));
        let half = usize::from((place - cell.as_vec2()).element_sum() > 1.0);
        is_inside.all().then(|| self.facet(cell, half))
    }

    fn facet(&self, cell: IVec2, half: usize) -> Facet {
        let [a, b, c] = CELL[half];
        let indices = if self.scale.x < 0.0 {
            [cell + a, cell + c, cell + b]
        } else {
            [cell + a, cell + b, cell + c]
        };
        let id = 2 * (cell.y * self.cells().x + cell.x) as u32 + half as u32;
        let [a, b, c] = indices;
        Facet {
            id,
            indices,
            triangle: Triangle::new(self.inner_point(a), self.inner_point(b), self.inner_point(c)),
        }
    }

    fn inner_point(&self, index: IVec2) -> Vector {
        to_vector(self.terrain.point(UVec2::new(index.x as u32, index.y as u32)) * self.scale)
    }

    /// How far X goes from one column to the next, and Z from one row to the next.
    fn steps(&self) -> Vec2 {
        self.terrain.spacing() * self.scale.xz()
    }

    /// The column and the row of a point, with their fractions.
    fn grid_place(&self, point: Vector) -> Vec2 {
        from_vector(point).xz() / self.steps() + 0.5 * self.cells().as_vec2()
    }

    fn cell_at(&self, place: Vec2) -> IVec2 {
        IVec2::new(floor_to_i32(place.x), floor_to_i32(place.y))
            .clamp(IVec2::ZERO, self.cells() - 1)
    }
}

impl PointQuery for HeightField {
    /// It searches ever larger boxes, until one holds the sphere through the nearest point in it.
    fn project_local_point(&self, point: Vector, _: bool) -> PointProjection {
        let (mut nearest, mut reach) = (self.inner_point(IVec2::ZERO), 0.5 * self.spacing());
        while reach < point.distance(nearest) {
            reach *= 2.0;
            self.for_each_triangle(
                &Aabb::from_half_extents(point, Vector::splat(reach)),
                |_, it| {
                    let found = it.project_local_point(point, true).point;
                    nearest = if point.distance(found) < point.distance(nearest) {
                        found
                    } else {
                        nearest
                    };
                },
            );
        }
        PointProjection::new(false, nearest)
    }

    fn project_local_point_and_get_feature(&self, point: Vector) -> (PointProjection, FeatureId) {
        (self.project_local_point(point, false), FeatureId::Unknown)
    }
}

impl Shape for HeightField {
    fn compute_local_aabb(&self) -> Aabb {
        self.bounds
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        self.bounds.bounding_sphere()
    }

    fn clone_dyn(&self) -> Box<dyn Shape> {
        Box::new(self.clone())
    }

    fn scale_dyn(&self, scale: Vector, _: u32) -> Option<Box<dyn Shape>> {
        Some(Box::new(Self::new(self.terrain.clone(), self.scale * from_vector(scale)).ok()?))
    }

    fn mass_properties(&self, _: f32) -> MassProperties {
        MassProperties::default()
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    fn as_typed_shape(&self) -> TypedShape<'_> {
        TypedShape::Custom(self)
    }

    /// It is never on a dynamic body, so it is never swept itself.
    fn ccd_thickness(&self) -> f32 {
        MAX_SIZE
    }

    fn ccd_angular_thickness(&self) -> f32 {
        std::f32::consts::FRAC_PI_4
    }
}
