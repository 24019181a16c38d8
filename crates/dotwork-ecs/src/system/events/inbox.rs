//! An inbox: what one reader has yet to read.

use std::any::Any;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dotwork_describe::AnyValue;

use super::batch::Batch;
use super::channel::Topic;
use super::list::Events;
use crate::world::{Captured, Report, World, WorldId};

/// An inbox with more batches than this joins its newer ones, since each has a fixed cost.
const MOST_BATCHES: usize = 64;

/// It is shared by its reader and by the channel that fills it. Only one thread uses it at a time.
pub(super) struct Inbox<V> {
    pub topic: Topic<V>,
    state: Mutex<State<V>>,
}

pub(super) struct State<V> {
    pub unread: Events<V>,
    /// The world whose channel fills it.
    pub world: Option<WorldId>,
    pub reader: Reader,
    pub is_listening: bool,
    /// While its system runs, how many of the batches it is being shown.
    pub shown: Option<usize>,
    /// How many of the batches were there when the update began.
    old: usize,
    /// How many of the batches were there after the last update or restore.
    settled: usize,
    /// Whether a warning about its backlog was given since it last read.
    is_reported: bool,
}

/// Whose an inbox is.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reader {
    pub name: &'static str,
    /// Whether it is no part of the simulation that sends to it.
    pub is_left_out: bool,
}

impl<V> Inbox<V> {
    pub fn new(topic: Topic<V>) -> Arc<Self> {
        let state = Mutex::new(State {
            unread: Events::default(),
            world: None,
            reader: Reader::default(),
            is_listening: true,
            shown: None,
            old: 0,
            settled: 0,
            is_reported: false,
        });
        Arc::new(Self { topic, state })
    }

    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, State<V>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<V: Captured + Sync> Inbox<V> {
    /// Takes out all that has been sent so far.
    pub fn take(&self, world: &World) -> Events<V> {
        self.flush(world);
        let mut state = self.lock();
        state.unread.wait(world);
        let events = state.unread.clone();
        state.forget(events.batches.len());
        events
    }

    fn flush(&self, world: &World) {
        if let Some(channel) = world.systems.events.channel::<V>(self.topic.key) {
            channel.borrow_mut().flush(world);
        }
    }
}

impl<V: Clone> State<V> {
    /// Removes the oldest batches, which the reader has had.
    fn forget(&mut self, batches: usize) {
        self.old = self.old.saturating_sub(batches);
        self.settled = self.settled.saturating_sub(batches);
        self.is_reported = false;
        self.unread.batches.drain(..batches);
    }

    /// Removes the newest batches if their jobs, which must have ended, sent nothing. Such batches
    /// wake no observer, so they would otherwise stay until an update ends.
    fn drop_empty_tail(&mut self) {
        let last = self.unread.batches.iter().rposition(|batch| batch.len() > 0);
        let len = last.map_or(0, |last| last + 1).max(self.shown.unwrap_or(0));
        self.unread.batches.truncate(len);
        (self.old, self.settled) = (self.old.min(len), self.settled.min(len));
    }

    /// What was sent just before a replay belongs to that replay, so a left-out reader has heard
    /// it already.
    pub fn begin_update(&mut self, is_replay: bool) {
        if is_replay && self.reader.is_left_out && self.shown.is_none() {
            self.unread.batches.truncate(self.settled);
        }
        self.old = self.unread.batches.len();
    }

    pub fn settle(&mut self) {
        self.settled = self.unread.batches.len();
    }

    /// Keeps the inbox small. No job may be running.
    pub fn end_update(&mut self, topic: &Topic<V>) -> Option<Report> {
        let mut report = None;
        if self.shown.is_none() && !self.unread.batches.is_empty() {
            let old = self.unread.batches.iter().take(self.old);
            let waited = old.map(|batch| batch.len()).sum::<usize>();
            if waited > topic.backlog {
                report = self.drop_oldest(waited - topic.backlog / 2, topic);
            }
            self.unread.batches.retain(|batch| batch.len() > 0);
            if self.unread.batches.len() > MOST_BATCHES {
                self.join_newest();
            }
        }
        self.settle();
        report
    }

    #[cold]
    fn drop_oldest(&mut self, count: usize, topic: &Topic<V>) -> Option<Report> {
        self.unread = Events::of(self.unread.iter().skip(count).cloned().collect());
        let Topic { name, backlog, .. } = topic;
        let message = format!(
            "has left over {backlog} of `{name}` unread, so the oldest are being dropped; let it \
             run more often, or switch it off while it is not wanted"
        );
        let was_reported = std::mem::replace(&mut self.is_reported, true);
        (!was_reported).then_some(Report::Warning { system: self.reader.name, message })
    }

    /// Joins the newer half of the batches, and older ones that are not much larger than the
    /// result. So an event is copied only a logarithmic number of times.
    fn join_newest(&mut self) {
        let batches = &self.unread.batches;
        let mut first = batches.len() - MOST_BATCHES / 2;
        let mut len = batches[first..].iter().map(|batch| batch.len()).sum::<usize>();
        while first > 0 && batches[first - 1].len() <= 2 * len {
            first -= 1;
            len += batches[first].len();
        }
        let mut joined = Vec::with_capacity(len);
        let parts = batches[first..].iter().flat_map(|batch| batch.parts());
        parts.for_each(|part| joined.extend_from_slice(part));
        self.unread.batches.truncate(first);
        self.unread.batches.push(Batch::of(joined));
    }
}

/// An inbox with the type of its events erased.
pub(crate) trait AnyInbox: Any + Send + Sync {
    /// The name of its topic, such as `Damage` or `OnAdd<Health>`.
    fn name(&self) -> &Arc<str>;
    fn is_implicit(&self) -> bool;
    /// Has it hear what this world sends from now on, if it does not already.
    fn attach(self: Arc<Self>, world: &mut World, reader: Reader);
    fn set_listening(&self, is_listening: bool);
    /// Waits for the jobs that send to it, and counts its events.
    fn count(&self, world: &World) -> usize;
    /// Fixes what its system is shown in the run that is about to begin.
    fn open(&self, world: &World);
    /// Ends that run. Returns whether it has read anything.
    fn close(&self, was_read: bool) -> bool;
    /// Its events, unless it has none. No job may be running.
    fn save(&self) -> Option<Box<dyn AnyValue>>;
    /// Replaces its events with what `save` gave.
    fn restore(&self, saved: Option<&dyn AnyValue>);
    /// Makes an empty value of the type that `save` gives.
    fn empty(&self) -> fn() -> Box<dyn AnyValue>;
}

impl<V: Captured + Sync> AnyInbox for Inbox<V> {
    fn name(&self) -> &Arc<str> {
        &self.topic.name
    }

    fn is_implicit(&self) -> bool {
        self.topic.is_implicit
    }

    fn attach(self: Arc<Self>, world: &mut World, reader: Reader) {
        if self.lock().world == Some(world.id) {
            return;
        }
        (self.topic.prepare)(world, reader);
        world.systems.events.open_channel(&self.topic);
        // The other readers get what was sent until now.
        self.flush(world);
        let mut state = self.lock();
        (state.world, state.reader, state.unread) = (Some(world.id), reader, Events::default());
        drop(state);
        let channel = world.systems.events.channel(self.topic.key).expect("it was just opened");
        channel.borrow_mut().add_reader(&self, world);
    }

    fn set_listening(&self, is_listening: bool) {
        self.lock().is_listening = is_listening;
    }

    fn count(&self, world: &World) -> usize {
        self.flush(world);
        let mut state = self.lock();
        state.unread.wait(world);
        state.drop_empty_tail();
        state.unread.len()
    }

    fn open(&self, world: &World) {
        self.flush(world);
        let mut state = self.lock();
        state.shown = Some(state.unread.batches.len());
    }

    fn close(&self, was_read: bool) -> bool {
        let mut state = self.lock();
        let shown = state.shown.take().filter(|_| was_read);
        shown.inspect(|&shown| state.forget(shown)).is_some_and(|shown| shown > 0)
    }

    fn save(&self) -> Option<Box<dyn AnyValue>> {
        let state = self.lock();
        (!state.unread.is_empty()).then(|| Box::new(state.unread.detached()) as _)
    }

    fn restore(&self, saved: Option<&dyn AnyValue>) {
        let saved = saved.and_then(|saved| (saved as &dyn Any).downcast_ref::<Events<V>>());
        let mut state = self.lock();
        state.shown = state.shown.and(Some(0));
        state.unread = saved.map(Events::detached).unwrap_or_default();
    }

    fn empty(&self) -> fn() -> Box<dyn AnyValue> {
        || Box::new(Events::<V>::default())
    }
}

impl fmt::Debug for dyn AnyInbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Inbox").field(self.name()).finish()
    }
}
