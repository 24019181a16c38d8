//! Adding, finding, arranging and switching a world's systems.

use std::any::{Any, TypeId};
use std::cell::RefCell;

use dotwork_describe::Entity;

use super::access::{Access, QueryKind};
use super::config::{ConfigKind, IntoSystem, SystemConfig, SystemOptions};
use super::conflicts;
use super::groups::ROOTS;
use super::guards::Guards;
use super::names::{SystemId, SystemKey, SystemLabel};
use super::ordered_set::OrderedSet;
use super::pacing::Pacing;
use super::rate::{Rate, carry_progress};
use super::signature::{Signature, SystemList};
use super::table::{Node, NodeKind, RunCondition};
use crate::component::OfSystem;
use crate::error::{Error, Result};
use crate::query::QueryCore;
use crate::util::short_name;
use crate::world::World;

/// A set of systems and data that are added together. A function that takes the world is one.
///
/// ```
/// # use dotwork_ecs::*;
/// # fn gravity() {}
/// fn physics(world: &mut World) -> Result {
///     world.add_system(gravity.in_group(groups::FixedStep))?;
///     Ok(())
/// }
///
/// let mut world = World::new();
/// world.add_plugin(physics)?;
/// assert_eq!(world.system_info(gravity)?.name, "gravity");
/// # Ok::<(), Failure>(())
/// ```
pub trait Plugin: 'static {
    /// Adds it to the world.
    fn build(self, world: &mut World) -> Result;
}

impl<F: FnOnce(&mut World) -> Result + 'static> Plugin for F {
    fn build(self, world: &mut World) -> Result {
        self(world)
    }
}

/// The state of one system, from [`World::system_info`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SystemInfo {
    /// The system.
    pub id: SystemId,
    /// Its name in messages and traces.
    pub name: &'static str,
    /// Its own switch, whatever that of its group.
    pub is_enabled: bool,
    /// Whether it has started, and not stopped since.
    pub is_running: bool,
    /// The [version](World::version) of its last run. Its change filters pass what is newer.
    pub last_run: u64,
    /// The group that it is in.
    pub group: Option<SystemId>,
    /// If it is a group, its members in the order that they run.
    pub members: Vec<SystemId>,
}

impl World {
    /// Adds a system or a group. It is created at the start of the next update.
    ///
    /// # Errors
    /// If its parameters conflict, its group does not exist, or its constraints close a cycle.
    /// The error lists every conflict, with the filter that would resolve it.
    /// The world is then as it was, as it is after a panic in the default of a `Local`.
    #[expect(clippy::implied_bounds_in_impls, reason = "`Signature` makes errors name their cause")]
    pub fn add_system<M>(
        &mut self,
        system: impl Signature<M> + IntoSystem<M>,
    ) -> Result<SystemId, Error> {
        self.install_groups();
        self.register(system.into_config())
    }

    /// Adds a tuple of systems to a group, in order. If any is refused, none is added, and the
    /// error names them all.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// # fn steer() {} fn collide() {}
    /// let mut world = World::new();
    /// world.add_systems_in(groups::FixedStep, (steer, collide))?;
    /// assert_eq!(world.system_info(collide)?.group, Some(world.system_info(groups::FixedStep)?.id));
    /// # Ok::<(), Error>(())
    /// ```
    #[expect(clippy::implied_bounds_in_impls, reason = "`Signature` makes errors name their cause")]
    pub fn add_systems_in<G, M>(
        &mut self,
        group: impl SystemLabel<G>,
        systems: impl Signature<M> + SystemList<M>,
    ) -> Result<(), Error> {
        let (group, mut added) = (group.system_key(), Vec::new());
        let result = self.attempt(|world| {
            let errors = systems.into_configs().into_iter().filter_map(|system| {
                world.add_system(system.in_group(group)).map(|id| added.push(id.index)).err()
            });
            conflicts::combine(errors).map_or(Ok(()), Err)
        });
        self.undo_unless_done(result, |world| {
            added.into_iter().for_each(|index| world.discard(index));
        })
    }

    /// Builds a plugin, unless one of its type has been built for this world.
    ///
    /// # Errors
    /// If the plugin fails. What it added until then stays, and it can be added again.
    pub fn add_plugin<P: Plugin>(&mut self, plugin: P) -> Result {
        if self.systems.plugins.contains(&TypeId::of::<P>()) {
            return Ok(());
        }
        self.systems.plugins.push(TypeId::of::<P>());
        let was_in_plugin = std::mem::replace(&mut self.stage.is_in_plugin, true);
        let result = self.attempt(|world| plugin.build(world));
        self.stage.is_in_plugin = was_in_plugin;
        self.undo_unless_done(result, |world| {
            world.systems.plugins.retain(|&id| id != TypeId::of::<P>());
        })
    }

    pub(super) fn register(&mut self, config: SystemConfig) -> Result<SystemId, Error> {
        let group = self.group_for(&config)?;
        let SystemConfig { name, kind, needs_a_match, placement, states, conditions, .. } = config;
        let refusal = |reason: String| Error::System { name: name.into(), reason };
        if placement.is_first && placement.is_last {
            return Err(refusal("cannot be both first and last".into()));
        }
        let is_group = matches!(kind, ConfigKind::Group);
        if is_group && self.systems.find(self.id, SystemKey::of_type(config.type_id)).is_some() {
            return Err(refusal("is a group that the world has already".into()));
        }
        let group = group.map(|key| self.find_group(key)).transpose()?;
        let is_left_out =
            config.is_left_out || group.is_some_and(|group| self.systems.node(group).is_left_out);
        if is_left_out && matches!(kind, ConfigKind::Playback(_)) {
            return Err(refusal("plays commands, so it cannot be left out".into()));
        }
        let required =
            config.requirements.iter().map(|describe| Ok(QueryCore::new(self, describe()?)));
        let required = required.collect::<Result<_, Error>>();
        let required =
            required.map_err(|error| refusal(format!("has a wrong requirement: {error}")))?;
        let mut node = Node {
            name,
            type_id: config.type_id,
            origin: config.origin,
            kind: NodeKind::Group,
            body: RefCell::new(None),
            rate: config.rate,
            pacing: Pacing::default(),
            parent: None,
            members: OrderedSet::default(),
            order: None,
            placement,
            creation: config.creation,
            condition: RunCondition::All(required),
            guards: (!states.is_empty()).then(|| Box::new(Guards { states, ..Guards::default() })),
            owner: None,
            runner: config.runner,
            queries: Vec::new(),
            failure: None,
            was_not_due: false,
            fence: self.systems.take_fence(&mut self.system_fences),
            entity: None,
            last_run: 0,
            is_left_out,
            is_enabled: config.is_enabled,
            is_created: false,
            is_started: false,
            is_busy: false,
            is_removal_pending: false,
        };
        if node.rate.is_some() {
            // The queue is made now, so that worlds with the same systems number their queues
            // alike.
            self.queues.of_ticks(node.type_id, name);
        }
        self.note_added(&mut node);
        let index = self.systems.insert(node);
        let result = self.attempt(|world| {
            world.check_creation_order(index)?;
            world.join(index, group)?;
            world.build_body(index, kind, needs_a_match)?;
            world.add_conditions(index, conditions).map(|()| world.system_id(index))
        });
        self.undo_unless_done(result, |world| world.discard(index))
    }

    fn build_body(
        &mut self,
        index: usize,
        kind: ConfigKind,
        needs_a_match: bool,
    ) -> Result<(), Error> {
        let is_left_out = self.systems.node(index).is_left_out;
        let mut access = Access::new(Some(self.system_id(index)), is_left_out);
        let (kind, body) = match kind {
            ConfigKind::Group => (NodeKind::Group, None),
            ConfigKind::Code(make) => {
                (NodeKind::Code, Some(make(self.systems.node(index).name, self, &mut access)?))
            }
            ConfigKind::Playback(queue) => {
                let queue = queue(self);
                self.queues.add_player(queue, index);
                (NodeKind::Playback(queue), None)
            }
        };
        let node = self.systems.node_mut(index);
        (node.kind, node.body) = (kind, RefCell::new(body));
        node.queries = access
            .queries(false)
            .map(|it| (it.core.clone(), it.kind != QueryKind::Lookup))
            .collect();
        if needs_a_match
            && matches!(&node.condition, RunCondition::All(required) if required.is_empty())
        {
            if access.queries(true).any(|query| query.kind != QueryKind::Lookup) {
                return Err(node.refusal(
                    "has a query in a `Sim`, which `only_when_matched` cannot see; test that \
                     query with `is_empty` instead",
                ));
            }
            let queries = node.queries.iter().filter(|(_, is_query)| *is_query);
            node.condition = RunCondition::Any(queries.map(|(core, _)| core.clone()).collect());
        }
        Ok(())
    }

    fn check_creation_order(&self, new: usize) -> Result<(), Error> {
        let waiting = &self.systems.uncreated;
        let is_waiting = |index| waiting.contains(index);
        if self.systems.closes_cycle(self.id, new, |node| &node.creation, is_waiting) {
            self.systems.sort(self.id, waiting.iter().collect(), |node| &node.creation)?;
        }
        Ok(())
    }

    /// Moves a system into a group, unless that closes a cycle of constraints.
    fn join(&mut self, index: usize, group: Option<usize>) -> Result<(), Error> {
        let is_member = |other| self.systems.node(other).parent == group;
        if let Some(group) = group
            && self.systems.closes_cycle(self.id, index, |node| &node.placement, is_member)
        {
            // Sorting fails, with the names in the cycle.
            let members = self.systems.node(group).members.iter().chain([index]);
            self.systems.sort(self.id, members.collect(), |node| &node.placement)?;
        }
        self.systems.set_parent(index, group);
        Ok(())
    }

    /// Moves a system into a group, from any other, by the group's next update.
    ///
    /// # Errors
    /// If either is not in this world, or the move would put a group into itself, a root group into
    /// another or a system of the simulation into a left-out group, or close a cycle.
    pub fn add_to_group<M, N>(
        &mut self,
        group: impl SystemLabel<M>,
        system: impl SystemLabel<N>,
    ) -> Result<(), Error> {
        let index = self.locate_system(system)?;
        let group = self.find_group(group.system_key())?;
        let node = self.systems.node(index);
        let mut ancestors = std::iter::successors(Some(group), |&at| self.systems.node(at).parent);
        if ancestors.any(|ancestor| ancestor == index) {
            Err(node.refusal("cannot be added to itself, or to a group inside it"))
        } else if ROOTS.contains(&index) {
            Err(node.refusal("is a root group, which stays where it is"))
        } else if self.is_observer(index) {
            Err(node.refusal("is an observer, which runs in no group"))
        } else if self.systems.node(group).is_left_out && !node.is_left_out {
            Err(node.refusal("is not left out, so it cannot join a group that is"))
        } else if node.parent == Some(group) {
            Ok(())
        } else {
            self.join(index, Some(group)).map(|()| self.note_moved(index))
        }
    }

    /// Takes a system out of a group, if it is in that group. It can then be updated by hand.
    ///
    /// # Errors
    /// If the group is not in this world.
    pub fn remove_from_group<M, N>(
        &mut self,
        group: impl SystemLabel<M>,
        system: impl SystemLabel<N>,
    ) -> Result<(), Error> {
        let (group, index) =
            (self.locate_system(group)?, self.systems.find(self.id, system.system_key()));
        if let Some(index) = index.filter(|&index| self.systems.node(index).parent == Some(group)) {
            self.systems.set_parent(index, None);
            self.note_moved(index);
        }
        Ok(())
    }

    /// Switches a system or group on or off. It stops or starts at its next turn.
    ///
    /// # Errors
    /// If it is not in this world.
    pub fn set_system_enabled<M>(
        &mut self,
        system: impl SystemLabel<M>,
        is_enabled: bool,
    ) -> Result<(), Error> {
        let index = self.locate_system(system)?;
        if std::mem::replace(&mut self.systems.node_mut(index).is_enabled, is_enabled) != is_enabled
        {
            self.refresh_listeners();
        }
        Ok(())
    }

    /// Gives a system or group another rate. A new [`FixedRate`](crate::FixedRate) or
    /// [`VariableRate`](crate::VariableRate) that replaces one of its own kind counts on from that
    /// one's last tick.
    ///
    /// # Errors
    /// If it is not in this world.
    pub fn set_rate<M>(
        &mut self,
        system: impl SystemLabel<M>,
        mut rate: impl Rate,
    ) -> Result<(), Error> {
        let index = self.locate_system(system)?;
        let node = self.systems.node_mut(index);
        node.rate.iter().for_each(|old| carry_progress(&**old, &mut rate));
        node.rate = Some(Box::new(rate));
        self.queues.of_ticks(node.type_id, node.name);
        Ok(())
    }

    /// The rate of a system or group, which must be an `R`.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// let mut world = World::new();
    /// world.rate_mut::<FixedRate, _>(groups::FixedStep)?.set_step(0.01);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn rate_mut<R: Rate, M>(&mut self, system: impl SystemLabel<M>) -> Result<&mut R, Error> {
        let index = self.locate_system(system)?;
        let node = self.systems.node_mut(index);
        let name = node.name;
        let reason = || format!("has no rate of the type `{}`", short_name::<R>());
        node.rate
            .as_deref_mut()
            .and_then(|rate| (rate as &mut dyn Any).downcast_mut())
            .ok_or_else(|| Error::System { name: name.into(), reason: reason() })
    }

    /// The hidden entity of a system. It is created when it is first asked for.
    ///
    /// # Errors
    /// If the system is not in this world, or is left out.
    pub fn system_entity<M>(&mut self, system: impl SystemLabel<M>) -> Result<Entity, Error> {
        let index = self.locate_system(system)?;
        if self.systems.node(index).is_left_out {
            return Err(self.systems.node(index).refusal("is left out, so it has no entity"));
        }
        let known = self.systems.node(index).entity.filter(|&entity| self.contains(entity));
        let entity = known.unwrap_or_else(|| self.spawn(OfSystem));
        Ok(*self.systems.node_mut(index).entity.insert(entity))
    }

    /// The name, place and state of a system or group.
    ///
    /// # Errors
    /// If it is not in this world.
    pub fn system_info<M>(&mut self, system: impl SystemLabel<M>) -> Result<SystemInfo, Error> {
        let index = self.locate_system(system)?;
        let node = self.systems.node(index);
        let members = self
            .systems
            .sort(self.id, node.members.iter().collect(), |node| &node.placement)?
            .order;
        Ok(SystemInfo {
            id: self.system_id(index),
            name: node.name,
            is_enabled: node.is_enabled,
            is_running: node.is_started,
            last_run: node.last_run,
            group: node.parent.map(|parent| self.system_id(parent)),
            members: members.into_iter().map(|member| self.system_id(member)).collect(),
        })
    }

    pub(crate) fn system_id(&self, index: usize) -> SystemId {
        SystemId { world: self.id, index }
    }

    pub(super) fn locate_system<M>(&mut self, system: impl SystemLabel<M>) -> Result<usize, Error> {
        self.install_groups();
        self.find_system(system.system_key())
    }

    pub(super) fn find_system(&self, key: SystemKey) -> Result<usize, Error> {
        let reason = "is not in this world; add it first";
        self.systems
            .find(self.id, key)
            .ok_or_else(|| Error::System { name: key.to_string(), reason: reason.into() })
    }

    fn find_group(&self, key: SystemKey) -> Result<usize, Error> {
        let index = self.find_system(key)?;
        match self.systems.node(index) {
            node if node.kind == NodeKind::Group => Ok(index),
            node => Err(node.refusal("is not a group")),
        }
    }
}
