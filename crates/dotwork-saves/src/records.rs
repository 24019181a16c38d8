//! What a save file holds.
//!
//! These types are encoded as they stand, so a change to one of them is a new format. That is why
//! they mirror those of [`dotwork_ecs::image`], which are free to change.
//!
//! Format 2 has the records of format 1, and adds to them: [`Additions`], a Rust path in each name,
//! the variants that hold alternatives, an index in place of each shared value of a chunk, and a
//! list of [`RowVersionsRecord`]s after each chunk.

use dotwork_app::SceneName;
use dotwork_assets::container::{BlobTypes, Format};
use dotwork_assets::migration::Namesake;
use dotwork_describe::{Describe, Entity, Shape};
use dotwork_ecs::image::{Identity, Image, ValueImage};

/// The version of the save format that this release writes. It reads the earlier ones too.
pub const SAVE_FORMAT_VERSION: u32 = 2;

pub(super) const FORMAT: Format = Format { magic: b"DOTWSAVE", version: SAVE_FORMAT_VERSION };

/// All that a file holds, in memory.
#[derive(Clone)]
pub(super) struct Contents {
    pub image: Image,
    /// The game's own version.
    pub version: u32,
    /// The version of the format.
    pub format: u32,
    pub namesakes: Vec<Namesake>,
    /// The executable that wrote it. It is noted only where a load needs it, which is for a filter
    /// that its system has set again in every update.
    pub build: Option<u64>,
    /// The scene that the app had changed to, if it had.
    pub scene: Option<SceneName>,
    /// The times as the file had them, which may be with fewer fields than `Time` has today.
    pub stored_times: Option<ValueImage>,
}

/// A name as it is stored: followed by a NUL and the Rust path, if that is known.
pub(super) fn join(name: &str, path: &str) -> String {
    if path.is_empty() { name.into() } else { format!("{name}\0{path}") }
}

pub(super) fn split(stored: &str) -> Identity {
    let (name, path) = stored.rsplit_once('\0').unwrap_or((stored, ""));
    Identity { name: name.into(), path: path.into() }
}

/// The first frame. A frame for each of `contents` follows, and then frames of chunks.
#[derive(Describe)]
pub(super) struct Directory {
    pub game_version: u32,
    pub change_version: u64,
    /// The world's time, and then those that were pushed.
    pub times: ValueRecord,
    pub max_delta: f64,
    pub buffers_begun: u64,
    pub free: Vec<Entity>,
    pub retired: Vec<u32>,
    pub types: Vec<TypeRecord>,
    pub archetypes: Vec<ArchetypeRecord>,
    pub systems: Vec<SystemRecord>,
    pub resources: Vec<ValueRecord>,
    pub commands: Vec<BufferRecord>,
    /// The fingerprint of the type of each distinct block of bytes.
    pub contents: Vec<u64>,
    /// For each blob, an index into `contents`. Blobs compare by identity, so equal ones stay apart.
    pub blobs: Vec<u32>,
}

/// What follows the directory in its frame, from format 2 on.
#[derive(Describe, Default)]
pub(super) struct Additions {
    /// The values that shared columns index.
    pub shared: Vec<Data>,
    /// The version from which links may have been written in place, and are not yet listed.
    pub links_written_since: Option<u64>,
    /// One for each of the directory's systems.
    pub systems: Vec<SystemDetails>,
    pub plugin_resources: Vec<String>,
    pub removed_resources: Vec<String>,
    /// The playback points that have the name of one that commands wait for.
    pub points: Vec<String>,
    /// Each with whether the writer used it.
    pub namesakes: Vec<(String, bool)>,
    /// The scene that the app had changed to, if it had.
    pub scene: Option<SceneRecord>,
    /// The component types for which the world records when each entity gains them.
    pub recorded_additions: Vec<String>,
    /// The type of each of the directory's contents.
    pub blob_types: BlobTypes,
    /// The executable that wrote it, if a filter depends on that.
    pub build: Option<u64>,
}

#[derive(Describe)]
pub(super) enum SceneRecord {
    File(String),
    Embedded(String),
}

#[derive(Describe, Default)]
pub(super) struct SystemDetails {
    pub signature: String,
    pub group: String,
    pub is_late: bool,
    pub was_moved: bool,
    pub is_removed: bool,
    /// Empty unless it has filters.
    pub queries: Vec<String>,
    /// One for each of its filters.
    pub usages: Vec<Usage>,
    /// One for each of its filters.
    pub targets: Vec<LinkTargets>,
}

/// The targets that a filter's entities must be linked to, each with the type of the links.
pub(super) type LinkTargets = Vec<(String, Entity)>;

#[derive(Describe)]
pub(super) enum Usage {
    Once,
    Renewed,
    Kept,
}

#[derive(Describe)]
pub(super) struct TypeRecord {
    pub name: String,
    pub storage: Storage,
    pub shape: Shape,
}

#[derive(Describe)]
pub(super) enum Storage {
    PerEntity,
    PerChunk,
    Shared,
    LeftOut,
}

#[derive(Describe)]
pub(super) struct ArchetypeRecord {
    /// Indices into the directory's types.
    pub types: Vec<u32>,
    pub is_remnant: bool,
    pub chunks: u32,
}

#[derive(Describe)]
pub(super) struct SystemRecord {
    pub name: String,
    pub is_enabled: bool,
    pub is_created: bool,
    pub is_started: bool,
    pub last_run: u64,
    pub entity: Option<Entity>,
    pub values: Vec<ValueRecord>,
    pub filters: Vec<FilterRecord>,
}

#[derive(Describe)]
pub(super) struct FilterRecord {
    pub query: u32,
    pub since: Option<u64>,
    pub changed: Vec<String>,
    pub shared: Vec<ValueRecord>,
}

#[derive(Describe)]
pub(super) struct BufferRecord {
    pub point: String,
    pub commands: Vec<CommandRecord>,
}

#[derive(Describe)]
pub(super) struct CommandRecord {
    pub action: Action,
    pub target: Entity,
    pub types: Vec<String>,
    pub values: Vec<ValueRecord>,
}

#[derive(Describe)]
pub(super) enum Action {
    Spawn,
    Instantiate(Entity),
    Despawn,
    Add,
    AddDefault,
    SetArchetype,
    Remove,
    Set,
    SetEnabled(bool),
    SetActive(bool),
    Append,
    Custom,
    Many(Change, Targets),
}

/// What a command does to each of several entities.
#[derive(Describe)]
pub(super) enum Change {
    Add,
    Remove,
    Despawn,
    Set,
    SetEnabled(bool),
}

#[derive(Describe)]
pub(super) enum Targets {
    List(Vec<Entity>),
    Query(QueryRecord),
    Members(QueryRecord),
    Holders,
    /// A query of which its record cannot say all.
    Extended(QueryRecord, QueryAdditions),
    ExtendedMembers(QueryRecord, QueryAdditions),
}

#[derive(Describe)]
pub(super) struct QueryAdditions {
    /// One for each clause.
    pub alternatives: Vec<AlternativeRecord>,
    pub targets: LinkTargets,
}

#[derive(Describe, Clone, PartialEq)]
pub(super) struct AlternativeRecord {
    pub ignore_enabled: bool,
    pub ignore_write_groups: bool,
    pub changed: Vec<String>,
    pub order_changed: bool,
    pub added: Vec<String>,
}

#[derive(Describe)]
pub(super) struct QueryRecord {
    pub clauses: Vec<Vec<(String, NeedRecord)>>,
    pub ignore_enabled: bool,
    pub written: Vec<String>,
    pub read: Vec<String>,
    pub changed: Vec<String>,
    pub order_changed: bool,
    pub since: Option<u64>,
    pub shared: Vec<ValueRecord>,
}

#[derive(Describe)]
pub(super) enum NeedRecord {
    All,
    None,
    Absent,
    Disabled,
    Present,
    Any(u32),
}

#[derive(Describe)]
pub(super) struct ValueRecord {
    pub name: String,
    pub shape: Shape,
    pub data: Data,
}

#[derive(Describe)]
pub(super) struct ChunkRecord {
    pub entities: Vec<Entity>,
    pub order_version: u64,
    pub open_rank: u32,
    pub columns: Vec<ColumnRecord>,
}

#[derive(Describe)]
pub(super) struct ColumnRecord {
    pub version: u64,
    pub disabled: Vec<u16>,
    pub data: Data,
}

/// The versions of one column's rows, as runs: how many rows in a row have which version.
#[derive(Describe)]
pub(super) struct RowVersionsRecord {
    /// An index into the chunk's columns.
    pub column: u32,
    pub changed: Vec<(u16, u64)>,
    pub added: Vec<(u16, u64)>,
}

/// Encoded values.
#[derive(Describe)]
pub(super) struct Data {
    pub bytes: Vec<u8>,
    /// What their blob references index, as indices into the directory's blobs.
    pub blobs: Vec<u32>,
}
