//! Measures the force and torque of joints, and breaks those that bear too much.
//!
//! Rapier keeps only the impulses of the last substep, by which time a blow is over. So the loads
//! come from each body's momentum instead: what gravity, forces and contacts do not explain of its
//! change, the joints did. Working inwards from the free ends gives the load of each joint. Where
//! several support one body, each bears what it did in the last substep, and they share the rest.

use std::sync::Arc;

use dotwork_ecs::Entity;
use dotwork_math::Vec3;
use rapier3d::prelude as rapier;

use super::KnownJoint;
use super::groups::{Group, Link};
use super::rows::{self, Load};
use crate::convert::{Pose, from_vector, to_vector};
use crate::joint::{JointBroken, JointKind, JointState};
use crate::simulation::{Presence, Simulation, pressure};

/// A rope that is within this many metres of its length may have been taut during the step.
const NEARLY_TAUT: f32 = 0.01;

/// The momenta of the measured bodies before a step.
#[derive(Default)]
pub(in crate::simulation) struct Momenta {
    groups: Arc<[Group]>,
    /// Those of the bodies of all awake groups, one group after another.
    values: Vec<Load>,
    /// Where each group's begin, unless it was asleep.
    starts: Vec<Option<usize>>,
}

/// What a step found out about joints.
#[derive(Default)]
pub(crate) struct JointReports {
    pub states: Vec<(Entity, JointState)>,
    pub broken: Vec<JointBroken>,
}

/// A joint while its group is measured.
struct Measured<'a> {
    link: &'a Link,
    known: &'a KnownJoint,
    frames: [Pose; 2],
    /// Its impulse on `from` over the whole step.
    impulse: Load,
    /// Whether it can have given any further impulse.
    can_bear: bool,
}

fn momentum(body: &rapier::RigidBody) -> Load {
    let mass = &body.mass_properties().local_mprops;
    let frame = body.rotation() * mass.principal_inertia_local_frame;
    let angular = frame * (mass.principal_inertia() * (frame.inverse() * body.angvel()));
    Load { linear: from_vector(body.linvel() * mass.mass()), angular: from_vector(angular) }
}

impl Simulation {
    pub(super) fn momenta(&self, groups: Arc<[Group]>) -> Momenta {
        let (bodies, mut values) = (&self.rapier().bodies, Vec::new());
        let start_of = |group: &Group| {
            // A body that was just pushed has yet to wake the others.
            let is_asleep = group.bodies.iter().all(|&body| bodies[body].is_sleeping());
            (!is_asleep).then(|| {
                values.extend(group.bodies.iter().map(|&body| momentum(&bodies[body])));
                values.len() - group.bodies.len()
            })
        };
        let starts = groups.iter().map(start_of).collect();
        Momenta { groups, values, starts }
    }

    /// Call it straight after Rapier's step.
    pub(in crate::simulation) fn measure_joints(
        &mut self,
        before: Momenta,
        seconds: f32,
    ) -> JointReports {
        let (mut reports, mut unexplained) = (JointReports::default(), Vec::new());
        for (group, start) in before.groups.iter().zip(before.starts) {
            if seconds == 0.0 || self.rapier().bodies[group.bodies[0]].is_sleeping() {
                continue;
            }
            unexplained.clear();
            unexplained.extend(group.bodies.iter().enumerate().map(|(index, &body)| {
                let before = start.map(|start| before.values[start + index]).unwrap_or_default();
                self.impulse_of_joints(body, before, seconds)
            }));
            for joint in self.measure_group(group, &mut unexplained, seconds) {
                report(&joint, seconds, &mut reports);
            }
        }
        for broken in &reports.broken {
            self.replace_joint(broken.joint, Presence::Out);
        }
        reports
    }

    /// The impulse that all its joints gave to a body, about its centre of mass.
    fn impulse_of_joints(
        &self,
        handle: rapier::RigidBodyHandle,
        before: Load,
        seconds: f32,
    ) -> Load {
        let (world, body) = (self.rapier(), &self.rapier().bodies[handle]);
        // Rapier applies damping last, so this undoes it.
        let mut impulse = momentum(body);
        impulse.linear *= 1.0 + seconds * body.linear_damping();
        impulse.angular *= 1.0 + seconds * body.angular_damping();
        impulse.add(before, -1.0);
        let weight = world.gravity * body.gravity_scale() * body.mass();
        let [linear, angular] = [weight + body.user_force(), body.user_torque()].map(from_vector);
        impulse.add(Load { linear, angular }, -seconds);
        for &collider in body.colliders() {
            for touch in pressure::touches_of(world, collider) {
                let arm = touch.point - from_vector(body.center_of_mass());
                impulse.add(Load { linear: touch.impulse, angular: Vec3::ZERO }.at(arm), -1.0);
            }
        }
        // Along and about a locked axis, the lock bears everything.
        let locks = body.locked_axes().bits();
        let is_free =
            |first: u8| Vec3::from([0, 1, 2].map(|at| f32::from(!locks >> (first + at) & 1)));
        Load { linear: impulse.linear * is_free(0), angular: impulse.angular * is_free(3) }
    }

    fn measure_group<'a>(
        &'a self,
        group: &'a Group,
        unexplained: &mut [Load],
        seconds: f32,
    ) -> Vec<Measured<'a>> {
        let center =
            |index: usize| from_vector(self.rapier().bodies[group.bodies[index]].center_of_mass());
        let explain = |unexplained: &mut [Load], joint: &Measured, impulse: Load| {
            for (end, sign) in joint.link.ends.into_iter().zip([1.0, -1.0]) {
                if let Some(end) = end {
                    unexplained[end].add(impulse.at(joint.frames[1].position - center(end)), sign);
                }
            }
        };
        let mut joints: Vec<_> =
            group.links.iter().filter_map(|it| self.estimate(it, seconds)).collect();
        joints.iter().for_each(|joint| explain(unexplained, joint, joint.impulse));

        for supports in joints.chunk_by_mut(|a, b| a.link.supported == b.link.supported).rev() {
            let body = supports[0].link.supported;
            let bearing = || supports.iter().filter(|joint| joint.can_bear);
            let share = 1.0 / bearing().count() as f32;
            let middle = bearing().map(|joint| joint.frames[1].position).sum::<Vec3>() * share;
            let rest = unexplained[body].at(center(body) - middle);
            for joint in supports.iter_mut().filter(|joint| joint.can_bear) {
                let mut more = Load::default();
                more.add(rest, if joint.link.ends[1] == Some(body) { share } else { -share });
                if let JointKind::Rope { .. } = joint.known.settings.kind {
                    let [to, from] = joint.frames;
                    let pull = (to.position - from.position).normalize_or_zero();
                    let least = -joint.impulse.linear.dot(pull);
                    let linear = pull * dotwork_math::max(more.linear.dot(pull), least);
                    more = Load { linear, angular: Vec3::ZERO };
                }
                joint.impulse.add(more, 1.0);
                explain(unexplained, joint, more);
            }
        }
        joints
    }

    /// A joint with as much of its impulse as can be told without the momenta.
    fn estimate<'a>(&'a self, link: &'a Link, seconds: f32) -> Option<Measured<'a>> {
        let (known, joint) = (self.joint(link.entity).known()?, self.rapier_joint(link.entity)?);
        let (bodies, frames) = (&self.rapier().bodies, self.frames_of(known, joint));
        let gap = frames[1].position - frames[0].position;
        let (mut impulse, mut can_bear) = (Load::default(), true);
        match known.settings.kind {
            JointKind::Spring { length, stiffness, damping } => {
                let speed = |body: rapier::RigidBodyHandle, at: Pose| {
                    bodies[body].velocity_at_point(to_vector(at.position))
                };
                let speed = speed(joint.body2(), frames[1]) - speed(joint.body1(), frames[0]);
                let direction = gap.normalize_or_zero();
                let pull = stiffness * (gap.length() - length)
                    + damping * direction.dot(from_vector(speed));
                (impulse.linear, can_bear) = (-direction * pull * seconds, false);
            }
            JointKind::Rope { length } => can_bear = gap.length() >= length - NEARLY_TAUT,
            _ => {}
        }
        if link.is_in_loop {
            let substeps = self.settings.substeps as usize + self.settings.extra_substeps();
            impulse.add(rows::last_impulse(bodies, joint), substeps as f32);
        }
        Some(Measured { link, known, frames, impulse, can_bear })
    }
}

fn report(joint: &Measured, seconds: f32, reports: &mut JointReports) {
    let Measured { link: &Link { entity, .. }, known, frames, impulse, .. } = *joint;
    let (mut force, mut torque) = (impulse.linear / seconds, impulse.angular / seconds);
    // Whatever was found in a direction in which the joint is free, is an error of the estimate.
    let (settings, axis) = (&known.settings, frames[0].rotation * Vec3::X);
    if settings.limits.is_none() && settings.motor.is_none() {
        match settings.kind {
            JointKind::Hinge => torque = torque.reject_from_normalized(axis),
            JointKind::Slider => force = force.reject_from_normalized(axis),
            JointKind::Ball { swing: None } => torque = Vec3::ZERO,
            _ => {}
        }
    }
    if !(force.is_finite() && torque.is_finite()) {
        return;
    }
    let exceeds = |load: Vec3, most: Option<f32>| most.is_some_and(|most| load.length() > most);
    if exceeds(force, settings.break_force) || exceeds(torque, settings.break_torque) {
        reports.broken.push(JointBroken {
            joint: entity,
            point: frames[1].position,
            force,
            torque,
        });
    } else if known.is_read {
        reports.states.push((entity, JointState { force, torque, ..known.state_at(frames) }));
    }
}
