//! Values on their way into a file. They display as inline TOML.

use std::fmt::{self, Write};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Literal {
    /// Valid TOML already.
    Spelled(String),
    F32(f32),
    F64(f64),
    Text(String),
    List(Vec<Literal>),
    Table(Vec<(String, Literal)>),
}

impl Literal {
    /// As it should replace `old`: in the same style, or as it is if it means the same.
    pub(super) fn in_place_of(&self, old: &str) -> String {
        let number = old.replace('_', "").parse::<f64>().ok();
        let new = self.to_string();
        match self {
            Self::F32(value) if number.is_some_and(|old| old as f32 == *value) => old.to_owned(),
            Self::F64(value) if number == Some(*value) => old.to_owned(),
            Self::F32(_) | Self::F64(_)
                if number.is_some() && old.contains('.') && new.parse::<i64>().is_ok() =>
            {
                new + ".0"
            }
            Self::Text(text)
                if old.starts_with('\'') && !text.chars().any(|c| c == '\'' || c.is_control()) =>
            {
                format!("'{text}'")
            }
            _ => new,
        }
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut float = |debug: String| f.write_str(debug.to_lowercase().trim_end_matches(".0"));
        match self {
            Self::F32(value) => float(format!("{value:?}")),
            Self::F64(value) => float(format!("{value:?}")),
            Self::Spelled(text) => f.write_str(text),
            Self::Text(text) => f.write_str(&quoted(text)),
            Self::List(items) => {
                let items: Vec<_> = items.iter().map(Self::to_string).collect();
                write!(f, "[{}]", items.join(", "))
            }
            Self::Table(entries) if entries.is_empty() => f.write_str("{}"),
            Self::Table(entries) => {
                let entries: Vec<_> =
                    entries.iter().map(|(k, v)| format!("{} = {v}", key(k))).collect();
                write!(f, "{{ {} }}", entries.join(", "))
            }
        }
    }
}

pub(super) fn key(name: &str) -> String {
    let is_bare = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    if !name.is_empty() && name.chars().all(is_bare) { name.to_owned() } else { quoted(name) }
}

fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted.push_str("\\n"),
            '\t' => quoted.push_str("\\t"),
            // Writing to a string cannot fail.
            _ if character.is_control() => _ = write!(quoted, "\\u{:04X}", u32::from(character)),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}
