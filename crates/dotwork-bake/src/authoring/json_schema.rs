//! The JSON Schema of a scene file.

use std::borrow::Cow;
use std::ops::Bound;

use dotwork_describe::{Hint, NumberRange, Primitive, Record, Shape};
use dotwork_math::Vec3;
use serde_json::{Map, Value as Json, json};

use crate::authoring::field::Field;
use crate::authoring::limits;
use crate::authoring::registry::Registry;

/// An override may leave out fields that are otherwise required.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Whole,
    Override,
}

/// The types that contain themselves, which cannot be written out in place.
#[derive(Default)]
struct Definitions {
    schemas: Map<String, Json>,
    known: Vec<(Shape, Form)>,
}

pub(crate) fn scene_file(registry: &Registry) -> Json {
    let mut definitions = Definitions::default();
    let overrides = definitions.settings(registry, Form::Override);
    let mut object = definitions.settings(registry, Form::Whole);
    for (key, docs) in [
        ("name", "The object's name."),
        ("parent", "The name or path of its parent."),
        ("model", "A .gltf or .glb file, whose nodes become its children."),
        ("prefab", "A prefab file, whose root becomes its child."),
    ] {
        object["properties"][key] = json!({"type": "string", "minLength": 1, "description": docs});
    }
    object["properties"]["overrides"] = json!({
        "description": "Changes to the objects of the placed prefab or model, by name or path.",
        "type": "object",
        "additionalProperties": overrides,
    });
    object["required"] = json!(["name"]);
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "dotwork scene file",
        "type": "object",
        "properties": {
            "format": {"type": "integer", "minimum": 1, "maximum": limits::FORMAT},
            "object": {"type": "array", "items": object},
        },
        "additionalProperties": false,
        "definitions": definitions.schemas,
    })
}

impl Definitions {
    /// The keys that both an object and an override can have.
    fn settings(&mut self, registry: &Registry, form: Form) -> Json {
        let mut keys = Map::new();
        for (key, schema, docs) in [
            ("position", Vec3::schema(), "Relative to the parent. Right-handed, Y up."),
            ("rotation", Vec3::schema(), "Degrees about X, Y and Z; applied Z, then X, then Y."),
            ("active", bool::schema(), "If false, it and its descendants start disabled."),
            ("static", bool::schema(), "If true, it and its descendants never move."),
            ("baking_only", bool::schema(), "If true, it and its descendants are not output."),
            ("section", u32::schema(), "The section that it and its descendants stream in."),
        ] {
            keys.insert(key.into(), described(self.schema(&schema, None, form), docs));
        }
        let scale =
            json!({"anyOf": [{"type": "number"}, self.schema(&Vec3::schema(), None, form)]});
        keys.insert("scale".into(), described(scale, "One factor, or one for each axis."));
        for ty in registry.writable_types() {
            // Written in full, because only a component's own table takes `enabled`.
            let mut schema = self.in_full(&ty.schema().unfolded(), None, form);
            if ty.has_switch {
                let docs = "If false, the component is not baked.";
                schema["properties"]["enabled"] = described(json!({"type": "boolean"}), docs);
            }
            keys.insert(ty.name().into(), schema);
        }
        closed_table(keys, &[])
    }

    fn schema(&mut self, shape: &Shape, range: Option<NumberRange>, form: Form) -> Json {
        let Cow::Owned(unfolded) = shape.unfolded() else {
            return self.in_full(shape, range, form);
        };
        let known = self.known.iter().position(|known| (&known.0, known.1) == (shape, form));
        // The number keeps types of one name apart, and ASCII needs no escaping in a reference.
        let name: String = shape.to_string().chars().filter(char::is_ascii_alphanumeric).collect();
        let key = format!("{name}_{}", known.unwrap_or(self.known.len()));
        if known.is_none() {
            self.known.push((shape.clone(), form));
            let schema = self.in_full(&unfolded, None, form);
            self.schemas.insert(key.clone(), schema);
        }
        // Draft 7 ignores the neighbours of `$ref`, such as a description.
        json!({"allOf": [{"$ref": format!("#/definitions/{key}")}]})
    }

    /// The schema of an unfolded shape.
    fn in_full(&mut self, shape: &Shape, range: Option<NumberRange>, form: Form) -> Json {
        let list = |item, lengths: [u64; 2]| {
            let [min, max] = lengths;
            json!({"type": "array", "items": item, "minItems": min, "maxItems": max})
        };
        let number = || bounded(json!({"type": "number"}), range);
        let schema = match (shape.hint(), shape) {
            (Some(Hint::Object | Hint::File), _) => json!({"type": "string", "minLength": 1}),
            (Some(Hint::Rotation), _) => list(number(), [3, 4]),
            (Some(Hint::Color), _) => json!({"anyOf": [
                {"type": "string", "pattern": "^#([0-9a-fA-F]{3,4}|([0-9a-fA-F]{2}){3,4})$"},
                list(bounded(json!({"type": "number", "minimum": 0}), range), [3, 4]),
            ]}),
            (Some(Hint::Mesh), _) => {
                let built_in = shape.records().iter().filter(|variant| variant.fields.is_empty());
                let mut choices: Vec<_> = built_in.map(|it| self.variant(it, form)).collect();
                choices.push(json!({"type": "string", "pattern": "\\.[^#./]+(#|$)"}));
                json!({"anyOf": choices})
            }
            (Some(Hint::Untagged), _) => {
                let choices = shape.records().iter().map(|it| self.record(it, range, form));
                json!({"anyOf": choices.collect::<Vec<_>>()})
            }
            (_, Shape::Primitive(Primitive::Bool)) => json!({"type": "boolean"}),
            (_, Shape::Primitive(Primitive::Char) | Shape::String) => json!({"type": "string"}),
            (_, Shape::Primitive(primitive)) => match primitive.integer_limits() {
                Some(limits) => {
                    let [min, max] = limits.map(integer);
                    bounded(json!({"type": "integer", "minimum": min, "maximum": max}), range)
                }
                None => number(),
            },
            (_, Shape::Option(inner)) => self.schema(inner, range, form),
            // An override replaces a list, so the items must be whole.
            (_, Shape::List(item) | Shape::Set(item)) => {
                json!({"type": "array", "items": self.schema(item, range, Form::Whole)})
            }
            (_, Shape::Array(item, len)) => list(self.schema(item, range, Form::Whole), [*len; 2]),
            (_, Shape::Map(_, value)) => {
                json!({"type": "object", "additionalProperties": self.schema(value, range, form)})
            }
            (_, Shape::Struct(record)) => self.record(record, range, form),
            (_, Shape::Enum(choices)) => {
                let choices = choices.variants.iter().map(|variant| self.variant(variant, form));
                json!({"oneOf": choices.collect::<Vec<_>>()})
            }
            // Only a `Field` that is written by hand has another shape, and it checks its own input.
            _ => json!({}),
        };
        described(schema, shape.notes().map_or("", |notes| notes.docs))
    }

    fn variant(&mut self, variant: &Record, form: Form) -> Json {
        let (name, docs) = (&*variant.name, variant.notes.docs);
        if variant.fields.is_empty() {
            return described(json!({"const": name}), docs);
        }
        let data = described(self.record(variant, None, form), docs);
        closed_table(Map::from_iter([(name.into(), data)]), &[name])
    }

    /// `range` is that of the field around the record, which also bounds an unnamed field.
    fn record(&mut self, record: &Record, range: Option<NumberRange>, form: Form) -> Json {
        if let Some(field) = record.wrapped() {
            let schema = self.schema(&field.shape, field.notes.range.or(range), form);
            return described(schema, field.notes.docs);
        }
        let (mut keys, mut required) = (Map::new(), Vec::new());
        for field in &record.fields {
            let schema = self.schema(&field.shape, field.notes.range, form);
            let mut schema = described(schema, field.notes.docs);
            match field.default_value() {
                // A value displays as JSON, in the form that a scene file holds it.
                Some(default) => match serde_json::from_str(&default.to_string()) {
                    Ok(Json::Null) | Err(_) => {}
                    Ok(default) => schema["default"] = without_nulls(default),
                },
                None if form == Form::Whole => required.push(&*field.name),
                None => {}
            }
            keys.insert(field.name.to_string(), schema);
        }
        closed_table(keys, &required)
    }
}

fn closed_table(keys: Map<String, Json>, required: &[&str]) -> Json {
    json!({"type": "object", "properties": keys, "required": required, "additionalProperties": false})
}

fn described(mut schema: Json, docs: &str) -> Json {
    if !docs.is_empty() {
        schema["description"] = docs.into();
    }
    schema
}

fn bounded(mut schema: Json, range: Option<NumberRange>) -> Json {
    let Some(range) = range else { return schema };
    let ends =
        [(range.start, "minimum", "exclusiveMinimum"), (range.end, "maximum", "exclusiveMaximum")];
    for (bound, inclusive, exclusive) in ends {
        match bound {
            Bound::Included(limit) if limit.is_finite() => schema[inclusive] = limit.into(),
            Bound::Excluded(limit) if limit.is_finite() => schema[exclusive] = limit.into(),
            _ => {}
        }
    }
    schema
}

fn integer(number: i128) -> Json {
    serde_json::Number::from_i128(number).map_or_else(|| (number as f64).into(), Json::Number)
}

/// Leaves out the optional fields that have no value, as a file does.
fn without_nulls(json: Json) -> Json {
    match json {
        Json::Array(items) => items.into_iter().map(without_nulls).collect(),
        Json::Object(fields) => {
            let present = fields.into_iter().filter(|(_, value)| !value.is_null());
            present.map(|(name, value)| (name, without_nulls(value))).collect()
        }
        other => other,
    }
}
