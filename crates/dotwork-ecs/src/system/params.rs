//! The parameters that give data: queries, lookups, singletons, resources and systems' state.

#![expect(unsafe_code, reason = "lends the access that each parameter declared")]

use std::cell::RefMut;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use dotwork_describe::Entity;

use super::access::Access;
use super::body::System;
use super::names::SystemKey;
use super::param::{SystemParam, WorldRef};
use super::state::Piece;
use crate::error::Error;
use crate::query::{
    Description, Filter, FilterHistory, Filters, IgnoreEnabled, IncludeDisabled, IncludePrefabs,
    IncludeSystems, Item, Lookup, LookupTerm, Query, QueryCore, QueryData,
};
use crate::world::{Captured, Res, ResMut, Time, World};

/// What a query or lookup keeps between updates.
#[derive(Clone)]
pub struct QueryState {
    pub(crate) core: Arc<QueryCore>,
    pub(crate) filters: Filters,
    pub(crate) history: FilterHistory,
}

impl QueryState {
    fn new<D: QueryData, F: Filter>(world: &World) -> Result<Self, Error> {
        let core = QueryCore::new(world, Description::of::<D, F>()?);
        let filters = Filters::declared(&core.description);
        Ok(Self { core, filters, history: FilterHistory::default() })
    }
}

// SAFETY: it declares the query.
unsafe impl<D: QueryData, F: Filter> SystemParam for Query<'_, D, F> {
    type State = QueryState;
    type Item<'w> = Query<'w, D, F>;

    fn pieces(state: &mut Self::State, visit: &mut dyn FnMut(Piece<'_>)) {
        visit(Piece::Query(state));
    }

    fn init(world: &mut World, access: &mut Access) -> Result<QueryState, Error> {
        QueryState::new::<D, F>(world).inspect(|state| access.query(&state.core))
    }

    #[inline(always)]
    unsafe fn get<'w>(
        state: &'w mut QueryState,
        world: WorldRef<'w>,
    ) -> Result<Self::Item<'w>, Error> {
        // SAFETY: the core describes `D`, and conflicts with no other parameter.
        let query = unsafe { Query::new(world.shared(), &state.core, Some(&mut state.filters)) };
        Ok(query.with_history(&mut state.history))
    }

    #[inline(always)]
    fn finish(state: &mut QueryState, _: &mut World) {
        state.history.end_update();
    }
}

// SAFETY: it declares a query for all that the lookup reaches.
unsafe impl<D: LookupTerm, F: Filter> SystemParam for Lookup<'_, D, F> {
    type State = QueryState;
    type Item<'w> = Lookup<'w, D, F>;

    fn init(world: &mut World, access: &mut Access) -> Result<QueryState, Error> {
        type Everything = (IgnoreEnabled, IncludePrefabs, IncludeDisabled, IncludeSystems);
        QueryState::new::<D, (F, Everything)>(world).inspect(|state| access.lookup(&state.core))
    }

    #[inline]
    unsafe fn get<'w>(
        state: &'w mut QueryState,
        world: WorldRef<'w>,
    ) -> Result<Self::Item<'w>, Error> {
        // SAFETY: as for a query.
        Ok(unsafe { Lookup::new(world.shared(), &state.core) })
    }
}

/// The data of the only entity that matches, to which it dereferences. It sees systems' entities.
///
/// With no such entity, or several, the system fails. An `Option<Single<D>>` allows for none, and
/// [`require`](crate::SystemOptions::require) makes the system wait for one.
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
    filter: std::marker::PhantomData<F>,
}

impl<'w, D: QueryData, F: Filter> Single<'w, D, F> {
    /// The data itself, such as to take a tuple apart.
    pub fn into_inner(self) -> Item<'w, D> {
        self.item
    }
}

impl<'w, D: QueryData, F: Filter> std::fmt::Debug for Single<'w, D, F>
where
    Item<'w, D>: std::fmt::Debug,
{
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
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

// SAFETY: it declares the query.
unsafe impl<D: QueryData, F: Filter> SystemParam for Option<Single<'_, D, F>> {
    type State = QueryState;
    type Item<'w> = Option<Single<'w, D, F>>;

    fn init(world: &mut World, access: &mut Access) -> Result<QueryState, Error> {
        let state = Query::<D, (F, IncludeSystems)>::init(world, access)?;
        match state.core.description.enableable_requirement() {
            Some(info) => Err(Error::EnableableSingleton { component: info.public() }),
            None => Ok(state),
        }
    }

    #[inline]
    unsafe fn get<'w>(
        state: &'w mut QueryState,
        world: WorldRef<'w>,
    ) -> Result<Self::Item<'w>, Error> {
        // SAFETY: the caller's promise.
        let item = unsafe { <Query<D, F> as SystemParam>::get(state, world) }?.into_single()?;
        Ok(item.map(|item| Single { item, filter: std::marker::PhantomData }))
    }
}

// SAFETY: as for the option.
unsafe impl<D: QueryData, F: Filter> SystemParam for Single<'_, D, F> {
    type State = (QueryState, String);
    type Item<'w> = Single<'w, D, F>;

    fn init(world: &mut World, access: &mut Access) -> Result<Self::State, Error> {
        let state = Option::<Self>::init(world, access)?;
        let description = state.core.description.to_string();
        Ok((state, description))
    }

    #[inline]
    unsafe fn get<'w>(
        (state, query): &'w mut Self::State,
        world: WorldRef<'w>,
    ) -> Result<Self::Item<'w>, Error> {
        // SAFETY: the caller's promise.
        let single = unsafe { <Option<Self> as SystemParam>::get(state, world) }?;
        single.ok_or_else(|| Error::NoSingleton { query: query.clone() })
    }
}

// SAFETY: it reaches nothing.
unsafe impl SystemParam for Time {
    type State = ();
    type Item<'w> = Time;

    fn init(_: &mut World, _: &mut Access) -> Result<(), Error> {
        Ok(())
    }

    #[inline(always)]
    unsafe fn get((): &mut (), world: WorldRef<'_>) -> Result<Time, Error> {
        Ok(world.time)
    }
}

/// A value that one system keeps from update to update. It starts as the default, and is part of
/// snapshots, saves and the hash.
///
/// ```
/// # use dotwork_ecs::*;
/// # #[derive(Component)] struct Egg;
/// fn lay(mut waited: Local<u32>, mut commands: Commands) {
///     *waited = (*waited + 1) % 3;
///     if *waited == 0 {
///         commands.spawn(Egg);
///     }
/// }
///
/// let mut world = World::new();
/// world.add_system(lay)?;
/// (0..7).for_each(|_| world.update(0.1));
/// assert_eq!(world.query::<&Egg>().count(), 2);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct Local<'w, T>(&'w mut T);

// SAFETY: it reaches only its own state.
unsafe impl<T: Default + Captured> SystemParam for Local<'_, T> {
    type State = T;
    type Item<'w> = Local<'w, T>;

    fn pieces(state: &mut Self::State, visit: &mut dyn FnMut(Piece<'_>)) {
        visit(Piece::Local(state));
    }

    fn init(_: &mut World, _: &mut Access) -> Result<T, Error> {
        Ok(T::default())
    }

    #[inline(always)]
    unsafe fn get<'w>(state: &'w mut T, _: WorldRef<'w>) -> Result<Local<'w, T>, Error> {
        Ok(Local(state))
    }
}

/// A [`Local`] that snapshots, saves and the hash leave out, and that a restore leaves alone. It is
/// for memory to use again and for saving work: no result may depend on what it holds.
#[derive(Debug)]
pub struct Cache<'w, T>(&'w mut T);

// SAFETY: it reaches only its own state.
unsafe impl<T: Default + Send + 'static> SystemParam for Cache<'_, T> {
    type State = T;
    type Item<'w> = Cache<'w, T>;

    fn init(_: &mut World, _: &mut Access) -> Result<T, Error> {
        Ok(T::default())
    }

    #[inline(always)]
    unsafe fn get<'w>(state: &'w mut T, _: WorldRef<'w>) -> Result<Cache<'w, T>, Error> {
        Ok(Cache(state))
    }
}

/// The system's hidden entity, for components of its own. It is destroyed with the system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SystemEntity(pub Entity);

// SAFETY: it reaches nothing.
unsafe impl SystemParam for SystemEntity {
    type State = Entity;
    type Item<'w> = SystemEntity;

    fn init(world: &mut World, access: &mut Access) -> Result<Entity, Error> {
        let reason = "needs a system that stays; add it with `add_system`".into();
        world.system_entity(
            access.system.ok_or(Error::System { name: "SystemEntity".into(), reason })?,
        )
    }

    fn pieces(entity: &mut Self::State, visit: &mut dyn FnMut(Piece<'_>)) {
        visit(Piece::Entity(entity));
    }

    unsafe fn get(entity: &mut Entity, _: WorldRef<'_>) -> Result<SystemEntity, Error> {
        Ok(Self(*entity))
    }
}

/// The struct of another system. It is an error if the world has no such system.
#[derive(Debug)]
pub struct Peer<'w, S>(RefMut<'w, S>);

// SAFETY: a cell guards the other system.
unsafe impl<S: System> SystemParam for Peer<'_, S> {
    type State = ();
    type Item<'w> = Peer<'w, S>;

    fn init(_: &mut World, access: &mut Access) -> Result<(), Error> {
        access.value::<Peer<'static, S>, S>(true);
        Ok(())
    }

    unsafe fn get<'w>((): &'w mut (), world: WorldRef<'w>) -> Result<Peer<'w, S>, Error> {
        // SAFETY: `init` declared a use of the world.
        unsafe { world.shared() }.system_mut()
    }
}

impl World {
    /// The struct of a system that is not running just now.
    ///
    /// # Errors
    /// If it is not in this world, is running, or is borrowed already.
    pub fn system_mut<S: System>(&self) -> Result<Peer<'_, S>, Error> {
        let node = self.systems.node(self.find_system(SystemKey::of::<S>())?);
        let body = node.body.try_borrow_mut().ok();
        let state = body.and_then(|body| {
            RefMut::filter_map(body, |body| body.as_mut()?.as_any()?.downcast_mut()).ok()
        });
        state
            .map(Peer)
            .ok_or_else(|| node.refusal("is running or borrowed, so its state cannot be lent"))
    }
}

macro_rules! dereferences {
    ($($name:ident)*) => {$(
        impl<T> Deref for $name<'_, T> {
            type Target = T;

            #[inline(always)]
            fn deref(&self) -> &T {
                &self.0
            }
        }

        impl<T> DerefMut for $name<'_, T> {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut T {
                &mut self.0
            }
        }
    )*};
}

dereferences!(Cache Local Peer);

macro_rules! resource_param {
    ($name:ident, $method:ident, $writes:literal) => {
        // SAFETY: a cell guards the resource.
        unsafe impl<T: 'static> SystemParam for $name<'_, T> {
            type State = ();
            type Item<'w> = $name<'w, T>;

            fn init(_: &mut World, access: &mut Access) -> Result<(), Error> {
                access.value::<Res<'static, T>, T>($writes);
                Ok(())
            }

            unsafe fn get<'w>(
                (): &'w mut (),
                world: WorldRef<'w>,
            ) -> Result<Self::Item<'w>, Error> {
                // SAFETY: `init` declared a use of the world.
                unsafe { world.shared() }.$method()
            }
        }

        // SAFETY: as above.
        unsafe impl<T: 'static> SystemParam for Option<$name<'_, T>> {
            type State = ();
            type Item<'w> = Option<$name<'w, T>>;

            fn init(world: &mut World, access: &mut Access) -> Result<(), Error> {
                $name::<T>::init(world, access)
            }

            unsafe fn get<'w>(
                (): &'w mut (),
                world: WorldRef<'w>,
            ) -> Result<Self::Item<'w>, Error> {
                // SAFETY: `init` declared a use of the world.
                let world = unsafe { world.shared() };
                world.has_resource::<T>().then(|| world.$method()).transpose()
            }
        }
    };
}

resource_param!(Res, borrow_resource, false);
resource_param!(ResMut, resource_mut, true);
