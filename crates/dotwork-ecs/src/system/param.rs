//! The contract of a system's parameters, and the parameters that are made of others.

#![expect(unsafe_code, reason = "lends parts of one world to several parameters")]

use std::marker::PhantomData;
use std::ptr::NonNull;

use super::access::Access;
use super::state::Piece;
use crate::error::Error;
use crate::util::for_tuples;
use crate::world::{Time, World, WorldId};

/// What a system can take as a parameter.
///
/// | Parameter | Gives |
/// |---|---|
/// | [`Query<D, F>`](crate::Query) | Entities to iterate over, or to schedule a job over |
/// | [`Lookup<&T>`](crate::Lookup), `Lookup<&mut T>` | One component of any entity |
/// | [`Single<D, F>`](crate::Single), or an `Option` of it | A singleton |
/// | [`Commands`](crate::Commands) | Deferred changes |
/// | [`Time`](crate::Time) | The time of this update |
/// | [`Local<T>`](crate::Local) | State of the system's own |
/// | [`Cache<T>`](crate::Cache) | The same, left out of snapshots |
/// | [`Res<T>`](crate::Res), [`ResMut<T>`](crate::ResMut), or an `Option` of one | A resource |
/// | [`Jobs`](crate::Jobs) | Jobs over indices, and scratch memory |
/// | [`SystemEntity`](crate::SystemEntity) | The system's hidden entity |
/// | [`Peer<S>`](crate::Peer) | The state of another system |
/// | [`ParamSet`] | Parameters that conflict, one at a time |
/// | `&mut World` | Everything. It goes only with `Time`, `Local`, `Cache` and `SystemEntity` |
/// | A tuple of parameters | Each of them |
///
/// # Safety
/// Only this crate implements it: `init` must declare all that the item reaches.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a parameter of a system",
    note = "use `Query`, `Lookup`, `Single`, `Commands`, `Time`, `Local`, `Res`, `Jobs` or `&mut World`",
    note = "a component is reached through `Query<&T>` or `Single<&T>`, and a resource through \
            `Res<T>` or `ResMut<T>`; only the world is taken by reference"
)]
pub unsafe trait SystemParam {
    /// What is kept between updates.
    #[doc(hidden)]
    type State: Send + 'static;
    /// The parameter, for one update.
    type Item<'w>;

    #[doc(hidden)]
    fn init(world: &mut World, access: &mut Access) -> Result<Self::State, Error>;

    /// # Safety
    /// `state` came from `init`, and the system's access was checked.
    #[doc(hidden)]
    unsafe fn get<'w>(
        state: &'w mut Self::State,
        world: WorldRef<'w>,
    ) -> Result<Self::Item<'w>, Error>;

    /// Called after each update.
    #[doc(hidden)]
    #[inline]
    fn finish(_state: &mut Self::State, _world: &mut World) {}

    /// Shows what a snapshot holds of the state.
    #[doc(hidden)]
    fn pieces(_state: &mut Self::State, _visit: &mut dyn FnMut(Piece<'_>)) {}
}

/// An exclusively borrowed world that a system's parameters divide among them.
#[derive(Clone, Copy)]
pub struct WorldRef<'w> {
    world: NonNull<World>,
    /// A copy, so that reading it borrows nothing.
    pub(super) time: Time,
    id: WorldId,
    borrow: PhantomData<&'w World>,
}

impl<'w> WorldRef<'w> {
    #[inline(always)]
    pub(super) fn new(world: &'w mut World) -> Self {
        Self { time: world.time(), id: world.id, world: world.into(), borrow: PhantomData }
    }

    /// Refuses a world that has taken the place of the one that the parameters were made for.
    ///
    /// # Safety
    /// No parameter has the whole world just now.
    #[track_caller]
    unsafe fn check_same(self) {
        // SAFETY: the caller's promise.
        let id = unsafe { self.world.as_ref() }.id;
        assert!(id == self.id, "a system must not replace the world that runs it");
    }

    /// # Safety
    /// The parameter declared some access, so no other one has the whole world.
    #[inline(always)]
    pub(crate) unsafe fn shared(self) -> &'w World {
        // SAFETY: the caller's promise.
        unsafe { self.world.as_ref() }
    }
}

// SAFETY: it declares the whole world, which rules out every other use of it.
unsafe impl SystemParam for &mut World {
    type State = ();
    type Item<'w> = &'w mut World;

    fn init(_: &mut World, access: &mut Access) -> Result<(), Error> {
        access.whole_world();
        Ok(())
    }

    #[inline]
    unsafe fn get<'w>((): &'w mut (), mut world: WorldRef<'w>) -> Result<&'w mut World, Error> {
        // SAFETY: as above.
        Ok(unsafe { world.world.as_mut() })
    }
}

/// Holds a tuple of parameters that conflict, and lends one at a time: `p0()`, `p1()` and so on.
///
/// ```
/// # use dotwork_ecs::*;
/// # #[derive(Component)] struct Height(f32);
/// fn level(mut heights: ParamSet<(Query<&Height>, Query<&mut Height>)>) -> Result {
///     let top = heights.p0()?.iter().map(|height| height.0).fold(0.0, f32::max);
///     heights.p1()?.for_each(|height| height.0 = top);
///     Ok(())
/// }
/// World::new().run(level)?;
/// # Ok::<(), Failure>(())
/// ```
pub struct ParamSet<'w, T: SystemParam> {
    state: &'w mut T::State,
    world: WorldRef<'w>,
    /// Invariant, because `T` says what the state gives access to.
    members: PhantomData<fn(T) -> T>,
}

impl<T: SystemParam> std::fmt::Debug for ParamSet<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ParamSet").finish_non_exhaustive()
    }
}

macro_rules! param_set {
    ($($name:ident $index:tt $method:ident)+) => {
        // SAFETY: its members declare what they reach, and only one is lent at a time.
        unsafe impl<$($name: SystemParam),+> SystemParam for ParamSet<'_, ($($name,)+)> {
            type State = ($($name::State,)+);
            type Item<'w> = ParamSet<'w, ($($name,)+)>;

            fn init(world: &mut World, access: &mut Access) -> Result<Self::State, Error> {
                if access.is_in_set() {
                    let reason = "is inside another; put its members into the outer one".into();
                    return Err(Error::System { name: "ParamSet".into(), reason });
                }
                // Even a set of locals looks at the world, each time that it lends one.
                access.begin_member(true);
                access.share_world();
                let state = ($({
                    access.begin_member(false);
                    $name::init(world, access)?
                },)+);
                access.end_set();
                Ok(state)
            }

            unsafe fn get<'w>(state: &'w mut Self::State, world: WorldRef<'w>) -> Result<Self::Item<'w>, Error> {
                Ok(ParamSet { state, world, members: PhantomData })
            }

            fn finish(state: &mut Self::State, world: &mut World) {
                <($($name,)+)>::finish(state, world);
            }

            fn pieces(state: &mut Self::State, visit: &mut dyn FnMut(Piece<'_>)) {
                <($($name,)+)>::pieces(state, visit);
            }
        }

        impl<$($name: SystemParam),+> ParamSet<'_, ($($name,)+)> {$(
            /// Lends the member with this number.
            ///
            /// # Errors
            /// If it is a singleton, resource or peer that cannot be had.
            #[track_caller]
            pub fn $method(&mut self) -> Result<$name::Item<'_>, Error> {
                // SAFETY: the set's access was checked, and it is borrowed while the member is lent.
                // It declared a use of the world, so no parameter outside it has the whole.
                unsafe {
                    self.world.check_same();
                    $name::get(&mut self.state.$index, self.world)
                }
            }
        )+}
    };
}

param_set!(A 0 p0 B 1 p1);
param_set!(A 0 p0 B 1 p1 C 2 p2);
param_set!(A 0 p0 B 1 p1 C 2 p2 D 3 p3);
param_set!(A 0 p0 B 1 p1 C 2 p2 D 3 p3 E 4 p4);
param_set!(A 0 p0 B 1 p1 C 2 p2 D 3 p3 E 4 p4 F 5 p5);

macro_rules! tuple_param {
    ($($name:ident $index:tt)*) => {
        #[allow(unused_unsafe, reason = "the empty tuple")]
        // SAFETY: its members declare what they reach.
        unsafe impl<$($name: SystemParam),*> SystemParam for ($($name,)*) {
            type State = ($($name::State,)*);
            type Item<'w> = ($($name::Item<'w>,)*);

            fn init(_world: &mut World, _access: &mut Access) -> Result<Self::State, Error> {
                Ok(($($name::init(_world, _access)?,)*))
            }

            #[inline(always)]
            unsafe fn get<'w>(_state: &'w mut Self::State, _world: WorldRef<'w>) -> Result<Self::Item<'w>, Error> {
                // SAFETY: the caller's promise.
                unsafe { Ok(($($name::get(&mut _state.$index, _world)?,)*)) }
            }

            #[inline(always)]
            fn finish(_state: &mut Self::State, _world: &mut World) {
                $($name::finish(&mut _state.$index, _world);)*
            }

            fn pieces(_state: &mut Self::State, _visit: &mut dyn FnMut(Piece<'_>)) {
                $($name::pieces(&mut _state.$index, _visit);)*
            }
        }
    };
}

for_tuples!(tuple_param);
