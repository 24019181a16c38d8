//! Where two values first differ.

use std::fmt;

use super::{RecordValue, Value};
use crate::path;

/// The first place where two values differ, and what each has there.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference<'a> {
    /// The way there, such as `route[2].position.x`. Empty if the values differ as wholes.
    pub path: String,
    /// What the first value has. `None` if it lacks this element or key.
    pub left: Option<&'a Value>,
    /// What the second value has. `None` if it lacks this element or key.
    pub right: Option<&'a Value>,
}

impl<'a> Difference<'a> {
    fn here(left: Option<&'a Value>, right: Option<&'a Value>) -> Self {
        Self { path: String::new(), left, right }
    }

    fn within(mut self, step: &str) -> Self {
        path::prepend(&mut self.path, step);
        self
    }
}

impl fmt::Display for Difference<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [left, right] =
            [self.left, self.right].map(|side| side.map_or("nothing".into(), Value::to_string));
        write!(f, "{} differs: {left} against {right}", path::Quoted(&self.path))
    }
}

pub(super) fn diff<'a>(left: &'a Value, right: &'a Value) -> Option<Difference<'a>> {
    match (left, right) {
        (Value::Option(Some(a)), Value::Option(Some(b))) => diff(a, b),
        (Value::List(a), Value::List(b)) => elements(a, b, |index| format!("[{index}]")),
        (Value::Tuple(a), Value::Tuple(b)) => elements(a, b, |index| index.to_string()),
        (Value::Map(a), Value::Map(b)) => entries(a, b),
        (Value::Struct(a), Value::Struct(b)) if same_names(a, b) => fields(a, b),
        (Value::Variant(a), Value::Variant(b)) if same_names(a, b) => {
            fields(a, b).map(|found| found.within(&a.name))
        }
        _ if same_leaf(left, right) => None,
        _ => Some(Difference::here(Some(left), Some(right))),
    }
}

fn elements<'a>(
    a: &'a [Value],
    b: &'a [Value],
    step: fn(usize) -> String,
) -> Option<Difference<'a>> {
    (0..a.len().max(b.len())).find_map(|index| {
        let found = match (a.get(index), b.get(index)) {
            (Some(a), Some(b)) => diff(a, b)?,
            (a, b) => Difference::here(a, b),
        };
        Some(found.within(&step(index)))
    })
}

fn entries<'a>(a: &'a [(Value, Value)], b: &'a [(Value, Value)]) -> Option<Difference<'a>> {
    let at = |key: &Value, found: Difference<'a>| found.within(&format!("[{key}]"));
    let mut index = 0;
    while let (Some(a), Some(b)) = (a.get(index), b.get(index))
        && a.0 == b.0
    {
        if let Some(found) = diff(&a.1, &b.1) {
            return Some(at(&a.0, found));
        }
        index += 1;
    }
    // The keys first differ here. Both maps are sorted, so one of these two keys is missing from the other.
    match (a.get(index), b.get(index)) {
        (Some((key, value)), _) if b[index..].iter().all(|entry| entry.0 != *key) => {
            Some(at(key, Difference::here(Some(value), None)))
        }
        (_, Some((key, value))) => Some(at(key, Difference::here(None, Some(value)))),
        _ => None,
    }
}

fn same_names(a: &RecordValue, b: &RecordValue) -> bool {
    a.name == b.name
        && a.fields.iter().map(|field| &field.0).eq(b.fields.iter().map(|field| &field.0))
}

fn fields<'a>(a: &'a RecordValue, b: &'a RecordValue) -> Option<Difference<'a>> {
    a.fields.iter().zip(&b.fields).find_map(|((name, a), (_, b))| Some(diff(a, b)?.within(name)))
}

fn same_leaf(left: &Value, right: &Value) -> bool {
    macro_rules! leaves {
        ($($exact:ident)*) => {
            match (left, right) {
                $((Value::$exact(a), Value::$exact(b)) => a == b,)*
                (Value::F32(a), Value::F32(b)) => a == b || a.is_nan() && b.is_nan(),
                (Value::F64(a), Value::F64(b)) => a == b || a.is_nan() && b.is_nan(),
                (Value::Blob(a), Value::Blob(b)) => a.content_hash() == b.content_hash(),
                (Value::Option(None), Value::Option(None)) => true,
                _ => false,
            }
        };
    }
    leaves!(Bool Char U8 U16 U32 U64 U128 I8 I16 I32 I64 I128 String Entity Opaque)
}
