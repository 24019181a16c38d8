//! How the storage keeps an index of its archetypes up to date without knowing what it is for.

use std::any::Any;
use std::fmt;

use super::Storage;
use super::archetype::{Archetype, ArchetypeId};

/// Something that is derived from the archetypes, and may point into their chunks.
///
/// The storage calls the methods that take `&mut self` only during a structural change, when no job
/// runs and nothing borrows the world.
pub(crate) trait ArchetypeIndex: Any + fmt::Debug {
    /// Adds the last of `archetypes`, which is new.
    fn add_archetype(&mut self, id: ArchetypeId, archetypes: &[Archetype]);

    /// The archetype, which was marked `is_cached`, has gained, lost or moved a chunk.
    fn chunks_changed(&mut self, id: ArchetypeId);

    /// Panics if the index is wrong. No job may be running.
    fn check(&self, storage: &Storage);
}
