//! The parameters that give data: queries, lookups, singletons, resources and systems' state.

use std::any::type_name;
use std::cell::RefMut;
use std::ops::{Deref, DerefMut};

use dotwork_describe::Entity;

use super::access::{Access, QueryKind, QueryUse, Use};
use super::body::System;
use super::names::SystemKey;
use super::param::{SystemParam, WorldRef};
use super::state::{QueryState, StatePart};
use crate::error::Error;
use crate::query::{
    AnyEntity, Description, Filter, IncludeSystems, Lookup, LookupTerm, Query, QueryData, Single,
};
use crate::world::{Captured, Res, ResMut, Time, World};

/// Declares the query of a parameter of the type `type_name`, and makes its state.
fn declare_query(
    world: &World,
    access: &mut Access,
    description: Result<Description, Error>,
    kind: QueryKind,
    type_name: &'static str,
) -> Option<QueryState> {
    let description = description.map_or_else(|error| access.refuse(error), Some)?;
    if let (QueryKind::Single, Some(info)) = (kind, description.enableable_requirement()) {
        return access.refuse(Error::EnableableSingleton { component: info.public() });
    }
    let state = QueryState::new(world, description);
    access.declare(Use::Query(QueryUse { core: state.core.clone(), kind, type_name }));
    Some(state)
}

#[expect(unsafe_code, reason = "lends the access that it declared")]
// SAFETY: it reaches only what its query matches, and `init_param` declares that query.
unsafe impl<D: QueryData, F: Filter> SystemParam for Query<'_, D, F> {
    type ParamState = QueryState;
    type Item<'w> = Query<'w, D, F>;

    fn init_param(world: &mut World, access: &mut Access) -> Option<QueryState> {
        declare_query(
            world,
            access,
            Description::of::<D, F>(),
            QueryKind::Query,
            type_name::<Self>(),
        )
    }

    #[inline(always)]
    unsafe fn get_param<'w>(
        state: &'w mut QueryState,
        world: WorldRef<'w>,
    ) -> Result<Self::Item<'w>, Error> {
        // SAFETY: `init_param` made the core for `D` and declared it, and the caller of `get_param`
        // keeps conflicting access away.
        let query = unsafe { Query::new(world.shared(), &state.core, Some(&mut state.filters)) };
        Ok(query.with_history(&mut state.history))
    }

    #[inline(always)]
    fn finish_param(state: &mut QueryState, _: &mut World) {
        state.history.end_update();
    }

    fn visit_param_state(state: &mut QueryState, visit: &mut dyn FnMut(StatePart<'_>)) {
        visit(StatePart::Query(state));
    }
}

#[expect(unsafe_code, reason = "lends the access that it declared")]
// SAFETY: it declares a query for every entity that the lookup can reach.
unsafe impl<D: LookupTerm, F: Filter> SystemParam for Lookup<'_, D, F> {
    type ParamState = QueryState;
    type Item<'w> = Lookup<'w, D, F>;

    fn init_param(world: &mut World, access: &mut Access) -> Option<QueryState> {
        let description = Description::of::<D, (F, AnyEntity)>();
        declare_query(world, access, description, QueryKind::Lookup, type_name::<Self>())
    }

    #[inline]
    unsafe fn get_param<'w>(
        state: &'w mut QueryState,
        world: WorldRef<'w>,
    ) -> Result<Self::Item<'w>, Error> {
        // SAFETY: `init_param` made the core for `D` and `F` and declared it, and the caller of
        // `get_param` keeps conflicting access away.
        Ok(unsafe { Lookup::new(world.shared(), &state.core) })
    }

    fn visit_param_state(state: &mut QueryState, visit: &mut dyn FnMut(StatePart<'_>)) {
        visit(StatePart::FixedQuery(state));
    }
}

#[expect(unsafe_code, reason = "lends the access that it declared")]
// SAFETY: it reaches only what its query matches, and `init_param` declares that query.
unsafe impl<D: QueryData, F: Filter> SystemParam for Option<Single<'_, D, F>> {
    type ParamState = QueryState;
    type Item<'w> = Option<Single<'w, D, F>>;

    fn init_param(world: &mut World, access: &mut Access) -> Option<QueryState> {
        let description = Description::of::<D, (F, IncludeSystems)>();
        declare_query(world, access, description, QueryKind::Single, type_name::<Single<D, F>>())
    }

    #[inline]
    unsafe fn get_param<'w>(
        state: &'w mut QueryState,
        world: WorldRef<'w>,
    ) -> Result<Self::Item<'w>, Error> {
        // SAFETY: the state is that of a query for `D`, whose access the caller has checked.
        unsafe { Query::<D, F>::get_param(state, world) }?.into_single()
    }

    fn visit_param_state(state: &mut QueryState, visit: &mut dyn FnMut(StatePart<'_>)) {
        visit(StatePart::FixedQuery(state));
    }
}

#[expect(unsafe_code, reason = "passes the contract on to the `Option`")]
// SAFETY: it reaches only what an `Option` of it does, and lets that declare the query.
unsafe impl<D: QueryData, F: Filter> SystemParam for Single<'_, D, F> {
    /// With the query as text, for the error.
    type ParamState = (QueryState, String);
    type Item<'w> = Single<'w, D, F>;

    fn init_param(world: &mut World, access: &mut Access) -> Option<Self::ParamState> {
        let state = Option::<Self>::init_param(world, access)?;
        let description = state.core.description.to_string();
        Some((state, description))
    }

    #[inline]
    unsafe fn get_param<'w>(
        (state, query): &'w mut Self::ParamState,
        world: WorldRef<'w>,
    ) -> Result<Self::Item<'w>, Error> {
        // SAFETY: the caller has checked this parameter's access, which is that of the `Option`, and
        // the state came from the `Option`'s `init_param`.
        let single = unsafe { Option::<Self>::get_param(state, world) }?;
        single.ok_or_else(|| Error::NoSingleton { query: query.clone() })
    }

    fn visit_param_state((state, _): &mut Self::ParamState, visit: &mut dyn FnMut(StatePart<'_>)) {
        visit(StatePart::FixedQuery(state));
    }
}

#[expect(unsafe_code, reason = "implements the contract of parameters")]
// SAFETY: it reaches nothing in the world, since `WorldRef` holds a copy of the time.
unsafe impl SystemParam for Time {
    type ParamState = ();
    type Item<'w> = Time;

    fn init_param(_: &mut World, _: &mut Access) -> Option<()> {
        Some(())
    }

    #[inline(always)]
    unsafe fn get_param((): &mut (), world: WorldRef<'_>) -> Result<Time, Error> {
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

#[expect(unsafe_code, reason = "implements the contract of parameters")]
// SAFETY: it reaches only its own state.
unsafe impl<T: Default + Captured> SystemParam for Local<'_, T> {
    type ParamState = T;
    type Item<'w> = Local<'w, T>;

    fn init_param(_: &mut World, _: &mut Access) -> Option<T> {
        Some(T::default())
    }

    #[inline(always)]
    unsafe fn get_param<'w>(state: &'w mut T, _: WorldRef<'w>) -> Result<Local<'w, T>, Error> {
        Ok(Local(state))
    }

    fn visit_param_state(state: &mut T, visit: &mut dyn FnMut(StatePart<'_>)) {
        visit(StatePart::Local(state));
    }
}

/// A [`Local`] that snapshots, saves and the hash leave out, and that a restore leaves alone. It is
/// for reusing memory and for saving work: no result may depend on what it holds.
#[derive(Debug)]
pub struct Cache<'w, T>(&'w mut T);

#[expect(unsafe_code, reason = "implements the contract of parameters")]
// SAFETY: it reaches only its own state.
unsafe impl<T: Default + Send + 'static> SystemParam for Cache<'_, T> {
    type ParamState = T;
    type Item<'w> = Cache<'w, T>;

    fn init_param(_: &mut World, _: &mut Access) -> Option<T> {
        Some(T::default())
    }

    #[inline(always)]
    unsafe fn get_param<'w>(state: &'w mut T, _: WorldRef<'w>) -> Result<Cache<'w, T>, Error> {
        Ok(Cache(state))
    }
}

/// The system's hidden entity, for components of its own. It is destroyed with the system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SystemEntity(pub Entity);

#[expect(unsafe_code, reason = "implements the contract of parameters")]
// SAFETY: it reaches only its own state, which is a handle.
unsafe impl SystemParam for SystemEntity {
    type ParamState = Entity;
    type Item<'w> = SystemEntity;

    fn init_param(world: &mut World, access: &mut Access) -> Option<Entity> {
        access.refuse_in_simulation("SystemEntity")?;
        let Some(system) = access.system else {
            return access
                .refuse("`SystemEntity` needs a system that stays; add it with `add_system`");
        };
        world.system_entity(system).map_or_else(|error| access.refuse(error), Some)
    }

    unsafe fn get_param(entity: &mut Entity, _: WorldRef<'_>) -> Result<SystemEntity, Error> {
        Ok(Self(*entity))
    }

    fn visit_param_state(entity: &mut Entity, visit: &mut dyn FnMut(StatePart<'_>)) {
        visit(StatePart::Entity(entity));
    }
}

/// The struct of another system. It is an error if the world has no such system.
#[derive(Debug)]
pub struct Peer<'w, S>(RefMut<'w, S>);

#[expect(unsafe_code, reason = "borrows the world")]
// SAFETY: it declares the other system, which a `RefCell` guards.
unsafe impl<S: System> SystemParam for Peer<'_, S> {
    type ParamState = ();
    type Item<'w> = Peer<'w, S>;

    fn init_param(_: &mut World, access: &mut Access) -> Option<()> {
        access.refuse_in_simulation("Peer")?;
        access.value::<Peer<'static, S>, S>(true);
        Some(())
    }

    unsafe fn get_param<'w>((): &'w mut (), world: WorldRef<'w>) -> Result<Peer<'w, S>, Error> {
        // SAFETY: `init_param` declared a value.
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
        #[expect(unsafe_code, reason = "borrows the world")]
        // SAFETY: it declares the resource, which a `RefCell` guards.
        unsafe impl<T: 'static> SystemParam for $name<'_, T> {
            type ParamState = ();
            type Item<'w> = $name<'w, T>;

            fn init_param(_: &mut World, access: &mut Access) -> Option<()> {
                access.value::<Res<'static, T>, T>($writes);
                Some(())
            }

            unsafe fn get_param<'w>(
                (): &'w mut (),
                world: WorldRef<'w>,
            ) -> Result<Self::Item<'w>, Error> {
                // SAFETY: `init_param` declared a value. A reference from `World::resource` needs
                // the parameter `&mut World`, which the conflict check keeps apart from this one.
                unsafe { world.shared().$method() }
            }
        }

        #[expect(unsafe_code, reason = "borrows the world")]
        // SAFETY: it declares the resource, which a `RefCell` guards.
        unsafe impl<T: 'static> SystemParam for Option<$name<'_, T>> {
            type ParamState = ();
            type Item<'w> = Option<$name<'w, T>>;

            fn init_param(world: &mut World, access: &mut Access) -> Option<()> {
                $name::<T>::init_param(world, access)
            }

            unsafe fn get_param<'w>(
                state: &'w mut (),
                world: WorldRef<'w>,
            ) -> Result<Self::Item<'w>, Error> {
                // SAFETY: `init_param` declared a value, as the parameter inside the `Option` does.
                unsafe {
                    let exists = world.shared().has_resource::<T>();
                    exists.then(|| $name::<T>::get_param(state, world)).transpose()
                }
            }
        }
    };
}

resource_param!(Res, borrow_resource, false);
resource_param!(ResMut, borrow_resource_mut, true);
