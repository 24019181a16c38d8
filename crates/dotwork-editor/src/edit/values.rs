//! One authored value together with its shape, as a scene file shows it.

use dotwork_bake::ObjectId;
use dotwork_bake::field::{Field, Input, Kind};
use dotwork_describe::{FieldPath, Hint, Notes, PathStep, Shape, Style, Value};
use dotwork_math::Quat;

/// One authored value: a component, a field, an item, or a setting of the object.
///
/// As in a scene file, an `Option` or a struct with one unnamed field stands for what it holds, and
/// a rotation is three angles in degrees.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SourceValue {
    /// What an [`Edit`](super::Edit) calls it.
    pub path: FieldPath,
    /// Its type.
    pub shape: Shape,
    /// Its doc comment, its range and whether it is hidden.
    pub notes: Notes,
    /// The value. That of an optional field which is left out is `Value::Option(None)`.
    pub value: Value,
    /// The value when it is left out. Without one, it is required.
    pub default: Option<Value>,
    /// What the TOML files say for it, with all overrides applied.
    pub(super) written: Option<Input>,
}

impl SourceValue {
    pub(super) fn new(
        path: FieldPath,
        shape: &Shape,
        mut notes: Notes,
        (value, default): (Value, Option<Value>),
        written: Option<&Input>,
    ) -> Self {
        let (mut shape, mut value) = (shape.unfolded().into_owned(), unwrapped(value));
        let mut default = default.map(unwrapped);
        loop {
            let inner = match (shape.hint(), &shape) {
                (_, Shape::Option(inner)) => inner,
                (None, Shape::Struct(record)) if let Some(field) = record.wrapped() => {
                    notes.range = notes.range.or(field.notes.range);
                    &field.shape
                }
                (Some(Hint::Untagged), _) if let Value::Variant(chosen) = value.clone() => {
                    let mut variants = shape.records().iter();
                    let own =
                        variants.find(|it| it.name == chosen.name).and_then(|it| it.wrapped());
                    let Some(own) = own else { break };
                    // A colour is read as four numbers, so only its spelling shows that it is one.
                    let is_text = written.is_some_and(|input| input.as_text().is_some());
                    let color = shape.parts().find(|it| is_text && it.hint() == Some(Hint::Color));
                    value = unwrapped(Value::Struct(chosen));
                    color.unwrap_or(&own.shape)
                }
                (Some(Hint::Rotation), _) => {
                    value = degrees(value, written);
                    default = default.map(|default| degrees(default, None));
                    &<[f32; 3]>::schema()
                }
                _ => break,
            };
            shape = inner.unfolded().into_owned();
        }
        Self { path, shape, notes, value, default, written: written.cloned() }
    }

    /// Its key, or its index in a list.
    pub fn name(&self) -> String {
        match self.path.steps().last() {
            Some(PathStep::Key(key)) => key.clone(),
            Some(PathStep::Index(index)) => index.to_string(),
            None => String::new(),
        }
    }

    /// The text that stands for it, such as that of a reference, a colour or a variant.
    pub fn text(&self) -> Option<&str> {
        self.written.as_ref().and_then(Input::as_text).or(match &self.value {
            Value::String(text) => Some(text),
            Value::Variant(variant) => Some(&variant.name),
            _ => self.file_name(),
        })
    }

    /// The path from the scene's folder, if it names a file.
    pub(super) fn file_name(&self) -> Option<&str> {
        let (Some(Hint::File), Value::Struct(file)) = (self.shape.hint(), &self.value) else {
            return None;
        };
        let (_, Value::String(name)) = file.fields.first()? else { return None };
        Some(name)
    }

    /// Its fields, items or entries; or the data of its variant, under the variant's name.
    pub fn children(&self) -> Vec<Self> {
        self.steps().iter().filter_map(|step| self.child(step)).collect()
    }

    /// Whether a file holds it as a name, whatever parts its value has.
    fn is_reference(&self) -> bool {
        matches!(self.shape.hint(), Some(Hint::Object | Hint::File | Hint::Mesh))
    }

    /// The steps that lead to its children.
    pub(super) fn steps(&self) -> Vec<PathStep> {
        let key = |key: &str| PathStep::Key(key.to_owned());
        match &self.value {
            _ if self.is_reference() => Vec::new(),
            Value::List(items) | Value::Tuple(items) => {
                (0..items.len()).map(PathStep::Index).collect()
            }
            Value::Struct(record) if record.style != Style::Named => {
                (0..record.fields.len()).map(PathStep::Index).collect()
            }
            Value::Struct(record) => record.fields.iter().map(|field| key(&field.0)).collect(),
            Value::Variant(variant) if !variant.fields.is_empty() => vec![key(&variant.name)],
            Value::Map(entries) => entries.iter().map(|entry| key(&key_text(&entry.0))).collect(),
            _ => Vec::new(),
        }
    }

    pub(super) fn child(&self, step: &PathStep) -> Option<Self> {
        let path = match step {
            PathStep::Key(key) => self.path.key(key),
            PathStep::Index(index) => self.path.index(*index),
        };
        let written =
            self.written.as_ref().and_then(|input| written_at(input, std::slice::from_ref(step)));
        let child = |shape: Option<&Shape>, notes, value: &Value, default| {
            // A value that an edit brings need not have the shape of the one that it replaces.
            let shape = shape.unwrap_or(&Shape::String);
            Some(Self::new(path, shape, notes, (value.clone(), default), written))
        };
        let mut inherited = Notes::default();
        inherited.range = self.notes.range;
        let (records, item) = (self.shape.records(), self.shape.parts().last());
        match (&self.value, step) {
            _ if self.is_reference() => None,
            (Value::List(items) | Value::Tuple(items), &PathStep::Index(index)) => {
                child(item, inherited, items.get(index)?, None)
            }
            (Value::Struct(record), &PathStep::Index(index)) if record.style != Style::Named => {
                child(item, inherited, &record.fields.get(index)?.1, None)
            }
            (Value::Struct(record), PathStep::Key(key)) if record.style == Style::Named => {
                let field = records.iter().flat_map(|it| &it.fields).find(|it| *it.name == **key);
                let notes = field.map(|field| field.notes).unwrap_or_default();
                let default = field.and_then(|field| field.default_value());
                child(field.map(|field| &field.shape), notes, self.value.field(key)?, default)
            }
            (Value::Variant(data), PathStep::Key(key)) if *data.name == **key => {
                let variant = records.iter().find(|variant| variant.name == data.name);
                let shape = variant.cloned().map(Shape::Struct);
                child(shape.as_ref(), Notes::default(), &Value::Struct(data.clone()), None)
            }
            (Value::Map(entries), PathStep::Key(key)) => {
                let entry = entries.iter().find(|entry| key_text(&entry.0) == *key)?;
                child(item, inherited, &entry.1, None)
            }
            _ => None,
        }
    }
}

/// What is written at the end of some steps from `input`.
pub(super) fn written_at<'a>(input: &'a Input, steps: &[PathStep]) -> Option<&'a Input> {
    steps.iter().try_fold(input, |input, step| match (step, &input.kind) {
        (PathStep::Key(key), _) => input.get(key),
        (PathStep::Index(index), Kind::List(items)) => items.get(*index),
        _ => None,
    })
}

fn key_text(key: &Value) -> String {
    if let Value::String(text) = key { text.clone() } else { key.to_string() }
}

/// Takes off each `Some`, and each struct with one unnamed field that is not a reference.
fn unwrapped(value: Value) -> Value {
    match value {
        _ if ObjectId::from_value(&value).is_some() => value,
        Value::Option(Some(inner)) => unwrapped(*inner),
        Value::Struct(mut record) if record.style == Style::Tuple && record.fields.len() == 1 => {
            unwrapped(record.fields.remove(0).1)
        }
        other => other,
    }
}

/// A rotation as angles. Many sets of angles give one rotation, so those that were written come first.
fn degrees(quaternion: Value, written: Option<&Input>) -> Value {
    if let Some(Kind::List(angles)) = written.map(|input| &input.kind)
        && angles.len() == 3
    {
        let angles = angles.iter().map(|angle| angle.as_number().unwrap_or(0.0) as f32);
        return Value::List(angles.map(Value::F32).collect());
    }
    let [Some(&Value::F32(x)), Some(&Value::F32(y)), Some(&Value::F32(z)), Some(&Value::F32(w))] =
        ["x", "y", "z", "w"].map(|name| quaternion.field(name))
    else {
        return quaternion;
    };
    // Adding zero turns -0 into 0.
    let tidy = |radians: f32| (radians.to_degrees() * 1e3).round() / 1e3 + 0.0;
    Quat { x, y, z, w }.to_euler().to_array().map(tidy).to_value()
}
