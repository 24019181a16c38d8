//! Running systems and groups.
//!
//! A system's code may panic, and with `&mut World` it may do anything to the tables. So each step
//! here takes out what it runs, and puts everything back before it lets a panic go on.

use std::any::Any;
use std::marker::PhantomData;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use dotwork_jobs::parts::Mode;
use dotwork_jobs::profile::{self, Category};

use super::access::Access;
use super::body::{Body, Checked, OfBorrowed};
use super::function::SystemFunction;
use super::groups::ROOTS;
use super::names::SystemLabel;
use super::points::QueueId;
use super::signature::Signature;
use super::table::{Node, NodeKind, RunCondition};
use crate::error::{Error, Result};
use crate::util::{discard_panic, panic_message, short_name};
use crate::world::{Report, Running, World, WorldId};

impl Running {
    #[inline]
    pub(super) fn of(node: &Node) -> Self {
        Self {
            name: Some(node.name),
            since: node.last_run,
            fence: Some(node.fence),
            is_left_out: node.is_left_out,
            ..Self::default()
        }
    }
}

/// How a piece of work ended, and in which world it began.
pub(super) struct Attempt<R> {
    pub result: std::thread::Result<R>,
    world: WorldId,
}

impl World {
    /// Runs one frame: adds `seconds` to the time, updates the three root groups, and waits for
    /// their jobs.
    ///
    /// # Panics
    /// If a system or one of its jobs does, with the system's name; the world can still be used.
    /// Also if `seconds` is negative or not a number, or infinite with no cap, or if a root group
    /// is running.
    #[track_caller]
    pub fn update(&mut self, seconds: f64) {
        let is_finite = seconds.min(self.clock.max_delta).is_finite();
        assert!(seconds >= 0.0 && is_finite, "a frame cannot take {seconds} seconds");
        self.install_groups();
        assert!(
            ROOTS.into_iter().all(|root| !self.systems.node(root).is_busy),
            "a world cannot be updated from inside its own update; use `update_system`"
        );
        self.advance_time(seconds);
        self.with_journal(|journal| journal.begin_frame(self.clock.now.tick(), self.version));
        self.scratch().advance();
        self.begin_update_of_events();
        self.then_complete_jobs(|world| {
            for root in ROOTS {
                world.create_or_report();
                world.update_node(root);
                world.jobs.release();
            }
        });
        self.end_update_of_events();
    }

    /// Runs a frame again after a [`restore`](Self::restore): an [`update`](Self::update) that
    /// skips the [left-out](crate::SystemOptions::left_out) systems.
    #[track_caller]
    pub fn replay(&mut self, seconds: f64) {
        let outer = std::mem::replace(&mut self.systems.is_replaying, true);
        self.finally(|world| world.update(seconds), |world| world.systems.is_replaying = outer);
    }

    /// Whether the update that is running is a [`replay`](Self::replay).
    pub fn is_replaying(&self) -> bool {
        self.systems.is_replaying
    }

    /// Updates one system or group, at the world's present time. Its jobs go on afterwards.
    ///
    /// # Errors
    /// If it is not in this world, or is running. Its own error is reported as in any update.
    pub fn update_system<M>(&mut self, system: impl SystemLabel<M>) -> Result<(), Error> {
        let index = self.locate_system(system)?;
        if self.systems.node(index).is_busy {
            return Err(self.systems.node(index).refusal("cannot be updated from inside itself"));
        }
        self.create_or_report();
        self.update_node(index);
        self.jobs.release();
        Ok(())
    }

    /// Runs a function as a system, once. It then waits for all jobs and plays the function's
    /// commands. To its change filters, everything has changed.
    ///
    /// # Errors
    /// If its parameters conflict or are missing, or the one that it returns.
    pub fn run<M, F: Signature<fn(M)> + SystemFunction<M>>(&mut self, mut system: F) -> Result {
        self.run_mut(&mut system)
    }

    /// Like [`run`](Self::run), for a function that is kept to be run again.
    ///
    /// # Errors
    /// As for `run`.
    pub fn run_mut<M, F: SystemFunction<M>>(&mut self, system: &mut F) -> Result {
        let name = short_name::<F>();
        let mut body = Checked::new(
            OfBorrowed(system, PhantomData),
            name,
            self,
            &mut Access::new(None, false),
        )?;
        let running = Running { name: Some(name), is_one_off: true, ..Running::default() };
        let result = self.finally(
            |world| world.then_complete_jobs(|world| world.update_body(running, &mut body)),
            // Commands are played after a panic too, or the next call would find them.
            |world| _ = world.play_queue(QueueId::ONE_OFF),
        );
        self.run_observers_outside_update();
        result
    }

    /// Runs `work`, and then waits for all jobs even if it panicked.
    pub(super) fn then_complete_jobs<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let result = panic::catch_unwind(AssertUnwindSafe(|| work(self)));
        let is_named = self.jobs.take_is_panic_named();
        let of_job = self.jobs.complete_all_despite_panics();
        match result {
            Ok(result) => of_job.map_or(result, |payload| self.jobs.resume(payload)),
            Err(payload) => {
                of_job.into_iter().for_each(discard_panic);
                if is_named { self.jobs.resume(payload) } else { panic::resume_unwind(payload) }
            }
        }
    }

    /// Runs `work`, and catches its panic.
    pub(super) fn attempt<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> Attempt<R> {
        Attempt { world: self.id, result: panic::catch_unwind(AssertUnwindSafe(|| work(self))) }
    }

    /// Calls `undo` after an error or a panic, unless the world was replaced, and passes either on.
    pub(super) fn undo_unless_done<T, E>(
        &mut self,
        attempt: Attempt<Result<T, E>>,
        undo: impl FnOnce(&mut Self),
    ) -> Result<T, E> {
        if !matches!(attempt.result, Ok(Ok(_))) && self.id == attempt.world {
            undo(self);
        }
        attempt.result.unwrap_or_else(|payload| panic::resume_unwind(payload))
    }

    /// Runs `work` as the given system. The message of a panic gains the system's name.
    #[inline(always)]
    pub(super) fn as_system<R>(
        &mut self,
        running: Running,
        work: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let is_left_out = running.is_left_out || self.running.is_left_out;
        let (outer, id) = (self.switch_running(Running { is_left_out, ..running }), self.id);
        self.jobs.begin_system();
        let result = panic::catch_unwind(AssertUnwindSafe(|| work(self)));
        if self.id != id {
            result.err().into_iter().for_each(discard_panic);
            panic!("a system must not replace the world that runs it");
        }
        self.switch_running(outer);
        result.unwrap_or_else(|payload| self.panic_with_system_name(running, payload))
    }

    /// Sets the running system, to which the journal credits changes. Returns the one before.
    #[inline(always)]
    pub(super) fn switch_running(&mut self, running: Running) -> Running {
        self.with_journal(|journal| journal.switch_to(&running, self.version));
        self.resources.borrow_period.end_period();
        std::mem::replace(&mut self.running, running)
    }

    #[cold]
    fn panic_with_system_name(&self, running: Running, payload: Box<dyn Any + Send>) -> ! {
        if self.jobs.take_is_panic_named() {
            self.jobs.resume(payload);
        }
        let (name, message) = (running.name.unwrap_or_default(), panic_message(&*payload));
        let message = format!("the system `{name}` panicked: {message}");
        // Dropped during the next panic, a payload whose `Drop` panics would abort the process.
        discard_panic(payload);
        self.jobs.panic_with(message)
    }

    /// Keeps a system in the table, and from being run again, during `work`.
    #[inline(always)]
    pub(super) fn while_busy<R>(&mut self, index: usize, work: impl FnOnce(&mut Self) -> R) -> R {
        self.systems.node_mut(index).is_busy = true;
        self.finally(work, |world| {
            let node = world.systems.node_mut(index);
            node.is_busy = false;
            if node.is_removal_pending {
                world.destroy_with_members(index);
            }
        })
    }

    /// Lends the body of a system that is marked as busy, if it has one. After a panic, the
    /// system's `last_run` is reset so that its change filters miss nothing.
    #[inline(always)]
    pub(super) fn with_body<R>(
        &mut self,
        index: usize,
        work: impl FnOnce(&mut Self, &mut dyn Body) -> R,
    ) -> Option<R> {
        let node = self.systems.node_mut(index);
        let (mut body, last_run, id) = (node.body.get_mut().take()?, node.last_run, self.id);
        let result = panic::catch_unwind(AssertUnwindSafe(|| work(self, &mut *body)));
        if self.id == id {
            let node = self.systems.node_mut(index);
            *node.body.get_mut() = Some(body);
            if result.is_err() {
                node.last_run = last_run;
            }
        }
        Some(result.unwrap_or_else(|payload| panic::resume_unwind(payload)))
    }

    #[inline]
    pub(super) fn wait_for_jobs_of(&self, index: usize) {
        if self.jobs.is_busy() {
            self.jobs.wait(&self.system_fences[self.systems.node(index).fence], Mode::Write);
        }
    }

    pub(super) fn update_node(&mut self, index: usize) {
        let Some(node) = self.systems.get(index).filter(|node| node.is_created && !node.is_busy)
        else {
            return;
        };
        if node.is_left_out && self.systems.is_replaying {
            return;
        }
        if !self.should_be_running(node) {
            return self.stop(index);
        } else if node.guards.is_some() && !self.passes_conditions(index) {
            return;
        }
        self.while_busy(index, |world| {
            let was_running = world.systems.node(index).is_started;
            if !was_running {
                if !world.start(index) {
                    return;
                }
                if world.systems.trace.is_some() && world.systems.node(index).kind == NodeKind::Code
                {
                    let node = world.systems.node(index);
                    world.note_step(node.name, node.is_left_out);
                }
            }
            match world.systems.node(index).rate {
                None => world.tick(index),
                Some(_) => world.tick_at_rate(index, was_running),
            }
        });
    }

    /// Whether a system is switched on, has its requirements and is in its states.
    #[inline(always)]
    pub(super) fn should_be_running(&self, node: &Node) -> bool {
        let is_met = match &node.condition {
            RunCondition::All(queries) => queries.iter().all(|query| query.has_entities(self)),
            RunCondition::Any(queries) => queries.iter().any(|query| query.has_entities(self)),
        };
        node.is_enabled
            && is_met
            && node.guards.as_ref().is_none_or(|guards| guards.failing_state(self).is_none())
    }

    /// Plays the plain commands of a tick, so that the next one sees their effects.
    pub(super) fn end_tick(&mut self, index: usize, queue: QueueId) {
        if !self.queues.is_empty(queue) && self.queues.is_played_by_tick(queue) {
            self.play_own_commands(Running::of(self.systems.node(index)), queue);
        }
        self.notify_observers();
    }

    /// Plays a queue that has no playback system, in the name of the system that it belongs to.
    pub(super) fn play_own_commands(&mut self, running: Running, queue: QueueId) {
        let system = running.name.unwrap_or_default();
        let result = self.tick_playback(running, queue);
        if self.systems.trace.is_some() {
            self.note_step(system, false);
        }
        result.unwrap_or_else(|error| self.report(Report::System { system, error }));
    }

    #[inline]
    pub(super) fn tick(&mut self, index: usize) {
        let node = self.systems.node(index);
        let (system, running, kind) = (node.name, Running::of(node), node.kind);
        let result = match kind {
            NodeKind::Group => return node.runner.unwrap_or(Self::tick_group)(self, index),
            NodeKind::Playback(queue) if self.queues.is_empty(queue) => {
                self.update_links();
                return self.notify_observers();
            }
            NodeKind::Playback(queue) => self.tick_playback(running, queue),
            NodeKind::Code => {
                self.wait_for_jobs_of(index);
                let result = self.with_body(index, |world, body| {
                    // A left-out system does not raise the version, so later writes may be stamped
                    // with the present one. It must not count as seen.
                    world.systems.node_mut(index).last_run =
                        if running.is_left_out { world.version - 1 } else { world.version + 1 };
                    let result = world.update_body(running, body);
                    if result.is_err() && body.lacked_params() {
                        // Its code never ran, so it has yet to see what changed.
                        world.systems.node_mut(index).last_run = running.since;
                    }
                    result
                });
                result.unwrap_or(Ok(()))
            }
        };
        if self.systems.trace.is_some() {
            self.note_step(system, running.is_left_out || self.running.is_left_out);
        }
        if let Err(error) = result {
            let node = self.systems.node_mut(index);
            node.failure = Some((node.last_run, error.to_string()));
            self.report(Report::System { system, error });
        }
        if kind != NodeKind::Code {
            self.notify_observers();
        }
    }

    #[inline(always)]
    fn update_body(&mut self, running: Running, body: &mut dyn Body) -> Result {
        let _span = profile::span(Category::System, running.name.unwrap_or_default());
        let step = u64::from(!running.is_left_out && !self.running.is_left_out);
        self.version += step;
        self.as_system(running, |world| {
            let id = world.id;
            let result = panic::catch_unwind(AssertUnwindSafe(|| body.update(world)));
            if world.id == id {
                world.version += step;
                body.finish(world);
            }
            result.unwrap_or_else(|payload| panic::resume_unwind(payload))
        })
    }

    #[inline(never)]
    fn tick_playback(&mut self, running: Running, queue: QueueId) -> Result {
        self.version += 1;
        let play = |world: &mut World| world.as_system(running, |world| world.play_queue(queue));
        Ok(self.finally(play, |world| world.version += 1)?)
    }

    #[inline(never)]
    fn tick_group(&mut self, index: usize) {
        self.create_or_report();
        for &member in self.order_of(index).iter() {
            // An earlier member may have taken it out of the group.
            if self.systems.get(member).is_some_and(|node| node.parent == Some(index)) {
                self.update_node(member);
            }
        }
    }

    pub(super) fn order_of(&mut self, group: usize) -> Arc<[usize]> {
        let node = self.systems.node(group);
        if let Some(order) = &node.order {
            return order.clone();
        }
        let sorted =
            self.systems.sort(self.id, node.members.iter().collect(), |node| &node.placement);
        let sorted = sorted.expect("a cycle is refused when it is added");
        let order = self.systems.node_mut(group).order.insert(sorted.order.into()).clone();
        sorted.warnings.into_iter().for_each(|warning| self.report(warning));
        order
    }
}
