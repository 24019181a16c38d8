//! A channel: the way from the senders of one topic to the inboxes of its readers.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::sync::{Arc, Weak};

use super::batch::Batch;
use super::inbox::{Inbox, Reader, State};
use super::outbox::Outbox;
use super::{DEFAULT_BACKLOG, Event};
use crate::storage::{Queue, QueueId};
use crate::world::{Captured, Report, World};

/// Moves the changes in one of the storage's queues into an empty list.
pub(super) type Drain<V> = Box<dyn FnMut(&mut Queue, &mut Vec<V>) + Send>;

/// What a reader can listen to. Its events are of the type `V`.
#[derive(Clone)]
pub(super) struct Topic<V> {
    pub key: TypeId,
    /// Its name in messages and saves.
    pub name: Arc<str>,
    pub backlog: usize,
    /// Whether its inboxes belong to no parameter. They then wake no observer, and are not hashed.
    pub is_implicit: bool,
    /// For a topic that the storage's change log feeds.
    pub source: Option<fn() -> (Queue, Drain<V>)>,
    /// Is called for each new reader.
    pub prepare: fn(&mut World, Reader),
}

impl<V> Topic<V> {
    /// The type `Key` tells it from all other topics.
    pub fn new<Key: 'static>(name: &str) -> Self {
        let (key, backlog) = (TypeId::of::<Key>(), DEFAULT_BACKLOG);
        Self {
            key,
            name: name.into(),
            backlog,
            is_implicit: false,
            source: None,
            prepare: |_, _| {},
        }
    }
}

impl<E: Event> Topic<E> {
    /// The events that are sent to all, and not aimed at an entity.
    pub fn of_events() -> Self {
        Self { backlog: E::BACKLOG, ..Self::new::<E>(&E::stable_name()) }
    }
}

pub(super) struct Channel<V> {
    topic: Topic<V>,
    inboxes: Vec<Weak<Inbox<V>>>,
    /// What the world's own thread has sent since the last flush.
    staged: Vec<V>,
    outbox: Outbox<V>,
    /// Its queue in the storage's change log, which it has only while it has readers.
    source: Option<(QueueId, Drain<V>)>,
}

impl<V> Channel<V> {
    pub fn new(topic: Topic<V>) -> Self {
        let outbox = Outbox::default();
        Self { topic, inboxes: Vec::new(), staged: Vec::new(), outbox, source: None }
    }

    pub fn add_reader(&mut self, inbox: &Arc<Inbox<V>>, world: &World) {
        let inbox = Arc::downgrade(inbox);
        self.inboxes.retain(|other| other.strong_count() > 0 && !other.ptr_eq(&inbox));
        self.inboxes.push(inbox);
        if let (None, Some(make)) = (&self.source, self.topic.source) {
            let (queue, drain) = make();
            self.source = Some((world.storage().watch(queue), drain));
        }
    }

    #[inline]
    pub fn stage(&mut self, event: V) {
        if !self.inboxes.is_empty() {
            self.staged.push(event);
        }
    }

    pub fn flush(&mut self, world: &World) {
        if let Some((queue, drain)) = &mut self.source {
            let mut log = world.storage().log.borrow_mut();
            if !log.queue(*queue).is_empty() {
                drain(log.queue(*queue), &mut self.staged);
            }
        }
        if !self.staged.is_empty() {
            let batch = self.outbox.seal(&mut self.staged);
            self.deliver(world, |_| batch.clone());
        }
    }

    /// Gives each reader that is listening the batch that `batch_for` has for it.
    pub fn deliver(&self, world: &World, mut batch_for: impl FnMut(Reader) -> Arc<Batch<V>>) {
        world.systems.events.observers.wake();
        self.each_inbox(world, |state| {
            if state.is_listening && !(state.reader.is_left_out && world.systems.is_replaying) {
                state.unread.batches.push(batch_for(state.reader));
            }
        });
    }

    fn each_inbox(&self, world: &World, mut visit: impl FnMut(&mut State<V>)) {
        for inbox in self.inboxes.iter().filter_map(Weak::upgrade) {
            let mut state = inbox.lock();
            // A system of another world may have gone on to read another simulation.
            if state.world == Some(world.id) {
                visit(&mut state);
            }
        }
    }
}

/// A channel with the type of its events erased. Each method flushes it first.
pub(super) trait AnyChannel: Any + Send {
    fn flush(&self, world: &World);
    fn begin_update(&self, world: &World);
    /// No job may be running.
    fn end_update(&self, world: &World, reports: &mut Vec<Report>);
    /// Notes that the world is about to be restored.
    fn settle(&self, world: &World);
    /// Forgets the readers that are gone. With the last one goes its queue in the change log.
    fn prune(&self, world: &World);
}

impl<V: Captured + Sync> AnyChannel for RefCell<Channel<V>> {
    fn flush(&self, world: &World) {
        self.borrow_mut().flush(world);
    }

    fn begin_update(&self, world: &World) {
        self.flush(world);
        self.borrow().each_inbox(world, |state| state.begin_update(world.systems.is_replaying));
    }

    fn end_update(&self, world: &World, reports: &mut Vec<Report>) {
        self.prune(world);
        let channel = &mut *self.borrow_mut();
        channel.each_inbox(world, |state| reports.extend(state.end_update(&channel.topic)));
        channel.outbox.begin_turn(&mut channel.staged);
    }

    fn settle(&self, world: &World) {
        self.flush(world);
        self.borrow().each_inbox(world, State::settle);
    }

    fn prune(&self, world: &World) {
        self.flush(world);
        let mut channel = self.borrow_mut();
        channel.inboxes.retain(|inbox| inbox.strong_count() > 0);
        if channel.inboxes.is_empty()
            && let Some((queue, _)) = channel.source.take()
        {
            world.storage().unwatch(queue);
        }
    }
}
