//! The component and command types of the whole program, which a load can find by name.
//!
//! Each derive submits its type to a list that the `inventory` crate gathers before `main` runs.
//! That list is in link order, so it is sorted before anything reads it.

use dotwork_describe::derive_support::inventory;

use super::accepted::CommandLoader;
use crate::component::{ComponentType, PerChunk, Remnant};

/// What one type can be in a file.
#[derive(Debug)]
pub struct Registered {
    /// Gives its Rust path.
    pub path: fn() -> &'static str,
    /// It as a component, as a chunk component and as a buffer, where it can be those.
    pub components: [Option<fn() -> ComponentType>; 3],
    /// It as a command that saves hold, and as the event of the command `trigger`.
    pub commands: [Option<fn() -> CommandLoader>; 2],
}

inventory::collect!(Registered);

impl Registered {
    /// All entries, sorted by path.
    pub(crate) fn all() -> impl Iterator<Item = &'static Self> {
        let mut all: Vec<_> = inventory::iter::<Self>.into_iter().collect();
        crate::util::sort_by_key(&mut all, |entry| (entry.path)());
        all.into_iter()
    }
}

/// Each registered component, chunk component and buffer, sorted by name and then by path.
pub fn registered_components() -> Vec<ComponentType> {
    let makers = Registered::all().flat_map(|entry| entry.components).flatten();
    let mut types: Vec<_> = makers.map(|make| make()).collect();
    let hidden = [ComponentType::of::<Remnant>(), ComponentType::of::<PerChunk<Remnant>>()];
    types.retain(|of| !hidden.contains(of));
    crate::util::sort_by(&mut types, Ord::cmp);
    types.dedup();
    types
}
