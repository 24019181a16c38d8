//! Events that go on from their target along a relationship.
//!
//! Such an event first waits in an inbox of its own, as *travelling*. Each round of observers begins
//! by handing all that wait to the readers of [`On`](super::On), as one *wave*. When the round ends,
//! those that no observer stopped wait again, each for the next entity on its way. So all observers
//! see an event at one entity before any sees it at the next. No event comes to an entity twice.

use std::any::TypeId;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use dotwork_describe::Entity;

use super::Event;
use super::batch::Batch;
use super::channel::Topic;
use super::inbox::{AnyInbox, Inbox, Reader};
use super::trigger::Triggered;
use crate::component::{Links, Relationship};
use crate::system::groups::ROOTS;
use crate::util::HashSet;
use crate::world::World;

/// The way that an event takes from its target. See [`Event::TRAVELS`].
#[derive(Clone, Copy)]
pub struct Travel {
    /// Visits the entities that follow one.
    next: fn(&World, Entity, &mut dyn FnMut(Entity)),
}

impl Travel {
    /// From each entity to the target of its link `R`, or to each of them if it has several.
    pub const fn up<R: Relationship>() -> Self {
        Self {
            next: |world, entity, visit| {
                let links = world.try_get::<R::Links>(entity).map_or(&[][..], Links::links);
                links.iter().for_each(|link| visit(link.target()));
            },
        }
    }
}

impl fmt::Debug for Travel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Travel").finish_non_exhaustive()
    }
}

/// The key of the topic in which events wait for their next wave.
pub(super) struct Travelling<E>(PhantomData<E>);

/// The events of one type that wait for their next wave.
#[derive(Clone)]
pub(super) struct Traveller {
    key: TypeId,
    pub inbox: Arc<dyn AnyInbox>,
    /// Whether a system of the simulation reads them, so that they are part of its state.
    pub is_captured: bool,
    /// Begins a wave, and returns what ends it.
    pub begin_wave: fn(&World, &dyn AnyInbox, Journeys) -> EndOfWave,
}

pub(super) type EndOfWave = Box<dyn FnOnce(&World) -> Journeys>;

/// Where the events of one type have been. A *journey* is all the steps of one triggered event.
///
/// Snapshots do not hold it, so it lasts for only one cascade. An event that a panic leaves on its
/// way begins a new journey.
#[derive(Default)]
pub(super) struct Journeys {
    /// How many have begun. Each has the next number.
    count: usize,
    /// The journey of each event that the last wave sent on. Those are the last that wait, since a
    /// wave ends after all that its observers triggered.
    going_on: Vec<usize>,
    /// Each journey, with each entity after its origin that it has reached.
    reached: HashSet<(usize, Entity)>,
}

impl Journeys {
    /// The journey of each event of a wave that has `len` of them.
    fn of_wave(&mut self, len: usize) -> Vec<usize> {
        if self.going_on.is_empty() {
            self.reached.clear();
        }
        let first = self.count;
        self.count += len.saturating_sub(self.going_on.len());
        (first..self.count).chain(self.going_on.drain(..)).collect()
    }
}

impl World {
    /// Is called for each new reader of a type that travels.
    pub(super) fn prepare_travel<E: Event>(&mut self, reader: Reader) {
        let (key, travellers) = (TypeId::of::<E>(), &self.systems.events.observers.travellers);
        let at = travellers.iter().position(|of| of.key == key).unwrap_or(travellers.len());
        if at == travellers.len() {
            let name = format!("{} on its way", E::stable_name());
            let inbox = Inbox::<Triggered<E>>::new(Topic::new::<Travelling<E>>(&name));
            inbox.clone().attach(self, Reader { is_left_out: false, ..reader });
            let traveller = Traveller { key, inbox, is_captured: false, begin_wave: wave::<E> };
            self.systems.events.observers.travellers.push(traveller);
            self.stage.after_playback = Some(Self::run_observers_outside_update);
        }
        let table = &mut self.systems.events;
        let traveller = &mut table.observers.travellers[at];
        if !reader.is_left_out && !std::mem::replace(&mut traveller.is_captured, true) {
            // Snapshots find inboxes by their systems, and a root group is never removed.
            table.inboxes.entry(ROOTS.start).or_default().own.push(traveller.inbox.clone());
        }
    }
}

fn wave<E: Event>(world: &World, inbox: &dyn AnyInbox, mut journeys: Journeys) -> EndOfWave {
    let inbox: &Inbox<Triggered<E>> =
        (inbox as &dyn std::any::Any).downcast_ref().expect("a traveller has its own type");
    let waiting = inbox.take(world);
    let copy = || Batch::of(waiting.iter().cloned().collect());

    // The way is found now, so that an event goes on even if an observer destroys its target.
    let (travel, mut steps) = (E::TRAVELS.expect("the type travels"), Vec::new());
    for (at, event) in waiting.iter().enumerate() {
        (travel.next)(world, event.target, &mut |next| steps.push((at, next)));
    }

    // Left-out readers get a copy of their own, so that they cannot stop an event.
    let (wave, mut left_out) = (copy(), None);
    if let Some(channel) = world.systems.events.channel(TypeId::of::<Triggered<E>>()) {
        channel.borrow().deliver(world, |reader| match reader.is_left_out {
            true => left_out.get_or_insert_with(copy).clone(),
            false => wave.clone(),
        });
    }

    Box::new(move |world| {
        let channel = world.systems.events.channel(TypeId::of::<Travelling<E>>());
        let mut channel = channel.expect("a channel stays").borrow_mut();
        let numbers = journeys.of_wave(wave.len());
        for (at, next) in steps {
            let event = &wave.parts()[0][at];
            if !event.is_stopped()
                && world.contains(next)
                && next != event.origin
                && journeys.reached.insert((numbers[at], next))
            {
                journeys.going_on.push(numbers[at]);
                channel.stage(Triggered::new(next, event.origin, event.event.clone()));
            }
        }
        journeys
    })
}
