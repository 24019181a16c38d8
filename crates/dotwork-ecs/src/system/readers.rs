//! Filling [event buffers](super::event_log) for a system just before it runs, and bringing up to
//! date the resources that it takes.

use std::any::TypeId;
use std::sync::{Arc, Weak};

use super::access::{Access, Use};
use crate::component::Info;
use crate::world::World;

/// The event logs of a world, and what they need to know about its updates.
#[derive(Default)]
pub(crate) struct EventLogs {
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
    pub fill: Arc<dyn Fn(&mut World, Option<Reader>) -> Option<Undo> + Send + Sync>,
}

/// A system that may read a type of buffer.
#[derive(Clone, Copy)]
pub(super) struct Reader {
    /// The system's index, or the key of its [`Subscription`].
    pub system: usize,
    /// The system has yet to read the events that were sent after this version. A left-out system
    /// has a queue of its unread events, so this only matters for its first run.
    pub since: u64,
    pub is_left_out: bool,
}

/// While this exists, a world's event logs keep events for a system of another world.
pub(super) struct Subscription {
    /// These count down from the largest number, so that none is the index of a system.
    key: usize,
    summary: AccessSummary,
}

/// A summary of what a system's parameters can access in one world.
#[derive(Clone)]
pub(crate) struct AccessSummary {
    /// `None` for a function that is run once.
    pub(super) system: Option<usize>,
    is_whole_world: bool,
    /// The keys of its resources and peers.
    pub(super) values: Vec<TypeId>,
    components: Vec<&'static Info>,
}

impl AccessSummary {
    /// What was declared in the lent simulation or, with `false`, in the system's own world.
    pub(super) fn of(access: &Access, is_in_simulation: bool) -> Self {
        let system = access.system.map(|id| id.index);
        let mut summary =
            Self { system, is_whole_world: false, values: Vec::new(), components: Vec::new() };
        for what in access.uses(is_in_simulation) {
            match what {
                Use::Query(query) => {
                    summary
                        .components
                        .extend(query.core.description.usage.iter().map(|used| used.0));
                }
                Use::Value { key, .. } => summary.values.push(*key),
                Use::WholeWorld => summary.is_whole_world = true,
                Use::SharedWorld => {}
            }
        }
        summary
    }

    fn includes(&self, component: &'static Info) -> bool {
        self.is_whole_world || self.components.contains(&component)
    }
}

impl World {
    /// Is called for the running system before its parameters are made.
    #[inline]
    pub(super) fn prepare_for_system(&mut self, summary: &AccessSummary, undo: &mut Vec<Undo>) {
        self.refresh_resources(&summary.values);
        if let Some(system) = summary.system.filter(|_| !self.systems.event_logs.events.is_empty())
        {
            let is_left_out = self.running.is_left_out;
            let since = if is_left_out { self.version_before_update() } else { self.running.since };
            self.fill_buffers(Reader { system, since, is_left_out }, summary, undo);
        }
    }

    /// Makes the event logs keep events for a system of another world.
    pub(super) fn subscribe_to_logs(&mut self, summary: &AccessSummary) -> Arc<Subscription> {
        let event_logs = &mut self.systems.event_logs;
        let key = usize::MAX - event_logs.subscriptions;
        let subscription = Arc::new(Subscription { key, summary: summary.clone() });
        event_logs.subscriptions += 1;
        event_logs.subscribers.retain(|subscriber| subscriber.strong_count() > 0);
        event_logs.subscribers.push(Arc::downgrade(&subscription));
        subscription
    }

    /// Fills the buffers for a system of another world. At first it gets the latest update's events.
    pub(super) fn fill_buffers_for(&mut self, subscription: &Subscription, undo: &mut Vec<Undo>) {
        let since = self.systems.event_logs.update_start;
        let reader = Reader { system: subscription.key, since, is_left_out: true };
        self.fill_buffers(reader, &subscription.summary, undo);
    }

    fn fill_buffers(&mut self, reader: Reader, summary: &AccessSummary, undo: &mut Vec<Undo>) {
        for at in 0..self.systems.event_logs.events.len() {
            let events = &self.systems.event_logs.events[at];
            if summary.includes(events.buffer) {
                undo.extend(events.fill.clone()(self, Some(reader)));
            }
        }
    }

    /// The started systems that may read a component, apart from those that are running.
    pub(super) fn readers_of(&self, info: &'static Info) -> impl Iterator<Item = Reader> {
        let own =
            self.systems.iter().filter(|of| of.1.is_started).filter_map(move |(system, node)| {
                let body = node.body.try_borrow().ok()?;
                let reader = Reader { system, since: node.last_run, is_left_out: node.is_left_out };
                body.as_ref()?.summary().includes(info).then_some(reader)
            });
        let subscribers = self.systems.event_logs.subscribers.iter().filter_map(Weak::upgrade);
        let others = subscribers.filter(move |it| it.summary.includes(info));
        own.chain(others.map(|it| Reader { system: it.key, since: 0, is_left_out: true }))
    }

    /// What the running update has sent is newer than this version.
    pub(super) fn version_before_update(&self) -> u64 {
        let event_logs = &self.systems.event_logs;
        if event_logs.is_updating { event_logs.update_start } else { self.version }
    }

    /// Runs the groups of one update, and then leaves its events in their buffers.
    pub(super) fn with_events_of_update(&mut self, groups: impl FnOnce(&mut Self)) {
        let event_logs = &mut self.systems.event_logs;
        (event_logs.update_start, event_logs.is_updating) = (self.version, true);
        groups(self);
        for at in 0..self.systems.event_logs.events.len() {
            self.systems.event_logs.events[at].fill.clone()(self, None);
        }
        self.systems.event_logs.is_updating = false;
    }
}
