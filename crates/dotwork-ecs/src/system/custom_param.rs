//! Parameters that another crate or a game makes out of other parameters, with code of its own.

use super::access::Access;
use super::param::{SystemParam, WorldRef};
use super::state::StatePart;
use crate::error::{Error, Failure, Result};
use crate::world::World;

/// A [`SystemParam`] that your own code makes from other parameters, just before each update.
///
/// Use it for a parameter that computes something, checks something or is an enum. A plain struct
/// of parameters only needs `#[derive(SystemParam)]`. Either way the parts count as the system's
/// own: they are checked for conflicts, and snapshots and saves hold their state.
///
/// ```
/// # use dotwork_ecs::*;
/// /// Whether another `SECONDS` have passed since it was last true.
/// struct Every<const SECONDS: u32>(bool);
///
/// impl<const SECONDS: u32> CustomParam for Every<SECONDS> {
///     type Parts = (Time, Local<'static, f32>);
///     type Item<'w> = Self;
///
///     fn from_parts<'w>((time, mut waited): PartsOf<'w, Self>) -> Result<Self::Item<'w>> {
///         *waited += time.delta();
///         let is_due = *waited >= SECONDS as f32;
///         *waited %= SECONDS as f32;
///         Ok(Self(is_due))
///     }
/// }
///
/// fn lay(every: Every<2>, mut commands: Commands) {
///     if every.0 {
///         commands.spawn(());
///     }
/// }
///
/// let mut world = World::new();
/// world.add_system(lay)?;
/// (0..20).for_each(|_| world.update(0.25));
/// assert_eq!(world.entity_count(), 2);
/// # Ok::<(), Error>(())
/// ```
pub trait CustomParam {
    /// A parameter, or a tuple of them. Write `'static` for each lifetime.
    type Parts: SystemParam;

    /// This type, with `'w` for each lifetime by which it borrows from its parts.
    type Item<'w>;

    /// Makes the parameter for one update.
    ///
    /// # Errors
    /// An error is treated like a missing resource: it is reported, the system's code is not called,
    /// and its change filters miss nothing.
    fn from_parts<'w>(parts: PartsOf<'w, Self>) -> Result<Self::Item<'w>>;
}

/// The [parts](CustomParam::Parts) of the parameter `P`, for one update.
pub type PartsOf<'w, P> = <<P as CustomParam>::Parts as SystemParam>::Item<'w>;

#[diagnostic::do_not_recommend]
#[expect(unsafe_code, reason = "passes the contract on to the parts")]
// SAFETY: safe code makes the item from the parts, so it reaches only what they declare.
unsafe impl<P: CustomParam> SystemParam for P {
    type ParamState = <P::Parts as SystemParam>::ParamState;
    type Item<'w> = <P as CustomParam>::Item<'w>;

    fn init_param(world: &mut World, access: &mut Access) -> Option<Self::ParamState> {
        access.begin_parts();
        let state = P::Parts::init_param(world, access.parts_of(std::any::type_name::<P>()));
        access.end_parts();
        state
    }

    #[inline]
    unsafe fn get_param<'w>(
        state: &'w mut Self::ParamState,
        world: WorldRef<'w>,
    ) -> Result<<P as CustomParam>::Item<'w>, Error> {
        // SAFETY: the caller has checked this parameter's access, which is that of its parts, and the
        // state came from their `init_param`.
        let parts = unsafe { P::Parts::get_param(state, world) }?;
        P::from_parts(parts).map_err(into_error)
    }

    #[inline]
    fn finish_param(state: &mut Self::ParamState, world: &mut World) {
        P::Parts::finish_param(state, world);
    }

    fn visit_param_state(state: &mut Self::ParamState, visit: &mut dyn FnMut(StatePart<'_>)) {
        P::Parts::visit_param_state(state, visit);
    }
}

#[cold]
fn into_error(failure: Failure) -> Error {
    let own = failure.error().downcast_ref::<Error>().cloned();
    own.unwrap_or_else(|| Error::Refused { reason: failure.to_string() })
}
