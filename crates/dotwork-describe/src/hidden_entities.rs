//! Finding out, while compiling, whether a type with no description holds an [`Entity`].
//!
//! The compiler works out `Send` and `Sync` from a type's fields, at any depth and through aliases,
//! boxes, collections and locks. `Entity` has both on a condition that is always true: that
//! `<Gate as Select>::Out`, which is `()`, has them.
//!
//! Inside an `impl<P>` with the bound `Gate: Select<Out = P>`, the compiler takes that type to be
//! `P`, of which it knows nothing. There alone, it cannot prove that `Entity` is `Send` or `Sync`,
//! nor any type that holds one. So a type holds an entity if it has the two traits outside such an
//! `impl` and lacks them inside. No other code can tell the difference.

use std::any::type_name;
use std::marker::PhantomData;

use crate::entity::Entity;

/// The one type that implements [`Select`].
pub struct Gate;

/// Names a type that a `where` clause can replace.
pub trait Select {
    /// Always `()`.
    type Out;
}

impl Select for Gate {
    type Out = ();
}

// SAFETY: an `Entity` is two integers, so any thread may own one.
#[expect(unsafe_code, reason = "spells out a trait that `Entity` would have anyway")]
unsafe impl Send for Entity where <Gate as Select>::Out: Send {}
// SAFETY: an `Entity` is two integers with no interior mutability, so threads may share one.
#[expect(unsafe_code, reason = "spells out a trait that `Entity` would have anyway")]
unsafe impl Sync for Entity where <Gate as Select>::Out: Sync {}

/// `Threads::<T>::CROSSES` says whether `T` is known to be `Send` and `Sync` where it is written.
pub struct Threads<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized + Send + Sync> Threads<T> {
    /// Found in place of the one in [`StaysOnThread`] when the bounds hold.
    pub const CROSSES: bool = true;
}

/// The answer for all other types.
pub trait StaysOnThread {
    /// The type is not known to be both `Send` and `Sync`.
    const CROSSES: bool = false;
}

impl<T: ?Sized> StaysOnThread for Threads<T> {}

/// A constant that says whether a type, which names no generic parameter, holds an [`Entity`].
#[doc(hidden)]
#[macro_export]
macro_rules! holds_entity {
    ($type:ty) => {{
        #[allow(unused_imports, reason = "only some types need the fallback")]
        use $crate::derive_support::StaysOnThread as _;
        struct __Inside<__P>(__P);
        impl<__P> __Inside<__P>
        where
            $crate::derive_support::Gate: $crate::derive_support::Select<Out = __P>,
        {
            const CROSSES: ::core::primitive::bool =
                $crate::derive_support::Threads::<$type>::CROSSES;
        }
        $crate::derive_support::Threads::<$type>::CROSSES && !__Inside::<()>::CROSSES
    }};
}

/// Whether `T` is written with `Entity` in it, other than in a signature. This is all that can be
/// learnt of a generic parameter that need not be described.
pub fn names_entity<T: ?Sized>() -> bool {
    let name = type_name::<T>();
    name.contains(type_name::<Entity>()) && !name.contains("fn(") && !name.contains("dyn ")
}
