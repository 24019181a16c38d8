//! Small tools that know nothing of the ECS.
mod late_field;
mod maps;
mod names;
mod outlined;
mod panics;
mod sorting;
mod tuples;

pub(crate) use late_field::{FieldType, LateField};
pub(crate) use maps::{HashMap, HashSet};
pub(crate) use names::{path_tail, rust_name, short_name};
pub(crate) use outlined::Outlined;
pub(crate) use panics::{discard_panic, keep_first, panic_message};
pub use sorting::{sort_by, sort_by_key};
pub(crate) use tuples::for_tuples;
