//! The way from a value to one of its parts.

use std::fmt;

/// A part of a value, by the keys and indices that lead to it.
///
/// An `Option` or a struct with one unnamed field adds no step.
///
/// ```
/// let path = dotwork_describe::FieldPath::new("Route").key("points").index(2);
/// assert_eq!(path.to_string(), "Route.points[2]");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct FieldPath(Vec<PathStep>);

/// One step of a [`FieldPath`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PathStep {
    /// A field, an entry of a map, or the data of a variant.
    Key(String),
    /// An item of a list.
    Index(usize),
}

impl FieldPath {
    /// A component by its name, or a key of a scene's object such as `position`.
    pub fn new(key: &str) -> Self {
        Self(vec![PathStep::Key(key.to_owned())])
    }

    /// A field, a map's entry or a variant's data inside this value.
    pub fn key(&self, key: &str) -> Self {
        Self([&self.0[..], &[PathStep::Key(key.to_owned())]].concat())
    }

    /// An item of this list.
    pub fn index(&self, index: usize) -> Self {
        Self([&self.0[..], &[PathStep::Index(index)]].concat())
    }

    /// Its steps, outermost first. There is at least one, and the first is a key.
    pub fn steps(&self) -> &[PathStep] {
        &self.0
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(at, step)| match step {
            PathStep::Key(key) if at == 0 => f.write_str(key),
            PathStep::Key(key) => write!(f, ".{key}"),
            PathStep::Index(index) => write!(f, "[{index}]"),
        })
    }
}
