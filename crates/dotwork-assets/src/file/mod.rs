//! Baked files. `docs/baked-format.md` sets out the bytes.
//!
//! [`frames`] is the checksummed container, which knows nothing about scenes. [`directory`] says what
//! a scene's frames hold, and [`chunks`] is the encoding of one chunk.
//!
//! A file's entities are stored in *groups*: one for each section, and a last one for the entities that
//! describe sections. A *stored handle* is a group and a number within it, in the form of an `Entity`.

pub(crate) mod baked;
mod chunks;
#[cfg(all(target_os = "linux", not(miri)))]
mod direct;
mod directory;
mod finish;
pub(crate) mod frames;
pub(crate) mod numbering;
pub(crate) mod prefab_files;
pub(crate) mod read;
pub(crate) mod scene_file;
mod stored_types;
mod write;

type Result<T> = std::result::Result<T, crate::error::SceneErrorKind>;
