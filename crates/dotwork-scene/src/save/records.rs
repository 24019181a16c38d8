//! What a save file holds.
//!
//! These types are encoded as they stand, so a change to one of them is a new format. That is why
//! they mirror those of [`dotwork_ecs::image`], which are free to change.

use dotwork_describe::{Describe, Entity, Shape};

use crate::file::Format;

/// The version of the save format that this release writes and reads.
pub const SAVE_FORMAT_VERSION: u32 = 1;

pub(super) const FORMAT: Format = Format { magic: b"DOTWSAVE", version: SAVE_FORMAT_VERSION };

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

#[derive(Describe)]
pub(super) struct TypeRecord {
    pub name: String,
    pub place: Place,
    pub shape: Shape,
}

#[derive(Describe)]
pub(super) enum Place {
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

/// Encoded values.
#[derive(Describe)]
pub(super) struct Data {
    pub bytes: Vec<u8>,
    /// What their blob references index, as indices into the directory's blobs.
    pub blobs: Vec<u32>,
}
