//! Creating, starting, stopping and destroying systems.

use std::panic::{self, AssertUnwindSafe};

use super::SystemLabel;
use super::body::Hook;
use super::groups::ROOTS;
use super::update::Running;
use crate::{Error, Report, Result, World};

impl World {
    /// Runs the `create` hooks of the systems added so far, which the next update would do.
    ///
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

    fn create_waiting(&mut self) -> Result<(), (&'static str, crate::Failure)> {
        while !self.systems.uncreated.is_empty() {
            let sorted = self.systems.sort(self.id, &self.systems.uncreated, |node| &node.creation);
            for index in sorted.expect("a cycle is refused when it is added").order {
                // An earlier hook may have removed or created it.
                let Some(at) = self.systems.uncreated.iter().position(|&other| other == index)
                else {
                    continue;
                };
                self.systems.uncreated.remove(at);
                self.create(index)?;
            }
        }
        Ok(())
    }

    fn create(&mut self, index: usize) -> Result<(), (&'static str, crate::Failure)> {
        let (name, id) = (self.systems.node(index).name, self.id);
        let result = panic::catch_unwind(AssertUnwindSafe(|| {
            self.while_busy(index, |world| {
                world.call_hook(index, Hook::Create)?;
                world.systems.node_mut(index).is_created = true;
                world.systems.created.push(index);
                Ok(())
            })
        }));
        if !matches!(result, Ok(Ok(()))) && self.id == id && self.systems.get(index).is_some() {
            self.discard(index);
        }
        result
            .unwrap_or_else(|payload| panic::resume_unwind(payload))
            .map_err(|error| (name, error))
    }

    /// Stops and destroys a system, with its hidden entity. A group takes its members with it.
    ///
    /// A system that is running just now goes when it returns.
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
            self.systems.node_mut(index).is_doomed = true;
            return;
        }
        node.members.clone().into_iter().rev().for_each(|member| self.destroy_with_members(member));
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
        // It stays busy to the end, so that nothing updates or destroys it meanwhile.
        self.systems.node_mut(index).is_busy = true;
        let result = panic::catch_unwind(AssertUnwindSafe(|| {
            self.wait_for_jobs_of(index);
            let was_started = std::mem::take(&mut self.systems.node_mut(index).is_started);
            let stopped = if was_started { self.call_hook(index, Hook::Stop) } else { Ok(()) };
            if is_created {
                self.run_hook(index, Hook::Destroy);
            }
            // Only now, since a report may panic.
            let system = self.systems.node(index).name;
            stopped.unwrap_or_else(|error| self.report(Report::System { system, error }));
        }));
        if self.id == id {
            self.discard(index);
        }
        result.unwrap_or_else(|payload| panic::resume_unwind(payload));
    }

    /// Forgets a system, and runs no hook.
    pub(super) fn discard(&mut self, index: usize) {
        if let Some(entity) = self.systems.remove(index).entity {
            self.despawn(entity);
        }
    }

    /// Stops a system that has started, and all that run inside it.
    pub(super) fn stop(&mut self, index: usize) {
        if self.systems.get(index).is_some_and(|node| node.is_started && !node.is_busy) {
            self.while_busy(index, |world| {
                world.systems.node_mut(index).is_started = false;
                let node = world.systems.node(index);
                let members = node.order.clone().unwrap_or_else(|| node.members[..].into());
                members.iter().for_each(|&member| world.stop(member));
                world.run_hook(index, Hook::Stop);
            });
        }
    }

    /// Starts a busy system. One whose hook fails has not started.
    pub(super) fn start(&mut self, index: usize) -> bool {
        self.systems.node_mut(index).is_started = true;
        let result = self.call_hook(index, Hook::Start);
        let node = self.systems.node_mut(index);
        node.is_started = result.is_ok();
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
