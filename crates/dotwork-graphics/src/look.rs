//! How a simulated entity looks on this machine.
//!
//! These components are left out of the hash and of saves, so presentation systems may write them,
//! each peer in its own way. Adding one changes the entity's archetype, so the simulation does that,
//! on all peers alike. The default of each changes nothing.

use dotwork_ecs::Component;
use dotwork_math::Affine3;

use crate::color::Color;
use crate::drawn::Drawn;
use crate::ids::{MaterialId, MeshId};

/// Multiplies an entity's base colour on this machine. The default is white.
///
/// A rollback brings back an earlier value and a load the default, so write it in every frame.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(left_out)]
pub struct Tint(pub Color);

impl Default for Tint {
    fn default() -> Self {
        Self(Color::WHITE)
    }
}

/// Draws an entity with another mesh or material on this machine, or hides it there.
///
/// A rollback brings back an earlier value and a load the default, so write it in every frame.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[component(left_out)]
#[non_exhaustive]
pub struct Look {
    /// The mesh to draw in place of that of [`Drawn`], such as one frame of a flip book.
    pub mesh: Option<MeshId>,
    /// The material to draw in place of that of [`Drawn`].
    pub material: Option<MaterialId>,
    /// Keeps the entity out of the picture, as [`Hidden`](crate::Hidden) does on all machines.
    pub is_hidden: bool,
}

impl Look {
    /// What is drawn for an entity that has this look and `drawn`.
    #[inline(always)]
    pub fn apply(&self, drawn: Drawn) -> Drawn {
        let mesh = self.mesh.unwrap_or(drawn.mesh);
        Drawn { mesh, material: self.material.unwrap_or(drawn.material) }
    }
}

/// The world matrix at which this machine shows an entity, in place of its
/// [`LocalToWorld`](dotwork_transform::LocalToWorld), such as one that is interpolated between frames.
///
/// It moves the entity's mesh, light and camera, and local entities that follow it. It does not move
/// its children, which need their own.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[component(left_out)]
pub struct DrawnMatrix(pub Option<Affine3>);
