//! What characters do to dynamic bodies: they push them, and weigh on them.

use dotwork_ecs::World;
use dotwork_math::{Vec3, min};
use rapier3d::prelude::{self as rapier, Vector};

use super::settings::Character;
use super::state::{CharacterState, Ground, Touch, Touches};
use crate::body::Impulse;
use crate::check;
use crate::convert::{from_vector, to_vector};
use crate::simulation::{Push, Simulation};

/// A body bears at most this multiple of its own mass. The solver could not keep a much lighter one
/// still under a character.
const MAX_LOAD: f32 = 20.0;

/// Passes on what each character touched in its last move, in the order of a query.
pub(crate) fn push_bodies(world: &mut World, simulation: &mut Simulation, seconds: f32) {
    let mut weights = Vec::new();
    for (character, state, touches) in
        world.query::<(&Character, &CharacterState, &Touches)>().iter()
    {
        if state.is_refused {
            continue;
        }
        let ground = state.ground.filter(|ground| ground.platform.is_some());
        for touch in touches.iter().filter(|touch| touch.speed > 0.0) {
            let is_landing = ground.is_some_and(|ground| ground.collider == touch.collider);
            let limit = if is_landing { f32::MAX } else { character.push_force * seconds };
            // The impulse acts at once, so that a second character finds the body moving already.
            if let Some(impulse) = bump(simulation, character, touch, limit) {
                simulation.apply_impulse(touch.entity, impulse);
            }
        }
        let is_walking = state.velocity != Vec3::ZERO;
        weights
            .extend(ground.and_then(|ground| weight(simulation, character, &ground, is_walking)));
    }
    if !weights.is_empty() {
        simulation.push(weights);
    }
}

/// The impulse of a collision without any bounce, up to a limit.
fn bump(
    simulation: &Simulation,
    character: &Character,
    touch: &Touch,
    limit: f32,
) -> Option<Impulse> {
    let body = simulation.body(touch.entity).filter(|body| body.is_dynamic())?;
    let (point, direction) = (to_vector(touch.point), -to_vector(touch.normal));
    let arm = point - body.center_of_mass();
    let closing = touch.speed - body.velocity_at_point(point).dot(direction);
    let strength = min(closing / (1.0 / character.mass + give(body, arm, direction)), limit);
    let mut impulse = Impulse::default();
    impulse.add_at(from_vector(strength * direction), from_vector(arm));
    (closing > 0.0 && check::impulse(&impulse).is_ok()).then_some(impulse)
}

/// The speed that a point of a body gains from a unit impulse there.
fn give(body: &rapier::RigidBody, arm: Vector, direction: Vector) -> f32 {
    let (mass, axis) = (body.mass_properties(), arm.cross(direction));
    direction.dot(mass.effective_inv_mass * direction)
        + axis.dot(mass.effective_world_inv_inertia * axis)
}

/// A body can fall asleep under a character that stands still.
fn weight(
    simulation: &Simulation,
    character: &Character,
    ground: &Ground,
    wakes: bool,
) -> Option<Push> {
    let body = simulation.body(ground.entity).filter(|body| body.is_dynamic())?;
    let gravity = simulation.gravity().length() * character.gravity_scale;
    let force = -character.up.normalize() * gravity * min(character.mass, MAX_LOAD * body.mass());
    let torque = (ground.point - from_vector(body.center_of_mass())).cross(force);
    Some(Push { body: ground.entity, force, torque, wakes }).filter(|push| push.check().is_ok())
}
