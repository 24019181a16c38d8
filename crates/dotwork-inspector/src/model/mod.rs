//! The data behind the inspector's panels, for tools, tests and servers with no window.
//!
//! Looking changes no hash, version, handle or order. Only a [`Search`] walks all entities.
//!
//! ```
//! use dotwork_ecs::*;
//! use dotwork_inspector::model::{JournalFilter, Probe, journal};
//!
//! #[derive(Component, Clone, Copy)]
//! struct Doomed;
//!
//! fn reap(doomed: Query<Entity, With<Doomed>>, mut commands: Commands) {
//!     doomed.iter().for_each(|entity| commands.despawn(entity));
//! }
//!
//! let mut world = World::new();
//! world.add_system(reap)?;
//! let victim = world.spawn(Doomed);
//! let mut probe = Probe::attach(&mut world);
//! probe.update(&mut world, 0.1);
//!
//! let about = JournalFilter::about(victim);
//! assert_eq!(journal(&world, &about, 0..1).entries[0].system, Some("reap"));
//! probe.history.seek(&mut world, 0)?;
//! assert!(world.contains(victim));
//! # Ok::<(), Error>(())
//! ```

pub(crate) mod entity;
mod hierarchy;
mod history;
mod journal;
mod probe;
mod profiler;
mod rows;
mod search;
mod timeline;

pub use dotwork_cli::report::{
    ArchetypeView, ChunkView, ComponentKind, SystemTime, TypeView, WorldReport, archetypes,
    chunk_rows, component_types,
};
pub use dotwork_ecs::observe::{
    ArchetypeKey, Change, Idle, JournalEntry, JournalPage, QueryRole, QueryView, SystemKind,
    SystemView, systems,
};
pub use dotwork_jobs::profile::Wanted;
pub use entity::{ComponentView, Contents, EntityView};
pub use hierarchy::EntityTree;
pub use history::{History, HistoryLimits};
pub use journal::{JournalFilter, journal};
pub use probe::Probe;
pub use profiler::Profiler;
pub use rows::{EntityRow, entity_rows};
pub use search::Search;
pub use timeline::{FrameProfile, Lane, Span, SpanKind, Wait};
