//! What a world keeps about each of its systems.

use std::any::TypeId;
use std::cell::RefCell;
use std::sync::Arc;

use dotwork_describe::Entity;
use dotwork_jobs::parts::Fence;

use super::body::Body;
use super::config::Placement;
use super::events::EventTable;
use super::guards::Guards;
use super::names::{Key, SystemId, SystemKey};
use super::ordered_set::OrderedSet;
use super::origin::{Origin, Removed};
use super::pacing::Pacing;
use super::points::QueueId;
use super::rate::AnyRate;
use super::trace::Trace;
use crate::error::Error;
use crate::query::QueryCore;
use crate::util::{HashMap, LateField};
use crate::world::{SystemsField, World, WorldId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NodeKind {
    Code,
    Group,
    Playback(QueueId),
}

/// When a system may update.
#[derive(Debug)]
pub(crate) enum RunCondition {
    /// Each query matches an entity.
    All(Vec<Arc<QueryCore>>),
    Any(Vec<Arc<QueryCore>>),
}

pub(crate) struct Node {
    pub name: &'static str,
    pub type_id: TypeId,
    pub origin: Origin,
    pub kind: NodeKind,
    /// The system's code. It is taken out of the table while it runs.
    pub body: RefCell<Option<Box<dyn Body + Send>>>,
    pub rate: Option<Box<dyn AnyRate>>,
    pub pacing: Pacing,
    pub parent: Option<usize>,
    /// In the order of adding.
    pub members: OrderedSet,
    /// The members in the order that they run, unless they have changed since.
    pub order: Option<Arc<[usize]>>,
    pub placement: Placement,
    pub creation: Placement,
    pub condition: RunCondition,
    pub guards: Option<Box<Guards>>,
    /// If it is a run condition, the system that it decides for.
    pub owner: Option<usize>,
    /// If it is one of a state's groups, the function that updates its members. That gets its index.
    pub runner: Option<fn(&mut World, usize)>,
    /// The queries of its parameters, each with whether it is a `Query` or `Single` and not a
    /// `Lookup`.
    pub queries: Vec<(Arc<QueryCore>, bool)>,
    /// Its latest error, with what `last_run` was then.
    pub failure: Option<(u64, String)>,
    /// Whether its rate gave it no tick at its last turn or, for a run condition, whether it was false.
    pub was_not_due: bool,
    /// An index into the world's `system_fences`. Each job of the system claims that fence for
    /// reading.
    pub fence: usize,
    pub entity: Option<Entity>,
    /// The world's version during its last update.
    pub last_run: u64,
    pub is_left_out: bool,
    pub is_enabled: bool,
    pub is_created: bool,
    pub is_started: bool,
    /// Whether its update or one of its hooks is on the stack.
    pub is_busy: bool,
    /// Whether it was removed while it was busy.
    pub is_removal_pending: bool,
}

impl Node {
    pub fn refusal(&self, reason: impl Into<String>) -> Error {
        Error::System { name: self.name.into(), reason: reason.into() }
    }

    /// The systems that its constraints name.
    fn mentioned(&self) -> impl Iterator<Item = SystemKey> + '_ {
        let both = [&self.placement, &self.creation].into_iter();
        both.flat_map(|of| of.before.iter().chain(&of.after)).copied()
    }
}

/// Some systems for each key, in the order of adding.
#[derive(Default)]
struct Index(HashMap<SystemKey, OrderedSet>);

impl Index {
    fn get(&self, key: SystemKey) -> impl Iterator<Item = usize> + '_ {
        self.0.get(&key).into_iter().flat_map(OrderedSet::iter)
    }

    fn insert(&mut self, key: SystemKey, system: usize) {
        let all = self.0.entry(key).or_default();
        if !all.contains(system) {
            all.push(system);
        }
    }

    fn remove(&mut self, key: SystemKey, system: usize) {
        if self.0.get_mut(&key).is_some_and(|all| all.remove(system) && all.is_empty()) {
            self.0.remove(&key);
        }
    }
}

#[derive(Default)]
pub(crate) struct Systems {
    /// By index. The index of a removed system is never reused.
    nodes: Vec<Option<Box<Node>>>,
    /// The indices of those that were not removed.
    living: OrderedSet,
    by_type: Index,
    /// For each key, the systems that have a constraint on it.
    by_mention: Index,
    pub removed: Vec<Removed>,
    /// Indices into the world's `system_fences`, left by removed systems.
    unused_fences: Vec<usize>,
    pub uncreated: OrderedSet,
    /// In the order of creation.
    pub created: OrderedSet,
    pub(super) plugins: Vec<TypeId>,
    /// Whether left-out systems are being skipped.
    pub(super) is_replaying: bool,
    pub events: EventTable,
    /// Each adds the entities that go with one that has a [`DespawnOnExit`](crate::DespawnOnExit).
    pub(super) scope_links: Vec<fn(&World, Entity, &mut Vec<Entity>)>,
    /// How often the world has been restored or loaded.
    pub restores: u64,
    /// The world that [`Sim`](crate::Sim) parameters read, while one is lent.
    pub(super) simulation: Option<Box<World>>,
    /// An empty world, kept to take the simulation's place while that is lent.
    pub(super) spare_world: Option<Box<World>>,
    /// Filled while a frame is checked for determinism.
    pub trace: Option<Trace>,
}

impl LateField for SystemsField {
    type Type = Systems;
}

impl Systems {
    /// How many were ever added.
    pub fn added(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_unused(&self) -> bool {
        self.nodes.is_empty()
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> + '_ {
        self.iter().filter_map(|(_, node)| node.entity)
    }

    /// Each system with its index, in the order of adding.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (usize, &Node)> {
        self.living.iter().map(|index| (index, self.node(index)))
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (usize, &mut Node)> {
        let (mut nodes, mut next) = (self.nodes.iter_mut(), 0);
        self.living.iter().filter_map(move |index| {
            let removed = index - std::mem::replace(&mut next, index + 1);
            Some((index, nodes.nth(removed)?.as_deref_mut()?))
        })
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> Option<&Node> {
        self.nodes.get(index)?.as_deref()
    }

    #[inline(always)]
    pub(crate) fn node(&self, index: usize) -> &Node {
        self.get(index).expect("the system exists")
    }

    #[inline(always)]
    pub(crate) fn node_mut(&mut self, index: usize) -> &mut Node {
        self.nodes[index].as_deref_mut().expect("the system exists")
    }

    /// Whether a system exists, and it and all groups around it are switched on.
    pub fn is_switched_on(&self, index: usize) -> bool {
        self.get(index).is_some_and(|node| {
            node.is_enabled && node.parent.is_none_or(|group| self.is_switched_on(group))
        })
    }

    pub(super) fn take_fence(&mut self, fences: &mut Vec<Arc<Fence>>) -> usize {
        self.unused_fences.pop().unwrap_or_else(|| {
            fences.push(Arc::default());
            fences.len() - 1
        })
    }

    pub(super) fn insert(&mut self, node: Node) -> usize {
        let index = self.nodes.len();
        self.by_type.insert(SystemKey::of_type(node.type_id), index);
        node.mentioned().for_each(|key| self.by_mention.insert(key, index));
        self.nodes.push(Some(Box::new(node)));
        self.living.push(index);
        self.uncreated.push(index);
        index
    }

    /// Takes a system out of the table and out of its group.
    pub(super) fn remove(&mut self, index: usize) -> Box<Node> {
        self.set_parent(index, None);
        self.events.remove_system(index);
        self.living.remove(index);
        self.uncreated.remove(index);
        self.created.remove(index);
        let node = self.nodes[index].take().expect("the system exists");
        self.by_type.remove(SystemKey::of_type(node.type_id), index);
        node.mentioned().for_each(|key| self.by_mention.remove(key, index));
        node.members.iter().for_each(|member| self.node_mut(member).parent = None);
        self.unused_fences.push(node.fence);
        node
    }

    pub(super) fn set_parent(&mut self, index: usize, parent: Option<usize>) {
        if let Some(old) = std::mem::replace(&mut self.node_mut(index).parent, parent) {
            let old = self.node_mut(old);
            old.members.remove(index);
            old.order = None;
        }
        if let Some(new) = parent.map(|parent| self.node_mut(parent)) {
            new.members.push(index);
            new.order = None;
        }
    }

    /// The two keys that name a system.
    pub(super) fn keys_of(&self, world: WorldId, index: usize) -> [SystemKey; 2] {
        let id = SystemId { world, index };
        [SystemKey::of_type(self.node(index).type_id), SystemKey(Key::Id(id))]
    }

    /// The systems that a key names, in the order of adding.
    pub(super) fn named(&self, world: WorldId, key: SystemKey) -> impl Iterator<Item = usize> {
        let by_id = match key.0 {
            Key::Id(id) if id.world == world => self.get(id.index).map(|_| id.index),
            _ => None,
        };
        by_id.into_iter().chain(self.by_type.get(key))
    }

    pub(super) fn find(&self, world: WorldId, key: SystemKey) -> Option<usize> {
        self.named(world, key).next()
    }

    /// The systems with a constraint of any kind on a key.
    pub(super) fn mentioning(&self, key: SystemKey) -> impl Iterator<Item = usize> {
        self.by_mention.get(key)
    }
}
