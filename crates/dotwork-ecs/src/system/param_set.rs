//! Parameters that conflict, and so are lent one at a time.

use std::fmt;
use std::marker::PhantomData;

use super::access::Access;
use super::param::{SystemParam, WorldRef};
use super::state::StatePart;
use crate::error::Error;
use crate::world::World;

/// Holds a tuple of two to six parameters that conflict, and lends one at a time: `p0()`, `p1()`
/// and so on.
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
    state: &'w mut T::ParamState,
    world: WorldRef<'w>,
    /// Invariant, because `T` says what the state gives access to.
    members: PhantomData<fn(T) -> T>,
}

impl<T: SystemParam> fmt::Debug for ParamSet<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ParamSet").finish_non_exhaustive()
    }
}

macro_rules! param_set {
    ($($name:ident $index:tt $method:ident)+) => {
        #[expect(unsafe_code, reason = "excuses conflicts among the members")]
        // SAFETY: each member declares what it reaches. A member borrows the set exclusively, so no
        // two are alive at once.
        unsafe impl<$($name: SystemParam),+> SystemParam for ParamSet<'_, ($($name,)+)> {
            type ParamState = ($($name::ParamState,)+);
            type Item<'w> = ParamSet<'w, ($($name,)+)>;

            fn init_param(world: &mut World, access: &mut Access) -> Option<Self::ParamState> {
                access.begin_set();
                let states = ($($name::init_param(world, access.member($index)),)+);
                access.end_parts();
                Some(($(states.$index?,)+))
            }

            unsafe fn get_param<'w>(state: &'w mut Self::ParamState, world: WorldRef<'w>) -> Result<Self::Item<'w>, Error> {
                Ok(ParamSet { state, world, members: PhantomData })
            }

            fn finish_param(state: &mut Self::ParamState, world: &mut World) {
                <($($name,)+)>::finish_param(state, world);
            }

            fn visit_param_state(state: &mut Self::ParamState, visit: &mut dyn FnMut(StatePart<'_>)) {
                <($($name,)+)>::visit_param_state(state, visit);
            }
        }

        impl<$($name: SystemParam),+> ParamSet<'_, ($($name,)+)> {$(
            /// Lends the member with this number.
            ///
            /// # Errors
            /// If the member cannot be made, such as a singleton or a resource that is missing.
            #[track_caller]
            #[expect(unsafe_code, reason = "makes a member")]
            pub fn $method(&mut self) -> Result<$name::Item<'_>, Error> {
                // SAFETY: `begin_set` declared a shared borrow, so no parameter outside the set is
                // `&mut World`, and `&mut self` shows that no member is alive.
                unsafe { self.world.check_same() };
                // SAFETY: the conflict check has compared this member with everything outside the
                // set, no other member is alive, and the world is still the one of the state.
                unsafe { $name::get_param(&mut self.state.$index, self.world) }
            }
        )+}
    };
}

param_set!(A 0 p0 B 1 p1);
param_set!(A 0 p0 B 1 p1 C 2 p2);
param_set!(A 0 p0 B 1 p1 C 2 p2 D 3 p3);
param_set!(A 0 p0 B 1 p1 C 2 p2 D 3 p3 E 4 p4);
param_set!(A 0 p0 B 1 p1 C 2 p2 D 3 p3 E 4 p4 F 5 p5);
