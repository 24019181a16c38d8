//! The states and run conditions that decide whether a system runs at its turn.
//!
//! They differ in what a "no" does. A system that is outside its state *stops*, as one that is
//! switched off does. A system whose condition is false only misses that turn.

use std::any::TypeId;
use std::fmt;

use super::config::SystemConfig;
use super::names::SystemKey;
use crate::error::Error;
use crate::world::World;

/// What a system was given with `in_state`, `on_enter`, `on_exit` and `run_if`.
#[derive(Debug, Default)]
pub(crate) struct Guards {
    pub states: Vec<StateTest>,
    /// The indices of the systems that are its conditions.
    pub conditions: Vec<usize>,
}

/// When a [`StateTest`] lets a system run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Moment {
    While,
    Enter,
    Exit,
}

/// One use of `in_state`, `on_enter` or `on_exit`, with the state's type erased.
pub(crate) struct StateTest {
    pub moment: Moment,
    pub state: TypeId,
    pub state_name: &'static str,
    /// The value as text, for the inspector.
    pub value: String,
    /// Whether the state has that value now.
    pub holds: Box<dyn Fn(&World) -> bool + Send>,
    /// The same, and true too if that is the first value and has yet to be entered.
    pub has_value: Box<dyn Fn(&World) -> bool + Send>,
    /// A group that exists if the world has the state. Enter and exit systems are its members.
    pub group: SystemKey,
}

impl fmt::Debug for StateTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "StateTest({:?} {} {})", self.moment, self.state_name, self.value)
    }
}

impl Guards {
    /// The tests that are alternatives to `test`, itself included.
    pub fn alternatives(&self, test: &StateTest) -> impl Iterator<Item = &StateTest> {
        let key = (test.state, test.moment);
        self.states.iter().filter(move |other| (other.state, other.moment) == key)
    }

    /// Whether the system hears events, as far as its states decide that. An enter or exit system
    /// always does.
    pub fn is_listening(&self, world: &World) -> bool {
        let mut tests = self.states.iter().filter(|test| test.moment == Moment::While);
        tests.all(|test| self.alternatives(test).any(|other| (other.has_value)(world)))
    }

    /// The first test that fails along with all of its alternatives.
    pub fn failing_state(&self, world: &World) -> Option<&StateTest> {
        self.states.iter().find(|test| !self.alternatives(test).any(|other| (other.holds)(world)))
    }
}

impl World {
    /// The group that a new system goes into. For an enter or exit system, the state decides that.
    pub(super) fn group_for(&self, config: &SystemConfig) -> Result<Option<SystemKey>, Error> {
        let refusal = |reason: String| Err(Error::System { name: config.name.into(), reason });
        let mut group = None;
        for test in &config.states {
            if self.systems.find(self.id, test.group).is_none() {
                return refusal(format!(
                    "depends on the state `{}`, which this world lacks; add the state first, with \
                     `App::state`, `World::add_state` or `World::follow_state`",
                    test.state_name
                ));
            } else if test.moment == Moment::While {
                continue;
            } else if group.replace(test.group).is_some_and(|earlier| earlier != test.group) {
                return refusal(
                    "cannot run at two kinds of change of state; add it once for each".into(),
                );
            } else if config.group != Some(SystemConfig::default_group()) {
                return refusal(
                    "runs when a state changes, so it cannot name a group too; remove that".into(),
                );
            }
        }
        Ok(group.or(config.group))
    }

    pub(super) fn add_conditions(
        &mut self,
        owner: usize,
        conditions: Vec<SystemConfig>,
    ) -> Result<(), Error> {
        for mut config in conditions {
            config.is_left_out = self.systems.node(owner).is_left_out;
            let condition = self.register(config)?.index;
            self.systems.node_mut(condition).owner = Some(owner);
            self.systems.node_mut(owner).guards.get_or_insert_default().conditions.push(condition);
            if self.systems.events.has_inboxes(condition) {
                self.refresh_listeners();
            }
        }
        Ok(())
    }

    /// Calls `work` for each condition of a system. A condition is gone before its owner only while
    /// both are being removed.
    pub(super) fn for_conditions(&mut self, owner: usize, mut work: impl FnMut(&mut Self, usize)) {
        for at in 0.. {
            let guards = self.systems.get(owner).and_then(|node| node.guards.as_ref());
            let Some(&condition) = guards.and_then(|of| of.conditions.get(at)) else { break };
            if self.systems.get(condition).is_some() {
                work(self, condition);
            }
        }
    }

    /// Runs all of a system's conditions, even after one is false, so that none of them misses time
    /// or events because of another. One that fails counts as false.
    #[inline(never)]
    pub(super) fn passes_conditions(&mut self, owner: usize) -> bool {
        let mut passes = true;
        self.for_conditions(owner, |world, condition| {
            world.update_node(condition);
            let node = world.systems.node_mut(condition);
            let answer = node.body.get_mut().as_mut().and_then(|body| body.as_any());
            let answer = answer.and_then(|answer| answer.downcast_mut::<bool>());
            node.was_not_due = !answer.is_some_and(std::mem::take);
            passes &= !node.was_not_due;
        });
        passes
    }
}
