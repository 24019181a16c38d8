//! Moves all characters, in parallel.

use dotwork_ecs::{Entity, Lookup, Mut, Query, Res, Time};
use dotwork_math::{Quat, cos, max};
use dotwork_transform::LocalTransform;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::prelude::Vector;

use super::ground::{Footing, MIN_REACH};
use super::mover::{Mover, WALL, capsule};
use super::settings::{Character, CharacterInput, MAX_SPEED};
use super::state::{CharacterState, Ground, Platform, Touches};
use super::surroundings::{Kind, Surroundings, Viewer};
use crate::collider::Collider;
use crate::convert::{Owner, Pose, from_vector, to_groups, to_vector};
use crate::state::Physics;

/// The fastest that gravity makes a character fall, in metres a second.
const TERMINAL_SPEED: f32 = 55.0;
/// An upward speed above this, in metres a second, takes a character off the ground.
const TAKE_OFF: f32 = 1e-3;
/// A slope that is steeper than the limit by only rounding is a floor.
const SLOPE_TOLERANCE: f32 = 1e-4;

pub(super) fn move_characters(
    time: Time,
    physics: Res<Physics>,
    others: Lookup<&Character>,
    mut characters: Query<(
        (Entity, &Character, Option<&Collider>),
        (Mut<LocalTransform>, &mut CharacterInput, &mut CharacterState, &mut Touches),
    )>,
) {
    let (seconds, now) = (time.delta(), time.elapsed());
    if seconds <= 0.0 {
        return;
    }
    let job = characters.job().label("move characters").with((&physics, others.read()));
    job.schedule_parallel(move |(who, (mut place, input, state, touches)), (physics, others)| {
        let (entity, character, collider) = who;
        touches.clear();
        if !state.is_refused {
            // If it has sat out a step, its platform has gone on without it.
            if now - std::mem::replace(&mut state.moved_at, now) > 1.5 * f64::from(seconds) {
                state.forget_ground();
            }
            let is_character =
                &|other| others.has(other) && others.is_enabled(other).unwrap_or(false);
            let collider = collider.copied().unwrap_or_default();
            let step = Step { physics, is_character, entity, character, collider, seconds };
            let moved = step.run(*place, *input, state, touches);
            // A character that stands still is not marked as changed, and costs Rapier nothing.
            if moved != *place {
                *place = moved;
            }
        }
        input.jump = false;
    });
}

/// One step of one character.
struct Step<'a> {
    physics: &'a Physics,
    is_character: &'a dyn Fn(Entity) -> bool,
    entity: Entity,
    character: &'a Character,
    collider: Collider,
    seconds: f32,
}

impl<'a> Step<'a> {
    fn run(
        &self,
        mut place: LocalTransform,
        input: CharacterInput,
        state: &mut CharacterState,
        touches: &'a mut Touches,
    ) -> LocalTransform {
        let Self { character, seconds, .. } = *self;
        let up = to_vector(character.up.normalize());
        let origin = to_vector(place.position) - character.pivot_height * place.scale * up;
        if state.ground.is_some_and(|ground| to_vector(ground.normal).dot(up) <= WALL) {
            // The game has turned `up`, and the ground has become a wall or a ceiling.
            state.forget_ground();
        }
        let (carry, turn) = self.ride(state, origin, up);
        let mut mover = self.mover(place.scale, state, origin, carry, touches);

        if let Some(ground) = state.ground {
            mover.shove(carry, |obstacle, _| obstacle.owner.body != ground.entity);
            state.platform_velocity = from_vector(carry / seconds);
        }
        let overlap = mover.escape();
        state.is_squeezed = overlap > 0.25 * mover.radius;
        let has_room = mover.try_height(character.height_when(input.crouch) * place.scale);
        state.is_crouching = input.crouch || !has_room;

        let footing = self.travel(&mut mover, input, state);
        if let Some(footing) = &footing {
            mover.touch(&footing.hit, Vector::ZERO);
        }
        mover.touches.sort_by_key(|touch| touch.collider);
        state.ground = footing.map(|footing| ground_of(&footing, origin));
        state.actual_velocity = from_vector(mover.feet / seconds);
        place.position += from_vector(mover.feet);
        place.rotation = turn.map_or(place.rotation, |turn| (turn * place.rotation).normalize());
        state.position = Some(place.position);
        place
    }

    /// How far the ground has carried the feet since the last step, and how it has turned about `up`.
    fn ride(&self, state: &mut CharacterState, feet: Vector, up: Vector) -> (Vector, Option<Quat>) {
        let still = (Vector::ZERO, None);
        let Some(Ground { collider, platform: Some(Platform(before)), .. }) = state.ground else {
            return still;
        };
        let now = self.physics.simulation.collider(collider).map(|(_, found)| found.position());
        let Some(now) = now.map(Pose::from_rapier).filter(|&now| now != before) else {
            return still;
        };
        let turn = (now.rotation * before.rotation.inverse()).normalize();
        let arm = from_vector(feet) - before.position;
        let carry = (now.position - before.position) + (turn * arm - arm);
        // A platform that is teleported leaves its riders behind.
        if !(0.0..=MAX_SPEED * self.seconds).contains(&carry.length()) {
            return still;
        }
        let [x, y, z, w] = turn.to_array();
        let axis = up * up.dot(Vector::new(x, y, z));
        let about_up = Quat::from_xyzw(axis.x, axis.y, axis.z, w).try_normalize();
        (
            to_vector(carry),
            about_up.filter(|_| axis != Vector::ZERO && now.rotation != before.rotation),
        )
    }

    fn mover(
        &self,
        scale: f32,
        state: &CharacterState,
        origin: Vector,
        carry: Vector,
        touches: &'a mut Touches,
    ) -> Mover<'a> {
        let Self { physics, is_character, entity, character, collider, seconds } = *self;
        let (up, radius) = (to_vector(character.up.normalize()), character.radius * scale);
        let height = character.height_when(state.is_crouching) * scale;
        let snap_distance = character.snap_distance * scale;
        let shape = capsule(Vector::ZERO, up, radius, height);

        // The box holds an ordinary step. It is widened for another character that comes as fast.
        let motion = to_vector(state.velocity) * seconds;
        let drop = if state.is_grounded() { snap_distance * up } else { Vector::ZERO };
        let expected = shape.bounds().merged(&shape.moved(carry + motion - drop).bounds());
        let expected = expected.loosened(motion.length() + 0.25 * radius + MIN_REACH);

        let groups = to_groups(collider.layers, collider.collides_with);
        let platform = (state.ground.map_or(Entity::NULL, |ground| ground.entity), carry);
        let mass = character.mass;
        let viewer = Viewer {
            physics,
            is_character,
            entity,
            groups,
            mass,
            up,
            seconds,
            origin,
            shape,
            platform,
        };
        Mover {
            surroundings: Surroundings::new(viewer, expected),
            touches,
            feet: Vector::ZERO,
            up,
            radius,
            height,
            step_height: character.step_height * scale,
            snap_distance,
            min_floor: cos(character.max_slope) - SLOPE_TOLERANCE,
        }
    }

    /// Makes the character's own move, on the ground or through the air.
    fn travel(
        &self,
        mover: &mut Mover<'a>,
        input: CharacterInput,
        state: &mut CharacterState,
    ) -> Option<Footing<'a>> {
        let (up, seconds) = (mover.up, self.seconds);
        let gravity = self.physics.simulation.gravity().length() * self.character.gravity_scale;
        let mut velocity = self.steer(mover, input, state, gravity == 0.0);
        let mut platform = to_vector(state.platform_velocity);
        if input.jump && state.is_grounded() {
            velocity =
                mover.level(velocity) + max(velocity.dot(up), self.character.jump_speed) * up;
        }

        state.slope = None;
        let footing = if let Some(ground) = state.ground.filter(|_| velocity.dot(up) <= TAKE_OFF) {
            velocity = mover.level(velocity);
            let point =
                to_vector(ground.point) - mover.surroundings.viewer.origin + platform * seconds;
            mover.walk(velocity * seconds, velocity + platform, (to_vector(ground.normal), point))
        } else {
            let before = velocity + platform;
            let fall = dotwork_math::clamp(before.dot(up) + TERMINAL_SPEED, 0.0, gravity * seconds);
            let mut after = before - fall * up;
            let carried = if state.is_grounded() { platform } else { Vector::ZERO };
            // The mean of the two velocities makes a jump as high at any step length.
            let flight = mover.fly((0.5 * (before + after) - carried) * seconds, &mut after);
            platform = mover.level(platform);
            velocity = after - platform;
            let reach = if flight.met_floor { mover.snap_distance } else { 0.0 };
            let is_falling = after.dot(up) <= TAKE_OFF;
            let footing = if is_falling { mover.settle(reach, None) } else { None };
            if let Some(footing) = &footing {
                mover.touch(&footing.hit, after);
                platform = self.velocity_of_ground(footing, mover.surroundings.viewer.origin);
                velocity = mover.level(after - platform);
            } else {
                state.slope = flight.slope.filter(|_| is_falling).map(from_vector);
            }
            footing
        };
        state.velocity = from_vector(velocity).clamp_length_max(0.999 * MAX_SPEED);
        state.platform_velocity = from_vector(platform).clamp_length_max(MAX_SPEED);
        footing
    }

    /// The character's velocity after it has accelerated towards its wish.
    fn steer(
        &self,
        mover: &Mover,
        input: CharacterInput,
        state: &CharacterState,
        is_weightless: bool,
    ) -> Vector {
        let Character { acceleration, air_acceleration, .. } = *self.character;
        let velocity = to_vector(state.velocity);
        let mut change = to_vector(input.velocity) - velocity;
        if !is_weightless {
            change = mover.level(change);
        }
        if let Some(slope) = state.slope {
            // It cannot brake on a slope that it slides down.
            let downhill = mover.level(to_vector(slope)).normalize_or_zero();
            change -= downhill * dotwork_math::min(change.dot(downhill), 0.0);
        }
        let rate = if state.is_grounded() { acceleration } else { air_acceleration };
        velocity + change.clamp_length_max(rate * self.seconds)
    }

    fn velocity_of_ground(&self, Footing { hit, .. }: &Footing, origin: Vector) -> Vector {
        let body = hit.collider.parent().map(|body| &self.physics.simulation.rapier().bodies[body]);
        body.map_or(Vector::ZERO, |body| body.velocity_at_point(origin + hit.point))
    }
}

fn ground_of(Footing { hit, normal }: &Footing, origin: Vector) -> Ground {
    let Owner { collider, body: entity } = Owner::of(hit.collider);
    let platform =
        (hit.kind != Kind::Fixed).then(|| Platform(Pose::from_rapier(hit.collider.position())));
    let (point, normal) = (from_vector(origin + hit.point), from_vector(*normal));
    Ground { entity, collider, point, normal, platform }
}
