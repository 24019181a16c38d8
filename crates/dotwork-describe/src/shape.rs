//! Types as data.
//!
//! Files hold encoded shapes, so the order of the variants and fields here is part of the format:
//! add variants at the end, and change nothing else.

use std::fmt;
use std::sync::Arc;

use crate::{Describe, Encoder, StateHasher};

/// The layout of a type's encoded values.
///
/// Equal shapes read the same bytes the same way. A shape can itself be encoded, so that a file
/// can describe its own types. Aliases and defaults are not encoded, compared or fingerprinted.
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
    #[describe(skip)]
    pub(crate) hints: Hints,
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
    #[describe(skip)]
    pub(crate) hints: Hints,
}

/// An enum.
#[derive(Describe, Clone, Debug, PartialEq, Eq)]
pub struct Enum {
    /// Its stable name.
    pub name: Arc<str>,
    /// Its variants. A value is encoded with its variant's index here, not its discriminant.
    pub variants: Vec<Record>,
    #[describe(skip)]
    pub(crate) hints: Hints,
}

/// What the running program knows about reading older data. It is no part of a shape's identity.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Hints {
    pub(crate) aliases: &'static [&'static str],
    /// Encodes the value of a field that old data lacks, and says whether there is one.
    pub(crate) default: Option<fn(&mut Encoder) -> bool>,
    /// A record's first field that is marked `skip` and holds anything.
    pub(crate) skipped: Option<&'static str>,
    /// A record's first field that holds an entity which remapping cannot reach.
    pub(crate) hidden_entity: Option<&'static str>,
}

impl PartialEq for Hints {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Hints {}

impl Shape {
    /// The earlier names of a struct or enum. A shape from a file has none.
    pub fn aliases(&self) -> &'static [&'static str] {
        match self {
            Self::Struct(Record { hints, .. }) | Self::Enum(Enum { hints, .. }) => hints.aliases,
            _ => &[],
        }
    }

    /// A field marked `skip`, at any depth, such as `Route.cache`: what encoding and decoding a value
    /// would reset. A shape from a file has none.
    pub fn skipped_field(&self) -> Option<String> {
        self.find_field(|hints| hints.skipped)
    }

    /// A field, at any depth, that holds an entity which [`Describe::map_entities`] passes by.
    #[doc(hidden)]
    pub fn hidden_entity_field(&self) -> Option<String> {
        self.find_field(|hints| hints.hidden_entity)
    }

    /// The first field that `noted` finds in the hints of a record.
    fn find_field(&self, noted: fn(&Hints) -> Option<&'static str>) -> Option<String> {
        let within = |shape: &Self| shape.find_field(noted);
        let in_record = |record: &Record| match noted(&record.hints) {
            Some(field) => Some(format!("{}.{field}", record.name)),
            None => record.fields.iter().find_map(|field| within(&field.shape)),
        };
        match self {
            Self::Option(inner) | Self::List(inner) | Self::Set(inner) | Self::Array(inner, _) => {
                within(inner)
            }
            Self::Map(key, value) => within(key).or_else(|| within(value)),
            Self::Tuple(parts) => parts.iter().find_map(within),
            Self::Struct(record) => in_record(record),
            Self::Enum(shape) => shape.variants.iter().find_map(in_record),
            _ => None,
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
        Self { name: name.into(), style, fields, hints: Hints::default() }
    }

    /// Sets the names that it had before.
    #[must_use]
    pub fn with_aliases(mut self, aliases: &'static [&'static str]) -> Self {
        self.hints.aliases = aliases;
        self
    }

    /// Notes that it also has a field of type `T`, which is not encoded.
    #[doc(hidden)]
    #[must_use]
    pub fn with_skipped<T>(mut self, name: &'static str) -> Self {
        self.hints.skipped = self.hints.skipped.or((size_of::<T>() > 0).then_some(name));
        self
    }

    /// Notes whether one of its fields holds an entity that remapping cannot reach.
    #[doc(hidden)]
    #[must_use]
    pub fn with_hidden_entity(mut self, name: &'static str, is_hidden: bool) -> Self {
        self.hints.hidden_entity = self.hints.hidden_entity.or(is_hidden.then_some(name));
        self
    }
}

impl Field {
    /// A field with no aliases and no default.
    pub fn new(name: &str, shape: Shape) -> Self {
        Self { name: name.into(), shape, hints: Hints::default() }
    }

    /// Sets the names that it had before.
    #[must_use]
    pub fn with_aliases(mut self, aliases: &'static [&'static str]) -> Self {
        self.hints.aliases = aliases;
        self
    }

    /// Sets what it gets when older data lacks it. `write` encodes that value and returns `true`,
    /// or writes nothing and returns `false` if there is none.
    #[must_use]
    pub fn with_default(mut self, write: fn(&mut Encoder) -> bool) -> Self {
        self.hints.default = Some(write);
        self
    }
}

impl Enum {
    /// An enum with no aliases.
    pub fn new(name: &str, variants: Vec<Record>) -> Self {
        Self { name: name.into(), variants, hints: Hints::default() }
    }

    /// Sets the names that it had before.
    #[must_use]
    pub fn with_aliases(mut self, aliases: &'static [&'static str]) -> Self {
        self.hints.aliases = aliases;
        self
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
