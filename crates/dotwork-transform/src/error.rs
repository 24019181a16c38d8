//! What can go wrong with a hierarchy.

use std::fmt;

use dotwork_ecs::{Entity, Error};

/// A refused operation on a hierarchy. Nothing was changed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HierarchyError {
    /// Following the parents of this entity leads back to it.
    Loop(Entity),
    /// This parent's world matrix has no inverse, so no local transform can keep a child's pose.
    Flattened(Entity),
    /// An entity or a component is missing.
    Entity(Error),
}

impl From<Error> for HierarchyError {
    fn from(error: Error) -> Self {
        Self::Entity(error)
    }
}

impl fmt::Display for HierarchyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Loop(entity) => write!(
                f,
                "entity {entity} cannot be its own ancestor; remove or change a `Parent` in the loop"
            ),
            Self::Flattened(parent) => write!(
                f,
                "cannot keep a pose under entity {parent}, whose world matrix has no inverse; \
                 give it and its ancestors a finite scale that is not zero"
            ),
            Self::Entity(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for HierarchyError {}
