//! Adding, changing and removing Rapier's joints.
//!
//! Rapier solves a joint afresh in each substep, so a joint has no state beyond its [`KnownJoint`].

mod constraint;
mod drive;
mod filter;
mod groups;
mod known;
mod loads;
mod rows;

use std::sync::Arc;

use dotwork_describe::{Encoder, StateHasher};
use dotwork_ecs::Entity;
use rapier3d::prelude::{self as rapier, ImpulseJointHandle, RigidBodyHandle};

pub(super) use self::filter::ContactFilter;
use self::groups::Group;
pub(crate) use self::known::{JointEnd, KnownJoint, Mount};
pub(crate) use self::loads::JointReports;
use super::{Map, Operation, Presence, Simulation};
use crate::convert::Pose;
use crate::joint::{Joint, JointKind, MotorGoal};

/// To remove a joint, Rapier searches all those of its bodies. So no stand-in for the world gets
/// more than this many.
const JOINTS_PER_GROUND: usize = 64;

#[derive(Clone, Default)]
pub(super) struct Joints {
    /// The joints that act, and those that were refused.
    entries: Map<Entity, TrackedJoint>,
    /// Those of them whose motors have a speed or a position.
    motorised: Map<Entity, ()>,
    pub filter: ContactFilter,
    /// Fixed bodies at the origin, which stand in for the world, and how often they were used.
    grounds: Vec<RigidBodyHandle>,
    ground_uses: usize,
    /// The groups whose loads are measured. It is `None` if they must be found again.
    groups: Option<Arc<[Group]>>,
}

#[derive(Clone, Copy, Default)]
struct TrackedJoint {
    joint: Presence<KnownJoint>,
    hash: u64,
    /// They are stale from the removal of a body until the joint is set again.
    handles: [Option<ImpulseJointHandle>; 2],
}

impl Joints {
    pub fn saved(&self) -> Vec<(Entity, Presence<KnownJoint>)> {
        self.entries.iter().map(|(&entity, tracked)| (entity, tracked.joint)).collect()
    }

    /// Fixes the order of the entries that a checkpoint is about to add.
    pub fn reserve(&mut self, entities: impl Iterator<Item = Entity>) {
        self.entries.extend(entities.map(|entity| (entity, TrackedJoint::default())));
    }

    pub fn encode_for_hash(&self, out: &mut Encoder) {
        out.value(&self.entries.len());
        self.entries.iter().for_each(|(&entity, tracked)| out.value(&(entity, tracked.hash)));
    }

    /// Call it when a body leaves Rapier, and takes its joints with it.
    pub fn forget_groups(&mut self) {
        self.groups = None;
    }
}

impl Simulation {
    /// The entities whose joints act or were refused.
    pub fn joint_entities(&self) -> impl ExactSizeIterator<Item = Entity> {
        self.joints.entries.keys().copied()
    }

    pub fn joint(&self, entity: Entity) -> &Presence<KnownJoint> {
        self.joints.entries.get(&entity).map_or(&Presence::Out, |tracked| &tracked.joint)
    }

    /// Rapier's joint for this entity, unless it has left along with a body.
    pub fn rapier_joint(&self, entity: Entity) -> Option<&rapier::ImpulseJoint> {
        self.rapier().impulse_joints.get(self.joints.entries.get(&entity)?.handles[0]?)
    }

    /// How many of Rapier's bodies only stand in for the world.
    pub fn ground_count(&self) -> usize {
        self.joints.grounds.len()
    }

    /// Each joint that acts, with the world poses of the frames of `to` and `from`.
    pub fn joint_frames(&self) -> impl Iterator<Item = (&Joint, [Pose; 2])> {
        self.joints.entries.iter().filter_map(|(&entity, tracked)| {
            let known = tracked.joint.known()?;
            Some((&known.settings, self.frames_of(known, self.rapier_joint(entity)?)))
        })
    }

    fn frames_of(&self, known: &KnownJoint, joint: &rapier::ImpulseJoint) -> [Pose; 2] {
        [(joint.body1(), known.ends[0]), (joint.body2(), known.ends[1])].map(|(body, end)| {
            Pose::from_rapier(&(self.rapier().bodies[body].position() * end.frame.to_rapier()))
        })
    }

    /// Sets the entity's joint, and wakes its bodies. Those must have been set first.
    pub fn set_joint(&mut self, entity: Entity, joint: Presence<KnownJoint>) {
        self.history.record(Operation::Joint(entity, Box::new(joint)), 0);
        self.replace_joint(entity, joint);
    }

    fn replace_joint(&mut self, entity: Entity, joint: Presence<KnownJoint>) {
        let old = *self.joint(entity);
        self.put_joint(entity, joint, true);
        let [old, new] = [&old, &joint].map(|it| it.known().filter(|it| !it.settings.collides));
        if old.map(KnownJoint::mounts) != new.map(KnownJoint::mounts) {
            old.into_iter().chain(new).for_each(|known| self.refresh_contacts(known));
        }
    }

    /// Like [`set_joint`](Self::set_joint), but not recorded in the history.
    pub(super) fn put_joint(&mut self, entity: Entity, joint: Presence<KnownJoint>, wakes: bool) {
        let old = self.joints.entries.get(&entity).copied().unwrap_or_default();
        let parts = joint.known().map_or([None; 2], |new| constraint::to_rapier(entity, new));
        // An edit in place keeps the order in which Rapier solves its joints, so nothing twitches.
        let layout = |known: &KnownJoint| {
            let is_spring = matches!(known.settings.kind, JointKind::Spring { .. });
            (known.mounts(), is_spring, known.is_measured(), known.settings.collides)
        };
        let is_edit = self.rapier_joint(entity).is_some()
            && old.joint.known().map(layout) == joint.known().map(layout)
            && old.handles[1].is_some() == parts[1].is_some();

        let mut handles = old.handles;
        if is_edit {
            for (handle, part) in handles.into_iter().flatten().zip(parts.into_iter().flatten()) {
                if let Some(found) = self.rapier.0.impulse_joints.get_mut(handle, wakes) {
                    let was_pinned = rows::is_pinned(&found.data);
                    found.data = part;
                    if was_pinned {
                        rows::pin(&mut found.data);
                    }
                }
            }
        } else {
            for handle in handles.into_iter().flatten() {
                self.rapier.0.impulse_joints.remove(handle, wakes);
            }
            let bodies = joint.known().and_then(|new| self.bodies_for(new));
            handles = parts.map(|part| {
                let [to, from] = bodies?;
                Some(self.rapier.0.impulse_joints.insert(to, from, part?, wakes))
            });
            old.joint.known().inspect(|old| self.joints.filter.remove(entity, old));
            joint.known().inspect(|new| self.joints.filter.insert(entity, new));
            self.joints.groups = None;
        }
        self.note_joint(entity, joint, handles);
        let ends =
            [old.joint, joint].into_iter().filter_map(|it| it.known().map(KnownJoint::mounts));
        for body in ends.flatten().filter_map(Mount::body) {
            self.update_substeps(body);
        }
    }

    fn note_joint(
        &mut self,
        entity: Entity,
        joint: Presence<KnownJoint>,
        handles: [Option<ImpulseJointHandle>; 2],
    ) {
        let Joints { entries, motorised, .. } = &mut self.joints;
        let motor = joint.known().and_then(|known| known.settings.motor);
        match motor.map(|motor| motor.goal) {
            None | Some(MotorGoal::Spring { .. } | MotorGoal::Speed(0.0)) => {
                motorised.swap_remove(&entity)
            }
            Some(_) => motorised.insert(entity, ()),
        };
        if matches!(joint, Presence::Out) {
            entries.swap_remove(&entity);
        } else {
            let mut hasher = StateHasher::new();
            hasher.value(&joint);
            entries.insert(entity, TrackedJoint { joint, hash: hasher.finish(), handles });
        }
    }

    fn bodies_for(&mut self, known: &KnownJoint) -> Option<[RigidBodyHandle; 2]> {
        let [to, from] = known.mounts().map(|mount| match mount.body() {
            Some(body) => self.body_handle(body),
            None => Some(self.ground()),
        });
        Some([to?, from?]).filter(|[to, from]| to != from)
    }

    fn ground(&mut self) -> RigidBodyHandle {
        let Joints { grounds, ground_uses, .. } = &mut self.joints;
        let index = *ground_uses / JOINTS_PER_GROUND;
        if index == grounds.len() {
            grounds.push(self.rapier.0.insert_body(rapier::RigidBodyBuilder::fixed()));
        }
        *ground_uses += 1;
        grounds[index]
    }

    /// One joint is solved exactly, but a chain of them stretches and a motor slips, by less the
    /// shorter the substeps are. So their bodies get more, and pass those on to all that they touch.
    pub(super) fn update_substeps(&mut self, entity: Entity) {
        let Some(handle) = self.body_handle(entity) else { return };
        let world = &mut self.rapier.0;
        let needs_more = world.bodies[handle].is_dynamic() && {
            let mut joints =
                world.impulse_joints.attached_joints(handle).map(|found| &found.3.data);
            let has_motor = |joint: &rapier::GenericJoint| {
                joint.motor_axes.intersects(rapier::JointAxesMask::ANG_AXES)
                    || joint.motor_axes.intersects(!joint.coupled_axes)
            };
            joints.next().is_some_and(has_motor) || joints.next().is_some()
        };
        let extra = if needs_more { self.settings.extra_substeps() } else { 0 };
        if world.bodies[handle].additional_solver_iterations() != extra {
            world.bodies[handle].set_additional_solver_iterations(extra);
        }
    }

    /// Prepares the joints for a step, and notes what is needed to measure their loads after it.
    pub(super) fn prepare_joints(&mut self, seconds: f32) -> loads::Momenta {
        if self.history.take_contact_changes() {
            self.enable_contact_filter();
        }
        if self.joints.entries.is_empty() {
            return loads::Momenta::default();
        }
        self.steer_motors(seconds);
        let groups = self.joints.groups.take().unwrap_or_else(|| self.find_groups());
        self.joints.groups = Some(groups.clone());
        self.momenta(groups)
    }
}
