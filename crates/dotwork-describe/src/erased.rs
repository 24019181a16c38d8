//! Described values and types that are chosen at run time, such as the resources of a save.

use std::any::{Any, TypeId, type_name};
use std::borrow::Cow;

use crate::{DecodeError, Decoder, Describe, Encoder, Shape, StateHasher};

/// A value of any type that is `Describe`, `Clone` and `Send`.
pub trait AnyValue: Any + Send {
    /// Its type.
    fn value_type(&self) -> ValueType;
    /// A clone.
    fn boxed(&self) -> Box<dyn AnyValue>;
    /// Becomes a clone of `other` if that is of the same type, and says whether it is.
    fn assign(&mut self, other: &dyn AnyValue) -> bool;
    /// Adds it to a hash.
    fn hash_state(&self, hasher: &mut StateHasher);
    /// Encodes it.
    fn write_value(&self, out: &mut Encoder);
}

impl<T: Describe + Clone + Send> AnyValue for T {
    fn value_type(&self) -> ValueType {
        ValueType::of::<T>()
    }

    fn boxed(&self) -> Box<dyn AnyValue> {
        Box::new(self.clone())
    }

    fn assign(&mut self, other: &dyn AnyValue) -> bool {
        (other as &dyn Any).downcast_ref().map(|other| self.clone_from(other)).is_some()
    }

    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.value(self);
    }

    fn write_value(&self, out: &mut Encoder) {
        self.encode(out);
    }
}

/// The type of an [`AnyValue`].
#[derive(Clone, Copy, Debug)]
pub struct ValueType {
    /// What tells it from all others in this process.
    pub id: TypeId,
    /// Its Rust path, which tells it from types of the same stable name.
    pub path: &'static str,
    /// Gives its stable name.
    pub name: fn() -> Cow<'static, str>,
    /// Gives its shape.
    pub shape: fn() -> Shape,
    /// Reads one value.
    pub decode: fn(&mut Decoder) -> Result<Box<dyn AnyValue>, DecodeError>,
}

impl ValueType {
    /// The type `T`.
    pub fn of<T: Describe + Clone + Send>() -> Self {
        Self {
            id: TypeId::of::<T>(),
            path: type_name::<T>(),
            name: T::stable_name,
            shape: T::shape,
            decode: |input| Ok(Box::new(T::decode(input)?)),
        }
    }
}
