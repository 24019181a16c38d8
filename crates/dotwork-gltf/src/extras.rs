//! A node's `extras`, which hold Blender's custom properties, as settings and components.
//!
//! Blender's panel edits only flat values, so a table can also be spelled as dotted keys or as
//! text. Other tools keep data of their own here, under any name. So a property is taken to be meant
//! for this library only if its value has the right form too, and otherwise it is only a warning.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use crate::json::Members;
use dotwork_bake::field::{Entry, Field, Input, Kind};
use dotwork_bake::loader::LoadContext;
use dotwork_bake::loader::LoadedObject;
use dotwork_bake::messages::{nearest, printable, quote};
use dotwork_bake::{Place, limits};
use dotwork_describe::{Hint, Primitive, Shape};

/// The node itself has the transform.
const SETTINGS: [&str; 4] = ["active", "static", "baking_only", "section"];

pub(crate) fn read(json: &str, place: Place, object: LoadedObject, context: &mut LoadContext<'_>) {
    let properties: Members<'_> = match serde_json::from_str(json) {
        Ok(properties) => properties,
        Err(error) => {
            let message = format!("`extras` is ignored: {}", printable(&error.to_string()));
            return context.warn(place, message, None);
        }
    };
    // Sorted keys put `Door` before `Door.speed`, which then adds to it.
    let mut known = BTreeMap::<&str, Input>::new();
    for (key, value) in &properties {
        let (name, fields) = key.split_once('.').map_or((&**key, None), |(a, b)| (a, Some(b)));
        let ty = context.registry().writable(name);
        if ty.is_none() && !SETTINGS.contains(&&**key) {
            warn_unknown(key, name, place, context);
            continue;
        }
        let value = serde_json::from_str(value.get()).map_or(
            Input { place, kind: Kind::Unusable("nested too deeply or out of range") },
            |value| property(&value, place),
        );
        let input = match fields {
            Some(fields) => nest(fields, value),
            None if ty.is_some_and(|ty| ty.is_table()) => as_table(value),
            None => value,
        };
        known.entry(name).and_modify(|old| old.merge(&input)).or_insert(input);
    }
    for (name, value) in known {
        let is_ours = match context.registry().writable(name) {
            Some(ty) => has_form(&value, ty.schema()),
            None => is_setting(name, &value),
        };
        if is_ours {
            context.set(object, name, value);
        } else {
            warn_foreign(name, &value, context);
        }
    }
}

/// Whether one of [`SETTINGS`] can have this value.
fn is_setting(name: &str, input: &Input) -> bool {
    match name {
        "section" => matches!(input.kind, Kind::Integer(number) if u32::try_from(number).is_ok()),
        _ => has_form(input, &bool::schema()),
    }
}

/// Whether a value looks like one of this type on the outside. What is inside it is not looked at,
/// so a wrong value for a field is still an error, and so is a slip in a field's name.
fn has_form(input: &Input, shape: &Shape) -> bool {
    let kind = &input.kind;
    match (shape.hint(), shape) {
        (Some(Hint::Color), _) => matches!(kind, Kind::Text(_) | Kind::List(_)),
        (Some(Hint::Untagged), _) => shape.parts().any(|choice| has_form(input, choice)),
        (Some(Hint::Rotation), _) | (_, Shape::List(_) | Shape::Array(..)) => {
            matches!(kind, Kind::List(_))
        }
        (Some(_), _) | (_, Shape::String) => matches!(kind, Kind::Text(_)),
        (_, Shape::Option(inner)) => has_form(input, inner),
        (_, Shape::Primitive(Primitive::Bool)) => {
            matches!(kind, Kind::Bool(_) | Kind::Integer(0 | 1))
        }
        (_, Shape::Primitive(_)) => input.as_number().is_some(),
        (_, Shape::Map(..)) => matches!(kind, Kind::Table(_)),
        _ => has_names(input, shape),
    }
}

/// [`has_form`] for a struct or an enum.
fn has_names(input: &Input, shape: &Shape) -> bool {
    let resembles = |word: &str, names: &[&str]| {
        nearest(word, names.iter().copied()).is_some_and(|near| near.is_close)
    };
    let (names, needs_fields): (Vec<_>, _) = match shape {
        Shape::Struct(record) => match record.wrapped() {
            Some(field) => return has_form(input, &field.shape),
            None => (
                record.fields.iter().map(|field| &*field.name).collect(),
                record.fields.iter().any(|field| field.default_value().is_none()),
            ),
        },
        _ => (shape.records().iter().map(|variant| &*variant.name).collect(), true),
    };
    match &input.kind {
        Kind::Text(word) => matches!(shape, Shape::Enum(_)) && resembles(word, &names),
        Kind::Table(entries) => {
            let is_switch = |key: &str| key == "enabled";
            let mut keys = entries.iter().map(|entry| &*entry.key);
            let is_bare = keys.clone().all(|key| is_switch(key) && !names.contains(&key));
            !(needs_fields && is_bare) && keys.all(|key| is_switch(key) || resembles(key, &names))
        }
        _ => false,
    }
}

fn warn_foreign(name: &str, input: &Input, context: &mut LoadContext<'_>) {
    let (name, found) = (quote(name), input.describe());
    let message =
        format!("the property {name} is ignored, because its value ({found}) does not fit");
    let help =
        format!("unless it is another tool's, write it as {name} is written in a scene file");
    context.warn(input.place, message, Some(help));
}

fn warn_unknown(key: &str, name: &str, place: Place, context: &mut LoadContext<'_>) {
    let known = context.registry().writable_types().map(|ty| ty.name()).chain(SETTINGS);
    let message = format!("the property {} is no registered component, and is ignored", quote(key));
    let near = nearest(name, known).filter(|near| near.is_close);
    let help = near.map(|near| format!("did you mean {}?", quote(near.name)));
    context.warn(place, message, help);
}

/// A property's value, where text that spells a table or list in JSON or TOML is that.
fn property(value: &Json, place: Place) -> Input {
    let text = value.as_str().map(str::trim).filter(|text| text.starts_with(['{', '[']));
    let spelled = text.and_then(|text| match serde_json::from_str(text) {
        Ok(json) => Some(from_json(&json, place, 0)),
        Err(_) => Input::parse_toml(text, place),
    });
    spelled.unwrap_or_else(|| from_json(value, place, 0))
}

/// A property must have some value, so a component with nothing to set is given a switch.
fn as_table(input: Input) -> Input {
    match &input.kind {
        Kind::Bool(true) | Kind::Integer(1) => Input { kind: Kind::Table(Vec::new()), ..input },
        Kind::Text(text) if text.is_empty() => Input { kind: Kind::Table(Vec::new()), ..input },
        Kind::Bool(false) | Kind::Integer(0) => nest("enabled", input),
        _ => input,
    }
}

/// Puts a value inside a table for each part of a dotted path.
fn nest(path: &str, value: Input) -> Input {
    let place = value.place;
    if path.split('.').count() > limits::VALUE_NESTING {
        return Input { place, kind: Kind::TOO_DEEP };
    }
    path.rsplit('.').fold(value, |value, key| Input {
        place,
        kind: Kind::Table(vec![Entry { key: key.into(), place, value }]),
    })
}

fn from_json(value: &Json, place: Place, depth: usize) -> Input {
    let inner = |value| from_json(value, place, depth + 1);
    let kind = match value {
        _ if depth > limits::VALUE_NESTING => Kind::TOO_DEEP,
        Json::Null => Kind::Unusable("`null`"),
        Json::Bool(value) => Kind::Bool(*value),
        Json::Number(number) => match (number.as_i128(), number.as_f64().unwrap_or(f64::NAN)) {
            (Some(whole), _) => Kind::Integer(whole),
            // JSON has one kind of number, so 3.0 is as whole as 3.
            (None, float) if float == (float as i64) as f64 => Kind::Integer(float as i128),
            (None, float) => Kind::Float(float),
        },
        Json::String(text) => Kind::Text(text.as_str().into()),
        Json::Array(items) => Kind::List(items.iter().map(inner).collect()),
        Json::Object(fields) => {
            let present = fields.iter().filter(|(_, value)| !value.is_null());
            let entry = |(key, value): (&String, _)| Entry {
                key: key.as_str().into(),
                place,
                value: inner(value),
            };
            Kind::Table(present.map(entry).collect())
        }
    };
    Input { place, kind }
}
