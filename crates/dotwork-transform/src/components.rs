//! World matrices, and the links between parents and children.

use dotwork_ecs::{Buffer, BufferElement, Component, Entity};
use dotwork_math::{Affine3, Quat, Vec3, decompose_affine};

use crate::LocalTransform;

/// The matrix from an entity's own space to the world, as of the last update of
/// [`Transforms`](crate::Transforms).
///
/// To write it yourself, leave out the [`LocalTransform`], or give the entity a component with
/// `#[component(write_group = LocalToWorld)]`.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct LocalToWorld(pub Affine3);

impl LocalToWorld {
    /// Where the entity's origin is.
    #[inline(always)]
    pub fn position(&self) -> Vec3 {
        self.0.translation
    }

    /// How the entity is turned, without any scale or shear.
    #[inline(always)]
    pub fn rotation(&self) -> Quat {
        decompose_affine(&self.0).1
    }

    /// The entity's +X axis, as long as its scale makes it.
    #[inline(always)]
    pub fn right(&self) -> Vec3 {
        self.0.matrix3.x_axis
    }

    /// The entity's +Y axis, as long as its scale makes it.
    #[inline(always)]
    pub fn up(&self) -> Vec3 {
        self.0.matrix3.y_axis
    }

    /// The entity's +Z axis, as long as its scale makes it.
    #[inline(always)]
    pub fn forward(&self) -> Vec3 {
        self.0.matrix3.z_axis
    }
}

/// The world matrix of an entity with no parent.
impl From<LocalTransform> for LocalToWorld {
    #[inline(always)]
    fn from(local: LocalTransform) -> Self {
        Self(local.to_matrix())
    }
}

/// A matrix that applies before the [`LocalTransform`], for shear or a scale that differs by axis.
/// Children inherit it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct PostTransform(pub Affine3);

impl PostTransform {
    /// Scales each axis by its own factor.
    #[inline(always)]
    pub fn from_scale(scale: Vec3) -> Self {
        Self(Affine3::from_scale(scale))
    }
}

/// The entity that this one's [`LocalTransform`] is relative to. Add, set or remove it freely. It is
/// a [relationship](dotwork_ecs::Relationship) that refuses loops, and is removed when the parent is
/// destroyed.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[component(relationship(acyclic, sources = Child))]
pub struct Parent(pub Entity);

/// A member of [`Children`].
#[derive(BufferElement, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[buffer(inline = 4, sources_of = Parent)]
pub struct Child(pub Entity);

/// The entities whose [`Parent`] is this one, in the order that they got it. The world adds, keeps
/// and removes the list.
pub type Children = Buffer<Child>;
