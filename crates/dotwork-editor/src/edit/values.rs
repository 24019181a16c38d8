//! A value together with its schema and what was written for it, as a tree for an editor to draw.

use dotwork_math::Quat;

use super::path::{FieldPath, Step};
use dotwork_bake::AuthoringScene;
use dotwork_bake::field::{Field, Input, Kind, Value};
use dotwork_bake::schema::{FieldSchema, Range, Schema, Shape, TypeSchema};

/// One authored value: a component, a field, an item, or a setting of the object.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SourceValue {
    /// Its key, or its index in a list.
    pub name: String,
    /// Its doc comment.
    pub docs: &'static str,
    /// What an [`Edit`](super::Edit) calls it.
    pub path: FieldPath,
    /// Which editor suits it.
    pub kind: ValueKind,
    /// The value. A rotation is three angles in degrees.
    pub value: Value,
    /// The text that stands for a reference, a mesh or the chosen variant. Otherwise it is empty.
    pub text: String,
    /// The value when it is left out. Without one, it is required.
    pub default: Option<Value>,
    /// The bounds on each number in it.
    pub range: Option<Range>,
    /// Whether an inspector should leave it out.
    pub is_hidden: bool,
    /// Whether the table that takes the object's edits has it, so that it can be removed there.
    pub is_set_here: bool,
    /// Its fields, items or entries; or the data of its variant, under the variant's name.
    pub children: Vec<SourceValue>,
    /// With no `Option` or wrapper around it.
    pub(super) schema: Schema,
    /// Whether a TOML file has it, here or in a prefab.
    pub(super) is_written: bool,
}

/// The sort of a [`SourceValue`]. An optional one that is left out has the sort that it would have.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ValueKind {
    /// `true` or `false`.
    Bool,
    /// A whole number.
    Integer {
        /// The least that its type holds.
        min: i128,
        /// The most that its type holds.
        max: i128,
    },
    /// Any finite number.
    Float,
    /// A string.
    Text,
    /// Four linear channels.
    Color,
    /// Up to four numbers, which are its children.
    Vector,
    /// A reference to an object.
    Object,
    /// The path of a prefab or an asset.
    File,
    /// One of these shapes, or a mesh of a model.
    Mesh(Vec<&'static str>),
    /// One of these variants.
    Choice(Vec<&'static str>),
    /// Named fields.
    Struct,
    /// Items.
    List {
        /// Whether items can be added and removed.
        can_grow: bool,
    },
    /// Entries with names of the author's choosing.
    Map,
}

/// What the files say for a value: all of them together, and the table that takes edits.
#[derive(Clone, Copy)]
pub(super) struct Written<'a> {
    pub(super) anywhere: Option<&'a Input>,
    pub(super) here: Option<&'a Input>,
}

impl<'a> Written<'a> {
    pub(super) fn at(self, step: &Step) -> Self {
        let into = |input: &'a Input| match (step, &input.kind) {
            (Step::Key(key), _) => input.get(key),
            (Step::Index(index), Kind::List(items)) => items.get(*index),
            _ => None,
        };
        Self { anywhere: self.anywhere.and_then(into), here: self.here.and_then(into) }
    }
}

impl SourceValue {
    /// The value at a path, if that is this one or inside it.
    pub fn find(&self, path: &FieldPath) -> Option<&Self> {
        let rest = path.0.strip_prefix(&self.path.0[..])?;
        rest.iter().try_fold(self, |value, step| value.child(step))
    }

    pub(super) fn child(&self, step: &Step) -> Option<&Self> {
        self.children.iter().find(|child| child.path.0.last() == Some(step))
    }

    /// `holder` is what is written for the value around this one, whose path is `above`.
    pub(super) fn new(
        scene: &AuthoringScene,
        (above, holder): (&[Step], Written<'_>),
        step: Step,
        field: FieldSchema,
        value: Value,
    ) -> Self {
        let written = holder.at(&step);
        let (schema, range) = unwrapped(field.schema, field.range);
        let mut this = Self {
            name: match &step {
                Step::Key(key) => key.clone(),
                Step::Index(index) => index.to_string(),
            },
            docs: field.docs,
            path: FieldPath([above, &[step]].concat()),
            kind: ValueKind::Text,
            value,
            text: String::new(),
            default: field.default,
            range,
            is_hidden: field.hidden,
            is_set_here: written.here.is_some(),
            children: Vec::new(),
            schema,
            is_written: written.anywhere.is_some(),
        };
        this.kind = this.fill(scene, written);
        this
    }

    fn fill(&mut self, scene: &AuthoringScene, written: Written<'_>) -> ValueKind {
        let text = written.anywhere.and_then(Input::as_text);
        match self.schema.clone() {
            Schema::Bool => ValueKind::Bool,
            Schema::Integer { min, max } => ValueKind::Integer { min, max },
            Schema::Float => ValueKind::Float,
            Schema::Text | Schema::Optional(_) => ValueKind::Text,
            Schema::Color => ValueKind::Color,
            Schema::Rotation => {
                self.value = degrees(&self.value, written.anywhere);
                self.default = self.default.as_ref().map(|default| degrees(default, None));
                self.fill_items(scene, written, &Schema::Float);
                ValueKind::Vector
            }
            Schema::List { item, len } => {
                self.fill_items(scene, written, &item);
                match (*item, len) {
                    (Schema::Float | Schema::Integer { .. }, Some(1..=4)) => ValueKind::Vector,
                    _ => ValueKind::List { can_grow: len.is_none() },
                }
            }
            Schema::Object => self.reference(scene, text, ValueKind::Object),
            Schema::Prefab | Schema::Asset => self.reference(scene, text, ValueKind::File),
            Schema::Mesh => self.reference(scene, text, ValueKind::Mesh(Vec::new())),
            Schema::AnyOf(forms) if forms.iter().any(|form| matches!(form, Schema::Mesh)) => {
                let shapes = forms.iter().flat_map(variants).map(|shape| shape.name);
                self.reference(scene, text, ValueKind::Mesh(shapes.collect()))
            }
            Schema::AnyOf(forms) => {
                let is_color = |form: &&Schema| text.is_some() && matches!(form, Schema::Color);
                let fitting = || forms.iter().find(|form| fits(form, &self.value));
                let form = forms.iter().find(is_color).or_else(fitting).or(forms.first());
                self.schema = unwrapped(form.cloned().unwrap_or(Schema::Text), None).0;
                self.fill(scene, written)
            }
            Schema::Map(item) => {
                let Value::Map(entries) = self.value.clone() else { return ValueKind::Map };
                for (key, value) in entries {
                    self.adopt(
                        scene,
                        written,
                        Step::Key(key),
                        plain((*item).clone(), self.range),
                        value,
                    );
                }
                ValueKind::Map
            }
            Schema::Type(_, describe) => self.fill_shape(scene, written, describe().shape),
        }
    }

    fn fill_shape(
        &mut self,
        scene: &AuthoringScene,
        written: Written<'_>,
        shape: Shape,
    ) -> ValueKind {
        let values = match self.value.clone() {
            Value::Table(values) => values,
            _ => Vec::new(),
        };
        let variants = match shape {
            Shape::Variants(variants) => variants,
            Shape::Fields(fields) => {
                for (field, (name, value)) in fields.into_iter().zip(values) {
                    self.adopt(scene, written, Step::Key(name.to_owned()), field, value);
                }
                return ValueKind::Struct;
            }
            Shape::Unit | Shape::Wrapper(_) => return ValueKind::Struct,
        };
        let kind = ValueKind::Choice(variants.iter().map(|variant| variant.name).collect());
        if let Value::Text(name) = &self.value {
            self.text.clone_from(name);
        }
        for (name, data) in values {
            name.clone_into(&mut self.text);
            let step = Step::Key(name.to_owned());
            match variants.iter().find(|variant| variant.name == name).map(|v| v.shape.clone()) {
                Some(Shape::Wrapper(field)) => self.adopt(scene, written, step, *field, data),
                Some(shape) => {
                    // A variant has no schema of its own, so its fields are filled in from here.
                    let (inner, above) = (written.at(&step), (&self.path.0[..], written));
                    let mut child = Self::new(scene, above, step, plain(Schema::Text, None), data);
                    child.kind = child.fill_shape(scene, inner, shape);
                    self.children.push(child);
                }
                None => {}
            }
        }
        kind
    }

    fn fill_items(&mut self, scene: &AuthoringScene, written: Written<'_>, item: &Schema) {
        let Value::List(items) = self.value.clone() else { return };
        for (index, value) in items.into_iter().enumerate() {
            self.adopt(scene, written, Step::Index(index), plain(item.clone(), self.range), value);
        }
    }

    fn adopt(
        &mut self,
        scene: &AuthoringScene,
        written: Written<'_>,
        step: Step,
        field: FieldSchema,
        value: Value,
    ) {
        self.children.push(Self::new(scene, (&self.path.0, written), step, field, value));
    }

    fn reference(
        &mut self,
        scene: &AuthoringScene,
        text: Option<&str>,
        kind: ValueKind,
    ) -> ValueKind {
        self.text = match (text, &self.value) {
            (Some(text), _) => text.to_owned(),
            (None, Value::Text(text)) => text.clone(),
            (None, Value::File(file)) => file.name().to_owned(),
            (None, Value::Object(id)) => {
                scene.index_of(*id).map(|at| scene.path(at)).unwrap_or_default()
            }
            _ => String::new(),
        };
        kind
    }
}

/// A required field with no name or docs.
pub(super) fn plain(schema: Schema, range: Option<Range>) -> FieldSchema {
    FieldSchema { range, ..FieldSchema::new("", "", schema) }
}

/// Looks through `Option`s and structs of one unnamed field, which files do not show.
pub(super) fn unwrapped(schema: Schema, range: Option<Range>) -> (Schema, Option<Range>) {
    match schema {
        Schema::Optional(inner) => unwrapped(*inner, range),
        Schema::Type(_, describe) => match describe().shape {
            Shape::Wrapper(field) => unwrapped(field.schema, range.or(field.range)),
            _ => (schema, range),
        },
        _ => (schema, range),
    }
}

/// None, unless it is an enum.
pub(super) fn variants(schema: &Schema) -> Vec<TypeSchema> {
    let Schema::Type(_, describe) = schema else { return Vec::new() };
    let Shape::Variants(variants) = describe().shape else { return Vec::new() };
    variants
}

fn fits(form: &Schema, value: &Value) -> bool {
    match (form, value) {
        (Schema::List { len, .. }, Value::List(items)) => len.is_none_or(|len| len == items.len()),
        (Schema::Float, Value::F32(_) | Value::F64(_))
        | (Schema::Integer { .. }, Value::Integer(_))
        | (Schema::Bool, Value::Bool(_))
        | (Schema::Text, Value::Text(_))
        | (Schema::Type(..), Value::Table(_) | Value::Text(_)) => true,
        _ => false,
    }
}

/// The angles that were written, since a rotation has many spellings; or else one of those.
fn degrees(quaternion: &Value, written: Option<&Input>) -> Value {
    if let Some(Kind::List(angles)) = written.map(|input| &input.kind)
        && angles.len() == 3
    {
        let angles = angles.iter().map(|angle| angle.as_number().unwrap_or(0.0) as f32);
        return Value::List(angles.map(Value::F32).collect());
    }
    let Value::List(parts) = quaternion else { return quaternion.clone() };
    let [Value::F32(x), Value::F32(y), Value::F32(z), Value::F32(w)] = parts[..] else {
        return quaternion.clone();
    };
    // Adding zero turns -0 into 0.
    let tidy = |radians: f32| (radians.to_degrees() * 1e3).round() / 1e3 + 0.0;
    Quat { x, y, z, w }.to_euler().to_array().map(tidy).to_value()
}
