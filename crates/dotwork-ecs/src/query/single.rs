//! The only entity that a query matches, as a parameter of a system.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};

use dotwork_jobs::parts::Mode;

use super::filter::Filter;
use super::terms::{Item, QueryData, assert_not_split};
use super::view::Query;
use crate::component::{Component, info_of};
use crate::error::Error;
use crate::storage::Chunk;
use crate::world::World;

/// The data of the only entity that matches, to which it dereferences. It sees systems' entities.
///
/// With no such entity, or several, the system fails. An `Option<Single<D>>` allows for none, and
/// [`require`](crate::SystemOptions::require) makes the system wait for one.
///
/// A job reads a `Single<&T>` through the argument `&single`, and writes a `Single<&mut T>` through
/// [`for_jobs`](Self::for_jobs).
///
/// ```
/// # use dotwork_ecs::*;
/// # #[derive(Component)] struct Score(u32);
/// let mut world = World::new();
/// world.spawn_singleton(Score(0))?;
/// world.run(|mut score: Single<&mut Score>| score.0 += 1)?;
/// assert_eq!(world.singleton::<Score>()?.0, 1);
/// # Ok::<(), Failure>(())
/// ```
pub struct Single<'w, D: QueryData, F: Filter = ()> {
    item: Item<'w, D>,
    location: SingleLocation<'w>,
    filter: PhantomData<F>,
}

impl<'w, D: QueryData, F: Filter> Single<'w, D, F> {
    /// The data itself, such as to take a tuple apart.
    pub fn into_inner(self) -> Item<'w, D> {
        self.item
    }

    /// The singleton's world, for a job that is to use `value`, which is this parameter's item.
    ///
    /// # Panics
    /// If this is not the world's thread, or if the item has been replaced through `DerefMut`. The
    /// world's fences would then not guard the value.
    #[expect(unsafe_code, reason = "turns the pointer to the world back into a reference")]
    pub(crate) fn world_of<T: Component>(&self, value: &T) -> &'w World {
        let SingleLocation { world, chunk, row, thread, .. } = self.location;
        assert!(thread == this_thread(), "only its system's thread can give a `Single` to a job");
        // SAFETY: `into_single` borrowed the world and its chunk for `'w`, on this same thread.
        let (world, chunk) = unsafe { (world.as_ref(), chunk.as_ref()) };
        let stored = chunk.column(info_of::<T>()).map(|column| column.at(row).addr());
        assert!(
            stored == Some(ptr::from_ref(value).addr()),
            "a `Single` whose reference was replaced cannot be given to a job"
        );
        world
    }
}

impl<'w, D: QueryData, F: Filter> fmt::Debug for Single<'w, D, F>
where
    Item<'w, D>: fmt::Debug,
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Single").field(&self.item).finish()
    }
}

impl<'w, D: QueryData, F: Filter> Deref for Single<'w, D, F> {
    type Target = Item<'w, D>;

    fn deref(&self) -> &Self::Target {
        &self.item
    }
}

impl<D: QueryData, F: Filter> DerefMut for Single<'_, D, F> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.item
    }
}

impl<'w, D: QueryData, F: Filter> Query<'w, D, F> {
    /// Like `try_single`, but the result lasts for as long as the query would have.
    #[expect(unsafe_code, reason = "passes the query's access on to its only item")]
    pub(crate) fn into_single(self) -> Result<Option<Single<'w, D, F>>, Error> {
        const { assert_not_split::<D::Terms>() };
        if let Some(info) = self.core.description.enableable_requirement() {
            return Err(Error::EnableableSingleton { component: info.public() });
        }
        let only = self.ready(Mode::Write).only(&self.core.description)?;
        Ok(only.map(|(chunk, row)| Single {
            // SAFETY: the query selected the row and has waited. It is consumed, so the item has
            // its access for all of `'w`.
            item: unsafe { self.item((chunk, row)) },
            location: SingleLocation {
                world: self.world.into(),
                chunk: chunk.into(),
                row,
                thread: this_thread(),
                borrow: PhantomData,
            },
            filter: PhantomData,
        }))
    }
}

/// Where a singleton is stored. It has pointers in place of references so that other threads can
/// share a `Single`, as they can share its item.
#[derive(Clone, Copy)]
struct SingleLocation<'w> {
    world: NonNull<World>,
    chunk: NonNull<Chunk>,
    row: usize,
    /// The only thread that may follow the pointers.
    thread: usize,
    borrow: PhantomData<&'w ()>,
}

#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: only `Single::world_of` follows the pointers, and it refuses every thread but their own.
unsafe impl Send for SingleLocation<'_> {}
#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: only `Single::world_of` follows the pointers, and it refuses every thread but their own.
unsafe impl Sync for SingleLocation<'_> {}

/// A number that no other living thread has. It is cheaper to get than a `ThreadId`.
#[inline]
fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| ptr::from_ref(mark).addr())
}
