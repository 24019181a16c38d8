//! Reading events, in a system or outside.

use std::cell::Cell;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use super::Event;
use super::channel::Topic;
use super::inbox::{AnyInbox, Inbox, Reader};
use super::list::{EventIter, Events};
use crate::error::Error;
use crate::system::access::Access;
use crate::system::param::{SystemParam, WorldRef};
use crate::world::{Captured, World};

/// The events that were sent since this system last ran, its own included. So the system sees each
/// one exactly once, whatever its group, rate or run condition. It hears nothing that is sent while
/// it is switched off or out of its state.
///
/// It dereferences to [`Events`], which waits for the jobs that are sending them. A job that takes
/// [`each`](Self::each) or `&reader` as an argument follows those jobs, and the system goes on.
///
/// ```
/// # use dotwork_ecs::*;
/// # #[derive(Component)] struct Crater(f32);
/// #[derive(Event, Clone)]
/// struct Blast(f32);
///
/// fn dig(blasts: EventReader<Blast>, jobs: Jobs, mut commands: Commands) {
///     let job = jobs.with((blasts.each(), commands.writer())).all_indices();
///     job.schedule_parallel(|_, (blast, commands)| _ = commands.spawn(Crater(blast.0)));
/// }
///
/// let mut world = World::new();
/// world.add_system(dig)?;
/// world.send(Blast(2.0));
/// (0..3).for_each(|_| world.update(0.1));
/// assert_eq!(world.singleton::<Crater>()?.0, 2.0);
/// # Ok::<(), Error>(())
/// ```
pub struct EventReader<'w, E> {
    pub(super) events: &'w Events<E>,
    world: &'w World,
    has_waited: Cell<bool>,
}

impl<E> Deref for EventReader<'_, E> {
    type Target = Events<E>;

    #[inline]
    fn deref(&self) -> &Events<E> {
        if !self.has_waited.get() {
            self.events.wait(self.world);
            self.has_waited.set(true);
        }
        self.events
    }
}

impl<'a, E> IntoIterator for &'a EventReader<'_, E> {
    type Item = &'a E;
    type IntoIter = EventIter<'a, E>;

    #[inline]
    fn into_iter(self) -> EventIter<'a, E> {
        self.iter()
    }
}

impl<E> fmt::Debug for EventReader<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EventReader").finish_non_exhaustive()
    }
}

/// The state of any parameter that reads a topic.
pub struct ReaderState<V> {
    inbox: Arc<Inbox<V>>,
    /// What the running system is shown. It is empty between updates.
    shown: Events<V>,
}

impl<V: Captured + Sync> ReaderState<V> {
    pub(super) fn new(topic: Topic<V>, access: &mut Access) -> Option<Self> {
        if access.system.is_none() {
            return access.refuse(format_args!(
                "a reader of `{}` gets what happened since its system last ran, so it needs a \
                 system that stays; add it with `add_system` or `add_observer`, or read events \
                 with `World::subscribe`",
                topic.name
            ));
        }
        access.share_world();
        let inbox = Inbox::new(topic);
        match access.is_in_simulation {
            true => access.inboxes.lent.push(inbox.clone()),
            false => access.inboxes.own.push(inbox.clone()),
        }
        Some(Self { inbox, shown: Events::default() })
    }

    /// # Safety
    /// The state must be that of a parameter which is being made from `world`.
    #[expect(unsafe_code, reason = "borrows the world")]
    pub(super) unsafe fn reader<'w>(&'w mut self, world: WorldRef<'w>) -> EventReader<'w, V> {
        let state = self.inbox.lock();
        self.shown.batches.clear();
        self.shown.batches.extend(state.unread.batches[..state.shown.unwrap_or(0)].iter().cloned());
        // SAFETY: `new` declared a shared borrow of the world.
        let world = unsafe { world.shared() };
        EventReader { events: &self.shown, world, has_waited: Cell::new(false) }
    }

    pub(super) fn finish(&mut self) {
        self.shown.batches.clear();
    }
}

#[expect(unsafe_code, reason = "borrows the world")]
// SAFETY: its state declares a shared borrow of the world, and it reaches no component.
unsafe impl<E: Event> SystemParam for EventReader<'_, E> {
    type ParamState = ReaderState<E>;
    type Item<'w> = EventReader<'w, E>;

    fn init_param(_: &mut World, access: &mut Access) -> Option<ReaderState<E>> {
        ReaderState::new(Topic::of_events(), access)
    }

    unsafe fn get_param<'w>(
        state: &'w mut ReaderState<E>,
        world: WorldRef<'w>,
    ) -> Result<EventReader<'w, E>, Error> {
        // SAFETY: the caller of `get_param` passes this parameter's own state and world.
        Ok(unsafe { state.reader(world) })
    }

    fn finish_param(state: &mut ReaderState<E>, _: &mut World) {
        state.finish();
    }
}

/// Makes a parameter of a struct whose first field is the [`EventReader`] of a topic, and whose
/// second is a `PhantomData`. `$topic` may refuse it through `$access`.
macro_rules! reader_param {
    ([$($generics:tt)*] $name:ident<$($argument:ty),+> reads $item:ty, |$access:ident| $topic:expr) => {
        #[expect(unsafe_code, reason = "borrows the world")]
        // SAFETY: its state declares a shared borrow of the world, and it reaches no component.
        unsafe impl<$($generics)*> SystemParam for $name<'_, $($argument),+> {
            type ParamState = ReaderState<$item>;
            type Item<'w> = $name<'w, $($argument),+>;

            fn init_param(_: &mut World, $access: &mut Access) -> Option<Self::ParamState> {
                ReaderState::new($topic, $access)
            }

            unsafe fn get_param<'w>(
                state: &'w mut Self::ParamState,
                world: WorldRef<'w>,
            ) -> Result<Self::Item<'w>, Error> {
                // SAFETY: the caller of `get_param` passes this parameter's own state and world.
                Ok($name(unsafe { state.reader(world) }, PhantomData))
            }

            fn finish_param(state: &mut Self::ParamState, _: &mut World) {
                state.finish();
            }
        }

        impl<'w, $($generics)*> std::ops::Deref for $name<'w, $($argument),+> {
            type Target = EventReader<'w, $item>;

            #[inline]
            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl<'a, $($generics)*> IntoIterator for &'a $name<'_, $($argument),+> {
            type Item = &'a $item;
            type IntoIter = EventIter<'a, $item>;

            #[inline]
            fn into_iter(self) -> Self::IntoIter {
                self.0.iter()
            }
        }

        impl<$($generics)*> std::fmt::Debug for $name<'_, $($argument),+> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}

pub(super) use reader_param;

/// Lets code outside systems, such as a host engine or a test, read each event once. It comes from
/// [`World::subscribe`], and stops collecting when it is dropped.
///
/// Like a left-out system, it is no part of the world's state and hears nothing of a
/// [replay](World::replay). See [`EventWriter`](crate::EventWriter) for an example.
#[must_use = "it collects events only for as long as it exists"]
pub struct Subscription<E>(Arc<Inbox<E>>);

impl<E: Event> Subscription<E> {
    /// Takes the events that were sent since the last call. It waits for the jobs that send them.
    ///
    /// # Panics
    /// If `world` is not the world that it came from.
    #[track_caller]
    pub fn read(&mut self, world: &World) -> Events<E> {
        let is_own = self.0.lock().world == Some(world.id);
        assert!(is_own, "this subscription to `{}` is of another world", self.0.topic.name);
        self.0.take(world)
    }
}

impl<E> fmt::Debug for Subscription<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Subscription").field(&self.0.topic.name).finish()
    }
}

impl World {
    /// Starts to collect the events of one type, for code outside systems.
    pub fn subscribe<E: Event>(&mut self) -> Subscription<E> {
        let inbox = Inbox::new(Topic::of_events());
        inbox.clone().attach(self, Reader { name: "World::subscribe", is_left_out: true });
        Subscription(inbox)
    }
}
