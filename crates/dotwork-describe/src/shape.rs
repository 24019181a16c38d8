//! Types as data.
//!
//! Files hold encoded shapes, so the order of the variants and fields here is part of the format:
//! add variants at the end, and change nothing else.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use dotwork_macros::Describe;

use crate::decoder::Decoder;
use crate::encoder::Encoder;
use crate::hasher::StateHasher;
use crate::notes::{FieldDefault, Hint, Notes};
use crate::scope::Scope;
use crate::value::{Value, read_in_scope};

/// The layout of a type's encoded values.
///
/// Equal shapes read the same bytes the same way. A shape can itself be encoded, so that a file
/// can describe its own types. Aliases, defaults and other [`Notes`] are not
/// encoded, compared or fingerprinted.
///
/// `Box` and `Arc` have the shape of their contents.
#[derive(Describe, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// A number, `bool` or `char`.
    Primitive(Primitive),
    /// UTF-8 text.
    String,
    /// An entity handle.
    Entity,
    /// A value or none.
    Option(Box<Shape>),
    /// Any number of elements, in order.
    List(Box<Shape>),
    /// Any number of distinct elements.
    Set(Box<Shape>),
    /// Exactly this many elements.
    Array(Box<Shape>, u64),
    /// Distinct keys, each with a value.
    Map(Box<Shape>, Box<Shape>),
    /// One value of each shape.
    Tuple(Vec<Shape>),
    /// A struct.
    Struct(Record),
    /// An enum.
    Enum(Enum),
    /// A struct or enum that encloses this place: 0 is the nearest, 1 the one around that.
    Recursive(u32),
    /// A reference to a [blob](crate::BlobData) with contents of the named type.
    Blob(Arc<str>),
    /// The named type, which has no description. It takes no bytes.
    Opaque(Arc<str>),
}

/// A type with no parts. `usize` and `isize` count as 64 bits wide.
#[derive(Describe, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each variant is the Rust type of its name")]
#[non_exhaustive]
pub enum Primitive {
    Bool,
    Char,
    U8,
    U16,
    U32,
    U64,
    U128,
    I8,
    I16,
    I32,
    I64,
    I128,
    F32,
    F64,
}

/// A struct, or one variant of an enum.
#[derive(Describe, Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// Its stable name.
    pub name: Arc<str>,
    /// How its fields are shown.
    pub style: Style,
    /// Its fields in encoded order, less the skipped ones.
    pub fields: Vec<Field>,
    /// Its docs and other notes.
    #[describe(skip)]
    pub notes: Notes,
}

/// How the fields of a [`Record`] are shown.
#[derive(Describe, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    /// By name. A unit struct or variant has this style and no fields.
    Named,
    /// By position. The fields are named `0`, `1` and so on.
    Tuple,
    /// As an array, though the fields have names: a vector, quaternion or matrix.
    Vector,
}

/// A field of a [`Record`].
#[derive(Describe, Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Its stable name.
    pub name: Arc<str>,
    /// Its type.
    pub shape: Shape,
    /// Its docs and other notes.
    #[describe(skip)]
    pub notes: Notes,
}

/// An enum.
#[derive(Describe, Clone, Debug, PartialEq, Eq)]
pub struct Enum {
    /// Its stable name.
    pub name: Arc<str>,
    /// Its variants. A value is encoded with its variant's index here, not its discriminant.
    pub variants: Vec<Record>,
    /// Its docs and other notes.
    #[describe(skip)]
    pub notes: Notes,
}

impl Shape {
    /// The notes of a struct or enum.
    pub fn notes(&self) -> Option<&Notes> {
        match self {
            Self::Struct(Record { notes, .. }) | Self::Enum(Enum { notes, .. }) => Some(notes),
            _ => None,
        }
    }

    /// What a struct or enum stands for, if tools should treat it specially.
    pub fn hint(&self) -> Option<Hint> {
        self.notes()?.hint
    }

    /// The same type, with a copy of itself wherever it refers to itself.
    ///
    /// Each part of the result is then a complete shape. A tool that unfolds every struct and enum
    /// before it looks at the fields never meets [`Shape::Recursive`].
    pub fn unfolded(&self) -> Cow<'_, Self> {
        if !self.parts().any(|part| part.refers_to(0)) || self.notes().is_none() {
            return Cow::Borrowed(self);
        }
        let mut copy = self.clone();
        copy.parts_mut().into_iter().for_each(|part| part.substitute(0, self));
        Cow::Owned(copy)
    }

    /// Whether it mentions the struct or enum that encloses it `up` levels out.
    fn refers_to(&self, up: u32) -> bool {
        let up_from_parts = up + u32::from(self.notes().is_some());
        *self == Self::Recursive(up) || self.parts().any(|part| part.refers_to(up_from_parts))
    }

    /// Puts `target` in place of each mention that [`refers_to`](Self::refers_to) would find.
    fn substitute(&mut self, up: u32, target: &Self) {
        if *self == Self::Recursive(up) {
            return self.clone_from(target);
        }
        let up_from_parts = up + u32::from(self.notes().is_some());
        self.parts_mut().into_iter().for_each(|part| part.substitute(up_from_parts, target));
    }

    /// The struct itself, or the variants of an enum. Other shapes have no records.
    pub fn records(&self) -> &[Record] {
        match self {
            Self::Struct(record) => std::slice::from_ref(record),
            Self::Enum(shape) => &shape.variants,
            _ => &[],
        }
    }

    /// The shapes that lie directly in this one.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let (first, rest): (Option<&Self>, &[Self]) = match self {
            Self::Option(inner) | Self::List(inner) | Self::Set(inner) | Self::Array(inner, _) => {
                (Some(inner), &[])
            }
            Self::Map(key, value) => (Some(key), std::slice::from_ref(value)),
            Self::Tuple(parts) => (None, parts),
            _ => (None, &[]),
        };
        let fields = self.records().iter().flat_map(|record| &record.fields);
        first.into_iter().chain(rest).chain(fields.map(|field| &field.shape))
    }

    /// The shapes that lie directly in this one, to edit.
    pub fn parts_mut(&mut self) -> Vec<&mut Self> {
        let records = match self {
            Self::Option(inner) | Self::List(inner) | Self::Set(inner) | Self::Array(inner, _) => {
                return vec![inner];
            }
            Self::Map(key, value) => return vec![key, value],
            Self::Tuple(parts) => return parts.iter_mut().collect(),
            Self::Struct(record) => std::slice::from_mut(record),
            Self::Enum(shape) => &mut shape.variants,
            _ => &mut [],
        };
        records.iter_mut().flat_map(|it| &mut it.fields).map(|field| &mut field.shape).collect()
    }

    /// The earlier names of a struct or enum. A shape from a file has none.
    pub fn aliases(&self) -> &'static [&'static str] {
        self.notes().map_or(&[], |notes| notes.aliases)
    }

    /// A field marked `skip`, at any depth, such as `Route.cache`: what encoding and decoding a value
    /// would reset. A shape from a file has none.
    pub fn skipped_field(&self) -> Option<String> {
        self.find_field(|notes| notes.skipped)
    }

    /// A field, at any depth, that holds an entity which remapping cannot reach, such as one in a
    /// field marked `skip` whose type has no description. A shape from a file has none.
    pub fn hidden_entity_field(&self) -> Option<String> {
        self.find_field(|notes| notes.hidden_entity)
    }

    /// The first field that `noted` finds in the notes of a record.
    fn find_field(&self, noted: fn(&Notes) -> Option<&'static str>) -> Option<String> {
        let within = |shape: &Self| shape.find_field(noted);
        let in_record = |record: &Record| match noted(&record.notes) {
            Some(field) => Some(format!("{}.{field}", record.name)),
            None => record.fields.iter().find_map(|field| within(&field.shape)),
        };
        match self.records() {
            [] => self.parts().find_map(within),
            records => records.iter().find_map(in_record),
        }
    }

    /// A hash of the shape, the same on every platform and in every build.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = StateHasher::new();
        hasher.value(self);
        hasher.finish()
    }
}

impl Record {
    /// A record with no aliases.
    pub fn new(name: &str, style: Style, fields: Vec<Field>) -> Self {
        Self { name: name.into(), style, fields, notes: Notes::default() }
    }

    /// Sets the names that it had before.
    #[must_use]
    pub fn with_aliases(mut self, aliases: &'static [&'static str]) -> Self {
        self.notes.aliases = aliases;
        self
    }

    /// Sets what it stands for.
    #[must_use]
    pub fn with_hint(mut self, hint: Hint) -> Self {
        self.notes.hint = Some(hint);
        self
    }

    /// Its one field, if it is a tuple struct or variant with just one. JSON, scene files and
    /// editors show such a record as that field.
    pub fn wrapped(&self) -> Option<&Field> {
        match (self.style, &self.fields[..]) {
            (Style::Tuple, [only]) => Some(only),
            _ => None,
        }
    }

    /// Notes that it also has a field of type `T`, which is not encoded.
    #[doc(hidden)]
    #[must_use]
    pub fn with_skipped<T>(mut self, name: &'static str) -> Self {
        self.notes.skipped = self.notes.skipped.or((size_of::<T>() > 0).then_some(name));
        self
    }

    /// Notes whether one of its fields holds an entity that remapping cannot reach.
    #[doc(hidden)]
    #[must_use]
    pub fn with_hidden_entity(mut self, name: &'static str, is_hidden: bool) -> Self {
        self.notes.hidden_entity = self.notes.hidden_entity.or(is_hidden.then_some(name));
        self
    }
}

impl Field {
    /// A field with no aliases and no default.
    pub fn new(name: &str, shape: Shape) -> Self {
        Self { name: name.into(), shape, notes: Notes::default() }
    }

    /// Sets the names that it had before.
    #[must_use]
    pub fn with_aliases(mut self, aliases: &'static [&'static str]) -> Self {
        self.notes.aliases = aliases;
        self
    }

    /// Sets what it gets when older data lacks it. `write` encodes that value and returns `true`,
    /// or writes nothing and returns `false` if there is none.
    #[must_use]
    pub fn with_default(mut self, write: fn(&mut Encoder) -> bool) -> Self {
        self.notes.default = Some(FieldDefault::Encoded(write));
        self
    }

    /// As [`with_default`](Self::with_default), for a default that is made as a [`Value`].
    #[must_use]
    pub fn with_default_value(mut self, make: fn() -> Option<Value>) -> Self {
        self.notes.default = Some(FieldDefault::Value(make));
        self
    }

    /// What it gets when data lacks it. If its type is recursive, take the field from an
    /// [unfolded](Shape::unfolded) shape.
    pub fn default_value(&self) -> Option<Value> {
        self.default_in(&Scope::root(&self.shape))
    }

    /// Its default, given the scope of its shape.
    pub(crate) fn default_in(&self, scope: &Scope) -> Option<Value> {
        let mut out = Encoder::new();
        match self.notes.default? {
            FieldDefault::Value(make) => return make(),
            FieldDefault::Encoded(write) => write(&mut out).then_some(())?,
        }
        let blobs = out.blobs().to_vec();
        let bytes = out.finish().ok()?;
        let mut input = Decoder::new(&bytes).with_blobs(&blobs);
        let value = read_in_scope(scope, &mut input).ok()?;
        input.finish().ok().map(|()| value)
    }
}

impl Enum {
    /// An enum with no aliases.
    pub fn new(name: &str, variants: Vec<Record>) -> Self {
        Self { name: name.into(), variants, notes: Notes::default() }
    }

    /// Sets the names that it had before.
    #[must_use]
    pub fn with_aliases(mut self, aliases: &'static [&'static str]) -> Self {
        self.notes.aliases = aliases;
        self
    }

    /// Sets what it stands for.
    #[must_use]
    pub fn with_hint(mut self, hint: Hint) -> Self {
        self.notes.hint = Some(hint);
        self
    }
}

impl Primitive {
    /// The least and the greatest value of an integer type. That of `u128` stops at `i128::MAX`.
    pub fn integer_limits(self) -> Option<[i128; 2]> {
        Some(match self {
            Self::U8 => [0, u8::MAX.into()],
            Self::U16 => [0, u16::MAX.into()],
            Self::U32 => [0, u32::MAX.into()],
            Self::U64 => [0, u64::MAX.into()],
            Self::U128 => [0, i128::MAX],
            Self::I8 => [i8::MIN.into(), i8::MAX.into()],
            Self::I16 => [i16::MIN.into(), i16::MAX.into()],
            Self::I32 => [i32::MIN.into(), i32::MAX.into()],
            Self::I64 => [i64::MIN.into(), i64::MAX.into()],
            Self::I128 => [i128::MIN, i128::MAX],
            Self::Bool | Self::Char | Self::F32 | Self::F64 => return None,
        })
    }
}

impl fmt::Display for Primitive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// Prints the type much as Rust would write it, such as `Option<[f32; 3]>`.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Primitive(primitive) => primitive.fmt(f),
            Self::String => f.write_str("String"),
            Self::Entity => f.write_str("Entity"),
            Self::Option(inner) => write!(f, "Option<{inner}>"),
            Self::List(element) => write!(f, "Vec<{element}>"),
            Self::Set(element) => write!(f, "Set<{element}>"),
            Self::Array(element, len) => write!(f, "[{element}; {len}]"),
            Self::Map(key, value) => write!(f, "Map<{key}, {value}>"),
            Self::Tuple(parts) => {
                let parts: Vec<_> = parts.iter().map(Self::to_string).collect();
                write!(f, "({}{})", parts.join(", "), if parts.len() == 1 { "," } else { "" })
            }
            Self::Struct(Record { name, .. }) | Self::Enum(Enum { name, .. }) => f.write_str(name),
            Self::Recursive(_) => f.write_str("Self"),
            Self::Blob(name) => write!(f, "Blob<{name}>"),
            Self::Opaque(name) => f.write_str(name),
        }
    }
}
