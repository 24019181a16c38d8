//! Containers that jobs share.
//!
//! Each is the sole owner of a [`store`], which holds the data and its fence. A job takes a view
//! ([`whole`], [`each`], [`append`], [`reduce`]) that borrows the owner while the job is scheduled,
//! and then keeps the store alive.

mod append;
mod describe;
mod each;
mod kinds;
mod multi_map;
mod ordered_map;
mod reduce;
mod scratch;
mod store;
mod whole;

use std::fmt;

pub use append::{AppendView, Appender};
pub use each::{EachMutView, EachView};
pub use kinds::{JobArray, JobCell, JobList, JobMap, JobMultiMap, JobQueue};
pub use multi_map::MultiMap;
pub use ordered_map::{MapHashing, OrderedMap};
pub use reduce::ReduceView;
pub use scratch::Scratch;
pub use store::{Collection, Container};
pub use whole::{ReadView, WriteView};

/// A view shows no contents, which would need a wait.
macro_rules! debug_views {
    ($($View:ident<$T:ident: $($bounds:path),+>;)*) => {$(
        impl<$T: $($bounds +)+ 'static> fmt::Debug for $View<'_, $T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($View)).finish_non_exhaustive()
            }
        }
    )*};
}

debug_views! {
    ReadView<C: Container>;
    WriteView<C: Container>;
    EachView<C: Container>;
    EachMutView<C: Container>;
    AppendView<C: Collection>;
    ReduceView<T: Send, Sync>;
}
