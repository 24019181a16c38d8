//! What the simulation knows of one entity, in plain values that a save can hold.

use dotwork_describe::Describe;
use dotwork_math::Vec3;
use rapier3d::prelude::RigidBodyType;

use crate::body::{Body, BodyKind, Velocity};
use crate::check::{self, Checked};
use crate::collider::Collider;
use crate::convert::{Owner, Pose};

/// The values of an entity that were last written to Rapier or read from it. Only differences from
/// these are passed on, so no result depends on which unchanged entities a step happens to visit.
#[derive(Describe, Clone, Copy, Default, PartialEq)]
pub(crate) struct Entry {
    pub body: Presence<KnownBody>,
    pub collider: Presence<KnownCollider>,
}

/// Whether a body or a collider is in the simulation.
#[derive(Describe, Clone, Copy, Default, PartialEq)]
pub(crate) enum Presence<T> {
    /// The component is missing or disabled.
    #[default]
    Out,
    /// It has a bad value, which was reported.
    Refused,
    In(T),
}

impl<T> Presence<T> {
    pub fn known(&self) -> Option<&T> {
        if let Self::In(known) = self { Some(known) } else { None }
    }
}

/// The last synchronised values of a body. Released saves depend on the names of this type, of
/// [`KnownCollider`] and of the types within them.
#[derive(Describe, Clone, Copy, PartialEq)]
pub(crate) struct KnownBody {
    pub settings: Body,
    pub pose: Pose,
    pub velocity: Option<Velocity>,
}

impl KnownBody {
    pub fn rapier_type(&self) -> RigidBodyType {
        match (self.settings.kind, self.velocity) {
            (BodyKind::Dynamic, _) => RigidBodyType::Dynamic,
            (BodyKind::Kinematic, Some(_)) => RigidBodyType::KinematicVelocityBased,
            (BodyKind::Kinematic, None) => RigidBodyType::KinematicPositionBased,
            (BodyKind::Fixed, _) => RigidBodyType::Fixed,
        }
    }

    /// Whether physics writes its transform.
    pub fn is_driven(&self) -> bool {
        matches!(self.rapier_type(), RigidBodyType::Dynamic | RigidBodyType::KinematicVelocityBased)
    }

    /// Validates values that came from a save.
    pub fn check(&self) -> Checked {
        check::body(&self.settings)?;
        check::stored_pose(self.pose)?;
        self.velocity.iter().try_for_each(check::stored_velocity)
    }
}

/// The last synchronised values of a collider.
#[derive(Describe, Clone, Copy, PartialEq)]
pub(crate) struct KnownCollider {
    pub settings: Collider,
    /// The content hash of the `ColliderMesh` or the `Terrain` that its shape is made of.
    pub mesh: Option<u64>,
    pub owner: Owner,
    /// Relative to its body or, if it has none, to the world.
    pub pose: Pose,
    pub scale: Vec3,
}

impl KnownCollider {
    pub fn has_shape_of(&self, other: &Self) -> bool {
        (self.settings.shape, self.mesh, self.scale)
            == (other.settings.shape, other.mesh, other.scale)
    }

    /// Validates values that came from a save.
    pub fn check(&self) -> Checked {
        check::collider(&self.settings)?;
        check::scale(self.settings.shape, self.scale)?;
        check::stored_pose(self.pose)
    }
}
