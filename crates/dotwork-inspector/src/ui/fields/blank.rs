//! The plainest value of a type, for a new element or another variant.

use dotwork_describe::{Entity, Primitive, Record, RecordValue, Shape, Value};

/// Nothing if the type holds a blob, an opaque field or itself.
pub(super) fn value(shape: &Shape) -> Option<Value> {
    Some(match shape {
        Shape::Primitive(primitive) => zero(*primitive)?,
        Shape::String => Value::String(String::new()),
        Shape::Entity => Value::Entity(Entity::NULL),
        Shape::Option(_) => Value::Option(None),
        Shape::List(_) | Shape::Set(_) => Value::List(Vec::new()),
        Shape::Array(element, len) => Value::List(vec![value(element)?; *len as usize]),
        Shape::Map(..) => Value::Map(Vec::new()),
        Shape::Tuple(parts) => Value::Tuple(parts.iter().map(value).collect::<Option<_>>()?),
        Shape::Struct(fields) => {
            let mut blank = Value::Struct(record(fields)?);
            // Four zeros are no rotation.
            if let Some(w) = blank.field_mut("w").filter(|_| &*fields.name == "Quat") {
                *w = Value::F32(1.0);
            }
            blank
        }
        Shape::Enum(choices) => Value::Variant(choices.variants.iter().find_map(record)?),
        _ => return None,
    })
}

pub(super) fn record(record: &Record) -> Option<RecordValue> {
    let fields = record.fields.iter().map(|field| Some((field.name.clone(), value(&field.shape)?)));
    let fields = fields.collect::<Option<_>>()?;
    Some(RecordValue { name: record.name.clone(), style: record.style, fields })
}

fn zero(primitive: Primitive) -> Option<Value> {
    Some(match primitive {
        Primitive::Bool => Value::Bool(false),
        Primitive::Char => Value::Char(' '),
        Primitive::U8 => Value::U8(0),
        Primitive::U16 => Value::U16(0),
        Primitive::U32 => Value::U32(0),
        Primitive::U64 => Value::U64(0),
        Primitive::U128 => Value::U128(0),
        Primitive::I8 => Value::I8(0),
        Primitive::I16 => Value::I16(0),
        Primitive::I32 => Value::I32(0),
        Primitive::I64 => Value::I64(0),
        Primitive::I128 => Value::I128(0),
        Primitive::F32 => Value::F32(0.0),
        Primitive::F64 => Value::F64(0.0),
        _ => return None,
    })
}
