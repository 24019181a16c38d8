//! What characters do to dynamic bodies: they push them, and weigh on them.

use dotwork_ecs::Entity;
use dotwork_math::{Vec3, min};
use rapier3d::prelude::{self as rapier, Vector};

use super::settings::Character;
use super::state::{Ground, Touch};
use crate::body::Impulse;
use crate::check;
use crate::convert::{from_vector, to_vector};
use crate::simulation::Simulation;

/// A body bears at most this multiple of its own mass. The solver could not keep a much lighter one
/// still under a character.
const MAX_LOAD: f32 = 20.0;

/// One character's effect on one body.
pub(super) struct Push {
    body: Entity,
    point: Vector,
    direction: Vector,
    /// The character's mass.
    mass: f32,
    kind: PushKind,
}

enum PushKind {
    /// The character ran into the body at this speed, and can give it at most this impulse.
    Bump { speed: f32, limit: f32 },
    /// The character stands on it, and gravity would give the character this speed in one step.
    Weight { speed: f32 },
}

impl Push {
    pub fn bump(character: &Character, touch: &Touch, is_ground: bool, seconds: f32) -> Self {
        let limit = if is_ground { f32::MAX } else { character.push_force * seconds };
        let kind = PushKind::Bump { speed: touch.speed, limit };
        Self::new(character, touch.entity, touch.point, -touch.normal, kind)
    }

    pub fn weight(character: &Character, ground: &Ground, gravity: f32, seconds: f32) -> Self {
        let kind = PushKind::Weight { speed: gravity * character.gravity_scale * seconds };
        Self::new(character, ground.entity, ground.point, -character.up.normalize(), kind)
    }

    fn new(
        character: &Character,
        body: Entity,
        point: Vec3,
        direction: Vec3,
        kind: PushKind,
    ) -> Self {
        let (point, direction) = (to_vector(point), to_vector(direction));
        Self { body, point, direction, mass: character.mass, kind }
    }

    /// Applies the push at once, so that a second character finds the body moving already.
    pub fn apply(&self, simulation: &mut Simulation) {
        let Some(body) = simulation.body(self.body).filter(|body| body.is_dynamic()) else {
            return;
        };
        let arm = self.point - body.center_of_mass();
        let strength = match self.kind {
            PushKind::Weight { speed } => speed * min(self.mass, MAX_LOAD * body.mass()),
            PushKind::Bump { speed, limit } => {
                // This is the impulse of a collision without any bounce.
                let closing = speed - body.velocity_at_point(self.point).dot(self.direction);
                min(closing / (1.0 / self.mass + give(body, arm, self.direction)), limit)
            }
        };
        let mut impulse = Impulse::default();
        impulse.add_at(from_vector(strength * self.direction), from_vector(arm));
        if strength > 0.0 && check::impulse(&impulse).is_ok() {
            simulation.apply_impulse(self.body, impulse);
        }
    }
}

/// The speed that a point of a body gains from a unit impulse there.
fn give(body: &rapier::RigidBody, arm: Vector, direction: Vector) -> f32 {
    let (mass, axis) = (body.mass_properties(), arm.cross(direction));
    direction.dot(mass.effective_inv_mass * direction)
        + axis.dot(mass.effective_world_inv_inertia * axis)
}
