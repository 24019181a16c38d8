//! How an image identifies a type or a system.

use dotwork_describe::ValueType;

use crate::component::{ComponentType, Info};
use crate::util::path_tail;

/// A name, with the Rust path that tells it from others of the same name.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Identity {
    /// The stable name of a type, or the name of a system.
    pub name: String,
    /// Empty if it is not known, as in a save of format 1.
    pub path: String,
}

impl Identity {
    /// An image tells apart things of one name by a suffix such as ` #2`. This removes it from
    /// `name`.
    pub fn new(name: &str, path: &str) -> Self {
        let numbered = name.rsplit_once(" #").filter(|(_, number)| number.parse::<u32>().is_ok());
        Self { name: numbered.map_or(name, |(name, _)| name).into(), path: path.into() }
    }

    pub(crate) fn of(info: &Info) -> Self {
        Self::new(info.name(), info.type_name)
    }

    /// The path with only the last `count` parts of each type in it. Moving code to another crate
    /// or an outer module leaves those as they were.
    pub fn tail(&self, count: usize) -> String {
        path_tail(&self.path, count)
    }
}

impl From<ComponentType> for Identity {
    fn from(component: ComponentType) -> Self {
        Self::of(component.0)
    }
}

impl From<ValueType> for Identity {
    fn from(of: ValueType) -> Self {
        Self::new(&(of.name)(), of.path)
    }
}
