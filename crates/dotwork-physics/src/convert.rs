//! Conversions between our types and Rapier's, which uses its own version of glam.

use dotwork_describe::Describe;
use dotwork_ecs::Entity;
use dotwork_math::{Quat, Vec3, max};
use rapier3d::prelude as rapier;

use crate::body::{Axes, Velocity};
use crate::check::Checked;
use crate::collider::{ColliderShape, CollisionLayers};
use crate::mesh::ColliderMesh;

/// Scaling never makes a shape thinner than this, so that something can grow from nothing.
pub(crate) const MIN_RADIUS: f32 = 1e-4;

pub(crate) fn to_vector(vector: Vec3) -> rapier::Vector {
    vector.to_array().into()
}

pub(crate) fn from_vector(vector: rapier::Vector) -> Vec3 {
    vector.to_array().into()
}

pub(crate) fn velocity_of(body: &rapier::RigidBody) -> Velocity {
    Velocity { linear: from_vector(body.linvel()), angular: from_vector(body.angvel()) }
}

/// The vector with zero along the locked axes.
pub(crate) fn unlocked(vector: Vec3, locked: Axes) -> Vec3 {
    let part = |axis, value| if locked.contains(axis) { 0.0 } else { value };
    Vec3::new(part(Axes::X, vector.x), part(Axes::Y, vector.y), part(Axes::Z, vector.z))
}

/// A position and a rotation.
#[derive(Describe, Clone, Copy, PartialEq)]
pub(crate) struct Pose {
    pub position: Vec3,
    pub rotation: Quat,
}

impl Pose {
    pub fn from_rapier(pose: &rapier::Pose) -> Self {
        let rotation = Quat::from_array(pose.rotation.to_array());
        Self { position: from_vector(pose.translation), rotation }
    }

    pub fn to_rapier(self) -> rapier::Pose {
        let rotation = rapier::Rotation::from_array(self.rotation.normalize().to_array());
        rapier::Pose::from_parts(to_vector(self.position), rotation)
    }
}

/// The entities that one of Rapier's colliders belongs to. They are packed into its user data.
#[derive(Describe, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Owner {
    pub collider: Entity,
    /// The same as `collider` if the collider has no body.
    pub body: Entity,
}

impl Owner {
    pub fn of(collider: &rapier::Collider) -> Self {
        let bits = collider.user_data;
        Self { collider: entity_from_data(bits), body: entity_from_data(bits >> 64) }
    }

    pub fn to_data(self) -> u128 {
        entity_to_data(self.collider) | entity_to_data(self.body) << 64
    }
}

pub(crate) fn entity_to_data(entity: Entity) -> u128 {
    u128::from(entity.index()) | u128::from(entity.generation()) << 32
}

pub(crate) fn entity_from_data(bits: u128) -> Entity {
    Entity::from_parts(bits as u32, (bits >> 32) as u32)
}

/// Builds a new shape, of any kind but a height field.
pub(crate) fn to_shape(
    shape: ColliderShape,
    mesh: Option<&ColliderMesh>,
    signed_scale: Vec3,
) -> Checked<rapier::SharedShape> {
    let mesh = mesh.ok_or("its shape needs a `ColliderMesh`");
    let scale = signed_scale.abs();
    let across = max(scale.x, scale.z);
    let bounded = |radius: f32| max(radius, MIN_RADIUS);
    Ok(match shape {
        ColliderShape::Cuboid { size } => {
            let [x, y, z] = (0.5 * size * scale).to_array().map(bounded);
            rapier::SharedShape::cuboid(x, y, z)
        }
        ColliderShape::Sphere { radius } => {
            rapier::SharedShape::ball(bounded(radius * max(across, scale.y)))
        }
        ColliderShape::Capsule { radius, height } => {
            let radius = bounded(radius * across);
            match 0.5 * height * scale.y - radius {
                half if half < MIN_RADIUS => rapier::SharedShape::ball(radius),
                half => rapier::SharedShape::capsule_y(half, radius),
            }
        }
        ColliderShape::Cylinder { radius, height } => {
            rapier::SharedShape::cylinder(bounded(0.5 * height * scale.y), bounded(radius * across))
        }
        ColliderShape::Cone { radius, height } => {
            rapier::SharedShape::cone(bounded(0.5 * height * scale.y), bounded(radius * across))
        }
        ColliderShape::HeightField => return Err("its shape needs a `Terrain`".into()),
        ColliderShape::Hull => mesh?.to_hull(signed_scale)?,
        ColliderShape::Hulls => mesh?.to_hulls(signed_scale)?,
        ColliderShape::Mesh => mesh?.to_surface(signed_scale)?,
    })
}

pub(crate) fn to_groups(
    layers: CollisionLayers,
    collides_with: CollisionLayers,
) -> rapier::InteractionGroups {
    let [layers, collides_with] = [layers.0, collides_with.0].map(rapier::Group::from_bits_retain);
    rapier::InteractionGroups::new(layers, collides_with, rapier::InteractionTestMode::And)
}

pub(crate) fn to_locks(position: Axes, rotation: Axes) -> rapier::LockedAxes {
    use rapier::LockedAxes as Locks;
    let mut locks = Locks::empty();
    for (axis, along, about) in [
        (Axes::X, Locks::TRANSLATION_LOCKED_X, Locks::ROTATION_LOCKED_X),
        (Axes::Y, Locks::TRANSLATION_LOCKED_Y, Locks::ROTATION_LOCKED_Y),
        (Axes::Z, Locks::TRANSLATION_LOCKED_Z, Locks::ROTATION_LOCKED_Z),
    ] {
        locks.set(along, position.contains(axis));
        locks.set(about, rotation.contains(axis));
    }
    locks
}
