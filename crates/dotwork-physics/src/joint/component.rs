//! The component that joins two bodies.

use dotwork_describe::Describe;
use dotwork_ecs::{Component, Entity};
use dotwork_math::{Quat, Vec3};

use super::Motor;

/// Joins a body to another, or to the world.
///
/// It has two ends, `from` and `to`. Each is an entity with a transform, and is carried by its own
/// [`Body`](crate::Body) or else that of its nearest ancestor. An end with no body is fixed where
/// its transform puts it. For several joints on one body, give each an entity of its own, and set
/// `from`.
///
/// The joint acts while this component is enabled, both ends are in the simulation, and one of them
/// is dynamic. Any field can be changed at any time.
///
/// ```
/// # use dotwork_ecs::*;
/// # use dotwork_math::{Vec3, vec3};
/// # use dotwork_physics::*;
/// # use dotwork_transform::LocalTransform;
/// let mut world = World::new();
/// world.add_plugin(physics_plugin)?;
/// let hinge = Joint::hinge(Vec3::Y).at(vec3(-0.5, 0.0, 0.0)).with_motor(Motor::position(1.0, 2.0));
/// let panel = Collider::cuboid(vec3(1.0, 2.0, 0.1));
/// let door = world.spawn((LocalTransform::IDENTITY, Body::DYNAMIC, panel, hinge, JointState::default()));
///
/// (0..90).for_each(|_| world.update(1.0 / 60.0));
/// assert!((world.get::<JointState>(door)?.angle - 1.0).abs() < 0.01);
/// # Ok::<(), Failure>(())
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(enableable)]
#[non_exhaustive]
pub struct Joint {
    /// Which movements it allows.
    pub kind: JointKind,
    /// The first end. `None` stands for the entity that has this component.
    pub from: Option<Entity>,
    /// The second end. `None` stands for the world.
    pub to: Option<Entity>,
    /// The point that is held, in the space of `from`. It scales with that entity.
    pub anchor: Vec3,
    /// The point that holds it, in the space of `to`. If this is `None`, the next step writes where
    /// `anchor` then is. For a rope or a spring to an entity, it writes that entity's origin.
    pub to_anchor: Option<Vec3>,
    /// The axis of a hinge or a slider, or that about which a ball twists, in the space of `from`.
    pub axis: Vec3,
    /// The rotation of `from` relative to `to` at which the joint's angles are zero. If this is
    /// `None`, the next step writes the rotation that it finds.
    pub rest_rotation: Option<Quat>,
    /// The least and the greatest angle of a hinge or twist of a ball, in radians within ±π, or
    /// offset of a slider, in metres.
    pub limits: Option<[f32; 2]>,
    /// What drives a hinge, a slider or a ball.
    pub motor: Option<Motor>,
    /// Whether the two ends collide with each other. By default only those of ropes and springs do.
    pub collides: bool,
    /// The force above which it [breaks](super::JointBroken), in newtons.
    pub break_force: Option<f32>,
    /// The torque above which it breaks, in newton metres.
    pub break_torque: Option<f32>,
}

/// Which movements a [`Joint`] allows.
#[derive(Describe, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum JointKind {
    /// None.
    Fixed,
    /// Turning about the axis.
    Hinge,
    /// Moving along the axis.
    Slider,
    /// Turning in any way about the anchor.
    Ball {
        /// How far the axis may tilt from where it rests, in radians.
        swing: Option<f32>,
    },
    /// Any that keep the two anchors close enough.
    Rope {
        /// The greatest distance between the anchors, in metres.
        length: f32,
    },
    /// Any, against a force along the line between the anchors.
    Spring {
        /// The distance at which it neither pulls nor pushes, in metres.
        length: f32,
        /// The force for each metre that it is stretched or squeezed, in newtons.
        stiffness: f32,
        /// The force for each metre a second at which its length changes, in newtons.
        damping: f32,
    },
}

impl JointKind {
    /// Whether it only acts on the distance between two separate anchors.
    pub(crate) const fn is_distance(self) -> bool {
        matches!(self, Self::Rope { .. } | Self::Spring { .. })
    }
}

impl Joint {
    /// A joint from this entity's origin to the world, as they stand at the next step.
    pub const fn new(kind: JointKind) -> Self {
        Self {
            kind,
            from: None,
            to: None,
            anchor: Vec3::ZERO,
            to_anchor: None,
            axis: Vec3::Y,
            rest_rotation: None,
            limits: None,
            motor: None,
            collides: kind.is_distance(),
            break_force: None,
            break_torque: None,
        }
    }

    /// A joint that allows no movement.
    pub const fn fixed() -> Self {
        Self::new(JointKind::Fixed)
    }

    /// A joint that turns about an axis.
    pub const fn hinge(axis: Vec3) -> Self {
        Self { axis, ..Self::new(JointKind::Hinge) }
    }

    /// A joint that moves along an axis.
    pub const fn slider(axis: Vec3) -> Self {
        Self { axis, ..Self::new(JointKind::Slider) }
    }

    /// A joint that turns freely.
    pub const fn ball() -> Self {
        Self::new(JointKind::Ball { swing: None })
    }

    /// A ball whose `axis` stays within `swing` radians of where it rests, as a shoulder does. Its
    /// limits bound the twist about that axis.
    pub const fn cone(axis: Vec3, swing: f32) -> Self {
        Self { axis, ..Self::new(JointKind::Ball { swing: Some(swing) }) }
    }

    /// A rope of this many metres.
    pub const fn rope(length: f32) -> Self {
        Self::new(JointKind::Rope { length })
    }

    /// A [spring](JointKind::Spring).
    pub const fn spring(length: f32, stiffness: f32, damping: f32) -> Self {
        Self::new(JointKind::Spring { length, stiffness, damping })
    }

    /// Sets both ends, for a joint on an entity of its own.
    #[must_use]
    pub const fn between(self, from: Entity, to: Entity) -> Self {
        Self { from: Some(from), to: Some(to), ..self }
    }

    /// Sets the second end.
    #[must_use]
    pub const fn to(self, entity: Entity) -> Self {
        Self { to: Some(entity), ..self }
    }

    /// Sets `anchor`.
    #[must_use]
    pub const fn at(self, anchor: Vec3) -> Self {
        Self { anchor, ..self }
    }

    /// Sets `to_anchor`.
    #[must_use]
    pub const fn held_at(self, to_anchor: Vec3) -> Self {
        Self { to_anchor: Some(to_anchor), ..self }
    }

    /// Sets `limits`.
    #[must_use]
    pub const fn with_limits(self, least: f32, greatest: f32) -> Self {
        Self { limits: Some([least, greatest]), ..self }
    }

    /// Sets `motor`.
    #[must_use]
    pub const fn with_motor(self, motor: Motor) -> Self {
        Self { motor: Some(motor), ..self }
    }

    /// Sets `collides`.
    #[must_use]
    pub const fn with_collisions(self, collides: bool) -> Self {
        Self { collides, ..self }
    }

    /// Sets `break_force`.
    #[must_use]
    pub const fn with_break_force(self, newtons: f32) -> Self {
        Self { break_force: Some(newtons), ..self }
    }

    /// Sets `break_torque`.
    #[must_use]
    pub const fn with_break_torque(self, newton_metres: f32) -> Self {
        Self { break_torque: Some(newton_metres), ..self }
    }
}
