//! The contract of a system's parameters, and the simplest ones: the whole world, and tuples.
//!
//! A system's parameters divide one exclusively borrowed world among themselves. That is sound
//! because each parameter declares what it reaches in an [`Access`] when the system is added, and a
//! system whose declarations conflict is refused.

use std::marker::PhantomData;
use std::ptr::NonNull;

use super::access::Access;
use super::state::StatePart;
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
/// | [`EventWriter<E>`](crate::EventWriter), [`EventReader<E>`](crate::EventReader) | Events |
/// | [`OnAdd<T>`](crate::OnAdd), [`OnSet<T>`](crate::OnSet), [`OnRemove<T>`](crate::OnRemove), [`OnDestroy<T>`](crate::OnDestroy) | The entities that gained or lost a component |
/// | [`On<E>`](crate::On) | Events that are aimed at entities |
/// | [`Time`](crate::Time) | The time of this update |
/// | [`StepFraction`](crate::StepFraction) | How far that is between two fixed steps |
/// | [`Local<T>`](crate::Local) | State of the system's own |
/// | [`Cache<T>`](crate::Cache) | The same, left out of snapshots |
/// | [`Res<T>`](crate::Res), [`ResMut<T>`](crate::ResMut), or an `Option` of one | A resource |
/// | [`Jobs`](crate::Jobs) | Jobs over indices, and scratch memory |
/// | [`SystemEntity`](crate::SystemEntity) | The system's hidden entity |
/// | [`Peer<S>`](crate::Peer) | The state of another system |
/// | [`Sim<P>`](crate::Sim) | In a local world, the parameter `P` from the simulation |
/// | [`ParamSet`](crate::ParamSet) | Parameters that conflict, one at a time |
/// | `&mut World` | Everything. It goes only with `Time`, `Local`, `Cache` and `SystemEntity` |
/// | A tuple of parameters, or a struct of them with this derive | Each of them |
/// | A [`CustomParam`](crate::CustomParam) | Whatever its code makes of other parameters |
///
/// ```
/// # use dotwork_ecs::*;
/// # #[derive(Component)] struct Enemy;
/// #[derive(SystemParam)]
/// struct Waves<'w> {
///     enemies: Query<'w, (), With<Enemy>>,
///     number: Local<'w, usize>,
///     commands: Commands<'w>,
/// }
///
/// impl Waves<'_> {
///     fn send_next(&mut self) {
///         *self.number += 1;
///         (0..*self.number).for_each(|_| _ = self.commands.spawn(Enemy));
///     }
/// }
///
/// fn attack(mut waves: Waves) {
///     if waves.enemies.count() < 2 {
///         waves.send_next();
///     }
/// }
///
/// let mut world = World::new();
/// world.add_system(attack)?;
/// (0..5).for_each(|_| world.update(0.1));
/// assert_eq!(world.entity_count(), 1 + 2);
/// # Ok::<(), Error>(())
/// ```
///
/// # Safety
/// Only this crate and its derive implement it, because `init_param` must declare all that the item
/// reaches. Use the derive or [`CustomParam`](crate::CustomParam), which are safe.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a parameter of a system",
    note = "use `Query`, `Lookup`, `Single`, `Commands`, `Time`, `Local`, `Res`, `Jobs` or `&mut World`",
    note = "a component is reached through `Query<&T>` or `Single<&T>`, and a resource through \
            `Res<T>` or `ResMut<T>`; only the world is taken by reference",
    note = "a struct of parameters needs `#[derive(SystemParam)]`, and a value of the system's own \
            goes in a `Local`",
    note = "the value in a `Local` must be `Default`, and a snapshot cannot hold it unless you \
            derive `Describe` and `Clone` for it; or leave it out of snapshots, with `Cache` in \
            place of `Local`"
)]
#[expect(unsafe_code, reason = "an implementation must declare all its access")]
pub unsafe trait SystemParam {
    /// What is kept between updates.
    #[doc(hidden)]
    type ParamState: Send + 'static;
    /// The parameter, for one update.
    type Item<'w>;

    /// Declares the parameter's access and makes its state. Before it returns `None`, it gives the
    /// reason to `access`.
    #[doc(hidden)]
    fn init_param(world: &mut World, access: &mut Access) -> Option<Self::ParamState>;

    /// Makes the parameter for one update.
    ///
    /// # Safety
    /// `state` came from `init_param` and belongs to this world. For `'w`, nothing else may use the
    /// world in a way that conflicts with the access which `init_param` declared.
    #[doc(hidden)]
    unsafe fn get_param<'w>(
        state: &'w mut Self::ParamState,
        world: WorldRef<'w>,
    ) -> Result<Self::Item<'w>, Error>;

    /// Is called after each update, even one that failed or panicked.
    #[doc(hidden)]
    #[inline]
    fn finish_param(_state: &mut Self::ParamState, _world: &mut World) {}

    /// Shows the values and queries in the state, always in the same order.
    #[doc(hidden)]
    fn visit_param_state(_state: &mut Self::ParamState, _visit: &mut dyn FnMut(StatePart<'_>)) {}
}

/// A borrowed world that a system's parameters divide among themselves.
#[derive(Clone, Copy, Debug)]
pub struct WorldRef<'w> {
    world: NonNull<World>,
    /// A copy, so that `Time` can go with `&mut World`.
    pub(super) time: Time,
    id: WorldId,
    borrow: PhantomData<&'w World>,
}

impl<'w> WorldRef<'w> {
    #[inline(always)]
    pub(super) fn new(world: &'w mut World) -> Self {
        Self { time: world.time(), id: world.id, world: world.into(), borrow: PhantomData }
    }

    /// A world from which no parameter may take `&mut World`.
    #[inline]
    pub(super) fn shared_only(world: &'w World) -> Self {
        Self { time: world.time(), id: world.id, world: world.into(), borrow: PhantomData }
    }

    /// Panics if another world has taken the place of the one that the parameters were made for.
    ///
    /// # Safety
    /// No `&mut World` parameter may be alive.
    #[track_caller]
    #[expect(unsafe_code, reason = "reads the world through its pointer")]
    pub(super) unsafe fn check_same(self) {
        // SAFETY: the world is borrowed for `'w`, and the caller rules out a `&mut` to it.
        let id = unsafe { self.world.as_ref() }.id;
        assert!(id == self.id, "a system must not replace the world that runs it");
    }

    /// # Safety
    /// The calling parameter must have declared a query, a value or a shared borrow of the world.
    #[inline(always)]
    #[expect(unsafe_code, reason = "borrows the world through its pointer")]
    pub(super) unsafe fn shared(self) -> &'w World {
        // SAFETY: the world is borrowed for `'w`. Each of the declarations that the caller may have
        // made conflicts with `&mut World`, so the conflict check has ruled that parameter out.
        unsafe { self.world.as_ref() }
    }
}

#[expect(unsafe_code, reason = "lends the whole world")]
// SAFETY: it declares the whole world, which conflicts with every other use of it.
unsafe impl SystemParam for &mut World {
    type ParamState = ();
    type Item<'w> = &'w mut World;

    fn init_param(_: &mut World, access: &mut Access) -> Option<()> {
        access.refuse_in_simulation("&mut World")?;
        access.whole_world();
        Some(())
    }

    #[inline]
    unsafe fn get_param<'w>(
        (): &'w mut (),
        mut world: WorldRef<'w>,
    ) -> Result<&'w mut World, Error> {
        // SAFETY: the caller of `get_param` keeps every other use of the world away. The pointer
        // came from `&mut World`, since only `Sim` uses `shared_only` and `init_param` refuses that.
        let world = unsafe { world.world.as_mut() };
        // Another member of a `ParamSet` may have written what a refresh reads.
        world.resources.borrow_period.end_period();
        Ok(world)
    }
}

macro_rules! tuple_param {
    ($($name:ident $index:tt)*) => {
        #[expect(unsafe_code, reason = "passes the contract on to the members")]
        // SAFETY: a tuple reaches only what its members do, and each member declares that.
        unsafe impl<$($name: SystemParam),*> SystemParam for ($($name,)*) {
            type ParamState = ($($name::ParamState,)*);
            type Item<'w> = ($($name::Item<'w>,)*);

            fn init_param(_world: &mut World, access: &mut Access) -> Option<Self::ParamState> {
                // Every member has its turn before any failure counts, so that all are reported.
                access.begin_parts();
                let _states = ($($name::init_param(_world, access.item($index)),)*);
                access.end_parts();
                Some(($(_states.$index?,)*))
            }

            #[inline(always)]
            unsafe fn get_param<'w>(_state: &'w mut Self::ParamState, _world: WorldRef<'w>) -> Result<Self::Item<'w>, Error> {
                Ok(($(
                    // SAFETY: the caller has checked the tuple's access, which includes that of
                    // each member, and this state came from the member's `init_param`.
                    unsafe { $name::get_param(&mut _state.$index, _world) }?,
                )*))
            }

            #[inline(always)]
            fn finish_param(_state: &mut Self::ParamState, _world: &mut World) {
                $($name::finish_param(&mut _state.$index, _world);)*
            }

            fn visit_param_state(_state: &mut Self::ParamState, _visit: &mut dyn FnMut(StatePart<'_>)) {
                $($name::visit_param_state(&mut _state.$index, _visit);)*
            }
        }
    };
}

for_tuples!(tuple_param);
