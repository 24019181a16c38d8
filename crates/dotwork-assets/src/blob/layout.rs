//! How a blob type is laid out in memory.
//!
//! A type's [`Shape`] leaves out what its encoding does not depend on: boxes, kinds of text, skipped
//! fields and discriminants. A blob is read in place, so all of those matter, and a [`BlobType`] adds
//! them. Files hold these types encoded as they stand, so a change to one of them is a new format.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use dotwork_describe::{Describe, Primitive, Shape};

use super::content::BlobContent;
use crate::sync::lock;

/// All that is needed to read a blob without its Rust type.
#[derive(Describe, Clone, Debug, PartialEq)]
pub(crate) struct BlobType {
    /// The fingerprint of `shape`.
    pub fingerprint: u64,
    pub root: Layout,
    pub records: Vec<RecordLayout>,
    pub shape: Shape,
}

/// The way that rkyv stores a value.
#[derive(Describe, Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "only the code that `#[blob]` generates can name it")]
pub enum Layout {
    Primitive(Primitive),
    String,
    Option(Box<Layout>),
    Array(Box<Layout>, u32),
    Tuple(Vec<Layout>),
    /// A `Box`, or if it is shared an `Arc`.
    Link {
        is_shared: bool,
        target: Box<Layout>,
    },
    /// A link and a length: a `Vec`, or a `Box` or `Arc` of a slice or of a `str`.
    Slice {
        is_shared: bool,
        element: Box<Layout>,
    },
    /// A `BTreeMap`. A `BTreeSet` is one whose values are empty.
    BTree(Box<Layout>, Box<Layout>),
    /// A struct or an enum, by its index among the records of the blob's type.
    Record(u32),
    /// A type or an adaptor that only rkyv knows, by its name, with what it wraps.
    Foreign(String, Vec<Layout>),
}

/// A struct, which has one variant, or an enum.
#[derive(Describe, Clone, Debug, Default, PartialEq)]
pub(crate) struct RecordLayout {
    pub name: String,
    /// The fingerprint of its shape, and its size. They reveal a change to a skipped or foreign
    /// field, and are zero in a layout that was worked out from a shape.
    pub checks: [u64; 2],
    pub is_enum: bool,
    pub variants: Vec<VariantLayout>,
}

#[derive(Describe, Clone, Debug, PartialEq)]
pub(crate) struct VariantLayout {
    pub discriminant: u8,
    /// Each field has its name if the shape skips it.
    pub fields: Vec<(Option<String>, Layout)>,
}

impl Layout {
    /// The layout of something foreign, called `name`, that wraps this.
    #[must_use]
    pub fn within(self, name: &str) -> Self {
        Self::Foreign(name.into(), vec![self])
    }

    fn has_foreign_part(&self) -> bool {
        match self {
            Self::Primitive(_) | Self::String | Self::Record(_) => false,
            Self::Option(part) | Self::Array(part, _) => part.has_foreign_part(),
            Self::Link { target: part, .. } | Self::Slice { element: part, .. } => {
                part.has_foreign_part()
            }
            Self::Tuple(parts) => parts.iter().any(Self::has_foreign_part),
            Self::BTree(key, value) => key.has_foreign_part() || value.has_foreign_part(),
            Self::Foreign(..) => true,
        }
    }
}

impl BlobType {
    /// The result is cached, since describing a type takes far longer than making a small blob.
    pub fn of<T: BlobContent>() -> Arc<Self> {
        Self::cached(TypeId::of::<T>(), T::shape, T::root_layout)
    }

    fn cached(id: TypeId, shape: fn() -> Shape, layout: fn(&mut Records) -> Layout) -> Arc<Self> {
        static KNOWN: Mutex<BTreeMap<TypeId, Arc<BlobType>>> = Mutex::new(BTreeMap::new());
        if let Some(known) = lock(&KNOWN).get(&id) {
            return known.clone();
        }
        let (shape, mut records) = (shape(), Records::default());
        let root = layout(&mut records);
        let new = Self { fingerprint: shape.fingerprint(), root, records: records.layouts, shape };
        lock(&KNOWN).entry(id).or_insert(Arc::new(new)).clone()
    }

    /// Whether some part is stored in a way that only rkyv knows.
    pub fn has_foreign_part(&self) -> bool {
        let variants = self.records.iter().flat_map(|record| &record.variants);
        self.root.has_foreign_part()
            || variants.flat_map(|variant| &variant.fields).any(|field| field.1.has_foreign_part())
    }

    /// The type that has this shape and no boxes, skipped fields or explicit discriminants.
    pub fn plain(shape: &Shape) -> Option<Self> {
        let mut records = Vec::new();
        let root = plain_layout(shape, &mut records, &mut Vec::new())?;
        Some(Self { fingerprint: shape.fingerprint(), root, records, shape: shape.clone() })
    }

    /// This type as it was when it had `shape`, given the plain shapes that some of its records had.
    pub fn with_records(&self, shape: Shape, replaced: &[&Shape]) -> Option<Self> {
        let mut records = self.records.clone();
        for (index, record) in self.records.iter().enumerate() {
            if let Some(old) = replaced.iter().find(|old| old.to_string() == record.name) {
                let added = records.len();
                plain_layout(old, &mut records, &mut Vec::new())?;
                records[index] = records.get(added)?.clone();
            }
        }
        Some(Self { fingerprint: shape.fingerprint(), root: self.root.clone(), records, shape })
    }
}

/// `enclosing` has the indices of the records that `shape` lies in, outermost first.
fn plain_layout(
    shape: &Shape,
    records: &mut Vec<RecordLayout>,
    enclosing: &mut Vec<u32>,
) -> Option<Layout> {
    let mut part = |shape| plain_layout(shape, records, enclosing).map(Box::new);
    Some(match shape {
        &Shape::Primitive(primitive) => Layout::Primitive(primitive),
        Shape::String => Layout::String,
        Shape::Option(inner) => Layout::Option(part(inner)?),
        Shape::List(element) => Layout::Slice { is_shared: false, element: part(element)? },
        Shape::Set(key) => Layout::BTree(part(key)?, Box::new(Layout::Tuple(Vec::new()))),
        Shape::Array(element, len) => Layout::Array(part(element)?, (*len).try_into().ok()?),
        Shape::Map(key, value) => Layout::BTree(part(key)?, part(value)?),
        Shape::Tuple(parts) => {
            Layout::Tuple(parts.iter().map(|of| Some(*part(of)?)).collect::<Option<_>>()?)
        }
        Shape::Recursive(up) => Layout::Record(*enclosing.iter().rev().nth(*up as usize)?),
        Shape::Struct(_) | Shape::Enum(_) => {
            let (index, mut variants) = (records.len(), Vec::new());
            records.push(RecordLayout::default());
            enclosing.push(index as u32);
            for (discriminant, variant) in (0..=u8::MAX).zip(shape.records()) {
                let fields = variant.fields.iter();
                let fields =
                    fields.map(|of| Some((None, plain_layout(&of.shape, records, enclosing)?)));
                variants
                    .push(VariantLayout { discriminant, fields: fields.collect::<Option<_>>()? });
            }
            enclosing.pop();
            let (name, is_enum) = (shape.to_string(), matches!(shape, Shape::Enum(_)));
            records[index] = RecordLayout { name, checks: [0; 2], is_enum, variants };
            Layout::Record(index as u32)
        }
        _ => return None,
    })
}

/// The structs and enums of a blob type, which are collected as its layout is described.
#[derive(Debug, Default)]
pub struct Records {
    layouts: Vec<RecordLayout>,
    ids: Vec<TypeId>,
}

/// Each variant's explicit discriminant, and each of its fields with its name if it is skipped.
type Variants = Vec<(Option<u8>, Vec<(Option<&'static str>, Layout)>)>;

impl Records {
    /// The layout of a `#[blob]` type. Each is described once, so that it may contain itself.
    pub fn add<T: BlobContent>(
        &mut self,
        is_enum: bool,
        describe: fn(&mut Self) -> Variants,
    ) -> Layout {
        let header = || (T::stable_name().into(), T::shape(), size_of::<T::Archived>());
        self.add_once(TypeId::of::<T>(), header, is_enum, describe)
    }

    /// `header` gives the type's name, its shape and its size in a blob.
    fn add_once(
        &mut self,
        id: TypeId,
        header: fn() -> (String, Shape, usize),
        is_enum: bool,
        describe: fn(&mut Self) -> Variants,
    ) -> Layout {
        if let Some(index) = self.ids.iter().position(|&known| known == id) {
            return Layout::Record(index as u32);
        }
        let (index, mut discriminant) = (self.ids.len(), u8::MAX);
        self.ids.push(id);
        self.layouts.push(RecordLayout::default());
        let variants = describe(self).into_iter().map(|(explicit, fields)| {
            discriminant = explicit.unwrap_or(discriminant.wrapping_add(1));
            let fields = fields.into_iter().map(|(name, layout)| (name.map(String::from), layout));
            VariantLayout { discriminant, fields: fields.collect() }
        });
        let (name, shape, size) = header();
        self.layouts[index] = RecordLayout {
            name,
            checks: [shape.fingerprint(), size as u64],
            is_enum,
            variants: variants.collect(),
        };
        Layout::Record(index as u32)
    }
}
