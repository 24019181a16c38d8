//! What `--report` writes: a world's systems, archetypes and component types.

mod storage;
mod world;

pub use storage::{
    ArchetypeView, ChunkView, ComponentKind, TypeView, archetype_bytes, archetypes, chunk_rows,
    component_types,
};
pub use world::{SystemTime, SystemTimes, WorldReport};
