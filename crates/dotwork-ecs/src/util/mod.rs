//! Small tools that know nothing of the ECS.
mod maps;
mod names;
mod panics;
mod slot;
mod sorting;
mod tuples;

pub(crate) use maps::{HashMap, HashSet};
pub(crate) use names::{path_tail, short_name};
pub(crate) use panics::{discard_panic, keep_first, panic_message};
pub(crate) use slot::{Contents, Slot};
pub use sorting::{sort_by, sort_by_key};
pub(crate) use tuples::for_tuples;
