//! The components that make an entity visible.

use std::ops::Range;

use dotwork_assets::LocalBounds;
use dotwork_describe::Describe;
use dotwork_ecs::{Component, Entity, Split};
use dotwork_math::{Aabb, Vec3};
use dotwork_transform::{LocalToWorld, LocalTransform};

use crate::ids::{MaterialId, MeshId};

/// What an entity looks like. A job can write it.
///
/// The entity is drawn if it also has [`LocalBounds`] and a [`LocalToWorld`]; [`Drawable`] gives all
/// three.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Drawn {
    /// The triangles.
    pub mesh: MeshId,
    /// The material of each submesh.
    pub material: MaterialId,
}

/// A mesh with its bounds and material: all that it takes to make an entity visible.
///
/// For a mesh of your own, see [`Graphics::add_mesh`](super::Graphics::add_mesh).
///
/// ```
/// # use dotwork_graphics::*;
/// # use dotwork_transform::LocalTransform;
/// # let mut world = dotwork_ecs::World::new();
/// let cube = world.spawn((Drawable::CUBE.at(LocalTransform::IDENTITY), BaseColor(Color::RED)));
/// assert_eq!(world.get::<Drawn>(cube).unwrap().mesh, MeshId::CUBE);
/// ```
#[derive(Describe, Split, Clone, Copy, Debug, PartialEq)]
#[split(whole)]
pub struct Drawable {
    /// The mesh and the material.
    pub drawn: Drawn,
    /// The box around the mesh.
    pub bounds: LocalBounds,
}

impl Drawable {
    /// A cube, 1 across.
    pub const CUBE: Self = Self::built_in(MeshId::CUBE, 1.0);
    /// A sphere, 1 across.
    pub const SPHERE: Self = Self::built_in(MeshId::SPHERE, 1.0);
    /// A capsule along Y, 1 across and 2 high.
    pub const CAPSULE: Self = Self::built_in(MeshId::CAPSULE, 2.0);
    /// A cylinder along Y, 1 across and 1 high.
    pub const CYLINDER: Self = Self::built_in(MeshId::CYLINDER, 1.0);
    /// A square that faces +Y, 1 across.
    pub const PLANE: Self = Self::built_in(MeshId::PLANE, 0.0);
    /// A cone with its tip at +Y, 1 across and 1 high.
    pub const CONE: Self = Self::built_in(MeshId::CONE, 1.0);

    const fn built_in(mesh: MeshId, height: f32) -> Self {
        let corner = Vec3::new(0.5, height / 2.0, 0.5);
        Self::new(mesh, Aabb::new(Vec3::new(-0.5, -corner.y, -0.5), corner))
    }

    /// A mesh that lies within `bounds`, in the default material.
    pub const fn new(mesh: MeshId, bounds: Aabb) -> Self {
        Self { drawn: Drawn { mesh, material: MaterialId::DEFAULT }, bounds: LocalBounds(bounds) }
    }

    /// The same mesh in another material.
    #[inline(always)]
    #[must_use]
    pub const fn with_material(mut self, material: MaterialId) -> Self {
        self.drawn.material = material;
        self
    }

    /// The components of a visible entity that has this transform.
    #[inline(always)]
    pub fn at(self, place: LocalTransform) -> (Drawn, LocalBounds, LocalTransform, LocalToWorld) {
        (self.drawn, self.bounds, place, LocalToWorld(place.to_matrix()))
    }

    /// The components for an entity that gets its [`LocalToWorld`] some other way.
    #[inline(always)]
    pub const fn components(self) -> (Drawn, LocalBounds) {
        (self.drawn, self.bounds)
    }
}

/// An entity's layer and its part in shadows. Without this, it has the defaults.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[component(shared)]
pub struct DrawSettings {
    /// The layer that it is drawn in, from 0 to 31.
    pub layer: u8,
    /// Whether it shades other things.
    pub casts_shadows: bool,
    /// Whether other things shade it.
    pub receives_shadows: bool,
}

/// Layer 0, casting and receiving shadows.
impl Default for DrawSettings {
    fn default() -> Self {
        Self { layer: 0, casts_shadows: true, receives_shadows: true }
    }
}

/// Keeps an entity out of the picture while it is present and enabled. Systems still see the entity.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[component(enableable)]
pub struct Hidden;

/// Draws the entity only while `near <= distance < far`, by
/// [`View::detail_distance`](super::View::detail_distance).
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct DetailLevel {
    /// The entity whose distance from the camera counts. If it is null, the entity's own does.
    pub group: Entity,
    /// The distance at which the level starts.
    pub near: f32,
    /// The distance at which it ends, which may be infinite.
    pub far: f32,
}

impl DetailLevel {
    /// The level for a range of distances from the camera to `group`.
    pub const fn new(group: Entity, distances: Range<f32>) -> Self {
        Self { group, near: distances.start, far: distances.end }
    }
}
