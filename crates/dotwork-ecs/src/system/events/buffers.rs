//! Events that entities receive in buffers, such as collisions.
//!
//! Each system that can reach such a buffer has an *implicit* inbox, which no parameter declares.
//! Just before the system runs, a *feed* fills the buffers from that inbox. The filling changes no
//! version, so change filters see only the sending. After a left-out system, the buffers are put back
//! as they were.

use std::any::Any;
use std::sync::Arc;

use dotwork_describe::Entity;

use super::feed::{AfterRun, AnyFeed, Feed};
use super::inbox::{AnyInbox, Reader};
use crate::component::BufferElement;
use crate::system::groups::ROOTS;
use crate::system::summary::AccessSummary;
use crate::system::table::NodeKind;
use crate::world::World;

impl World {
    /// Makes each [`Buffer<T>`](crate::Buffer) show a system the events that were
    /// [sent to its entity](Self::send_to_buffers) since that system last ran, whatever its group and
    /// rate. Between updates, the buffers hold what the last one sent. Further calls do nothing.
    ///
    /// Physics gives entities their collisions in this way. It follows the rules of an
    /// [`EventReader`](crate::EventReader), but the state hash covers only the buffers. For a system
    /// that takes `&mut World`, events wait for at most a minute, and not while it is stopped.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// #[derive(BufferElement, Clone, Copy)]
    /// struct Ping;
    ///
    /// let mut world = World::new();
    /// let radar = world.spawn(Buffer::<Ping>::new());
    /// world.add_event_buffers::<Ping>();
    /// let ping = move |world: &mut World| world.send_to_buffers(vec![(radar, Ping)]);
    /// world.add_system(ping.in_group(groups::FixedStep))?;
    /// world.update(0.04);
    /// assert_eq!(world.get::<Buffer<Ping>>(radar)?.len(), 3);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn add_event_buffers<T: BufferElement + Copy>(&mut self) {
        if self.feed::<T>().is_some() {
            return;
        }
        self.install_groups();
        let (feed, table) = (Arc::new(Feed::<T>::new()), &mut self.systems.events);
        // Snapshots find inboxes by their systems, and a root group is never removed.
        table.inboxes.entry(ROOTS.start).or_default().own.push(feed.last_receivers.clone());
        table.feeds.push(feed.clone());

        let code = self.systems.iter().filter(|of| of.1.kind == NodeKind::Code);
        let reaches = Vec::from_iter(code.filter_map(|(system, node)| {
            // A system without its body is running, and has called this through `&mut World`.
            let body = node.body.borrow();
            let summary = body.as_ref().map(|body| body.summary());
            let is_exclusive = summary.is_none_or(|it| it.is_whole_world);
            summary.is_none_or(|it| it.includes(feed.buffer())).then_some((system, is_exclusive))
        }));
        for (system, is_exclusive) in reaches {
            self.connect_to_feed(&*feed, system, is_exclusive);
        }
    }

    /// Sends each event to its entity, if that has a `Buffer<T>`. See
    /// [`add_event_buffers`](Self::add_event_buffers), which this calls if nothing has yet.
    ///
    /// Call it once in each run of the sending system, with or without events. It marks as changed
    /// the buffers that get events, and those that got some from the call before.
    ///
    /// # Panics
    /// In a left-out system.
    pub fn send_to_buffers<T: BufferElement + Copy>(&mut self, events: Vec<(Entity, T)>) {
        self.check_may_send();
        self.add_event_buffers::<T>();
        self.feed::<T>().expect("it was just added").send(self, events);
    }

    fn feed<T: BufferElement + Copy>(&self) -> Option<Arc<Feed<T>>> {
        let mut feeds = self.systems.events.feeds.iter();
        feeds.find_map(|feed| (feed.clone() as Arc<dyn Any + Send + Sync>).downcast().ok())
    }

    /// Gives a new system an inbox for each type of event buffer that it can reach.
    pub(in crate::system) fn connect_to_feeds(&mut self, summary: &AccessSummary) {
        let Some(system) = summary.system else { return };
        for feed in self.systems.events.feeds.clone() {
            if summary.includes(feed.buffer()) {
                self.connect_to_feed(&*feed, system, summary.is_whole_world);
            }
        }
    }

    fn connect_to_feed(&mut self, feed: &dyn AnyFeed, system: usize, is_exclusive: bool) {
        self.add_inbox(system, feed.new_inbox());
        if is_exclusive {
            feed.note_exclusive(system);
        }
    }

    /// Fills the buffers for the running system.
    #[inline(always)]
    pub(in crate::system) fn fill_buffers(&mut self, system: usize, after: &mut Vec<AfterRun>) {
        if !self.systems.events.feeds.is_empty() {
            self.show_feeds(system, after);
        }
    }

    fn show_feeds(&mut self, system: usize, after: &mut Vec<AfterRun>) {
        for at in 0..self.systems.events.feeds.len() {
            let table = &self.systems.events;
            let inbox = table.inboxes_of(system).iter().find(|it| table.feeds[at].owns(&***it));
            if let Some(inbox) = inbox.cloned() {
                after.extend(table.feeds[at].clone().show(self, &inbox));
            }
        }
    }

    /// Fills the buffers for a system of another world, which keeps its own `inboxes`. It gets them
    /// at its first run, in which it sees the buffers as they are.
    pub(in crate::system) fn fill_buffers_for_guest(
        &mut self,
        summary: &AccessSummary,
        inboxes: &mut Vec<Arc<dyn AnyInbox>>,
        after: &mut Vec<AfterRun>,
    ) {
        for at in 0..self.systems.events.feeds.len() {
            let feed = self.systems.events.feeds[at].clone();
            if let Some(inbox) = inboxes.iter().find(|inbox| feed.owns(&***inbox)) {
                after.extend(feed.show(self, inbox));
            } else if summary.includes(feed.buffer()) {
                let (inbox, name) = (feed.new_inbox(), self.running.name.unwrap_or_default());
                inbox.clone().attach(self, Reader { name, is_left_out: true });
                inboxes.push(inbox);
            }
        }
    }
}
