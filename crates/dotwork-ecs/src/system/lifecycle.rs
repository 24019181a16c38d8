//! Creating, starting, stopping and destroying systems.

use std::panic;

use super::body::Hook;
use super::groups::ROOTS;
use super::names::SystemLabel;
use super::table::NodeKind;
use crate::error::{Error, Failure, Result};
use crate::util::keep_first;
use crate::world::{Report, Running, World};

impl World {
    /// Runs the `create` hooks of the systems added so far, which the next update would do.
    ///
    /// # Errors
    /// A system whose hook fails is removed. The first such error ends this call, and the systems
    /// after it go on waiting.
    pub fn create_systems(&mut self) -> Result<(), Error> {
        self.create_waiting().map_err(|(name, error)| Error::System {
            name: name.into(),
            reason: format!("could not be created: {error}"),
        })
    }

    #[inline]
    pub(crate) fn create_or_report(&mut self) {
        while let Err((system, error)) = self.create_waiting() {
            self.report(Report::System { system, error });
        }
    }

    fn create_waiting(&mut self) -> Result<(), (&'static str, Failure)> {
        while !self.systems.uncreated.is_empty() {
            let waiting = self.systems.uncreated.iter().collect();
            let sorted = self.systems.sort(self.id, waiting, |node| &node.creation);
            for index in sorted.expect("a cycle is refused when it is added").order {
                // An earlier hook may have removed or created it.
                if self.systems.uncreated.remove(index) {
                    self.create(index)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn create(&mut self, index: usize) -> Result<(), (&'static str, Failure)> {
        let name = self.systems.node(index).name;
        let was_in_hook = std::mem::replace(&mut self.stage.is_in_create_hook, true);
        let result = self.attempt(|world| {
            world.while_busy(index, |world| {
                world.call_hook(index, Hook::Create)?;
                world.systems.node_mut(index).is_created = true;
                world.systems.created.push(index);
                Ok(())
            })
        });
        self.stage.is_in_create_hook = was_in_hook;
        self.undo_unless_done(result, |world| world.discard(index)).map_err(|error| (name, error))
    }

    /// Stops and destroys a system, with its hidden entity. A group takes its members with it.
    ///
    /// A system that is running now is removed when it returns.
    ///
    /// # Errors
    /// If it is not in this world, or is a root group.
    pub fn remove_system<M>(&mut self, system: impl SystemLabel<M>) -> Result<(), Error> {
        let index = self.locate_system(system)?;
        if ROOTS.contains(&index) {
            return Err(self
                .systems
                .node(index)
                .refusal("is a root group, which cannot be removed"));
        }
        self.destroy_with_members(index);
        Ok(())
    }

    pub(super) fn destroy_with_members(&mut self, index: usize) {
        let Some(node) = self.systems.get(index) else { return };
        if node.is_busy {
            self.systems.node_mut(index).is_removal_pending = true;
            return;
        }
        let members = Vec::from_iter(node.members.iter().rev());
        members.into_iter().for_each(|member| self.destroy_with_members(member));
        self.destroy(index);
    }

    /// Destroys all systems, in the reverse of the order that they were created in.
    pub(crate) fn destroy_systems(&mut self) {
        while let Some(index) = self.systems.created.pop() {
            self.destroy(index);
        }
    }

    fn destroy(&mut self, index: usize) {
        let Some(node) = self.systems.get(index) else { return };
        let (is_created, id) = (node.is_created, self.id);
        self.note_removed(index);
        // It stays busy to the end, so that nothing updates or destroys it meanwhile.
        let node = self.systems.node_mut(index);
        node.is_busy = true;
        let was_started = std::mem::take(&mut node.is_started);
        // The later hooks must run even if an earlier step panics.
        let mut first = None;
        let mut step = |world: &mut Self, work: &dyn Fn(&mut Self)| {
            if world.id == id
                && let Err(payload) = world.attempt(work).result
            {
                keep_first(&mut first, payload);
            }
        };
        step(self, &|world| world.wait_for_jobs_of(index));
        if was_started {
            step(self, &|world| world.run_hook(index, Hook::Stop));
        }
        if is_created {
            step(self, &|world| world.run_hook(index, Hook::Destroy));
        }
        step(self, &|world| world.discard(index));
        if let Some(payload) = first {
            panic::resume_unwind(payload);
        }
    }

    /// Removes a system from the table if it is still there, and runs no hook.
    pub(crate) fn discard(&mut self, index: usize) {
        self.for_conditions(index, Self::discard);
        let Some(node) = self.systems.get(index) else { return };
        if let NodeKind::Playback(queue) = node.kind {
            self.queues.remove_player(queue, index);
        }
        // Its own `Drop` may panic, so that comes last.
        let node = self.systems.remove(index);
        if let Some(entity) = node.entity {
            self.despawn(entity);
        }
        drop(node);
        self.prune_channels();
    }

    /// Stops a system that has started, and all that run inside it.
    pub(super) fn stop(&mut self, index: usize) {
        // Its conditions may have started, even if they never let it start.
        self.for_conditions(index, Self::stop);
        if self.systems.get(index).is_some_and(|node| node.is_started && !node.is_busy) {
            self.while_busy(index, |world| {
                let node = world.systems.node(index);
                let members = node.order.clone().unwrap_or_else(|| node.members.iter().collect());
                members.iter().for_each(|&member| world.stop(member));
                // This comes after the members, so that if one of them panics the next update stops
                // the rest.
                world.systems.node_mut(index).is_started = false;
                world.run_hook(index, Hook::Stop);
            });
        }
    }

    /// Starts a system that is marked as busy. If its hook fails or panics, it has not started.
    pub(super) fn start(&mut self, index: usize) -> bool {
        self.systems.node_mut(index).is_started = true;
        let result = self.attempt(|world| world.call_hook(index, Hook::Start));
        let result = self.undo_unless_done(result, |world| {
            world.systems.node_mut(index).is_started = false;
        });
        let node = self.systems.node_mut(index);
        if let Err(error) = &result {
            node.failure = Some((node.last_run, format!("it could not start: {error}")));
        }
        let (system, is_started) = (node.name, node.is_started);
        result.unwrap_or_else(|error| self.report(Report::System { system, error }));
        is_started
    }

    /// Runs a hook, and reports its error.
    fn run_hook(&mut self, index: usize, hook: Hook) {
        let system = self.systems.node(index).name;
        if let Err(error) = self.call_hook(index, hook) {
            self.report(Report::System { system, error });
        }
    }

    fn call_hook(&mut self, index: usize, hook: Hook) -> Result {
        let running = Running::of(self.systems.node(index));
        self.with_body(index, |world, body| {
            world.as_system(running, |world| body.hook(hook, world))
        })
        .unwrap_or(Ok(()))
    }
}
