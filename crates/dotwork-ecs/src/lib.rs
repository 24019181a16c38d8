//! The entity component system of dotwork: chunked storage, queries, jobs, commands and systems.
//!
//! ```
//! use dotwork_ecs::*;
//!
//! #[derive(Component)]
//! struct Height(f32);
//!
//! fn fall(time: Time, mut things: Query<&mut Height>) {
//!     let step = 10.0 * time.delta();
//!     things.schedule_parallel(move |height| height.0 -= step);
//! }
//!
//! let mut world = World::new();
//! let apple = world.spawn(Height(3.0));
//! world.add_system(fall)?;
//! world.update(0.25);
//! assert_eq!(world.get::<Height>(apple)?.0, 0.5);
//! # Ok::<(), Error>(())
//! ```

// The derives name this crate by its path, here as anywhere else.
extern crate self as dotwork_ecs;

mod buffer_view;
mod bulk;
mod bundle;
mod commands;
mod component;
#[doc(hidden)]
pub mod derive_support;
mod error;
mod job;
pub mod observe;
mod query;
#[cfg(doctest)]
mod refused;
mod scheduler;
mod snapshot;
mod storage;
mod system;
mod util;
mod whole_world;
mod world;

pub use bulk::Targets;
pub use bundle::Bundle;
pub use commands::{CommandBuffer, CommandWriter, EntityCommand};
pub use component::{
    Buffer, BufferElement, CHUNK_ROWS, Component, ComponentType, Disabled, Linked, LinkedGroup,
    Links, OfSystem, OmitLinkedGroup, PerChunk, Prefab, Relationship, Source, SourceElement,
    Sources, Split, Static, kind,
};
#[doc(hidden)]
pub use component::{Definition, TypeSlot};
pub use dotwork_describe::Entity;
pub use dotwork_macros::{
    BufferElement, Bundle, Component, Event, Group, PlaybackPoint, QueryData, Split, SystemParam,
};
pub use error::{Error, Failure, Result};
pub use job::{ChunkIndex, ChunkJob, DenseIndex, EntityJob, ForJobs, QueryJob, Scheduled};
pub use query::{
    Absent, Added, AnyOf, Changed, Columns, DidChange, DidWrite, Enabled, EnabledColumn,
    EnabledMut, Filter, IgnoreEnabled, IncludeDisabled, IncludePrefabs, IncludeSystems, Item,
    Lookup, Mut, OfAncestor, OfTarget, Or, OrderChanged, PreparedQuery, Query, QueryBuilder,
    QueryChunk, QueryData, Single, With, WithDisabled, WithPresent, Without, WriteGroups,
};
pub use snapshot::{Difference, Snapshot, SnapshotRing};
pub use snapshot::{image, registered_components};
pub use storage::{EntityMap, Location, RowMask};
pub use system::{
    Cache, Commands, CustomParam, FixedRate, Group, IntoSystem, Jobs, Local, ParamSet, Params,
    PartsOf, Peer, PlaybackPoint, Plugin, Rate, RateContext, Sim, State, System, SystemConfig,
    SystemEntity, SystemId, SystemInfo, SystemKey, SystemOptions, SystemParam, TickEvents,
    VariableRate, groups, playback,
};
pub use system::{Condition, CurrentState, DespawnOnExit, NextState, StateValue, StepFraction};
pub use system::{
    EntityOnly, Event, EventReader, EventSink, EventWriter, Events, On, OnAdd, OnDestroy, OnRemove,
    OnSet, Subscription, Travel, Triggered,
};
pub use world::{
    Captured, ChangeLog, ChunkRef, ErrorPolicy, Report, Res, ResMut, Time, TimeScale, Timer, World,
};

/// Building and reading chunks a column at a time, outside any world. Baked files are built on
/// this. It is no part of the stable API.
///
/// ```
/// # use dotwork_describe::{Decoder, Encoder};
/// # use dotwork_ecs::{columns::*, *};
/// # #[derive(Component)] struct Gold(u32);
/// let (mut source, gold, mut out) = (World::new(), ComponentType::of::<Gold>(), Encoder::new());
/// let chests = source.spawn_batch([Gold(1), Gold(2)]);
/// source.chunk_of(chests[0])?.encode(gold, &mut out)?;
///
/// let mut maker = ChunkMaker::new(&[gold]).unwrap();
/// let column = maker.decode(0, 2, &mut Decoder::new(&out.finish()?))?;
/// let mut world = World::new();
/// let arrived = world.attach_chunks(vec![maker.assemble(2, vec![column])], |_, _| Entity::NULL);
/// assert_eq!(world.get::<Gold>(arrived.get(1).unwrap())?.0, 2);
/// # Ok::<(), Failure>(())
/// ```
pub mod columns {
    pub use crate::storage::{Arrivals, ChunkMaker, LooseChunk, LooseColumn, RawColumn};
}

/// Types and traits that appear in signatures, and that code seldom has to name.
pub mod parts {
    #[doc(no_inline)]
    pub use bytemuck::Pod;

    pub use crate::commands::CommandsView;
    pub use crate::job::{ByChunk, ByEntity, NoArgs, PreparedJob, WithArgs};
    pub use crate::query::{AsReadOnly, ChunkIter, Iter, LookupTerm, LookupView, RelatedColumn};
    pub use crate::snapshot::StartPoint;
    pub use crate::system::{EachEvent, EventIter, EventsView, WithValue};
    pub use crate::system::{
        Outcome, PlayedAt, SharedFunction, Signature, SystemArgs, SystemFunction, SystemLabel,
        SystemList,
    };
}

/// Stable sorts for code that seldom runs, such as a baker or a loader.
///
/// The standard sorts are compiled anew for each caller, to about 10 KB and a quarter of a second of
/// a release build. These share one copy, at the price of an allocation and indirect calls.
///
/// ```
/// let mut names = ["orc", "dragon", "elf"];
/// dotwork_ecs::sorting::sort_by_key(&mut names, |name| name.len());
/// assert_eq!(names, ["orc", "elf", "dragon"]);
/// ```
pub mod sorting {
    pub use crate::util::{sort_by, sort_by_key};
}
