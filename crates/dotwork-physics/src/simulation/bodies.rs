//! Adding, changing, pushing and removing Rapier's bodies.

use dotwork_ecs::Entity;
use dotwork_math::{Vec3, max, min};
use rapier3d::prelude::{self as rapier, RigidBodyType};

use super::{KnownBody, Operation, Presence, Simulation};
use crate::body::{Body, BodyKind, Gravity, Impulse, Velocity};
use crate::convert::{Owner, Pose, entity_to_data, to_locks, to_vector, unlocked, velocity_of};

/// Under the Earth's gravity or more, a body that stays below this many metres a second is at rest.
const SLEEP_SPEED: f32 = 0.04;
/// The factor on that speed when there is no gravity.
const WEIGHTLESS_FACTOR: f32 = 1e-3;
/// Above this many radians a second, Rapier's gyroscopic forces would make the spin grow without
/// limit.
const MAX_GYROSCOPIC_SPIN: f32 = 45.0;
/// A difference in position (metres) or in a quaternion's elements that is too small to be worth a
/// teleport.
const NEGLIGIBLE: f32 = 1e-4;

impl Simulation {
    /// Sets the entity's body, creating its entry if it has none. Its colliders must be set
    /// afterwards.
    pub fn set_body(&mut self, entity: Entity, body: Presence<KnownBody>) {
        self.history.record(Operation::Body(entity, body), 0);
        self.put_body(entity, body);
    }

    /// Like [`set_body`](Self::set_body), but not recorded in the history.
    pub(super) fn put_body(&mut self, entity: Entity, body: Presence<KnownBody>) {
        let gravity = self.gravity();
        let tracked = self.entries.entry(entity).or_default();
        let before = std::mem::replace(&mut tracked.entry.body, body);
        match (body, before, tracked.body) {
            (Presence::In(new), Presence::In(old), Some(handle)) => {
                change(&mut self.rapier.0.bodies[handle], &old, &new, gravity);
                self.unweighed.extend((new.settings.kind != old.settings.kind).then_some(handle));
            }
            (Presence::In(new), ..) => {
                tracked.body = Some(self.rapier.0.insert_body(build(entity, &new, gravity)));
            }
            _ => self.remove_body(entity),
        }
    }

    /// Takes a body out of Rapier, with its colliders.
    pub(super) fn remove_body(&mut self, entity: Entity) {
        let Some(handle) = self.entries.get_mut(&entity).and_then(|tracked| tracked.body.take())
        else {
            return;
        };
        let world = &mut self.rapier.0;
        for &collider in world.bodies[handle].colliders() {
            self.contacts.note_removal(collider, Owner::of(&world.colliders[collider]));
        }
        if world.impulse_joints.attached_joints(handle).next().is_some() {
            self.joints.forget_groups();
        }
        world.remove_body(handle);
    }

    pub fn apply_impulse(&mut self, entity: Entity, impulse: Impulse) {
        let Some(handle) = self.body_handle(entity) else { return };
        self.history.record(Operation::Impulse(entity, impulse), 0);
        // Its colliders may have changed in this very step.
        self.update_masses();
        let body = &mut self.rapier.0.bodies[handle];
        body.recompute_mass_properties_from_colliders(&self.rapier.0.colliders);
        body.apply_impulse(to_vector(impulse.linear), true);
        body.apply_torque_impulse(to_vector(impulse.angular), true);
        limit_gyroscopic_forces(body);
    }

    /// Makes a kinematic body move to this pose during the next step.
    pub fn set_kinematic_target(&mut self, entity: Entity, pose: Pose) {
        let Some(handle) = self.body_handle(entity) else { return };
        self.history.record(Operation::KinematicTarget(entity, pose), 0);
        self.rapier.0.bodies[handle].set_next_kinematic_position(pose.to_rapier());
    }

    /// Moves a body to this pose after a step, without pushing anything.
    pub fn correct_pose(&mut self, entity: Entity, pose: Pose) {
        let Some(tracked) = self.entries.get_mut(&entity) else { return };
        if let (Some(handle), Presence::In(known)) = (tracked.body, &mut tracked.entry.body) {
            known.pose = pose;
            self.history.record(Operation::CorrectPose(entity, pose), 0);
            // A teleport wakes the bodies nearby, so the jitter of a resting ancestor must not
            // cause one.
            let (now, goal) = (self.rapier.0.bodies[handle].position(), pose.to_rapier());
            if !(now.translation.abs_diff_eq(goal.translation, NEGLIGIBLE)
                && now.rotation.abs_diff_eq(goal.rotation, NEGLIGIBLE))
            {
                self.teleport(handle, goal);
            }
        }
    }

    /// Moves a body and updates the broad phase, so that casts find it in its new place at once.
    pub(super) fn teleport(&mut self, handle: rapier::RigidBodyHandle, pose: rapier::Pose) {
        let rapier::PhysicsWorld { bodies, colliders, broad_phase, integration_parameters, .. } =
            &mut self.rapier.0;
        bodies[handle].set_position(pose, true);
        for &part in bodies[handle].colliders() {
            let collider = &mut colliders[part];
            collider
                .set_position(pose * collider.position_wrt_parent().copied().unwrap_or_default());
            let bounds = collider.compute_broad_phase_aabb(integration_parameters, bodies);
            broad_phase.set_aabb(integration_parameters, part, bounds);
        }
    }
}

fn build(entity: Entity, new: &KnownBody, gravity: Vec3) -> rapier::RigidBody {
    let builder = rapier::RigidBodyBuilder::new(new.rapier_type()).pose(new.pose.to_rapier());
    let mut body = builder.user_data(entity_to_data(entity)).allow_fast_rotation(true).build();
    set_settings(&mut body, &new.settings, gravity);
    set_velocity(&mut body, &new.settings, new.velocity.unwrap_or_default());
    body
}

fn change(body: &mut rapier::RigidBody, old: &KnownBody, new: &KnownBody, gravity: Vec3) {
    body.set_body_type(new.rapier_type(), true);
    if new.settings != old.settings {
        set_settings(body, &new.settings, gravity);
    }
    if new.pose != old.pose {
        match new.rapier_type() {
            // Rapier works out the speed of the move, and pushes what is in the way.
            RigidBodyType::KinematicPositionBased => {
                body.set_next_kinematic_position(new.pose.to_rapier())
            }
            _ => body.set_position(new.pose.to_rapier(), true),
        }
    }
    if new.velocity != old.velocity || new.settings != old.settings {
        set_velocity(body, &new.settings, new.velocity.unwrap_or_else(|| velocity_of(body)));
        body.wake_up(true);
    }
}

fn set_settings(body: &mut rapier::RigidBody, settings: &Body, gravity: Vec3) {
    body.set_gravity_scale(settings.gravity_scale, true);
    // Rapier would slow a kinematic body too.
    let damping = |rate| if settings.kind == BodyKind::Dynamic { rate } else { 0.0 };
    body.set_linear_damping(damping(settings.linear_damping));
    body.set_angular_damping(damping(settings.angular_damping));
    body.set_locked_axes(to_locks(settings.locked_position, settings.locked_rotation), true);
    body.enable_ccd(settings.is_bullet);
    set_sleep_speed(body, settings, gravity);
}

/// Sets the speed below which the body may fall asleep. It shrinks with the gravity on the body, as
/// the jitter of its contacts does. So a falling body is always faster, and one that drifts in
/// space is never stopped.
pub(super) fn set_sleep_speed(body: &mut rapier::RigidBody, settings: &Body, gravity: Vec3) {
    let pull = unlocked(gravity * settings.gravity_scale, settings.locked_position);
    let factor = min(max(pull.length() / Gravity::default().0.length(), WEIGHTLESS_FACTOR), 1.0);
    let activation = body.activation_mut();
    // Rapier compares half of the speed with this.
    activation.normalized_linear_threshold = 0.5 * SLEEP_SPEED * factor;
    // Rapier uses this threshold only for a body with no collider.
    activation.angular_threshold = SLEEP_SPEED * WEIGHTLESS_FACTOR;
}

/// Rapier's locks stop only forces, so the velocity of a dynamic body is cleared along them here.
pub(super) fn set_velocity(body: &mut rapier::RigidBody, settings: &Body, mut velocity: Velocity) {
    if settings.kind == BodyKind::Dynamic {
        velocity.linear = unlocked(velocity.linear, settings.locked_position);
        velocity.angular = unlocked(velocity.angular, settings.locked_rotation);
    }
    body.set_linvel(to_vector(velocity.linear), true);
    body.set_angvel(to_vector(velocity.angular), true);
    limit_gyroscopic_forces(body);
}

/// Whether gyroscopic forces are safe for this body. They ignore rotation locks, and are unstable
/// in a fast spin.
pub(super) fn can_be_gyroscopic(body: &rapier::RigidBody) -> bool {
    !body.locked_axes().intersects(rapier::LockedAxes::ROTATION_LOCKED)
        && body.angvel().length_squared() <= MAX_GYROSCOPIC_SPIN * MAX_GYROSCOPIC_SPIN
}

pub(super) fn limit_gyroscopic_forces(body: &mut rapier::RigidBody) {
    body.enable_gyroscopic_forces(can_be_gyroscopic(body));
}
