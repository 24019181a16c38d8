//! The value that something starts with when it is added.

use std::ops::Bound;

use super::literal::Literal;
use super::values::unwrapped;
use dotwork_bake::schema::{Range, Schema, Shape, TypeSchema};

/// Makes the least that reads: required fields only, and numbers near zero.
pub(super) struct Blank {
    /// What a reference to an object starts as.
    pub(super) object: String,
    /// Set when a file's path was needed, and left empty.
    pub(super) lacks_file: bool,
    /// How many types are being made, one inside the other.
    pub(super) depth: usize,
}

impl Blank {
    /// An enum whose first variant holds the enum would otherwise never end.
    const DEEPEST: usize = 8;

    pub(super) fn value(&mut self, schema: &Schema, range: Option<Range>) -> Literal {
        let (schema, range) = unwrapped(schema.clone(), range);
        match schema {
            Schema::Bool => Literal::Spelled("false".into()),
            Schema::Integer { min, .. } => {
                Literal::Spelled((number(range).ceil() as i128).max(min).to_string())
            }
            Schema::Float => Literal::F64(number(range)),
            Schema::Text | Schema::Optional(_) => Literal::Text(String::new()),
            Schema::Color => Literal::Text("#ffffff".into()),
            Schema::Rotation => Literal::List(vec![Literal::F32(0.0); 3]),
            Schema::Object => Literal::Text(self.object.clone()),
            Schema::Prefab | Schema::Asset | Schema::Mesh => {
                self.lacks_file = true;
                Literal::Text(String::new())
            }
            Schema::AnyOf(forms) => self.value(forms.first().unwrap_or(&Schema::Text), range),
            Schema::Map(_) => Literal::Table(Vec::new()),
            Schema::List { item, len } => {
                Literal::List((0..len.unwrap_or(0)).map(|_| self.value(&item, range)).collect())
            }
            Schema::Type(_, describe) => self.shape(&describe().shape),
        }
    }

    pub(super) fn variant(&mut self, variant: &TypeSchema) -> Literal {
        match &variant.shape {
            Shape::Unit => Literal::Text(variant.name.into()),
            shape => Literal::Table(vec![(variant.name.into(), self.shape(shape))]),
        }
    }

    fn shape(&mut self, shape: &Shape) -> Literal {
        self.depth += 1;
        let literal = match shape {
            _ if self.depth > Self::DEEPEST => None,
            Shape::Unit => None,
            Shape::Wrapper(field) => Some(self.value(&field.schema, field.range)),
            Shape::Fields(fields) => {
                let required = fields.iter().filter(|field| field.default.is_none());
                let entries = required.map(|f| (f.name.into(), self.value(&f.schema, f.range)));
                Some(Literal::Table(entries.collect()))
            }
            Shape::Variants(all) => {
                let unit = all.iter().find(|variant| matches!(variant.shape, Shape::Unit));
                unit.or(all.first()).map(|variant| self.variant(variant))
            }
        };
        self.depth -= 1;
        literal.unwrap_or(Literal::Table(Vec::new()))
    }
}

/// 0 or else 1, if the range has it; otherwise its middle, or something by its one end.
fn number(range: Option<Range>) -> f64 {
    let Some(range) = range else { return 0.0 };
    let end = |bound| match bound {
        Bound::Included(end) | Bound::Excluded(end) => Some(end),
        Bound::Unbounded => None,
    };
    let others = match (end(range.start), end(range.end)) {
        (Some(start), Some(end)) => [start, start.midpoint(end)],
        (Some(start), None) => [start, start + 1.0],
        (None, end) => [0.0, -1.0].map(|step| end.unwrap_or(0.0) + step),
    };
    [0.0, 1.0].into_iter().chain(others).find(|&number| range.contains(number)).unwrap_or(0.0)
}
