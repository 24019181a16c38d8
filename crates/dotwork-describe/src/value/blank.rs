//! The value that something starts with when an editor adds it.

use super::{RecordValue, Value};
use crate::entity::Entity;
use crate::notes::{Hint, NumberRange};
use crate::shape::{Field, Primitive, Record, Shape};

/// Gives the starting values of shapes that a caller treats in its own way.
type Special<'a> = &'a mut dyn FnMut(&Shape) -> Option<Value>;

impl Value {
    /// A value to start from: fields have their defaults, collections are empty, and numbers are
    /// near zero and within `range` or their field's.
    ///
    /// `special` is asked first about each part, and returns `None` to leave that part to this
    /// function. There is no result if a blob, an opaque field or an endless recursion remains.
    ///
    /// ```
    /// use dotwork_describe::{Describe, Value};
    ///
    /// #[derive(Describe)]
    /// struct Health { #[describe(default = 100)] max: u32, wounds: Vec<u8> }
    ///
    /// let blank = Value::blank(&Health::shape(), None, &mut |_| None).unwrap();
    /// assert_eq!(blank.to_string(), r#"{"max": 100, "wounds": []}"#);
    /// ```
    pub fn blank(shape: &Shape, range: Option<NumberRange>, special: Special<'_>) -> Option<Self> {
        if let Some(value) = special(shape) {
            return Some(value);
        }
        let mut part = |shape| Self::blank(shape, range, special);
        Some(match shape {
            Shape::Primitive(Primitive::Bool) => Self::Bool(false),
            Shape::Primitive(Primitive::Char) => Self::Char(' '),
            Shape::Primitive(float @ (Primitive::F32 | Primitive::F64)) => {
                Self::number(*float, number_within(range))?
            }
            Shape::Primitive(integer) => Self::number(*integer, number_within(range).ceil())?,
            Shape::String => Self::String(String::new()),
            Shape::Entity => Self::Entity(Entity::NULL),
            Shape::Option(_) => Self::Option(None),
            Shape::List(_) | Shape::Set(_) => Self::List(Vec::new()),
            Shape::Array(item, len) => Self::List(vec![part(item)?; *len as usize]),
            Shape::Map(..) => Self::Map(Vec::new()),
            Shape::Tuple(parts) => Self::Tuple(parts.iter().map(part).collect::<Option<_>>()?),
            Shape::Struct(record) => Self::Struct(RecordValue::blank(record, range, special)?),
            Shape::Enum(shape) => {
                let units = shape.variants.iter().filter(|variant| variant.fields.is_empty());
                let mut variants = units.chain(&shape.variants);
                Self::Variant(variants.find_map(|it| RecordValue::blank(it, range, special))?)
            }
            Shape::Recursive(_) | Shape::Blob(_) | Shape::Opaque(_) => return None,
        })
    }
}

impl RecordValue {
    /// [`Value::blank`] for one struct or variant.
    pub fn blank(
        record: &Record,
        range: Option<NumberRange>,
        special: Special<'_>,
    ) -> Option<Self> {
        if record.notes.hint == Some(Hint::Rotation) {
            return Some(Self::new(record, [0.0, 0.0, 0.0, 1.0].map(Value::F32).into()));
        }
        let start = |field: &Field| {
            let range = field.notes.range.or(range);
            field.default_value().or_else(|| Value::blank(&field.shape, range, special))
        };
        Some(Self::new(record, record.fields.iter().map(start).collect::<Option<_>>()?))
    }
}

/// 0 or else 1, if the range allows it. Otherwise a number at one of its ends, or next to that.
fn number_within(range: Option<NumberRange>) -> f64 {
    let Some(range) = range else { return 0.0 };
    let others = match range.ends() {
        [Some(start), Some(end)] => [start, start.midpoint(end)],
        [Some(start), None] => [start, start + 1.0],
        [None, end] => [0.0, -1.0].map(|step| end.unwrap_or(0.0) + step),
    };
    [0.0, 1.0].into_iter().chain(others).find(|&number| range.contains(number)).unwrap_or(0.0)
}
