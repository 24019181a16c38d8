//! State outside components that a snapshot can hold, with its type erased.

use std::fmt;

/// A [`Captured`] value of any type.
pub(crate) use dotwork_describe::AnyValue as Capture;
use dotwork_describe::{Describe, StateHasher};

use crate::Error;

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
pub(crate) fn store_at(copies: &mut Vec<Box<dyn Capture>>, index: usize, value: &dyn Capture) {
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
    value: &dyn Capture,
    hasher: &mut StateHasher,
    what: impl FnOnce() -> String,
) -> Result<(), Error> {
    value.hash_state(hasher);
    hasher.opaque().map_or(Ok(()), |field| Err(Error::capture(what(), field)))
}

/// The part of a struct system that snapshots hold. See [`System::state`](crate::System::state).
pub struct State<'a>(pub(crate) Declared<'a>);

pub(crate) enum Declared<'a> {
    Unknown,
    Nothing,
    Value(&'a mut dyn Capture),
}

impl<'a> State<'a> {
    /// For a system whose fields are all settings that never change, or caches.
    pub const NONE: Self = Self(Declared::Nothing);

    /// This value: a field, or the whole system. It must have the same type each time.
    pub fn of(value: &'a mut impl Captured) -> Self {
        Self(Declared::Value(value))
    }
}

impl fmt::Debug for State<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("State").finish_non_exhaustive()
    }
}
