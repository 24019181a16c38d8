//! References to prefabs that are loaded on request.

use std::fmt;

use twox_hash::XxHash3_64;

use crate::blob;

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
    /// Scenes that use one key share one loaded copy.
    pub fn new(key: impl Into<String>) -> Self {
        Self { key: key.into() }
    }

    /// The text that identifies the prefab.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The name of the prefab's file, which lies beside the scene's. No key leads elsewhere.
    pub fn file_name(&self) -> String {
        let last = self.key.rsplit(['/', '\\']).next().unwrap_or_default();
        let stem = last.chars().take_while(|&letter| letter != '.');
        let stem: String = stem.filter(char::is_ascii_alphanumeric).take(40).collect();
        format!("{stem}_{:016x}.prefab", XxHash3_64::oneshot(self.key.as_bytes()))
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
