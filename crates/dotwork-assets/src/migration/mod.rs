//! What a loader needs to read the data of older types. Games need only [`Migrations`](crate::Migrations).
//!
//! Saves, baked scenes and blobs all migrate through this module, and so can a new kind of file:
//!
//! 1. Make a [`Migrator`] for the load.
//! 2. For each stored type, [`plan`](Migrator::plan) an [`Upgrade`]. [`Successors`] finds the current
//!    type for a stored name.
//! 3. [`convert`](Migrator::convert) the stored values, and decode them
//!    [with blobs migrated](Migrator::with_blobs).
//! 4. [Run the steps](Migrator::run_steps), and report what was [dropped](Migrator::dropped).
//!
//! ```
//! # use dotwork_assets::{*, migration::*};
//! # use dotwork_describe::{Decoder, Describe};
//! # use dotwork_ecs::image::Identity;
//! let migrator = Migrator::new(&ComponentTypes::new(), Migrations::new())?;
//! let stored = (Identity::new("u8", ""), u8::shape());
//! let upgrade = migrator.plan("score", "the score", stored, |_, _| Some(((), u32::shape())))?;
//! let converted = migrator.convert(&upgrade.unwrap(), 1, &mut Decoder::new(&[7]))?;
//! assert_eq!(converted.bytes, 7_u32.to_le_bytes());
//! # Ok::<(), SceneErrorKind>(())
//! ```

pub(crate) mod blobs;
pub(crate) mod migrator;
mod release;
pub(crate) mod rules;
pub(crate) mod successors;
pub(crate) mod upgrade;

pub use migrator::Migrator;
pub use rules::is_label_of;
pub use successors::{Claimant, Namesake, Successors, is_of_library};
pub use upgrade::Upgrade;
