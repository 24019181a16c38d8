//! The state of a world as data.

use dotwork_describe::{Entity, Shape};

use super::commands::BufferImage;
use super::identity::Identity;
use super::systems::SystemImage;
use crate::component::{ComponentType, Encoded, StorageKind};
use crate::world::Time;

/// The state of a world. Each entity index is in exactly one chunk, in `free` or in `retired`.
#[derive(Clone, Debug, Default)]
pub struct Image {
    /// [`World::version`](crate::World::version). No other version in the image is later.
    pub version: u64,
    /// The time that systems see.
    pub time: Time,
    /// The times that `pop_time` goes back to, the next one last.
    pub pushed_times: Vec<Time>,
    /// The cap on a frame's time.
    pub max_delta: f64,
    /// The count that the placeholders of systems' commands come from.
    pub buffers_begun: u64,
    /// The version from which links may have been written in place, and are not yet listed.
    pub links_written_since: Option<u64>,
    /// The handles that later entities will get, in order.
    pub free: Vec<Entity>,
    /// The indices whose generations have run out.
    pub retired: Vec<u32>,
    /// The component types that the archetypes have.
    pub types: Vec<TypeImage>,
    /// The component types whose additions the world records, for [`Added`](crate::Added) filters. An
    /// import ignores those that it does not know.
    pub recorded_additions: Vec<Identity>,
    /// The entities.
    pub archetypes: Vec<ArchetypeImage>,
    /// The values of shared components, each once. The columns that refer to one give its type.
    pub shared: Vec<Encoded>,
    /// The systems and groups that are not left out, in the order of adding.
    pub systems: Vec<SystemImage>,
    /// The resources that are not left out, under their stable names.
    pub resources: Vec<ValueImage>,
    /// Those of `resources` that plugins inserted, and that are of no use without them.
    pub plugin_resources: Vec<Identity>,
    /// The resources that the world has had, and no longer has.
    pub removed_resources: Vec<Identity>,
    /// Playback points, each with no commands. An [outline](crate::World::outline) has all of them.
    /// Any other image has those that share a name with a point for which commands wait.
    pub points: Vec<BufferImage>,
    /// The command buffers that wait for playback, in order.
    pub commands: Vec<BufferImage>,
}

/// A component type.
#[derive(Clone, Debug)]
pub struct TypeImage {
    /// Its stable name.
    pub name: String,
    /// Its Rust path.
    pub path: String,
    /// The layout of one value.
    pub shape: Shape,
    /// How many values a column has.
    pub storage: Stored,
}

impl TypeImage {
    /// That of a current type.
    pub fn of(component: ComponentType) -> Self {
        let Identity { name, path } = component.into();
        Self { name, path, shape: component.shape(), storage: component.stored() }
    }

    /// Its name and path.
    pub fn identity(&self) -> Identity {
        Identity::new(&self.name, &self.path)
    }
}

/// How many values of a component type an image has for each chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stored {
    /// One for each entity.
    PerEntity,
    /// The chunk's own one.
    PerChunk,
    /// One of [`Image::shared`], by which entities are grouped.
    Shared,
    /// None. An import gives the default.
    LeftOut,
}

impl ComponentType {
    /// How an [`Image`] holds the type. A shared one decides the chunks, so is never left out.
    pub fn stored(self) -> Stored {
        match self.0.kind {
            StorageKind::Shared => Stored::Shared,
            _ if self.0.options.left_out => Stored::LeftOut,
            StorageKind::Row => Stored::PerEntity,
            StorageKind::Chunk => Stored::PerChunk,
        }
    }
}

/// The entities that have one set of types. If an image repeats a set, the chunks are joined.
#[derive(Clone, Debug, Default)]
pub struct ArchetypeImage {
    /// Distinct indices into [`Image::types`], in any order.
    pub types: Vec<u32>,
    /// Whether the entities were destroyed, and only their cleanup components remain.
    pub is_remnant: bool,
    /// In iteration order.
    pub chunks: Vec<ChunkImage>,
}

/// One chunk.
#[derive(Clone, Debug, Default)]
pub struct ChunkImage {
    /// The handles, by row. There is at least one.
    pub entities: Vec<Entity>,
    /// When entities last entered or left.
    pub order_version: u64,
    /// Of the chunks with room and the same shared values, the highest gets the next entity.
    pub open_rank: u32,
    /// One for each of the archetype's types, in that order.
    pub columns: Vec<ColumnImage>,
}

/// The values of one type in one chunk.
#[derive(Clone, Debug, Default)]
pub struct ColumnImage {
    /// When it was last written.
    pub version: u64,
    /// When each row was last written, if the type is tracked by entity. It is empty if all have
    /// `version`.
    pub changed: Vec<u64>,
    /// When each row's entity gained the type. It is empty if none did so after the first version, or
    /// if that is not recorded.
    pub added: Vec<u64>,
    /// The rows in which it is switched off.
    pub disabled: Vec<u16>,
    /// As many as [`Stored`] says, but none for a shared type.
    pub values: Encoded,
    /// For a shared type, an index into [`Image::shared`].
    pub shared: Option<u32>,
}

/// One value that describes itself.
#[derive(Clone, Debug)]
pub struct ValueImage {
    /// Its name.
    pub name: String,
    /// The Rust path of its type.
    pub path: String,
    /// Its layout.
    pub shape: Shape,
    /// Its bytes.
    pub value: Encoded,
}

impl ValueImage {
    /// Its name and path, if it is a resource or a component.
    pub fn identity(&self) -> Identity {
        Identity::new(&self.name, &self.path)
    }
}
