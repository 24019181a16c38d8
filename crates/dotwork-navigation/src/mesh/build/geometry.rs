//! The input of a build.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use dotwork_assets::Blob;
use dotwork_ecs::{Component, Failure, Result};
use dotwork_graphics::{Graphics, Mesh, MeshId};
use dotwork_math::{Aabb, Affine3, Mat3, Vec3};
use dotwork_terrain::Terrain;
use twox_hash::XxHash3_64;

use super::shape::Shape;
use crate::mesh::NavArea;
use crate::mesh::stored::{MAX_COORDINATE, is_in_range};

/// What a piece of geometry is to agents. A baker can add it to an entity, which then counts as
/// this whatever `NavArea` its object has.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(baking_only)]
#[non_exhaustive]
pub enum NavGround {
    /// It is in their way, and they can stand on it where it is flat enough.
    Area(NavArea),
    /// It is in their way, and they cannot stand on it.
    Blocked,
    /// It is left out.
    Ignored,
}

impl NavGround {
    /// Ordinary ground.
    pub const WALKABLE: Self = Self::Area(NavArea::GROUND);
}

impl From<NavArea> for NavGround {
    fn from(area: NavArea) -> Self {
        Self::Area(area)
    }
}

/// What a [build](crate::NavMesh::build) makes a mesh from. Agents stand on the side of a triangle
/// from which its corners run anticlockwise, and are stopped by both sides.
///
/// Each method fails if a point is not a number within ±1,000,000, an index is out of range, or an
/// area's number or cost is.
///
/// ```
/// # use dotwork_math::{Affine3, Vec3, vec3};
/// # use dotwork_navigation::*;
/// let mut geometry = NavGeometry::new();
/// geometry.add_triangles(&[Vec3::ZERO, vec3(0., 0., 30.), vec3(30., 0., 0.)], &[[0, 1, 2]], NavGround::WALKABLE)?;
/// geometry.add_volume(Affine3::from_scale(Vec3::splat(10.0)), NavArea::new(1, 4.0).into())?;
/// # Ok::<(), dotwork_ecs::Failure>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct NavGeometry {
    pub(super) objects: Vec<Object>,
    /// The shapes of the meshes that were added, by the hash of their contents.
    shapes: BTreeMap<u64, Arc<Shape>>,
    /// The section of what is added next.
    pub(in crate::mesh) section: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Object {
    pub form: Form,
    pub matrix: Affine3,
    pub label: Label,
    /// The box around it in the world.
    pub bounds: Aabb,
    /// A hash of all the above.
    pub hash: u64,
}

#[derive(Clone, Debug)]
pub(super) enum Form {
    Triangles(Arc<Shape>),
    Terrain(Terrain),
    /// A cube, 1 across, that relabels the ground within it.
    Volume,
}

/// What a surface is: an area unless it is blocked, and the section that it streams with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Label {
    pub area: Option<NavArea>,
    pub section: u32,
}

impl Label {
    /// Of two labels for one place, the one with the higher rank holds.
    pub fn rank(self) -> (u32, u8, u32) {
        let (cost, id) = self.area.map_or((u32::MAX, 0), |area| (area.cost.to_bits(), area.id));
        (cost, id, u32::MAX - self.section)
    }
}

impl NavGeometry {
    /// No geometry.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds triangles in world space, each as three indices into `points`.
    pub fn add_triangles(
        &mut self,
        points: &[Vec3],
        triangles: &[[u32; 3]],
        ground: NavGround,
    ) -> Result {
        let shape = Shape::new(points.to_vec(), triangles.to_vec()).map_err(refusal)?;
        self.add(Form::Triangles(Arc::new(shape)), Affine3::IDENTITY, ground)
    }

    /// Adds a mesh, placed by a matrix. All uses of one mesh share its triangles.
    pub fn add_mesh(&mut self, mesh: &Blob<Mesh>, matrix: Affine3, ground: NavGround) -> Result {
        let shape = match self.shapes.entry(mesh.content_hash()) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => {
                place.insert(Arc::new(Shape::of_mesh(mesh).map_err(refusal)?)).clone()
            }
        };
        self.add(Form::Triangles(shape), matrix, ground)
    }

    /// Adds a solid box.
    pub fn add_box(&mut self, bounds: Aabb, ground: NavGround) -> Result {
        let graphics = Graphics::default();
        let cube = graphics.mesh(MeshId::CUBE, None).expect("the cube is built in");
        let size = Mat3::from_diagonal(bounds.max - bounds.min);
        self.add_mesh(cube, Affine3::from_mat3_translation(size, bounds.center()), ground)
    }

    /// Adds a terrain, placed by a matrix.
    pub fn add_terrain(&mut self, terrain: &Terrain, matrix: Affine3, ground: NavGround) -> Result {
        self.add(Form::Terrain(terrain.clone()), matrix, ground)
    }

    /// Changes what the ground is within a box: a cube, 1 across, that is placed by a matrix. The
    /// box itself is in nobody's way. Where boxes overlap, the costliest holds.
    pub fn add_volume(&mut self, matrix: Affine3, ground: NavGround) -> Result {
        self.add(Form::Volume, matrix, ground)
    }

    fn add(&mut self, form: Form, matrix: Affine3, ground: NavGround) -> Result {
        let area = match ground {
            NavGround::Area(area) => Some(area.check().map(|()| area).map_err(refusal)?),
            NavGround::Blocked => None,
            NavGround::Ignored => return Ok(()),
        };
        let (local_bounds, content) = match &form {
            Form::Triangles(shape) if shape.len() == 0 => return Ok(()),
            Form::Triangles(shape) => (shape.bounds, shape.hash),
            Form::Terrain(terrain) => (terrain.bounds(), terrain.content_hash()),
            Form::Volume => (Aabb::new(Vec3::splat(-0.5), Vec3::splat(0.5)), 0),
        };
        let bounds = local_bounds.transformed(&matrix);
        if !(matrix.is_finite() && is_in_range(bounds.min) && is_in_range(bounds.max)) {
            let Aabb { min, max } = bounds;
            return Err(refusal(format!(
                "it reaches from {min} to {max}, and must be within ±{MAX_COORDINATE}"
            )));
        }
        let label = Label { area, section: self.section };
        let (cost, id, section) = label.rank();
        let words =
            matrix.to_cols_array().map(f32::to_bits).into_iter().chain([cost, id.into(), section]);
        let bytes = Vec::from_iter(words.flat_map(u32::to_le_bytes).chain(content.to_le_bytes()));
        self.objects.push(Object {
            form,
            matrix,
            label,
            bounds,
            hash: XxHash3_64::oneshot(&bytes),
        });
        Ok(())
    }
}

fn refusal(fault: String) -> Failure {
    Failure::new(format!("cannot use geometry for navigation: {fault}"))
}
