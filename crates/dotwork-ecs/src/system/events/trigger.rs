//! Events that are aimed at an entity.

use std::any::TypeId;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use dotwork_describe::{DecodeError, Decoder, Describe, Encoder, Entity, Shape};

use super::Event;
use super::channel::Topic;
use super::list::EventIter;
use super::reader::{EventReader, ReaderState, reader_param};
use super::travel::Travelling;
use crate::commands::{CommandWriter, EntityCommand};
use crate::error::Error;
use crate::system::access::Access;
use crate::system::param::{SystemParam, WorldRef};
use crate::world::{World, locate};

/// The events that were aimed at entities since this system last ran, by [`World::trigger`] or
/// [`CommandWriter::trigger`]. It dereferences to an [`EventReader`], and follows the same rules.
///
/// ```
/// # use dotwork_ecs::*;
/// # #[derive(Component)] struct Health(u32);
/// #[derive(Event, Clone)]
/// struct Hit { damage: u32 }
///
/// fn hurt(hits: On<Hit>, mut health: Lookup<&mut Health>) {
///     for hit in &hits {
///         if let Some(health) = health.try_get_mut(hit.target) {
///             health.0 -= hit.damage;
///         }
///     }
/// }
///
/// let mut world = World::new();
/// world.add_observer(hurt)?;
/// let orc = world.spawn(Health(10));
/// world.trigger(orc, Hit { damage: 3 })?;
/// world.run_observers();
/// assert_eq!(world.get::<Health>(orc)?.0, 7);
/// # Ok::<(), Error>(())
/// ```
pub struct On<'w, E>(EventReader<'w, Triggered<E>>, PhantomData<E>);

reader_param!([E: Event] On<E> reads Triggered<E>, |access| topic::<E>());

fn topic<E: Event>() -> Topic<Triggered<E>> {
    Topic {
        backlog: E::BACKLOG,
        prepare: |world, reader| {
            if E::TRAVELS.is_some() {
                world.prepare_travel::<E>(reader);
            }
        },
        ..Topic::new::<Triggered<E>>(&format!("On<{}>", E::stable_name()))
    }
}

/// An event that has reached an entity, as [`On`] gives it. It dereferences to the event.
#[derive(Describe, Clone, Debug)]
pub struct Triggered<E> {
    /// The entity that it has reached. That may have been destroyed since.
    pub target: Entity,
    /// The entity that it was aimed at. It differs from `target` once the event has travelled.
    pub origin: Entity,
    /// The event itself.
    pub event: E,
    is_stopped: Mark,
}

impl<E> Triggered<E> {
    pub(super) fn new(target: Entity, origin: Entity, event: E) -> Self {
        Self { target, origin, event, is_stopped: Mark::default() }
    }

    /// Keeps an event that [travels](Event::TRAVELS) from going past this target. The other
    /// observers still see it here.
    ///
    /// It has an effect only in an observer that is not left out, or in one of its jobs.
    pub fn stop(&self) {
        self.is_stopped.0.store(true, Relaxed);
    }

    /// Call it only once the jobs that may stop the event have ended.
    pub(super) fn is_stopped(&self) -> bool {
        self.is_stopped.0.load(Relaxed)
    }
}

impl<E> Deref for Triggered<E> {
    type Target = E;

    fn deref(&self) -> &E {
        &self.event
    }
}

/// A flag that matters for only one round of observers, and so is neither copied nor stored.
#[derive(Debug, Default)]
struct Mark(AtomicBool);

impl Clone for Mark {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Describe for Mark {
    const HAS_ENTITIES: bool = false;
    const HAS_INTERIOR_MUTABILITY: bool = false;

    fn shape() -> Shape {
        <()>::shape()
    }

    fn encode(&self, _: &mut Encoder) {}

    fn decode(_: &mut Decoder) -> Result<Self, DecodeError> {
        Ok(Self::default())
    }

    fn map_entities(&mut self, _: &mut dyn FnMut(Entity) -> Entity) {}
}

/// The command that [`CommandWriter::trigger`] records.
#[derive(Describe, Clone, Debug)]
pub struct Trigger<E>(E);

impl<E: Event> EntityCommand for Trigger<E> {
    const NAME: &'static str = "trigger";
    const IS_SAVED: bool = true;
    const READS_SOURCES: bool = false;

    #[inline]
    fn apply(self, world: &mut World, entity: Entity) -> Result<(), Error> {
        world.trigger(entity, self.0)
    }
}

impl CommandWriter {
    /// Aims an event at an entity, as [`World::trigger`] does. Placeholders in the event become
    /// real entities.
    #[track_caller]
    pub fn trigger<E: Event>(&mut self, entity: Entity, event: E) {
        self.custom(entity, Trigger(event));
    }
}

impl World {
    /// Aims an event at an entity, for the systems that take [`On<E>`]. Observers get it when they
    /// [next run](Self::add_observer).
    ///
    /// # Errors
    /// If the entity does not exist.
    ///
    /// # Panics
    /// In a left-out system.
    #[inline]
    pub fn trigger<E: Event>(&mut self, entity: Entity, event: E) -> Result<(), Error> {
        self.check_may_send();
        locate(self.storage(), entity)?;
        let topic = match E::TRAVELS {
            Some(_) => TypeId::of::<Travelling<E>>(),
            None => TypeId::of::<Triggered<E>>(),
        };
        if let Some(channel) = self.systems.events.channel(topic) {
            channel.borrow_mut().stage(Triggered::new(entity, entity, event));
        }
        Ok(())
    }
}
