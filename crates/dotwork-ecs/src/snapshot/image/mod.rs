//! A snapshot as plain, described data: what dotwork's save format is built on.
//! It grows with the state of a world, so it is hidden, and no part of the stable API.
//!
//! An image names types, systems and resources, and holds their values as encoded bytes. It can be
//! edited freely, since [`World::import`](crate::World::import) checks all of it.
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

pub use super::met::StateWatch;
pub use crate::commands::{CommandKind, Plays};
pub use crate::component::Encoded;
pub use crate::query::{FilterUse, Need};
