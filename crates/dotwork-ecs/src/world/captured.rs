//! State outside components that a snapshot can hold, with its type erased.

use dotwork_describe::{AnyValue, Describe, StateHasher};

use crate::error::Error;

/// What snapshots can copy, saves can store and the hash can read: any type that is `Describe`,
/// `Clone` and `Send`. Resources, [`Local`](crate::Local)s and [rates](crate::Rate) must be.
#[diagnostic::on_unimplemented(
    message = "a snapshot cannot hold `{Self}`",
    note = "derive `Describe` and `Clone` for it; or leave it out of snapshots, with `Cache` in \
            place of `Local` or as a left-out resource"
)]
pub trait Captured: Describe + Clone + Send {}

#[diagnostic::do_not_recommend]
impl<T: Describe + Clone + Send> Captured for T {}

/// Makes the entry at `index`, which may be the next one, a clone of `value`.
pub(crate) fn store_at(copies: &mut Vec<Box<dyn AnyValue>>, index: usize, value: &dyn AnyValue) {
    match copies.get_mut(index) {
        None => copies.push(value.boxed()),
        Some(copy) => {
            if !copy.assign(value) {
                *copy = value.boxed();
            }
        }
    }
}

/// Adds a value to the state hash. `what` names it if it has a field with no description.
pub(crate) fn hash_value(
    value: &dyn AnyValue,
    hasher: &mut StateHasher,
    what: impl FnOnce() -> String,
) -> Result<(), Error> {
    value.hash_state(hasher);
    hasher.opaque().map_or(Ok(()), |field| Err(Error::capture(what(), field)))
}
