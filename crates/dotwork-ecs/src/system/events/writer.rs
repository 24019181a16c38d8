//! Sending events, from a system, from its jobs or from outside.

use std::any::TypeId;
use std::ops::{Deref, DerefMut, Range};
use std::sync::Arc;
use std::{fmt, mem};

use dotwork_jobs::parts::{ArgState, Fence, JobArg, Mode, ParallelArg};

use super::Event;
use super::batch::{Batch, Contents};
use super::outbox::Outbox;
use crate::error::Error;
use crate::system::access::Access;
use crate::system::param::{SystemParam, WorldRef};
use crate::world::{LOCAL_WORLD_HELP, World};

const LEFT_OUT: &str = "a left-out system cannot send events, which the simulation would hear";

/// Takes events. An [`EventWriter`] dereferences to one, and a job gets one for the argument
/// `events.writer()`.
pub struct EventSink<E>(Vec<E>);

impl<E> EventSink<E> {
    /// Sends an event to every reader of its type.
    #[inline(always)]
    pub fn send(&mut self, event: E) {
        /// It takes the list by value. A reference would keep the list out of registers in the
        /// caller's loop.
        #[cold]
        #[inline(never)]
        fn grown<E>(mut events: Vec<E>, event: E) -> Vec<E> {
            events.push(event);
            events
        }
        if self.0.len() == self.0.capacity() {
            self.0 = grown(mem::take(&mut self.0), event);
        } else {
            self.0.push(event);
        }
    }
}

impl<E> Extend<E> for EventSink<E> {
    #[inline]
    fn extend<I: IntoIterator<Item = E>>(&mut self, events: I) {
        self.0.extend(events);
    }
}

/// Sends events from a system or from its jobs. Readers get them once the system has returned.
///
/// It dereferences to an [`EventSink`], which has `send` and `extend`.
///
/// ```
/// # use dotwork_ecs::*;
/// # #[derive(Component)] struct Health(u32);
/// #[derive(Event, Clone, Debug, PartialEq)]
/// struct Died(Entity);
///
/// fn mourn(mut living: Query<(Entity, &Health)>, mut deaths: EventWriter<Died>) {
///     living.job().with(deaths.writer()).schedule_parallel(|(entity, health), deaths| {
///         if health.0 == 0 {
///             deaths.send(Died(entity));
///         }
///     });
/// }
///
/// let mut world = World::new();
/// let (dead, _) = (world.spawn(Health(0)), world.spawn(Health(9)));
/// let mut deaths = world.subscribe::<Died>();
/// world.run(mourn)?;
/// assert!(deaths.read(&world).iter().eq([&Died(dead)]));
/// # Ok::<(), Failure>(())
/// ```
pub struct EventWriter<'w, E> {
    state: &'w mut WriterState<E>,
    world: &'w World,
}

pub struct WriterState<E> {
    /// What this thread has sent since the last job.
    current: EventSink<E>,
    /// What was sent before that, in this update.
    batches: Vec<Arc<Batch<E>>>,
    outbox: Outbox<E>,
}

impl<E> WriterState<E> {
    fn seal(&mut self) {
        if !self.current.0.is_empty() {
            self.batches.push(self.outbox.seal(&mut self.current.0));
        }
    }
}

impl<E> EventWriter<'_, E> {
    /// The argument that lets a job send. The job gets a `&mut` [`EventSink`].
    ///
    /// Its events follow those sent so far, in the order of a serial run of the job.
    pub fn writer(&mut self) -> EventsView<'_, E> {
        self.state.seal();
        let (batch, memory) = self.state.outbox.take(true);
        self.state.batches.push(batch.clone());
        EventsView { batch, memory, world: self.world }
    }
}

impl<E> Deref for EventWriter<'_, E> {
    type Target = EventSink<E>;

    fn deref(&self) -> &EventSink<E> {
        &self.state.current
    }
}

impl<E> DerefMut for EventWriter<'_, E> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut EventSink<E> {
        &mut self.state.current
    }
}

#[expect(unsafe_code, reason = "borrows the world")]
// SAFETY: it declares a shared borrow of the world, and reaches no component.
unsafe impl<E: Event> SystemParam for EventWriter<'_, E> {
    type ParamState = WriterState<E>;
    type Item<'w> = EventWriter<'w, E>;

    fn init_param(_: &mut World, access: &mut Access) -> Option<WriterState<E>> {
        access.refuse_in_simulation("EventWriter")?;
        if access.is_left_out {
            return access.refuse(format_args!("{LEFT_OUT}\n{LOCAL_WORLD_HELP}"));
        }
        access.share_world();
        let (current, outbox) = (EventSink(Vec::new()), Outbox::default());
        Some(WriterState { current, batches: Vec::new(), outbox })
    }

    #[inline]
    unsafe fn get_param<'w>(
        state: &'w mut WriterState<E>,
        world: WorldRef<'w>,
    ) -> Result<EventWriter<'w, E>, Error> {
        // SAFETY: `init_param` declared a shared borrow of the world.
        let world = unsafe { world.shared() };
        // A left-out system may be running this one.
        world.check_may_send();
        state.outbox.begin_turn(&mut state.current.0);
        Ok(EventWriter { state, world })
    }

    fn finish_param(state: &mut WriterState<E>, world: &mut World) {
        state.seal();
        if !state.batches.is_empty()
            && let Some(channel) = world.systems.events.channel(TypeId::of::<E>())
        {
            let mut channel = channel.borrow_mut();
            channel.flush(world);
            state.batches.iter().for_each(|batch| channel.deliver(world, |_| batch.clone()));
        }
        state.batches.clear();
    }
}

impl World {
    /// Sends an event to every reader of its type. This never waits for a job.
    ///
    /// # Panics
    /// In a left-out system.
    #[inline]
    pub fn send<E: Event>(&mut self, event: E) {
        self.check_may_send();
        if let Some(channel) = self.systems.events.channel(TypeId::of::<E>()) {
            channel.borrow_mut().stage(event);
        }
    }

    #[inline]
    pub(super) fn check_may_send(&self) {
        assert!(!self.running.is_left_out, "{LEFT_OUT}\n{LOCAL_WORLD_HELP}");
    }
}

/// An [`EventWriter`] as the argument of a job. Its item is `&mut` [`EventSink`].
#[must_use = "a view does nothing until a job takes it"]
pub struct EventsView<'a, E> {
    batch: Arc<Batch<E>>,
    memory: Contents<E>,
    world: &'a World,
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: the items reach only lists that the state owns. It then hands them to a batch that no
// other argument has, whose fence is declared here and stays in place in its `Arc`.
unsafe impl<E: Event> JobArg for EventsView<'_, E> {
    type State = Sending<E>;

    fn declare(&self, visit: &mut dyn FnMut(&Fence, Mode)) {
        visit(&self.batch.fence, Mode::Write);
        self.world.declare_common_fences(visit);
    }

    fn state(&mut self) -> Sending<E> {
        let (batch, contents) = (Some(self.batch.clone()), mem::take(&mut self.memory));
        Sending { batch, contents, first: std::ptr::null_mut() }
    }
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: each part has a list of its own.
unsafe impl<E: Event> ParallelArg for EventsView<'_, E> {}

pub struct Sending<E> {
    /// It is let go when the job ends, so that it can be reused.
    batch: Option<Arc<Batch<E>>>,
    /// A list for each part. While parts are open, they are only reached through `first`.
    contents: Contents<E>,
    first: *mut Vec<E>,
}

#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: events are `Send` and `Sync`, and `first` points into the state's own lists.
unsafe impl<E: Event> Send for Sending<E> {}
#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: through `&self`, each list is only lent to the one thread that opens its part.
unsafe impl<E: Event> Sync for Sending<E> {}

/// The list of an open part. It is moved out of its slot while it fills, because neighbouring
/// slots share a cache line.
pub struct OpenSink<E> {
    sink: EventSink<E>,
    slot: *mut Vec<E>,
}

#[expect(unsafe_code, reason = "lends each part of a job its own list")]
impl<E> Drop for OpenSink<E> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: no other part has this slot, and the job drops its parts before `finish`. What is
        // overwritten is the list that `open` left, which owns nothing.
        unsafe { self.slot.write(mem::take(&mut self.sink.0)) };
    }
}

#[expect(unsafe_code, reason = "lends each part of a job its own list")]
impl<E: Event> ArgState for Sending<E> {
    type Part = OpenSink<E>;
    type Item<'a> = &'a mut EventSink<E>;

    unsafe fn begin(&mut self, parts: usize, _: usize) {
        self.contents.parts.resize_with(parts, Vec::new);
        self.first = self.contents.parts.as_mut_ptr();
    }

    #[inline(always)]
    unsafe fn open(&self, part: usize, _: Range<usize>) -> OpenSink<E> {
        // SAFETY: `begin` made a list for each part, and the job opens each part once.
        unsafe {
            let slot = self.first.add(part);
            OpenSink { sink: EventSink(mem::take(&mut *slot)), slot }
        }
    }

    #[inline(always)]
    unsafe fn item(part: &mut OpenSink<E>, _: usize) -> &mut EventSink<E> {
        &mut part.sink
    }

    unsafe fn finish(&mut self) {
        if let Some(batch) = self.batch.take() {
            batch.fill(mem::take(&mut self.contents));
        }
    }
}

impl<E> fmt::Debug for EventSink<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EventSink").finish_non_exhaustive()
    }
}

impl<E> fmt::Debug for EventWriter<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EventWriter").finish_non_exhaustive()
    }
}

impl<E> fmt::Debug for EventsView<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EventsView").finish_non_exhaustive()
    }
}
