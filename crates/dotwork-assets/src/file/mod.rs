//! Baked files. `docs/baked-format.md` sets out the bytes.
//!
//! [`frames`] is the checksummed container and [`chunks`] the encoding of one chunk; neither knows
//! about scenes. [`directory`] says what a scene's frames hold.

mod baked;
mod chunks;
#[cfg(all(target_os = "linux", not(miri)))]
mod direct;
mod directory;
mod frames;
mod numbering;
mod prefab_files;
mod read;
mod scene_file;
mod upgrade;
mod write;

pub use baked::BakedScene;
pub use frames::BAKED_FORMAT_VERSION;
pub use frames::{Format, FrameSequence, Source, assemble};
pub(crate) use numbering::{Numbering, place, place_of, private_world};
pub(crate) use prefab_files::{PrefabFile, format_1_hash};
pub(crate) use read::Pooled;
pub use scene_file::SceneFile;
pub(crate) use scene_file::Whole;

type Result<T> = std::result::Result<T, crate::SceneErrorKind>;
