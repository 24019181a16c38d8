//! Containers that jobs share.
//!
//! Each is the sole owner of a [`store`], which holds the data and its fence. A job takes a view
//! ([`whole`], [`each`], [`append`], [`reduce`]) that borrows the owner while the job is scheduled,
//! and then keeps the store alive.

mod append;
mod each;
mod kinds;
mod multi_map;
mod reduce;
mod scratch;
mod store;
mod whole;

pub use append::{AppendView, Appender};
pub use each::{EachMutView, EachView};
pub use kinds::{JobArray, JobCell, JobList, JobMap, JobMultiMap, JobQueue, OrderedMap};
pub use multi_map::MultiMap;
pub use reduce::ReduceView;
pub use scratch::Scratch;
pub use store::{Collection, Container};
pub use whole::{ReadView, WriteView};
