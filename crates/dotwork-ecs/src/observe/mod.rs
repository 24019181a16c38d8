//! Read-only views of a world, on which inspectors and other tools can be built.
//!
//! | To see | Call |
//! |---|---|
//! | Archetypes, their chunks, and their entities a page at a time | [`World::archetypes`] |
//! | Systems, what they match, and why one does not run | [`systems()`], [`systems_of`] |
//! | Which system did what to an entity | [`World::start_journal`], [`World::journal_of`] |
//! | Whether a world has moved on or was edited, without hashing it | [`World::progress`], [`World::was_edited`] |
//!
//! Nothing here changes a hash, a version, a handle or an order, and nothing visits all entities.
//!
//! [`World::archetypes`]: crate::World::archetypes
//! [`World::start_journal`]: crate::World::start_journal
//! [`World::journal_of`]: crate::World::journal_of
//! [`World::progress`]: crate::World::progress
//! [`World::was_edited`]: crate::World::was_edited
//!
//! ```
//! # use dotwork_ecs::{observe::*, *};
//! # #[derive(Component)] struct Mass(f32);
//! let mut world = World::new();
//! world.start_journal(Journal::new(1000));
//! let rocks = world.spawn_batch((0..600).map(|_| Mass(2.0)));
//! let archetype = world.archetypes()[0];
//! assert_eq!((archetype.entity_count(), archetype.chunk_count()), (600, 2));
//! assert_eq!(world.journal_of(rocks[599])[0].change, Change::Created);
//! ```

mod archetypes;
mod entries;
mod progress;
mod systems;

pub use archetypes::{ArchetypeKey, ArchetypeRef};
pub use entries::{Change, JournalEntry, JournalPage};
pub use progress::Progress;
pub use systems::{
    Idle, QueryRole, QueryView, SystemKind, SystemView, owner_of_job, systems, systems_of,
};

pub use crate::world::Journal;
