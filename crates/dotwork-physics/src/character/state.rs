//! What a step tells the game about a character, and remembers for the next step.

use dotwork_describe::Describe;
use dotwork_ecs::{Buffer, BufferElement, Component, Entity};
use dotwork_math::Vec3;

use crate::convert::Pose;

/// How a [`Character`](crate::Character) moves, and what it stands on.
///
/// ```
/// # use dotwork_math::Vec3;
/// # use dotwork_physics::CharacterState;
/// fn double_jump(state: &mut CharacterState) {
///     if !state.is_grounded() {
///         state.velocity.y = 5.0;
///     }
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct CharacterState {
    /// The velocity at which it tries to move, apart from that of its platform. Write it to throw
    /// the character. With an upward part, it leaves the ground.
    pub velocity: Vec3,
    pub(super) actual_velocity: Vec3,
    /// The velocity of its ground. In the air, this is the level part of what it was at take-off.
    pub(super) platform_velocity: Vec3,
    pub(super) ground: Option<Ground>,
    /// The normal of the steep slope that it slides down.
    pub(super) slope: Option<Vec3>,
    /// Where the last step left it. If it is elsewhere now, the game has moved it.
    pub(super) position: Option<Vec3>,
    /// The elapsed time of the last step that moved it.
    pub(super) moved_at: f64,
    pub(super) is_crouching: bool,
    pub(super) is_squeezed: bool,
    /// Whether it has a bad value, which was reported.
    pub(super) is_refused: bool,
}

impl CharacterState {
    pub(super) fn forget_ground(&mut self) {
        (self.ground, self.slope, self.platform_velocity) = Default::default();
    }

    /// What it stands on, unless it is in the air or slides down a steep slope.
    pub fn ground(&self) -> Option<&Ground> {
        self.ground.as_ref()
    }

    /// Whether it has a [`ground`](Self::ground).
    pub fn is_grounded(&self) -> bool {
        self.ground.is_some()
    }

    /// How fast it really moved through the world in the last step, with its platform and after
    /// all collisions.
    pub fn actual_velocity(&self) -> Vec3 {
        self.actual_velocity
    }

    /// The velocity that it has from its platform, or took from it into the air.
    pub fn platform_velocity(&self) -> Vec3 {
        self.platform_velocity
    }

    /// Whether it slides down a slope that is too steep to stand on.
    pub fn is_sliding(&self) -> bool {
        self.slope.is_some()
    }

    /// Whether it crouches, by its wish or for lack of room.
    pub fn is_crouching(&self) -> bool {
        self.is_crouching
    }

    /// Whether something overlaps it by more than a quarter of its radius, and it has no way out.
    pub fn is_squeezed(&self) -> bool {
        self.is_squeezed
    }
}

/// What a character stands on.
#[derive(Describe, Clone, Copy, Debug, PartialEq)]
pub struct Ground {
    /// The entity of the body, or of the collider if that has no body.
    pub entity: Entity,
    /// The entity of the collider.
    pub collider: Entity,
    /// The point of contact, in world space.
    pub point: Vec3,
    /// The normal of the ground, which is never steeper than the character's `max_slope`. It leans
    /// a little as the character's round foot rolls over an edge.
    pub normal: Vec3,
    /// Where the collider was, if it is part of a body that can move.
    pub(super) platform: Option<Platform>,
}

#[derive(Describe, Clone, Copy, PartialEq)]
pub(super) struct Platform(pub Pose);

impl std::fmt::Debug for Platform {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Platform").field(&self.0.position).field(&self.0.rotation).finish()
    }
}

/// All the colliders that a [`Character`](crate::Character) ran into, was pushed by or stood on in
/// the last step, each once and sorted by `collider`.
pub type Touches = Buffer<Touch>;

/// A solid collider that a character touched. It is the element of [`Touches`].
#[derive(BufferElement, Clone, Copy, Debug, PartialEq)]
#[buffer(inline = 3)]
#[non_exhaustive]
pub struct Touch {
    /// The entity of the body, or of the collider if that has no body.
    pub entity: Entity,
    /// The entity of the collider.
    pub collider: Entity,
    /// The point of contact, in world space.
    pub point: Vec3,
    /// The direction in which the contact pushes the character.
    pub normal: Vec3,
    /// How fast the character was moving against that normal, in metres a second. For the ground,
    /// it is the speed of the landing, and 0 in later steps.
    pub speed: f32,
}
