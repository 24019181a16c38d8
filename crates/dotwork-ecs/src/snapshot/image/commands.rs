//! Recorded commands as data.

use dotwork_describe::Entity;

use super::identity::Identity;
use super::state::ValueImage;
use crate::commands::CommandKind;
use crate::query::Need;

/// A command buffer that waits for playback.
#[derive(Clone, Debug, Default)]
pub struct BufferImage {
    /// The name of the [`PlaybackPoint`](crate::PlaybackPoint).
    pub point: String,
    /// The Rust path of the point.
    pub path: String,
    /// In the order that they play, which is also that of their placeholders' numbers.
    pub commands: Vec<CommandImage>,
}

/// One recorded command.
#[derive(Clone, Debug)]
pub struct CommandImage {
    /// What it does.
    pub kind: CommandKind,
    /// The entity that it changes, or the placeholder of the one that it creates.
    pub target: Entity,
    /// Which entities it changes.
    pub reach: Reach,
    /// The component types that it takes without a value.
    pub types: Vec<Identity>,
    /// The components that it carries, under the names of their types.
    pub values: Vec<ValueImage>,
}

/// The entities that a command changes.
#[derive(Clone, Debug, Default)]
pub enum Reach {
    /// Its target.
    #[default]
    Target,
    /// Each of these. The command adds, removes, despawns or switches.
    List(Vec<Entity>),
    /// Those that match at playback. The command adds, removes, despawns or switches.
    Query(QueryImage),
    /// The members of the target's linked group whose archetypes match. The command adds or sets.
    Members(QueryImage),
    /// The members of the target's linked group that have the type. The command sets.
    Holders,
}

/// One alternative of a query.
#[derive(Clone, Debug, Default)]
pub struct AlternativeImage {
    /// An entity must meet all of them.
    pub needs: Vec<(Identity, Need)>,
    /// Whether it matches by archetype alone.
    pub ignore_enabled: bool,
    /// Whether it disregards the write groups that other alternatives obey.
    pub ignore_write_groups: bool,
    /// The types that it watches for changes.
    pub changed: Vec<Identity>,
    /// Whether it watches for entities that enter or leave a chunk.
    pub order_changed: bool,
    /// The types that an entity must have gained.
    pub added: Vec<Identity>,
}

/// A query that a command holds.
#[derive(Clone, Debug, Default)]
pub struct QueryImage {
    /// An entity matches if it matches any one.
    pub alternatives: Vec<AlternativeImage>,
    /// With write groups on, the types that it writes.
    pub written: Vec<Identity>,
    /// With write groups on, the types that it only reads.
    pub read: Vec<Identity>,
    /// What `changed_since` was given.
    pub since: Option<u64>,
    /// The shared values that a chunk must have.
    pub shared: Vec<ValueImage>,
    /// What `filter_target` was given, each with the type of the links.
    pub targets: Vec<(Identity, Entity)>,
}
