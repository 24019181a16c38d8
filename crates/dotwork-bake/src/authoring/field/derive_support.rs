//! What `derive(Authoring)` expands to. None of it is a stable interface.
//!
//! The derive lists a type's fields as data, from which this module builds its [`Shape`]. Reading
//! and `to_value` then take names and ranges from that shape, so little code is compiled per type.

pub use dotwork_describe::Style;
pub use dotwork_describe::derive_support::named_shape;
use dotwork_describe::{self as describe, Enum, NumberRange, Record, RecordValue, Shape, Value};

use super::Field;
use super::input::{Entry, Input, Kind};
use super::reader::Reader;
use crate::authoring::messages::{list, nearest, quote, suggest};

/// A struct or a variant, as it was declared.
#[derive(Debug)]
pub struct RecordDeclaration<'a> {
    pub name: &'static str,
    pub docs: &'static str,
    pub style: Style,
    pub fields: &'a [FieldDeclaration],
}

/// A field, as it was declared.
#[derive(Debug)]
pub struct FieldDeclaration {
    pub name: &'static str,
    pub docs: &'static str,
    pub is_hidden: bool,
    pub range: Option<NumberRange>,
    pub schema: fn() -> Shape,
    pub default: fn() -> Option<Value>,
}

impl RecordDeclaration<'_> {
    fn build(&self) -> Record {
        let field = |declared: &FieldDeclaration| {
            let mut field = describe::Field::new(declared.name, (declared.schema)());
            field.notes.docs = declared.docs;
            field.notes.is_hidden = declared.is_hidden;
            field.notes.range = declared.range;
            field.with_default_value(declared.default)
        };
        let mut record =
            Record::new(self.name, self.style, self.fields.iter().map(field).collect());
        record.notes.docs = self.docs;
        record
    }
}

pub fn struct_shape(record: &RecordDeclaration<'_>) -> Shape {
    Shape::Struct(record.build())
}

pub fn enum_shape(name: &str, docs: &'static str, variants: &[RecordDeclaration<'_>]) -> Shape {
    let mut shape = Enum::new(name, variants.iter().map(RecordDeclaration::build).collect());
    shape.notes.docs = docs;
    Shape::Enum(shape)
}

/// The value of a struct, or of the variant at `index` of an enum.
pub fn record_value(shape: &Shape, index: usize, fields: Vec<Value>) -> Value {
    let record = RecordValue::new(&shape.records()[index], fields);
    if matches!(shape, Shape::Enum(_)) { Value::Variant(record) } else { Value::Struct(record) }
}

/// The table that was written for a struct or a variant.
#[derive(Debug)]
pub struct Table<'a> {
    input: &'a Input,
    record: &'static Record,
    /// The fields that unknown keys were probably meant to be, so that a typo is only one error.
    misspelt: Vec<&'static str>,
}

impl<'a> Table<'a> {
    /// Starts to read the record at `index` of `shape`, and reports each key that it does not have.
    pub fn open(
        shape: &'static Shape,
        index: usize,
        input: &'a Input,
        reader: &mut Reader<'_>,
    ) -> Option<Self> {
        let record = &shape.records()[index];
        let names = || record.fields.iter().map(|field| &*field.name);
        let Kind::Table(entries) = &input.kind else {
            return match names().next() {
                Some(first) => {
                    reader.expected(input, format!("a table such as `{{ {first} = ... }}`"))
                }
                None => reader.expected(input, "an empty table, `{}`"),
            };
        };
        let mut misspelt = Vec::new();
        for entry in entries.iter().filter(|entry| names().all(|name| name != &*entry.key)) {
            if reader.loader.errors.is_full() {
                return None;
            }
            let message = format!("{} has no field {}", reader.subject(), quote(&entry.key));
            reader.loader.errors.add(entry.place, message, suggest(&entry.key, "field", names()));
            let near = nearest(&entry.key, names()).filter(|near| near.is_close);
            misspelt.extend(near.map(|near| near.name));
        }
        Some(Self { input, record, misspelt })
    }

    /// Reads the field at `index`. `default` supplies it if it was left out.
    pub fn field<T: Field>(
        &self,
        index: usize,
        reader: &mut Reader<'_>,
        default: fn() -> Option<T>,
    ) -> Option<T> {
        let field = &self.record.fields[index];
        let Some(input) = self.input.get(&field.name) else {
            let value = default();
            if value.is_none() {
                self.report_missing(&field.name, reader);
            }
            return value;
        };
        reader.within(&field.name, |reader| reader.value(input, field.notes.range))
    }

    fn report_missing(&self, name: &str, reader: &mut Reader<'_>) {
        if !self.misspelt.contains(&name) {
            let message = format!("{} lacks the field `{name}`", reader.subject());
            let help = format!("add `{name} = ...`; it has no default");
            reader.loader.errors.add(self.input.place, message, help);
        }
    }
}

/// The range of the one unnamed field of the record at `index` of `shape`.
pub fn wrapped_range(shape: &Shape, index: usize) -> Option<NumberRange> {
    shape.records()[index].wrapped()?.notes.range
}

/// Reads an enum, which is written as `"name"` or `{ name = data }`. `read` is given the index of
/// the variant and its data.
pub fn read_variant<T>(
    shape: &'static Shape,
    input: &Input,
    reader: &mut Reader<'_>,
    read: fn(usize, &Input, &mut Reader<'_>) -> Option<T>,
) -> Option<T> {
    let (index, data) = find_variant(shape.records(), input, reader)?;
    reader.within(&shape.records()[index].name, |reader| read(index, data, reader))
}

fn find_variant<'i>(
    variants: &[Record],
    input: &'i Input,
    reader: &mut Reader<'_>,
) -> Option<(usize, &'i Input)> {
    let names = variants.iter().map(|variant| &*variant.name);
    let (name, place, data) = match (&input.kind, chosen_entry(input)) {
        (Kind::Text(name), _) => (name, input.place, None),
        (_, Some(entry)) => (&entry.key, entry.place, Some(&entry.value)),
        _ => return reader.expected(input, format!("exactly one of {}", list(names))),
    };
    let Some(index) = names.clone().position(|known| known == &**name) else {
        let message = format!("{} has no choice {}", reader.subject(), quote(name));
        return reader.fail(place, message, Some(suggest(name, "choice", names)));
    };
    let is_empty = |data: &Input| matches!(&data.kind, Kind::Table(entries) if entries.is_empty());
    match (variants[index].fields.is_empty(), data) {
        (false, None) => reader.expected(input, format!("`{{ {name} = ... }}`")),
        (true, Some(data)) if !is_empty(data) => reader.expected(input, format!("`\"{name}\"`")),
        _ => Some((index, data.unwrap_or(input))),
    }
}

/// The one key of an enum's table. An override that picks another variant leaves the old key
/// before its own, so only the keys from the same file as the last one count.
fn chosen_entry(input: &Input) -> Option<&Entry> {
    let Kind::Table(entries) = &input.kind else { return None };
    let (last, others) = entries.split_last()?;
    others.iter().all(|entry| entry.place.source != last.place.source).then_some(last)
}
