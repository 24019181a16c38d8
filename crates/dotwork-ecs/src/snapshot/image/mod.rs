//! The state of a world as plain data, on which a save format can be built.
//!
//! An [`Image`] names types, systems and resources, and holds their values as encoded bytes, so it
//! means the same in another process. It can be edited freely, such as to migrate it, because an
//! import checks all of it.
//!
//! | To | Call |
//! |---|---|
//! | Get an image | [`Snapshot::export`](crate::Snapshot::export) |
//! | Load one | [`World::import`], or [`World::begin_import`] to be able to undo it |
//! | See what the running program has, to fit an older image to it | [`World::outline`], [`registered_components`](crate::registered_components), [`World::resource_types`], [`World::accepts_command`] |
//! | Store a command buffer that a component or resource holds | [`CommandBuffer::export`](crate::CommandBuffer::export), [`World::import_commands`] |
//! | Find out early that a world cannot be saved | [`StateWatch`] |
//!
//! The structs have public fields and are exhaustive on purpose. When a world gains a kind of
//! state, a format that does not store it then fails to compile, and does not lose data.
//!
//! [`World::import`]: crate::World::import
//! [`World::begin_import`]: crate::World::begin_import
//! [`World::outline`]: crate::World::outline
//! [`World::resource_types`]: crate::World::resource_types
//! [`World::accepts_command`]: crate::World::accepts_command
//! [`World::import_commands`]: crate::World::import_commands
//!
//! ```
//! # use dotwork_ecs::*;
//! #[derive(Component, Clone)]
//! struct Gold(u32);
//!
//! let mut world = World::new();
//! let chest = world.spawn(Gold(30));
//! let image = world.snapshot()?.export()?;
//! assert_eq!(image.types[0].name, "Gold");
//!
//! let mut other = World::new();
//! other.import(&image, &[ComponentType::of::<Gold>()])?;
//! assert_eq!(other.get::<Gold>(chest)?.0, 30);
//! # Ok::<(), Error>(())
//! ```

mod commands;
mod identity;
mod state;
mod systems;

pub use commands::{AlternativeImage, BufferImage, CommandImage, QueryImage, Reach};
pub use identity::Identity;
pub use state::{ArchetypeImage, ChunkImage, ColumnImage, Image, Stored, TypeImage, ValueImage};
pub use systems::{FilterImage, SystemImage};

pub use super::import::PendingImport;
pub use super::seen_types::StateWatch;
pub use crate::commands::{CommandKind, Plays};
pub use crate::component::Encoded;
pub use crate::query::{FilterUse, Need};
