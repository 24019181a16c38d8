//! What a world keeps about each of its systems.

use std::any::TypeId;
use std::cell::RefCell;
use std::sync::Arc;

use dotwork_jobs::raw::Fence;

use super::SystemKey;
use super::body::Body;
use super::config::Placement;
use super::names::Key;
use super::rate::AnyRate;
use crate::commands::QueueId;
use crate::query::QueryCore;
use crate::world::WorldId;
use crate::{Entity, Error};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Code,
    Group,
    Playback(QueueId),
}

/// When a system may update.
#[derive(Debug)]
pub(super) enum Condition {
    /// Each query matches an entity.
    All(Vec<Arc<QueryCore>>),
    Any(Vec<Arc<QueryCore>>),
}

pub(super) struct Node {
    pub name: &'static str,
    pub type_id: TypeId,
    pub kind: Kind,
    /// It is taken out while it runs, like `rate`.
    pub body: RefCell<Option<Box<dyn Body + Send>>>,
    pub rate: Option<Box<dyn AnyRate>>,
    pub parent: Option<usize>,
    /// In the order of adding.
    pub members: Vec<usize>,
    /// The members in the order that they run, unless they have changed since.
    pub order: Option<Arc<[usize]>>,
    pub placement: Placement,
    pub creation: Placement,
    pub condition: Condition,
    /// Those of its parameters, each with whether it is a query and not a lookup.
    pub queries: Vec<(Arc<QueryCore>, bool)>,
    /// Its latest error, with what `last_run` was then.
    pub failure: Option<(u64, String)>,
    /// Whether its rate gave it no tick at its last turn.
    pub was_not_due: bool,
    /// Its jobs read this fence of the table.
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
    pub is_doomed: bool,
}

impl Node {
    pub fn refusal(&self, reason: impl Into<String>) -> Error {
        Error::System { name: self.name.into(), reason: reason.into() }
    }
}

#[derive(Default)]
pub(crate) struct Systems {
    /// By index, which is never used again.
    pub(super) nodes: Vec<Option<Box<Node>>>,
    /// Held jobs point at these, so none is freed before the world is.
    fences: Vec<Arc<Fence>>,
    unused_fences: Vec<usize>,
    pub(super) uncreated: Vec<usize>,
    /// In the order of creation.
    pub(super) created: Vec<usize>,
    pub(super) plugins: Vec<TypeId>,
    /// Whether left-out systems are being skipped.
    pub(super) is_replaying: bool,
    /// Filled while a frame is checked for determinism.
    pub trace: Option<crate::snapshot::Trace>,
}

impl Systems {
    pub fn is_unused(&self) -> bool {
        self.nodes.is_empty()
    }

    #[inline(always)]
    pub fn fence(&self, index: usize) -> &Fence {
        &self.fences[index]
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> + '_ {
        self.nodes.iter().flatten().filter_map(|node| node.entity)
    }

    #[inline(always)]
    pub(super) fn get(&self, index: usize) -> Option<&Node> {
        self.nodes.get(index)?.as_deref()
    }

    #[inline(always)]
    pub(super) fn node(&self, index: usize) -> &Node {
        self.get(index).expect("the system exists")
    }

    #[inline(always)]
    pub(super) fn node_mut(&mut self, index: usize) -> &mut Node {
        self.nodes[index].as_deref_mut().expect("the system exists")
    }

    /// Whether a system exists, and it and all groups around it are switched on.
    pub fn is_switched_on(&self, index: usize) -> bool {
        self.get(index).is_some_and(|node| {
            node.is_enabled && node.parent.is_none_or(|group| self.is_switched_on(group))
        })
    }

    pub(super) fn take_fence(&mut self) -> usize {
        self.unused_fences.pop().unwrap_or_else(|| {
            self.fences.push(Arc::default());
            self.fences.len() - 1
        })
    }

    pub(super) fn insert(&mut self, node: Node) -> usize {
        self.nodes.push(Some(Box::new(node)));
        self.nodes.len() - 1
    }

    /// Takes a system out of the table and out of its group.
    pub(super) fn remove(&mut self, index: usize) -> Box<Node> {
        self.set_parent(index, None);
        self.uncreated.retain(|&other| other != index);
        self.created.retain(|&other| other != index);
        let node = self.nodes[index].take().expect("the system exists");
        node.members.iter().for_each(|&member| self.node_mut(member).parent = None);
        self.unused_fences.push(node.fence);
        node
    }

    pub(super) fn set_parent(&mut self, index: usize, parent: Option<usize>) {
        if let Some(old) = std::mem::replace(&mut self.node_mut(index).parent, parent) {
            let old = self.node_mut(old);
            old.members.retain(|&member| member != index);
            old.order = None;
        }
        if let Some(new) = parent.map(|parent| self.node_mut(parent)) {
            new.members.push(index);
            new.order = None;
        }
    }

    pub(super) fn is_named(&self, world: WorldId, index: usize, key: SystemKey) -> bool {
        self.get(index).is_some_and(|node| match key.0 {
            Key::Type(type_id, _) => node.type_id == type_id,
            Key::Id(id) => id.world == world && id.index == index,
        })
    }

    pub(super) fn find(&self, world: WorldId, key: SystemKey) -> Option<usize> {
        let candidates = match key.0 {
            Key::Id(id) => id.index..id.index + 1,
            Key::Type(..) => 0..self.nodes.len(),
        };
        candidates.into_iter().find(|&index| self.is_named(world, index, key))
    }
}
