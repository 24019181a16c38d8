//! Rigid bodies, and what moves them.

use std::ops::BitOr;

use dotwork_describe::Describe;
use dotwork_ecs::{Component, Split};
use dotwork_math::Vec3;

/// Makes an entity a rigid body. Its shape and mass are those of its own [`Collider`](crate::Collider)
/// and of its descendants' colliders.
///
/// While this component is disabled, the body and those colliders are out of the simulation.
///
/// ```
/// # use dotwork_physics::*;
/// let upright = Body { locked_rotation: Axes::X | Axes::Z, ..Body::DYNAMIC };
/// assert!(!upright.locked_rotation.contains(Axes::Y));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(enableable)]
pub struct Body {
    /// Whether it is dynamic, kinematic or fixed.
    pub kind: BodyKind,
    /// The factor by which [`Gravity`] is multiplied for this body.
    pub gravity_scale: f32,
    /// How fast it slows down, if it is dynamic. At 1 it loses about two thirds of its speed in a
    /// second.
    pub linear_damping: f32,
    /// How fast its rotation slows down, on the same scale as `linear_damping`.
    pub angular_damping: f32,
    /// The world's axes along which it does not move, if it is dynamic.
    pub locked_position: Axes,
    /// The world's axes about which it does not turn, if it is dynamic.
    pub locked_rotation: Axes,
    /// Whether it uses continuous collision detection against moving bodies, so that it cannot pass
    /// through one unless that is a bullet too. Every fast dynamic body already uses it against
    /// fixed colliders.
    pub is_bullet: bool,
}

impl Body {
    /// A body that gravity, contacts and impulses move.
    pub const DYNAMIC: Self = Self {
        kind: BodyKind::Dynamic,
        gravity_scale: 1.0,
        linear_damping: 0.0,
        angular_damping: 0.0,
        locked_position: Axes::NONE,
        locked_rotation: Axes::NONE,
        is_bullet: false,
    };
    /// A body that you move.
    pub const KINEMATIC: Self = Self { kind: BodyKind::Kinematic, ..Self::DYNAMIC };
    /// A body that stays where it is put.
    pub const FIXED: Self = Self { kind: BodyKind::Fixed, ..Self::DYNAMIC };
}

impl Default for Body {
    fn default() -> Self {
        Self::DYNAMIC
    }
}

/// What moves a [`Body`].
#[derive(Describe, Split, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "bake", derive(dotwork_bake::Authoring))]
pub enum BodyKind {
    /// It is moved by gravity, contacts and impulses.
    #[default]
    Dynamic,
    /// It is moved by its `Velocity` if it has one, or else by its transform. It pushes dynamic
    /// bodies aside.
    Kinematic,
    /// It is not moved by physics. Writing its transform teleports it, without pushing anything.
    Fixed,
}

/// A set of the axes X, Y and Z. Join them with `|`.
#[derive(Describe, Split, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[split(whole)]
pub struct Axes(u8);

impl Axes {
    /// No axis.
    pub const NONE: Self = Self(0);
    /// The X axis.
    pub const X: Self = Self(1);
    /// The Y axis.
    pub const Y: Self = Self(2);
    /// The Z axis.
    pub const Z: Self = Self(4);
    /// All three.
    pub const ALL: Self = Self(7);

    /// Whether all of `other` are in this set.
    #[must_use]
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for Axes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The velocity of a [`Body`], in world space. Each step reads any value that you wrote, and then
/// writes the new velocity.
///
/// This component is optional: a dynamic body moves without it too.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Velocity {
    /// The linear velocity, in metres a second.
    pub linear: Vec3,
    /// The angular velocity: a vector along the axis of rotation, whose length is in radians a
    /// second.
    pub angular: Vec3,
}

impl Velocity {
    /// Movement with no spin.
    #[inline(always)]
    pub const fn linear(linear: Vec3) -> Self {
        Self { linear, angular: Vec3::ZERO }
    }
}

/// An impulse that the next step applies to a dynamic [`Body`], and then resets to zero. Add to it
/// rather than overwriting it, so that several systems can push at once. To apply a force, add the
/// force multiplied by the length of the step in seconds.
///
/// ```
/// # use dotwork_math::Vec3;
/// # use dotwork_physics::Impulse;
/// let mut impulse = Impulse::default();
/// impulse.add_at(Vec3::Y, Vec3::X);
/// assert_eq!(impulse, Impulse { linear: Vec3::Y, angular: Vec3::Z });
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Impulse {
    /// The linear impulse through the centre of mass, in newton seconds and in world space.
    pub linear: Vec3,
    /// The angular impulse about the centre of mass, in newton metre seconds.
    pub angular: Vec3,
}

impl Impulse {
    /// Adds the impulse `push`, applied at `offset` from the centre of mass. Both are in world
    /// space.
    #[inline(always)]
    pub fn add_at(&mut self, push: Vec3, offset: Vec3) {
        self.linear += push;
        self.angular += offset.cross(push);
    }
}

/// The acceleration of dynamic bodies, as a singleton. A world without one has the default, which is
/// 9.81 downwards.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Gravity(pub Vec3);

impl Default for Gravity {
    fn default() -> Self {
        Self(Vec3::new(0.0, -9.81, 0.0))
    }
}
