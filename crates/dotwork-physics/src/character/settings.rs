//! What the game writes: a character's settings, and its wish.

use dotwork_ecs::Component;
use dotwork_math::Vec3;
use dotwork_transform::LocalTransform;

use super::state::{CharacterState, Touches};
use crate::check::{Checked, MAX_VALUE, number};
use crate::collider::{Collider, ColliderShape};

/// A character's collider is this many metres thinner than the character, so that it does not rub
/// on the dynamic bodies that the character touches.
pub(super) const SKIN: f32 = 0.01;
/// The bound on a character's speeds, in metres a second.
pub(super) const MAX_SPEED: f32 = 1000.0;
const MAX_SLOPE_DEGREES: f32 = 85.0;
const RADII: (f32, f32) = (0.05, 100.0);

/// Makes an entity an upright capsule that walks, jumps and crouches as its [`CharacterInput`] says.
/// Each step moves its `LocalTransform`, and writes its [`CharacterState`] and its [`Touches`].
///
/// The first step gives it a kinematic [`Body`](crate::Body) and a [`Collider`], unless it has them.
/// That collider's layers say what stops the character, and its shape is kept up to date. While this
/// component is disabled, the character does not move.
///
/// Lengths are in metres, and are scaled with the entity.
///
/// ```
/// # use dotwork_ecs::*;
/// # use dotwork_math::{Vec3, vec3};
/// # use dotwork_physics::*;
/// # use dotwork_transform::LocalTransform;
/// let mut world = World::new();
/// world.add_plugin(physics_plugin)?;
/// world.spawn((LocalTransform::from_xyz(0.0, -0.5, 0.0), Collider::cuboid(vec3(20.0, 1.0, 20.0))));
/// world.spawn((LocalTransform::from_xyz(3.5, 0.5, 0.0), Collider::default()));
/// let walker = world.spawn(Character { radius: 0.5, ..Character::default() });
///
/// world.get_mut::<CharacterInput>(walker)?.velocity = 4.0 * Vec3::X;
/// (0..60).for_each(|_| world.update(1.0 / 60.0));
/// assert!(world.get::<LocalTransform>(walker)?.position.distance(vec3(2.5, 0.0, 0.0)) < 0.001);
/// assert!(world.get::<CharacterState>(walker)?.is_grounded());
/// # Ok::<(), Failure>(())
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(enableable, chunk_rows = 128)]
#[component(require(LocalTransform, CharacterInput, CharacterState, Touches))]
pub struct Character {
    /// Half of its width.
    pub radius: f32,
    /// Its height when it stands, including both round ends.
    pub height: f32,
    /// Its height when it crouches. It is kept between the character's width and its `height`.
    pub crouch_height: f32,
    /// How far the entity's position is above the feet.
    pub pivot_height: f32,
    /// The highest step that it walks up.
    pub step_height: f32,
    /// The deepest drop that it walks down without leaving the ground.
    pub snap_distance: f32,
    /// The steepest slope that it can stand on, in radians.
    pub max_slope: f32,
    /// How fast its velocity approaches the wish on the ground, in metres a second squared.
    pub acceleration: f32,
    /// The same in the air.
    pub air_acceleration: f32,
    /// The upward speed at the start of a jump, in metres a second.
    pub jump_speed: f32,
    /// The factor on the strength of [`Gravity`](crate::Gravity). Without gravity it follows the
    /// wish up and down too, as on a ladder or in water.
    pub gravity_scale: f32,
    /// The direction from its feet to its head, in world space. It falls the opposite way.
    pub up: Vec3,
    /// The kilograms with which it weighs on dynamic bodies.
    pub mass: f32,
    /// The greatest force with which it pushes a dynamic body, in newtons.
    pub push_force: f32,
}

/// A person who is 1.8 m tall.
impl Default for Character {
    fn default() -> Self {
        Self {
            radius: 0.3,
            height: 1.8,
            crouch_height: 1.0,
            pivot_height: 0.0,
            step_height: 0.35,
            snap_distance: 0.35,
            max_slope: 45.0_f32.to_radians(),
            acceleration: 50.0,
            air_acceleration: 15.0,
            jump_speed: 5.0,
            gravity_scale: 1.0,
            up: Vec3::Y,
            mass: 70.0,
            push_force: 600.0,
        }
    }
}

impl Character {
    /// Its height before scaling.
    pub(super) fn height_when(&self, is_crouching: bool) -> f32 {
        match is_crouching {
            true => dotwork_math::clamp(self.crouch_height, 2.0 * self.radius, self.height),
            false => self.height,
        }
    }

    /// The collider with the character's shape, and the other settings of `collider`.
    pub(super) fn fit(&self, collider: Collider, is_crouching: bool, scale: f32) -> Collider {
        let (height, skin) = (self.height_when(is_crouching), SKIN / scale);
        Collider {
            shape: ColliderShape::Capsule {
                radius: self.radius - skin,
                height: height - 2.0 * skin,
            },
            center: (0.5 * height - self.pivot_height) * Vec3::Y,
            ..collider
        }
    }

    pub(super) fn check(&self, scale: f32) -> Checked {
        let (radius, longest) = (self.radius, 10.0 * RADII.1);
        number("its scale", scale, 1e-3, 1e3)?;
        number("`Character.radius`", radius, RADII.0 / scale, RADII.1 / scale)?;
        number("`Character.height`", self.height, 2.0 * radius, longest / scale)?;
        number("`Character.crouch_height`", self.crouch_height, 0.0, longest / scale)?;
        number("`Character.pivot_height`", self.pivot_height, -longest / scale, longest / scale)?;
        number("`Character.step_height`", self.step_height, 0.0, self.height)?;
        number("`Character.snap_distance`", self.snap_distance, 0.0, longest / scale)?;
        if !(0.0..=MAX_SLOPE_DEGREES.to_radians()).contains(&self.max_slope) {
            let degrees = self.max_slope.to_degrees();
            return Err(format!(
                "`Character.max_slope` is {degrees} degrees, but must be from 0 to {MAX_SLOPE_DEGREES}"
            ));
        }
        number("`Character.acceleration`", self.acceleration, 0.0, f32::INFINITY)?;
        number("`Character.air_acceleration`", self.air_acceleration, 0.0, f32::INFINITY)?;
        number("`Character.jump_speed`", self.jump_speed, 0.0, MAX_SPEED)?;
        number("`Character.gravity_scale`", self.gravity_scale, 0.0, MAX_VALUE)?;
        number("the length of `Character.up`", self.up.length(), 1e-6, MAX_VALUE)?;
        number("`Character.mass`", self.mass, 0.0, 1e6)?;
        number("`Character.push_force`", self.push_force, 0.0, MAX_VALUE)
    }
}

/// What a [`Character`] wishes to do. Write it in any group.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct CharacterInput {
    /// The velocity to walk at, in metres a second. It has the world's axes, and adds to the motion
    /// of a platform. Its upward part counts only for a character without gravity.
    pub velocity: Vec3,
    /// Whether to jump. The next step jumps if the character is on the ground, and resets this
    /// either way.
    pub jump: bool,
    /// Whether to crouch. Without it, the character stands up as soon as there is room.
    pub crouch: bool,
}
