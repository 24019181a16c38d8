//! State outside components that a snapshot can hold, with its type erased.

use std::any::Any;
use std::borrow::Cow;
use std::fmt;

use dotwork_describe::{DecodeError, Describe, Encoder, Shape, StateHasher};

use crate::Error;
use crate::image::{Encoded, ValueImage};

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

/// A [`Captured`] value of any type.
pub trait Capture: Any + Send {
    fn name(&self) -> Cow<'static, str>;
    fn shape(&self) -> Shape;
    fn boxed(&self) -> Box<dyn Capture>;
    /// Becomes a clone of `other` if that is of the same type, and says whether it is.
    fn assign(&mut self, other: &dyn Capture) -> bool;
    fn hash_state(&self, hasher: &mut StateHasher);
    fn export(&self, name: &str, what: &dyn fmt::Display) -> Result<ValueImage, Error>;
    /// Reads a value of its own type.
    fn import(&mut self, from: &Encoded) -> Result<(), DecodeError>;
}

impl<T: Captured> Capture for T {
    fn name(&self) -> Cow<'static, str> {
        T::stable_name()
    }

    fn shape(&self) -> Shape {
        <T as Describe>::shape()
    }

    fn boxed(&self) -> Box<dyn Capture> {
        Box::new(self.clone())
    }

    fn assign(&mut self, other: &dyn Capture) -> bool {
        (other as &dyn Any).downcast_ref().map(|other| self.clone_from(other)).is_some()
    }

    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.value(self);
    }

    fn export(&self, name: &str, what: &dyn fmt::Display) -> Result<ValueImage, Error> {
        let mut out = Encoder::new();
        self.encode(&mut out);
        let value = Encoded::of(out).map_err(|error| Error::capture(what, error))?;
        Ok(ValueImage { name: name.into(), shape: <T as Describe>::shape(), value })
    }

    fn import(&mut self, from: &Encoded) -> Result<(), DecodeError> {
        let mut input = from.decoder();
        *self = T::decode(&mut input)?;
        input.finish()
    }
}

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
