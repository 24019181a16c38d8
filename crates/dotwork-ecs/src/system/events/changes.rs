//! The parameters that read the storage's change log: who gained, lost or was given a component.

use std::marker::PhantomData;

use dotwork_describe::Entity;

use super::channel::Topic;
use super::list::EventIter;
use super::reader::{EventReader, ReaderState, reader_param};
use crate::component::{Component, info_of};
use crate::error::Error;
use crate::storage::{Changes, Queue};
use crate::system::access::Access;
use crate::system::param::{SystemParam, WorldRef};
use crate::world::World;

/// The entities that gained a `T` since this system last ran, in the order of the changes. Those
/// that were created or arrived with one count too.
///
/// It is a history: an entity is listed each time, and may have lost the component or been
/// destroyed since. It dereferences to an [`EventReader`], and follows the same rules.
///
/// ```
/// # use dotwork_ecs::*;
/// # #[derive(Component)] struct Burning;
/// # #[derive(Component)] struct Smoke;
/// fn smoulder(lit: OnAdd<Burning>, mut commands: Commands) {
///     for &entity in &lit {
///         commands.add(entity, Smoke);
///     }
/// }
///
/// let mut world = World::new();
/// world.add_observer(smoulder)?;
/// let hut = world.spawn(Burning);
/// world.run_observers();
/// assert!(world.has::<Smoke>(hut));
/// # Ok::<(), Error>(())
/// ```
pub struct OnAdd<'w, T>(EventReader<'w, Entity>, PhantomData<fn() -> T>);

/// Like [`OnAdd`], and also the entities whose `T` was replaced by `add` or `set`. A write through a
/// reference is not listed; [`Changed`](crate::Changed) finds those. The exception is a link whose
/// target changed in that way, which is listed when the world next updates its links.
pub struct OnSet<'w, T>(EventReader<'w, Entity>, PhantomData<fn() -> T>);

/// The entities that lost a `T` since this system last ran, each with the value that it had. Those
/// that were destroyed or left for another world count too.
///
/// `OnRemove<T, EntityOnly>` gives just the entities, and `T` need not be `Clone`. Either form
/// dereferences to an [`EventReader`], and follows the same rules.
///
/// ```
/// # use dotwork_ecs::*;
/// #[derive(Component, Clone)]
/// struct Deposit(u32);
///
/// fn refund(returned: OnRemove<Deposit>, mut gold: ResMut<u32>) {
///     for (_entity, deposit) in &returned {
///         *gold += deposit.0;
///     }
/// }
///
/// let mut world = World::new();
/// world.insert_resource(0_u32);
/// world.add_observer(refund)?;
/// let tower = world.spawn(Deposit(30));
/// world.despawn(tower);
/// world.update(0.1);
/// assert_eq!(*world.resource::<u32>()?, 30);
/// # Ok::<(), Error>(())
/// ```
pub struct OnRemove<'w, T, Form: Loss<T> = WithValue>(
    EventReader<'w, Form::Item>,
    PhantomData<fn() -> T>,
);

/// Like [`OnRemove`], for only the entities that were destroyed or left for another world.
pub struct OnDestroy<'w, T, Form: Loss<T> = WithValue>(
    EventReader<'w, Form::Item>,
    PhantomData<fn() -> T>,
);

/// Makes [`OnRemove`] or [`OnDestroy`] give entities without their old values, which are then not
/// cloned.
#[derive(Clone, Copy, Debug)]
pub enum EntityOnly {}

/// The usual form of [`OnRemove`] and [`OnDestroy`].
#[derive(Clone, Copy, Debug)]
pub enum WithValue {}

/// What a reader gets for each entity that has lost a `T`.
pub trait Loss<T> {
    type Item;
}

impl<T> Loss<T> for EntityOnly {
    type Item = Entity;
}

impl<T> Loss<T> for WithValue {
    type Item = (Entity, T);
}

/// One of the four parameters, as a type that tells its topics from the others.
trait Kind: 'static {
    const NAME: &str;
    const CHANGES: Changes;
}

macro_rules! kinds {
    ($($kind:ident $name:literal $changes:expr;)*) => {$(
        enum $kind {}

        impl Kind for $kind {
            const NAME: &str = $name;
            const CHANGES: Changes = $changes;
        }
    )*};
}

kinds! {
    Add "OnAdd" Changes::ADDED;
    Set "OnSet" Changes::ADDED.or(Changes::REPLACED);
    Remove "OnRemove" Changes::REMOVED.or(Changes::DESTROYED);
    Destroy "OnDestroy" Changes::DESTROYED;
}

fn entities<K: Kind, T: Component>(form: &str) -> Topic<Entity> {
    let name = format!("{}<{}{form}>", K::NAME, info_of::<T>().name());
    Topic {
        source: Some(|| {
            (Queue::new([info_of::<T>()], K::CHANGES), Box::new(|queue, out| _ = queue.take(out)))
        }),
        ..Topic::new::<(K, T)>(&name)
    }
}

fn old_values<K: Kind, T: Component + Clone>() -> Topic<(Entity, T)> {
    Topic {
        source: Some(|| {
            let (mut entities, mut values) = (Vec::new(), Vec::<T>::new());
            let drain = move |queue: &mut Queue, out: &mut Vec<_>| {
                queue.take_with_values(&mut entities, &mut values);
                out.extend(entities.drain(..).zip(values.drain(..)));
            };
            (Queue::with_old_values::<T>(K::CHANGES), Box::new(drain))
        }),
        ..Topic::new::<(K, T, WithValue)>(&format!("{}<{}>", K::NAME, info_of::<T>().name()))
    }
}

/// Refuses a topic that would let the values of a left-out component into the simulation's state.
fn unless_left_out<T: Component, V>(topic: Topic<V>, access: &mut Access) -> Option<Topic<V>> {
    if info_of::<T>().options.left_out && !access.is_left_out && !access.is_in_simulation {
        return access.refuse(format_args!(
            "`{}` would make the simulation depend on the values of a left-out component; add \
             the system `left_out()`, or use `OnAdd` or `OnRemove<_, EntityOnly>`",
            topic.name
        ));
    }
    Some(topic)
}

reader_param!([T: Component] OnAdd<T> reads Entity, |access| entities::<Add, T>(""));
reader_param!([T: Component] OnSet<T> reads Entity, |access| {
    unless_left_out::<T, _>(entities::<Set, T>(""), access)?
});
reader_param!([T: Component + Clone] OnRemove<T, WithValue> reads (Entity, T), |access| {
    unless_left_out::<T, _>(old_values::<Remove, T>(), access)?
});
reader_param!([T: Component] OnRemove<T, EntityOnly> reads Entity, |access| {
    entities::<Remove, T>(", EntityOnly")
});
reader_param!([T: Component + Clone] OnDestroy<T, WithValue> reads (Entity, T), |access| {
    unless_left_out::<T, _>(old_values::<Destroy, T>(), access)?
});
reader_param!([T: Component] OnDestroy<T, EntityOnly> reads Entity, |access| {
    entities::<Destroy, T>(", EntityOnly")
});
