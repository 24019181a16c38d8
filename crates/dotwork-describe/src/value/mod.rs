//! Values whose type is known only at run time.

mod blank;
mod diff;
mod json;
mod read;
mod write;

use std::sync::Arc;

use crate::blob::BlobData;
use crate::decoder::Decoder;
use crate::describe::Describe;
use crate::encoder::Encoder;
use crate::entity::Entity;
use crate::error::{DecodeError, DecodeErrorKind};
use crate::scope::Scope;
use crate::shape::{Primitive, Record, Shape, Style};
pub use diff::Difference;
pub use json::JsonString;
pub(crate) use read::read as read_in_scope;
pub use write::ShapeMismatch;
pub(crate) use write::write as write_in_scope;

/// Any described value, as a tree that can be shown, compared and edited.
///
/// It displays as JSON, on one line:
///
/// | Value | JSON |
/// |---|---|
/// | Float that is not finite | `"NaN"`, `"Infinity"` or `"-Infinity"` |
/// | Entity | `"12v1"`, or `null` |
/// | Option | Its contents, or `null` |
/// | List, tuple, vector, quaternion, matrix (by columns) | An array |
/// | Struct | An object; a tuple struct is an array, or its only field |
/// | Enum | `"Idle"` or `{"Chase": ..}` |
/// | Map | An object, or an array of pairs if any key has parts |
/// | Blob | `"blob:"` and its content hash |
/// | Opaque | `{"$opaque": "TypeName"}` |
///
/// Values are equal when [`diff`](Self::diff) finds nothing.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the plain variants are the Rust types of their names")]
#[non_exhaustive]
pub enum Value {
    Bool(bool),
    Char(char),
    U8(u8),
    U16(u16),
    U32(u32),
    U64(u64),
    U128(u128),
    I8(i8),
    I16(i16),
    I32(i32),
    I64(i64),
    I128(i128),
    F32(f32),
    F64(f64),
    String(String),
    Entity(Entity),
    Option(Option<Box<Value>>),
    /// The elements of a list, set or array.
    List(Vec<Value>),
    /// Keys and their values.
    Map(Vec<(Value, Value)>),
    Tuple(Vec<Value>),
    Struct(RecordValue),
    /// One variant of an enum.
    Variant(RecordValue),
    Blob(Arc<dyn BlobData>),
    /// Stands for a field of the named type, which has no description.
    Opaque(Arc<str>),
}

/// The value of a struct or of an enum's variant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordValue {
    /// The stable name of the struct or the variant.
    pub name: Arc<str>,
    /// How the fields are shown.
    pub style: Style,
    /// The fields, by name, in encoded order.
    pub fields: Vec<(Arc<str>, Value)>,
}

impl RecordValue {
    /// A value of `record`, from the values of its fields in their order.
    pub fn new(record: &Record, values: Vec<Value>) -> Self {
        let fields = record.fields.iter().map(|field| field.name.clone()).zip(values).collect();
        Self { name: record.name.clone(), style: record.style, fields }
    }
}

impl Value {
    /// The described fields of `value`. Opaque ones become [`Value::Opaque`].
    ///
    /// # Errors
    /// At the limits of [`read`](Self::read) and of [`MAX_DEPTH`](crate::MAX_DEPTH), or if a
    /// hand-written [`Describe`] encodes something other than its shape.
    pub fn of<T: Describe>(value: &T) -> Result<Self, DecodeError> {
        Self::of_each(std::slice::from_ref(value)).map(|mut values| values.remove(0))
    }

    /// [`of`](Self::of) for a column, which builds the shape only once.
    ///
    /// # Errors
    /// As for [`of`](Self::of).
    pub fn of_each<T: Describe>(values: &[T]) -> Result<Vec<Self>, DecodeError> {
        Self::of_written(&|out| out.values(values), T::shape, values.len())
    }

    /// The part of [`of_each`](Self::of_each) that need not be compiled for each type.
    fn of_written(
        write: &dyn Fn(&mut Encoder),
        shape: fn() -> Shape,
        count: usize,
    ) -> Result<Vec<Self>, DecodeError> {
        let mut out = Encoder::new();
        write(&mut out);
        Self::read_back(&out, &shape(), count)
    }

    fn read_back(out: &Encoder, shape: &Shape, count: usize) -> Result<Vec<Self>, DecodeError> {
        if out.too_deep {
            return Err(DecodeError::new(DecodeErrorKind::TooDeep, 0));
        }
        let mut input = Decoder::new(&out.bytes).with_blobs(out.blobs());
        let values = (0..count).map(|_| Self::read(shape, &mut input)).collect::<Result<_, _>>()?;
        input.finish().map(|()| values)
    }

    /// Reads one value that was encoded with this shape.
    ///
    /// # Errors
    /// Both may be corrupt. A value is refused if it is over 512 levels deep, or has over 32 parts
    /// for each of its bytes beyond the first 4,096 parts. A shape does not hold every rule of its
    /// type (that keys are distinct, say), so typed decoding may still refuse the bytes.
    pub fn read(shape: &Shape, input: &mut Decoder) -> Result<Self, DecodeError> {
        read::read(&Scope::root(shape), input)
    }

    /// Encodes this value as a type of this shape would.
    ///
    /// # Errors
    /// If the value has another shape. No bytes are written then.
    pub fn write(&self, shape: &Shape, out: &mut Encoder) -> Result<(), ShapeMismatch> {
        let start = out.position();
        write::write(self, &Scope::root(shape), out).inspect_err(|_| out.bytes.truncate(start))
    }

    /// The first place, in encoded order, where the values differ.
    ///
    /// It agrees with [`StateHasher`](crate::StateHasher): all NaNs are alike, so are the two zeros,
    /// blobs go by their content hashes, and it cannot see into opaque fields.
    pub fn diff<'a>(&'a self, other: &'a Self) -> Option<Difference<'a>> {
        diff::diff(self, other)
    }

    /// `number as` the given type, unless that is `bool` or `char`.
    pub fn number(primitive: Primitive, number: f64) -> Option<Self> {
        macro_rules! cast {
            ($($variant:ident)*) => {
                match primitive {
                    $(Primitive::$variant => Some(Self::$variant(number as _)),)*
                    Primitive::F64 => Some(Self::F64(number)),
                    Primitive::Bool | Primitive::Char => None,
                }
            };
        }
        cast!(U8 U16 U32 U64 U128 I8 I16 I32 I64 I128 F32)
    }

    /// The number, if this is an integer that an `i128` holds.
    pub fn as_integer(&self) -> Option<i128> {
        macro_rules! widen {
            ($($variant:ident)*) => {
                match *self {
                    $(Self::$variant(number) => Some(number.into()),)*
                    Self::U128(number) => number.try_into().ok(),
                    Self::I128(number) => Some(number),
                    _ => None,
                }
            };
        }
        widen!(U8 U16 U32 U64 I8 I16 I32 I64)
    }

    /// The field with this name, if this is a struct or variant that has one.
    pub fn field(&self, name: &str) -> Option<&Self> {
        let (Self::Struct(record) | Self::Variant(record)) = self else { return None };
        record.fields.iter().find(|field| &*field.0 == name).map(|field| &field.1)
    }

    /// [`field`](Self::field), to edit.
    pub fn field_mut(&mut self, name: &str) -> Option<&mut Self> {
        let (Self::Struct(record) | Self::Variant(record)) = self else { return None };
        record.fields.iter_mut().find(|field| &*field.0 == name).map(|field| &mut field.1)
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.diff(other).is_none()
    }
}

impl Eq for Value {}
