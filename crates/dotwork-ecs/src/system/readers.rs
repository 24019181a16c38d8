//! Filling [event buffers](super::event_log) for a system just before it runs, and bringing up to
//! date the resources that it takes.

use std::any::TypeId;
use std::sync::{Arc, Weak};

use super::access::{Access, Use};
use crate::component::Info;
use crate::world::World;

/// The event logs of a world, and what they need to know about its updates.
#[derive(Default)]
pub(crate) struct Services {
    pub(super) events: Vec<Events>,
    /// The systems of other worlds that read this one.
    subscribers: Vec<Weak<Subscription>>,
    /// How many there have ever been.
    subscriptions: usize,
    /// The version at which the latest update began, and whether it is still running.
    update_start: u64,
    is_updating: bool,
}

/// Puts the buffers back as they were before a left-out system.
pub(super) type Undo = Box<dyn FnOnce(&mut World) + Send>;

/// One event log.
pub(super) struct Events {
    pub buffer: &'static Info,
    /// Fills the buffers for a system or, with `None`, for the code between updates.
    pub show: Arc<dyn Fn(&mut World, Option<Reader>) -> Option<Undo> + Send + Sync>,
}

/// A system that may read a type of buffer.
#[derive(Clone, Copy)]
pub(super) struct Reader {
    /// Its index, or the key of its [`Subscription`].
    pub system: usize,
    /// It has yet to see what was sent after this version. A left-out system has a queue of what it
    /// has yet to see, so for one this counts only at its first run.
    pub since: u64,
    pub is_left_out: bool,
}

/// While this exists, a world's event logs keep events for a system of another world.
pub(super) struct Subscription {
    /// These count down from the largest number, so that none is the index of a system.
    key: usize,
    reach: Reach,
}

/// What a system's parameters reach in one world.
#[derive(Clone)]
pub(crate) struct Reach {
    /// `None` for a function that is run once.
    pub(super) system: Option<usize>,
    is_whole_world: bool,
    /// The keys of its resources and peers.
    pub(super) values: Vec<TypeId>,
    components: Vec<&'static Info>,
}

impl Reach {
    /// What was declared in the lent simulation or, with `false`, in the system's own world.
    pub(super) fn of(access: &Access, is_in_simulation: bool) -> Self {
        let system = access.system.map(|id| id.index);
        let mut reach =
            Self { system, is_whole_world: false, values: Vec::new(), components: Vec::new() };
        for what in access.uses(is_in_simulation) {
            match what {
                Use::Query(query) => {
                    reach.components.extend(query.core.description.usage.iter().map(|used| used.0));
                }
                Use::Value { key, .. } => reach.values.push(*key),
                Use::WholeWorld => reach.is_whole_world = true,
                Use::SharedWorld => {}
            }
        }
        reach
    }

    fn includes(&self, component: &'static Info) -> bool {
        self.is_whole_world || self.components.contains(&component)
    }
}

impl World {
    /// Is called for the running system before its parameters are made.
    #[inline]
    pub(super) fn prepare_for_system(&mut self, reach: &Reach, undo: &mut Vec<Undo>) {
        self.refresh_resources(&reach.values);
        if let Some(system) = reach.system.filter(|_| !self.systems.services.events.is_empty()) {
            let is_left_out = self.running.is_left_out;
            let since = if is_left_out { self.version_before_update() } else { self.running.since };
            self.fill_buffers(Reader { system, since, is_left_out }, reach, undo);
        }
    }

    /// Makes the event logs keep events for a system of another world.
    pub(super) fn subscribe(&mut self, reach: &Reach) -> Arc<Subscription> {
        let services = &mut self.systems.services;
        let key = usize::MAX - services.subscriptions;
        let subscription = Arc::new(Subscription { key, reach: reach.clone() });
        services.subscriptions += 1;
        services.subscribers.retain(|subscriber| subscriber.strong_count() > 0);
        services.subscribers.push(Arc::downgrade(&subscription));
        subscription
    }

    /// Fills the buffers for a system of another world. At first it gets the latest update's events.
    pub(super) fn fill_buffers_for(&mut self, subscription: &Subscription, undo: &mut Vec<Undo>) {
        let since = self.systems.services.update_start;
        let reader = Reader { system: subscription.key, since, is_left_out: true };
        self.fill_buffers(reader, &subscription.reach, undo);
    }

    fn fill_buffers(&mut self, reader: Reader, reach: &Reach, undo: &mut Vec<Undo>) {
        for at in 0..self.systems.services.events.len() {
            let events = &self.systems.services.events[at];
            if reach.includes(events.buffer) {
                undo.extend(events.show.clone()(self, Some(reader)));
            }
        }
    }

    /// The started systems that may read a component, apart from those that are running.
    pub(super) fn readers_of(&self, info: &'static Info) -> impl Iterator<Item = Reader> {
        let own =
            self.systems.iter().filter(|of| of.1.is_started).filter_map(move |(system, node)| {
                let body = node.body.try_borrow().ok()?;
                let reader = Reader { system, since: node.last_run, is_left_out: node.is_left_out };
                body.as_ref()?.reach().includes(info).then_some(reader)
            });
        let subscribers = self.systems.services.subscribers.iter().filter_map(Weak::upgrade);
        let others = subscribers.filter(move |it| it.reach.includes(info));
        own.chain(others.map(|it| Reader { system: it.key, since: 0, is_left_out: true }))
    }

    /// What the running update has sent is newer than this version.
    pub(super) fn version_before_update(&self) -> u64 {
        let services = &self.systems.services;
        if services.is_updating { services.update_start } else { self.version }
    }

    /// Runs the groups of one update, and then leaves its events in their buffers.
    pub(super) fn with_events_of_update(&mut self, groups: impl FnOnce(&mut Self)) {
        let services = &mut self.systems.services;
        (services.update_start, services.is_updating) = (self.version, true);
        groups(self);
        for at in 0..self.systems.services.events.len() {
            self.systems.services.events[at].show.clone()(self, None);
        }
        self.systems.services.is_updating = false;
    }
}
