//! From a [`Value`] back to bytes.

use std::error::Error;
use std::fmt;

use super::{RecordValue, Value};
use crate::describe::Describe;
use crate::encoder::Encoder;
use crate::path;
use crate::scope::Scope;
use crate::shape::{Primitive, Record, Shape};

/// A [`Value`] that is not of the shape it was to be written as.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShapeMismatch {
    /// The way to the part that does not fit. Empty for the whole value.
    pub path: String,
    /// What should be there.
    pub expected: String,
}

impl ShapeMismatch {
    fn expected(what: impl fmt::Display) -> Self {
        Self { path: String::new(), expected: what.to_string() }
    }

    fn within(mut self, step: &str) -> Self {
        path::prepend(&mut self.path, step);
        self
    }
}

impl fmt::Display for ShapeMismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot write {}: expected {}", path::Quoted(&self.path), self.expected)
    }
}

impl Error for ShapeMismatch {}

type Result = std::result::Result<(), ShapeMismatch>;

pub(crate) fn write(value: &Value, scope: &Scope, out: &mut Encoder) -> Result {
    match (scope.shape, value) {
        (Shape::Option(inner), Value::Option(value)) => {
            value.is_some().encode(out);
            value.as_ref().map_or(Ok(()), |value| write(value, &scope.enter(inner), out))
        }
        (Shape::List(element) | Shape::Set(element), Value::List(values)) => {
            values.len().encode(out);
            each(values, |value| out.element(|out| write(value, &scope.enter(element), out)))
        }
        (Shape::Array(element, len), Value::List(values)) if values.len() as u64 == *len => {
            each(values, |value| write(value, &scope.enter(element), out))
        }
        (Shape::Map(key, value), Value::Map(entries)) => {
            entries.len().encode(out);
            each(entries, |entry| {
                out.element(|out| {
                    write(&entry.0, &scope.enter(key), out)?;
                    write(&entry.1, &scope.enter(value), out)
                })
            })
        }
        (Shape::Tuple(parts), Value::Tuple(values)) if parts.len() == values.len() => {
            parts.iter().zip(values).enumerate().try_for_each(|(index, (part, value))| {
                write(value, &scope.enter(part), out).map_err(|e| e.within(&index.to_string()))
            })
        }
        (Shape::Struct(record), Value::Struct(value)) => fields(value, scope, record, out),
        (Shape::Enum(shape), Value::Variant(value)) => variant(value, scope, &shape.variants, out),
        (shape, _) => leaf(value, shape, out),
    }
}

fn each<T>(items: &[T], mut write: impl FnMut(&T) -> Result) -> Result {
    for (index, item) in items.iter().enumerate() {
        write(item).map_err(|error| error.within(&format!("[{index}]")))?;
    }
    Ok(())
}

fn variant(value: &RecordValue, scope: &Scope, variants: &[Record], out: &mut Encoder) -> Result {
    let Some(index) = variants.iter().position(|variant| variant.name == value.name) else {
        return Err(ShapeMismatch::expected(format_args!("a variant of `{}`", scope.shape)));
    };
    out.variant(index as u32, variants.len());
    fields(value, scope, &variants[index], out).map_err(|error| error.within(&value.name))
}

fn fields(value: &RecordValue, scope: &Scope, record: &Record, out: &mut Encoder) -> Result {
    let names = record.fields.iter().map(|field| &field.name);
    if !names.clone().eq(value.fields.iter().map(|field| &field.0)) {
        let names: Vec<_> = names.collect();
        return Err(ShapeMismatch::expected(format_args!("the fields {names:?}")));
    }
    for (field, (name, value)) in record.fields.iter().zip(&value.fields) {
        write(value, &scope.enter(&field.shape), out).map_err(|error| error.within(name))?;
    }
    Ok(())
}

fn leaf(value: &Value, shape: &Shape, out: &mut Encoder) -> Result {
    macro_rules! leaves {
        ($($primitive:ident)*) => {
            match (shape, value) {
                $((Shape::Primitive(Primitive::$primitive), Value::$primitive(v)) => v.encode(out),)*
                (Shape::String, Value::String(text)) => text.encode(out),
                (Shape::Entity, Value::Entity(entity)) => entity.encode(out),
                (Shape::Blob(_), Value::Blob(blob)) => out.blob(blob),
                (Shape::Opaque(name), _) => {
                    let what = format_args!("`{name}`, which has no description");
                    return Err(ShapeMismatch::expected(what));
                }
                _ => return Err(ShapeMismatch::expected(format_args!("`{shape}`"))),
            }
        };
    }
    leaves!(Bool Char U8 U16 U32 U64 U128 I8 I16 I32 I64 I128 F32 F64);
    Ok(())
}
