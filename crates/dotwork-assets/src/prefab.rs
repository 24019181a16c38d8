//! References to prefabs that are loaded on request.

use std::fmt;

use dotwork_macros::blob;

/// Names a prefab that is baked to a file of its own, and loaded only on request.
///
/// It holds no entity handle, so it can be a field of a component or of a blob.
#[blob]
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PrefabRef {
    key: String,
}

impl PrefabRef {
    /// The reference with this key, such as the path of the prefab's source within the project.
    /// Scenes that have the same prefab under one key share one loaded copy.
    pub fn new(key: impl Into<String>) -> Self {
        Self { key: key.into() }
    }

    /// The text that identifies the prefab.
    pub fn key(&self) -> &str {
        &self.key
    }
}

impl From<&ArchivedPrefabRef> for PrefabRef {
    fn from(stored: &ArchivedPrefabRef) -> Self {
        Self::new(stored.key.as_str())
    }
}

impl fmt::Display for PrefabRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.key)
    }
}
