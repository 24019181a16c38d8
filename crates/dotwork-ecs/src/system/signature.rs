//! Finding a system's parameters before checking them, and lists of systems.

use super::body::System;
use super::config::{Group, IntoSystem, SystemConfig};
use crate::util::for_tuples;

/// What looks like a system, whether or not its parameters are right.
///
/// A bound on this, before one on [`IntoSystem`], lets the compiler settle which kind of system it
/// has. It then names the parameter that is wrong, and not just the function.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    note = "a system is a function with up to 12 parameters, named without calling it; a struct \
            that implements `System`; or a unit struct with `#[derive(Group)]`"
)]
pub trait Signature<Marker> {}

impl Signature<()> for SystemConfig {}
impl<G: Group> Signature<(G,)> for G {}
impl<S: System> Signature<[S; 1]> for S {}

macro_rules! function {
    ($($name:ident $index:tt)*) => {
        impl<Function: FnMut($($name),*) -> Out, Out, $($name),*> Signature<fn(fn($($name),*) -> Out)> for Function {}
    };
}

for_tuples!(function);

/// A tuple of up to 16 systems or groups, each with any options. Only this crate implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tuple of systems",
    note = "write up to 16 of them as `(a, b)`, and one alone as `(a,)`"
)]
pub trait SystemList<Marker>: Signature<Marker> {
    #[doc(hidden)]
    fn into_configs(self) -> Vec<SystemConfig>;
}

macro_rules! lists {
    () => {};
    ($first:ident $first_marker:ident $($rest:ident)*) => {
        lists!(@one $first $first_marker $($rest)*);
        lists!($($rest)*);
    };
    (@one $($name:ident $marker:ident)+) => {
        impl<$($name: Signature<$marker>, $marker),+> Signature<[($($marker,)+); 0]> for ($($name,)+) {}

        impl<$($name: IntoSystem<$marker>, $marker),+> SystemList<[($($marker,)+); 0]> for ($($name,)+) {
            #[expect(non_snake_case, reason = "each member is named after its type")]
            fn into_configs(self) -> Vec<SystemConfig> {
                let ($($name,)+) = self;
                vec![$($name.into_config()),+]
            }
        }
    };
}

lists!(A MA B MB C MC D MD E ME F MF G MG H MH I MI J MJ K MK L ML M MM N MN O MO P MP);
