//! The JSON Schema of a scene file.

use std::any::TypeId;
use std::collections::HashMap;
use std::ops::Bound;

use dotwork_math::Vec3;
use serde_json::{Map, Value as Json, json};

use crate::authoring::field::{Field, Value};
use crate::authoring::limits;
use crate::authoring::registry::Registry;
use crate::authoring::schema::{FieldSchema, Limit, Range, Schema, Shape, TypeSchema};

/// An override may leave out fields that are otherwise required.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Form {
    Whole,
    Override,
}

#[derive(Default)]
struct Definitions {
    schemas: Map<String, Json>,
    keys: HashMap<(TypeId, Form), String>,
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
            ("active", Schema::Bool, "If false, it and its descendants start disabled."),
            ("static", Schema::Bool, "If true, it and its descendants never move."),
            ("baking_only", Schema::Bool, "If true, it and its descendants are not output."),
            ("section", u32::schema(), "The section that it and its descendants stream in."),
        ] {
            keys.insert(key.into(), described(self.schema(&schema, None, form), docs));
        }
        let scale =
            json!({"anyOf": [{"type": "number"}, self.schema(&Vec3::schema(), None, form)]});
        keys.insert("scale".into(), described(scale, "One factor, or one for each axis."));
        for ty in registry.writable_types() {
            // Written in full, because only a component's own table takes `enabled`.
            let mut schema = match ty.schema() {
                Schema::Type(_, describe) => self.type_schema(&describe(), form),
                other => self.schema(other, None, form),
            };
            if ty.has_switch {
                let docs = "If false, the component is not baked.";
                schema["properties"]["enabled"] = described(json!({"type": "boolean"}), docs);
            }
            keys.insert(ty.name().into(), schema);
        }
        closed_table(keys, &[])
    }

    fn schema(&mut self, schema: &Schema, range: Option<Range>, form: Form) -> Json {
        let numbers = |item| json!({"type": "array", "items": item, "minItems": 3, "maxItems": 4});
        match schema {
            Schema::Bool => json!({"type": "boolean"}),
            Schema::Integer { min, max } => {
                let (min, max) = (integer(*min), integer(*max));
                bounded(json!({"type": "integer", "minimum": min, "maximum": max}), range)
            }
            Schema::Float => bounded(json!({"type": "number"}), range),
            Schema::Text => json!({"type": "string"}),
            Schema::Object | Schema::Prefab | Schema::Asset => {
                json!({"type": "string", "minLength": 1})
            }
            Schema::Color => json!({"anyOf": [
                {"type": "string", "pattern": "^#([0-9a-fA-F]{3,4}|([0-9a-fA-F]{2}){3,4})$"},
                numbers(bounded(json!({"type": "number", "minimum": 0}), range)),
            ]}),
            Schema::Rotation => numbers(bounded(json!({"type": "number"}), range)),
            Schema::Mesh => json!({"type": "string", "pattern": "\\.[gG][lL]([tT][fF]|[bB])(#|$)"}),
            Schema::AnyOf(all) => {
                json!({"anyOf": all.iter().map(|one| self.schema(one, range, form)).collect::<Vec<_>>()})
            }
            Schema::Map(value) => {
                json!({"type": "object", "additionalProperties": self.schema(value, range, form)})
            }
            Schema::Optional(inner) => self.schema(inner, range, form),
            Schema::List { item, len } => {
                // An override replaces a list, so its items are whole.
                let item = self.schema(item, range, Form::Whole);
                match len {
                    Some(n) => {
                        json!({"type": "array", "items": item, "minItems": n, "maxItems": n})
                    }
                    None => json!({"type": "array", "items": item}),
                }
            }
            Schema::Type(id, describe) => {
                let key = self.define(*id, *describe, form);
                // Draft 7 ignores the neighbours of `$ref`, such as a description.
                json!({"allOf": [{"$ref": format!("#/definitions/{key}")}]})
            }
        }
    }

    fn define(&mut self, id: TypeId, describe: fn() -> TypeSchema, form: Form) -> String {
        if let Some(key) = self.keys.get(&(id, form)) {
            return key.clone();
        }
        let ty = describe();
        // The number keeps types of one name apart, and ASCII needs no escaping in a reference.
        let name: String = ty.name.chars().filter(char::is_ascii_alphanumeric).collect();
        let key = format!("{name}_{}", self.keys.len());
        self.keys.insert((id, form), key.clone());
        let schema = self.type_schema(&ty, form);
        self.schemas.insert(key.clone(), schema);
        key
    }

    fn type_schema(&mut self, ty: &TypeSchema, form: Form) -> Json {
        let schema = match &ty.shape {
            Shape::Unit => json!({"const": ty.name}),
            Shape::Wrapper(field) => self.field(field, form),
            Shape::Fields(fields) => {
                let needed = fields.iter().filter(|f| f.default.is_none() && form == Form::Whole);
                let required: Vec<_> = needed.map(|field| field.name).collect();
                let keys = fields.iter().map(|field| (field.name.into(), self.field(field, form)));
                closed_table(keys.collect(), &required)
            }
            Shape::Variants(variants) => {
                let choice = |variant: &TypeSchema| match self.type_schema(variant, form) {
                    name if matches!(variant.shape, Shape::Unit) => name,
                    data => {
                        closed_table(Map::from_iter([(variant.name.into(), data)]), &[variant.name])
                    }
                };
                json!({"oneOf": variants.iter().map(choice).collect::<Vec<_>>()})
            }
        };
        described(schema, ty.docs)
    }

    fn field(&mut self, field: &FieldSchema, form: Form) -> Json {
        let mut schema = described(self.schema(&field.schema, field.range, form), field.docs);
        if let Some(default) = field.default.as_ref().and_then(to_json) {
            schema["default"] = default;
        }
        schema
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

fn bounded(mut schema: Json, range: Option<Range>) -> Json {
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

/// A default as a file would hold it, if a file can.
fn to_json(value: &Value) -> Option<Json> {
    Some(match value {
        Value::Nothing | Value::Object(_) | Value::File(_) => return None,
        Value::Map(entries) => {
            let entry = |(name, value): &(String, Value)| Some((name.clone(), to_json(value)?));
            Json::Object(entries.iter().map(entry).collect::<Option<_>>()?)
        }
        Value::Bool(value) => (*value).into(),
        Value::Integer(number) => integer(*number),
        Value::F32(number) => serde_json::Number::from_f64(number.to_f64())?.into(),
        Value::F64(number) => serde_json::Number::from_f64(*number)?.into(),
        Value::Text(text) => text.as_str().into(),
        Value::List(items) => items.iter().map(to_json).collect::<Option<_>>()?,
        Value::Table(fields) => {
            fields.iter().filter_map(|(name, value)| Some((*name, to_json(value)?))).collect()
        }
    })
}
