//! Described values and types that are chosen at run time, such as the resources of a save.

use std::any::{Any, TypeId, type_name};
use std::borrow::Cow;

use crate::decoder::Decoder;
use crate::describe::Describe;
use crate::encoder::Encoder;
use crate::error::DecodeError;
use crate::hasher::StateHasher;
use crate::shape::Shape;

/// A value of any type that is `Describe`, `Clone` and `Send`, with that type erased.
///
/// Upcast it to [`Any`] to get the real type back.
///
/// ```
/// use dotwork_describe::{AnyValue, Decoder, Encoder};
///
/// let score: Box<dyn AnyValue> = Box::new(7_u32);
/// let mut out = Encoder::new();
/// score.write_value(&mut out);
/// let copy = (score.value_type().decode)(&mut Decoder::new(&out.finish()?))?;
/// assert_eq!((&*copy as &dyn std::any::Any).downcast_ref(), Some(&7_u32));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
        out.value(self);
    }
}

/// The type of an [`AnyValue`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ValueType {
    /// Its identity within this process.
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
