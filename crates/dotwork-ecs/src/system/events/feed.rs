//! A feed: what fills the [event buffers](super::buffers) of one type from the inboxes of systems.

use std::any::{Any, TypeId};
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dotwork_describe::{Describe, Entity};

use super::batch::Batch;
use super::channel::Topic;
use super::filling::Filler;
use super::inbox::{AnyInbox, Inbox};
use super::list::Events;
use crate::component::{Buffer, BufferElement, ComponentType, Info, info_of};
use crate::world::World;

/// How many seconds events wait for a system that takes the whole world. Most such systems never
/// look at the buffers, so a warning would be noise.
const LONGEST_WAIT: f64 = 60.0;

/// Ends a filling, once its system has returned. It is told whether the system's code was called.
pub(in crate::system) type AfterRun = Box<dyn FnOnce(&mut World, bool) + Send>;

#[derive(Describe, Clone, Copy)]
struct Addressed<T> {
    to: Entity,
    /// The sender's elapsed time.
    time: f64,
    event: T,
}

pub(super) struct Feed<T> {
    /// The receivers of the last sending. It has no channel, and is an inbox only so that snapshots
    /// hold it. Once the buffers have been filled it is never empty, since it begins with a null.
    pub last_receivers: Arc<Inbox<Entity>>,
    cache: Mutex<FeedCache<T>>,
}

struct FeedCache<T> {
    filler: Filler,
    /// What has been sent in this update.
    of_update: Events<Addressed<T>>,
    /// The systems that have an inbox only because they take the whole world.
    exclusive: Vec<usize>,
}

/// The key of the topic.
struct Buffered<T>(PhantomData<T>);

impl<T: BufferElement + Copy> Feed<T> {
    pub fn new() -> Self {
        let name = format!("receivers of {}", info_of::<Buffer<T>>().name());
        let last_receivers = Inbox::new(Topic { is_implicit: true, ..Topic::new::<T>(&name) });
        let (filler, of_update) = Default::default();
        let cache = Mutex::new(FeedCache { filler, of_update, exclusive: Vec::new() });
        Self { last_receivers, cache }
    }

    fn cache(&self) -> MutexGuard<'_, FeedCache<T>> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn topic() -> Topic<Addressed<T>> {
        Topic { is_implicit: true, ..Topic::new::<Buffered<T>>(info_of::<Buffer<T>>().name()) }
    }

    fn typed(inbox: &dyn AnyInbox) -> Option<&Inbox<Addressed<T>>> {
        (inbox as &dyn Any).downcast_ref()
    }

    fn inbox_of(world: &World, system: usize) -> Option<&Inbox<Addressed<T>>> {
        world.systems.events.inboxes_of(system).iter().find_map(|inbox| Self::typed(&**inbox))
    }

    fn fill(&self, world: &mut World, events: &Events<Addressed<T>>) -> Vec<(Entity, T)> {
        self.cache().filler.fill(world, events.iter().map(|it| (it.to, it.event)))
    }

    fn set_last_receivers(&self, receivers: impl Iterator<Item = Entity>) {
        let receivers = [Entity::NULL].into_iter().chain(receivers);
        self.last_receivers.lock().unread = Events::of(receivers.collect());
    }

    /// Takes what the buffers hold before their first filling as sent when it was written. A save
    /// of the first release has its events only there.
    fn adopt(&self, world: &mut World) {
        if !self.last_receivers.lock().unread.is_empty() {
            return;
        }
        let held = self.fill(world, &Events::default());
        self.set_last_receivers(held.iter().map(|it| it.0));
        let (buffer, time) = (ComponentType::of::<Buffer<T>>(), world.time().elapsed());
        for (system, node) in world.systems.iter().filter(|of| !of.1.is_left_out) {
            let Some(inbox) = Self::inbox_of(world, system) else { continue };
            let is_new = |to| {
                let written = world.chunk_of(to).ok().and_then(|of| of.change_version(buffer));
                // A running system has its present run as its last.
                let is_running =
                    node.is_busy && node.body.try_borrow().is_ok_and(|it| it.is_none());
                written > Some(if is_running { world.running.since } else { node.last_run })
            };
            let new = held.iter().filter(|it| is_new(it.0));
            let new = new.map(|&(to, event)| Addressed { to, time, event });
            inbox.lock().unread.batches.push(Batch::of(new.collect()));
        }
    }

    pub fn send(&self, world: &mut World, events: Vec<(Entity, T)>) {
        self.adopt(world);
        let time = world.time().elapsed();
        for inbox in self.cache().exclusive.iter().filter_map(|&at| Self::inbox_of(world, at)) {
            let oldest = inbox.lock().unread.iter().next().map(|event| event.time);
            if oldest.is_some_and(|oldest| (time - oldest).abs() > LONGEST_WAIT) {
                inbox.restore(None);
            }
        }

        // Marks the buffers as changed, both those that get events and those that lose the previous
        // ones.
        let last = self.last_receivers.lock().unread.clone();
        for &entity in last.iter().chain(events.iter().map(|it| &it.0)) {
            _ = world.get_mut::<Buffer<T>>(entity);
        }
        if last.len() > 1 || !events.is_empty() {
            self.set_last_receivers(events.iter().map(|it| it.0));
        }

        let mut sent = Events::default();
        if !events.is_empty() {
            let events = events.into_iter().map(|(to, event)| Addressed { to, time, event });
            let batch = Batch::of(events.collect());
            if let Some(channel) = world.systems.events.channel(TypeId::of::<Buffered<T>>()) {
                channel.borrow().deliver(world, |_| batch.clone());
            }
            self.cache().of_update.batches.push(batch.clone());
            sent.batches.push(batch);
        }
        self.fill(world, &sent);
    }
}

/// A feed with the type of its events erased.
pub(super) trait AnyFeed: Any + Send + Sync {
    fn buffer(&self) -> &'static Info;
    fn new_inbox(&self) -> Arc<dyn AnyInbox>;
    fn note_exclusive(&self, system: usize);
    /// Fills the buffers from an inbox, if that is one of this feed's.
    fn show(self: Arc<Self>, world: &mut World, inbox: &Arc<dyn AnyInbox>) -> Option<AfterRun>;
    fn owns(&self, inbox: &dyn AnyInbox) -> bool;
    fn begin_update(&self);
    /// Leaves the update's events in the buffers.
    fn end_update(&self, world: &mut World);
}

impl<T: BufferElement + Copy> AnyFeed for Feed<T> {
    fn buffer(&self) -> &'static Info {
        info_of::<Buffer<T>>()
    }

    fn new_inbox(&self) -> Arc<dyn AnyInbox> {
        Inbox::new(Self::topic())
    }

    fn note_exclusive(&self, system: usize) {
        self.cache().exclusive.push(system);
    }

    fn show(self: Arc<Self>, world: &mut World, inbox: &Arc<dyn AnyInbox>) -> Option<AfterRun> {
        let is_left_out = world.running.is_left_out;
        if !is_left_out {
            self.adopt(world);
        }
        let unread = Self::typed(&**inbox)?.lock().unread.clone();
        let before = self.fill(world, &unread);
        if unread.batches.is_empty() && (before.is_empty() || !is_left_out) {
            return None;
        }
        inbox.open(world);
        let inbox = inbox.clone();
        Some(Box::new(move |world, was_called| {
            inbox.close(was_called);
            if is_left_out {
                self.cache().filler.fill(world, before.into_iter());
            }
        }))
    }

    fn owns(&self, inbox: &dyn AnyInbox) -> bool {
        Self::typed(inbox).is_some()
    }

    fn begin_update(&self) {
        self.cache().of_update.batches.clear();
    }

    fn end_update(&self, world: &mut World) {
        self.adopt(world);
        let mut cache = self.cache();
        cache.exclusive.retain(|&system| world.systems.get(system).is_some());
        let stopped = cache.exclusive.iter().filter(|&&at| !world.systems.node(at).is_started);
        stopped.filter_map(|&at| Self::inbox_of(world, at)).for_each(|inbox| inbox.restore(None));
        let of_update = std::mem::take(&mut cache.of_update);
        drop(cache);
        self.fill(world, &of_update);
    }
}
