//! A snapshot's copy of the state of the systems that are not left out.

use dotwork_describe::{AnyValue, Entity, StateHasher};

use super::inboxes::{self, SavedInboxes};
use crate::component::OfSystem;
use crate::error::Error;
use crate::system::{
    AnyRate, Declared, Node, Origin, Pacing, QueryState, Removed, State, StatePart, Systems,
};
use crate::world::{World, hash_value, store_at};

impl<'a> StatePart<'a> {
    fn value(self) -> Option<&'a mut dyn AnyValue> {
        match self {
            Self::Fields(State(Declared::Value(value))) | Self::Local(value) => Some(value),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(crate) struct SavedSystems {
    /// In the order of adding.
    pub(super) living: Vec<SavedSystem>,
    pub(super) removed: Vec<Removed>,
}

#[derive(Default)]
pub(super) struct SavedSystem {
    pub index: usize,
    parent: Option<usize>,
    pub name: &'static str,
    pub origin: Origin,
    /// The name of its parent or, if it is a run condition, of its owner.
    pub group: &'static str,
    pub is_enabled: bool,
    pub is_created: bool,
    pub is_started: bool,
    pub last_run: u64,
    pub entity: Option<Entity>,
    /// Null, unless a parameter gives the entity.
    pub given_entity: Entity,
    pub rate: Option<Box<dyn AnyRate>>,
    pub pacing: Pacing,
    /// Whether the first of `values` is a struct's state. The others are locals.
    pub has_state: bool,
    pub values: Vec<Box<dyn AnyValue>>,
    pub queries: Vec<QueryState>,
    pub inboxes: SavedInboxes,
}

fn changed_since(name: &str, change: &str) -> Error {
    Error::snapshot(format_args!(
        "cannot restore the snapshot: the system `{name}` was {change} since; \
         add all systems first, and switch them with `set_system_enabled`"
    ))
}

fn undeclared(name: &str) -> Error {
    Error::capture(
        format_args!("the system `{name}`"),
        "it has fields; say which are state in `System::state`, or add it `left_out()`",
    )
}

fn copy_rate(to: &mut Option<Box<dyn AnyRate>>, from: &Option<Box<dyn AnyRate>>) {
    if !to.as_mut().zip(from.as_ref()).is_some_and(|(to, from)| to.assign(&**from)) {
        *to = from.as_ref().map(|rate| rate.boxed_rate());
    }
}

impl Node {
    fn visit_state(&mut self, mut visit: impl FnMut(StatePart<'_>)) {
        self.body.get_mut().iter_mut().for_each(|body| body.visit_state(&mut visit));
    }
}

impl SavedSystem {
    fn take(&mut self, index: usize, node: &mut Node) -> Result<(), Error> {
        (self.index, self.parent, self.name) = (index, node.parent, node.name);
        self.origin = node.origin;
        (self.is_enabled, self.is_created) = (node.is_enabled, node.is_created);
        (self.is_started, self.last_run) = (node.is_started, node.last_run);
        (self.entity, self.given_entity, self.has_state) = (node.entity, Entity::NULL, false);
        copy_rate(&mut self.rate, &node.rate);
        self.pacing.clone_from(&node.pacing);
        self.queries.clear();
        let (mut count, mut result) = (0, Ok(()));
        node.visit_state(|part| match part {
            StatePart::Fields(State(Declared::Unknown)) => result = Err(undeclared(self.name)),
            StatePart::Query(query) => self.queries.push(query.clone()),
            StatePart::Entity(entity) => self.given_entity = *entity,
            part => {
                self.has_state |= matches!(part, StatePart::Fields(State(Declared::Value(_))));
                if let Some(value) = part.value() {
                    store_at(&mut self.values, count, value);
                    count += 1;
                }
            }
        });
        self.values.truncate(count);
        result
    }
}

impl Systems {
    fn captured(&self) -> impl Iterator<Item = (usize, &Node)> {
        self.iter().filter(|of| !of.1.is_left_out)
    }

    pub fn save(&mut self, saved: &mut SavedSystems) -> Result<(), Error> {
        saved.living.resize_with(self.captured().count(), SavedSystem::default);
        let mut pairs = self.iter_mut().filter(|of| !of.1.is_left_out).zip(&mut saved.living);
        pairs.try_for_each(|((index, node), copy)| copy.take(index, node))?;
        drop(pairs);
        for copy in &mut saved.living {
            let holder = copy.parent.or(self.node(copy.index).owner);
            copy.group = holder.map_or("", |holder| self.node(holder).name);
            copy.inboxes.take(self.events.inboxes_of(copy.index));
        }
        saved.removed.clone_from(&self.removed);
        Ok(())
    }

    /// A system's code cannot be copied, so a restore cannot bring one back or undo its hooks.
    pub fn check_same(&self, saved: &SavedSystems) -> Result<(), Error> {
        self.check_still_there(saved)?;
        let added = self.captured().nth(saved.living.len());
        added.map_or(Ok(()), |(_, node)| Err(changed_since(node.name, "added")))
    }

    pub fn check_still_there(&self, saved: &SavedSystems) -> Result<(), Error> {
        saved.living.iter().try_for_each(|copy| match self.get(copy.index) {
            None => Err(changed_since(copy.name, "removed")),
            Some(node) if node.parent != copy.parent => Err(changed_since(copy.name, "moved")),
            Some(_) => Ok(()),
        })
    }

    /// Restores the part of the systems' state that needs none of the user's code.
    pub fn restore_progress(&mut self, saved: &SavedSystems) {
        for copy in &saved.living {
            let node = self.node_mut(copy.index);
            (node.is_enabled, node.is_started) = (copy.is_enabled, copy.is_started);
            (node.last_run, node.entity, node.origin) = (copy.last_run, copy.entity, copy.origin);
            if std::mem::replace(&mut node.is_created, copy.is_created) != copy.is_created {
                if copy.is_created {
                    self.uncreated.remove(copy.index);
                    self.created.push(copy.index);
                } else {
                    self.created.remove(copy.index);
                    self.uncreated.push(copy.index);
                }
            }
        }
        if !self.uncreated.is_empty() {
            // They are created in the order of adding.
            let waiting = std::mem::take(&mut self.uncreated);
            let all = Vec::from_iter(self.iter().map(|of| of.0).filter(|&at| waiting.contains(at)));
            all.into_iter().for_each(|index| self.uncreated.push(index));
        }
        self.iter_mut().filter(|of| of.1.is_left_out).for_each(|of| of.1.last_run = 0);
        self.restores += 1;
    }

    pub fn restore_values(&mut self, saved: &SavedSystems) -> Result<(), Error> {
        let mut result = Ok(());
        for copy in &saved.living {
            copy.inboxes.restore(self.events.inboxes_of(copy.index));
            let node = self.node_mut(copy.index);
            copy_rate(&mut node.rate, &copy.rate);
            node.pacing.clone_from(&copy.pacing);
            let (mut values, mut queries) = (copy.values.iter(), copy.queries.iter());
            node.visit_state(|part| match part {
                StatePart::Query(query) => {
                    let copy = queries.next().expect("it has the same queries");
                    (query.filters, query.history) = (copy.filters.clone(), copy.history.clone());
                }
                StatePart::Entity(entity) => *entity = copy.given_entity,
                part => {
                    let Some(value) = part.value() else { return };
                    if !values.next().is_some_and(|copy| value.assign(&**copy)) {
                        let reason = "gave another type from `state` than in the snapshot".into();
                        result = Err(Error::System { name: copy.name.into(), reason });
                    }
                }
            });
        }
        for (_, node) in self.iter_mut().filter(|of| of.1.is_left_out) {
            node.visit_state(|part| {
                if let StatePart::Query(query) = part {
                    query.filters.since = query.filters.since.and(Some(0));
                }
            });
        }
        result
    }

    /// Adds the systems' state to the hash. A system that is running adds none, because its body is
    /// out of the table.
    pub fn hash_state(&self, hasher: &mut StateHasher) -> Result<(), Error> {
        for (index, node) in self.captured() {
            if !node.is_enabled {
                hasher.write(node.name.as_bytes());
            }
            let what = || format!("the system `{}`", node.name);
            inboxes::hash(self.events.inboxes_of(index), hasher, what)?;
            let body = node.body.try_borrow_mut();
            let mut body = body.map_err(|_| Error::capture(what(), "its state is borrowed"))?;
            let mut result = Ok(());
            let mut visit = |part: StatePart<'_>| match part {
                _ if result.is_err() => {}
                StatePart::Fields(State(Declared::Unknown)) => result = Err(undeclared(node.name)),
                part => result = part.value().map_or(Ok(()), |of| hash_value(of, hasher, what)),
            };
            body.iter_mut().for_each(|body| body.visit_state(&mut visit));
            result?;
        }
        Ok(())
    }
}

impl World {
    /// After an import, creates the hidden entities that systems ask for and the image lacked.
    pub(crate) fn give_systems_their_entities(&mut self) {
        for index in Vec::from_iter(self.systems.iter().map(|of| of.0)) {
            let mut is_lacking = false;
            self.systems.node_mut(index).visit_state(|part| {
                is_lacking |= matches!(part, StatePart::Entity(of) if of.is_null());
            });
            if is_lacking {
                let entity = self.spawn(OfSystem);
                let node = self.systems.node_mut(index);
                node.entity = Some(entity);
                node.visit_state(|part| {
                    if let StatePart::Entity(given) = part {
                        *given = entity;
                    }
                });
            }
        }
    }
}
