//! Rollback networking: a [`Session`] exchanges and predicts inputs, through GGRS, and saves,
//! restores and updates a world to match. Systems read the players' [`Inputs`].
//!
//! ```
//! use dotwork::prelude::*;
//! use dotwork::rollback::{Inputs, Session};
//!
//! #[derive(Component, Clone)]
//! struct Rope(i32);
//!
//! fn pull(inputs: Res<Inputs<i32>>, mut rope: Single<&mut Rope>) {
//!     rope.0 += inputs[0] - inputs[1];
//! }
//!
//! let mut world = World::new();
//! world.spawn_singleton(Rope(0))?;
//! world.add_system(pull)?;
//!
//! // A sync test needs no network. It rolls back in every frame, and compares state hashes.
//! let mut session = Session::<i32>::builder(2).sync_test(4)?;
//! while session.frame() < 10 {
//!     session.advance(&mut world, 1.0 / 60.0, |_, player| [3, 2][player])?;
//! }
//! assert_eq!(world.singleton::<Rope>()?.0, 10);
//! # Ok::<(), Failure>(())
//! ```

#![forbid(unsafe_code)]

mod app;
mod backend;
mod builder;
mod config;
mod control;
mod inputs;
mod link;
mod local_players;
mod peers;
mod remote;
mod session;
mod spectator;
mod timeline;
mod transport;
mod wire;

pub use app::AppRollback;
pub use builder::SessionBuilder;
pub use config::{Address, PlayerInput};
pub use inputs::Inputs;
pub use peers::Event;
pub use session::Session;
pub use transport::{PoorLink, Transport, Udp};
