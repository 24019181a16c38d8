//! Values as written, with their places. TOML and a model's `extras` both become these.

use std::collections::HashMap;

use dotwork_ecs::sorting;
use toml::Spanned;
use toml::de::DeValue;

use crate::authoring::limits;
use crate::authoring::messages::quote;
use crate::authoring::problem::Place;

/// A value as it was written, before a type gives it a meaning.
#[derive(Clone, Debug)]
pub struct Input {
    /// Where it starts.
    pub place: Place,
    /// What it is.
    pub kind: Kind,
}

/// The forms that a written value can have.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Kind {
    /// `true` or `false`.
    Bool(bool),
    /// A whole number. It is wide enough for `i64` and `u64` alike.
    Integer(i128),
    /// Any other number.
    Float(f64),
    /// A string.
    Text(Box<str>),
    /// A list.
    List(Vec<Input>),
    /// A table, with its keys in the order that they were written.
    Table(Vec<Entry>),
    /// Something that no field accepts, in words.
    Unusable(&'static str),
}

/// A key of a table, with its value.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The key.
    pub key: Box<str>,
    /// Where the key is.
    pub place: Place,
    /// The value.
    pub value: Input,
}

impl Kind {
    /// Stands for what lies deeper than [`limits::VALUE_NESTING`].
    pub const TOO_DEEP: Self = Self::Unusable("nested deeper than the limit");
}

impl Input {
    /// The string, if this is one.
    pub fn as_text(&self) -> Option<&str> {
        match &self.kind {
            Kind::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The number, if this is one.
    pub fn as_number(&self) -> Option<f64> {
        match self.kind {
            Kind::Integer(number) => Some(number as f64),
            Kind::Float(number) => Some(number),
            _ => None,
        }
    }

    /// The value of a key, if this is a table that has it.
    pub fn get(&self, key: &str) -> Option<&Input> {
        let Kind::Table(entries) = &self.kind else { return None };
        entries.iter().find(|entry| &*entry.key == key).map(|entry| &entry.value)
    }

    /// Parses one TOML value, such as `{ speed = 2 }`, unless it is invalid. All its parts get `place`.
    pub fn parse_toml(text: &str, place: Place) -> Option<Self> {
        Some(Self::from_toml(&DeValue::parse(text).ok()?, &|_| place, 0))
    }

    /// Converts parsed TOML. `place` maps the parser's offsets to places.
    pub(crate) fn from_toml(
        value: &Spanned<DeValue<'_>>,
        place: &dyn Fn(usize) -> Place,
        depth: usize,
    ) -> Self {
        let inner = |value| Self::from_toml(value, place, depth + 1);
        let kind = match value.get_ref() {
            _ if depth > limits::VALUE_NESTING => Kind::TOO_DEEP,
            DeValue::Boolean(value) => Kind::Bool(*value),
            DeValue::Integer(digits) => i128::from_str_radix(digits.as_str(), digits.radix())
                .map_or(Kind::Unusable("a number with too many digits"), Kind::Integer),
            DeValue::Float(digits) => Kind::Float(digits.as_str().parse().unwrap_or(f64::NAN)),
            DeValue::String(text) => Kind::Text(text.as_ref().into()),
            DeValue::Datetime(_) => Kind::Unusable("a date or time"),
            DeValue::Array(items) => Kind::List(items.iter().map(inner).collect()),
            DeValue::Table(table) => {
                let mut entries = Vec::with_capacity(table.len());
                entries.extend(table.iter().map(|(key, value)| Entry {
                    key: key.get_ref().as_ref().into(),
                    place: place(key.span().start),
                    value: inner(value),
                }));
                // The parser's order depends on its features.
                sorting::sort_by_key(&mut entries, |entry| entry.place);
                Kind::Table(entries)
            }
        };
        Self { place: place(value.span().start), kind }
    }

    /// Applies an override. Tables merge key by key, and anything else is replaced.
    /// The keys of `patch` end up last, which is how an enum tells the newest variant.
    pub fn merge(&mut self, patch: &Input) {
        let (Kind::Table(entries), Kind::Table(patches)) = (&mut self.kind, &patch.kind) else {
            return self.clone_from(patch);
        };
        let positions: HashMap<&str, usize> = patches.iter().map(|it| &*it.key).zip(0..).collect();
        let mut merged = patches.clone();
        entries.retain_mut(|old| {
            let Some(&at) = positions.get(&*old.key) else { return true };
            old.value.merge(&patches[at].value);
            std::mem::swap(&mut old.value, &mut merged[at].value);
            false
        });
        entries.append(&mut merged);
    }

    /// What this is in words, such as "a list of 2 items", for an error message.
    pub fn describe(&self) -> String {
        match &self.kind {
            Kind::Bool(value) => format!("`{value}`"),
            Kind::Integer(number) => number.to_string(),
            Kind::Float(number) => format!("{number:?}").to_lowercase(),
            Kind::Text(text) if text.is_empty() => "empty text".to_owned(),
            Kind::Text(text) => format!("the text {}", quote(text)),
            Kind::List(items) if items.len() == 1 => "a list of 1 item".to_owned(),
            Kind::List(items) => format!("a list of {} items", items.len()),
            Kind::Table(_) => "a table".to_owned(),
            Kind::Unusable(what) => (*what).to_owned(),
        }
    }
}
