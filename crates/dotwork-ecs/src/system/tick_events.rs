//! Events that last one frame, passed on to groups that tick more or less often than that.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use dotwork_describe::{Decoder, Describe, Encoder};

use crate::world::World;

/// A left-out resource that holds the events of one frame, such as key presses, and shows each of
/// them exactly once to every system or group that has a [`Rate`](crate::Rate).
///
/// Each rate has its own [`Unread`](Self::Unread). Snapshots and saves hold it, and the state hash
/// does not. A rate that is switched off collects nothing.
///
/// ```
/// # use dotwork_ecs::*;
/// /// The coins that were put in: first in this frame, and then for each tick that is running.
/// struct Coins(Vec<u32>);
///
/// impl TickEvents for Coins {
///     type Unread = u32;
///
///     fn collect(&self, unread: &mut u32) {
///         *unread += self.0[self.0.len() - 1];
///     }
///     fn begin_tick(&mut self, unread: &mut u32) {
///         self.0.push(std::mem::take(unread));
///     }
///     fn end_tick(&mut self) {
///         self.0.pop();
///     }
/// }
///
/// fn count(coins: Res<Coins>, mut total: ResMut<u32>) {
///     *total += coins.0[coins.0.len() - 1];
/// }
///
/// Coins::register();
/// let mut world = World::new();
/// world.insert_resource(0_u32);
/// world.add_system(count.in_group(groups::FixedStep))?;
/// for seconds in [0.1, 0.001, 0.001, 0.1] {
///     world.insert_left_out_resource(Coins(vec![5]));
///     world.update(seconds);
/// }
/// assert_eq!(*world.resource::<u32>()?, 20);
/// # Ok::<(), Error>(())
/// ```
pub trait TickEvents: Sized + 'static {
    /// The events that one rate has yet to see. Its default is none. It is stored under its stable
    /// name, holds no blobs or opaque fields, and is not migrated.
    type Unread: Describe + Default + PartialEq;

    /// Adds the events that the resource shows now. It is called once in each update of a rate,
    /// before any tick. For a rate inside another, those are the events of the outer tick.
    fn collect(&self, unread: &mut Self::Unread);

    /// Takes events out of `unread`, and shows only those until the matching `end_tick`.
    fn begin_tick(&mut self, unread: &mut Self::Unread);

    /// Shows again what it did before the last `begin_tick`. It is called after a panic too.
    fn end_tick(&mut self);

    /// Makes every world that holds this resource do the calls above. Call it where the resource is
    /// made, so that inserting it is all that its users do. Further calls do nothing.
    fn register() {
        let mut link = &FIRST;
        loop {
            let entry = link.get_or_init(|| Box::new(Entry::of::<Self>()));
            if entry.resource == TypeId::of::<Self>() {
                return;
            }
            link = &entry.next;
        }
    }
}

/// The registered types, as a list that only grows and so is read with no lock. Its order changes
/// no result, since each entry touches only its own resource and its own unread events.
static FIRST: OnceLock<Box<Entry>> = OnceLock::new();

struct Entry {
    resource: TypeId,
    collect: fn(&mut World, &mut Unread),
    begin_tick: fn(&mut World, &mut Unread),
    end_tick: fn(&mut World),
    next: OnceLock<Box<Entry>>,
}

impl Entry {
    fn of<T: TickEvents>() -> Self {
        Self {
            resource: TypeId::of::<T>(),
            collect: |world, unread| {
                if let Ok(events) = world.resource_mut::<T>() {
                    unread.change(|unread| events.collect(unread));
                }
            },
            begin_tick: |world, unread| {
                if let Ok(events) = world.resource_mut::<T>() {
                    unread.change(|unread| events.begin_tick(unread));
                }
            },
            end_tick: |world| world.resource_mut::<T>().into_iter().for_each(T::end_tick),
            next: OnceLock::new(),
        }
    }

    fn all() -> impl Iterator<Item = &'static Self> {
        std::iter::successors(FIRST.get(), |entry| entry.next.get()).map(|entry| &**entry)
    }
}

/// One rate's unread events of each type, encoded, by stable name. Types with none have no entry,
/// so what is stored does not depend on which types are registered.
#[derive(Describe, Clone, Debug, Default)]
pub(crate) struct Unread(BTreeMap<String, Vec<u8>>);

impl Unread {
    pub fn collect(&mut self, world: &mut World) {
        Entry::all().for_each(|entry| (entry.collect)(world, self));
    }

    pub fn begin_tick(&mut self, world: &mut World) {
        Entry::all().for_each(|entry| (entry.begin_tick)(world, self));
    }

    pub fn end_tick(world: &mut World) {
        Entry::all().for_each(|entry| (entry.end_tick)(world));
    }

    fn change<T: Describe + Default + PartialEq>(&mut self, change: impl FnOnce(&mut T)) {
        let name = T::stable_name();
        let stored = self.0.remove(&*name);
        let stored = stored.and_then(|bytes| T::decode(&mut Decoder::new(&bytes)).ok());
        let mut events = stored.unwrap_or_default();
        change(&mut events);
        if events != T::default() {
            let mut out = Encoder::new();
            events.encode(&mut out);
            let bytes = out.finish().unwrap_or_else(|error| panic!("`{name}` is unfit: {error}"));
            self.0.insert(name.into_owned(), bytes);
        }
    }
}
