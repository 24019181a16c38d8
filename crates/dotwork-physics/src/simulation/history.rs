//! Saving and loading the simulation so that it continues bit for bit.
//!
//! Rapier's own state is full of indices that it uses unchecked, so it must never come from a file.
//! A save holds a *checkpoint* instead, which is plain values that can be checked, and every operation
//! since. A load builds Rapier's world from the checkpoint and repeats the operations.
//!
//! To keep the list of operations short, the running simulation *restarts* now and then: it takes a
//! new checkpoint and rebuilds itself from it, exactly as a load would. The time of a restart
//! depends on the work done so far, and never on whether anyone saves. So a loaded game equals one
//! that never stopped.

use std::sync::Arc;

use dotwork_describe::Describe;
use dotwork_ecs::Entity;
use dotwork_math::Vec3;

use super::{Checkpoint, KnownBody, KnownCollider, KnownJoint, Presence, Push, Simulation};
use crate::body::Impulse;
use crate::check::{self, Checked};
use crate::convert::Pose;
use crate::force::Force;
use crate::shape::Shapes;
use crate::solver::SolverSettings;

// One unit of work is one step of one awake body.

/// A restart is due after this much work per entry. The restart itself costs about as much as a few
/// steps with every body awake.
const WORK_PER_ENTRY: usize = 256;
/// A smaller simulation counts as having this many entries.
const MIN_ENTRIES: usize = 16;
/// The least work that an operation counts as, since it takes up memory until the restart.
const OPERATION_WORK: usize = 4;
/// A step counts one unit of work per this many entries, even if all are at rest.
const RESTING_PER_WORK: usize = 64;
/// How many operations share an allocation.
const PAGE: usize = 64;
/// For each removed collider, Rapier searches the contact list of whatever it touched, which for a
/// floor is long. If at least this many are removed in one step, and they are a sizeable fraction
/// of all entries, a restart is quicker.
const MANY_REMOVALS: usize = 1024;

/// A recorded call of one of the methods that change a [`Simulation`].
#[derive(Describe, Clone)]
pub(super) enum Operation {
    Gravity(Vec3),
    Body(Entity, Presence<KnownBody>),
    Collider(Entity, Box<Presence<KnownCollider>>),
    Remove(Vec<Entity>),
    Impulse(Entity, Impulse),
    KinematicTarget(Entity, Pose),
    Step(f32),
    CorrectPose(Entity, Pose),
    Joint(Entity, Box<Presence<KnownJoint>>),
    Force(Entity, Presence<Force>),
    Push(Vec<Push>),
    Settings(SolverSettings),
    Weigh,
}

/// The last checkpoint, and all that was done since. Clones share all but the last page.
#[derive(Clone)]
pub(super) struct History {
    start: Arc<Checkpoint>,
    pages: Vec<Arc<Vec<Operation>>>,
    work: usize,
    /// The part of that work which was done in steps.
    step_work: usize,
    /// Whether a collider or a joint was set since the last step.
    has_contact_changes: bool,
}

impl History {
    pub fn new(start: Checkpoint) -> Self {
        Self {
            start: Arc::new(start),
            pages: Vec::new(),
            work: 0,
            step_work: 0,
            has_contact_changes: false,
        }
    }

    pub fn record(&mut self, operation: Operation, extra_work: usize) {
        self.work += OPERATION_WORK + extra_work;
        self.has_contact_changes |=
            matches!(operation, Operation::Collider(..) | Operation::Joint(..));
        match self.pages.last_mut().filter(|page| page.len() < PAGE) {
            Some(page) => Arc::make_mut(page).push(operation),
            None => self.pages.push(Arc::new(vec![operation])),
        }
    }

    pub fn take_contact_changes(&mut self) -> bool {
        std::mem::take(&mut self.has_contact_changes)
    }

    pub fn record_step(&mut self, step: Operation, awake: usize, entries: usize) {
        let work = awake + entries / RESTING_PER_WORK;
        self.step_work += work;
        self.record(step, work);
    }
}

fn allowed_work(entries: usize) -> usize {
    WORK_PER_ENTRY * entries.max(MIN_ENTRIES)
}

/// All that a save holds of a simulation, but for its meshes and terrains.
#[derive(Describe)]
pub(crate) struct Recording {
    start: Checkpoint,
    operations: Vec<Operation>,
    /// The state after the operations.
    end: Checkpoint,
}

impl Simulation {
    /// How much work has been done since the last restart.
    pub fn work(&self) -> usize {
        self.history.work
    }

    pub fn is_restart_due(&self) -> bool {
        self.history.work > allowed_work(self.entries.len())
    }

    /// Call it between two steps, before any operation for the second.
    pub fn restart_from_now(&mut self) {
        self.restart(self.checkpoint());
    }

    /// Call it once all bodies and colliders are set for a step.
    pub fn restart_after_many_removals(&mut self) {
        let removals = self.contacts.removal_count();
        if removals >= MANY_REMOVALS && removals >= self.entries.len() / 16 {
            let mut checkpoint = self.checkpoint();
            // Any of them may have lost its support.
            checkpoint.entities.iter_mut().for_each(|saved| saved.motion.is_asleep = false);
            self.restart(checkpoint);
        }
    }

    fn restart(&mut self, checkpoint: Checkpoint) {
        *self = Self::build(checkpoint, &self.shapes, Some(self))
            .expect("these shapes were made before");
    }

    pub fn recording(&self) -> Recording {
        let History { start, pages, .. } = &self.history;
        Recording {
            start: Checkpoint::clone(start),
            operations: pages.iter().flat_map(|page| page.iter().cloned()).collect(),
            end: self.checkpoint(),
        }
    }
}

impl Recording {
    /// The simulation that was recorded. Every value is checked before Rapier sees it.
    pub fn replay(self, shapes: &Shapes) -> Checked<Simulation> {
        self.start.check()?;
        self.end.check()?;

        let mut simulation = Simulation::build(self.start, shapes, None)?;
        let mut max_entries = simulation.entries.len();
        for operation in self.operations {
            max_entries = max_entries.max(simulation.entries.len());
            if simulation.history.step_work > 2 * allowed_work(max_entries) {
                return Err("it has more steps than a save can have".into());
            }
            simulation.replay_operation(operation, shapes)?;
        }
        match simulation.checkpoint() == self.end {
            true => Ok(simulation),
            // The save is from a release whose steps give different bits. Continue from its final
            // state.
            false => Simulation::build(self.end, shapes, Some(&simulation)),
        }
    }
}

impl Simulation {
    fn replay_operation(&mut self, operation: Operation, shapes: &Shapes) -> Checked {
        match operation {
            Operation::Gravity(gravity) => {
                check::vector("gravity", gravity).map(|()| self.set_gravity(gravity))
            }
            Operation::Body(entity, body) => {
                body.known().map_or(Ok(()), KnownBody::check).map(|()| self.set_body(entity, body))
            }
            Operation::Collider(entity, collider) => {
                collider.known().map_or(Ok(()), KnownCollider::check)?;
                let geometry = collider.known().and_then(|known| shapes.geometry_of(known));
                self.set_collider(entity, *collider, geometry)
            }
            Operation::Remove(entities) => {
                self.remove_entities(entities);
                Ok(())
            }
            Operation::Impulse(entity, impulse) => {
                check::impulse(&impulse).map(|()| self.apply_impulse(entity, impulse))
            }
            Operation::KinematicTarget(entity, pose) => {
                check::stored_pose(pose).map(|()| self.set_kinematic_target(entity, pose))
            }
            Operation::Step(seconds) => check::seconds(seconds).map(|()| _ = self.step(seconds)),
            Operation::CorrectPose(entity, pose) => {
                check::stored_pose(pose).map(|()| self.correct_pose(entity, pose))
            }
            Operation::Joint(entity, joint) => joint
                .known()
                .map_or(Ok(()), KnownJoint::check)
                .map(|()| self.set_joint(entity, *joint)),
            Operation::Force(entity, force) => {
                force.known().map_or(Ok(()), Force::check).map(|()| self.set_force(entity, force))
            }
            Operation::Push(pushes) => {
                pushes.iter().try_for_each(Push::check).map(|()| self.push(pushes))
            }
            Operation::Weigh => {
                self.weigh_bodies();
                Ok(())
            }
            Operation::Settings(settings) => settings.check().map(|()| self.set_settings(settings)),
        }
    }
}
