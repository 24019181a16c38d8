//! The tables from which derived code builds shapes.
//!
//! A table is constant data. Code that built the same shape would be compiled for each type.

use std::borrow::Cow;

use crate::encoder::Encoder;
use crate::notes::Hint;
use crate::shape::{Enum, Field, Record, Shape, Style};

/// A struct, or one variant of an enum.
pub struct RecordEntry<'a> {
    pub style: Style,
    pub aliases: &'static [&'static str],
    pub fields: &'a [FieldEntry],
    /// Notes its skipped fields and hidden entities, if it may have any.
    pub add_notes: Option<fn(Record) -> Record>,
}

pub struct FieldEntry {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub shape: fn() -> Shape,
    /// See [`Field::with_default`].
    pub write_default: fn(&mut Encoder) -> bool,
}

pub fn struct_shape(
    name: fn() -> Cow<'static, str>,
    entry: &RecordEntry,
    hint: Option<Hint>,
) -> Shape {
    Shape::Struct(hint.into_iter().fold(record(&name(), entry), Record::with_hint))
}

pub fn enum_shape(
    name: fn() -> Cow<'static, str>,
    aliases: &'static [&'static str],
    variants: &[(&str, RecordEntry)],
) -> Shape {
    let variants = variants.iter().map(|(name, entry)| record(name, entry)).collect();
    Shape::Enum(Enum::new(&name(), variants).with_aliases(aliases))
}

fn record(name: &str, entry: &RecordEntry) -> Record {
    let fields = entry.fields.iter().map(|field| {
        Field::new(field.name, (field.shape)())
            .with_aliases(field.aliases)
            .with_default(field.write_default)
    });
    let record = Record::new(name, entry.style, fields.collect()).with_aliases(entry.aliases);
    entry.add_notes.into_iter().fold(record, |record, add_notes| add_notes(record))
}
