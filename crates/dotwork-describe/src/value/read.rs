//! From bytes to a [`Value`], by a shape that may be as corrupt as they are.

use super::{RecordValue, Value};
use crate::decoder::Decoder;
use crate::describe::Describe;
use crate::entity::Entity;
use crate::error::{DecodeError, DecodeErrorKind};
use crate::scope::{MAX_LEVELS, Scope};
use crate::shape::{Primitive, Record, Shape};

// A shape such as `[(); 1 << 60]` has many parts and no bytes. These keep time and memory in
// proportion to the input.
const FREE_PARTS: usize = 4096;
const PARTS_PER_BYTE: usize = 32;

type Result<T> = std::result::Result<T, DecodeError>;

pub(crate) fn read(scope: &Scope, input: &mut Decoder) -> Result<Value> {
    Reader { start: input.position(), parts: 0, level: 0 }.value(scope, input)
}

struct Reader {
    start: usize,
    parts: usize,
    level: u32,
}

impl Reader {
    fn value(&mut self, scope: &Scope, input: &mut Decoder) -> Result<Value> {
        self.count_part(input)?;
        self.level += 1;
        // Each arm is a call, to keep this frame small in unoptimised builds.
        let value = match scope.shape {
            Shape::Option(inner) => self.option(&scope.enter(inner), input),
            Shape::List(element) | Shape::Set(element) => self.list(&scope.enter(element), input),
            Shape::Array(element, len) => self.array(&scope.enter(element), *len, input),
            Shape::Map(key, value) => self.map(&scope.enter(key), &scope.enter(value), input),
            Shape::Tuple(parts) => self.tuple(scope, parts, input),
            Shape::Struct(record) => self.record(scope, record, input).map(Value::Struct),
            Shape::Enum(shape) => self.variant(scope, &shape.variants, input),
            shape => leaf(shape, input),
        };
        self.level -= 1;
        value
    }

    fn count_part(&mut self, input: &Decoder) -> Result<()> {
        self.parts += 1;
        if self.level >= MAX_LEVELS {
            return Err(input.error(DecodeErrorKind::TooDeep));
        }
        if self.parts.saturating_sub(FREE_PARTS) / PARTS_PER_BYTE > input.position() - self.start {
            let why = "the value has too many parts for its size";
            return Err(DecodeError::invalid(why, self.start));
        }
        Ok(())
    }

    fn option(&mut self, inner: &Scope, input: &mut Decoder) -> Result<Value> {
        if input.variant(2)? == 0 {
            return Ok(Value::Option(None));
        }
        self.value(inner, input).map(|value| Value::Option(Some(Box::new(value))))
    }

    fn list(&mut self, element: &Scope, input: &mut Decoder) -> Result<Value> {
        let (len, mut values) = (input.length()?, Vec::new());
        input.elements(len, |input| self.value(element, input).map(|value| values.push(value)))?;
        Ok(Value::List(values))
    }

    fn array(&mut self, element: &Scope, len: u64, input: &mut Decoder) -> Result<Value> {
        let mut values = Vec::new();
        for _ in 0..len {
            let value = self.value(element, input);
            values.push(value.map_err(|error| error.in_element(values.len()))?);
        }
        Ok(Value::List(values))
    }

    fn map(&mut self, key: &Scope, value: &Scope, input: &mut Decoder) -> Result<Value> {
        let (len, mut entries) = (input.length()?, Vec::new());
        input.elements(len, |input| {
            entries.push((self.value(key, input)?, self.value(value, input)?));
            Ok(())
        })?;
        Ok(Value::Map(entries))
    }

    fn tuple(&mut self, scope: &Scope, parts: &[Shape], input: &mut Decoder) -> Result<Value> {
        let mut values = Vec::new();
        for part in parts {
            let value = self.value(&scope.enter(part), input);
            values.push(value.map_err(|error| error.in_field(&values.len().to_string()))?);
        }
        Ok(Value::Tuple(values))
    }

    fn variant(
        &mut self,
        scope: &Scope,
        variants: &[Record],
        input: &mut Decoder,
    ) -> Result<Value> {
        let record = &variants[input.variant(variants.len())?];
        let value = self.record(scope, record, input);
        value.map(Value::Variant).map_err(|error| error.in_field(&record.name))
    }

    fn record(
        &mut self,
        scope: &Scope,
        record: &Record,
        input: &mut Decoder,
    ) -> Result<RecordValue> {
        let mut fields = Vec::with_capacity(record.fields.len().min(16));
        for field in &record.fields {
            let value = self.value(&scope.enter(&field.shape), input);
            fields.push((field.name.clone(), value.map_err(|error| error.in_field(&field.name))?));
        }
        Ok(RecordValue { name: record.name.clone(), style: record.style, fields })
    }
}

fn leaf(shape: &Shape, input: &mut Decoder) -> Result<Value> {
    match shape {
        Shape::Primitive(primitive) => match primitive {
            Primitive::Bool => bool::decode(input).map(Value::Bool),
            Primitive::Char => char::decode(input).map(Value::Char),
            Primitive::U8 => u8::decode(input).map(Value::U8),
            Primitive::U16 => u16::decode(input).map(Value::U16),
            Primitive::U32 => u32::decode(input).map(Value::U32),
            Primitive::U64 => u64::decode(input).map(Value::U64),
            Primitive::U128 => u128::decode(input).map(Value::U128),
            Primitive::I8 => i8::decode(input).map(Value::I8),
            Primitive::I16 => i16::decode(input).map(Value::I16),
            Primitive::I32 => i32::decode(input).map(Value::I32),
            Primitive::I64 => i64::decode(input).map(Value::I64),
            Primitive::I128 => i128::decode(input).map(Value::I128),
            Primitive::F32 => f32::decode(input).map(Value::F32),
            Primitive::F64 => f64::decode(input).map(Value::F64),
        },
        Shape::String => String::decode(input).map(Value::String),
        Shape::Entity => Entity::decode(input).map(Value::Entity),
        Shape::Blob(_) => input.blob().map(Value::Blob),
        Shape::Opaque(name) => Ok(Value::Opaque(name.clone())),
        _ => Err(DecodeError::invalid("the shape refers to no enclosing type", input.position())),
    }
}
