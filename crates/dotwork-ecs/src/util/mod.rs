//! Small tools that know nothing of the ECS.
pub(crate) mod bit_bytes;
mod late_field;
mod maps;
mod names;
mod outlined;
mod overwrite;
mod panics;
mod sorting;
mod transpose;
mod tuples;

pub(crate) use late_field::{FieldType, LateField};
pub(crate) use maps::{HashMap, HashSet};
pub(crate) use names::{path_tail, rust_name, short_name};
pub(crate) use outlined::Outlined;
pub(crate) use overwrite::overwrite_number;
pub(crate) use panics::{discard_panic, keep_first, panic_message};
pub use sorting::{sort_by, sort_by_key};
pub use transpose::Direction;
pub(crate) use transpose::{TILE_ROWS, TILE_STRIDE, Word, transpose};
pub(crate) use tuples::for_tuples;
