//! The components through which a game controls streaming.

use std::fmt;
use std::sync::Arc;

use dotwork_ecs::{CommandBuffer, Component, Entity};

use super::shared_commands::{CommandsRef, SharedCommands};
use crate::prefab::PrefabRef;

/// Marks a scene entity. Destroying the entity unloads all of the scene.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scene;

/// On a section entity, beside its [`SectionBounds`](crate::SectionBounds) and metadata.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SceneSection {
    /// The scene entity.
    pub scene: Entity,
    /// The section's number.
    pub number: u32,
}

/// On a section entity: its content is wanted. Removing it unloads the section, or cancels the load.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RequestLoad;

/// Beside a [`RequestLoad`] or [`RequestPrefab`]: the load finishes in the next update.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BlockingLoad;

/// On every entity that a section brought, and on their instances: it goes when the section does.
///
/// Remove it from an entity that is to stay.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[component(shared)]
pub struct FromSection {
    // Not an `Entity`, which would be rewritten on the way from the private world.
    index: u32,
    generation: u32,
}

impl FromSection {
    /// The tag of this section entity's content.
    pub fn new(section: Entity) -> Self {
        Self { index: section.index(), generation: section.generation() }
    }

    /// The section entity.
    pub fn section(self) -> Entity {
        Entity::from_parts(self.index, self.generation)
    }
}

/// On a section entity, or on a scene entity for its other sections: commands to play in the
/// private world of each load, before the post-load systems.
///
/// Handles of the main world mean nothing there. Spawn the settings that those systems read.
///
/// Snapshots and saves keep the commands. The program that loads a save must know their components.
#[derive(Component, Clone)]
pub struct PostLoadCommands(pub(super) CommandsRef);

impl PostLoadCommands {
    /// The buffer must be [replayable](CommandBuffer::replayable) to serve more than one load, or
    /// one that a restore makes happen again.
    pub fn new(commands: CommandBuffer) -> Self {
        Self(CommandsRef(Arc::new(SharedCommands::new(commands))))
    }
}

impl fmt::Debug for PostLoadCommands {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PostLoadCommands").finish_non_exhaustive()
    }
}

/// Keeps sections near the entity loaded, in scenes that load [by distance].
///
/// The entity needs a `LocalToWorld`. Distances are to the nearest point of a section's bounds.
///
/// [by distance]: crate::AutoLoad::ByDistance
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct StreamingFocus {
    /// A section is requested once it is this near.
    pub load_distance: f32,
    /// It stays until it is farther than this. A margin keeps it from coming and going at the edge.
    pub unload_distance: f32,
}

impl StreamingFocus {
    /// A focus with these distances.
    pub const fn new(load_distance: f32, unload_distance: f32) -> Self {
        Self { load_distance, unload_distance }
    }
}

/// Asks for a prefab. The entity gains a [`LoadedPrefab`] when it has arrived.
///
/// Requests share one copy, which is unloaded when the last of them goes.
#[derive(Component, Clone, Debug, PartialEq, Eq)]
pub struct RequestPrefab(pub PrefabRef);

/// The answer to a [`RequestPrefab`]. It goes when the request does.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadedPrefab {
    /// The entity to instantiate.
    pub root: Entity,
}
