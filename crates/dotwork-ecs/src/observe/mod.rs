//! What tools are built on: archetypes, systems and the journal. It is no part of the stable API:
//! a game uses `dotwork::inspect`.
//!
//! Nothing here changes a hash, a version, a handle or an order, and nothing walks all entities.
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
