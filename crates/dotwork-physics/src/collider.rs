//! Colliders, their shapes and collision layers.

use std::ops::{BitOr, Not};

use dotwork_describe::Describe;
use dotwork_ecs::{Component, Split};
use dotwork_math::{Quat, Vec3};

/// A shape that collides. It is part of the [`Body`](crate::Body) on its entity or on the nearest
/// ancestor that has one. With no such body it is fixed.
///
/// It is scaled with its entity. While this component is disabled, the collider is out of the
/// simulation.
///
/// ```
/// # use dotwork_physics::*;
/// const PICKUPS: CollisionLayers = CollisionLayers::only(3);
/// let coin = Collider { is_trigger: true, layers: PICKUPS, ..Collider::sphere(0.25) };
/// assert_eq!(coin.shape, ColliderShape::Sphere { radius: 0.25 });
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(enableable)]
pub struct Collider {
    /// Its shape.
    pub shape: ColliderShape,
    /// The centre of the shape, in the entity's local space.
    pub center: Vec3,
    /// The rotation of the shape, in the entity's local space.
    pub rotation: Quat,
    /// The kilograms that it adds to its body, whatever its size.
    pub mass: f32,
    /// The coefficient of friction: 0 is like ice, and 1 is like rubber. A contact uses the mean of
    /// its two colliders' values.
    pub friction: f32,
    /// The restitution: the fraction of its speed that it keeps in a bounce, from 0 to 1. A contact
    /// uses the greater of its two colliders' values.
    pub bounciness: f32,
    /// Whether it only reports what enters it, and stops nothing.
    pub is_trigger: bool,
    /// The layers that it is in.
    pub layers: CollisionLayers,
    /// The layers that it collides with. Two colliders interact only if each is in a layer that the
    /// other collides with.
    pub collides_with: CollisionLayers,
}

impl Collider {
    /// A solid collider of 1 kg that is in layer 0 and collides with all layers.
    pub const fn new(shape: ColliderShape) -> Self {
        Self {
            shape,
            center: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            mass: 1.0,
            friction: 0.5,
            bounciness: 0.0,
            is_trigger: false,
            layers: CollisionLayers::only(0),
            collides_with: CollisionLayers::ALL,
        }
    }

    /// A box with edges of these lengths.
    pub const fn cuboid(size: Vec3) -> Self {
        Self::new(ColliderShape::Cuboid { size })
    }

    /// A ball.
    pub const fn sphere(radius: f32) -> Self {
        Self::new(ColliderShape::Sphere { radius })
    }

    /// A capsule along Y. Its height includes both round ends.
    pub const fn capsule(radius: f32, height: f32) -> Self {
        Self::new(ColliderShape::Capsule { radius, height })
    }

    /// A cylinder along Y.
    pub const fn cylinder(radius: f32, height: f32) -> Self {
        Self::new(ColliderShape::Cylinder { radius, height })
    }

    /// A cone with its tip at +Y.
    pub const fn cone(radius: f32, height: f32) -> Self {
        Self::new(ColliderShape::Cone { radius, height })
    }
}

/// A cube that is 1 across.
impl Default for Collider {
    fn default() -> Self {
        Self::cuboid(Vec3::ONE)
    }
}

/// The shape of a [`Collider`], in metres. Under a non-uniform scale, a radius is multiplied by the
/// greatest scale among the axes that it spans.
#[derive(Describe, Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "bake", derive(dotwork_bake::Authoring))]
#[non_exhaustive]
pub enum ColliderShape {
    /// A box.
    Cuboid {
        /// The lengths of its edges.
        size: Vec3,
    },
    /// A ball.
    Sphere {
        /// Half of its width.
        radius: f32,
    },
    /// A cylinder along Y with round ends.
    Capsule {
        /// Half of its width.
        radius: f32,
        /// Its length, including both round ends. If that is less than its width, it is a sphere.
        height: f32,
    },
    /// A cylinder along Y.
    Cylinder {
        /// Half of its width.
        radius: f32,
        /// Its length.
        height: f32,
    },
    /// The convex hull of the points of the entity's `ColliderMesh`.
    Hull,
    /// The triangles of the entity's `ColliderMesh`, which collide on both sides. It has no volume
    /// and no mass, so it cannot be part of a dynamic body.
    Mesh,
    /// A cone with its tip at +Y. Its centre is halfway between the base and the tip.
    Cone {
        /// Half of the width of its base.
        radius: f32,
        /// The distance from its base to its tip.
        height: f32,
    },
    /// A convex hull for each connected piece of the entity's `ColliderMesh`, as
    /// `ColliderMesh::decomposed` makes them. It lets a dynamic body be concave.
    Hulls,
    /// The triangles of the entity's `Terrain`, which push bodies up and never down. It cannot be
    /// part of a dynamic body.
    HeightField,
}

impl ColliderShape {
    /// Whether it is made of the entity's `ColliderMesh`.
    pub(crate) fn uses_mesh(self) -> bool {
        matches!(self, Self::Hull | Self::Hulls | Self::Mesh)
    }
}

/// A set of the 32 collision layers, with layer `n` as bit `n`. `|` gives the union of two sets,
/// and `!` the complement.
#[derive(Describe, Split, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[split(whole)]
pub struct CollisionLayers(pub u32);

impl CollisionLayers {
    /// No layer.
    pub const NONE: Self = Self(0);
    /// Every layer.
    pub const ALL: Self = Self(u32::MAX);

    /// One layer.
    ///
    /// # Panics
    /// If it is over 31.
    pub const fn only(layer: u8) -> Self {
        assert!(layer < 32, "collision layers are numbered from 0 to 31");
        Self(1 << layer)
    }

    /// Whether a layer is in both sets.
    #[must_use]
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for CollisionLayers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for CollisionLayers {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}
