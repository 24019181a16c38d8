//! The way from an object to one of its values.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Step {
    Key(String),
    Index(usize),
}

/// A value of an object, by the keys that a scene file has for it. Displays as `Path.points[2]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct FieldPath(pub(super) Vec<Step>);

impl FieldPath {
    /// A component by its name, or a key of the object such as `position`.
    pub fn new(key: &str) -> Self {
        Self(vec![Step::Key(key.to_owned())])
    }

    /// A field, a map's entry or a variant's data inside this value.
    pub fn key(&self, key: &str) -> Self {
        Self([&self.0[..], &[Step::Key(key.to_owned())]].concat())
    }

    /// An item of this list.
    pub fn index(&self, index: usize) -> Self {
        Self([&self.0[..], &[Step::Index(index)]].concat())
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(at, step)| match step {
            Step::Key(key) if at == 0 => f.write_str(key),
            Step::Key(key) => write!(f, ".{key}"),
            Step::Index(index) => write!(f, "[{index}]"),
        })
    }
}
