//! What an authoring type looks like, for editors and the inspector.

use std::any::TypeId;
use std::fmt;
use std::ops::{Bound, RangeBounds};

use crate::authoring::field::Value;
use crate::authoring::fingerprint::Digest;

/// The form that a field takes in a scene file.
#[derive(Clone, Debug)]
pub enum Schema {
    /// `true` or `false`.
    Bool,
    /// A whole number.
    Integer {
        /// The least that the Rust type holds.
        min: i128,
        /// The most that the Rust type holds.
        max: i128,
    },
    /// Any finite number.
    Float,
    /// A string.
    Text,
    /// A [`Color`](dotwork_graphics::Color).
    Color,
    /// Three angles in degrees, or the four numbers of a quaternion.
    Rotation,
    /// An [`ObjectRef`](crate::ObjectRef).
    Object,
    /// An [`EmbeddedPrefab`](crate::EmbeddedPrefab) or a [`StreamedPrefab`](crate::StreamedPrefab).
    Prefab,
    /// An [`AssetPath`](crate::AssetPath).
    Asset,
    /// A model, or one of its meshes as `FILE#NAME`.
    Mesh,
    /// Any of several forms.
    AnyOf(Vec<Schema>),
    /// A table with keys of the author's choosing, and values of this form.
    Map(Box<Schema>),
    /// A value that may be left out.
    Optional(Box<Schema>),
    /// A list, array or vector.
    List {
        /// The form of each item.
        item: Box<Schema>,
        /// The number of items, where it is fixed.
        len: Option<usize>,
    },
    /// A struct or enum. It is described on request, because it may contain itself.
    Type(TypeId, fn() -> TypeSchema),
}

impl Schema {
    /// Adds what decides the value that a given text is read as: names, forms and defaults. `seen`
    /// has the types that were added already.
    pub(crate) fn digest(&self, digest: &mut Digest, seen: &mut Vec<TypeId>) {
        match self {
            Self::AnyOf(forms) => {
                forms.iter().for_each(|form| form.digest(digest.text("or"), seen))
            }
            Self::Map(item) => item.digest(digest.text("map"), seen),
            Self::Optional(item) => item.digest(digest.text("optional"), seen),
            Self::List { item, len } => {
                item.digest(digest.text("list").count(len.unwrap_or(0)), seen)
            }
            Self::Type(id, describe) => match seen.iter().position(|known| known == id) {
                Some(known) => _ = digest.count(known),
                None => {
                    seen.push(*id);
                    describe().digest(digest, seen);
                }
            },
            // The range of a `usize` differs between machines.
            Self::Integer { .. } => _ = digest.text("Integer"),
            plain => _ = digest.text(&format!("{plain:?}")),
        }
    }
}

/// A struct or enum, or one variant of an enum.
#[derive(Clone, Debug)]
pub struct TypeSchema {
    /// The name in scene files.
    pub name: &'static str,
    /// The doc comment.
    pub docs: &'static str,
    /// What it holds.
    pub shape: Shape,
}

impl TypeSchema {
    /// A type or variant that scene files call `name`.
    pub fn new(name: &'static str, docs: &'static str, shape: Shape) -> Self {
        Self { name, docs, shape }
    }

    fn digest(&self, digest: &mut Digest, seen: &mut Vec<TypeId>) {
        let (fields, variants): (&[_], &[_]) = match &self.shape {
            Shape::Unit => (&[], &[]),
            Shape::Fields(fields) => (fields, &[]),
            Shape::Wrapper(field) => (std::slice::from_ref(&**field), &[]),
            Shape::Variants(variants) => (&[], variants),
        };
        digest.text(self.name).count(fields.len()).count(variants.len());
        for field in fields {
            field.default.as_ref().unwrap_or(&Value::Nothing).digest(digest.text(field.name));
            field.schema.digest(digest, seen);
        }
        variants.iter().for_each(|variant| variant.digest(digest, seen));
    }
}

/// What a struct, enum or variant holds.
#[derive(Clone, Debug)]
pub enum Shape {
    /// Nothing: a variant that is written as its name alone.
    Unit,
    /// Named fields, written as a table.
    Fields(Vec<FieldSchema>),
    /// One unnamed field, written as that field's value.
    Wrapper(Box<FieldSchema>),
    /// One of several variants.
    Variants(Vec<TypeSchema>),
}

/// One field.
#[derive(Clone, Debug)]
pub struct FieldSchema {
    /// The name in scene files.
    pub name: &'static str,
    /// The doc comment.
    pub docs: &'static str,
    /// The form of its value.
    pub schema: Schema,
    /// The value when the field is left out. Without one, the field is required.
    pub default: Option<Value>,
    /// The bounds on each number in it.
    pub range: Option<Range>,
    /// Whether an inspector should leave it out.
    pub hidden: bool,
}

impl FieldSchema {
    /// A field that is required, shown and unbounded.
    pub fn new(name: &'static str, docs: &'static str, schema: Schema) -> Self {
        Self { name, docs, schema, default: None, range: None, hidden: false }
    }
}

/// Bounds on a number. Displays as words, such as "from 0 to 1".
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    /// The lower bound.
    pub start: Bound<f64>,
    /// The upper bound.
    pub end: Bound<f64>,
}

/// A number that can bound a [`Range`].
pub trait Limit: Copy + sealed::Sealed {
    /// The number as a person would type it.
    fn to_f64(self) -> f64;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! limits {
    ($($number:ty)*) => {$(
        impl sealed::Sealed for $number {}

        impl Limit for $number {
            fn to_f64(self) -> f64 {
                self as f64
            }
        }
    )*};
}
limits!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize f64);

impl sealed::Sealed for f32 {}

impl Limit for f32 {
    fn to_f64(self) -> f64 {
        // Widening 0.1f32 gives a little more than the 0.1 that a file would hold.
        self.to_string().parse().unwrap_or(self.into())
    }
}

impl Range {
    /// From any Rust range of numbers.
    pub fn new<T: Limit>(range: impl RangeBounds<T>) -> Self {
        let widen = |bound: Bound<&T>| bound.map(|limit| limit.to_f64());
        Self { start: widen(range.start_bound()), end: widen(range.end_bound()) }
    }

    /// Whether a number is within the bounds.
    pub fn contains(&self, number: f64) -> bool {
        (self.start, self.end).contains(&number)
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let start = match (self.start, self.end) {
            (Bound::Included(start), Bound::Included(end)) => {
                return write!(f, "from {start} to {end}");
            }
            (Bound::Included(start), _) => Some(format!("at least {start}")),
            (Bound::Excluded(start), _) => Some(format!("more than {start}")),
            (Bound::Unbounded, _) => None,
        };
        let end = match self.end {
            Bound::Included(end) => Some(format!("at most {end}")),
            Bound::Excluded(end) => Some(format!("less than {end}")),
            Bound::Unbounded => None,
        };
        f.write_str(&start.into_iter().chain(end).collect::<Vec<_>>().join(" and "))
    }
}
