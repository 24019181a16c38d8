//! A world's channels and inboxes, and the moments at which the rest of the ECS tends them.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::channel::{AnyChannel, Channel, Topic};
use super::feed::AnyFeed;
use super::inbox::{AnyInbox, Reader};
use super::observers::Observers;
use crate::system::access::Access;
use crate::system::groups::ROOTS;
use crate::system::table::Node;
use crate::util::HashMap;
use crate::world::{Captured, World};

#[derive(Default)]
pub(crate) struct EventTable {
    channels: Vec<Box<dyn AnyChannel>>,
    by_topic: HashMap<TypeId, usize>,
    /// By the index of their system.
    pub(super) inboxes: BTreeMap<usize, Inboxes>,
    pub(super) feeds: Vec<Arc<dyn AnyFeed>>,
    pub(super) observers: Observers,
}

/// The inboxes of one system, in the order of its parameters.
#[derive(Clone, Debug, Default)]
pub(crate) struct Inboxes {
    /// Those that its own world fills.
    pub(super) own: Vec<Arc<dyn AnyInbox>>,
    /// Those that the lent simulation fills.
    pub(super) lent: Vec<Arc<dyn AnyInbox>>,
}

impl Inboxes {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.own.is_empty() && self.lent.is_empty()
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Arc<dyn AnyInbox>> {
        self.own.iter().chain(&self.lent)
    }

    /// Each inbox of a parameter that can be read now, with the world that fills it.
    pub(super) fn with_worlds<'a>(
        &'a self,
        world: &'a World,
    ) -> impl Iterator<Item = (&'a Arc<dyn AnyInbox>, &'a World)> {
        let simulation = world.systems.simulation.as_deref();
        let lent = self.lent.iter().filter_map(move |inbox| Some((inbox, simulation?)));
        let own = self.own.iter().filter(|inbox| !inbox.is_implicit());
        own.map(move |inbox| (inbox, world)).chain(lent)
    }

    /// Is called before the system's parameters are made.
    pub fn open(&self, world: &World) {
        self.with_worlds(world).for_each(|(inbox, world)| inbox.open(world));
    }

    /// Is called after the system's update. If its code was never called, its events stay.
    pub fn close(&self, world: &mut World, was_called: bool) {
        for inbox in self.all() {
            world.systems.events.observers.has_read |= inbox.close(was_called);
        }
    }
}

impl EventTable {
    #[inline]
    pub(super) fn channel<V: 'static>(&self, topic: TypeId) -> Option<&RefCell<Channel<V>>> {
        (&*self.channels[*self.by_topic.get(&topic)?] as &dyn Any).downcast_ref()
    }

    pub(super) fn open_channel<V: Captured + Sync>(&mut self, topic: &Topic<V>) {
        self.by_topic.entry(topic.key).or_insert_with(|| {
            self.channels.push(Box::new(RefCell::new(Channel::new(topic.clone()))));
            self.channels.len() - 1
        });
    }

    /// The inboxes that are part of a system's state.
    pub fn inboxes_of(&self, system: usize) -> &[Arc<dyn AnyInbox>] {
        self.inboxes.get(&system).map_or(&[], |inboxes| &inboxes.own)
    }

    pub fn has_inboxes(&self, system: usize) -> bool {
        self.inboxes.contains_key(&system)
    }

    pub fn remove_system(&mut self, system: usize) {
        self.inboxes.remove(&system);
        self.observers.remove(system);
    }
}

impl World {
    /// Connects the inboxes that a new system's parameters have declared, and returns them.
    pub(in crate::system) fn connect_inboxes(&mut self, access: &mut Access) -> Inboxes {
        let new = std::mem::take(&mut access.inboxes);
        if let Some(system) = access.system.filter(|_| !new.is_empty()).map(|id| id.index) {
            new.own.iter().for_each(|inbox| self.add_inbox(system, inbox.clone()));
            new.lent.iter().for_each(|inbox| inbox.set_listening(self.is_listening(system)));
            self.systems
                .events
                .inboxes
                .entry(system)
                .or_default()
                .lent
                .extend_from_slice(&new.lent);
            self.connect_to_simulation();
        }
        new
    }

    pub(super) fn add_inbox(&mut self, system: usize, inbox: Arc<dyn AnyInbox>) {
        let &Node { name, is_left_out, .. } = self.systems.node(system);
        inbox.set_listening(self.is_listening(system));
        inbox.clone().attach(self, Reader { name, is_left_out });
        self.systems.events.inboxes.entry(system).or_default().own.push(inbox);
    }

    /// Has the simulation that is lent just now fill the inboxes of `Sim` parameters.
    pub(in crate::system) fn connect_to_simulation(&mut self) {
        let Some(mut simulation) = self.systems.simulation.take() else { return };
        for (&system, inboxes) in &self.systems.events.inboxes {
            let reader = Reader { name: self.systems.node(system).name, is_left_out: true };
            inboxes.lent.iter().for_each(|inbox| inbox.clone().attach(&mut simulation, reader));
        }
        self.systems.simulation = Some(simulation);
    }

    /// Whether a system hears what is sent now.
    fn is_listening(&self, system: usize) -> bool {
        let node = self.systems.node(system);
        node.is_enabled
            && node.guards.as_ref().is_none_or(|guards| guards.is_listening(self))
            && (node.parent.or(node.owner))
                .is_none_or(|outer| self.systems.get(outer).is_some() && self.is_listening(outer))
    }

    /// Call it after anything that may change which systems listen. What was sent until then goes
    /// to those that listened before.
    pub(crate) fn refresh_listeners(&self) {
        if self.systems.events.inboxes.is_empty() {
            return;
        }
        self.systems.events.observers.wake();
        self.flush_events();
        self.systems.simulation.iter().for_each(|simulation| simulation.flush_events());
        // The first root group only holds the world's own inboxes, which always listen.
        for (&system, inboxes) in self.systems.events.inboxes.range(ROOTS.start + 1..) {
            let is_listening = self.is_listening(system);
            inboxes.all().for_each(|inbox| inbox.set_listening(is_listening));
        }
    }

    /// Moves all that has been sent or logged into the inboxes.
    pub(crate) fn flush_events(&self) {
        self.systems.events.channels.iter().for_each(|channel| channel.flush(self));
    }

    /// Call it before a restore, so that left-out readers keep what has been sent.
    pub(crate) fn settle_events(&self) {
        self.systems.events.observers.wake();
        self.systems.events.channels.iter().for_each(|channel| channel.settle(self));
    }

    /// Stops logging the changes that only a removed system read.
    pub(in crate::system) fn prune_channels(&self) {
        self.systems.events.channels.iter().for_each(|channel| channel.prune(self));
    }

    #[inline]
    pub(in crate::system) fn begin_update_of_events(&self) {
        self.systems.events.channels.iter().for_each(|channel| channel.begin_update(self));
        self.systems.events.feeds.iter().for_each(|feed| feed.begin_update());
    }

    /// Call it once the update's jobs have ended.
    #[inline]
    pub(in crate::system) fn end_update_of_events(&mut self) {
        for at in 0..self.systems.events.feeds.len() {
            self.systems.events.feeds[at].clone().end_update(self);
        }
        let mut reports = Vec::new();
        for channel in &self.systems.events.channels {
            channel.end_update(self, &mut reports);
        }
        reports.into_iter().for_each(|report| self.report(report));
    }
}
