//! Rollback networking: [GGRS](ggrs) exchanges and predicts inputs, and a [`Session`] saves,
//! restores and updates a world as it asks. Systems read the players' [`Inputs`].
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
//! world.create_singleton(Rope(0))?;
//! world.add_system(pull)?;
//!
//! // A sync test needs no network. It rolls back in every frame, and compares state hashes.
//! let mut session = Session::from(Session::<i32>::builder().start_synctest_session()?);
//! while session.frame() < 10 {
//!     session.advance(&mut world, 1.0 / 60.0, |_, player| [3, 2][player])?;
//! }
//! assert_eq!(world.singleton::<Rope>()?.0, 10);
//! # Ok::<(), Failure>(())
//! ```

mod app;
mod config;
mod inputs;
mod session;
mod socket;
mod timeline;

pub use config::{Address, Config, Input};
pub use ggrs;
pub use inputs::Inputs;
pub use session::Session;
pub use socket::{Conditions, PoorLink, Udp};
