//! A [`Value`] as JSON.

use std::fmt::{self, Display, Formatter, Write};

use super::{RecordValue, Value};
use crate::shape::Style;

/// Displays text as a JSON string, quoted and escaped, for JSON that is written around [`Value`]s.
///
/// ```
/// assert_eq!(dotwork_describe::JsonString("a\tb").to_string(), r#""a\tb""#);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct JsonString<'a>(pub &'a str);

impl Display for JsonString<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for c in self.0.chars() {
            match c {
                '"' => f.write_str("\\\""),
                '\\' => f.write_str("\\\\"),
                '\n' => f.write_str("\\n"),
                '\r' => f.write_str("\\r"),
                '\t' => f.write_str("\\t"),
                // Some readers of line-based output take the last two for line ends.
                c if c.is_control() || c == '\u{2028}' || c == '\u{2029}' => {
                    write!(f, "\\u{:04x}", c as u32)
                }
                c => f.write_char(c),
            }?;
        }
        f.write_char('"')
    }
}

// No arm passes `f`'s flags on, since padding or a sign would make the JSON invalid.
impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Char(c) => JsonString(c.encode_utf8(&mut [0; 4])).fmt(f),
            Self::U8(number) => write!(f, "{number}"),
            Self::U16(number) => write!(f, "{number}"),
            Self::U32(number) => write!(f, "{number}"),
            Self::U64(number) => write!(f, "{number}"),
            Self::U128(number) => write!(f, "{number}"),
            Self::I8(number) => write!(f, "{number}"),
            Self::I16(number) => write!(f, "{number}"),
            Self::I32(number) => write!(f, "{number}"),
            Self::I64(number) => write!(f, "{number}"),
            Self::I128(number) => write!(f, "{number}"),
            Self::F32(number) => float(*number, f),
            Self::F64(number) => float(*number, f),
            Self::String(text) => JsonString(text).fmt(f),
            Self::Entity(entity) if !entity.is_null() => write!(f, "\"{entity}\""),
            Self::Entity(_) | Self::Option(None) => f.write_str("null"),
            Self::Option(Some(value)) => value.fmt(f),
            Self::List(values) | Self::Tuple(values) => joined(f, "[]", values, Self::fmt),
            Self::Map(entries) => map(entries, f),
            Self::Struct(record) => fields(record, f),
            Self::Variant(record) if record.fields.is_empty() => JsonString(&record.name).fmt(f),
            Self::Variant(record) => {
                write!(f, "{{{}: ", JsonString(&record.name))?;
                fields(record, f)?;
                f.write_char('}')
            }
            Self::Blob(blob) => write!(f, "\"{blob:?}\""),
            Self::Opaque(name) => write!(f, "{{\"$opaque\": {}}}", JsonString(name)),
        }
    }
}

/// The fewest digits that read back as the same number.
fn float<T: Copy + Into<f64> + Display + fmt::LowerExp>(
    number: T,
    f: &mut Formatter,
) -> fmt::Result {
    match number.into() {
        f64::INFINITY => f.write_str("\"Infinity\""),
        f64::NEG_INFINITY => f.write_str("\"-Infinity\""),
        wide if wide.is_nan() => f.write_str("\"NaN\""),
        wide if wide == 0.0 || (1e-6..1e16).contains(&wide.abs()) => write!(f, "{number}"),
        _ => write!(f, "{number:e}"),
    }
}

fn fields(record: &RecordValue, f: &mut Formatter) -> fmt::Result {
    match (record.style, &record.fields[..]) {
        (Style::Named, fields) => {
            joined(f, "{}", fields, |(name, value), f| write!(f, "{}: {value}", JsonString(name)))
        }
        (Style::Tuple, [(_, only)]) => only.fmt(f),
        (_, fields) => joined(f, "[]", fields, |(_, value), f| value.fmt(f)),
    }
}

fn map(entries: &[(Value, Value)], f: &mut Formatter) -> fmt::Result {
    if entries.iter().any(|(key, _)| has_parts(key)) {
        return joined(f, "[]", entries, |(key, value), f| write!(f, "[{key}, {value}]"));
    }
    joined(f, "{}", entries, |(key, value), f| {
        let key = key.to_string();
        let quote = if key.starts_with('"') { "" } else { "\"" };
        write!(f, "{quote}{key}{quote}: {value}")
    })
}

fn has_parts(key: &Value) -> bool {
    match key {
        Value::Variant(record) => !record.fields.is_empty(),
        Value::Option(_) | Value::List(_) | Value::Map(_) | Value::Tuple(_) => true,
        Value::Struct(_) | Value::Opaque(_) => true,
        _ => false,
    }
}

/// Writes the items between the two `brackets`, with commas.
fn joined<T>(
    f: &mut Formatter,
    brackets: &str,
    items: &[T],
    write: impl Fn(&T, &mut Formatter) -> fmt::Result,
) -> fmt::Result {
    f.write_str(&brackets[..1])?;
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            f.write_str(", ")?;
        }
        write(item, f)?;
    }
    f.write_str(&brackets[1..])
}
