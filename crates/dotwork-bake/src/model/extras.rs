//! A node's `extras`, which hold Blender's custom properties, as settings and components.
//!
//! Blender's panel edits only flat values, so a table can also be spelled as dotted keys or as
//! text. Other tools keep data of their own here, so an unknown key is only a warning.

use std::collections::BTreeMap;

use serde_json::Value as Json;
use toml::de::DeValue;

use crate::field::input::{Entry, Kind};
use crate::field::{Input, Reader};
use crate::read::Loader;
use crate::read::draft::Settings;
use crate::wording::{nearest, printable, quote};
use crate::{Place, limits};

/// The node itself has the transform.
const SETTINGS: [&str; 4] = ["active", "static", "baking_only", "section"];

pub(super) fn read(json: &str, place: Place, settings: &mut Settings, loader: &mut Loader) {
    let properties: BTreeMap<String, Json> = match serde_json::from_str(json) {
        Ok(properties) => properties,
        Err(error) => {
            let message = format!("`extras` is ignored: {}", printable(&error.to_string()));
            return loader.warnings.add(place, message, None);
        }
    };
    // Sorted keys put `Door` before `Door.speed`, which then adds to it.
    let mut known = BTreeMap::<&str, Input>::new();
    for (key, value) in &properties {
        let (name, fields) = key.split_once('.').map_or((&**key, None), |(a, b)| (a, Some(b)));
        let ty = loader.registry.writable(name);
        if ty.is_none() && !SETTINGS.contains(&name) {
            warn_unknown(key, name, place, loader);
            continue;
        }
        let input = match fields {
            Some(fields) => nest(fields, property(value, place)),
            None if ty.is_some_and(|ty| ty.is_table) => as_table(property(value, place)),
            None => property(value, place),
        };
        known.entry(name).and_modify(|old| old.merge(&input)).or_insert(input);
    }
    let reader = &mut Reader::new(loader, &[], &[]);
    for (name, value) in known {
        let read = settings.read(Entry { key: name.into(), place, value }, reader);
        debug_assert!(read.is_ok(), "`{name}` was found to be known above");
    }
}

fn warn_unknown(key: &str, name: &str, place: Place, loader: &mut Loader) {
    let known = loader.registry.writable_types().map(|ty| ty.name()).chain(SETTINGS);
    let message = format!("the property {} is no registered component, and is ignored", quote(key));
    loader.warnings.add_lazily(place, message, || {
        let near = nearest(name, known).filter(|near| near.is_close)?;
        Some(format!("did you mean {}?", quote(near.name)))
    });
}

/// A property's value, where text that spells a table or list in JSON or TOML is that.
fn property(value: &Json, place: Place) -> Input {
    let text = value.as_str().map(str::trim).filter(|text| text.starts_with(['{', '[']));
    let spelled = text.and_then(|text| match serde_json::from_str(text) {
        Ok(json) => Some(from_json(&json, place, 0)),
        Err(_) => Some(Input::from_toml(&DeValue::parse(text).ok()?, &|_| place, 0)),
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
