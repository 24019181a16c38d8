//! Functions as systems.

use super::access::Access;
use super::conflicts;
use super::param::SystemParam;
use super::signature::Signature;
use crate::error::{Error, Failure, Result};
use crate::util::for_tuples;
use crate::util::short_name;
use crate::world::World;

/// What a system returns: nothing, or a `Result` of nothing. Only this crate implements it.
#[diagnostic::on_unimplemented(
    message = "a system cannot return `{Self}`",
    note = "return `()` or `Result`"
)]
pub trait Outcome {
    #[doc(hidden)]
    fn into_system_result(self) -> Result;
}

impl Outcome for () {
    #[inline(always)]
    fn into_system_result(self) -> Result {
        Ok(())
    }
}

impl<E: Into<Failure>> Outcome for Result<(), E> {
    #[inline(always)]
    fn into_system_result(self) -> Result {
        self.map_err(Into::into)
    }
}

/// A function or closure with up to 12 parameters, each a [`SystemParam`]. Only this crate
/// implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    note = "each parameter must be a `SystemParam`, such as `Query<&mut T>`, `Commands` or `Time`, \
            and the function must return `()` or `Result`"
)]
pub trait SystemFunction<Marker>: Signature<fn(Marker)> {
    #[doc(hidden)]
    type FunctionParams: SystemParam;

    #[doc(hidden)]
    fn call_with_params(
        &mut self,
        params: <Self::FunctionParams as SystemParam>::Item<'_>,
    ) -> Result;

    /// Checks its parameters as [`World::run`] would, with no world of yours and without calling it.
    ///
    /// # Errors
    /// One that lists every conflict and other mistake among them.
    fn check_params() -> Result<(), Error> {
        let mut access = Access::new(None, false);
        Self::FunctionParams::init_param(&mut World::new(), &mut access);
        conflicts::check(short_name::<Self>(), &access).map(drop)
    }
}

/// A function that changes nothing that it captures, as no snapshot could hold that.
#[diagnostic::on_unimplemented(
    message = "a system cannot change what it captures",
    note = "a closure that is added as a system must be `Fn`; keep its state in a `Local`"
)]
pub trait SharedFunction<Marker> {}

macro_rules! function {
    ($($name:ident $index:tt)*) => {
        #[diagnostic::do_not_recommend]
        impl<Function: Fn($($name),*) -> Out, Out, $($name),*> SharedFunction<fn($($name),*) -> Out> for Function {}

        // The first bound lets the compiler infer the parameters. The second is the one called.
        impl<Function, Out: Outcome, $($name: SystemParam),*> SystemFunction<fn($($name),*) -> Out> for Function
        where
            Function: Signature<fn(fn($($name),*) -> Out)>,
            for<'a> &'a mut Function: FnMut($($name),*) -> Out + FnMut($($name::Item<'_>),*) -> Out,
        {
            type FunctionParams = ($($name,)*);

            #[inline(always)]
            fn call_with_params(&mut self, _params: ($($name::Item<'_>,)*)) -> Result {
                /// Calls the function through the bound that fits the types of its arguments.
                #[inline(always)]
                fn apply<Out, $($name),*>(mut function: impl FnMut($($name),*) -> Out, _params: ($($name,)*)) -> Out {
                    function($(_params.$index),*)
                }
                apply(self, _params).into_system_result()
            }
        }
    };
}

for_tuples!(function);
