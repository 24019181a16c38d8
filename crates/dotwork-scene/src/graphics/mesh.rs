//! Triangles, and the components that put them in a world.

use std::sync::Arc;

use dotwork_ecs::{Component, Entity};
use dotwork_math::{Aabb, Vec2, Vec3};

use super::Material;
use crate::{Blob, blob};

/// Triangles, in one part per material.
#[blob]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// The name in the model, or nothing.
    pub name: String,
    /// The parts.
    pub submeshes: Vec<Submesh>,
}

impl ArchivedMesh {
    /// How many triangles all the parts hold.
    pub fn triangle_count(&self) -> usize {
        self.submeshes.iter().map(|part| part.triangles.len()).sum()
    }

    /// The box around all vertices. It visits each of them.
    pub fn bounds(&self) -> Aabb {
        Aabb::from_points(self.submeshes.iter().flat_map(|part| part.positions.iter().copied()))
    }
}

/// Triangles of one material. Each list of vertex data is empty or as long as `positions`.
#[blob]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Submesh {
    /// Where each vertex is.
    pub positions: Vec<Vec3>,
    /// Unit normals. Without them, shading is flat.
    pub normals: Vec<Vec3>,
    /// Unit tangents, with the bitangent's sign last.
    pub tangents: Vec<[f32; 4]>,
    /// Texture coordinates, with the origin at the image's top left.
    pub uvs: Vec<Vec2>,
    /// A second set of texture coordinates.
    pub second_uvs: Vec<Vec2>,
    /// Vertex colours, which multiply the base colour.
    pub colors: Vec<[f32; 4]>,
    /// Indices into `positions`, anticlockwise from the front.
    pub triangles: Vec<[u32; 3]>,
}

/// Draws a mesh where the entity is.
#[derive(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshInstance {
    /// The triangles.
    pub mesh: Blob<Mesh>,
    /// A material for each submesh.
    pub materials: Arc<[Material]>,
    /// The layer that it is drawn in, from 0 to 31.
    pub layer: u8,
    /// Whether it shades other things.
    pub casts_shadows: bool,
    /// Whether other things shade it.
    pub receives_shadows: bool,
}

impl MeshInstance {
    /// An instance in layer 0 that casts and receives shadows.
    pub fn new(mesh: Blob<Mesh>, materials: impl Into<Arc<[Material]>>) -> Self {
        let materials = materials.into();
        Self { mesh, materials, layer: 0, casts_shadows: true, receives_shadows: true }
    }
}

/// The box around what an entity draws, in its own space.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct LocalBounds(pub Aabb);

/// Draws the entity only while `near <= distance < far`.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct DetailLevel {
    /// The entity whose distance from the camera counts.
    pub group: Entity,
    /// The distance at which the level starts.
    pub near: f32,
    /// The distance at which it ends, which may be infinite.
    pub far: f32,
}
